#include "benchmarks/alltoallv.h"

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <span>

#include "benchmarks/harness.h"

namespace garray::bench {
namespace {

// Calls `use(k)` for each k below `count`, having prefetched `element(k)`.
template <class Element, class Use>
void ForEach(AlltoallvArray::Prefetch prefetch, int count, Element element, Use use) {
  const auto loop = [=]<int kAhead, int kLocality>() {
    for (int k = 0; k < count; ++k) {
      if (k + kAhead < count) __builtin_prefetch(element(k + kAhead), 0, kLocality);
      use(k);
    }
  };
  if (prefetch == AlltoallvArray::Prefetch::kTuned) {
    loop.template operator()<192, 1>();
  } else {
    loop.template operator()<32, 3>();
  }
}

}  // namespace

AlltoallvArray::AlltoallvArray(const Job& job, int longest_list)
    : comm_(job.comm),
      rank_(job.rank()),
      block_(kPerRank, 0),
      positions_(longest_list),
      offsets_out_(longest_list),
      offsets_in_(longest_list),
      values_out_(longest_list),
      values_in_(longest_list),
      updates_out_(longest_list),
      updates_in_(longest_list) {}

AlltoallvArray::Counts AlltoallvArray::TradeCounts(const Counts& sent) const {
  Counts received;
  MPI_Alltoall(sent.data(), 1, MPI_INT, received.data(), 1, MPI_INT, comm_);
  return received;
}

template <class T>
void AlltoallvArray::Trade(Buckets<T>& out, const Counts& sent, Buckets<T>& in,
                           const Counts& received) const {
  constexpr int kSize = sizeof(T);
  Counts starts;
  Counts bytes_out;
  Counts bytes_in;
  for (int rank = 0; rank < kRanks; ++rank) {
    starts[rank] = rank * out.room * kSize;
    bytes_out[rank] = rank == rank_ ? 0 : sent[rank] * kSize;
    bytes_in[rank] = rank == rank_ ? 0 : received[rank] * kSize;
  }
  MPI_Alltoallv(out.of(0), bytes_out.data(), starts.data(), MPI_BYTE, in.of(0), bytes_in.data(),
                starts.data(), MPI_BYTE, comm_);
}

void AlltoallvArray::Gather(std::span<const int64_t> indices, std::span<int64_t> results,
                            Prefetch prefetch) {
  Counts asked = {};
  const size_t room = positions_.room;
  for (size_t k = 0; k < indices.size(); ++k) {
    const auto index = static_cast<uint64_t>(indices[k]);
    const size_t owner = index / kPerRank;
    const size_t place = (owner * room) + asked[owner]++;
    offsets_out_.items[place] = index % kPerRank;
    positions_.items[place] = static_cast<uint32_t>(k);
  }
  const Counts to_answer = TradeCounts(asked);
  Trade(offsets_out_, asked, offsets_in_, to_answer);

  const int64_t* const block = block_.data();
  const auto look_up = [=](const uint32_t* offsets, int count, auto store) {
    ForEach(
        prefetch, count, [=](int k) { return block + offsets[k]; },
        [=](int k) { store(k, block[offsets[k]]); });
  };
  for (int rank = 0; rank < kRanks; ++rank) {
    if (rank == rank_) {
      look_up(
          offsets_out_.of(rank), asked[rank],
          [results, at = positions_.of(rank)](int k, int64_t value) { results[at[k]] = value; });
    } else {
      look_up(offsets_in_.of(rank), to_answer[rank],
              [out = values_out_.of(rank)](int k, int64_t value) { out[k] = value; });
    }
  }
  Trade(values_out_, to_answer, values_in_, asked);

  for (int rank = 0; rank < kRanks; ++rank) {
    if (rank == rank_) continue;
    const uint32_t* const positions = positions_.of(rank);
    const int64_t* const values = values_in_.of(rank);
    for (int k = 0, count = asked[rank]; k < count; ++k) results[positions[k]] = values[k];
  }
}

void AlltoallvArray::ScatterAdd(std::span<const int64_t> indices, std::span<const int64_t> values,
                                Prefetch prefetch) {
  Counts sent = {};
  const size_t room = updates_out_.room;
  Update* const out = updates_out_.of(0);
  for (size_t k = 0; k < indices.size(); ++k) {
    const auto index = static_cast<uint64_t>(indices[k]);
    const size_t owner = index / kPerRank;
    out[(owner * room) + sent[owner]++] = {static_cast<uint32_t>(index % kPerRank), values[k]};
  }
  const Counts received = TradeCounts(sent);
  Trade(updates_out_, sent, updates_in_, received);

  int64_t* const block = block_.data();
  for (int rank = 0; rank < kRanks; ++rank) {
    const Update* const updates = (rank == rank_ ? updates_out_ : updates_in_).of(rank);
    ForEach(
        prefetch, received[rank], [=](int k) { return block + updates[k].offset; },
        [=](int k) { block[updates[k].offset] += updates[k].value; });
  }
}

}  // namespace garray::bench

#include "garray/exchange/internal/rounds.h"

#include <mpi.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "garray/base/internal/memory.h"
#include "garray/exchange/internal/router.h"
#include "garray/team/internal/lockstep.h"
#include "garray/team/internal/mpi_util.h"
#include "garray/team/internal/tags.h"
#include "garray/team/internal/team_state.h"
#include "garray/team/mpi_lock.h"

namespace garray::internal {

int64_t Rounds::BytesPerRank(const TeamState& team) {
  // A round of a few MiB stays in cache, and is long enough to hide the latency of its messages.
  const int64_t wanted = std::max((3 << 20) / team.size(), 256 << 10);
  return std::min(wanted, team.options().buffer_bytes / team.size());
}

std::vector<Rounds::Memory>& Rounds::KeptMemory() {
  thread_local std::vector<Memory> kept;
  return kept;
}

Rounds::Rounds(const TeamState& team, int64_t bucket_bytes)
    : team_(team),
      team_size_(team.size()),
      bucket_bytes_(bucket_bytes),
      stride_(RoundUp(bucket_bytes + kWord, kCacheLine)),
      buckets_(team.size()),
      out_(team.size()),
      in_(team.size()) {
  if (!KeptMemory().empty()) {
    memory_ = std::move(KeptMemory().back());
    KeptMemory().pop_back();
  }
  if (const int64_t bytes = 2 * stride_ * team_size_; bytes > memory_.bytes) {
    memory_ = {};
    memory_ = {std::make_unique_for_overwrite<std::byte[]>(bytes), bytes};
  }
  for (int rank = 0; rank < team_size_; ++rank) {
    buckets_[rank].begin = memory_.data.get() + (rank * stride_);
    Empty(rank);
  }
}

Rounds::~Rounds() {
  constexpr int64_t kMostKeptBytes = 16 << 20;
  int64_t total = memory_.bytes;
  for (const Memory& kept : KeptMemory()) total += kept.bytes;
  if (total <= kMostKeptBytes) KeptMemory().push_back(std::move(memory_));
}

void Rounds::Empty(int rank) {
  Bucket& bucket = buckets_[rank];
  bucket.cursor = bucket.begin;
  bucket.end = bucket.begin + bucket_bytes_;
}

void Rounds::Fill(int64_t count, int64_t item_bytes,
                  absl::FunctionRef<void(int64_t first, int64_t n)> add,
                  absl::FunctionRef<void(int rank)> make_room) {
  const int64_t least = DivideUp(bucket_bytes_ / item_bytes, 8);
  for (int64_t first = 0; first < count;) {
    const auto fullest = std::ranges::min_element(buckets_, {}, &Bucket::room);
    const int64_t n = std::min(fullest->room() / item_bytes, count - first);
    if (n < std::min(least, count - first)) {
      make_room(static_cast<int>(fullest - buckets_.begin()));
    } else {
      add(first, n);
      first += n;
    }
  }
}

bool Rounds::Swap(std::span<const int> stay, bool more, int note,
                  absl::FunctionRef<void()> meanwhile) {
  for (int rank = 0; rank < team_size_; ++rank) {
    out_[rank] = {static_cast<int>(buckets_[rank].items().size()), more ? 1 : 0, note};
  }
  for (const int rank : stay) out_[rank].bytes = 0;
  {
    const BlockingLock lock(team_);
    MPI_Alltoall(out_.data(), sizeof(Notice), MPI_BYTE, in_.data(), sizeof(Notice), MPI_BYTE,
                 team_.comm());
  }
  Transfer(meanwhile);
  return std::ranges::any_of(in_, &Notice::more);
}

void Rounds::SwapAnswers(const Rounds& questions, int64_t question_bytes, int64_t answer_bytes,
                         absl::FunctionRef<void()> meanwhile) {
  for (int rank = 0; rank < team_size_; ++rank) {
    out_[rank].bytes = static_cast<int>(questions.in_[rank].bytes / question_bytes * answer_bytes);
    in_[rank].bytes = static_cast<int>(questions.out_[rank].bytes / question_bytes * answer_bytes);
  }
  Transfer(meanwhile);
}

// Not MPI_Alltoallv, which in Open MPI 4 visits the ranks in turn, even those with nothing to move.
void Rounds::Transfer(absl::FunctionRef<void()> meanwhile) {
  std::vector<MPI_Request> requests;
  const auto post = [&](const std::vector<Notice>& notices, auto memory_of, auto start) {
    const MpiLock lock;
    for (int step = 1; step <= team_size_; ++step) {
      const int rank = (team_.rank() + step) % team_size_;
      const int64_t bytes = notices[rank].bytes;
      for (int64_t at = 0; at < bytes; at += Router::kLargestBuffer) {
        start(memory_of(rank) + at, static_cast<int>(std::min(Router::kLargestBuffer, bytes - at)),
              MPI_BYTE, rank, kBucketTag, team_.comm(), &requests.emplace_back(MPI_REQUEST_NULL));
      }
    }
  };
  post(in_, [this](int rank) { return Inbox(rank); }, MPI_Irecv);
  post(out_, [this](int rank) { return buckets_[rank].begin; }, MPI_Isend);
  meanwhile();
  for (MPI_Request& request : requests) Await(request);
}

}  // namespace garray::internal

#include "garray/team/internal/lockstep.h"

#include <mpi.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "garray/team/internal/mpi_util.h"
#include "garray/team/internal/team_state.h"
#include "garray/team/mpi_lock.h"

namespace garray::internal::lockstep {
namespace {

void Combine(const TeamState& team, std::span<int64_t> words, MPI_Op op) {
  const MpiLock lock;
  MPI_Allreduce(MPI_IN_PLACE, words.data(), static_cast<int>(words.size()), MPI_INT64_T, op,
                team.comm());
}

}  // namespace

std::vector<int> Starts(std::span<const int> counts) {
  std::vector<int> starts(counts.size() + 1);
  std::partial_sum(counts.begin(), counts.end(), starts.begin() + 1);
  return starts;
}

void Sum(const TeamState& team, std::span<int64_t> words) { Combine(team, words, MPI_SUM); }
void Max(const TeamState& team, std::span<int64_t> words) { Combine(team, words, MPI_MAX); }
void Or(const TeamState& team, std::span<int64_t> words) { Combine(team, words, MPI_BOR); }

Words Gather(const TeamState& team, std::span<const int64_t> words) {
  const MpiLock lock;
  const auto count = static_cast<int>(words.size());
  std::vector<int> counts(team.size());
  MPI_Allgather(&count, 1, MPI_INT, counts.data(), 1, MPI_INT, team.comm());
  const std::vector<int> starts = Starts(counts);
  Words all(starts.back());
  if (all.empty()) return all;
  MPI_Allgatherv(words.data(), count, MPI_INT64_T, all.data(), counts.data(), starts.data(),
                 MPI_INT64_T, team.comm());
  return all;
}

std::vector<Words> Swap(const TeamState& team, const std::vector<Words>& outgoing) {
  const MpiLock lock;
  Words sent;
  std::vector<int> sent_counts;
  for (const Words& words : outgoing) {
    sent.insert(sent.end(), words.begin(), words.end());
    sent_counts.push_back(static_cast<int>(words.size()));
  }
  std::vector<int> counts(team.size());
  MPI_Alltoall(sent_counts.data(), 1, MPI_INT, counts.data(), 1, MPI_INT, team.comm());
  const std::vector<int> starts = Starts(counts);
  Words received(starts.back());
  MPI_Alltoallv(sent.data(), sent_counts.data(), Starts(sent_counts).data(), MPI_INT64_T,
                received.data(), counts.data(), starts.data(), MPI_INT64_T, team.comm());
  std::vector<Words> incoming(team.size());
  for (int rank = 0; rank < team.size(); ++rank) {
    incoming[rank].assign(received.begin() + starts[rank], received.begin() + starts[rank + 1]);
  }
  return incoming;
}

std::vector<int> SwapEqualShares(const TeamState& team, const std::vector<int>& outgoing) {
  const int share = static_cast<int>(outgoing.size()) / team.size();
  std::vector<int> incoming(outgoing.size());
  const MpiLock lock;
  MPI_Alltoall(outgoing.data(), share, MPI_INT, incoming.data(), share, MPI_INT, team.comm());
  return incoming;
}

// Not MPI_Alltoallv, which in Open MPI 4 visits the ranks in turn, even those with empty runs.
void SwapItems(const TeamState& team, int64_t item_bytes, Runs outgoing, Runs incoming,
               absl::FunctionRef<void()> meanwhile) {
  // Just under what Open MPI sends over TCP without a handshake.
  constexpr int64_t kPieceBytes = 60 << 10;
  constexpr int kTag = 100;  // Not one of an exchange's.
  std::vector<MPI_Request> requests;
  const auto post = [&](const Runs& runs, auto start) {
    const MpiLock lock;
    for (int step = 1; step <= team.size(); ++step) {
      const int rank = (team.rank() + step) % team.size();
      std::byte* const run = runs.items + (runs.starts[rank] * item_bytes);
      const int64_t bytes = runs.counts[rank] * item_bytes;
      for (int64_t at = 0; at < bytes; at += kPieceBytes) {
        start(run + at, static_cast<int>(std::min(kPieceBytes, bytes - at)), MPI_BYTE, rank, kTag,
              team.comm(), &requests.emplace_back(MPI_REQUEST_NULL));
      }
    }
  };
  post(incoming, MPI_Irecv);
  post(outgoing, MPI_Isend);
  meanwhile();
  for (MPI_Request& request : requests) Await(request);
}

std::string Text(const TeamState& team, std::string text, int root) {
  return BroadcastText(std::move(text), root, team.comm());
}

}  // namespace garray::internal::lockstep

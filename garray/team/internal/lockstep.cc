#include "garray/team/internal/lockstep.h"

#include <mpi.h>

#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "garray/team/internal/mpi_util.h"
#include "garray/team/internal/team_state.h"

namespace garray::internal {

BlockingLock::BlockingLock(const TeamState& team) {
  if (team.any_serves_with_threads()) Barrier(team.comm());
}

}  // namespace garray::internal

namespace garray::internal::lockstep {
namespace {

void Combine(const TeamState& team, std::span<int64_t> words, MPI_Op op) {
  const BlockingLock lock(team);
  MPI_Allreduce(MPI_IN_PLACE, words.data(), static_cast<int>(words.size()), MPI_INT64_T, op,
                team.comm());
}

// Where lists of these lengths start if they lie end to end, and then where the last ends.
std::vector<int> Starts(std::span<const int> counts) {
  std::vector<int> starts(counts.size() + 1);
  std::partial_sum(counts.begin(), counts.end(), starts.begin() + 1);
  return starts;
}

}  // namespace

void Sum(const TeamState& team, std::span<int64_t> words) { Combine(team, words, MPI_SUM); }
void Max(const TeamState& team, std::span<int64_t> words) { Combine(team, words, MPI_MAX); }
void Or(const TeamState& team, std::span<int64_t> words) { Combine(team, words, MPI_BOR); }

Words Gather(const TeamState& team, std::span<const int64_t> words) {
  const BlockingLock lock(team);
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
  const BlockingLock lock(team);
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

std::string Text(const TeamState& team, std::string text, int root) {
  const BlockingLock lock(team);
  return BroadcastText(std::move(text), root, team.comm());
}

}  // namespace garray::internal::lockstep

#ifndef GARRAY_SYNC_NEIGHBOR_SYNC_H_
#define GARRAY_SYNC_NEIGHBOR_SYNC_H_

#include <span>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/exchange/internal/channel.h"
#include "garray/team/team.h"

namespace garray {

// Team::Sync among neighbours only: a rank waits for those it chose, and for those that chose it.
// It has the role of MPI's post, start, complete and wait. One Sync before an epoch says that the
// targets are ready, and one after it that the origins are done.
//
// Neighbours make the same number of calls, from one thread at a time. Start and Wait alternate, or
// return FailedPrecondition; so does Wait if a neighbour has destroyed its own or returned early.
class NeighborSync {
 public:
  // Collective. `neighbors` may repeat ranks, name this one, or be empty.
  static absl::StatusOr<NeighborSync> Create(const Team& team, std::span<const int> neighbors);

  NeighborSync(NeighborSync&&) noexcept = default;
  NeighborSync& operator=(NeighborSync&&) noexcept = default;

  const Team& team() const { return team_; }
  // The other ranks that this one syncs with, ascending.
  std::span<const int> neighbors() const { return neighbors_; }

  // Completes this rank's operations on the team's arrays, and tells the neighbours.
  absl::Status Start();

  // Waits until every neighbour has started. All that they did before that is then visible here.
  absl::Status Wait();

  // Start, then Wait.
  absl::Status Sync();

 private:
  NeighborSync(Team team, std::vector<int> neighbors, internal::Channel channel)
      : team_(std::move(team)), neighbors_(std::move(neighbors)), channel_(std::move(channel)) {}

  Team team_;
  std::vector<int> neighbors_;
  internal::Channel channel_;
};

}  // namespace garray

#endif  // GARRAY_SYNC_NEIGHBOR_SYNC_H_

#include "garray/sync/neighbor_sync.h"

#include <span>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/base/status_macros.h"
#include "garray/exchange/internal/channel.h"
#include "garray/team/internal/collective.h"
#include "garray/team/team.h"

namespace garray {
namespace {

absl::Status Blame(const Team& team, const absl::Status& status) {
  return internal::Blame(internal::StateOf(team), "NeighborSync", status);
}

}  // namespace

absl::StatusOr<NeighborSync> NeighborSync::Create(const Team& team,
                                                  std::span<const int> neighbors) {
  GARRAY_ASSIGN_OR_RETURN(std::vector<int> mutual,
                          internal::MutualNeighbors(team, "NeighborSync::Create", neighbors));
  std::vector<internal::Channel::Peer> peers;
  peers.reserve(mutual.size());
  for (const int rank : mutual) peers.push_back({rank, 0, 0});
  GARRAY_ASSIGN_OR_RETURN(auto channel,
                          internal::Channel::Create(team, peers, {.call = "a NeighborSync"}));
  return NeighborSync(team, std::move(mutual), std::move(channel));
}

absl::Status NeighborSync::Start() {
  team_.FlushAll();
  return Blame(team_, channel_.Start());
}

absl::Status NeighborSync::Wait() { return Blame(team_, channel_.Wait()); }

absl::Status NeighborSync::Sync() {
  GARRAY_RETURN_IF_ERROR(Start());
  return Wait();
}

}  // namespace garray

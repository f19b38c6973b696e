#include "garray/sync/neighbor_sync.h"

#include <set>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "garray/base/status_macros.h"
#include "garray/exchange/channel.h"
#include "garray/exchange/exchange.h"
#include "garray/team/collective.h"
#include "garray/team/team.h"

namespace garray {
namespace {

absl::Status Blame(const Team& team, const absl::Status& status) {
  return internal::Blame(internal::StateOf(team), "NeighborSync", status);
}

}  // namespace

absl::StatusOr<NeighborSync> NeighborSync::Create(const Team& team,
                                                  std::span<const int> neighbors) {
  absl::Status own;
  for (const int rank : neighbors) {
    if (rank >= 0 && rank < team.size()) continue;
    own.Update(absl::OutOfRangeError(
        absl::StrCat("neighbour ", rank, " is outside a team of ", team.size())));
  }
  GARRAY_RETURN_IF_ERROR(
      internal::Agree(internal::StateOf(team), "NeighborSync::Create", {}, Blame(team, own)));
  std::set<int> mutual(neighbors.begin(), neighbors.end());
  GARRAY_RETURN_IF_ERROR(Exchange<char>(
      team,
      [&](Outbox<char>& outbox) {
        for (const int rank : neighbors) outbox.Send(rank, 0);
      },
      [&](int source, char /*nothing*/) { mutual.insert(source); }));
  mutual.erase(team.rank());
  std::vector<internal::Channel::Peer> peers;
  peers.reserve(mutual.size());
  for (const int rank : mutual) peers.push_back({rank, 0, 0});
  GARRAY_ASSIGN_OR_RETURN(auto channel, internal::Channel::Create(team, peers));
  return NeighborSync(team, {mutual.begin(), mutual.end()}, std::move(channel));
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

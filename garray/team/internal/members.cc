#include "garray/team/internal/members.h"

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <random>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "garray/team/internal/mpi_util.h"
#include "garray/team/mpi_lock.h"

namespace garray::internal {
namespace {

void PlanRoutes(const std::vector<std::array<int, 2>>& places, int own_rank, Topology& topology) {
  std::map<std::array<int, 2>, std::vector<int>> nodes;
  for (int rank = 0; rank < std::ssize(places); ++rank) nodes[places[rank]].push_back(rank);
  if (nodes.size() == 1 || nodes.size() == places.size()) return;
  const auto position =
      std::ranges::lower_bound(topology.node_ranks, own_rank) - topology.node_ranks.begin();
  // So that the ranks of many small nodes do not all take the first gateway of a large one.
  const auto own_node = std::distance(nodes.begin(), nodes.find(topology.place));
  topology.node_of.resize(places.size());
  size_t largest = 0;
  for (const auto& [place, ranks] : nodes) {
    for (const int rank : ranks)
      topology.node_of[rank] = static_cast<int>(topology.gateways.size());
    topology.gateways.push_back(ranks[(position + own_node) % ranks.size()]);
    largest = std::max(largest, ranks.size());
  }
  topology.most_peers = static_cast<int>(std::min(nodes.size() + largest, places.size()));
}

}  // namespace

Topology Topology::Discover(MPI_Comm comm, int ranks_per_node) {
  const MpiLock lock;
  int host = RankIn(comm);  // A host is named after its first rank.
  MPI_Comm host_comm = MPI_COMM_NULL;
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host_comm);
  const int rank_on_host = RankIn(host_comm);
  MPI_Bcast(&host, 1, MPI_INT, 0, host_comm);
  MPI_Comm_free(&host_comm);
  const Topology own = {.place = {host, ranks_per_node > 0 ? rank_on_host / ranks_per_node : 0}};
  return own.Restrict(comm);
}

Topology Topology::Restrict(MPI_Comm comm) const {
  const MpiLock lock;
  const int size = SizeOf(comm);
  std::vector<std::array<int, 2>> places(size);
  MPI_Allgather(place.data(), 2, MPI_INT, places.data(), 2, MPI_INT, comm);
  Topology topology = {.place = place};
  std::map<int, int> ranks_by_host;
  for (int rank = 0; rank < size; ++rank) {
    ++ranks_by_host[places[rank][0]];
    if (places[rank][0] == place[0]) topology.host_ranks.push_back(rank);
    if (places[rank] == place) topology.node_ranks.push_back(rank);
  }
  for (const auto& [host, ranks] : ranks_by_host) topology.has_lone_rank |= ranks == 1;
  topology.most_peers = size;
  if (size > most_unrouted_ranks) PlanRoutes(places, RankIn(comm), topology);
  return topology;
}

Members Members::Of(MPI_Comm comm, Topology topology, Members* parent) {
  const MpiLock lock;
  static constinit uint64_t root_teams = 0;
  const int rank = RankIn(comm);
  const int size = SizeOf(comm);
  uint64_t number = parent != nullptr ? ++parent->splits : ++root_teams;
  uint64_t nonce = 0;
  if (rank == 0) {
    std::random_device random;
    nonce = std::uniform_int_distribution<uint64_t>()(random);
  }
  MPI_Bcast(&nonce, 1, MPI_UINT64_T, 0, comm);
  if (parent == nullptr) MPI_Bcast(&number, 1, MPI_UINT64_T, 0, comm);
  return {.comm = comm,
          .rank = rank,
          .size = size,
          .topology = std::move(topology),
          .root_has_job = parent != nullptr ? parent->root_has_job : size >= SizeOf(MPI_COMM_WORLD),
          .nonce = nonce,
          .name = parent != nullptr ? absl::StrCat("split ", number, " of ", parent->name)
                                    : absl::StrCat("team ", number)};
}

}  // namespace garray::internal

#include "garray/team/internal/topology.h"

#include <mpi.h>

#include <array>
#include <map>
#include <vector>

#include "garray/team/mpi_lock.h"

namespace garray::internal {

Topology Topology::Discover(MPI_Comm comm, int ranks_per_node) {
  const MpiLock lock;
  int host = 0;  // Named after its first rank.
  int rank_on_host = 0;
  MPI_Comm host_comm = MPI_COMM_NULL;
  MPI_Comm_rank(comm, &host);
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host_comm);
  MPI_Comm_rank(host_comm, &rank_on_host);
  MPI_Bcast(&host, 1, MPI_INT, 0, host_comm);
  MPI_Comm_free(&host_comm);
  const Topology own = {.place = {host, ranks_per_node > 0 ? rank_on_host / ranks_per_node : 0}};
  return own.Restrict(comm);
}

Topology Topology::Restrict(MPI_Comm comm) const {
  const MpiLock lock;
  int size = 0;
  MPI_Comm_size(comm, &size);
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
  return topology;
}

}  // namespace garray::internal

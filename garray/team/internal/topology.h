#ifndef GARRAY_TEAM_INTERNAL_TOPOLOGY_H_
#define GARRAY_TEAM_INTERNAL_TOPOLOGY_H_

#include <mpi.h>

#include <array>
#include <vector>

namespace garray::internal {

// Which ranks of a team share memory with this one. A host is a machine; a node is a host, or with
// TeamOptions::ranks_per_node a part of one.
struct Topology {
  // Collective. `ranks_per_node` is 0 for whole hosts.
  static Topology Discover(MPI_Comm comm, int ranks_per_node);
  // Collective over `comm`, whose ranks all belong to this one's team.
  Topology Restrict(MPI_Comm comm) const;

  std::array<int, 2> place;     // This rank's host, and its node within that.
  std::vector<int> host_ranks;  // Ascending.
  std::vector<int> node_ranks;  // Ascending.
  bool has_lone_rank = false;   // Some rank of the team is the only one on its host.
};

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_TOPOLOGY_H_

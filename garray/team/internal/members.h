#ifndef GARRAY_TEAM_INTERNAL_MEMBERS_H_
#define GARRAY_TEAM_INTERNAL_MEMBERS_H_

#include <mpi.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace garray::internal {

// The exchanges of a larger team go through the destination's node. Tests shrink it.
inline int most_unrouted_ranks = 128;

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

  // How a team that routes its exchanges reaches another node: through one gateway there. A node's
  // ranks take different gateways. Both lists are empty if the team does not route.
  bool routes() const { return !gateways.empty(); }
  std::vector<int> node_of;   // By rank.
  std::vector<int> gateways;  // By node.
  // The most ranks that any one sends to in an exchange.
  int most_peers = 0;
};

// Who the ranks of a team are.
struct Members {
  // Collective over `comm`. `parent` is the team that was split, or null.
  static Members Of(MPI_Comm comm, Topology topology, Members* parent);

  bool one_node() const { return std::ssize(topology.node_ranks) == size; }

  MPI_Comm comm;  // MPI_COMM_NULL once the team is freed.
  int rank;
  int size;
  Topology topology;
  bool root_has_job;  // The team that it stems from is as large as MPI_COMM_WORLD.
  uint64_t nonce;     // Random, and the same on every rank: it tells this team from others.
  std::string name;   // For messages, as in "team 1" or "split 2 of team 1".
  int splits = 0;
};

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_MEMBERS_H_

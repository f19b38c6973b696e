#ifndef GARRAY_GRAPH_INTERNAL_PART_H_
#define GARRAY_GRAPH_INTERNAL_PART_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/internal/large_vector.h"

namespace garray {

class Graph;

namespace graph_internal {

// A rank's short name for a vertex that it owns, or for a *ghost*: another rank's vertex at the far
// end of one of its arcs. Slots ascend with the vertices' numbers, so the own vertices are one run
// of them, and so are the ghosts of each other rank. An *offset* counts from the start of a run.
using Slot = uint32_t;

// Compressed rows: for each own vertex, the slots at the far ends of its arcs, ascending.
struct Rows {
  std::span<const Slot> Row(Slot offset) const {
    return {slots.data() + starts[offset], slots.data() + starts[offset + 1]};
  }

  LargeVector<int64_t> starts;
  LargeVector<Slot> slots;
};

// A rank that shares an arc with this one.
struct Peer {
  int rank;
  int64_t first;     // The number of its first vertex.
  Slot first_ghost;  // Where the run of its vertices begins here.
  Slot ghosts = 0;   // How long that is.
  // The offsets of the own vertices that are its ghosts, in the order of its slots.
  LargeVector<Slot> shown;
};

// One rank's share of a graph.
struct Part {
  const Rows& in() const { return directed ? reversed : out; }
  Slot slot_count() const { return static_cast<Slot>(numbers.size()); }
  bool IsOwn(Slot slot) const { return slot - first_slot < own; }

  auto Numbers(std::span<const Slot> row) const {
    return std::views::transform(row, [table = numbers.data()](Slot slot) { return table[slot]; });
  }

  // The position in `peers` of a ghost's owner.
  size_t PeerOf(Slot ghost) const {
    return std::ranges::upper_bound(peers, ghost, {}, &Peer::first_ghost) - peers.begin() - 1;
  }
  std::vector<int> PeerRanks() const {
    const auto ranks = peers | std::views::transform(&Peer::rank);
    return {ranks.begin(), ranks.end()};
  }

  // The same on every rank.
  int64_t serial = 0;  // How many graphs the team's rank 0 had begun to build, with this one.
  bool directed = false;
  bool weighted = false;
  int64_t arc_count = 0;
  double least_weight = 1;     // Or 1, if that is less.
  double greatest_weight = 1;  // Or 1, if that is more.

  int64_t first = 0;  // The number of the first own vertex.
  Slot own = 0;       // How many there are.
  Slot first_slot = 0;
  LargeVector<int64_t> numbers;  // By slot.
  LargeVector<Slot> degrees;     // By slot: the number of arcs out.
  // By offset: the in-neighbour with the most arcs out, or the vertex itself if it has none.
  LargeVector<Slot> hubs;

  Rows out;
  LargeVector<double> weights;  // Of `out`, if weighted.
  Rows reversed;                // If directed.
  std::vector<Peer> peers;      // By ascending rank.
};

const Part& PartOf(const Graph& graph);

// Collective. Begins a kernel: the ranks agree on it, on the graph, on `arguments` and on `own`.
absl::Status Begin(const Graph& graph, const char* kernel, const std::string& arguments = {},
                   const absl::Status& own = absl::OkStatus());

}  // namespace graph_internal
}  // namespace garray

#endif  // GARRAY_GRAPH_INTERNAL_PART_H_

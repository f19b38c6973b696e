#ifndef GARRAY_GRAPH_INTERNAL_PART_H_
#define GARRAY_GRAPH_INTERNAL_PART_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <ranges>
#include <span>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/internal/large_vector.h"

namespace garray {

class Graph;

namespace graph_internal {

// A rank's 32-bit name for a vertex that it owns, or for a *ghost*: another rank's vertex at the
// far end of one of its arcs. They count from 0 in the order of the vertices' numbers, so the own
// vertices are consecutive, and so are the ghosts that belong to any one other rank.
using LocalVertex = uint32_t;
// A vertex's position among those that its owner owns.
using Offset = uint32_t;

// The most vertices that one rank deals with, its own and others'.
inline constexpr int64_t kMostLocalVertices = std::numeric_limits<LocalVertex>::max() - 64;

// The error for more than that. `who_has` is as in "one rank would own".
absl::Status TooManyVertices(const char* who_has);

// A sparse matrix in compressed rows: for each own vertex, the far ends of its arcs, ascending.
struct Rows {
  std::span<const LocalVertex> Row(Offset offset) const {
    return {ends.data() + starts[offset], ends.data() + starts[offset + 1]};
  }

  LargeVector<int64_t> starts;
  LargeVector<LocalVertex> ends;
};

// A rank that shares an arc with this one.
struct Peer {
  int rank;
  int64_t first;            // The number of its first vertex.
  LocalVertex first_ghost;  // The first of its vertices that are ghosts here.
  uint32_t ghosts = 0;      // How many of them are.
  // The own vertices that are ghosts there, ascending. So its ghost `i` is boundary[i] here.
  LargeVector<Offset> boundary;
};

// One rank's share of a graph.
struct Part {
  const Rows& in() const { return directed ? reversed : out; }
  uint32_t local_count() const { return static_cast<uint32_t>(numbers.size()); }
  bool IsOwn(LocalVertex vertex) const { return vertex - first_own < own; }
  bool OwnsNumber(int64_t number) const { return number >= first && number < first + own; }

  auto Numbers(std::span<const LocalVertex> row) const {
    return row | std::views::transform([all = numbers.data()](LocalVertex v) { return all[v]; });
  }

  // The position in `peers` of a ghost's owner.
  size_t PeerOf(LocalVertex ghost) const {
    return std::ranges::upper_bound(peers, ghost, {}, &Peer::first_ghost) - peers.begin() - 1;
  }
  std::vector<int> PeerRanks() const {
    const auto ranks = peers | std::views::transform(&Peer::rank);
    return {ranks.begin(), ranks.end()};
  }

  // With a round in between, these copy `values`, one for each local vertex, from every rank's own
  // vertices to their ghosts.
  template <class T>
  void PackBoundary(std::span<const T> values, NeighborExchange<T>& exchange) const {
    const T* own_values = values.data() + first_own;
    for (size_t i = 0; i < peers.size(); ++i) {
      std::vector<T>& outbox = exchange.outbox(i);
      outbox.resize(peers[i].boundary.size());
      std::ranges::transform(peers[i].boundary, outbox.begin(),
                             [own_values](Offset offset) { return own_values[offset]; });
    }
  }
  template <class T>
  void UnpackGhosts(const NeighborExchange<T>& exchange, std::span<T> values) const {
    for (size_t i = 0; i < peers.size(); ++i) {
      std::ranges::copy(exchange.inbox(i), values.begin() + peers[i].first_ghost);
    }
  }

  // The same on every rank.
  int64_t serial = 0;  // Tells it from the team's other graphs.
  bool directed = false;
  bool weighted = false;
  int64_t arc_count = 0;
  double least_weight = 1;     // Of all arcs' weights and 1.
  double greatest_weight = 1;  // Likewise.

  int64_t first = 0;              // The number of the first own vertex.
  uint32_t own = 0;               // How many there are.
  LocalVertex first_own = 0;      // Its local name.
  LargeVector<int64_t> numbers;   // By local vertex.
  LargeVector<uint32_t> degrees;  // By local vertex: the number of arcs out.
  // By offset: the in-neighbour with the most arcs out, or the vertex itself if it has none.
  // A breadth-first search tends to reach that one first.
  LargeVector<LocalVertex> likely_parents;

  Rows out;
  LargeVector<double> weights;  // Of `out`, if weighted.
  Rows reversed;                // If directed.
  std::vector<Peer> peers;      // By ascending rank.
};

const Part& PartOf(const Graph& graph);

}  // namespace graph_internal
}  // namespace garray

#endif  // GARRAY_GRAPH_INTERNAL_PART_H_

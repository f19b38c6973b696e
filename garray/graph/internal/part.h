#ifndef GARRAY_GRAPH_INTERNAL_PART_H_
#define GARRAY_GRAPH_INTERNAL_PART_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/graph_options.h"
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/local_vertex.h"

namespace garray {

class Graph;

namespace graph_internal {

// A vertex's position among those that its owner owns.
using Offset = uint32_t;

// The most vertices that one rank deals with, its own and others'.
inline constexpr int64_t kMostLocalVertices = std::numeric_limits<uint32_t>::max() - 64;

// The error for more than that. `who_has` is as in "one rank would own".
absl::Status TooManyVertices(const char* who_has);

// Ends the job, since `vertex` is not among the `count` of `whose`.
[[noreturn, gnu::cold]] void RefuseVertex(const char* whose, LocalVertex vertex, size_t count);

// A list for each own vertex, end to end.
template <class T>
struct Lists {
  std::span<const T> Row(Offset offset) const {
    return {ends.data() + starts[offset], ends.data() + starts[offset + 1]};
  }

  LargeVector<int64_t> starts;
  LargeVector<T> ends;
};

// A sparse matrix in compressed rows: for each own vertex, the far ends of its arcs, ascending.
using Rows = Lists<LocalVertex>;

// A rank that shares an arc with this one.
struct Peer {
  LocalVertex Ghost(uint32_t position) const { return LocalVertex(first_ghost + position); }

  int rank;
  int64_t first;         // The number of its first vertex.
  uint32_t first_ghost;  // The index of the first of its vertices that are ghosts here.
  uint32_t ghosts = 0;   // How many of them are.
  // The own vertices that are ghosts there, ascending. So its Ghost(i) is boundary[i] here.
  LargeVector<LocalVertex> boundary;
};

// How this rank and a peer name a vertex that one owns and the other has as a ghost.
struct Link {
  uint32_t peer;      // An index into Part::peers.
  uint32_t position;  // Among that peer's ghosts, or in its boundary.
};

// One rank's share of a graph. Its local vertices are in the order of their numbers, so the own
// ones are consecutive, and so are the ghosts that belong to any one peer.
struct Part {
  const Rows& in() const { return directed ? reversed : out; }
  // One set of rows, or two.
  std::vector<const Rows*> RowsAlong(ArcDirection direction) const;
  std::vector<const Rows*> RowsAgainst(ArcDirection direction) const;

  uint32_t local_count() const { return static_cast<uint32_t>(numbers.size()); }
  Offset OffsetOf(LocalVertex vertex) const { return vertex.index() - first_own; }
  LocalVertex Own(Offset offset) const { return LocalVertex(first_own + offset); }
  bool IsOwn(LocalVertex vertex) const { return OffsetOf(vertex) < own; }
  bool OwnsNumber(int64_t number) const { return number >= first && number < first + own; }

  auto Numbers(std::span<const LocalVertex> row) const {
    return row |
           std::views::transform([all = numbers.data()](LocalVertex v) { return all[v.index()]; });
  }
  std::span<const double> Weights(Offset offset) const {
    return {weighted ? weights.data() + out.starts[offset] : ones.data(), out.Row(offset).size()};
  }

  Link LinkOfGhost(LocalVertex ghost) const {
    const auto peer = std::ranges::upper_bound(peers, ghost.index(), {}, &Peer::first_ghost) - 1;
    return {static_cast<uint32_t>(peer - peers.begin()), ghost.index() - peer->first_ghost};
  }
  // The position of an own vertex in the boundary of a peer that has it as a ghost.
  uint32_t PositionAt(uint32_t peer, Offset offset) const {
    return std::ranges::lower_bound(links.Row(offset), peer, {}, &Link::peer)->position;
  }

  // As in `graph "roads"`.
  std::string Describe() const;
  // FailedPrecondition if it has been freed.
  absl::Status CheckOpen() const;

  // The same on every rank.
  int64_t serial = 0;  // Tells it from the team's other graphs.
  std::string name;
  bool directed = false;
  bool weighted = false;
  VertexPlacement placement = VertexPlacement::kById;
  bool freed = false;
  int64_t arc_count = 0;
  double least_weight = 1;
  double greatest_weight = 1;

  int64_t first = 0;              // The number of the first own vertex.
  uint32_t own = 0;               // How many there are.
  uint32_t first_own = 0;         // Its index as a local vertex.
  LargeVector<int64_t> numbers;   // By local vertex.
  LargeVector<uint32_t> degrees;  // By local vertex: the number of arcs out.
  // By offset: the in-neighbour with the most arcs out, or the vertex itself if it has none.
  // A breadth-first search tends to reach that one first.
  LargeVector<LocalVertex> hubs;

  Rows out;
  LargeVector<double> weights;  // Of `out`, if weighted.
  LargeVector<double> ones;     // Otherwise these, as many as the longest row needs.
  Rows reversed;                // If directed.
  std::vector<Peer> peers;      // By ascending rank.
  Lists<Link> links;            // Where each own vertex is a ghost, by ascending peer.
};

// These end the job if the graph has been moved from.
const std::shared_ptr<Part>& SharedPartOf(const Graph& graph);
inline const Part& PartOf(const Graph& graph) { return *SharedPartOf(graph); }

}  // namespace graph_internal
}  // namespace garray

#endif  // GARRAY_GRAPH_INTERNAL_PART_H_

#ifndef GARRAY_GRAPH_GRAPH_H_
#define GARRAY_GRAPH_GRAPH_H_

#include <cstdint>
#include <memory>
#include <ranges>
#include <utility>

#include "garray/garray.h"
#include "garray/graph/internal/part.h"

namespace garray {

// A graph whose vertices, each with its arcs, are spread over the ranks of a team. It does not
// change. GraphBuilder, ReadGraph and KroneckerGraph make one. Its calls are local, except where
// they say that they are collective. To use one that has been moved from is a bug, and ends the
// job.
//
// A collective call on a graph, such as a kernel or a verifier, returns InvalidArgument unless all
// ranks pass the same graph, and ResourceExhausted if one runs out of memory.
//
// A vertex has an *id*, which is the user's, and a *number*: its position among the ids in
// ascending order. An argument named `vertex` is a number. It is also the vertex's index in every
// property, which is an ordinary array:
//
//   GARRAY_ASSIGN_OR_RETURN(auto degrees, Array<int64_t>::Create(team, graph.distribution()));
//   int64_t* degree = degrees.Local().data();
//   for (int64_t vertex : graph.LocalVertices()) *degree++ = std::ssize(graph.Neighbors(vertex));
//
// An undirected edge is two arcs, or one if it is a self-loop.
class Graph {
 public:
  const Team& team() const { return ids().team(); }
  bool directed() const { return part().directed; }
  bool weighted() const { return part().weighted; }
  int64_t vertex_count() const { return ids().size(); }
  int64_t arc_count() const { return part().arc_count; }

  // Each rank owns one range of vertices, chosen so that all have about as many arcs.
  const Distribution<1>& distribution() const { return ids().distribution(); }
  int Owner(int64_t vertex) const { return ids().Owner(vertex); }
  // The id of each vertex.
  const Array<int64_t>& ids() const {
    part();  // Ends the job if the graph has been moved from.
    return ids_;
  }

  // Collective, with the same `id` on every rank. Returns the number of that vertex, or NotFound.
  absl::StatusOr<int64_t> CollectiveFindVertex(int64_t id) const;

  // ---- This rank's part. To ask about another rank's vertex is a bug, and ends the job. ----

  auto LocalVertices() const { return std::views::iota(part().first, part().first + part().own); }

  // The vertices that arcs from `vertex` lead to, or that arcs to it come from: a sized,
  // random-access range of numbers, ascending.
  auto Neighbors(int64_t vertex) const { return part().Numbers(part().out.Row(OffsetOf(vertex))); }
  auto InNeighbors(int64_t vertex) const {
    return part().Numbers(part().in().Row(OffsetOf(vertex)));
  }

  // The weight of the arc to each of Neighbors(vertex). They are 1 unless weighted().
  auto Weights(int64_t vertex) const {
    const graph_internal::Offset offset = OffsetOf(vertex);
    const double* weights = weighted() ? part().weights.data() : nullptr;
    return std::views::iota(part().out.starts[offset], part().out.starts[offset + 1]) |
           std::views::transform([weights](int64_t arc) { return weights ? weights[arc] : 1.0; });
  }

 private:
  friend class GraphBuilder;
  friend const graph_internal::Part& graph_internal::PartOf(const Graph& graph);

  Graph(Array<int64_t> ids, graph_internal::Part part)
      : ids_(std::move(ids)),
        part_(std::make_unique<const graph_internal::Part>(std::move(part))) {}

  const graph_internal::Part& part() const {
    if (part_ == nullptr) Abort("a Graph was used after it was moved from");
    return *part_;
  }
  graph_internal::Offset OffsetOf(int64_t vertex) const;

  Array<int64_t> ids_;
  std::unique_ptr<const graph_internal::Part> part_;
};

inline const graph_internal::Part& graph_internal::PartOf(const Graph& graph) {
  return graph.part();
}

}  // namespace garray

#endif  // GARRAY_GRAPH_GRAPH_H_

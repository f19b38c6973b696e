#ifndef GARRAY_GRAPH_GRAPH_H_
#define GARRAY_GRAPH_GRAPH_H_

#include <cstdint>
#include <memory>
#include <ranges>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/graph_options.h"
#include "garray/graph/internal/part.h"
#include "garray/graph/local_graph.h"
#include "garray/graph/vertex_names.h"

namespace garray {

// A graph whose vertices, each with its arcs, are spread over the ranks of a team. It does not
// change. GraphBuilder, ReadGraph and KroneckerGraph make one. Its calls are local, except where
// they say that they are collective. To use one that has been moved from is a bug, and ends the
// job.
//
// A collective call on a graph, such as a kernel or a verifier, returns InvalidArgument unless all
// ranks pass the same graph, and ResourceExhausted if one runs out of memory.
//
// A vertex has an *id*, which is the user's, and a *number*: its position among the ids, which by
// default ascend. An `int64_t vertex` is a number. It is also the vertex's index in every property,
// which is an ordinary array with distribution(). A kernel works on Local() instead.
//
// An undirected edge is two arcs, or one if it is a self-loop.
class Graph {
 public:
  static constexpr int64_t kNoVertex = -1;

  const Team& team() const { return ids().team(); }
  const std::string& name() const { return part().name; }
  bool directed() const { return part().directed; }
  bool weighted() const { return part().weighted; }
  VertexPlacement placement() const { return part().placement; }
  int64_t vertex_count() const { return ids().size(); }
  int64_t arc_count() const { return part().arc_count; }
  // Over all arcs, or 1 if there is none.
  double least_weight() const { return part().least_weight; }
  double greatest_weight() const { return part().greatest_weight; }

  // Each rank owns one range of vertices, chosen so that all have about as many arcs.
  const Distribution<1>& distribution() const { return ids().distribution(); }
  int Owner(int64_t vertex) const { return ids().Owner(vertex); }
  // That of a property of the arcs, in which they ascend by source and then by target.
  const Distribution<1>& arc_distribution() const { return arc_distribution_; }

  // The id of each vertex.
  const Array<int64_t>& ids() const {
    part();  // Ends the job if the graph has been moved from.
    return ids_;
  }
  // Null unless the graph was built from names.
  const VertexNames* vertex_names() const { return names_.get(); }

  // Collective, with the same `id` on every rank. Returns the number of that vertex, or NotFound.
  absl::StatusOr<int64_t> CollectiveFindVertex(int64_t id) const;
  // Collective. Each rank passes its own `ids`, and gets the number of each, or kNoVertex.
  absl::StatusOr<std::vector<int64_t>> CollectiveFindVertices(std::span<const int64_t> ids) const;

  // Collective. Frees the memory now. Afterwards a collective call on the graph, or on values or a
  // step of it, returns FailedPrecondition, and to ask for its vertices or arcs ends the job.
  absl::Status Free();

  // ---- This rank's part. To ask about another rank's vertex is a bug, and ends the job. ----

  // By local vertex, which is the fast way. The calls below go by number.
  LocalGraph Local() const;

  auto LocalVertices() const { return std::views::iota(open().first, open().first + open().own); }

  // The vertices that arcs from `vertex` lead to, or that arcs to it come from: a sized,
  // random-access range of numbers, ascending.
  auto Neighbors(int64_t vertex) const { return part().Numbers(part().out.Row(OffsetOf(vertex))); }
  auto InNeighbors(int64_t vertex) const {
    return part().Numbers(part().in().Row(OffsetOf(vertex)));
  }

  // The weight of the arc to each of Neighbors(vertex). They are 1 unless weighted().
  std::span<const double> Weights(int64_t vertex) const { return part().Weights(OffsetOf(vertex)); }

 private:
  friend struct graph_internal::GraphAccess;
  friend const std::shared_ptr<graph_internal::Part>& graph_internal::SharedPartOf(
      const Graph& graph);

  Graph(Array<int64_t> ids, const Distribution<1>& arc_distribution,
        std::shared_ptr<graph_internal::Part> part)
      : ids_(std::move(ids)), arc_distribution_(arc_distribution), part_(std::move(part)) {}

  const graph_internal::Part& part() const { return graph_internal::PartOf(*this); }
  // The same, which ends the job if the graph has been freed.
  const graph_internal::Part& open() const;
  graph_internal::Offset OffsetOf(int64_t vertex) const;

  Array<int64_t> ids_;
  Distribution<1> arc_distribution_;
  std::shared_ptr<graph_internal::Part> part_;  // Shared with its values, sets and steps.
  std::shared_ptr<const VertexNames> names_;    // Shared with the graphs that are made from it.
};

inline const std::shared_ptr<graph_internal::Part>& graph_internal::SharedPartOf(
    const Graph& graph) {
  if (graph.part_ == nullptr) Abort("a Graph was used after it was moved from");
  return graph.part_;
}

}  // namespace garray

#endif  // GARRAY_GRAPH_GRAPH_H_

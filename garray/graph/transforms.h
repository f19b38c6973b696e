// Graphs that are made from another. Each call is collective, leaves `graph` as it is, and costs
// about as much as building the result. Vertices keep their ids and names, but perhaps not their
// numbers or owners: Graph::CollectiveFindVertices finds them again.
#ifndef GARRAY_GRAPH_TRANSFORMS_H_
#define GARRAY_GRAPH_TRANSFORMS_H_

#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/graph_options.h"
#include "garray/graph/local_vertex.h"

namespace garray {

// The same on every rank.
struct TransformOptions {
  bool weighted = true;                           // False drops the weights.
  std::optional<VertexPlacement> placement = {};  // By default, that of `graph`.
  std::string name = {};                          // For messages.
};

// The vertices for which `keep` holds, with the arcs among them. The owner asks once about each.
absl::StatusOr<Graph> SubgraphOfVertices(const Graph& graph,
                                         absl::FunctionRef<bool(LocalVertex vertex)> keep,
                                         const TransformOptions& options = {});

// All vertices, with the arcs for which `keep` holds. The owner of `from` asks once about each arc,
// and about an undirected edge only from its end with the smaller number.
absl::StatusOr<Graph> SubgraphOfArcs(
    const Graph& graph,
    absl::FunctionRef<bool(LocalVertex from, LocalVertex to, double weight)> keep,
    const TransformOptions& options = {});

// Every arc turned round.
absl::StatusOr<Graph> Reverse(const Graph& graph, const TransformOptions& options = {});

// The undirected graph with an edge for every arc. `repeats` gives the weight of two opposite arcs.
absl::StatusOr<Graph> Symmetrize(const Graph& graph, RepeatedArcs repeats = RepeatedArcs::kLeast,
                                 const TransformOptions& options = {});

// The same vertices and arcs, for other `options`.
absl::StatusOr<Graph> Rebuild(const Graph& graph, const TransformOptions& options);

}  // namespace garray

#endif  // GARRAY_GRAPH_TRANSFORMS_H_

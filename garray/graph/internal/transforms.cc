#include "garray/graph/transforms.h"

#include <cstdint>
#include <optional>

#include "absl/functional/function_ref.h"
#include "garray/garray.h"
#include "garray/graph/builder.h"
#include "garray/graph/graph.h"
#include "garray/graph/graph_options.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/graph_access.h"
#include "garray/graph/local_graph.h"
#include "garray/graph/local_vertex.h"
#include "garray/graph/vertex_values.h"

namespace garray {
namespace graph_internal {
namespace {

// How a graph differs from the one that it is made from.
struct Recipe {
  std::optional<absl::FunctionRef<bool(LocalVertex)>> keeps_vertex = {};
  std::optional<absl::FunctionRef<bool(LocalVertex, LocalVertex, double)>> keeps_arc = {};
  bool reverses = false;
  bool symmetrizes = false;
  RepeatedArcs repeats = RepeatedArcs::kLeast;
};

absl::StatusOr<Graph> Derive(const Graph& graph, const Recipe& recipe,
                             const TransformOptions& options) {
  constexpr int64_t kDropped = -1;
  const LocalGraph local = graph.Local();
  GARRAY_ASSIGN_OR_RETURN(auto ids, VertexValues<int64_t>::Create(graph, kDropped));
  for (const LocalVertex vertex : local.Own()) {
    if (!recipe.keeps_vertex || (*recipe.keeps_vertex)(vertex)) ids[vertex] = local.Id(vertex);
  }
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(graph.team()));
  GARRAY_RETURN_IF_ERROR(ids.Refresh());

  GraphBuilder builder;
  const bool weighted = graph.weighted() && options.weighted;
  for (const LocalVertex from : local.Own()) {
    if (ids[from] == kDropped) continue;
    builder.AddVertex(ids[from]);
    for (const double* next = local.Weights(from).data();
         const LocalVertex to : local.Neighbors(from)) {
      const double weight = *next++;
      if (ids[to] == kDropped || (!graph.directed() && to < from)) continue;
      if (recipe.keeps_arc && !(*recipe.keeps_arc)(from, to, weight)) continue;
      const int64_t source = ids[recipe.reverses ? to : from];
      const int64_t target = ids[recipe.reverses ? from : to];
      weighted ? builder.AddEdge(source, target, weight) : builder.AddEdge(source, target);
    }
  }
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(graph.team()));
  GARRAY_ASSIGN_OR_RETURN(
      Graph result,
      builder.Build(graph.team(), {.directed = graph.directed() && !recipe.symmetrizes,
                                   .repeats = recipe.repeats,
                                   .placement = options.placement.value_or(graph.placement()),
                                   .name = options.name}));
  GraphAccess::ShareNames(graph, result);
  return result;
}

absl::StatusOr<Graph> RunRecipe(const Graph& graph, const char* operation, const Recipe& recipe,
                                const TransformOptions& options) {
  return RunKernel(
      graph, operation, [&] { return Derive(graph, recipe, options); },
      options.weighted ? "" : "unweighted");
}

}  // namespace
}  // namespace graph_internal

absl::StatusOr<Graph> SubgraphOfVertices(const Graph& graph,
                                         absl::FunctionRef<bool(LocalVertex vertex)> keep,
                                         const TransformOptions& options) {
  return graph_internal::RunRecipe(graph, "SubgraphOfVertices", {.keeps_vertex = keep}, options);
}

absl::StatusOr<Graph> SubgraphOfArcs(
    const Graph& graph,
    absl::FunctionRef<bool(LocalVertex from, LocalVertex to, double weight)> keep,
    const TransformOptions& options) {
  return graph_internal::RunRecipe(graph, "SubgraphOfArcs", {.keeps_arc = keep}, options);
}

absl::StatusOr<Graph> Reverse(const Graph& graph, const TransformOptions& options) {
  return graph_internal::RunRecipe(graph, "Reverse", {.reverses = true}, options);
}

absl::StatusOr<Graph> Symmetrize(const Graph& graph, RepeatedArcs repeats,
                                 const TransformOptions& options) {
  return graph_internal::RunRecipe(graph, "Symmetrize", {.symmetrizes = true, .repeats = repeats},
                                   options);
}

absl::StatusOr<Graph> Rebuild(const Graph& graph, const TransformOptions& options) {
  return graph_internal::RunRecipe(graph, "Rebuild", {}, options);
}

}  // namespace garray

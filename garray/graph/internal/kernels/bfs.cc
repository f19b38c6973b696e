// Breadth-first search: one SearchStep for each level, which pushes from a small frontier and pulls
// towards a large one.
#include "garray/graph/bfs.h"

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/kernels/properties.h"
#include "garray/graph/internal/kernels/verify.h"
#include "garray/graph/local_graph.h"
#include "garray/graph/local_vertex.h"
#include "garray/graph/search_step.h"
#include "garray/graph/vertex_set.h"

namespace garray {
namespace graph_internal {
namespace {

absl::StatusOr<SearchTree> GrowTree(const Graph& graph, int64_t source_id) {
  GARRAY_ASSIGN_OR_RETURN(const int64_t source, graph.CollectiveFindVertex(source_id));
  GARRAY_ASSIGN_OR_RETURN(
      auto depths,
      NewProperty<int64_t>(graph, {.name = "depths", .fill = SearchTree::kUnreachable}));
  GARRAY_ASSIGN_OR_RETURN(
      auto parents,
      NewProperty<int64_t>(graph, {.name = "parents", .fill = SearchTree::kNoParent}));
  GARRAY_ASSIGN_OR_RETURN(VertexSet frontier, VertexSet::Create(graph));
  GARRAY_ASSIGN_OR_RETURN(SearchStep search, SearchStep::Create(graph));
  const LocalGraph local = graph.Local();
  int64_t* const own_depths = depths.Local().data();
  int64_t* const own_parents = parents.Local().data();
  const auto settle_at = [&](int64_t depth) {
    return [=](LocalVertex from, LocalVertex to) {
      own_depths[local.Position(to)] = depth;
      own_parents[local.Position(to)] = local.Number(from);
    };
  };
  if (const std::optional<LocalVertex> root = local.Find(source); root && local.IsOwn(*root)) {
    frontier.Add(*root);
    settle_at(0)(*root, *root);
  }
  bool more = true;
  for (int64_t depth = 1; more; ++depth) {
    GARRAY_ASSIGN_OR_RETURN(more, search.Advance(frontier, settle_at(depth)));
  }
  // A neighbour may have had no room for the last round.
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(graph.team()));
  GARRAY_RETURN_IF_ERROR(graph.team().Sync());
  return SearchTree{std::move(depths), std::move(parents)};
}

// Verifies that no arc skips a depth, and that an arc leads to each vertex from its parent above.
absl::Status CheckTree(const Graph& graph, int64_t source_id, const SearchTree& tree) {
  struct Origin {
    int64_t vertex;
    int64_t depth;
  };
  GARRAY_ASSIGN_OR_RETURN(const int64_t source, graph.CollectiveFindVertex(source_id));
  GARRAY_ASSIGN_OR_RETURN(const auto depths, OwnValues<int64_t>::Of(graph, tree.depths));
  GARRAY_ASSIGN_OR_RETURN(const auto parents, OwnValues<int64_t>::Of(graph, tree.parents));
  Verdict verdict(graph, "BreadthFirstSearch");
  const int64_t first = FirstVertex(graph);
  std::vector<bool> parented(graph.LocalVertices().size());
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(graph.team()));
  GARRAY_RETURN_IF_ERROR(SendAlongArcs(
      graph, graph.LocalVertices(),
      [&](int64_t vertex, double /*weight*/) { return Origin{vertex, depths[vertex]}; },
      [&](int64_t vertex, Origin from) {
        if (from.depth == SearchTree::kUnreachable) return;
        verdict.Require(depths[vertex] <= from.depth + 1, vertex, " has depth ", depths[vertex],
                        ", but an arc from depth ", from.depth);
        if (from.vertex == parents[vertex] && from.depth + 1 == depths[vertex]) {
          parented[vertex - first] = true;
        }
      }));
  for (const int64_t vertex : graph.LocalVertices()) {
    if (vertex == source) {
      verdict.Require(depths[vertex] == 0 && parents[vertex] == vertex, vertex,
                      " is the source, but is not its own parent at depth 0");
    } else if (depths[vertex] == SearchTree::kUnreachable) {
      verdict.Require(parents[vertex] == SearchTree::kNoParent, vertex,
                      " is unreached, but has a parent");
    } else {
      verdict.Require(parented[vertex - first], vertex, " has depth ", depths[vertex],
                      ", but no arc from its parent one depth up");
    }
  }
  return verdict.Agree();
}

}  // namespace
}  // namespace graph_internal

absl::StatusOr<SearchTree> BreadthFirstSearch(const Graph& graph, int64_t source_id) {
  return graph_internal::RunKernel(graph, "BreadthFirstSearch",
                                   [&] { return graph_internal::GrowTree(graph, source_id); });
}

absl::Status VerifyBreadthFirstSearch(const Graph& graph, int64_t source_id,
                                      const SearchTree& tree) {
  return graph_internal::RunKernel(graph, "VerifyBreadthFirstSearch", [&] {
    return graph_internal::CheckTree(graph, source_id, tree);
  });
}

}  // namespace garray

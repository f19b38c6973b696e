// The verifiers. Each checks conditions that together only the right answer meets.
#include "garray/graph/internal/verify.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "absl/strings/str_format.h"
#include "garray/garray.h"
#include "garray/graph/bfs.h"
#include "garray/graph/components.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/out_of_memory.h"
#include "garray/graph/internal/part.h"
#include "garray/graph/page_rank.h"
#include "garray/graph/shortest_paths.h"

namespace garray {
namespace graph_internal {
namespace {

// No arc skips a depth, and each reached vertex has an arc from its parent, one depth up.
absl::Status CheckTree(const Graph& graph, int64_t source_id, const SearchTree& tree) {
  struct Origin {
    int64_t vertex;
    int64_t depth;
  };
  GARRAY_ASSIGN_OR_RETURN(const int64_t source, graph.CollectiveFindVertex(source_id));
  GARRAY_ASSIGN_OR_RETURN(const auto depths, OwnValues<int64_t>::Of(graph, tree.depths));
  GARRAY_ASSIGN_OR_RETURN(const auto parents, OwnValues<int64_t>::Of(graph, tree.parents));
  Verdict verdict(graph, "BreadthFirstSearch");
  const int64_t first = PartOf(graph).first;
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

// No arc is a shortcut, and arcs that add up exactly lead from the source to each finite distance.
absl::Status CheckDistances(const Graph& graph, int64_t source_id, const Array<double>& distances) {
  GARRAY_ASSIGN_OR_RETURN(const int64_t source, graph.CollectiveFindVertex(source_id));
  GARRAY_ASSIGN_OR_RETURN(const auto own, OwnValues<double>::Of(graph, distances));
  Verdict verdict(graph, "ShortestPaths");
  std::vector<int64_t> seeds;
  if (graph.distribution().Owner(source) == graph.team().rank()) {
    verdict.Require(own[source] == 0, source, " is the source, but has distance ", own[source]);
    seeds.push_back(source);
  }
  GARRAY_ASSIGN_OR_RETURN(
      const std::vector<char> flooded,
      Flood(
          graph, seeds, [&](int64_t vertex, double weight) { return own[vertex] + weight; },
          [&](int64_t vertex, double length) {
            verdict.Require(own[vertex] <= length, vertex, " has distance ", own[vertex],
                            ", but a path of length ", length);
            verdict.Require(std::isfinite(own[vertex]), vertex, " has distance ", own[vertex],
                            ", but a path leads to it");
            return own[vertex] == length;
          }));
  for (auto found = flooded.begin(); const int64_t vertex : graph.LocalVertices()) {
    verdict.Require(*found++ != 0 || own[vertex] == std::numeric_limits<double>::infinity(), vertex,
                    " has distance ", own[vertex], ", but no path of that length");
  }
  return verdict.Agree();
}

// No label is above its id, an arc's ends have one label, and the vertex that a label names is
// connected to all that bear it.
absl::Status CheckLabels(const Graph& graph, const Array<int64_t>& labels) {
  GARRAY_ASSIGN_OR_RETURN(const auto own, OwnValues<int64_t>::Of(graph, labels));
  Verdict verdict(graph, "ConnectedComponents");
  std::vector<int64_t> seeds;
  for (const int64_t vertex : graph.LocalVertices()) {
    const int64_t id = verdict.IdOf(vertex);
    verdict.Require(own[vertex] <= id, vertex, " has the larger label ", own[vertex]);
    if (own[vertex] == id) seeds.push_back(vertex);
  }
  GARRAY_ASSIGN_OR_RETURN(
      const std::vector<char> flooded,
      Flood(
          graph, seeds, [&](int64_t vertex, double /*weight*/) { return own[vertex]; },
          [&](int64_t vertex, int64_t label) {
            verdict.Require(own[vertex] == label, vertex, " has label ", own[vertex],
                            ", but a neighbour with label ", label);
            return true;
          },
          Ways::kBoth));
  for (auto found = flooded.begin(); const int64_t vertex : graph.LocalVertices()) {
    verdict.Require(*found++ != 0, vertex, " is not connected to its label, ", own[vertex]);
  }
  return verdict.Agree();
}

// Collective. One iteration, which pushes the scores along the arcs where the kernel pulls them.
// Returns the change.
absl::StatusOr<double> PushScores(const Graph& graph, double damping, std::vector<double>& scores) {
  const int64_t first = PartOf(graph).first;
  const auto degree = [&](int64_t vertex) {
    return static_cast<double>(graph.Neighbors(vertex).size());
  };
  std::vector<double> next(scores.size());
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(graph.team()));
  double dangling = 0;
  for (const int64_t vertex : graph.LocalVertices()) {
    if (degree(vertex) == 0) dangling += scores[vertex - first];
  }
  GARRAY_ASSIGN_OR_RETURN(dangling, graph.team().AllReduce(dangling, Op::kSum));
  std::ranges::fill(
      next, (1 - damping + (damping * dangling)) / static_cast<double>(graph.vertex_count()));
  GARRAY_RETURN_IF_ERROR(SendAlongArcs(
      graph, graph.LocalVertices(),
      [&](int64_t vertex, double /*weight*/) { return scores[vertex - first] / degree(vertex); },
      [&](int64_t vertex, double share) { next[vertex - first] += damping * share; }));
  double change = 0;
  for (size_t i = 0; i < scores.size(); ++i) change += std::abs(next[i] - scores[i]);
  scores.swap(next);
  return graph.team().AllReduce(change, Op::kSum);
}

// The result stopped when the options say, and as many iterations give its scores and its change.
absl::Status CheckRanks(const Graph& graph, const PageRankOptions& options,
                        const PageRanks& ranks) {
  constexpr double kRounding = 1e-7;  // Relative to a score, and so to their sum, which is 1.
  GARRAY_ASSIGN_OR_RETURN(const auto claimed, OwnValues<double>::Of(graph, ranks.scores));
  Verdict verdict(graph, "PageRank");
  const int64_t most = MostIterations(options);
  const double tolerance = options.tolerance.value_or(-1);
  const bool settled = options.tolerance && ranks.iterations > 0 && ranks.change <= tolerance;
  if (ranks.iterations > most || (ranks.iterations < most && !settled)) {
    verdict.Reject("it has ", ranks.iterations, " iterations, but the options ask for ", most,
                   options.tolerance ? ", or fewer if the change is within the tolerance" : "");
    return verdict.Agree();
  }

  std::vector<double> scores(graph.LocalVertices().size(),
                             1 / static_cast<double>(graph.vertex_count()));
  double change = 0;
  for (int64_t iteration = 1; iteration <= ranks.iterations; ++iteration) {
    GARRAY_ASSIGN_OR_RETURN(change, PushScores(graph, options.damping, scores));
    if (iteration < ranks.iterations && change < tolerance - kRounding) {
      verdict.Reject("it has ", ranks.iterations,
                     " iterations, but the change is within the tolerance after ", iteration);
    }
  }
  for (auto next = scores.begin(); const int64_t vertex : graph.LocalVertices()) {
    const double score = *next++;
    verdict.Require(std::abs(claimed[vertex] - score) <= (kRounding * score) + 1e-300, vertex,
                    " has score ", claimed[vertex], ", which is off by ", claimed[vertex] - score);
  }
  GARRAY_RETURN_IF_ERROR(verdict.Agree());
  if (!(std::abs(ranks.change - change) <= kRounding)) {
    verdict.Reject("its last change is given as ", ranks.change, ", but is ", change);
  }
  return verdict.Agree();
}

template <class Check>
absl::Status RunVerifier(const Graph& graph, const char* name, Check check) {
  GARRAY_RETURN_IF_ERROR(Begin(graph, name));
  return CatchOutOfMemory(graph.team(), name, check);
}

}  // namespace
}  // namespace graph_internal

absl::Status VerifyBreadthFirstSearch(const Graph& graph, int64_t source_id,
                                      const SearchTree& tree) {
  return graph_internal::RunVerifier(graph, "VerifyBreadthFirstSearch", [&] {
    return graph_internal::CheckTree(graph, source_id, tree);
  });
}

absl::Status VerifyShortestPaths(const Graph& graph, int64_t source_id,
                                 const Array<double>& distances) {
  return graph_internal::RunVerifier(graph, "VerifyShortestPaths", [&] {
    return graph_internal::CheckDistances(graph, source_id, distances);
  });
}

absl::Status VerifyConnectedComponents(const Graph& graph, const Array<int64_t>& labels) {
  return graph_internal::RunVerifier(graph, "VerifyConnectedComponents",
                                     [&] { return graph_internal::CheckLabels(graph, labels); });
}

absl::Status VerifyPageRank(const Graph& graph, const PageRankOptions& options,
                            const PageRanks& ranks) {
  GARRAY_RETURN_IF_ERROR(
      graph_internal::BeginPageRank(graph, "VerifyPageRank", options,
                                    absl::StrFormat(", a result of %d iterations and change %.17g",
                                                    ranks.iterations, ranks.change)));
  return graph_internal::CatchOutOfMemory(graph.team(), "VerifyPageRank", [&] {
    return graph_internal::CheckRanks(graph, options, ranks);
  });
}

}  // namespace garray

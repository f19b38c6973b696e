#include "garray/graph/shortest_paths.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/kernels/delta_stepping.h"
#include "garray/graph/internal/kernels/verify.h"

namespace garray {
namespace graph_internal {
namespace {

// A sum that overflows is infinite, so the search takes it for "no path". This tells the two apart.
absl::Status CheckNoOverflow(const Graph& graph, const Array<double>& distances) {
  std::vector<int64_t> suspects;
  for (const double* next = distances.Local().data();
       const int64_t vertex : graph.LocalVertices()) {
    const double distance = *next++;
    if (std::isinf(distance) || std::isfinite(distance + graph.greatest_weight())) continue;
    ForEachArc(graph, vertex, Ways::kForward, [&](int64_t far, double weight) {
      if (std::isinf(distance + weight)) suspects.push_back(far);
    });
  }
  std::vector<double> found(suspects.size());
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(graph.team()));
  GARRAY_RETURN_IF_ERROR(distances.CollectiveGather(suspects, found));
  return graph.team().Agree(
      std::ranges::none_of(found, [](double distance) { return std::isinf(distance); })
          ? absl::OkStatus()
          : absl::OutOfRangeError(
                "ShortestPaths: a distance is too large for a double: scale the weights down"));
}

absl::StatusOr<Array<double>> FindDistances(const Graph& graph, int64_t source_id,
                                            const ShortestPathsOptions& options) {
  GARRAY_ASSIGN_OR_RETURN(const int64_t source, graph.CollectiveFindVertex(source_id));
  GARRAY_ASSIGN_OR_RETURN(
      auto distances, Array<double>::Create(
                          graph.team(), graph.distribution(),
                          {.name = "distances", .fill = std::numeric_limits<double>::infinity()}));
  GARRAY_RETURN_IF_ERROR(DeltaStep(graph, source, options.delta, distances).status());
  if (std::isinf(2 * graph.greatest_weight() * static_cast<double>(graph.vertex_count()))) {
    GARRAY_RETURN_IF_ERROR(CheckNoOverflow(graph, distances));
  }
  GARRAY_RETURN_IF_ERROR(graph.team().Sync());
  return distances;
}

// Verifies that no arc is a shortcut, and that arcs that add up exactly lead from the source to
// each finite distance.
absl::Status CheckDistances(const Graph& graph, int64_t source_id, const Array<double>& distances) {
  GARRAY_ASSIGN_OR_RETURN(const int64_t source, graph.CollectiveFindVertex(source_id));
  GARRAY_ASSIGN_OR_RETURN(const auto own, OwnValues<double>::Of(graph, distances));
  Verdict verdict(graph, "ShortestPaths");
  std::vector<int64_t> seeds;
  if (Owns(graph, source)) {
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

}  // namespace
}  // namespace graph_internal

absl::StatusOr<Array<double>> ShortestPaths(const Graph& graph, int64_t source_id,
                                            const ShortestPathsOptions& options) {
  const double delta = options.delta.value_or(0);
  absl::Status own = graph_internal::CheckArgument(!options.delta || delta > 0,
                                                   "ShortestPaths: delta", delta, "positive");
  if (graph.least_weight() < 0) {
    own = absl::InvalidArgumentError(
        absl::StrCat("ShortestPaths: the graph has the negative weight ", graph.least_weight()));
  }
  return graph_internal::RunKernel(
      graph, "ShortestPaths",
      [&] { return graph_internal::FindDistances(graph, source_id, options); },
      absl::StrFormat("delta %.17g", delta), own);
}

absl::Status VerifyShortestPaths(const Graph& graph, int64_t source_id,
                                 const Array<double>& distances) {
  return graph_internal::RunKernel(graph, "VerifyShortestPaths", [&] {
    return graph_internal::CheckDistances(graph, source_id, distances);
  });
}

}  // namespace garray

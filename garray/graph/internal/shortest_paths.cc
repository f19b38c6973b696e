#include "garray/graph/shortest_paths.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/delta_stepping.h"
#include "garray/graph/internal/out_of_memory.h"
#include "garray/graph/internal/part.h"

namespace garray {
namespace graph_internal {
namespace {

// A sum that overflowed improved nothing, and would pass for "no path".
absl::Status CheckNoOverflow(const Graph& graph, const Array<double>& distances) {
  const Part& part = PartOf(graph);
  const std::span<const double> own = distances.Local().span();
  std::vector<int64_t> suspects;
  for (Slot offset = 0; offset < part.own; ++offset) {
    if (std::isinf(own[offset]) || std::isfinite(own[offset] + part.greatest_weight)) continue;
    for (int64_t arc = part.out.starts[offset]; arc < part.out.starts[offset + 1]; ++arc) {
      if (std::isinf(own[offset] + part.weights[arc])) {
        suspects.push_back(part.numbers[part.out.slots[arc]]);
      }
    }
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

absl::StatusOr<Array<double>> FindDistances(const Graph& graph, int64_t source,
                                            const ShortestPathsOptions& options) {
  GARRAY_ASSIGN_OR_RETURN(
      auto distances, Array<double>::Create(
                          graph.team(), graph.distribution(),
                          {.name = "distances", .fill = std::numeric_limits<double>::infinity()}));
  GARRAY_RETURN_IF_ERROR(DeltaStep(graph, source, options.delta, distances).status());
  if (std::isinf(2 * PartOf(graph).greatest_weight * static_cast<double>(graph.vertex_count()))) {
    GARRAY_RETURN_IF_ERROR(CheckNoOverflow(graph, distances));
  }
  GARRAY_RETURN_IF_ERROR(graph.team().Sync());
  return distances;
}

}  // namespace
}  // namespace graph_internal

absl::StatusOr<Array<double>> ShortestPaths(const Graph& graph, int64_t source_id,
                                            const ShortestPathsOptions& options) {
  const Team& team = graph.team();
  const graph_internal::Part& part = graph_internal::PartOf(graph);
  const double delta = options.delta.value_or(0);
  absl::Status own;
  if (part.least_weight < 0) {
    own = absl::InvalidArgumentError(
        absl::StrCat("ShortestPaths: the graph has the negative weight ", part.least_weight));
  } else if (options.delta && !(delta > 0)) {
    own = absl::InvalidArgumentError(
        absl::StrCat("ShortestPaths: delta is ", delta, ", and must be positive"));
  }
  GARRAY_RETURN_IF_ERROR(
      graph_internal::Begin(graph, "ShortestPaths", absl::StrFormat("delta %.17g", delta), own));
  GARRAY_ASSIGN_OR_RETURN(const int64_t source, graph.CollectiveFindVertex(source_id));
  return graph_internal::CatchOutOfMemory(
      team, "ShortestPaths", [&] { return graph_internal::FindDistances(graph, source, options); });
}

}  // namespace garray

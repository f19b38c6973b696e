#include "garray/graph/neighbor_table.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <random>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "garray/garray.h"
#include "garray/graph/arc_values.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/part.h"
#include "garray/graph/internal/ranges.h"
#include "garray/graph/internal/row_arrays.h"
#include "garray/graph/internal/sampling.h"
#include "garray/graph/local_vertex.h"

namespace garray {
namespace graph_internal {
namespace {

// Collective. The weights of Part::in().
absl::StatusOr<Array<double>> InWeightArray(const Graph& graph, const Distribution<1>& of_arcs) {
  GARRAY_ASSIGN_OR_RETURN(const ArcValues<double> weights, ArcWeights(graph));
  GARRAY_ASSIGN_OR_RETURN(auto array,
                          Array<double>::Create(graph.team(), of_arcs, {.name = "weights"}));
  double* next = array.Local().data();
  for (const LocalVertex vertex : graph.Local().Own()) {
    next = std::ranges::copy(weights.In(vertex), next).out;
  }
  return array;
}

}  // namespace
}  // namespace graph_internal

absl::StatusOr<NeighborTable> NeighborTable::Create(const Graph& graph,
                                                    const NeighborTableOptions& options) {
  const auto copy = [&]() -> absl::StatusOr<NeighborTable> {
    const graph_internal::Part& part = graph_internal::PartOf(graph);
    const graph_internal::Rows& rows = options.incoming ? part.in() : part.out;
    GARRAY_ASSIGN_OR_RETURN(auto ends, graph_internal::RowEnds(graph, rows));
    GARRAY_ASSIGN_OR_RETURN(auto neighbors, graph_internal::FarEnds<int64_t>(graph, rows));
    NeighborTable table(std::move(ends), std::move(neighbors));
    const Distribution<1>& of_arcs = table.neighbors_.distribution();
    if (options.weights && !graph.weighted()) {
      GARRAY_ASSIGN_OR_RETURN(
          table.weights_,
          Array<double>::Create(graph.team(), of_arcs, {.name = "weights", .fill = 1}));
    } else if (options.weights && &rows == &part.out) {
      GARRAY_ASSIGN_OR_RETURN(table.weights_, graph_internal::JoinRanks<double, double>(
                                                  graph.team(), "weights", part.weights));
    } else if (options.weights) {
      GARRAY_ASSIGN_OR_RETURN(table.weights_, graph_internal::InWeightArray(graph, of_arcs));
    }
    GARRAY_RETURN_IF_ERROR(graph.team().Sync());
    return table;
  };
  return graph_internal::RunKernel(
      graph, "NeighborTable::Create", copy,
      absl::StrCat(options.incoming ? "incoming" : "outgoing", options.weights ? ", weights" : ""));
}

template <class Use>
std::invoke_result_t<Use, std::vector<Box<1>>> NeighborTable::WithRanges(
    std::span<const int64_t> vertices, Use use) const {
  return graph_internal::CatchShortage(
      ends_.team(), "NeighborTable", [&]() -> std::invoke_result_t<Use, std::vector<Box<1>>> {
        GARRAY_ASSIGN_OR_RETURN(
            const std::vector<Box<1>> ranges,
            graph_internal::GatherRanges(ends_, vertices, "NeighborTable: vertex"));
        return use(ranges);
      });
}

absl::StatusOr<std::vector<int64_t>> NeighborTable::Degrees(
    std::span<const int64_t> vertices) const {
  return WithRanges(vertices, [](std::span<const Box<1>> ranges) {
    std::vector<int64_t> degrees(ranges.size());
    std::ranges::transform(ranges, degrees.begin(), &Box<1>::size);
    return absl::StatusOr<std::vector<int64_t>>(std::move(degrees));
  });
}

absl::StatusOr<NeighborLists> NeighborTable::Fetch(std::span<const int64_t> vertices) const {
  return WithRanges(vertices, [&](std::span<const Box<1>> ranges) -> absl::StatusOr<NeighborLists> {
    NeighborLists lists;
    for (const Box<1>& range : ranges) lists.starts.push_back(lists.starts.back() + range.size());
    GARRAY_ASSIGN_OR_RETURN(lists.neighbors, graph_internal::GetRanges(neighbors_, ranges));
    if (weights_) {
      GARRAY_ASSIGN_OR_RETURN(lists.weights, graph_internal::GetRanges(*weights_, ranges));
    }
    return lists;
  });
}

absl::StatusOr<NeighborLists> NeighborTable::Sample(std::span<const int64_t> vertices,
                                                    int64_t count, std::mt19937_64& random) const {
  GARRAY_RETURN_IF_ERROR(graph_internal::CheckArgument(count >= 0, "NeighborTable::Sample: count",
                                                       count, "0 or more"));
  return WithRanges(vertices, [&](std::span<const Box<1>> ranges) -> absl::StatusOr<NeighborLists> {
    NeighborLists lists;
    std::vector<int64_t>& arcs = lists.neighbors;  // Until their far ends replace them.
    for (const Box<1>& range : ranges) {
      graph_internal::DrawDistinct(range.lo(), range.size(), count, random, arcs);
      lists.starts.push_back(std::ssize(arcs));
    }
    if (weights_) {
      lists.weights.resize(arcs.size());
      GARRAY_RETURN_IF_ERROR(weights_->Gather(arcs, lists.weights));
    }
    GARRAY_RETURN_IF_ERROR(neighbors_.Gather(arcs, arcs));
    return lists;
  });
}

}  // namespace garray

// The local clustering coefficient (Watts and Strogatz, 1998) as LDBC Graphalytics defines it. An
// arc between two of a vertex's neighbours closes a triangle, so corners.cc counts them.
#include "garray/graph/clustering.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/kernels/corners.h"
#include "garray/graph/internal/kernels/properties.h"
#include "garray/graph/internal/kernels/simple_graph.h"
#include "garray/graph/internal/kernels/verify.h"
#include "garray/graph/local_graph.h"
#include "garray/graph/local_vertex.h"
#include "garray/graph/vertex_values.h"

namespace garray {
namespace graph_internal {
namespace {

absl::StatusOr<Array<double>> FindCoefficients(const Graph& graph) {
  GARRAY_ASSIGN_OR_RETURN(const VertexValues<int64_t> arcs,
                          CountCorners(graph, Worth::kOppositeArcs));
  GARRAY_ASSIGN_OR_RETURN(auto coefficients, NewProperty<double>(graph, {.name = "clustering"}));
  const LocalGraph local = graph.Local();
  for (double* next = coefficients.Local().data(); const LocalVertex vertex : local.Own()) {
    const double degree = SimpleDegree(local, vertex);
    *next++ = degree < 2 ? 0 : static_cast<double>(arcs[vertex]) / (degree * (degree - 1));
  }
  GARRAY_RETURN_IF_ERROR(graph.team().Sync());
  return coefficients;
}

absl::Status CheckCoefficients(const Graph& graph, const Array<double>& coefficients) {
  GARRAY_ASSIGN_OR_RETURN(const auto claimed, OwnValues<double>::Of(graph, coefficients));
  GARRAY_ASSIGN_OR_RETURN(const std::vector<int64_t> arcs,
                          RecountCorners(graph, Worth::kOppositeArcs));
  Verdict verdict(graph, "ClusteringCoefficients");
  for (auto next = arcs.begin(); const int64_t vertex : graph.LocalVertices()) {
    double neighbors = 0;
    ForEachArc(graph, vertex, Ways::kSimple,
               [&](int64_t /*far*/, double /*weight*/) { ++neighbors; });
    const double right = static_cast<double>(*next++) / std::max(neighbors * (neighbors - 1), 1.0);
    verdict.RequireValue(vertex, "the coefficient", claimed[vertex], right, 1e-12);
  }
  return verdict.Agree();
}

}  // namespace
}  // namespace graph_internal

absl::StatusOr<Array<double>> ClusteringCoefficients(const Graph& graph) {
  return graph_internal::RunKernel(graph, "ClusteringCoefficients",
                                   [&] { return graph_internal::FindCoefficients(graph); });
}

absl::Status VerifyClusteringCoefficients(const Graph& graph, const Array<double>& coefficients) {
  return graph_internal::RunKernel(graph, "VerifyClusteringCoefficients", [&] {
    return graph_internal::CheckCoefficients(graph, coefficients);
  });
}

}  // namespace garray

// Triangles, for each vertex and in all. corners.cc finds them.
#include "garray/graph/triangles.h"

#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/kernels/corners.h"
#include "garray/graph/internal/kernels/verify.h"
#include "garray/graph/vertex_values.h"

namespace garray {
namespace graph_internal {
namespace {

absl::StatusOr<Triangles> FindTriangles(const Graph& graph) {
  GARRAY_ASSIGN_OR_RETURN(const VertexValues<int64_t> corners, CountCorners(graph, Worth::kOne));
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(graph.team()));
  GARRAY_ASSIGN_OR_RETURN(Array<int64_t> counts, corners.ToArray("triangles"));
  GARRAY_ASSIGN_OR_RETURN(const int64_t sum, Sum(counts));
  return Triangles{std::move(counts), sum / 3};
}

absl::Status CheckTriangles(const Graph& graph, const Triangles& triangles) {
  GARRAY_ASSIGN_OR_RETURN(const auto claimed, OwnValues<int64_t>::Of(graph, triangles.counts));
  GARRAY_ASSIGN_OR_RETURN(const std::vector<int64_t> counts, RecountCorners(graph, Worth::kOne));
  Verdict verdict(graph, "CountTriangles");
  for (auto count = counts.begin(); const int64_t vertex : graph.LocalVertices()) {
    verdict.RequireValue(vertex, "the count", claimed[vertex], *count++);
  }
  GARRAY_RETURN_IF_ERROR(verdict.Agree());
  GARRAY_ASSIGN_OR_RETURN(
      const int64_t corners,
      graph.team().AllReduce(std::accumulate(counts.begin(), counts.end(), int64_t{0}), Op::kSum));
  if (triangles.total != corners / 3) {
    verdict.Reject("its total is given as ", triangles.total, ", but is ", corners / 3);
  }
  return verdict.Agree();
}

}  // namespace
}  // namespace graph_internal

absl::StatusOr<Triangles> CountTriangles(const Graph& graph) {
  return graph_internal::RunKernel(graph, "CountTriangles",
                                   [&] { return graph_internal::FindTriangles(graph); });
}

absl::Status VerifyTriangles(const Graph& graph, const Triangles& triangles) {
  return graph_internal::RunKernel(
      graph, "VerifyTriangles", [&] { return graph_internal::CheckTriangles(graph, triangles); });
}

}  // namespace garray

// The count behind CountTriangles and ClusteringCoefficients, and the plain one of their verifiers.
#ifndef GARRAY_GRAPH_INTERNAL_KERNELS_CORNERS_H_
#define GARRAY_GRAPH_INTERNAL_KERNELS_CORNERS_H_

#include <cstdint>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/vertex_values.h"

namespace garray::graph_internal {

// What a triangle of the simple graph is worth at one of its corners.
enum class Worth : uint8_t {
  kOne,
  kOppositeArcs,  // The arcs between its other two corners: 1 or 2.
};

// Collective. For each own vertex, the worth of its triangles.
absl::StatusOr<VertexValues<int64_t>> CountCorners(const Graph& graph, Worth worth);

// Collective. The same, in the order of the own vertices, with no code of CountCorners.
absl::StatusOr<std::vector<int64_t>> RecountCorners(const Graph& graph, Worth worth);

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_KERNELS_CORNERS_H_

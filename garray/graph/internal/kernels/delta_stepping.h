// The search behind ShortestPaths.
#ifndef GARRAY_GRAPH_INTERNAL_KERNELS_DELTA_STEPPING_H_
#define GARRAY_GRAPH_INTERNAL_KERNELS_DELTA_STEPPING_H_

#include <cstdint>
#include <optional>

#include "garray/garray.h"
#include "garray/graph/graph.h"

namespace garray::graph_internal {

// Collective. Lowers the `distances`, which are all infinite, to those from the vertex `source`.
// Returns this rank's work: how many vertices and arcs it relaxed, repeats included.
absl::StatusOr<int64_t> DeltaStep(const Graph& graph, int64_t source, std::optional<double> delta,
                                  Array<double>& distances);

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_KERNELS_DELTA_STEPPING_H_

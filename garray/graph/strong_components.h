#ifndef GARRAY_GRAPH_STRONG_COMPONENTS_H_
#define GARRAY_GRAPH_STRONG_COMPONENTS_H_

#include <cstdint>

#include "garray/garray.h"
#include "garray/graph/graph.h"

namespace garray {

// Collective. Labels each vertex with the smallest id among those that it reaches and is reached
// by.
absl::StatusOr<Array<int64_t>> StrongComponents(const Graph& graph);

// Collective. Checks `labels` against every arc. Returns DataLoss, naming a vertex, if one is
// wrong.
absl::Status VerifyStrongComponents(const Graph& graph, const Array<int64_t>& labels);

}  // namespace garray

#endif  // GARRAY_GRAPH_STRONG_COMPONENTS_H_

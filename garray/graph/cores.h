#ifndef GARRAY_GRAPH_CORES_H_
#define GARRAY_GRAPH_CORES_H_

#include <cstdint>

#include "garray/garray.h"
#include "garray/graph/graph.h"

namespace garray {

// Collective. Each vertex's core number: the largest k for which it lies in a subgraph whose
// vertices all have k neighbours or more. Directions and self-loops are ignored.
absl::StatusOr<Array<int64_t>> CoreNumbers(const Graph& graph);

// Collective. Checks `cores` against every arc. Returns DataLoss, naming a vertex, if one is wrong.
absl::Status VerifyCoreNumbers(const Graph& graph, const Array<int64_t>& cores);

}  // namespace garray

#endif  // GARRAY_GRAPH_CORES_H_

#ifndef GARRAY_GRAPH_TRIANGLES_H_
#define GARRAY_GRAPH_TRIANGLES_H_

#include <cstdint>

#include "garray/garray.h"
#include "garray/graph/graph.h"

namespace garray {

struct Triangles {
  Array<int64_t> counts;  // How many each vertex is a corner of.
  int64_t total;
};

// Collective. Counts the sets of three vertices of which each two share an arc, either way. It
// needs up to 4 bytes an arc, and time for at most the arcs to the power of 1.5.
absl::StatusOr<Triangles> CountTriangles(const Graph& graph);

// Collective. Counts again by a slower, plainer method. Returns DataLoss, naming a vertex, if a
// count or the total is wrong.
absl::Status VerifyTriangles(const Graph& graph, const Triangles& triangles);

}  // namespace garray

#endif  // GARRAY_GRAPH_TRIANGLES_H_

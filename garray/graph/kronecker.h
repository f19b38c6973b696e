#ifndef GARRAY_GRAPH_KRONECKER_H_
#define GARRAY_GRAPH_KRONECKER_H_

#include <cstdint>
#include <string>

#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/graph_options.h"

namespace garray {

// The same on every rank.
struct KroneckerOptions {
  int edge_factor = 16;  // Edges drawn for each possible id.
  uint64_t seed = 1;
  bool directed = false;
  bool weighted = false;  // With whole numbers from 1 to 255. The edges are the same either way.
  // As in GraphOptions.
  VertexPlacement placement = VertexPlacement::kById;
  std::string name = {};
};

// Collective. Draws a graph with Graph500's parameters, the same one at any number of ranks. Its
// vertices are the ids below 2^`scale` that an edge touches. Returns InvalidArgument unless `scale`
// is 1 to 40 and the edge factor 1 to 2^20, or ResourceExhausted at once if the graph won't fit.
absl::StatusOr<Graph> KroneckerGraph(const Team& team, int scale,
                                     const KroneckerOptions& options = {});

}  // namespace garray

#endif  // GARRAY_GRAPH_KRONECKER_H_

// The first step of building a graph: which rank owns each vertex.
#ifndef GARRAY_GRAPH_INTERNAL_PLACEMENT_H_
#define GARRAY_GRAPH_INTERNAL_PLACEMENT_H_

#include <cstdint>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/internal/edge_store.h"
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/internal/part.h"

namespace garray::graph_internal {

struct Address {
  int rank;
  Offset offset;
};

// How many edges begin and end at a vertex, repeats included.
struct Degrees {
  int64_t out;
  int64_t in;
};

struct Placement {
  std::vector<int64_t> firsts;     // Each rank's first vertex, and then the number of vertices.
  LargeVector<Address> addresses;  // Of the ids in the store, by their index there.
  LargeVector<int64_t> ids;        // Of the own vertices.
  LargeVector<Degrees> degrees;    // Of the own vertices, over all ranks' edges.
};

// Collective. Cuts the ids into ranges with equal shares of the edges' ends. Takes `store`'s ids.
absl::StatusOr<Placement> PlaceVertices(const Team& team, EdgeStore& store);

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_PLACEMENT_H_

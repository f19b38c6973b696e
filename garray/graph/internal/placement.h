// The first step of building a graph: which rank owns each vertex.
#ifndef GARRAY_GRAPH_INTERNAL_PLACEMENT_H_
#define GARRAY_GRAPH_INTERNAL_PLACEMENT_H_

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "garray/garray.h"
#include "garray/graph/internal/edge_store.h"
#include "garray/graph/internal/key_indexer.h"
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
  LargeVector<int64_t> keys;       // Of the own vertices, ascending.
  LargeVector<Degrees> degrees;    // Of the own vertices, over all ranks' edges.
};

// Collective. Takes `store`'s ids, gives each its `key_of`, and cuts the keys into ranges with
// equal shares of the edges' ends.
absl::StatusOr<Placement> PlaceVertices(const Team& team, EdgeStore& store,
                                        absl::FunctionRef<int64_t(KeyIndexer::Entry)> key_of);

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_PLACEMENT_H_

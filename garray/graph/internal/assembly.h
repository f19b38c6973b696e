// The second step of building a graph: the edges go to their owners, and become rows.
#ifndef GARRAY_GRAPH_INTERNAL_ASSEMBLY_H_
#define GARRAY_GRAPH_INTERNAL_ASSEMBLY_H_

#include "garray/garray.h"
#include "garray/graph/graph_options.h"
#include "garray/graph/internal/edge_store.h"
#include "garray/graph/internal/part.h"
#include "garray/graph/internal/placement.h"

namespace garray::graph_internal {

// Collective. Makes the rows of a `part` that says whether it is directed and weighted. Frees the
// store's edges as it sends them.
absl::Status Assemble(const Team& team, EdgeStore& store, Placement placement, RepeatedArcs repeats,
                      Part& part);

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_ASSEMBLY_H_

// The last steps of making a graph, whether its rows were assembled from edges or loaded.
//
// Local vertices depend on all the ghosts, so while rows are filled a far end has a *provisional*
// name: an own vertex's offset, or Part::own + k for the k-th ghost that a KeyIndexer saw.
#ifndef GARRAY_GRAPH_INTERNAL_COMPLETION_H_
#define GARRAY_GRAPH_INTERNAL_COMPLETION_H_

#include <cstdint>
#include <memory>
#include <span>

#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/key_indexer.h"
#include "garray/graph/internal/part.h"

namespace garray::graph_internal {

// Collective. Gives out the local vertices, finds the peers, and replaces the provisional names in
// the rows. `firsts` has each rank's first vertex, and then the number of vertices.
absl::Status NameLocalVertices(const Team& team, KeyIndexer ghosts, std::span<const int64_t> firsts,
                               Part& part);

// Collective. Works out the rest of a `part` whose rows ascend without repeats.
absl::StatusOr<Graph> CompleteGraph(Array<int64_t> ids, std::shared_ptr<Part> part);

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_COMPLETION_H_

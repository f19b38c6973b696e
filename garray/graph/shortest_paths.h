#ifndef GARRAY_GRAPH_SHORTEST_PATHS_H_
#define GARRAY_GRAPH_SHORTEST_PATHS_H_

#include <cstdint>
#include <optional>

#include "garray/garray.h"
#include "garray/graph/graph.h"

namespace garray {

// The same on every rank.
struct ShortestPathsOptions {
  // The width of a bin of distances. It changes the speed and never the result. By default it is
  // chosen from the weights and the degrees. At any width, the work is about linear in the graph.
  std::optional<double> delta = {};
};

// Collective. Returns each vertex's least total weight from a vertex, or infinity if no path leads
// there. Returns NotFound if there is no such id, InvalidArgument for a negative weight or a delta
// that is not positive, or OutOfRange if a distance is too large for a double.
absl::StatusOr<Array<double>> ShortestPaths(const Graph& graph, int64_t source_id,
                                            const ShortestPathsOptions& options = {});

// Collective. Checks `distances` against every arc. Returns DataLoss, naming a vertex, if one is
// wrong.
absl::Status VerifyShortestPaths(const Graph& graph, int64_t source_id,
                                 const Array<double>& distances);

}  // namespace garray

#endif  // GARRAY_GRAPH_SHORTEST_PATHS_H_

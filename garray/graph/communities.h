#ifndef GARRAY_GRAPH_COMMUNITIES_H_
#define GARRAY_GRAPH_COMMUNITIES_H_

#include <cstdint>

#include "garray/garray.h"
#include "garray/graph/graph.h"

namespace garray {

// The same on every rank.
struct CommunitiesOptions {
  int64_t iterations = 10;
};

// Collective. Labels each vertex with an id, by label propagation. A vertex begins with its own id.
// In each iteration all take at once the commonest label of their neighbours, and of several the
// smallest. A vertex is not its own neighbour, and one with an arc each way counts twice. Returns
// InvalidArgument for a negative number of iterations.
absl::StatusOr<Array<int64_t>> Communities(const Graph& graph,
                                           const CommunitiesOptions& options = {});

// Collective. Repeats the iterations by a slower, plainer method. Returns DataLoss, naming a
// vertex, if a label is wrong.
absl::Status VerifyCommunities(const Graph& graph, const CommunitiesOptions& options,
                               const Array<int64_t>& labels);

}  // namespace garray

#endif  // GARRAY_GRAPH_COMMUNITIES_H_

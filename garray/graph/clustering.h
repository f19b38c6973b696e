#ifndef GARRAY_GRAPH_CLUSTERING_H_
#define GARRAY_GRAPH_CLUSTERING_H_

#include "garray/garray.h"
#include "garray/graph/graph.h"

namespace garray {

// Collective. Each vertex's local clustering coefficient: the arcs among its d neighbours, of
// either direction, over the d (d - 1) that there could be; or 0 if d is below 2. A vertex is not
// its own neighbour. It costs as CountTriangles does.
absl::StatusOr<Array<double>> ClusteringCoefficients(const Graph& graph);

// Collective. Counts again by a slower, plainer method. Returns DataLoss, naming a vertex, if a
// coefficient is wrong.
absl::Status VerifyClusteringCoefficients(const Graph& graph, const Array<double>& coefficients);

}  // namespace garray

#endif  // GARRAY_GRAPH_CLUSTERING_H_

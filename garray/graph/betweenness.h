#ifndef GARRAY_GRAPH_BETWEENNESS_H_
#define GARRAY_GRAPH_BETWEENNESS_H_

#include <cstdint>
#include <span>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/graph.h"

namespace garray {

// Collective, with the same `source_ids` on every rank. For each vertex, sums over the sources and
// over all targets the fraction of their shortest paths that pass through it. Paths follow the
// arcs, and weights are ignored. With every vertex as a source this is the betweenness centrality,
// not normalised, and in an undirected graph with each pair counted twice. It takes a search for
// each source, and returns NotFound if there is no such id.
absl::StatusOr<Array<double>> Betweenness(const Graph& graph, std::span<const int64_t> source_ids);

// Collective. Repeats it by a slower, plainer method. Returns DataLoss, naming a vertex, if a score
// differs by more than rounding.
absl::Status VerifyBetweenness(const Graph& graph, std::span<const int64_t> source_ids,
                               const Array<double>& scores);

// Collective. The ids of `count` distinct vertices, drawn evenly, or of all if there are no more.
// They are the same on every rank, and at any number of ranks. Their Betweenness, times the
// vertices over `count`, estimates that of all. Returns InvalidArgument if `count` is negative.
absl::StatusOr<std::vector<int64_t>> SampleVertexIds(const Graph& graph, int64_t count,
                                                     uint64_t seed = 1);

}  // namespace garray

#endif  // GARRAY_GRAPH_BETWEENNESS_H_

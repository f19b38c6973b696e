// Short accounts of a graph and of a kernel's result, as lines of `name: value`. Those that return
// a status are collective, and give the same text on every rank.

#ifndef EXAMPLES_GRAPH_DRIVER_SUMMARY_H_
#define EXAMPLES_GRAPH_DRIVER_SUMMARY_H_

#include <cstdint>
#include <string>

#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/page_rank.h"
#include "garray/graph/triangles.h"

namespace garray::examples {

std::string SummarizeGraph(const Graph& graph);

absl::StatusOr<std::string> SummarizeDepths(const Array<int64_t>& depths);
absl::StatusOr<std::string> SummarizeDistances(const Array<double>& distances);
// `groups` is what the labels stand for, such as "components".
absl::StatusOr<std::string> SummarizeLabels(const Graph& graph, const Array<int64_t>& labels,
                                            const char* groups);
absl::StatusOr<std::string> SummarizePageRanks(const Graph& graph, const PageRankOptions& options,
                                               const PageRanks& ranks);
absl::StatusOr<std::string> SummarizeTriangles(const Graph& graph, const Triangles& triangles);
absl::StatusOr<std::string> SummarizeClustering(const Array<double>& coefficients);
absl::StatusOr<std::string> SummarizeCores(const Array<int64_t>& cores);
absl::StatusOr<std::string> SummarizeBetweenness(const Graph& graph, const Array<double>& scores);

// The degrees, the weights, and how evenly the ranks share the graph.
absl::StatusOr<std::string> SummarizeStructure(const Graph& graph);

// How many vertices have no arc at all.
absl::StatusOr<int64_t> CountIsolated(const Graph& graph);

}  // namespace garray::examples

#endif  // EXAMPLES_GRAPH_DRIVER_SUMMARY_H_

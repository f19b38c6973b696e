#ifndef GARRAY_GRAPH_PAGE_RANK_H_
#define GARRAY_GRAPH_PAGE_RANK_H_

#include <cstdint>
#include <optional>

#include "garray/garray.h"
#include "garray/graph/graph.h"

namespace garray {

// The same on every rank.
struct PageRankOptions {
  double damping = 0.85;  // From 0 to 1.
  // The most iterations. The default is 20, or 10,000 with a tolerance.
  std::optional<int64_t> iterations = {};
  // Stops after the first iteration whose `change` is at most this.
  std::optional<double> tolerance = {};
};

struct PageRanks {
  Array<double> scores;  // They add up to 1.
  int64_t iterations;    // How many were run.
  double change;         // The sum of the scores' absolute changes in the last one.
};

// Collective. Ignores weights. A vertex with no arc out shares its score among all vertices.
// Returns InvalidArgument for an option outside its range, and ResourceExhausted without room for a
// copy of the arcs, at up to 4 bytes each.
absl::StatusOr<PageRanks> PageRank(const Graph& graph, const PageRankOptions& options = {});

// Collective. Repeats the iterations by a slower, plainer method. Returns DataLoss if `ranks`
// stopped earlier or later than `options` ask, or if its change or a score differs by more than
// rounding.
absl::Status VerifyPageRank(const Graph& graph, const PageRankOptions& options,
                            const PageRanks& ranks);

}  // namespace garray

#endif  // GARRAY_GRAPH_PAGE_RANK_H_

#ifndef GARRAY_GRAPH_NEIGHBOR_TABLE_H_
#define GARRAY_GRAPH_NEIGHBOR_TABLE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/graph.h"

namespace garray {

// Lists of neighbours, end to end: that of the i-th vertex is from starts[i] to starts[i + 1].
struct NeighborLists {
  size_t size() const { return starts.size() - 1; }
  std::span<const int64_t> operator[](size_t i) const {
    return {neighbors.data() + starts[i], neighbors.data() + starts[i + 1]};
  }

  std::vector<int64_t> starts = {0};
  std::vector<int64_t> neighbors;  // Numbers, ascending within a list.
  std::vector<double> weights;     // Of the same arcs, if the table has weights.
};

// The same on every rank.
struct NeighborTableOptions {
  bool incoming = false;  // Lists the vertices that arcs come from.
  bool weights = false;
};

// A copy of a graph's neighbour lists that any rank reads by itself, for sampling and random walks.
// It takes 8 bytes an arc, and 8 more for weights, and does not need the graph afterwards.
//
//   GARRAY_ASSIGN_OR_RETURN(const auto table, garray::NeighborTable::Create(graph));
//   GARRAY_ASSIGN_OR_RETURN(const garray::NeighborLists hop, table.Sample(seeds, 10, random));
//
// The calls take vertex numbers, which may repeat, and return OutOfRange for one that the graph
// lacks. They are one-sided. Across nodes a list of any length waits for two round trips, or three
// with weights, and is much faster on the served transport.
class NeighborTable {
 public:
  // Collective.
  static absl::StatusOr<NeighborTable> Create(const Graph& graph,
                                              const NeighborTableOptions& options = {});

  // The length of each vertex's list. It waits for one round trip.
  absl::StatusOr<std::vector<int64_t>> Degrees(std::span<const int64_t> vertices) const;

  // Each vertex's whole list.
  absl::StatusOr<NeighborLists> Fetch(std::span<const int64_t> vertices) const;

  // For each vertex, `count` distinct neighbours, drawn evenly, or all if it has no more. Only
  // those travel. Returns InvalidArgument if `count` is negative.
  absl::StatusOr<NeighborLists> Sample(std::span<const int64_t> vertices, int64_t count,
                                       std::mt19937_64& random) const;

 private:
  NeighborTable(Array<int64_t> ends, Array<int64_t> neighbors)
      : ends_(std::move(ends)), neighbors_(std::move(neighbors)) {}

  // Returns what `use` makes of the vertices' ranges of arcs.
  template <class Use>
  std::invoke_result_t<Use, std::vector<Box<1>>> WithRanges(std::span<const int64_t> vertices,
                                                            Use use) const;

  Array<int64_t> ends_;  // By vertex: where its list ends.
  Array<int64_t> neighbors_;
  std::optional<Array<double>> weights_;
};

}  // namespace garray

#endif  // GARRAY_GRAPH_NEIGHBOR_TABLE_H_

// A graph as the arrays and flags that a checkpoint holds. docs/checkpoints.md describes them.
#ifndef GARRAY_GRAPH_INTERNAL_STORED_GRAPH_H_
#define GARRAY_GRAPH_INTERNAL_STORED_GRAPH_H_

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "garray/garray.h"
#include "garray/graph/graph.h"

namespace garray::graph_internal {

struct GraphFlags {
  bool directed;
  bool weighted;
  bool scattered;
  bool named;
};

// Collective, and a Sync. Each array comes with its name within the graph.
absl::StatusOr<std::vector<std::pair<std::string, AnyArray>>> StoreGraph(const Graph& graph);

// Collective. Loads one of those arrays, in blocks unless it is given a distribution.
using ArrayLoader = absl::FunctionRef<absl::StatusOr<AnyArray>(
    const std::string& name, const std::optional<Distribution<1>>& distribution)>;

// Collective. Returns DataLoss if the arrays are no graph.
absl::StatusOr<Graph> RestoreGraph(const Team& team, const std::string& name, GraphFlags flags,
                                   ArrayLoader load);

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_STORED_GRAPH_H_

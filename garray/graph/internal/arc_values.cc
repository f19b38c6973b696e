#include "garray/graph/arc_values.h"

#include <algorithm>

#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/local_graph.h"
#include "garray/graph/local_vertex.h"

namespace garray {

absl::StatusOr<ArcValues<double>> ArcWeights(const Graph& graph) {
  GARRAY_ASSIGN_OR_RETURN(auto weights, ArcValues<double>::Create(graph, {.name = "weights"}));
  const LocalGraph local = graph.Local();
  for (const LocalVertex vertex : local.Own()) {
    std::ranges::copy(local.Weights(vertex), weights.Out(vertex).begin());
  }
  GARRAY_RETURN_IF_ERROR(weights.Refresh());
  return weights;
}

}  // namespace garray

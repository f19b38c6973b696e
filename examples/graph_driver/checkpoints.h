// The driver's use of checkpoints. In a build without HDF5 both calls return Unimplemented.
#ifndef EXAMPLES_GRAPH_DRIVER_CHECKPOINTS_H_
#define EXAMPLES_GRAPH_DRIVER_CHECKPOINTS_H_

#include <map>
#include <string>

#include "garray/garray.h"
#include "garray/graph/graph.h"

namespace garray::examples {

using Properties = std::map<std::string, AnyArray>;

// Collective. The graph of that `name`, or if that is empty the only one.
absl::StatusOr<Graph> LoadCheckpoint(const Team& team, const std::string& path,
                                     const std::string& name);

// Collective. Saves `graph` under the name "graph", with the `properties` under theirs.
absl::Status SaveGraph(const std::string& path, const Graph& graph, const Properties& properties);

}  // namespace garray::examples

#endif  // EXAMPLES_GRAPH_DRIVER_CHECKPOINTS_H_

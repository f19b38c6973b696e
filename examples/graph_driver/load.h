// The graph that the flags describe.
#ifndef EXAMPLES_GRAPH_DRIVER_LOAD_H_
#define EXAMPLES_GRAPH_DRIVER_LOAD_H_

#include <string>
#include <vector>

#include "examples/graph_driver/flags.h"
#include "examples/graph_driver/progress.h"
#include "garray/garray.h"
#include "garray/graph/graph.h"

namespace garray::examples {

// Collective. Reads a text file or a checkpoint, or generates the graph.
absl::StatusOr<Graph> Load(const Team& team, const Flags& flags, Progress& progress);

// The files that loading `file` may read: either of Graphalytics' NAME.e and NAME.v brings the
// other.
std::vector<std::string> Inputs(const std::string& file);

}  // namespace garray::examples

#endif  // EXAMPLES_GRAPH_DRIVER_LOAD_H_

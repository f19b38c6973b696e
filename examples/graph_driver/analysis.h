// The whole of garray-graph and of examples/graph.
#ifndef EXAMPLES_GRAPH_DRIVER_ANALYSIS_H_
#define EXAMPLES_GRAPH_DRIVER_ANALYSIS_H_

#include "examples/graph_driver/flags.h"

namespace garray::examples {

// Starts the ranks, does what the command line says, and returns the exit status.
int RunDriver(int argc, char** argv, Endings endings);

}  // namespace garray::examples

#endif  // EXAMPLES_GRAPH_DRIVER_ANALYSIS_H_

// Runs a kernel of garray/graph on a file or on a generated graph.
//
//   mpirun -n 4 bazel-bin/examples/graph KERNEL FILE [OPTION...]
//
// It is garray-graph, except that a kernel's output is `id value` lines whatever its name.
// graph_driver/analysis.cc shows how each kernel is called.

#include "examples/graph_driver/analysis.h"

int main(int argc, char** argv) {
  return garray::examples::RunDriver(argc, argv, garray::examples::Endings::kIgnored);
}

// The command line of examples/graph.

#ifndef EXAMPLES_GRAPH_DRIVER_FLAGS_H_
#define EXAMPLES_GRAPH_DRIVER_FLAGS_H_

#include <cstdint>
#include <optional>
#include <string>

#include "garray/garray.h"
#include "garray/graph/files/read_graph.h"

namespace garray::examples {

struct Flags {
  std::string kernel;  // bfs, sssp, pagerank or components.

  // There is a file or a scale, and not both.
  std::string file;
  std::optional<GraphFormat> format;
  std::string source_column;
  std::string target_column;
  std::string weight_column;
  std::optional<int64_t> header_lines;
  std::optional<int64_t> kronecker_scale;
  std::optional<int64_t> seed;
  bool undirected = false;
  bool unweighted = false;

  std::optional<int64_t> source;
  std::optional<int64_t> iterations;
  std::optional<double> damping;
  std::optional<double> tolerance;

  std::string output;
  bool verify = false;
  int64_t trials = 1;
};

// Every rank calls it. Returns nothing after --help, which rank 0 prints, and InvalidArgument for a
// bad value or a flag that would have no effect on the kernel.
absl::StatusOr<std::optional<Flags>> ParseFlags(int argc, char** argv, int rank);

}  // namespace garray::examples

#endif  // EXAMPLES_GRAPH_DRIVER_FLAGS_H_

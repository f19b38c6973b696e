// The command line of garray-graph and examples/graph.

#ifndef EXAMPLES_GRAPH_DRIVER_FLAGS_H_
#define EXAMPLES_GRAPH_DRIVER_FLAGS_H_

#include <cstdint>
#include <optional>
#include <string>

#include "garray/garray.h"
#include "garray/graph/files/read_graph.h"

namespace garray::examples {

// What --output gets.
enum class OutputForm : uint8_t { kPlain, kCsv, kTsv, kMatrixMarket, kCheckpoint };

// What the end of the output's name says to a kernel. To convert, it always says the form.
enum class Endings : uint8_t { kIgnored, kSayTheForm };

struct Flags {
  std::string kernel;  // One of the ten, or stats or convert.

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
  bool names = false;
  std::optional<RepeatedArcs> repeats;
  std::optional<VertexPlacement> placement;
  std::string graph;  // Which of a checkpoint's.

  std::string source;  // An id or a name.
  std::optional<int64_t> samples;
  std::optional<int64_t> iterations;
  std::optional<double> damping;
  std::optional<double> tolerance;

  std::string output;
  OutputForm form = OutputForm::kPlain;
  bool verify = false;
  int64_t trials = 1;
};

// Every rank calls it. Returns nothing after --help, which rank 0 prints, and InvalidArgument for a
// bad value or a flag that would have no effect on the kernel.
absl::StatusOr<std::optional<Flags>> ParseFlags(int argc, char** argv, int rank, Endings endings);

// The id that --source gives.
absl::StatusOr<int64_t> ParseSourceId(const std::string& source);

}  // namespace garray::examples

#endif  // EXAMPLES_GRAPH_DRIVER_FLAGS_H_

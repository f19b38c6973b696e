#include "examples/graph_driver/flags.h"

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "examples/command_line.h"
#include "garray/garray.h"
#include "garray/graph/files/read_graph.h"

namespace garray::examples {
namespace {

constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();

constexpr char kDescription[] = "Runs a kernel on a graph that is spread over the ranks.";

constexpr char kFooter[] = R"(Kernels, and the value that --output gives each vertex:
  bfs         The fewest arcs from the source, or 9223372036854775807 if there is no path
  sssp        The least total weight from the source, or Infinity
  pagerank    Its score; the scores add up to 1
  components  The smallest id in its weakly connected component

Formats, by the end of the file's name, to which gzip may add .gz:
  mtx         .mtx: Matrix Market coordinates
  metis       .graph
  dimacs      .gr
  adjlist     .adjlist: lines of a vertex and its neighbours
  edges       Any other: lines of a source, a target and perhaps a weight, as in SNAP, KONECT
              and CSV files, or Graphalytics' .e with the .v beside it

A COLUMN of an edge list is a name in its header row, or a number from 1. By default the
header row tells, or else the order is source, target, weight.

A summary goes to standard output, and the times to standard error.

Examples:
  mpirun -n 4 graph bfs roads.txt --undirected --source=1 --output=depths.txt
  mpirun -n 4 graph pagerank --kronecker=20 --tolerance=1e-6 --verify)";

absl::Status Misuse(const std::string& message) {
  return absl::InvalidArgumentError(absl::StrCat(message, " (see --help)"));
}

absl::Status CheckCombination(const Flags& flags) {
  const bool generated = flags.kronecker_scale.has_value();
  if (flags.file.empty() && !generated) return Misuse("give a FILE or --kronecker=SCALE");
  if (!flags.file.empty() && generated) return Misuse("give a FILE or --kronecker, not both");
  for (const auto& [flag, given] : {std::pair{"--format", flags.format.has_value()},
                                    {"--source-column", !flags.source_column.empty()},
                                    {"--target-column", !flags.target_column.empty()},
                                    {"--weight-column", !flags.weight_column.empty()},
                                    {"--header-lines", flags.header_lines.has_value()}}) {
    if (given && generated) return Misuse(absl::StrCat(flag, " is for a FILE, not --kronecker"));
  }
  if (flags.seed && !generated) return Misuse("--seed is for --kronecker, not a FILE");

  const auto only_for = [&](const char* flag, const char* kernels) {
    return Misuse(absl::StrCat(flag, " is for ", kernels, ", not ", flags.kernel));
  };
  if (flags.source && flags.kernel != "bfs" && flags.kernel != "sssp") {
    return only_for("--source", "bfs and sssp");
  }
  if (flags.kernel != "pagerank") {
    if (flags.iterations) return only_for("--iterations", "pagerank");
    if (flags.damping) return only_for("--damping", "pagerank");
    if (flags.tolerance) return only_for("--tolerance", "pagerank");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::optional<Flags>> ParseFlags(int argc, char** argv, int rank) {
  const std::map<std::string, GraphFormat> formats = {{"edges", GraphFormat::kEdgeList},
                                                      {"mtx", GraphFormat::kMatrixMarket},
                                                      {"metis", GraphFormat::kMetis},
                                                      {"dimacs", GraphFormat::kDimacs},
                                                      {"adjlist", GraphFormat::kAdjacencyList}};
  const auto format_names = std::views::keys(formats);
  std::string format;
  Flags flags;

  CommandLine line(kDescription);
  line.AddArgument("KERNEL", flags.kernel, "bfs, sssp, pagerank or components",
                   {"bfs", "sssp", "pagerank", "components"});
  line.AddText("FILE", "", flags.file, "The graph, which every rank must be able to open");
  line.AddChoice("--format", format, "The file's format, if its name does not tell",
                 {format_names.begin(), format_names.end()});
  line.AddText("--source-column", "COLUMN", flags.source_column,
               "The column of the edges' sources");
  line.AddText("--target-column", "COLUMN", flags.target_column, "The column of their targets");
  line.AddText("--weight-column", "COLUMN", flags.weight_column,
               "The column, or NetworkX attribute, of their weights");
  line.AddOption("--header-lines", flags.header_lines,
                 "How many lines at the top of an edge list are no edges", 0, kLargest);
  line.AddOption("--kronecker", flags.kronecker_scale,
                 "Instead of FILE, an undirected Graph500 graph of scale N", 1, 40);
  line.AddOption("--seed", flags.seed, "For --kronecker (default 1)", 0, kLargest);
  line.AddFlag("--undirected", flags.undirected, "Add the reverse of every arc");
  line.AddFlag("--unweighted", flags.unweighted, "Ignore weights, whatever their column holds");
  line.AddOption("--source", flags.source,
                 "bfs, sssp: the id to start at (default: the least with an arc out)", 0, kLargest);
  line.AddOption("--iterations", flags.iterations,
                 "pagerank: how many (default 20, or at most 10000 with --tolerance)", 0, kLargest);
  line.AddOption("--damping", flags.damping, "pagerank: from 0 to 1 (default 0.85)", 0, 1);
  line.AddOption("--tolerance", flags.tolerance,
                 "pagerank: stop once the scores change by at most X in all", 0,
                 std::numeric_limits<double>::infinity());
  line.AddText("--output", "PATH", flags.output,
               "Write `id value` lines, sorted by id; - is standard output");
  line.AddFlag("--verify", flags.verify, "Check the result against every arc");
  line.AddOption("--trials", flags.trials, "Run the kernel N times, and give the median time", 1,
                 1'000'000);
  line.SetFooter(kFooter);

  GARRAY_ASSIGN_OR_RETURN(const bool proceed, line.Parse(argc, argv, rank));
  if (!proceed) return std::nullopt;
  if (!format.empty()) flags.format = formats.at(format);
  GARRAY_RETURN_IF_ERROR(CheckCombination(flags));
  return flags;
}

}  // namespace garray::examples

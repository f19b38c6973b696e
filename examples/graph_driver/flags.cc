#include "examples/graph_driver/flags.h"

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "examples/command_line.h"
#include "garray/garray.h"
#include "garray/graph/files/read_graph.h"

namespace garray::examples {
namespace {

constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();

constexpr char kDescription[] = "Runs a kernel on a graph that is spread over the ranks.";

constexpr char kFooter[] = R"(Kernels, and the value that --output gives each vertex:
  bfs                The fewest arcs from the source, or 9223372036854775807 if there is no path
  sssp               The least total weight from the source, or Infinity
  pagerank           Its score, ignoring weights; the scores add up to 1
  components         The smallest id in its weakly connected component
  strong-components  The smallest id among those that it reaches and is reached by
  triangles          How many it is a corner of, ignoring directions
  clustering         The arcs among its neighbours, as a fraction of all that there could be
  communities        The id that label propagation leaves it with
  cores              The largest k of a subgraph that has it, and no degree below k
  betweenness        The shortest paths from the sources that pass through it, ignoring weights

In place of a kernel:
  stats              Summarises the degrees, the weights and the ranks' shares
  convert            Writes the graph to OUTPUT: a checkpoint (.h5), a table (.csv, .tsv), Matrix
                     Market (.mtx) or, under any other name, an edge list

Formats, by the end of the file's name, to which gzip may add .gz:
  mtx         .mtx: Matrix Market coordinates
  metis       .graph
  dimacs      .gr
  adjlist     .adjlist: lines of a vertex and its neighbours
  edges       Any other: lines of a source, a target and perhaps a weight, as in SNAP, KONECT
              and CSV files, or Graphalytics' .e with the .v beside it
A checkpoint is known by its contents, and loads several times faster.

A COLUMN of an edge list is a name in its header row, or a number from 1. By default the
header row tells, or else the order is source, target, weight.

A kernel's output has `id value` lines, sorted by id. garray-graph writes a table with a header if
the name ends in .csv or .tsv, and a checkpoint of the graph and the values if it ends in .h5.
A summary goes to standard output, and the times to standard error.

Examples:
  garray-graph pagerank proteins.tsv --names --output=scores.csv
  mpirun -n 4 garray-graph convert roads.txt roads.h5 --undirected
  mpirun -n 4 garray-graph bfs roads.h5 --source=1 --output=depths.txt
  mpirun -n 4 garray-graph triangles --kronecker=18 --verify)";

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
                                    {"--header-lines", flags.header_lines.has_value()},
                                    {"--names", flags.names},
                                    {"--repeats", flags.repeats.has_value()},
                                    {"--graph", !flags.graph.empty()}}) {
    if (given && generated) return Misuse(absl::StrCat(flag, " is for a FILE, not --kronecker"));
  }
  if (flags.seed && !generated && !flags.samples) {
    return Misuse("--seed is for --kronecker and --samples, not a FILE alone");
  }
  if (flags.samples && !flags.source.empty()) return Misuse("give --source or --samples, not both");
  if (flags.kernel == "convert" && flags.output.empty()) return Misuse("convert needs an OUTPUT");
  return absl::OkStatus();
}

absl::Status CheckKernel(const Flags& flags) {
  const auto only_for = [&](bool given, const char* flag, std::vector<std::string> kernels) {
    if (!given || std::ranges::count(kernels, flags.kernel) > 0) return absl::OkStatus();
    std::string list = kernels.back();
    kernels.pop_back();
    if (!kernels.empty()) list = absl::StrCat(absl::StrJoin(kernels, ", "), " and ", list);
    return Misuse(absl::StrCat(flag, " is for ", list, ", not ", flags.kernel));
  };
  absl::Status status = only_for(!flags.source.empty(), "--source", {"bfs", "sssp", "betweenness"});
  status.Update(only_for(flags.samples.has_value(), "--samples", {"betweenness"}));
  status.Update(
      only_for(flags.iterations.has_value(), "--iterations", {"pagerank", "communities"}));
  status.Update(only_for(flags.damping.has_value(), "--damping", {"pagerank"}));
  status.Update(only_for(flags.tolerance.has_value(), "--tolerance", {"pagerank"}));
  if (flags.kernel != "stats" && flags.kernel != "convert") return status;
  for (const auto& [flag, given] :
       {std::pair{"--verify", flags.verify},
        {"--trials", flags.trials > 1},
        {"--output", flags.kernel == "stats" && !flags.output.empty()}}) {
    if (given) status.Update(Misuse(absl::StrCat(flag, " is for a kernel, not ", flags.kernel)));
  }
  return status;
}

absl::StatusOr<OutputForm> FormOfOutput(const Flags& flags) {
  const std::string ending =
      absl::AsciiStrToLower(std::filesystem::path(flags.output).extension().string());
  const bool converts = flags.kernel == "convert";
  const auto is_one_of = [&](const std::vector<std::string>& some) {
    return std::ranges::count(some, ending) > 0;
  };
  if (ending == ".csv") return OutputForm::kCsv;
  if (ending == ".tsv") return OutputForm::kTsv;
  if (is_one_of({".h5", ".hdf5"})) return OutputForm::kCheckpoint;
  if (converts && is_one_of({".mtx", ".mm"})) return OutputForm::kMatrixMarket;
  // A program that opened such a file would misread it.
  if (is_one_of({".gz", ".zip", ".xlsx", ".parquet", ".json"}) ||
      (converts && is_one_of({".graph", ".metis", ".gr", ".dimacs", ".adjlist", ".v", ".graphml",
                              ".gexf", ".gml", ".dot"}))) {
    return Misuse(absl::StrCat("garray does not write ", ending,
                               " files: end the output's name in .txt, .csv",
                               converts ? ", .mtx" : "", " or .h5"));
  }
  return OutputForm::kPlain;
}

template <class Value>
std::vector<std::string> Keys(const std::map<std::string, Value>& choices) {
  const auto keys = std::views::keys(choices);
  return {keys.begin(), keys.end()};
}

}  // namespace

absl::StatusOr<std::optional<Flags>> ParseFlags(int argc, char** argv, int rank, Endings endings) {
  const std::map<std::string, GraphFormat> formats = {{"edges", GraphFormat::kEdgeList},
                                                      {"mtx", GraphFormat::kMatrixMarket},
                                                      {"metis", GraphFormat::kMetis},
                                                      {"dimacs", GraphFormat::kDimacs},
                                                      {"adjlist", GraphFormat::kAdjacencyList}};
  const std::map<std::string, RepeatedArcs> merges = {{"least", RepeatedArcs::kLeast},
                                                      {"greatest", RepeatedArcs::kGreatest},
                                                      {"sum", RepeatedArcs::kSum}};
  const std::map<std::string, VertexPlacement> placements = {
      {"by-id", VertexPlacement::kById}, {"scattered", VertexPlacement::kScattered}};
  std::string format;
  std::string repeats;
  std::string placement;
  std::string converted;
  Flags flags;

  CommandLine line(kDescription);
  line.AddArgument("KERNEL", flags.kernel, "One of those below",
                   {"bfs", "sssp", "pagerank", "components", "strong-components", "triangles",
                    "clustering", "communities", "cores", "betweenness", "stats", "convert"});
  line.AddText("FILE", "", flags.file, "The graph, which every rank must be able to open");
  line.AddText("OUTPUT", "", converted, "convert: the same as --output");
  line.AddFlag("--names", flags.names, "The vertices are names, and not numbers");
  line.AddChoice("--format", format, "The file's format, if its name does not tell", Keys(formats));
  line.AddText("--source-column", "COLUMN", flags.source_column,
               "The column of the edges' sources");
  line.AddText("--target-column", "COLUMN", flags.target_column, "The column of their targets");
  line.AddText("--weight-column", "COLUMN", flags.weight_column,
               "The column, or NetworkX attribute, of their weights");
  line.AddOption("--header-lines", flags.header_lines,
                 "How many lines at the top of an edge list are no edges", 0, kLargest);
  line.AddOption("--kronecker", flags.kronecker_scale,
                 "Instead of FILE, an undirected Graph500 graph of scale N", 1, 40);
  line.AddOption("--seed", flags.seed, "For --kronecker and --samples (default 1)", 0, kLargest);
  line.AddFlag("--undirected", flags.undirected, "Add the reverse of every arc");
  line.AddFlag("--unweighted", flags.unweighted, "Ignore weights, whatever their column holds");
  line.AddChoice("--repeats", repeats, "The weight of an arc that is given again (default least)",
                 Keys(merges));
  line.AddChoice("--placement", placement,
                 "Of the vertices on the ranks; scattered suits ids that are sorted by degree",
                 Keys(placements));
  line.AddText("--graph", "NAME", flags.graph, "Which graph of a checkpoint that has several");
  line.AddText("--source", "VERTEX", flags.source,
               "bfs, sssp, betweenness: where to start (default: the first with an arc out)");
  line.AddOption("--samples", flags.samples,
                 "betweenness: start at N random vertices, or at all if fewer", 1, kLargest);
  line.AddOption("--iterations", flags.iterations,
                 "pagerank (default 20, or at most 10000 with --tolerance), communities (10)", 0,
                 kLargest);
  line.AddOption("--damping", flags.damping, "pagerank: from 0 to 1 (default 0.85)", 0, 1);
  line.AddOption("--tolerance", flags.tolerance,
                 "pagerank: stop once the scores change by at most X in all", 0,
                 std::numeric_limits<double>::infinity());
  line.AddText("--output", "PATH", flags.output,
               "Write the value of each vertex; - is standard output");
  line.AddFlag("--verify", flags.verify, "Check the result against every arc");
  line.AddOption("--trials", flags.trials, "Run the kernel N times, and give the median time", 1,
                 1'000'000);
  line.SetFooter(kFooter);

  GARRAY_ASSIGN_OR_RETURN(const bool proceed, line.Parse(argc, argv, rank));
  if (!proceed) return std::nullopt;
  if (!format.empty()) flags.format = formats.at(format);
  if (!repeats.empty()) flags.repeats = merges.at(repeats);
  if (!placement.empty()) flags.placement = placements.at(placement);
  // With no FILE to read, the one that is named is the OUTPUT.
  if (flags.kernel == "convert" && flags.kronecker_scale && converted.empty() &&
      flags.output.empty()) {
    std::swap(flags.file, converted);
  }
  if (!converted.empty()) {
    if (flags.kernel != "convert" || !flags.output.empty()) {
      return Misuse(absl::StrCat("the argument \"", converted,
                                 "\" was not expected; a kernel takes --output=PATH"));
    }
    flags.output = converted;
  }
  GARRAY_RETURN_IF_ERROR(CheckCombination(flags));
  GARRAY_RETURN_IF_ERROR(CheckKernel(flags));
  if (endings == Endings::kSayTheForm || flags.kernel == "convert") {
    GARRAY_ASSIGN_OR_RETURN(flags.form, FormOfOutput(flags));
  }
  return flags;
}

absl::StatusOr<int64_t> ParseSourceId(const std::string& source) {
  if (int64_t id = 0; absl::SimpleAtoi(source, &id) && id >= 0) return id;
  return Misuse(absl::StrCat("--source: \"", source, "\" is not a whole number from 0 to ",
                             kLargest, "; if the vertices have names, use --names"));
}

}  // namespace garray::examples

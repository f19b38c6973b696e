#include "examples/graph_driver/load.h"

#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <system_error>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "examples/graph_driver/checkpoints.h"
#include "examples/graph_driver/flags.h"
#include "examples/graph_driver/progress.h"
#include "garray/garray.h"
#include "garray/graph/files/read_graph.h"
#include "garray/graph/graph.h"
#include "garray/graph/graph_options.h"
#include "garray/graph/kronecker.h"
#include "garray/graph/transforms.h"

namespace garray::examples {
namespace {

// Whether the run reads or writes weights.
bool NeedsWeights(const Flags& flags) {
  return flags.kernel == "sssp" || flags.kernel == "stats" || flags.kernel == "convert" ||
         flags.form == OutputForm::kCheckpoint;
}

bool BeginsAsHdf5(const std::string& path) {
  const std::string signature = "\x89HDF\r\n\x1a\n";
  std::string start(signature.size(), '\0');
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) &&
         std::ifstream(path).read(start.data(), std::ssize(start)) && start == signature;
}

absl::StatusOr<Graph> Generate(const Team& team, const Flags& flags, int scale) {
  KroneckerOptions options = {.weighted = NeedsWeights(flags) && !flags.unweighted};
  if (flags.seed) options.seed = *flags.seed;
  if (flags.placement) options.placement = *flags.placement;
  return KroneckerGraph(team, scale, options);
}

absl::StatusOr<Graph> Restore(const Team& team, const Flags& flags, Progress& progress) {
  if (flags.format || flags.header_lines ||
      !(flags.source_column + flags.target_column + flags.weight_column).empty()) {
    return absl::InvalidArgumentError(absl::StrCat(
        flags.file, " is a checkpoint, so it has no format, columns or header lines to pick"));
  }
  GARRAY_ASSIGN_OR_RETURN(Graph graph, LoadCheckpoint(team, flags.file, flags.graph));
  if (flags.names && graph.vertex_names() == nullptr) {
    return absl::InvalidArgumentError(
        absl::StrCat(flags.file, " was saved with ids and no names, so --names does not apply"));
  }
  const bool symmetrizes = flags.undirected && graph.directed();
  if (flags.repeats) {
    progress.PrintWarning(
        absl::StrCat("a checkpoint's repeated arcs are already merged, so --repeats ",
                     symmetrizes ? "applies only to opposite ones" : "has no effect"));
  }
  const TransformOptions options = {.weighted = !flags.unweighted, .placement = flags.placement};
  if (symmetrizes) return Symmetrize(graph, flags.repeats.value_or(RepeatedArcs::kLeast), options);
  const bool drops_weights = flags.unweighted && graph.weighted() && NeedsWeights(flags);
  if (drops_weights || flags.placement.value_or(graph.placement()) != graph.placement())
    return Rebuild(graph, options);
  return graph;
}

absl::StatusOr<Graph> Read(const Team& team, const Flags& flags, Progress& progress) {
  if (!flags.graph.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat("--graph is for a checkpoint, which ", flags.file, " is not"));
  }
  const auto show = [&](double fraction) {
    progress.Show(fraction < 1 ? absl::StrCat("reading: ", static_cast<int>(100 * fraction), "%")
                               : "building");
  };
  show(0);
  return ReadGraph(team, flags.file,
                   {.format = flags.format,
                    .directed = !flags.undirected,
                    .weighted = !flags.unweighted,
                    .discard_weights = !NeedsWeights(flags),
                    .refuse_negative_weights = flags.kernel == "sssp" && !flags.unweighted,
                    .progress = show,
                    .source_column = flags.source_column,
                    .target_column = flags.target_column,
                    .weight_column = flags.weight_column,
                    .header_lines = flags.header_lines,
                    .warn = [&](const std::string& message) { progress.PrintWarning(message); },
                    .names = flags.names,
                    .repeats = flags.repeats.value_or(RepeatedArcs::kLeast),
                    .placement = flags.placement.value_or(VertexPlacement::kById)});
}

}  // namespace

absl::StatusOr<Graph> Load(const Team& team, const Flags& flags, Progress& progress) {
  bool saved = team.rank() == 0 && BeginsAsHdf5(flags.file);
  GARRAY_RETURN_IF_ERROR(team.Broadcast(saved, 0));
  if (saved) {
    progress.Show("loading");
    return Restore(team, flags, progress);
  }
  // A mistyped source is reported before the long work.
  if (!flags.names && !flags.source.empty())
    GARRAY_RETURN_IF_ERROR(ParseSourceId(flags.source).status());
  if (!flags.kronecker_scale) return Read(team, flags, progress);
  progress.Show("generating");
  return Generate(team, flags, static_cast<int>(*flags.kronecker_scale));
}

std::vector<std::string> Inputs(const std::string& file) {
  absl::string_view stem = absl::StripSuffix(file, ".gz");
  if (!absl::ConsumeSuffix(&stem, ".e") && !absl::ConsumeSuffix(&stem, ".v")) return {file};
  const std::string name(stem);
  return {name + ".e", name + ".e.gz", name + ".v", name + ".v.gz"};
}

}  // namespace garray::examples

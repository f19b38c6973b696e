// Runs a kernel of garray/graph on a file or on a generated graph.
//
//   mpirun -n 4 bazel-bin/examples/graph bfs|sssp|pagerank|components FILE [OPTION...]
//
// Each kernel's function below runs, verifies and reports it. graph_driver/ has the rest.

#include "garray/graph/graph.h"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <iostream>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "examples/graph_driver/flags.h"
#include "examples/graph_driver/output.h"
#include "examples/graph_driver/progress.h"
#include "examples/graph_driver/summary.h"
#include "examples/team_options.h"
#include "garray/garray.h"
#include "garray/graph/bfs.h"
#include "garray/graph/components.h"
#include "garray/graph/files/read_graph.h"
#include "garray/graph/kronecker.h"
#include "garray/graph/page_rank.h"
#include "garray/graph/shortest_paths.h"

namespace garray::examples {
namespace {

// Collective. Returns what `work` does, and adds the slowest rank's time to `seconds`.
template <class Work>
std::invoke_result_t<Work> Time(const Team& team, Work work, std::vector<double>& seconds) {
  GARRAY_RETURN_IF_ERROR(team.Sync());
  const auto start = std::chrono::steady_clock::now();
  GARRAY_ASSIGN_OR_RETURN(auto result, work());
  const std::chrono::duration<double> own = std::chrono::steady_clock::now() - start;
  GARRAY_RETURN_IF_ERROR(team.AllReduce(own.count(), seconds.emplace_back(), Op::kMax));
  return result;
}

double Median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

// The files that loading may read: either of Graphalytics' NAME.e and NAME.v brings the other.
std::vector<std::string> Inputs(const std::string& file) {
  absl::string_view stem = absl::StripSuffix(file, ".gz");
  if (!absl::ConsumeSuffix(&stem, ".e") && !absl::ConsumeSuffix(&stem, ".v")) return {file};
  const std::string name(stem);
  return {name + ".e", name + ".e.gz", name + ".v", name + ".v.gz"};
}

absl::StatusOr<Graph> Load(const Team& team, const Flags& flags, Progress& progress) {
  const bool uses_weights = flags.kernel == "sssp" && !flags.unweighted;
  if (flags.kronecker_scale) {
    progress.Show("generating");
    KroneckerOptions options = {.weighted = uses_weights};
    if (flags.seed) options.seed = *flags.seed;
    return KroneckerGraph(team, static_cast<int>(*flags.kronecker_scale), options);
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
                    .discard_weights = !uses_weights,
                    .refuse_negative_weights = uses_weights,
                    .progress = show,
                    .source_column = flags.source_column,
                    .target_column = flags.target_column,
                    .weight_column = flags.weight_column,
                    .header_lines = flags.header_lines,
                    .warn = [&](const std::string& message) { progress.PrintWarning(message); }});
}

// Runs the kernel of the flags on a graph that has a vertex. All of its functions are collective.
class Analysis {
 public:
  Analysis(const Graph& graph, const Flags& flags, const std::optional<Output>& output,
           Progress& progress)
      : graph_(graph),
        flags_(flags),
        output_(output),
        progress_(progress),
        summary_(SummarizeGraph(graph)) {}

  absl::Status Run() {
    if (flags_.kernel == "bfs") return RunBreadthFirstSearch();
    if (flags_.kernel == "sssp") return RunShortestPaths();
    if (flags_.kernel == "pagerank") return RunPageRank();
    return RunComponents();
  }

 private:
  absl::Status RunBreadthFirstSearch() {
    GARRAY_ASSIGN_OR_RETURN(const int64_t source, ChooseSource());
    GARRAY_ASSIGN_OR_RETURN(const SearchTree tree,
                            RunTrials([&] { return BreadthFirstSearch(graph_, source); }));
    GARRAY_RETURN_IF_ERROR(Verify([&] { return VerifyBreadthFirstSearch(graph_, source, tree); }));
    return Report(tree.depths, SummarizeDepths(tree.depths));
  }

  absl::Status RunShortestPaths() {
    GARRAY_ASSIGN_OR_RETURN(const int64_t source, ChooseSource());
    GARRAY_ASSIGN_OR_RETURN(const Array<double> distances,
                            RunTrials([&] { return ShortestPaths(graph_, source); }));
    GARRAY_RETURN_IF_ERROR(Verify([&] { return VerifyShortestPaths(graph_, source, distances); }));
    return Report(distances, SummarizeDistances(distances));
  }

  absl::Status RunPageRank() {
    PageRankOptions options = {.iterations = flags_.iterations, .tolerance = flags_.tolerance};
    if (flags_.damping) options.damping = *flags_.damping;
    GARRAY_ASSIGN_OR_RETURN(const PageRanks ranks,
                            RunTrials([&] { return PageRank(graph_, options); }));
    GARRAY_RETURN_IF_ERROR(Verify([&] { return VerifyPageRank(graph_, options, ranks); }));
    return Report(ranks.scores, SummarizePageRanks(graph_, options, ranks));
  }

  absl::Status RunComponents() {
    GARRAY_ASSIGN_OR_RETURN(const Array<int64_t> labels,
                            RunTrials([&] { return ConnectedComponents(graph_); }));
    GARRAY_RETURN_IF_ERROR(Verify([&] { return VerifyConnectedComponents(graph_, labels); }));
    return Report(labels, SummarizeComponents(labels));
  }

  // Returns the source's id, and adds it to the summary.
  absl::StatusOr<int64_t> ChooseSource() {
    if (flags_.source) {
      absl::StrAppend(&summary_, "source: ", *flags_.source, "\n");
      return *flags_.source;
    }
    const auto own = graph_.LocalVertices();
    const auto found = std::ranges::find_if(
        own, [&](int64_t vertex) { return !graph_.Neighbors(vertex).empty(); });
    const int64_t none = graph_.vertex_count();
    GARRAY_ASSIGN_OR_RETURN(const int64_t first,
                            graph_.team().AllReduce(found == own.end() ? none : *found, Op::kMin));
    const int64_t id = graph_.ids().Get(first == none ? 0 : first);
    absl::StrAppend(&summary_, "source: ", id, " (the smallest id",
                    first == none ? "" : " with an outgoing arc", ")\n");
    return id;
  }

  // Returns the result of the last trial, and prints the median time.
  template <class Kernel>
  std::invoke_result_t<Kernel> RunTrials(Kernel kernel) {
    std::vector<double> seconds;
    for (int64_t trial = 1;; ++trial) {
      progress_.Show(flags_.trials == 1 ? absl::StrCat("running ", flags_.kernel)
                                        : absl::StrCat("trial ", trial, " of ", flags_.trials));
      GARRAY_ASSIGN_OR_RETURN(auto result, Time(graph_.team(), kernel, seconds));
      if (trial == flags_.trials) {
        progress_.PrintTime(flags_.kernel, Median(seconds));
        return result;
      }
    }
  }

  absl::Status Verify(absl::FunctionRef<absl::Status()> verifier) {
    if (!flags_.verify) return absl::OkStatus();
    progress_.Show("verifying");
    return verifier();
  }

  template <class T>
  absl::Status Report(const Array<T>& values, const absl::StatusOr<std::string>& findings) {
    GARRAY_RETURN_IF_ERROR(findings.status());
    const bool piped = output_ && output_->is_standard_output();
    if (output_) {
      progress_.Show(piped ? "" : "writing");
      GARRAY_RETURN_IF_ERROR(output_->Write(graph_.ids(), values));
    }
    progress_.Clear();
    if (graph_.team().rank() != 0) return absl::OkStatus();
    std::ostream& stream = piped ? std::cerr : std::cout;
    stream << absl::StrCat(summary_, *findings, flags_.verify ? "verified\n" : "") << std::flush;
    return stream ? absl::OkStatus() : absl::UnavailableError("cannot write the summary");
  }

  const Graph& graph_;
  const Flags& flags_;
  const std::optional<Output>& output_;
  Progress& progress_;
  std::string summary_;
};

absl::Status Analyze(const Team& team, const Flags& flags) {
  std::optional<Output> output;
  if (!flags.output.empty()) {
    GARRAY_ASSIGN_OR_RETURN(output, Output::Prepare(team, flags.output, Inputs(flags.file)));
  }
  Progress progress(team.rank());
  std::vector<double> seconds;
  GARRAY_ASSIGN_OR_RETURN(const Graph graph,
                          Time(team, [&] { return Load(team, flags, progress); }, seconds));
  if (graph.vertex_count() == 0) {
    return absl::InvalidArgumentError(absl::StrCat(flags.file, ": the graph has no vertices"));
  }
  progress.PrintTime("load", seconds.front());
  return Analysis(graph, flags, output, progress).Run();
}

}  // namespace
}  // namespace garray::examples

int main(int argc, char** argv) {
  const auto body = [&](garray::Team& team) -> absl::Status {
    GARRAY_ASSIGN_OR_RETURN(const auto flags,
                            garray::examples::ParseFlags(argc, argv, team.rank()));
    return flags ? garray::examples::Analyze(team, *flags) : absl::OkStatus();
  };
  return garray::Run(argc, argv, body, garray::examples::PreferServed());
}

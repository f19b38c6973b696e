// Each kernel's function below runs, verifies and reports it.
#include "examples/graph_driver/analysis.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <iostream>
#include <iterator>
#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "examples/graph_driver/checkpoints.h"
#include "examples/graph_driver/flags.h"
#include "examples/graph_driver/load.h"
#include "examples/graph_driver/output.h"
#include "examples/graph_driver/progress.h"
#include "examples/graph_driver/summary.h"
#include "examples/graph_driver/tables.h"
#include "examples/team_options.h"
#include "garray/garray.h"
#include "garray/graph/betweenness.h"
#include "garray/graph/bfs.h"
#include "garray/graph/clustering.h"
#include "garray/graph/communities.h"
#include "garray/graph/components.h"
#include "garray/graph/cores.h"
#include "garray/graph/graph.h"
#include "garray/graph/local_graph.h"
#include "garray/graph/local_vertex.h"
#include "garray/graph/page_rank.h"
#include "garray/graph/shortest_paths.h"
#include "garray/graph/strong_components.h"
#include "garray/graph/triangles.h"
#include "garray/graph/vertex_names.h"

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
    const std::map<std::string, absl::Status (Analysis::*)()> runs = {
        {"bfs", &Analysis::RunBreadthFirstSearch},
        {"sssp", &Analysis::RunShortestPaths},
        {"pagerank", &Analysis::RunPageRank},
        {"components", &Analysis::RunComponents},
        {"strong-components", &Analysis::RunStrongComponents},
        {"triangles", &Analysis::RunTriangles},
        {"clustering", &Analysis::RunClustering},
        {"communities", &Analysis::RunCommunities},
        {"cores", &Analysis::RunCores},
        {"betweenness", &Analysis::RunBetweenness},
        {"stats", &Analysis::RunStats},
        {"convert", &Analysis::RunConvert}};
    return (this->*runs.at(flags_.kernel))();
  }

 private:
  absl::Status RunBreadthFirstSearch() {
    GARRAY_ASSIGN_OR_RETURN(const int64_t source, ChooseSource());
    GARRAY_ASSIGN_OR_RETURN(SearchTree tree,
                            RunTrials([&] { return BreadthFirstSearch(graph_, source); }));
    GARRAY_RETURN_IF_ERROR(Verify([&] { return VerifyBreadthFirstSearch(graph_, source, tree); }));
    return Report(tree.depths, {"depth"}, SummarizeDepths(tree.depths));
  }

  absl::Status RunShortestPaths() {
    GARRAY_ASSIGN_OR_RETURN(const int64_t source, ChooseSource());
    GARRAY_ASSIGN_OR_RETURN(Array<double> distances,
                            RunTrials([&] { return ShortestPaths(graph_, source); }));
    GARRAY_RETURN_IF_ERROR(Verify([&] { return VerifyShortestPaths(graph_, source, distances); }));
    return Report(distances, {"distance"}, SummarizeDistances(distances));
  }

  absl::Status RunPageRank() {
    PageRankOptions options = {.iterations = flags_.iterations, .tolerance = flags_.tolerance};
    if (flags_.damping) options.damping = *flags_.damping;
    GARRAY_ASSIGN_OR_RETURN(PageRanks ranks, RunTrials([&] { return PageRank(graph_, options); }));
    GARRAY_RETURN_IF_ERROR(Verify([&] { return VerifyPageRank(graph_, options, ranks); }));
    return Report(ranks.scores, {"pagerank"}, SummarizePageRanks(graph_, options, ranks));
  }

  absl::Status RunComponents() {
    GARRAY_ASSIGN_OR_RETURN(Array<int64_t> labels,
                            RunTrials([&] { return ConnectedComponents(graph_); }));
    GARRAY_RETURN_IF_ERROR(Verify([&] { return VerifyConnectedComponents(graph_, labels); }));
    return Report(labels, {"component", true}, SummarizeLabels(graph_, labels, "components"));
  }

  absl::Status RunStrongComponents() {
    GARRAY_ASSIGN_OR_RETURN(Array<int64_t> labels,
                            RunTrials([&] { return StrongComponents(graph_); }));
    GARRAY_RETURN_IF_ERROR(Verify([&] { return VerifyStrongComponents(graph_, labels); }));
    return Report(labels, {"component", true},
                  SummarizeLabels(graph_, labels, "strong components"));
  }

  absl::Status RunTriangles() {
    GARRAY_ASSIGN_OR_RETURN(Triangles triangles, RunTrials([&] { return CountTriangles(graph_); }));
    GARRAY_RETURN_IF_ERROR(Verify([&] { return VerifyTriangles(graph_, triangles); }));
    return Report(triangles.counts, {"triangles"}, SummarizeTriangles(graph_, triangles));
  }

  absl::Status RunClustering() {
    GARRAY_ASSIGN_OR_RETURN(Array<double> values,
                            RunTrials([&] { return ClusteringCoefficients(graph_); }));
    GARRAY_RETURN_IF_ERROR(Verify([&] { return VerifyClusteringCoefficients(graph_, values); }));
    return Report(values, {"clustering"}, SummarizeClustering(values));
  }

  absl::Status RunCommunities() {
    CommunitiesOptions options;
    if (flags_.iterations) options.iterations = *flags_.iterations;
    GARRAY_ASSIGN_OR_RETURN(Array<int64_t> labels,
                            RunTrials([&] { return Communities(graph_, options); }));
    GARRAY_RETURN_IF_ERROR(Verify([&] { return VerifyCommunities(graph_, options, labels); }));
    return Report(labels, {"community", true}, SummarizeLabels(graph_, labels, "communities"));
  }

  absl::Status RunCores() {
    GARRAY_ASSIGN_OR_RETURN(Array<int64_t> cores, RunTrials([&] { return CoreNumbers(graph_); }));
    GARRAY_RETURN_IF_ERROR(Verify([&] { return VerifyCoreNumbers(graph_, cores); }));
    return Report(cores, {"core"}, SummarizeCores(cores));
  }

  absl::Status RunBetweenness() {
    std::vector<int64_t> sources;
    if (flags_.samples) {
      GARRAY_ASSIGN_OR_RETURN(sources,
                              SampleVertexIds(graph_, *flags_.samples, flags_.seed.value_or(1)));
      absl::StrAppend(&summary_, "sources: ", sources.size(),
                      std::ssize(sources) == graph_.vertex_count() ? " (all)\n" : " (sampled)\n");
    } else {
      GARRAY_ASSIGN_OR_RETURN(sources.emplace_back(), ChooseSource());
    }
    GARRAY_ASSIGN_OR_RETURN(Array<double> scores,
                            RunTrials([&] { return Betweenness(graph_, sources); }));
    GARRAY_RETURN_IF_ERROR(Verify([&] { return VerifyBetweenness(graph_, sources, scores); }));
    return Report(scores, {"betweenness"}, SummarizeBetweenness(graph_, scores));
  }

  absl::Status RunStats() {
    GARRAY_ASSIGN_OR_RETURN(const std::string findings, SummarizeStructure(graph_));
    return Print(findings);
  }

  absl::Status RunConvert() {
    GARRAY_ASSIGN_OR_RETURN(const int64_t isolated, CountIsolated(graph_));
    if (isolated > 0 && flags_.form != OutputForm::kCheckpoint &&
        flags_.form != OutputForm::kMatrixMarket) {
      progress_.PrintWarning(absl::StrCat("an edge list leaves out the vertices with no arc, here ",
                                          isolated, "; a checkpoint (.h5) keeps them"));
    }
    GARRAY_RETURN_IF_ERROR(Write({}, [&](TableStyle style) { return ArcTable(graph_, style); }));
    return Print("");
  }

  // Returns the source's id, and adds it to the summary.
  absl::StatusOr<int64_t> ChooseSource() {
    const VertexNames* const names = graph_.vertex_names();
    int64_t id = 0;
    std::string reason;
    if (!flags_.source.empty()) {
      GARRAY_ASSIGN_OR_RETURN(
          id, names != nullptr ? names->Id(flags_.source) : ParseSourceId(flags_.source));
    } else {
      // Those with an arc out come first.
      using Claim = std::array<int64_t, 2>;
      const LocalGraph local = graph_.Local();
      Claim best = {2, 0};
      for (const LocalVertex vertex : local.Own()) {
        best = std::min(best, {local.Degree(vertex) == 0 ? 1 : 0, local.Id(vertex)});
      }
      GARRAY_ASSIGN_OR_RETURN(
          best, graph_.team().AllReduce(best, [](Claim a, Claim b) { return std::min(a, b); }));
      id = best[1];
      reason = absl::StrCat(names != nullptr ? " (the first name" : " (the smallest id",
                            best[0] == 0 ? " with an outgoing arc)" : ")");
    }
    GARRAY_ASSIGN_OR_RETURN(const std::string vertex, DescribeVertex(graph_, id));
    absl::StrAppend(&summary_, "source: ", vertex, reason, "\n");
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
  absl::Status Report(Array<T>& values, Column column,
                      const absl::StatusOr<std::string>& findings) {
    GARRAY_RETURN_IF_ERROR(findings.status());
    GARRAY_RETURN_IF_ERROR(Write({{column.name, AnyArray(values)}}, [&](TableStyle style) {
      return VertexTable(graph_, values, column, style);
    }));
    return Print(*findings);
  }

  // Writes any output: a checkpoint with the `properties`, or else the `table`.
  absl::Status Write(const Properties& properties,
                     absl::FunctionRef<absl::StatusOr<std::string>(TableStyle)> table) {
    if (!output_) return absl::OkStatus();
    progress_.Show(output_->is_standard_output() ? "" : "writing");
    if (flags_.form == OutputForm::kCheckpoint) return SaveGraph(flags_.output, graph_, properties);
    const std::map<OutputForm, TableStyle> styles = {
        {OutputForm::kPlain, TableStyle::kPlain},
        {OutputForm::kCsv, TableStyle::kCsv},
        {OutputForm::kTsv, TableStyle::kTsv},
        {OutputForm::kMatrixMarket, TableStyle::kMatrixMarket}};
    GARRAY_ASSIGN_OR_RETURN(const std::string text, table(styles.at(flags_.form)));
    return output_->Write(text);
  }

  absl::Status Print(const std::string& findings) {
    const bool piped = output_ && output_->is_standard_output();
    progress_.Clear();
    if (graph_.team().rank() != 0) return absl::OkStatus();
    std::ostream& stream = piped ? std::cerr : std::cout;
    stream << absl::StrCat(summary_, findings, flags_.verify ? "verified\n" : "") << std::flush;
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

int RunDriver(int argc, char** argv, Endings endings) {
  const auto body = [&](Team& team) -> absl::Status {
    GARRAY_ASSIGN_OR_RETURN(const auto flags, ParseFlags(argc, argv, team.rank(), endings));
    return flags ? Analyze(team, *flags) : absl::OkStatus();
  };
  return garray::Run(argc, argv, body, PreferServed());
}

}  // namespace garray::examples

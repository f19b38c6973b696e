// The group `graph`. A workload is named GRAPH_WORK, and an operation is one whole run of it.
//
//   kron20            The Kronecker graph of scale 20: undirected, with weights from 1 to 255.
//   kron17            One with a tenth of its edges.
//   kron18            That of scale 18, for the kernels below the gap alone.
//   arrows18          The same, directed, for strong_components alone.
//   grid              1000 x 1000 vertices, with such weights.
//
//   bfs, sssp         From eight random sources. The system `tutorial` is the manual's own search.
//   pagerank          20 iterations. The system `tutorial` is the manual's own.
//   components
//   load              Reads and builds a text file of every arc, in order, as a directed graph.
//   load_undirected   The same for a file of every edge, shuffled, as an undirected graph.
//   load_weighted     The same with weights, as a directed graph.
//   load_checkpoint   The graph of load_undirected, from a checkpoint.
//   load_checkpoint_weighted   That of load_weighted.
//
//   triangles, clustering, cores, strong_components
//   communities       10 iterations.
//   betweenness       From each of the eight sources in turn.
//
// Each load of text has a second row, WORKLOAD_bytes, which is no time: it is how far the ranks'
// resident memory rose at its peak, summed, in bytes an arc.
#include <fnmatch.h>
#include <malloc.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <random>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "benchmarks/graph_inputs.h"
#include "benchmarks/harness.h"
#include "benchmarks/measure.h"
#include "benchmarks/tutorial_kernels.h"
#include "examples/command_line.h"
#include "garray/garray.h"
#include "garray/graph/betweenness.h"
#include "garray/graph/bfs.h"
#include "garray/graph/clustering.h"
#include "garray/graph/communities.h"
#include "garray/graph/components.h"
#include "garray/graph/cores.h"
#include "garray/graph/files/read_graph.h"
#include "garray/graph/graph.h"
#include "garray/graph/kronecker.h"
#include "garray/graph/page_rank.h"
#include "garray/graph/shortest_paths.h"
#include "garray/graph/strong_components.h"
#include "garray/graph/triangles.h"
#include "garray/io/checkpoint.h"

namespace garray::bench {
namespace {

// tools/bench-gap runs as many.
constexpr int kSources = 8;
constexpr int kTrialsPerSource = 3;
constexpr int kComponentsTrials = 15;
constexpr int kPageRankTrials = 5;
constexpr int kLoadTrials = 3;
constexpr int kSlowKernelTrials = 3;

struct Load {
  const char* work;
  const char* ending;  // Of the file's name.
  EdgeListForm form;
  const char* from_checkpoint = "";  // The work that loads the same graph from one.
};

constexpr Load kWeightedLoad = {
    "load_weighted", ".wel", {.by_number = true, .weighted = true}, "load_checkpoint_weighted"};
constexpr std::array kLoads = {
    Load{"load", "_arcs.el", {.every_arc = true}},
    Load{"load_undirected", "_edges.el", {.undirected = true}, "load_checkpoint"}, kWeightedLoad};

using Works = std::vector<std::string>;

struct Options {
  std::string only = "*";
  std::string folder;
  bool export_for_gap = false;
};

// A figure of /proc/self/status, such as "VmHWM:", in bytes.
absl::StatusOr<int64_t> StatusBytes(const std::string& field) {
  std::ifstream status("/proc/self/status");
  int64_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == field && status >> kibibytes) return kibibytes * 1024;
  }
  return absl::NotFoundError(absl::StrCat("/proc/self/status has no ", field));
}

// Gives back the heap's free memory, which a load would use unseen. Returns what stays resident.
absl::StatusOr<int64_t> ResetPeakMemory() {
  malloc_trim(0);
  if (!(std::ofstream("/proc/self/clear_refs") << "5" << std::flush)) {
    return absl::UnavailableError("cannot write /proc/self/clear_refs");
  }
  return StatusBytes("VmRSS:");
}

// The workloads of one graph.
class GraphBench {
 public:
  // Of the `works`, it keeps those that the options want.
  GraphBench(const Job& job, const Options& options, std::string name, Works works)
      : job_(job), options_(options), name_(std::move(name)), works_(std::move(works)) {
    const std::vector<std::string> patterns = absl::StrSplit(options_.only, ',');
    std::erase_if(works_, [&](const std::string& work) {
      return std::ranges::none_of(patterns, [&](const std::string& pattern) {
        return fnmatch(pattern.c_str(), Workload(work).c_str(), 0) == 0;
      });
    });
  }

  // Collective. Measures those, and calls `make` only if there is one.
  absl::Status Run(absl::FunctionRef<absl::StatusOr<Graph>()> make) const {
    if (works_.empty()) return absl::OkStatus();
    GARRAY_ASSIGN_OR_RETURN(const Graph graph, make());
    std::mt19937_64 random(1);
    std::vector<int64_t> sources(kSources);
    for (int64_t& source : sources) source = static_cast<int64_t>(random() % graph.vertex_count());
    GARRAY_RETURN_IF_ERROR(MeasureKernels(graph, sources));
    MeasureSlowKernels(graph);
    for (const Load& load : kLoads) {
      if (Wanted(load.work) || Wanted(load.from_checkpoint))
        GARRAY_RETURN_IF_ERROR(MeasureLoad(graph, load));
    }
    return options_.export_for_gap ? Export(graph, sources) : absl::OkStatus();
  }

 private:
  std::string Workload(const std::string& work) const { return absl::StrCat(name_, "_", work); }
  std::string Path(const char* ending) const {
    return absl::StrCat(options_.folder, "/", name_, ending);
  }

  bool Wanted(const char* work) const { return std::ranges::count(works_, work) > 0; }

  // Collective. Returns what `run` does, and adds the slowest rank's time to `seconds`.
  template <class Function>
  auto Time(Function run, std::vector<double>& seconds) const {
    Require(job_.team.Sync());
    const auto start = std::chrono::steady_clock::now();
    auto result = run();
    const std::chrono::duration<double> own = std::chrono::steady_clock::now() - start;
    Require(result.status());
    Require(job_.team.AllReduce(own.count(), seconds.emplace_back(), Op::kMax));
    return *std::move(result);
  }

  // Collective. Times `run(input)` for each of `inputs`, and verifies the last trial of each. A
  // `tutorial` kernel takes turns with it, and must give what `values_of` its result are.
  template <class Input, class Kernel, class Verifier, class Tutorial = bool, class ValuesOf = bool>
  void MeasureKernel(const char* work, const std::vector<Input>& inputs, int trials, Kernel run,
                     Verifier verify, Tutorial tutorial = false, ValuesOf values_of = false) const {
    if (!Wanted(work)) return;
    std::vector<double> seconds;
    std::vector<double> tutorial_seconds;
    for (const Input& input : inputs) {
      for (int trial = 1; trial <= trials; ++trial) {
        const auto result = Time([&] { return run(input); }, seconds);
        if constexpr (!std::is_same_v<Tutorial, bool>) {
          const auto same = Time([&] { return tutorial(input); }, tutorial_seconds);
          Require(Compare(same, std::invoke(values_of, result)));
        }
        if (trial == trials) Require(verify(input, result));
      }
    }
    Report(job_, Workload(work), "garray", seconds, 1);
    if (!tutorial_seconds.empty()) Report(job_, Workload(work), "tutorial", tutorial_seconds, 1);
  }

  template <class T>
  absl::Status Compare(const Array<T>& found, const Array<T>& right) const {
    const bool same = std::ranges::equal(found.Local(), right.Local(), [](T a, T b) {
      return a == b ||
             std::abs(static_cast<double>(a - b)) < 1e-9 * std::min(1.0, static_cast<double>(b));
    });
    return job_.team.Agree(same ? absl::OkStatus()
                                : absl::DataLossError("the tutorial's result differs"));
  }

  // The same for a kernel that takes only the graph.
  template <class Kernel, class Verifier>
  void MeasureWhole(const char* work, const Graph& graph, int trials, Kernel run,
                    Verifier verify) const {
    MeasureKernel(
        work, std::vector{&graph}, trials, [&](const Graph* whole) { return run(*whole); },
        [&](const Graph* whole, const auto& result) { return verify(*whole, result); });
  }

  void MeasureSlowKernels(const Graph& graph) const {
    MeasureWhole("triangles", graph, kSlowKernelTrials, CountTriangles, VerifyTriangles);
    MeasureWhole("clustering", graph, kSlowKernelTrials, ClusteringCoefficients,
                 VerifyClusteringCoefficients);
    MeasureWhole("cores", graph, kSlowKernelTrials, CoreNumbers, VerifyCoreNumbers);
    MeasureWhole("strong_components", graph, kSlowKernelTrials, StrongComponents,
                 VerifyStrongComponents);
    MeasureWhole(
        "communities", graph, kSlowKernelTrials,
        [](const Graph& whole) { return Communities(whole); },
        [](const Graph& whole, const auto& labels) {
          return VerifyCommunities(whole, {}, labels);
        });
  }

  absl::Status MeasureKernels(const Graph& graph, const std::vector<int64_t>& sources) const {
    std::vector<int64_t> ids(sources.size());
    GARRAY_RETURN_IF_ERROR(graph.ids().CollectiveGather(sources, ids));
    MeasureKernel(
        "bfs", ids, kTrialsPerSource, [&](int64_t id) { return BreadthFirstSearch(graph, id); },
        [&](int64_t id, const auto& tree) { return VerifyBreadthFirstSearch(graph, id, tree); },
        [&](int64_t id) { return tutorial::Depths(graph, id); }, &SearchTree::depths);
    MeasureKernel(
        "sssp", ids, kTrialsPerSource, [&](int64_t id) { return ShortestPaths(graph, id); },
        [&](int64_t id, const auto& lengths) { return VerifyShortestPaths(graph, id, lengths); });
    MeasureKernel(
        "pagerank", std::vector{PageRankOptions{.iterations = 20}}, kPageRankTrials,
        [&](const auto& options) { return PageRank(graph, options); },
        [&](const auto& options, const auto& ranks) {
          return VerifyPageRank(graph, options, ranks);
        },
        [&](const auto& /*options*/) { return tutorial::Scores(graph, 20); }, &PageRanks::scores);
    MeasureWhole("components", graph, kComponentsTrials, ConnectedComponents,
                 VerifyConnectedComponents);
    MeasureKernel(
        "betweenness", ids, kTrialsPerSource,
        [&](int64_t id) { return Betweenness(graph, {&id, 1}); },
        [&](int64_t id, const auto& scores) { return VerifyBetweenness(graph, {&id, 1}, scores); });
    return absl::OkStatus();
  }

  absl::Status MeasureLoad(const Graph& graph, const Load& load) const {
    const Team& team = job_.team;
    const std::string path = Path(load.ending);
    GARRAY_ASSIGN_OR_RETURN(const uint64_t expected, WriteEdgeList(graph, load.form, path));
    std::vector<double> seconds;
    double most_bytes = 0;
    for (int trial = 1; trial <= kLoadTrials; ++trial) {
      GARRAY_RETURN_IF_ERROR(team.Sync());
      GARRAY_ASSIGN_OR_RETURN(const int64_t before, ResetPeakMemory());
      const Graph loaded =
          Time([&] { return ReadGraph(team, path, {.directed = !load.form.undirected}); }, seconds);
      GARRAY_ASSIGN_OR_RETURN(const int64_t peak, StatusBytes("VmHWM:"));
      GARRAY_ASSIGN_OR_RETURN(const int64_t rise, team.AllReduce(peak - before, Op::kSum));
      most_bytes =
          std::max(most_bytes, static_cast<double>(rise) / static_cast<double>(loaded.arc_count()));
      if (trial < kLoadTrials) continue;
      GARRAY_ASSIGN_OR_RETURN(const uint64_t found, Fingerprint(loaded));
      if (found != expected) return absl::DataLossError(absl::StrCat(path, " was read wrongly"));
      if (Wanted(load.from_checkpoint))
        GARRAY_RETURN_IF_ERROR(SaveCheckpoint(team, Path(".h5"), {{"graph", loaded}}));
    }
    Report(job_, Workload(load.work), "garray", seconds, 1);
    ReportFigure(job_, Workload(load.work) + "_bytes", "garray", most_bytes);
    return Wanted(load.from_checkpoint) ? MeasureRestore(load.from_checkpoint, expected)
                                        : absl::OkStatus();
  }

  absl::Status MeasureRestore(const char* work, uint64_t expected) const {
    const auto restore = [&]() -> absl::StatusOr<Graph> {
      GARRAY_ASSIGN_OR_RETURN(const auto reader, CheckpointReader::Open(job_.team, Path(".h5")));
      return reader.LoadGraph("graph");
    };
    std::vector<double> seconds;
    for (int trial = 1; trial <= kLoadTrials; ++trial) {
      GARRAY_ASSIGN_OR_RETURN(const uint64_t found, Fingerprint(Time(restore, seconds)));
      if (found != expected) return absl::DataLossError("a checkpoint was read wrongly");
    }
    Report(job_, Workload(work), "garray", seconds, 1);
    return absl::OkStatus();
  }

  // Leaves what tools/bench-gap and tools/bench-igraph need to run the kernels: the graph and the
  // sources, by number.
  absl::Status Export(const Graph& graph, const std::vector<int64_t>& sources) const {
    if (job_.rank() == 0) {
      std::ofstream file(Path(".sources"));
      for (const int64_t source : sources) file << source << "\n";
    }
    if (Wanted(kWeightedLoad.work)) return absl::OkStatus();
    EdgeListForm form = kWeightedLoad.form;
    form.every_arc = graph.directed();
    return WriteEdgeList(graph, form, Path(kWeightedLoad.ending)).status();
  }

  const Job& job_;
  const Options& options_;
  std::string name_;
  Works works_;
};

// Collective. Returns the name of a new temporary folder.
absl::StatusOr<std::string> MakeFolder(const Team& team) {
  std::string name;
  absl::Status made;
  if (team.rank() == 0) {
    name = std::filesystem::temp_directory_path() / "graph_bench.XXXXXX";
    if (mkdtemp(name.data()) == nullptr) made = absl::ErrnoToStatus(errno, name);
  }
  GARRAY_RETURN_IF_ERROR(team.Agree(made));
  GARRAY_ASSIGN_OR_RETURN(const std::vector<char> letters, team.AllGather(name));
  return std::string(letters.begin(), letters.end());
}

absl::Status MeasureGraphs(const Job& job, int argc, char** argv) {
  Options options;
  examples::CommandLine command_line("Measures graph kernels and loading, on two ranks.");
  command_line.AddText("--only", "PATTERNS", options.only,
                       "Workloads to run, such as 'kron20_bfs,grid_*'");
  command_line.AddText("--folder", "FOLDER", options.folder,
                       "Keep the edge lists here, and not in a temporary folder");
  command_line.AddFlag("--export", options.export_for_gap, "Add the files for other systems");
  GARRAY_ASSIGN_OR_RETURN(const bool proceed, command_line.Parse(argc, argv, job.rank()));
  if (!proceed) return absl::OkStatus();

  const bool temporary = options.folder.empty();
  if (temporary) {
    GARRAY_ASSIGN_OR_RETURN(options.folder, MakeFolder(job.team));
  }
  const absl::Cleanup remove = [&] {
    if (temporary && job.rank() == 0) std::filesystem::remove_all(options.folder);
  };
  const Works usual = {"bfs",
                       "sssp",
                       "pagerank",
                       "components",
                       "load",
                       "load_undirected",
                       "load_weighted",
                       "load_checkpoint",
                       "load_checkpoint_weighted"};
  const auto measure = [&](const char* name, const Works& works, int scale, KroneckerOptions kind) {
    return GraphBench(job, options, name, works).Run([&] {
      return KroneckerGraph(job.team, scale, kind);
    });
  };
  GARRAY_RETURN_IF_ERROR(measure("kron20", usual, 20, {.weighted = true}));
  GARRAY_RETURN_IF_ERROR(measure("kron17", usual, 17, {.edge_factor = 13, .weighted = true}));
  GARRAY_RETURN_IF_ERROR(measure(
      "kron18", {"triangles", "clustering", "cores", "communities", "betweenness"}, 18, {}));
  GARRAY_RETURN_IF_ERROR(measure("arrows18", {"strong_components"}, 18, {.directed = true}));
  return GraphBench(job, options, "grid", usual).Run([&] { return GridGraph(job.team, 1000); });
}

}  // namespace
}  // namespace garray::bench

int main(int argc, char** argv) {
  return garray::bench::RunGroup(argc, argv, [&](const garray::bench::Job& job) {
    return garray::bench::MeasureGraphs(job, argc, argv);
  });
}

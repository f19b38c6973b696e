// PageRank (Page, Brin, Motwani and Winograd, 1999) as LDBC Graphalytics defines it: Jacobi
// iterations from equal scores. An iteration is one SpreadStep, in which each vertex pulls the
// shares of its in-neighbours, and one reduction of two sums.
#include "garray/graph/page_rank.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/kernels/properties.h"
#include "garray/graph/internal/kernels/verify.h"
#include "garray/graph/local_graph.h"
#include "garray/graph/local_vertex.h"
#include "garray/graph/spread_step.h"

namespace garray {
namespace graph_internal {
namespace {

struct Sums {
  double dangling = 0;  // The scores of the vertices with no arc out.
  double change = 0;
};

Sums AddSums(const Sums& a, const Sums& b) {
  return {a.dangling + b.dangling, a.change + b.change};
}

int64_t MostIterations(const PageRankOptions& options) {
  return options.iterations.value_or(options.tolerance ? 10'000 : 20);
}

absl::StatusOr<PageRanks> FindRanks(const Graph& graph, const PageRankOptions& options) {
  const auto vertices = static_cast<double>(graph.vertex_count());
  GARRAY_ASSIGN_OR_RETURN(auto property,
                          NewProperty<double>(graph, {.name = "scores", .fill = 1 / vertices}));
  GARRAY_ASSIGN_OR_RETURN(auto step, SpreadStep<double>::Create(graph));
  PageRanks ranks = {std::move(property), 0, 0};
  const LocalGraph local = graph.Local();
  double* const scores = ranks.scores.Local().data();
  const double damping = options.damping;

  const auto sinks =
      std::ranges::count(local.Own(), 0, [&](LocalVertex v) { return local.Degree(v); });
  GARRAY_ASSIGN_OR_RETURN(double dangling,
                          graph.team().AllReduce(static_cast<double>(sinks) / vertices, Op::kSum));
  while (ranks.iterations < MostIterations(options)) {
    const double base = (1 - damping + (damping * dangling)) / vertices;
    Sums own;
    GARRAY_RETURN_IF_ERROR(step.AdvanceAll(
        [=](LocalVertex from) { return scores[local.Position(from)] / local.Degree(from); },
        [=, &own](LocalVertex to, double shares) {
          const double score = base + (damping * shares);
          own.change += std::abs(score - std::exchange(scores[local.Position(to)], score));
          own.dangling += local.Degree(to) == 0 ? score : 0;
        }));
    GARRAY_RETURN_IF_ERROR(AgreeOnMemory(graph.team()));  // A neighbour's round may have failed.
    GARRAY_ASSIGN_OR_RETURN(const Sums all, graph.team().AllReduce(own, AddSums));
    dangling = all.dangling;
    ranks.change = all.change;
    ++ranks.iterations;
    if (ranks.change <= options.tolerance.value_or(-1)) break;
  }
  GARRAY_RETURN_IF_ERROR(graph.team().Sync());
  return ranks;
}

// Collective. One iteration for the verifier, which pushes the scores along the arcs where the
// kernel pulls them. Returns the change.
absl::StatusOr<double> PushScores(const Graph& graph, double damping, std::vector<double>& scores) {
  const int64_t first = FirstVertex(graph);
  const auto degree = [&](int64_t vertex) {
    return static_cast<double>(graph.Neighbors(vertex).size());
  };
  std::vector<double> next(scores.size());
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(graph.team()));
  double dangling = 0;
  for (const int64_t vertex : graph.LocalVertices()) {
    if (degree(vertex) == 0) dangling += scores[vertex - first];
  }
  GARRAY_ASSIGN_OR_RETURN(dangling, graph.team().AllReduce(dangling, Op::kSum));
  std::ranges::fill(
      next, (1 - damping + (damping * dangling)) / static_cast<double>(graph.vertex_count()));
  GARRAY_RETURN_IF_ERROR(SendAlongArcs(
      graph, graph.LocalVertices(),
      [&](int64_t vertex, double /*weight*/) { return scores[vertex - first] / degree(vertex); },
      [&](int64_t vertex, double share) { next[vertex - first] += damping * share; }));
  double change = 0;
  for (size_t i = 0; i < scores.size(); ++i) change += std::abs(next[i] - scores[i]);
  scores.swap(next);
  return graph.team().AllReduce(change, Op::kSum);
}

// Verifies that it stopped when the options say, and that as many iterations give the same result.
absl::Status CheckRanks(const Graph& graph, const PageRankOptions& options,
                        const PageRanks& ranks) {
  constexpr double kRounding = 1e-7;  // Relative to a score, and so to their sum, which is 1.
  GARRAY_ASSIGN_OR_RETURN(const auto claimed, OwnValues<double>::Of(graph, ranks.scores));
  Verdict verdict(graph, "PageRank");
  const int64_t most = MostIterations(options);
  const double tolerance = options.tolerance.value_or(-1);
  const bool settled = options.tolerance && ranks.iterations > 0 && ranks.change <= tolerance;
  if (ranks.iterations > most || (ranks.iterations < most && !settled)) {
    verdict.Reject("it has ", ranks.iterations, " iterations, but the options ask for ", most,
                   options.tolerance ? ", or fewer if the change is within the tolerance" : "");
    return verdict.Agree();
  }

  std::vector<double> scores(graph.LocalVertices().size(),
                             1 / static_cast<double>(graph.vertex_count()));
  double change = 0;
  for (int64_t iteration = 1; iteration <= ranks.iterations; ++iteration) {
    GARRAY_ASSIGN_OR_RETURN(change, PushScores(graph, options.damping, scores));
    if (iteration < ranks.iterations && change < tolerance - kRounding) {
      verdict.Reject("it has ", ranks.iterations,
                     " iterations, but the change is within the tolerance after ", iteration);
    }
  }
  for (auto next = scores.begin(); const int64_t vertex : graph.LocalVertices()) {
    const double score = *next++;
    verdict.Require(std::abs(claimed[vertex] - score) <= (kRounding * score) + 1e-300, vertex,
                    " has score ", claimed[vertex], ", which is off by ", claimed[vertex] - score);
  }
  GARRAY_RETURN_IF_ERROR(verdict.Agree());
  if (!(std::abs(ranks.change - change) <= kRounding)) {
    verdict.Reject("its last change is given as ", ranks.change, ", but is ", change);
  }
  return verdict.Agree();
}

// Collective. RunKernel, in which the ranks agree on valid `options`, and on `more` arguments.
auto RunWithOptions(const Graph& graph, const char* operation, const PageRankOptions& options,
                    const std::string& more, auto body) {
  const std::string arguments =
      absl::StrFormat("damping %.17g, iterations %d, tolerance %.17g%s", options.damping,
                      options.iterations.value_or(-1), options.tolerance.value_or(-1), more);
  const double damping = options.damping;
  const int64_t iterations = options.iterations.value_or(0);
  const double tolerance = options.tolerance.value_or(0);
  absl::Status own =
      CheckArgument(damping >= 0 && damping <= 1, "PageRank: damping", damping, "from 0 to 1");
  own.Update(CheckArgument(iterations >= 0, "PageRank: iterations", iterations, "0 or more"));
  own.Update(CheckArgument(tolerance >= 0, "PageRank: tolerance", tolerance, "0 or more"));
  return RunKernel(graph, operation, body, arguments, own);
}

}  // namespace
}  // namespace graph_internal

absl::StatusOr<PageRanks> PageRank(const Graph& graph, const PageRankOptions& options) {
  return graph_internal::RunWithOptions(graph, "PageRank", options, "",
                                        [&] { return graph_internal::FindRanks(graph, options); });
}

absl::Status VerifyPageRank(const Graph& graph, const PageRankOptions& options,
                            const PageRanks& ranks) {
  return graph_internal::RunWithOptions(
      graph, "VerifyPageRank", options,
      absl::StrFormat(", a result of %d iterations and change %.17g", ranks.iterations,
                      ranks.change),
      [&] { return graph_internal::CheckRanks(graph, options, ranks); });
}

}  // namespace garray

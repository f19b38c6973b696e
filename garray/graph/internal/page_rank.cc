// PageRank (Page, Brin, Motwani and Winograd, 1999) as LDBC Graphalytics defines it: Jacobi
// iterations from equal scores. Each vertex pulls the shares of its in-neighbours, so nothing is
// atomic. An iteration is one round, which carries the shares of the ghosts and two sums.
#include "garray/graph/page_rank.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/ghosts.h"
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/internal/out_of_memory.h"
#include "garray/graph/internal/part.h"
#include "garray/graph/internal/tiles.h"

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

absl::Status Check(const PageRankOptions& options) {
  const auto refuse = [](const char* name, auto value, const char* range) {
    return absl::InvalidArgumentError(
        absl::StrCat("PageRank: ", name, " is ", value, ", and must be ", range));
  };
  if (!(options.damping >= 0 && options.damping <= 1)) {
    return refuse("damping", options.damping, "from 0 to 1");
  }
  if (options.iterations && *options.iterations < 0) {
    return refuse("iterations", *options.iterations, "0 or more");
  }
  if (options.tolerance && !(*options.tolerance >= 0)) {
    return refuse("tolerance", *options.tolerance, "0 or more");
  }
  return absl::OkStatus();
}

// Returns the change in the own scores.
double Pull(const Tiles& in, std::span<const double> shares, double base, double damping,
            std::span<double> scores) {
  double change = 0;
  in.Sum(shares, [&](Slot offset, std::span<const double> sums) {
    double band_change = 0;
    for (const double sum : sums) {
      const double score = base + (damping * sum);
      band_change += std::abs(score - std::exchange(scores[offset++], score));
    }
    change += band_change;
  });
  return change;
}

// Divides each own score among its arcs. Returns the sum of those that have none.
double Divide(const Part& part, std::span<const double> scores, std::span<double> shares) {
  double dangling = 0;
  for (Slot offset = 0; offset < part.own; ++offset) {
    const Slot degree = part.degrees[part.first_slot + offset];
    shares[part.first_slot + offset] = scores[offset] / std::max<Slot>(degree, 1);
    dangling += degree == 0 ? scores[offset] : 0;
  }
  return dangling;
}

absl::Status Iterate(const Graph& graph, const PageRankOptions& options, PageRanks& ranks) {
  const Part& part = PartOf(graph);
  GARRAY_ASSIGN_OR_RETURN(auto exchange,
                          NeighborExchange<double>::Create(graph.team(), part.PeerRanks()));
  const int64_t most = MostIterations(options);
  const auto vertices = static_cast<double>(graph.vertex_count());
  const std::span<double> scores = ranks.scores.Local().span();
  std::ranges::fill(scores, 1 / vertices);
  GARRAY_RETURN_IF_ERROR(graph.team().CheckMemory(
      "PageRank", Tiles::MostBytes(part.in()) + (int64_t{8} * part.slot_count())));
  LargeVector<double> shares(part.slot_count());
  const Tiles in(part.in(), part.slot_count());
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(graph.team()));
  Sums sums;  // Of all ranks, after the last iteration.
  const auto step = [&] {
    double change = 0;
    if (ranks.iterations > 0) {
      UnpackGhosts<double>(part, exchange, shares);
      const double base = (1 - options.damping + (options.damping * sums.dangling)) / vertices;
      change = Pull(in, shares, base, options.damping, scores);
    }
    const double dangling = Divide(part, scores, shares);
    if (ranks.iterations < most) PackShown<double>(part, shares, exchange);
    return Sums{dangling, change};
  };
  for (;; ++ranks.iterations) {
    GARRAY_ASSIGN_OR_RETURN(sums, RoundAfter(graph.team(), exchange, step, AddSums));
    ranks.change = sums.change;
    const bool settled = ranks.iterations > 0 && sums.change <= options.tolerance.value_or(-1);
    if (settled || ranks.iterations == most) return absl::OkStatus();
  }
}

}  // namespace

absl::Status BeginPageRank(const Graph& graph, const char* operation,
                           const PageRankOptions& options, const std::string& more) {
  const std::string arguments =
      absl::StrFormat("damping %.17g, iterations %d, tolerance %.17g%s", options.damping,
                      options.iterations.value_or(-1), options.tolerance.value_or(-1), more);
  return Begin(graph, operation, arguments, Check(options));
}

int64_t MostIterations(const PageRankOptions& options) {
  return options.iterations.value_or(options.tolerance ? 10'000 : 20);
}

}  // namespace graph_internal

absl::StatusOr<PageRanks> PageRank(const Graph& graph, const PageRankOptions& options) {
  GARRAY_RETURN_IF_ERROR(graph_internal::BeginPageRank(graph, "PageRank", options));
  GARRAY_ASSIGN_OR_RETURN(
      auto scores, Array<double>::Create(graph.team(), graph.distribution(), {.name = "scores"}));
  PageRanks ranks = {std::move(scores), 0, 0};
  GARRAY_RETURN_IF_ERROR(graph_internal::CatchOutOfMemory(
      graph.team(), "PageRank", [&] { return graph_internal::Iterate(graph, options, ranks); }));
  GARRAY_RETURN_IF_ERROR(graph.team().Sync());
  return ranks;
}

}  // namespace garray

// Betweenness (Brandes, 2001). A search counts the shortest paths from the source to each vertex,
// level by level. A pass back through the levels then hands each vertex's dependency to the
// vertices before it.
//
// Both passes add up whole rows with no test of depth, since the only neighbours whose values are
// already set are those on the wanted level.
#include "garray/graph/betweenness.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <random>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/kernels/properties.h"
#include "garray/graph/internal/kernels/verify.h"
#include "garray/graph/internal/kernels/wide_number.h"
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/internal/sampling.h"
#include "garray/graph/local_graph.h"
#include "garray/graph/local_vertex.h"
#include "garray/graph/search_step.h"
#include "garray/graph/vertex_set.h"
#include "garray/graph/vertex_values.h"

namespace garray {
namespace graph_internal {
namespace {

// Beyond this many paths a double is of no use, which a grid of 500 x 500 vertices reaches.
constexpr double kMostPaths = 0x1p900;

// The work for one source at a time. A Count is a double, or a WideNumber.
template <class Count>
class Brandes {
 public:
  static absl::StatusOr<Brandes> Create(const Graph& graph) {
    GARRAY_ASSIGN_OR_RETURN(SearchStep search, SearchStep::Create(graph));
    GARRAY_ASSIGN_OR_RETURN(VertexSet level, VertexSet::Create(graph));
    GARRAY_ASSIGN_OR_RETURN(auto values, VertexValues<Count>::Create(graph));
    Brandes brandes(graph, std::move(search), std::move(level), std::move(values));
    GARRAY_RETURN_IF_ERROR(AgreeOnMemory(graph.team()));
    return brandes;
  }

  // Collective. Adds the dependencies on `source` to the own `scores`, and returns true; or adds
  // nothing, if there are too many paths for a Count.
  absl::StatusOr<bool> Add(int64_t source, double* scores) {
    GARRAY_ASSIGN_OR_RETURN(const int64_t depth, CountPaths(source));
    bool fits = true;
    if constexpr (std::is_same_v<Count, double>) {
      fits = std::ranges::all_of(reached_,
                                 [](const Entry& entry) { return entry.count < kMostPaths; });
    }
    GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team_));
    GARRAY_ASSIGN_OR_RETURN(fits, team_.AllReduce(fits, Op::kAnd));
    if (fits) GARRAY_RETURN_IF_ERROR(HandBack(depth, scores));
    return fits;
  }

 private:
  struct Entry {
    LocalVertex vertex;
    int64_t depth;
    Count count;  // Its paths; on the way back, what it then hands on for each path to it.
  };

  Brandes(const Graph& graph, SearchStep search, VertexSet level, VertexValues<Count> values)
      : team_(graph.team()),
        local_(graph.Local()),
        search_(std::move(search)),
        level_(std::move(level)),
        values_(std::move(values)) {
    reached_.reserve(local_.Own().size());
  }

  // Collective. Fills `reached_`. Returns a depth beyond which there is no vertex.
  absl::StatusOr<int64_t> CountPaths(int64_t source) {
    search_.Reset();
    values_.Fill(Count(0));
    reached_.clear();
    if (const auto root = local_.Find(source); root && local_.IsOwn(*root)) {
      reached_.push_back({*root, 0, Count(1)});
    }
    for (int64_t depth = 0, first = 0;; ++depth) {
      GARRAY_RETURN_IF_ERROR(Publish(std::span(reached_).subspan(first)));
      first = std::ssize(reached_);
      GARRAY_ASSIGN_OR_RETURN(const bool more,
                              search_.Advance(level_, [&](LocalVertex /*from*/, LocalVertex to) {
                                reached_.push_back({to, depth + 1, Count(0)});
                              }));
      if (!more) return depth;
      SumRows<&LocalGraph::InNeighbors>(std::span(reached_).subspan(first),
                                        [](Entry& entry, Count paths) { entry.count = paths; });
    }
  }

  absl::Status HandBack(int64_t deepest, double* scores) {
    values_.Fill(Count(0));
    auto end = reached_.end();
    for (int64_t depth = deepest; depth > 0; --depth) {
      auto first = end;
      while (first != reached_.begin() && first[-1].depth == depth) --first;
      const std::span<Entry> level(first, std::exchange(end, first));
      SumRows<&LocalGraph::Neighbors>(level, [&](Entry& entry, Count handed) {
        const auto dependency = static_cast<double>(entry.count * handed);
        scores[local_.Position(entry.vertex)] += dependency;
        entry.count = Count(1 + dependency) / entry.count;
      });
      GARRAY_RETURN_IF_ERROR(Publish(level));
    }
    return absl::OkStatus();
  }

  // Collective. Makes a level's counts the values of its vertices, and those the set `level_`.
  absl::Status Publish(std::span<const Entry> level) {
    level_.Clear();
    for (const Entry& entry : level) {
      values_[entry.vertex] = entry.count;
      level_.Add(entry.vertex);
    }
    return values_.Refresh(level_);
  }

  // Calls `take(entry, sum)` with the sum of the values in each entry's `kRow`.
  template <auto kRow, class Take>
  void SumRows(std::span<Entry> level, Take take) const {
    for (size_t i = 0; i < level.size(); ++i) {
      __builtin_prefetch((local_.*kRow)(level[std::min(i + 8, level.size() - 1)].vertex).data());
      Count sum(0);
      for (const LocalVertex far : (local_.*kRow)(level[i].vertex)) sum += values_[far];
      take(level[i], sum);
    }
  }

  Team team_;
  LocalGraph local_;
  SearchStep search_;
  VertexSet level_;
  VertexValues<Count> values_;
  LargeVector<Entry> reached_;  // The own vertices, by depth.
};

// Collective. Adds the dependencies of the first `sources`, as long as a Count will do. Returns the
// rest.
template <class Count>
absl::StatusOr<std::span<const int64_t>> AddSources(const Graph& graph,
                                                    std::span<const int64_t> sources,
                                                    double* scores) {
  if (sources.empty()) return sources;
  GARRAY_ASSIGN_OR_RETURN(auto brandes, Brandes<Count>::Create(graph));
  for (; !sources.empty(); sources = sources.subspan(1)) {
    GARRAY_ASSIGN_OR_RETURN(const bool added, brandes.Add(sources[0], scores));
    if (!added) break;
  }
  return sources;
}

// Collective. The numbers of the sources.
absl::StatusOr<std::vector<int64_t>> FindSources(const Graph& graph, std::span<const int64_t> ids) {
  std::vector<int64_t> sources(ids.size());
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(graph.team()));
  for (size_t i = 0; i < ids.size(); ++i) {
    GARRAY_ASSIGN_OR_RETURN(sources[i], graph.CollectiveFindVertex(ids[i]));
  }
  return sources;
}

absl::StatusOr<Array<double>> FindScores(const Graph& graph, std::span<const int64_t> source_ids) {
  GARRAY_ASSIGN_OR_RETURN(const std::vector<int64_t> sources, FindSources(graph, source_ids));
  GARRAY_ASSIGN_OR_RETURN(auto scores, NewProperty<double>(graph, {.name = "betweenness"}));
  GARRAY_ASSIGN_OR_RETURN(const auto rest,
                          AddSources<double>(graph, sources, scores.Local().data()));
  GARRAY_RETURN_IF_ERROR(AddSources<WideNumber>(graph, rest, scores.Local().data()).status());
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(graph.team()));
  GARRAY_RETURN_IF_ERROR(graph.team().Sync());
  return scores;
}

// Collective. One source for the verifier, which pushes along the arcs where the kernel pulls, and
// keeps the logarithms of the counts of paths.
absl::Status PushDependencies(const Graph& graph, int64_t source, std::span<double> scores) {
  struct State {
    int64_t depth = -1;
    double log_paths = 0;
    double dependency = 0;
  };
  const int64_t first = FirstVertex(graph);
  std::vector<State> states(scores.size());
  std::vector<std::vector<int64_t>> levels(1);
  if (Owns(graph, source)) {
    states[source - first].depth = 0;
    levels[0].push_back(source);
  }
  const auto offer = [&](int64_t vertex, double /*weight*/) { return states[vertex - first]; };
  for (bool more = true; more;) {
    levels.emplace_back();
    GARRAY_RETURN_IF_ERROR(AgreeOnMemory(graph.team()));
    GARRAY_RETURN_IF_ERROR(
        SendAlongArcs(graph, levels.end()[-2], offer, [&](int64_t vertex, const State& from) {
          State& to = states[vertex - first];
          if (to.depth < 0) {
            to = {from.depth + 1, from.log_paths};
            levels.back().push_back(vertex);
          } else if (to.depth == from.depth + 1) {
            const double gap = std::abs(to.log_paths - from.log_paths);
            to.log_paths = std::max(to.log_paths, from.log_paths) + std::log1p(std::exp(-gap));
          }
        }));
    GARRAY_ASSIGN_OR_RETURN(more, graph.team().AllReduce(!levels.back().empty(), Op::kOr));
  }
  for (; levels.size() > 1; levels.pop_back()) {
    for (const int64_t vertex : levels.back())
      scores[vertex - first] += states[vertex - first].dependency;
    GARRAY_RETURN_IF_ERROR(SendAlongArcs(
        graph, levels.back(), offer,
        [&](int64_t vertex, const State& after) {
          State& before = states[vertex - first];
          if (before.depth != after.depth - 1) return;
          before.dependency +=
              std::exp(before.log_paths - after.log_paths) * (1 + after.dependency);
        },
        Ways::kBackward));
  }
  return absl::OkStatus();
}

absl::Status CheckScores(const Graph& graph, std::span<const int64_t> source_ids,
                         const Array<double>& result) {
  GARRAY_ASSIGN_OR_RETURN(const std::vector<int64_t> sources, FindSources(graph, source_ids));
  GARRAY_ASSIGN_OR_RETURN(const auto claimed, OwnValues<double>::Of(graph, result));
  std::vector<double> scores(graph.LocalVertices().size(), 0);
  for (const int64_t source : sources)
    GARRAY_RETURN_IF_ERROR(PushDependencies(graph, source, scores));
  Verdict verdict(graph, "Betweenness");
  for (auto next = scores.begin(); const int64_t vertex : graph.LocalVertices()) {
    const double score = *next++;
    if (std::abs(claimed[vertex] - score) <= 1e-300) continue;  // Too small to have digits.
    verdict.RequireValue(vertex, "score", claimed[vertex], score, 1e-7);
  }
  return verdict.Agree();
}

absl::StatusOr<std::vector<int64_t>> DrawIds(const Graph& graph, int64_t count, uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<int64_t> drawn;
  DrawDistinct(0, graph.vertex_count(), count, random, drawn);
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(graph.team()));
  GARRAY_RETURN_IF_ERROR(graph.ids().CollectiveGather(drawn, drawn));
  return drawn;
}

}  // namespace
}  // namespace graph_internal

absl::StatusOr<Array<double>> Betweenness(const Graph& graph, std::span<const int64_t> source_ids) {
  return graph_internal::RunKernel(
      graph, "Betweenness", [&] { return graph_internal::FindScores(graph, source_ids); },
      absl::StrCat(source_ids.size(), " sources"));
}

absl::Status VerifyBetweenness(const Graph& graph, std::span<const int64_t> source_ids,
                               const Array<double>& scores) {
  return graph_internal::RunKernel(
      graph, "VerifyBetweenness",
      [&] { return graph_internal::CheckScores(graph, source_ids, scores); },
      absl::StrCat(source_ids.size(), " sources"));
}

absl::StatusOr<std::vector<int64_t>> SampleVertexIds(const Graph& graph, int64_t count,
                                                     uint64_t seed) {
  return graph_internal::RunKernel(
      graph, "SampleVertexIds", [&] { return graph_internal::DrawIds(graph, count, seed); },
      absl::StrCat("count ", count, ", seed ", seed),
      graph_internal::CheckArgument(count >= 0, "SampleVertexIds: count", count, "0 or more"));
}

}  // namespace garray

#include "examples/graph_driver/summary.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <set>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "examples/graph_driver/tables.h"
#include "garray/garray.h"
#include "garray/graph/bfs.h"
#include "garray/graph/graph.h"
#include "garray/graph/page_rank.h"
#include "garray/graph/triangles.h"

namespace garray::examples {
namespace {

constexpr size_t kTopCount = 5;

// Larger values come first, and among equal ones smaller ids.
template <class T>
struct Entry {
  int64_t id;
  T value;

  bool operator<(const Entry& other) const {
    return value != other.value ? value > other.value : id < other.id;
  }
};

// Collective. A line for each of the few vertices with the highest values, of which this rank has
// `own`.
template <class T>
absl::StatusOr<std::string> ListTop(const Graph& graph, std::span<const T> own) {
  const auto ids = graph.ids().Local();
  std::set<Entry<T>> best;
  for (int64_t i = 0; i < ids.size(); ++i) {
    best.insert({ids(i), own[i]});
    if (best.size() > kTopCount) best.erase(std::prev(best.end()));
  }
  GARRAY_ASSIGN_OR_RETURN(auto all, graph.team().AllGather(std::vector(best.begin(), best.end())));
  std::sort(all.begin(), all.end());
  all.resize(std::min(kTopCount, all.size()));
  std::string text;
  for (const auto& [id, value] : all) {
    GARRAY_ASSIGN_OR_RETURN(const std::string vertex, DescribeVertex(graph, id));
    absl::StrAppend(&text, "  ",
                    std::is_integral_v<T> ? absl::StrCat(value) : absl::StrFormat("%.6e", value),
                    " (vertex ", vertex, ")\n");
  }
  return text;
}

// Collective. The least, the mean and the largest of the `own` and the other ranks' degrees.
absl::StatusOr<std::string> SummarizeDegrees(const Graph& graph, const char* kind,
                                             std::span<const int64_t> own) {
  GARRAY_ASSIGN_OR_RETURN(
      const int64_t least,
      graph.team().AllReduce(own.empty() ? graph.arc_count() : std::ranges::min(own), Op::kMin));
  GARRAY_ASSIGN_OR_RETURN(const std::string top, ListTop(graph, own));
  return absl::StrFormat(
      "least %s: %d\nmean %s: %.6g\nlargest %ss:\n%s", kind, least, kind,
      static_cast<double>(graph.arc_count()) / static_cast<double>(graph.vertex_count()), kind,
      top);
}

// Collective. How far the largest share of a rank is above the mean.
absl::StatusOr<std::string> SummarizeBalance(const Graph& graph) {
  const Team& team = graph.team();
  const auto vertices = static_cast<double>(graph.distribution().LocalSize(team.rank()));
  std::array own = {vertices, static_cast<double>(graph.arc_distribution().LocalSize(team.rank())),
                    graph.Local().size() - vertices};
  std::array<double, 3> sums = {};
  GARRAY_RETURN_IF_ERROR(team.AllReduce(own, sums, Op::kSum));
  GARRAY_RETURN_IF_ERROR(team.AllReduce(own, own, Op::kMax));
  const auto excess = [&](int i) { return sums[i] == 0 ? 1 : own[i] * team.size() / sums[i]; };
  return absl::StrFormat(
      "largest share of %d ranks, over the mean: %.2f in vertices, %.2f in arcs, %.2f in ghosts\n",
      team.size(), excess(0), excess(1), excess(2));
}

// Collective. How many elements there are for which `holds` is true.
template <class T, class Predicate>
absl::StatusOr<int64_t> Count(const Array<T>& array, Predicate holds) {
  return TransformReduce(array, int64_t{0}, std::plus(),
                         [&](T value) { return int64_t{holds(value)}; });
}

}  // namespace

std::string SummarizeGraph(const Graph& graph) {
  return absl::StrCat("vertices: ", graph.vertex_count(), "\narcs: ", graph.arc_count(),
                      graph.directed() ? " (directed)\n" : " (undirected, counted both ways)\n");
}

absl::StatusOr<std::string> SummarizeDepths(const Array<int64_t>& depths) {
  const auto is_reached = [](int64_t depth) { return depth != SearchTree::kUnreachable; };
  const auto or_zero = [&](int64_t depth) { return is_reached(depth) ? depth : 0; };
  GARRAY_ASSIGN_OR_RETURN(const int64_t reached, Count(depths, is_reached));
  GARRAY_ASSIGN_OR_RETURN(const int64_t deepest,
                          TransformReduce(depths, int64_t{0}, std::ranges::max, or_zero));
  GARRAY_ASSIGN_OR_RETURN(const int64_t sum,
                          TransformReduce(depths, int64_t{0}, std::plus(), or_zero));
  return absl::StrCat("reached: ", reached, "\ndepth: ", deepest, "\nsum of depths: ", sum, "\n");
}

absl::StatusOr<std::string> SummarizeDistances(const Array<double>& distances) {
  const auto is_reached = [](double distance) { return std::isfinite(distance); };
  GARRAY_ASSIGN_OR_RETURN(const int64_t reached, Count(distances, is_reached));
  GARRAY_ASSIGN_OR_RETURN(auto finite,
                          Array<double>::Create(distances.team(), distances.distribution()));
  GARRAY_RETURN_IF_ERROR(Transform(
      distances, finite, [&](double distance) { return is_reached(distance) ? distance : 0; }));
  GARRAY_ASSIGN_OR_RETURN(const auto farthest, Max(finite));
  GARRAY_ASSIGN_OR_RETURN(const double sum, ReproducibleSum(finite));
  return absl::StrFormat("reached: %d\ngreatest distance: %.15g\nsum of distances: %.15g\n",
                         reached, farthest.value, sum);
}

absl::StatusOr<std::string> SummarizeLabels(const Graph& graph, const Array<int64_t>& labels,
                                            const char* groups) {
  using Size = Entry<int64_t>;
  const Team& team = labels.team();
  absl::flat_hash_map<int64_t, int64_t> parts;
  for (const int64_t label : labels.Local()) ++parts[label];
  absl::flat_hash_map<int64_t, int64_t> wholes;
  GARRAY_RETURN_IF_ERROR(Exchange<Size>(
      team,
      [&](Outbox<Size>& outbox) {
        for (const auto& [label, size] : parts) {
          outbox.Send(static_cast<int>(label % team.size()), {label, size});
        }
      },
      [&](int /*source*/, const Size& part) { wholes[part.id] += part.value; }));

  Size largest = {};
  for (const auto& [label, size] : wholes) largest = std::min(largest, {label, size});
  const auto first = [](const Size& a, const Size& b) { return std::min(a, b); };
  GARRAY_ASSIGN_OR_RETURN(largest, team.AllReduce(largest, first));
  GARRAY_ASSIGN_OR_RETURN(const int64_t count, team.AllReduce(std::ssize(wholes), Op::kSum));
  GARRAY_ASSIGN_OR_RETURN(const std::string label, DescribeVertex(graph, largest.id));
  return absl::StrCat(groups, ": ", count, "\nvertices in the largest: ", largest.value, " (label ",
                      label, ")\n");
}

absl::StatusOr<std::string> SummarizePageRanks(const Graph& graph, const PageRankOptions& options,
                                               const PageRanks& ranks) {
  GARRAY_ASSIGN_OR_RETURN(const std::string top, ListTop(graph, ranks.scores.Local().span()));
  std::string text = absl::StrCat("iterations: ", ranks.iterations, "\n");
  if (ranks.iterations > 0) {
    const bool unmet = options.tolerance && ranks.change > *options.tolerance;
    absl::StrAppendFormat(&text, "last change: %.3g%s\n", ranks.change,
                          unmet ? " (still above the tolerance)" : "");
  }
  return absl::StrCat(text, "top PageRanks:\n", top);
}

absl::StatusOr<std::string> SummarizeTriangles(const Graph& graph, const Triangles& triangles) {
  GARRAY_ASSIGN_OR_RETURN(const std::string top, ListTop(graph, triangles.counts.Local().span()));
  return absl::StrCat("triangles: ", triangles.total, "\nmost at one vertex:\n", top);
}

absl::StatusOr<std::string> SummarizeClustering(const Array<double>& coefficients) {
  GARRAY_ASSIGN_OR_RETURN(const double sum, ReproducibleSum(coefficients));
  return absl::StrFormat("mean clustering: %.6f\n", sum / static_cast<double>(coefficients.size()));
}

absl::StatusOr<std::string> SummarizeCores(const Array<int64_t>& cores) {
  GARRAY_ASSIGN_OR_RETURN(const auto greatest, Max(cores));
  GARRAY_ASSIGN_OR_RETURN(const int64_t count,
                          Count(cores, [&](int64_t core) { return core == greatest.value; }));
  return absl::StrCat("greatest core: ", greatest.value, "\nvertices in it: ", count, "\n");
}

absl::StatusOr<std::string> SummarizeBetweenness(const Graph& graph, const Array<double>& scores) {
  GARRAY_ASSIGN_OR_RETURN(const double sum, ReproducibleSum(scores));
  GARRAY_ASSIGN_OR_RETURN(const std::string top, ListTop(graph, scores.Local().span()));
  return absl::StrFormat("sum of betweenness: %.12g\ntop betweenness:\n%s", sum, top);
}

absl::StatusOr<std::string> SummarizeStructure(const Graph& graph) {
  const LocalGraph local = graph.Local();
  std::vector<int64_t> out;
  std::vector<int64_t> in;
  int64_t loops = 0;
  for (const LocalVertex vertex : local.Own()) {
    out.push_back(local.Degree(vertex));
    in.push_back(std::ssize(local.InNeighbors(vertex)));
    loops += std::ranges::binary_search(local.Neighbors(vertex), vertex) ? 1 : 0;
  }
  GARRAY_ASSIGN_OR_RETURN(loops, graph.team().AllReduce(loops, Op::kSum));
  GARRAY_ASSIGN_OR_RETURN(const int64_t isolated, CountIsolated(graph));
  GARRAY_ASSIGN_OR_RETURN(std::string degrees,
                          SummarizeDegrees(graph, graph.directed() ? "out-degree" : "degree", out));
  if (graph.directed()) {
    GARRAY_ASSIGN_OR_RETURN(const std::string more, SummarizeDegrees(graph, "in-degree", in));
    degrees += more;
  }
  GARRAY_ASSIGN_OR_RETURN(const std::string balance, SummarizeBalance(graph));
  return absl::StrCat("self-loops: ", loops, "\nisolated vertices: ", isolated, "\nweights: ",
                      graph.weighted() ? absl::StrFormat("%.15g to %.15g", graph.least_weight(),
                                                         graph.greatest_weight())
                                       : "none",
                      "\n", degrees, graph.team().size() > 1 ? balance : "");
}

absl::StatusOr<int64_t> CountIsolated(const Graph& graph) {
  const LocalGraph local = graph.Local();
  const int64_t own = std::ranges::count_if(local.Own(), [&](LocalVertex vertex) {
    return local.Neighbors(vertex).empty() && local.InNeighbors(vertex).empty();
  });
  return graph.team().AllReduce(own, Op::kSum);
}

}  // namespace garray::examples

// A serial model of a graph, by ids, with the textbook form of each kernel.
#ifndef TESTS_GRAPH_MODEL_H_
#define TESTS_GRAPH_MODEL_H_

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "garray/graph/builder.h"
#include "garray/graph/graph.h"

namespace garray::test {

struct GraphModel {
  struct Edge {
    int64_t source;
    int64_t target;
    std::optional<double> weight = {};
  };
  using Row = std::map<int64_t, double>;

  // Each rank adds every so-manyth edge, or the last rank adds them all.
  absl::StatusOr<Graph> Build(const Team& team, bool spread = true,
                              GraphOptions options = {}) const {
    GraphBuilder builder;
    int turn = 0;
    const auto mine = [&] {
      return (spread ? turn++ % team.size() : team.size() - 1) == team.rank();
    };
    for (const auto& [source, target, weight] : edges) {
      if (mine())
        weight ? builder.AddEdge(source, target, *weight) : builder.AddEdge(source, target);
    }
    for (const int64_t id : lone_ids) {
      if (mine()) builder.AddVertex(id);
    }
    options.directed = directed;
    return builder.Build(team, options);
  }

  std::map<int64_t, Row> Rows(bool both_ways = false) const {
    std::map<int64_t, Row> rows;
    const auto add = [&](int64_t from, int64_t to, double weight) {
      double& least = rows[from].try_emplace(to, weight).first->second;
      least = std::min(least, weight);
      rows[to];
    };
    for (const auto& [source, target, weight] : edges) {
      add(source, target, weight.value_or(1));
      if (!directed || both_ways) add(target, source, weight.value_or(1));
    }
    for (const int64_t id : lone_ids) rows[id];
    return rows;
  }

  // Dijkstra's algorithm. Vertices that it does not reach are left out.
  static Row Distances(const std::map<int64_t, Row>& rows, int64_t source, bool weighted) {
    Row done;
    for (std::set<std::pair<double, int64_t>> open = {{0, source}}; !open.empty();) {
      const auto [distance, id] = open.extract(open.begin()).value();
      if (!done.emplace(id, distance).second) continue;
      for (const auto& [far, weight] : rows.at(id)) {
        if (!done.contains(far)) open.emplace(distance + (weighted ? weight : 1), far);
      }
    }
    return done;
  }

  std::map<int64_t, int64_t> Components() const {
    const std::map<int64_t, Row> rows = Rows(/*both_ways=*/true);
    std::map<int64_t, int64_t> labels;
    for (const auto& [id, row] : rows) {
      if (labels.contains(id)) continue;
      for (const auto& [member, depth] : Distances(rows, id, false)) labels[member] = id;
    }
    return labels;
  }

  Row PageRank(int iterations, double damping) const {
    const std::map<int64_t, Row> rows = Rows();
    const auto count = static_cast<double>(rows.size());
    Row scores;
    for (const auto& [id, row] : rows) scores[id] = 1 / count;
    for (int i = 0; i < iterations; ++i) {
      Row pulled;
      double dangling = 0;
      for (const auto& [id, row] : rows) {
        if (row.empty()) dangling += scores[id];
        for (const auto& arc : row)
          pulled[arc.first] += scores[id] / static_cast<double>(row.size());
      }
      for (auto& [id, score] : scores) {
        score = ((1 - damping) / count) + (damping * (pulled[id] + (dangling / count)));
      }
    }
    return scores;
  }

  // Each vertex's neighbours either way, without itself.
  std::map<int64_t, std::set<int64_t>> Simple() const {
    std::map<int64_t, std::set<int64_t>> simple;
    for (const auto& [id, row] : Rows(/*both_ways=*/true)) {
      for (const auto& arc : row) simple[id].insert(arc.first);
      simple[id].erase(id);
    }
    return simple;
  }

  // For each vertex, the ordered pairs of its neighbours that an arc joins.
  std::map<int64_t, int64_t> ClosedPairs(bool both_ways) const {
    const std::map<int64_t, Row> rows = Rows(both_ways);
    std::map<int64_t, int64_t> pairs;
    for (const auto& [id, around] : Simple()) {
      pairs[id] = 0;
      for (const int64_t one : around) {
        for (const auto& arc : rows.at(one))
          pairs[id] += arc.first != one && around.contains(arc.first) ? 1 : 0;
      }
    }
    return pairs;
  }

  std::map<int64_t, int64_t> Cores() const {
    std::map<int64_t, int64_t> cores;
    int64_t core = 0;
    for (auto left = Simple(); !left.empty();) {
      const auto least =
          std::ranges::min_element(left, {}, [](const auto& each) { return each.second.size(); });
      cores[least->first] = core = std::max(core, std::ssize(least->second));
      for (const int64_t far : least->second) left[far].erase(least->first);
      left.erase(least);
    }
    return cores;
  }

  std::map<int64_t, int64_t> StrongLabels() const {
    const std::map<int64_t, Row> rows = Rows();
    std::map<int64_t, Row> reversed;
    for (const auto& [id, row] : rows) {
      reversed[id];
      for (const auto& arc : row) reversed[arc.first][id] = 1;
    }
    std::map<int64_t, int64_t> labels;
    for (const auto& [id, row] : rows) {
      if (labels.contains(id)) continue;
      const Row behind = Distances(reversed, id, false);
      for (const auto& ahead : Distances(rows, id, false)) {
        if (behind.contains(ahead.first)) labels[ahead.first] = id;
      }
    }
    return labels;
  }

  std::map<int64_t, int64_t> PropagateLabels(int iterations) const {
    const std::map<int64_t, Row> rows = Rows();
    std::map<int64_t, int64_t> labels;
    for (const auto& [id, row] : rows) labels[id] = id;
    for (int i = 0; i < iterations; ++i) {
      std::map<int64_t, std::map<int64_t, int>> votes;
      for (const auto& [id, row] : rows) {
        for (const auto& [far, weight] : row) {
          if (far == id) continue;
          ++votes[id][labels[far]];
          ++votes[far][labels[id]];
        }
      }
      for (const auto& [id, counts] : votes) {
        labels[id] = std::ranges::max_element(counts, {}, [](const auto& each) {
                       return each.second;
                     })->first;
      }
    }
    return labels;
  }

  // Brandes's dependencies on one source.
  Row Dependencies(int64_t source) const {
    const std::map<int64_t, Row> rows = Rows();
    const Row depths = Distances(rows, source, false);
    std::vector<std::pair<int64_t, int64_t>> steps;  // The arcs that lead one deeper.
    for (const auto& [id, depth] : depths) {
      for (const auto& arc : rows.at(id)) {
        if (depths.at(arc.first) == depth + 1) steps.emplace_back(id, arc.first);
      }
    }
    std::ranges::sort(steps, {}, [&](const auto& step) { return depths.at(step.first); });
    Row paths = {{source, 1}};
    for (const auto& [from, to] : steps) paths[to] += paths[from];
    std::ranges::reverse(steps);
    Row scores;
    for (const auto& [from, to] : steps) scores[from] += paths[from] / paths[to] * (1 + scores[to]);
    scores[source] = 0;
    return scores;
  }

  bool directed = true;
  std::vector<Edge> edges = {};
  std::vector<int64_t> lone_ids = {};
};

}  // namespace garray::test

#endif  // TESTS_GRAPH_MODEL_H_

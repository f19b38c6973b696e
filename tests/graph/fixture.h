// The sample graphs, and the suite that runs on them.
#ifndef TESTS_GRAPH_FIXTURE_H_
#define TESTS_GRAPH_FIXTURE_H_

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/graph_options.h"
#include "tests/graph/model.h"
#include "tests/model.h"
#include "tests/mpi_test.h"

namespace garray::test {

inline constexpr int64_t kLargestId = std::numeric_limits<int64_t>::max();

inline GraphModel RandomGraph(int seed, int vertices, int edges, bool directed,
                              double weight_unit) {
  Random random(seed);
  const std::vector<int64_t> ids = random.Values(vertices, 0, seed % 2 == 0 ? kLargestId : 5000);
  GraphModel model = {.directed = directed, .lone_ids = {ids[0], 0, kLargestId}};
  for (int i = 0; i < edges; ++i) {
    // The first ids are hubs.
    model.edges.push_back(
        {ids[random.Below(1 + random.Below(vertices))], ids[random.Below(vertices)]});
    if (weight_unit > 0 && i % 7 != 0) model.edges.back().weight = random.Below(30) * weight_unit;
  }
  return model;
}

inline std::map<std::string, GraphModel> Samples() {
  std::map<std::string, GraphModel> samples = {
      {"one vertex", {.lone_ids = {7}}},
      {"one self-loop", {.directed = false, .edges = {{3, 3}, {3, 3, 0.5}}}},
      {"no edges", {.lone_ids = {9, 4, 4, 1}}},
      {"zero cycle", {.edges = {{1, 2, 0}, {2, 3, 0}, {3, 1, 0}, {3, 4, 2}, {5, 4, 0}}}},
      {"far-apart weights", {.edges = {{1, 2, 1e300}, {1, 3, 1e-300}, {3, 4, 1e-300}, {2, 5, 1}}}},
      {"sparse", RandomGraph(1, 300, 280, true, 0.1)},
      {"sparse undirected", RandomGraph(2, 300, 170, false, 0)},
      {"dense", RandomGraph(3, 200, 3000, true, 0)},
      {"dense undirected", RandomGraph(4, 200, 3000, false, 1)},
  };
  for (int64_t i = 0; i < 60; ++i) {
    samples["path"].edges.push_back({i, i + 1, 1.5});
    samples["scattered path"].edges.push_back({i * 37 % 61, (i + 1) * 37 % 61});
    samples["star"].edges.push_back({0, i + 1});
    samples["sink"].edges.push_back({i, 60});
    // Triangles, each with an arc to the next.
    samples["chain of cycles"].edges.push_back(
        {i * 37 % 61, (i % 3 == 2 ? i - 2 : i + 1) * 37 % 61});
    if (i % 3 == 2) samples["chain of cycles"].edges.push_back({i * 37 % 61, (i + 1) * 37 % 61});
  }
  return samples;
}

class Graphs : public TeamTest {
 protected:
  // Calls `check(model, graph, ids)`. Every third graph is scattered, so its ids do not ascend.
  template <class Check>
  void ForEachSample(Check check) {
    for (int turn = 0; const auto& [name, model] : Samples()) {
      SCOPED_TRACE(name);
      const bool scatters = ++turn % 3 == GetParam() % 3;
      ASSERT_OK_AND_ASSIGN(const Graph graph,
                           model.Build(team(), turn % 2 == 0,
                                       {.placement = scatters ? VertexPlacement::kScattered
                                                              : VertexPlacement::kById}));
      check(model, graph, Snapshot(graph.ids()));
    }
  }

  // The values of a map by id, in the order of the vertices. A missing one is 0.
  template <class T>
  static std::vector<T> InOrder(std::map<int64_t, T> by_id, const std::vector<int64_t>& ids) {
    std::vector<T> values(ids.size());
    std::ranges::transform(ids, values.begin(), [&](int64_t id) { return by_id[id]; });
    return values;
  }

  static int64_t SourceOf(const GraphModel& model) {
    return model.edges.empty() ? model.lone_ids[0] : model.edges[0].source;
  }

  // Sets an element, as a fault would.
  template <class T>
  void Corrupt(Array<T>& array, int64_t vertex, T value) {
    ASSERT_OK(team().Sync());
    if (rank() == 0) array.Put(vertex, value);
    ASSERT_OK(team().Sync());
  }
};

}  // namespace garray::test

#endif  // TESTS_GRAPH_FIXTURE_H_

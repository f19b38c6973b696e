// Repeated arcs, placements, names, and graphs that are made from others.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "garray/garray.h"
#include "garray/graph/builder.h"
#include "garray/graph/graph.h"
#include "garray/graph/graph_options.h"
#include "garray/graph/local_graph.h"
#include "garray/graph/local_vertex.h"
#include "garray/graph/transforms.h"
#include "garray/graph/vertex_names.h"
#include "tests/graph/fixture.h"
#include "tests/graph/model.h"
#include "tests/model.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

using ArcMap = std::map<std::pair<int64_t, int64_t>, double>;

// Collective. All arcs, by the ids of their ends.
ArcMap AllArcs(const Graph& graph) {
  struct Arc {
    int64_t source;
    int64_t target;
    double weight;
  };
  const std::vector<int64_t> ids = Snapshot(graph.ids());
  std::vector<Arc> own;
  for (const int64_t vertex : graph.LocalVertices()) {
    for (size_t i = 0; const int64_t far : graph.Neighbors(vertex))
      own.push_back({ids[vertex], ids[far], graph.Weights(vertex)[i++]});
  }
  own = graph.team().AllGather(own).value();
  ArcMap arcs;
  for (const Arc& arc : own) arcs[{arc.source, arc.target}] = arc.weight;
  return arcs;
}

TEST_P(Graphs, RepeatedArcsTakeTheChosenWeight) {
  GraphModel model = {.edges = {{1, 2, 5}, {1, 2}, {2, 1, 2}, {3, 3, 4}, {3, 3, 0.5}}};
  const auto arcs = [&](RepeatedArcs repeats) {
    return AllArcs(model.Build(team(), true, {.repeats = repeats}).value());
  };
  EXPECT_EQ(arcs(RepeatedArcs::kGreatest), (ArcMap{{{1, 2}, 5}, {{2, 1}, 2}, {{3, 3}, 4}}));
  EXPECT_EQ(arcs(RepeatedArcs::kSum), (ArcMap{{{1, 2}, 6}, {{2, 1}, 2}, {{3, 3}, 4.5}}));
  model.directed = false;
  EXPECT_EQ(arcs(RepeatedArcs::kLeast), (ArcMap{{{1, 2}, 1}, {{2, 1}, 1}, {{3, 3}, 0.5}}));
  EXPECT_EQ(arcs(RepeatedArcs::kSum), (ArcMap{{{1, 2}, 8}, {{2, 1}, 8}, {{3, 3}, 4.5}}));
  model.edges = {{1, 2}, {2, 1}, {1, 1}};
  EXPECT_EQ(arcs(RepeatedArcs::kSum), (ArcMap{{{1, 1}, 1}, {{1, 2}, 2}, {{2, 1}, 2}}));
  model.edges = {{1, 2, 1e308}, {2, 1, 1e308}};
  EXPECT_ERROR(model.Build(team(), true, {.repeats = RepeatedArcs::kSum}), kOutOfRange,
               "add up beyond");
}

TEST_P(Graphs, ScatteringBalancesIdsThatAreSortedByDegree) {
  constexpr int64_t kVertices = 3000;
  GraphModel model;
  for (int64_t id = 1; id < kVertices; ++id) {
    for (int64_t k = 1; k <= 4; ++k) model.edges.push_back({id, id * k * k / 200});
  }
  const auto most_over_mean = [&](VertexPlacement placement) {
    const Graph graph = model.Build(team(), true, {.placement = placement}).value();
    const int64_t most = team().AllReduce(graph.distribution().LocalSize(rank()), Op::kMax).value();
    return static_cast<double>(most * ranks()) / kVertices;
  };
  EXPECT_LT(most_over_mean(VertexPlacement::kScattered), 1.2);
  if (ranks() > 1) EXPECT_GT(most_over_mean(VertexPlacement::kById), 1.6);
}

TEST_P(Graphs, NamesGetIdsInTheirOrder) {
  std::vector<std::string> names = {
      "007", "7", "Zoë", std::string("a\0b", 3), "a", "a b", std::string(8192, 'x')};
  for (int i = 0; i < 300; ++i)
    names.push_back(absl::StrCat(std::string(i % 2 == 0 ? 300 : 1, 'p'), i));
  GraphBuilder builder;
  for (size_t i = rank(); i + 2 < names.size(); i += ranks())
    builder.AddEdge(names[i], names[i + 1], static_cast<double>(i));
  if (rank() == last()) builder.AddVertex(names.back());
  ASSERT_OK_AND_ASSIGN(const Graph graph,
                       builder.Build(team(), {.placement = VertexPlacement::kScattered}));
  const VertexNames& table = *graph.vertex_names();
  ASSERT_OK_AND_ASSIGN(const std::vector<int64_t> ids, table.Ids(names));
  EXPECT_EQ(table.Names(ids).value(), names);
  ArcMap expected;
  for (size_t i = 0; i + 2 < names.size(); ++i)
    expected[{ids[i], ids[i + 1]}] = static_cast<double>(i);
  EXPECT_EQ(AllArcs(graph), expected);
  std::ranges::sort(names);
  EXPECT_TRUE(table.size() == std::ssize(names) && graph.vertex_count() == table.size());
  for (const int64_t id : {0, 150, 306})
    EXPECT_TRUE(table.Name(id).value() == names[id] && table.Id(names[id]).value() == id);
  EXPECT_ERROR(table.Id("zz"), kNotFound, "no vertex is named \"zz\"");
  EXPECT_ERROR(table.Name(307), kOutOfRange, "id 307");
  EXPECT_EQ(Reverse(graph).value().vertex_names(), &table);
}

TEST_P(Graphs, BadNamesFailOnEveryRank) {
  const auto build = [&](auto add) {
    GraphBuilder builder;
    if (rank() == 0) builder.AddEdge("a", "b");
    if (rank() == last()) add(builder);
    return builder.Build(team());
  };
  EXPECT_ERROR(build([](GraphBuilder& b) { b.AddEdge(0, 1); }), kInvalidArgument,
               "names and others ids");
  EXPECT_ERROR(build([](GraphBuilder& b) { b.AddVertex(1), b.AddVertex("c"); }), kInvalidArgument,
               "names and others ids");
  EXPECT_ERROR(build([](GraphBuilder& b) { b.AddEdge("c", ""); }), kInvalidArgument, "has 0 bytes");
  EXPECT_ERROR(build([](GraphBuilder& b) { b.AddVertex(std::string(8193, 'x')); }),
               kInvalidArgument, "8193 bytes");
  EXPECT_ERROR(build([](GraphBuilder& b) { b.AddEdge("c", "d", std::nan("")); }), kInvalidArgument,
               "from \"c\" to \"d\"");
}

TEST_P(Graphs, TransformsMatchTheModel) {
  for (const char* name : {"sparse", "dense undirected", "one self-loop"}) {
    SCOPED_TRACE(name);
    ASSERT_OK_AND_ASSIGN(const Graph graph, Samples()[name].Build(team()));
    const LocalGraph local = graph.Local();
    const ArcMap arcs = AllArcs(graph);
    ArcMap reversed, both, odd, light, plain;
    for (const auto& [ends, weight] : arcs) {
      const auto [source, target] = ends;
      reversed[{target, source}] = weight;
      for (const auto& each : {ends, {target, source}}) both[each] = std::max(both[each], weight);
      if (source % 2 == 1 && target % 2 == 1) odd[ends] = weight;
      if (weight < 2) light[ends] = weight;
      plain[ends] = 1;
    }
    EXPECT_EQ(AllArcs(Reverse(graph).value()), reversed);
    ASSERT_OK_AND_ASSIGN(const Graph undirected,
                         Symmetrize(graph, RepeatedArcs::kGreatest, {.name = "both"}));
    EXPECT_TRUE(AllArcs(undirected) == both && !undirected.directed() &&
                undirected.name() == "both");
    ASSERT_OK_AND_ASSIGN(const Graph part, SubgraphOfVertices(graph, [&](LocalVertex v) {
                           return local.Id(v) % 2 == 1;
                         }));
    EXPECT_EQ(AllArcs(part), odd);
    EXPECT_EQ(part.vertex_count(),
              std::ranges::count_if(Snapshot(graph.ids()), [](int64_t id) { return id % 2 == 1; }));
    ASSERT_OK_AND_ASSIGN(const Graph thin,
                         SubgraphOfArcs(graph, [](LocalVertex /*from*/, LocalVertex /*to*/,
                                                  double weight) { return weight < 2; }));
    EXPECT_TRUE(AllArcs(thin) == light && thin.vertex_count() == graph.vertex_count());
    ASSERT_OK_AND_ASSIGN(
        const Graph moved,
        Rebuild(graph, {.weighted = false, .placement = VertexPlacement::kScattered}));
    EXPECT_TRUE(AllArcs(moved) == plain && !moved.weighted() &&
                moved.placement() == VertexPlacement::kScattered);
  }
}

}  // namespace
}  // namespace garray::test

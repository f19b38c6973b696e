#include "garray/graph/graph.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "garray/graph/bfs.h"
#include "garray/graph/builder.h"
#include "garray/graph/components.h"
#include "garray/graph/internal/kernels/delta_stepping.h"
#include "garray/graph/kronecker.h"
#include "garray/graph/page_rank.h"
#include "garray/graph/shortest_paths.h"
#include "tests/graph/fixture.h"
#include "tests/graph/model.h"
#include "tests/model.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Two depots, 0 and `stops`, with dear arcs to every stop, and a chain of stops whose cheap arcs
// cost `step(i)`. A `stride` that is prime to `stops` scatters the chain over the ranks.
GraphModel Depots(int64_t stops, int64_t stride, double (*step)(int64_t)) {
  GraphModel model;
  double along = 0;
  for (int64_t i = stops - 1; i > 0; --i) {
    along += step(stops - i);
    const int64_t stop = i * stride % stops;
    model.edges.push_back({0, stop, 2 * along});
    model.edges.push_back({stops, stop, 3 * along});
    if (i > 1) model.edges.push_back({stop, (i - 1) * stride % stops, step(stops - i)});
  }
  return model;
}

ON_ALL_NODE_LAYOUTS(Graphs);

TEST_P(Graphs, RowsMatchTheModel) {
  ForEachSample([&](const GraphModel& model, const Graph& graph, const std::vector<int64_t>& ids) {
    const auto rows = model.Rows();
    std::vector<int64_t> expected_ids;
    std::map<int64_t, std::vector<int64_t>> sources;
    int64_t arcs = 0;
    for (const auto& [id, row] : rows) {
      expected_ids.push_back(id);
      arcs += std::ssize(row);
      for (const auto& [target, weight] : row) sources[target].push_back(id);
    }
    ASSERT_TRUE(std::ranges::is_permutation(ids, expected_ids));
    EXPECT_TRUE(ids == expected_ids || graph.placement() == VertexPlacement::kScattered);
    EXPECT_EQ(graph.arc_count(), arcs);
    EXPECT_EQ(graph.CollectiveFindVertex(ids.back()).value(), graph.vertex_count() - 1);
    for (const int64_t vertex : graph.LocalVertices()) {
      std::vector<std::pair<int64_t, double>> out;
      for (int i = 0; const int64_t far : graph.Neighbors(vertex)) {
        out.emplace_back(ids[far], graph.Weights(vertex)[i++]);
      }
      EXPECT_TRUE(std::ranges::is_sorted(graph.Neighbors(vertex)) &&
                  std::ranges::is_sorted(graph.InNeighbors(vertex)));
      std::ranges::sort(out);
      const GraphModel::Row& row = rows.at(ids[vertex]);
      EXPECT_EQ(out, decltype(out)(row.begin(), row.end()));
      std::vector<int64_t> in;
      for (const int64_t far : graph.InNeighbors(vertex)) in.push_back(ids[far]);
      std::ranges::sort(in);
      EXPECT_EQ(in, sources[ids[vertex]]);
    }
  });
}

TEST_P(Graphs, SearchesMatchTheModel) {
  ForEachSample([&](const GraphModel& model, const Graph& graph, const std::vector<int64_t>& ids) {
    const int64_t source = SourceOf(model);
    ASSERT_OK_AND_ASSIGN(const SearchTree tree, BreadthFirstSearch(graph, source));
    ASSERT_OK(VerifyBreadthFirstSearch(graph, source, tree));
    const auto rows = model.Rows();
    GraphModel::Row expected = GraphModel::Distances(rows, source, false);
    const std::vector<int64_t> depths = Snapshot(tree.depths);
    const std::vector<int64_t> parents = Snapshot(tree.parents);
    for (size_t v = 0; v < ids.size(); ++v) {
      const bool reached = expected.contains(ids[v]);
      EXPECT_EQ(depths[v],
                reached ? static_cast<int64_t>(expected[ids[v]]) : SearchTree::kUnreachable);
      if (!reached || ids[v] == source) {
        EXPECT_EQ(parents[v], reached ? static_cast<int64_t>(v) : SearchTree::kNoParent);
      } else {
        EXPECT_TRUE(depths.at(parents[v]) == depths[v] - 1 &&
                    rows.at(ids[parents[v]]).contains(ids[v]));
      }
    }
  });
}

TEST_P(Graphs, ShortestPathsMatchTheModelAtAnyDelta) {
  ForEachSample([&](const GraphModel& model, const Graph& graph, const std::vector<int64_t>& ids) {
    const int64_t source = SourceOf(model);
    GraphModel::Row reached = GraphModel::Distances(model.Rows(), source, true);
    std::vector<double> expected;
    expected.reserve(ids.size());
    for (const int64_t id : ids) expected.push_back(reached.contains(id) ? reached[id] : kInfinity);
    for (const ShortestPathsOptions options : {ShortestPathsOptions{}, {1e-9}, {kInfinity}}) {
      ASSERT_OK_AND_ASSIGN(const Array<double> distances, ShortestPaths(graph, source, options));
      EXPECT_EQ(Snapshot(distances), expected);
      if (!options.delta) ASSERT_OK(VerifyShortestPaths(graph, source, distances));
    }
  });
}

// Plain delta-stepping relaxes each stop once for every stop before it: 500 times on average.
TEST_P(Graphs, ShortestPathsTakeLinearWork) {
  constexpr int64_t kStops = 1000;
  const auto even = [](int64_t /*i*/) { return 1.0; };
  const auto rising = [](int64_t i) { return std::pow(1.01, i); };
  // Every stop offers a hub a better distance than the last, and the hub has as many arcs.
  GraphModel hub = Depots(kStops, 1, even);
  for (int64_t i = 1; i < kStops; ++i) {
    hub.edges.push_back({i, 2 * kStops, 2.0 * static_cast<double>(i)});
    hub.edges.push_back({2 * kStops, (2 * kStops) + i, 5000});
  }
  for (const auto& [model, delta] : std::vector<std::pair<GraphModel, std::optional<double>>>{
           {Depots(kStops, 1, even), {}},
           {Depots(kStops, 617, even), {}},
           {Depots(kStops, 1, rising), kInfinity},
           {hub, {}}}) {
    ASSERT_OK_AND_ASSIGN(const Graph graph, model.Build(team()));
    ASSERT_OK_AND_ASSIGN(auto distances,
                         Array<double>::Create(team(), graph.distribution(), {.fill = kInfinity}));
    ASSERT_OK_AND_ASSIGN(const int64_t work, graph_internal::DeltaStep(graph, 0, delta, distances));
    // A rank may risk some work in each round, and there may be a round for each stop.
    EXPECT_LT(work, (10 * (graph.vertex_count() + graph.arc_count())) + (32 * kStops));
    GraphModel::Row reached = GraphModel::Distances(model.Rows(), 0, true);
    reached[kStops] = kInfinity;
    const auto expected = std::views::values(reached);
    EXPECT_TRUE(std::ranges::equal(Snapshot(distances), expected));
  }
}

TEST_P(Graphs, ComponentsMatchTheModel) {
  ForEachSample([&](const GraphModel& model, const Graph& graph, const auto& ids) {
    ASSERT_OK_AND_ASSIGN(const Array<int64_t> labels, ConnectedComponents(graph));
    ASSERT_OK(VerifyConnectedComponents(graph, labels));
    EXPECT_EQ(Snapshot(labels), InOrder(model.Components(), ids));
  });
}

TEST_P(Graphs, PageRankMatchesTheModel) {
  const PageRankOptions options = {.damping = 0.7, .iterations = 4};
  ForEachSample([&](const GraphModel& model, const Graph& graph, const auto& ids) {
    ASSERT_OK_AND_ASSIGN(const PageRanks ranks, PageRank(graph, options));
    ASSERT_OK(VerifyPageRank(graph, options, ranks));
    EXPECT_EQ(ranks.iterations, 4);
    const std::vector<double> scores = Snapshot(ranks.scores);
    for (int v = 0; const double score : InOrder(model.PageRank(4, 0.7), ids)) {
      EXPECT_NEAR(scores[v++], score, 1e-14);
    }
  });
}

// It has several tiles each way, with long rows, empty ones, and arcs at the tiles' edges.
TEST_P(Graphs, PageRankIsRightOnAGraphBeyondTheCache) {
  const int64_t vertices = (int64_t{1} << 16) * (ranks() + 1);
  GraphBuilder builder;
  for (int64_t vertex = rank(); vertex < vertices; vertex += ranks()) {
    builder.AddEdge(vertex, vertex * vertex % vertices);
    if (vertex % 3 == 0) builder.AddEdge(vertex, vertices - 1 - (vertex % 7));
  }
  ASSERT_OK_AND_ASSIGN(const Graph graph, builder.Build(team()));
  const PageRankOptions options = {.iterations = 2};
  ASSERT_OK_AND_ASSIGN(const PageRanks second, PageRank(graph, options));
  ASSERT_OK(VerifyPageRank(graph, options, second));
  ASSERT_OK_AND_ASSIGN(const PageRanks first, PageRank(graph, {.iterations = 1}));
  const auto before = first.scores.Local().span();
  double change = 0;
  for (size_t i = 0; const double score : second.scores.Local().span()) {
    change += std::abs(score - before[i++]);
  }
  EXPECT_NEAR(second.change, team().AllReduce(change, Op::kSum).value(), 1e-9);
}

TEST_P(Graphs, PageRankStopsAtTheFirstIterationWithinTheTolerance) {
  ASSERT_OK_AND_ASSIGN(const Graph graph, Samples()["sparse"].Build(team()));
  ASSERT_OK_AND_ASSIGN(const PageRanks settled, PageRank(graph, {.tolerance = 1e-3}));
  ASSERT_OK_AND_ASSIGN(const PageRanks earlier,
                       PageRank(graph, {.iterations = settled.iterations - 1}));
  EXPECT_LE(settled.change, 1e-3);
  EXPECT_GT(earlier.change, 1e-3);
}

TEST_P(Graphs, AnEmptyGraphHasEmptyResults) {
  ASSERT_OK_AND_ASSIGN(const Graph graph, GraphModel().Build(team()));
  EXPECT_EQ(graph.vertex_count(), 0);
  EXPECT_EQ(ConnectedComponents(graph).value().size(), 0);
  EXPECT_EQ(PageRank(graph).value().scores.size(), 0);
  EXPECT_ERROR(BreadthFirstSearch(graph, 0), kNotFound, "no vertex with id 0");
}

TEST_P(Graphs, VerifiersRejectWrongResults) {
  // Two components: 0 to 4, and 5 with 6.
  const GraphModel model = {
      .edges = {{0, 1, 1}, {1, 2, 1}, {0, 2, 5}, {2, 3, 0}, {3, 4, 0}, {4, 3, 0}, {5, 6}}};
  ASSERT_OK_AND_ASSIGN(const Graph graph, model.Build(team()));
  for (const auto& [vertex, depth, parent] : std::vector<std::tuple<int, int64_t, int64_t>>{
           {2, 2, 1},
           {4, 2, 2},
           {4, 3, 1},
           {0, 0, 1},
           {6, 1, 5},
           {4, SearchTree::kUnreachable, SearchTree::kNoParent}}) {
    ASSERT_OK_AND_ASSIGN(SearchTree tree, BreadthFirstSearch(graph, 0));
    Corrupt(tree.depths, vertex, depth);
    Corrupt(tree.parents, vertex, parent);
    EXPECT_ERROR(VerifyBreadthFirstSearch(graph, 0, tree), kDataLoss, "the vertex with id");
  }
  // Too short on a cycle of no weight, where each vertex vouches for the other; too long;
  // unreached.
  for (const auto& [first, last, distance] : std::vector<std::tuple<int, int, double>>{
           {3, 4, 1}, {2, 4, 5}, {6, 6, 1}, {4, 4, std::nan("")}}) {
    ASSERT_OK_AND_ASSIGN(Array<double> distances, ShortestPaths(graph, 0));
    for (int vertex = first; vertex <= last; ++vertex) Corrupt(distances, vertex, distance);
    EXPECT_ERROR(VerifyShortestPaths(graph, 0, distances), kDataLoss, "has distance");
  }
  for (const auto& [first, last, label] :
       std::vector<std::tuple<int, int, int64_t>>{{5, 6, 0}, {5, 6, 6}, {3, 4, 3}}) {
    ASSERT_OK_AND_ASSIGN(Array<int64_t> labels, ConnectedComponents(graph));
    for (int vertex = first; vertex <= last; ++vertex) Corrupt(labels, vertex, label);
    EXPECT_ERROR(VerifyConnectedComponents(graph, labels), kDataLoss, "label");
  }
  ASSERT_OK_AND_ASSIGN(PageRanks ranks, PageRank(graph));
  Corrupt(ranks.scores, 6, ranks.scores.Get(6) * 1.0001);
  EXPECT_ERROR(VerifyPageRank(graph, {}, ranks), kDataLoss, "id 6 has score");

  // The sum of the weights overflows.
  ASSERT_OK_AND_ASSIGN(const Graph huge,
                       GraphModel{.edges = {{0, 1, 1e308}, {1, 2, 1e308}}}.Build(team()));
  ASSERT_OK_AND_ASSIGN(auto distances,
                       Array<double>::Create(team(), huge.distribution(), {.fill = kInfinity}));
  Corrupt(distances, 0, 0.0);
  Corrupt(distances, 1, 1e308);
  EXPECT_ERROR(VerifyShortestPaths(huge, 0, distances), kDataLoss, "but a path leads to it");
}

TEST_P(Graphs, VerifyPageRankChecksWhenTheIterationsStopped) {
  ASSERT_OK_AND_ASSIGN(const Graph graph, Samples()["sparse"].Build(team()));
  const PageRankOptions loose = {.tolerance = 0.05};
  ASSERT_OK_AND_ASSIGN(PageRanks none, PageRank(graph, {.iterations = 0}));
  ASSERT_OK(VerifyPageRank(graph, {.iterations = 0}, none));
  EXPECT_ERROR(VerifyPageRank(graph, {}, none), kDataLoss,
               "0 iterations, but the options ask for 20");
  EXPECT_ERROR(VerifyPageRank(graph, loose, none), kDataLoss, "it has 0 iterations");
  EXPECT_ERROR(VerifyPageRank(graph, {.damping = 2}, none), kInvalidArgument, "damping is 2");
  none.iterations = -1;
  EXPECT_ERROR(VerifyPageRank(graph, {.iterations = 0}, none), kDataLoss, "it has -1 iterations");

  ASSERT_OK_AND_ASSIGN(const PageRanks settled, PageRank(graph, loose));
  ASSERT_OK(VerifyPageRank(graph, loose, settled));
  EXPECT_ERROR(VerifyPageRank(graph, {.iterations = 1}, settled), kDataLoss, "ask for 1");
  ASSERT_OK_AND_ASSIGN(const PageRanks late,
                       PageRank(graph, {.iterations = settled.iterations + 1}));
  EXPECT_ERROR(VerifyPageRank(graph, loose, late), kDataLoss, "within the tolerance after");
  ASSERT_OK_AND_ASSIGN(PageRanks early, PageRank(graph, {.iterations = 1}));
  EXPECT_ERROR(VerifyPageRank(graph, loose, early), kDataLoss, "it has 1 iterations");
  early.change = 0;
  EXPECT_ERROR(VerifyPageRank(graph, loose, early), kDataLoss, "its last change is given as 0");
}

TEST_P(Graphs, RanksMustPassOneGraphAndOneResult) {
  if (ranks() == 1) return;
  ASSERT_OK_AND_ASSIGN(const Graph one, GraphModel{.edges = {{0, 1}, {2, 3}}}.Build(team()));
  ASSERT_OK_AND_ASSIGN(const Graph other, GraphModel{.edges = {{0, 3}, {2, 1}}}.Build(team()));
  ASSERT_OK_AND_ASSIGN(const SearchTree tree, BreadthFirstSearch(one, 0));
  ASSERT_OK_AND_ASSIGN(const Array<double> distances, ShortestPaths(one, 0));
  ASSERT_OK_AND_ASSIGN(const Array<int64_t> labels, ConnectedComponents(one));
  ASSERT_OK_AND_ASSIGN(const PageRanks scores, PageRank(one));
  const Graph& mixed = rank() == 0 ? one : other;
  for (const absl::Status& status :
       {mixed.CollectiveFindVertex(0).status(), BreadthFirstSearch(mixed, 0).status(),
        ShortestPaths(mixed, 0).status(), ConnectedComponents(mixed).status(),
        PageRank(mixed).status(), VerifyBreadthFirstSearch(mixed, 0, tree),
        VerifyShortestPaths(mixed, 0, distances), VerifyConnectedComponents(mixed, labels),
        VerifyPageRank(mixed, {}, scores)}) {
    EXPECT_ERROR(status, kInvalidArgument, "rank 0 passed graph ");
  }
  ASSERT_OK_AND_ASSIGN(const Array<int64_t> again, ConnectedComponents(one));
  EXPECT_ERROR(VerifyConnectedComponents(one, rank() == 0 ? labels : again), kInvalidArgument,
               "different arguments");
  EXPECT_ERROR(VerifyPageRank(one, {.iterations = 20 + rank()}, scores), kInvalidArgument,
               "different arguments");
}

// NOLINTBEGIN(bugprone-use-after-move)
TEST_P(Graphs, AMovedFromHandleEndsTheJobWithAMessage) {
  GraphBuilder builder;
  builder.AddEdge(1, 2);
  GraphBuilder taker = std::move(builder);
  ASSERT_OK_AND_ASSIGN(Graph graph, taker.Build(team()));
  const Graph owner = std::move(graph);
  if (ranks() > 1) return;
  const char* const of_builder = "a GraphBuilder was used after it was moved from";
  EXPECT_DEATH(builder.AddEdge(1, 2), of_builder);
  EXPECT_DEATH(builder.AddVertex(1), of_builder);
  EXPECT_DEATH(builder.Build(team()).IgnoreError(), of_builder);
  const char* const of_graph = "was used after it was moved from";
  EXPECT_DEATH(graph.vertex_count(), of_graph);
  EXPECT_DEATH(graph.Neighbors(0), of_graph);
  EXPECT_DEATH(PageRank(graph).IgnoreError(), of_graph);
}
// NOLINTEND(bugprone-use-after-move)

TEST_P(Graphs, MistakesFailOnEveryRank) {
  const auto build = [&](GraphModel::Edge edge) {
    return GraphModel{.edges = {{1, 2}, edge}}.Build(team());
  };
  EXPECT_ERROR(build({-4, 2}), kInvalidArgument, "-4");
  EXPECT_ERROR(build({1, 3, kInfinity}), kInvalidArgument, "weight");
  ASSERT_OK_AND_ASSIGN(const Graph negative, build({2, 3, -0.5}));
  EXPECT_ERROR(ShortestPaths(negative, 1), kInvalidArgument, "negative weight -0.5");
  ASSERT_OK_AND_ASSIGN(const Graph huge,
                       GraphModel{.edges = {{1, 2, 1e308}, {2, 3, 1e308}}}.Build(team()));
  EXPECT_ERROR(ShortestPaths(huge, 1), kOutOfRange, "too large");
  EXPECT_ERROR(ShortestPaths(huge, 1, {.delta = 0}), kInvalidArgument, "delta is 0");
  EXPECT_ERROR(ShortestPaths(huge, 8), kNotFound, "id 8");
  EXPECT_ERROR(PageRank(huge, {.damping = 1.5}), kInvalidArgument, "damping is 1.5");
  EXPECT_ERROR(KroneckerGraph(team(), 0), kInvalidArgument, "scale");
  EXPECT_ERROR(KroneckerGraph(team(), 40), kResourceExhausted, "");
  if (ranks() == 1) return;
  EXPECT_ERROR(BreadthFirstSearch(huge, rank() == 0 ? 1 : 2), kInvalidArgument, "id 2");
  EXPECT_ERROR(GraphBuilder().Build(team(), {.directed = rank() == 0}), kInvalidArgument,
               "undirected");
}

TEST_P(Graphs, KroneckerGraphsAreBalancedAndTheSameAtAnyRankCount) {
  ASSERT_OK_AND_ASSIGN(const Team alone, team().Split(rank()));
  ASSERT_OK_AND_ASSIGN(const Graph whole, KroneckerGraph(alone, 11, {.weighted = true}));
  ASSERT_OK_AND_ASSIGN(const Graph graph, KroneckerGraph(team(), 11, {.weighted = true}));
  ASSERT_EQ(Snapshot(graph.ids()), Snapshot(whole.ids()));
  int64_t own_arcs = 0;
  for (const int64_t vertex : graph.LocalVertices()) {
    own_arcs += std::ssize(graph.Neighbors(vertex));
    EXPECT_TRUE(std::ranges::equal(graph.Neighbors(vertex), whole.Neighbors(vertex)));
    EXPECT_TRUE(std::ranges::equal(graph.Weights(vertex), whole.Weights(vertex)));
  }
  EXPECT_LT(own_arcs * ranks(), graph.arc_count() * 13 / 10);
  EXPECT_NE(KroneckerGraph(team(), 11, {.seed = 2}).value().arc_count(), graph.arc_count());

  // Large enough for the search to turn bottom-up.
  const int64_t source = graph.ids().Get(0);
  ASSERT_OK(VerifyBreadthFirstSearch(graph, source, BreadthFirstSearch(graph, source).value()));
  ASSERT_OK(VerifyShortestPaths(graph, source, ShortestPaths(graph, source).value()));
  ASSERT_OK(VerifyConnectedComponents(graph, ConnectedComponents(graph).value()));
}

}  // namespace
}  // namespace garray::test

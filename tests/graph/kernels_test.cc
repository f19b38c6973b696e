// Triangles, clustering, communities, cores, strong components and betweenness.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <tuple>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/betweenness.h"
#include "garray/graph/builder.h"
#include "garray/graph/clustering.h"
#include "garray/graph/communities.h"
#include "garray/graph/cores.h"
#include "garray/graph/graph.h"
#include "garray/graph/strong_components.h"
#include "garray/graph/triangles.h"
#include "tests/graph/fixture.h"
#include "tests/graph/model.h"
#include "tests/model.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

TEST_P(Graphs, TrianglesAndClusteringMatchTheModel) {
  ForEachSample([&](const GraphModel& model, const Graph& graph, const std::vector<int64_t>& ids) {
    ASSERT_OK_AND_ASSIGN(const Triangles triangles, CountTriangles(graph));
    ASSERT_OK(VerifyTriangles(graph, triangles));
    std::vector<int64_t> corners = InOrder(model.ClosedPairs(/*both_ways=*/true), ids);
    for (int64_t& count : corners) count /= 2;
    EXPECT_EQ(Snapshot(triangles.counts), corners);
    EXPECT_EQ(3 * triangles.total, std::accumulate(corners.begin(), corners.end(), int64_t{0}));

    ASSERT_OK_AND_ASSIGN(const Array<double> coefficients, ClusteringCoefficients(graph));
    ASSERT_OK(VerifyClusteringCoefficients(graph, coefficients));
    const auto simple = model.Simple();
    GraphModel::Row expected;
    for (const auto& [id, pairs] : model.ClosedPairs(/*both_ways=*/false)) {
      const auto degree = static_cast<double>(simple.at(id).size());
      if (pairs > 0) expected[id] = static_cast<double>(pairs) / (degree * (degree - 1));
    }
    EXPECT_EQ(Snapshot(coefficients), InOrder(expected, ids));
  });
}

TEST_P(Graphs, LabelsAndCoresMatchTheModel) {
  ForEachSample([&](const GraphModel& model, const Graph& graph, const std::vector<int64_t>& ids) {
    ASSERT_OK_AND_ASSIGN(const Array<int64_t> communities, Communities(graph, {.iterations = 3}));
    ASSERT_OK(VerifyCommunities(graph, {.iterations = 3}, communities));
    EXPECT_EQ(Snapshot(communities), InOrder(model.PropagateLabels(3), ids));
    ASSERT_OK_AND_ASSIGN(const Array<int64_t> cores, CoreNumbers(graph));
    ASSERT_OK(VerifyCoreNumbers(graph, cores));
    EXPECT_EQ(Snapshot(cores), InOrder(model.Cores(), ids));
    ASSERT_OK_AND_ASSIGN(const Array<int64_t> strong, StrongComponents(graph));
    ASSERT_OK(VerifyStrongComponents(graph, strong));
    EXPECT_EQ(Snapshot(strong), InOrder(model.StrongLabels(), ids));
  });
}

TEST_P(Graphs, BetweennessMatchesTheModel) {
  ForEachSample([&](const GraphModel& model, const Graph& graph, const std::vector<int64_t>& ids) {
    const std::vector<int64_t> sources = {SourceOf(model), ids.back()};
    ASSERT_OK_AND_ASSIGN(const Array<double> scores, Betweenness(graph, sources));
    if (ids.size() != 61) ASSERT_OK(VerifyBetweenness(graph, sources, scores));  // Slow on paths.
    const std::vector<double> first = InOrder(model.Dependencies(sources[0]), ids);
    const std::vector<double> second = InOrder(model.Dependencies(sources[1]), ids);
    for (size_t v = 0; const double score : Snapshot(scores)) {
      EXPECT_NEAR(score, first[v] + second[v], 1e-10);
      ++v;
    }
  });
}

TEST_P(Graphs, BetweennessSurvivesMorePathsThanADoubleCounts) {
  // Between two joints lie eight vertices, so 8^400 shortest paths lead from the first to the last.
  constexpr int64_t kStages = 400;
  if (ranks() > 2 || !one_node()) GTEST_SKIP() << "it takes thousands of rounds";
  GraphModel model;
  for (int64_t id = 0; id < 9 * kStages; ++id) {
    if (id % 9 == 0) continue;
    model.edges.push_back({id / 9 * 9, id});
    model.edges.push_back({id, (id / 9 * 9) + 9});
  }
  ASSERT_OK_AND_ASSIGN(const Graph graph, model.Build(team()));
  const std::vector<int64_t> sources = {9 * kStages, 0};
  ASSERT_OK_AND_ASSIGN(const Array<double> scores, Betweenness(graph, sources));
  ASSERT_OK(VerifyBetweenness(graph, sources, scores));
  EXPECT_DOUBLE_EQ(scores.Get(1), (9.0 * (kStages - 1) + 1) / 8);
  EXPECT_DOUBLE_EQ(scores.Get(9), 9.0 * (kStages - 1));
}

TEST_P(Graphs, SampledIdsAreDistinctAndTheSameAtAnyRankCount) {
  const GraphModel model = Samples()["sparse"];
  ASSERT_OK_AND_ASSIGN(const Team alone, team().Split(rank()));
  ASSERT_OK_AND_ASSIGN(const Graph whole, model.Build(alone));
  ASSERT_OK_AND_ASSIGN(const Graph graph, model.Build(team()));
  for (const int64_t count : {0, 20, 100}) {
    ASSERT_OK_AND_ASSIGN(const std::vector<int64_t> ids, SampleVertexIds(graph, count, 7));
    EXPECT_EQ(std::ssize(std::set(ids.begin(), ids.end())), count);
    EXPECT_EQ(ids, SampleVertexIds(whole, count, 7).value());
  }
  EXPECT_NE(SampleVertexIds(graph, 20, 7).value(), SampleVertexIds(graph, 20, 8).value());
  EXPECT_EQ(SampleVertexIds(graph, kLargestId).value(), Snapshot(graph.ids()));
}

// Quadratic work would take hours here, and quadratic memory terabytes.
TEST_P(Graphs, NoKernelIsQuadraticOnAStarAPathOrAChainOfCycles) {
  constexpr int64_t kSize = 300'000;
  if (ranks() > 2 || !one_node()) GTEST_SKIP() << "it takes a round for each vertex";
  using Far = int64_t (*)(int64_t);
  const Far to_centre = [](int64_t /*id*/) { return kSize / 2; };
  const Far to_next = [](int64_t id) { return std::min(id + 1, kSize - 1); };
  const Far to_cycle = [](int64_t id) { return id / 3 * 3; };
  for (const auto& [fars, triangles, core, strong] :
       std::vector<std::tuple<std::vector<Far>, int64_t, int64_t, int64_t>>{
           {{to_centre}, 0, 1, kSize - 1},
           {{to_next}, 0, 1, kSize - 1},
           {{to_next, to_cycle}, kSize / 3, 2, kSize - 3}}) {
    GraphBuilder builder;
    for (int64_t id = rank(); id < kSize; id += ranks()) {
      for (const Far far : fars) builder.AddEdge(id, far(id));
    }
    ASSERT_OK_AND_ASSIGN(const Graph graph, builder.Build(team()));
    ASSERT_OK_AND_ASSIGN(const Triangles found, CountTriangles(graph));
    ASSERT_OK(VerifyTriangles(graph, found));
    EXPECT_EQ(found.total, triangles);
    EXPECT_EQ(Max(ClusteringCoefficients(graph).value()).value().value > 0, triangles > 0);
    EXPECT_EQ(Min(CoreNumbers(graph).value()).value().value, core);
    EXPECT_EQ(Max(StrongComponents(graph).value()).value().value, strong);
    ASSERT_OK(
        VerifyCommunities(graph, {.iterations = 2}, Communities(graph, {.iterations = 2}).value()));
    const std::vector<int64_t> source = {0};
    EXPECT_EQ(Max(Betweenness(graph, source).value()).value().value,
              fars[0] == to_centre ? 0 : kSize - 2);
  }
}

TEST_P(Graphs, FurtherVerifiersRejectWrongResults) {
  // The cycles 0 1 2 and 3 4, an arc from the one to the other, and a tail.
  const GraphModel model = {.edges = {{0, 1}, {1, 2}, {2, 0}, {2, 3}, {3, 4}, {4, 3}, {4, 5}}};
  ASSERT_OK_AND_ASSIGN(const Graph graph, model.Build(team()));
  ASSERT_OK_AND_ASSIGN(Triangles triangles, CountTriangles(graph));
  ++triangles.total;
  EXPECT_ERROR(VerifyTriangles(graph, triangles), kDataLoss, "its total is given as 2, but is 1");
  Corrupt(triangles.counts, 5, int64_t{1});
  EXPECT_ERROR(VerifyTriangles(graph, triangles), kDataLoss,
               "id 5 has the count 1, but should have 0");
  ASSERT_OK_AND_ASSIGN(Array<double> coefficients, ClusteringCoefficients(graph));
  Corrupt(coefficients, 0, 1.0);
  EXPECT_ERROR(VerifyClusteringCoefficients(graph, coefficients), kDataLoss, "should have 0.5");
  ASSERT_OK_AND_ASSIGN(Array<int64_t> communities, Communities(graph, {.iterations = 1}));
  EXPECT_ERROR(VerifyCommunities(graph, {.iterations = 0}, communities), kDataLoss, "has label");
  const std::vector<int64_t> source = {0};
  ASSERT_OK_AND_ASSIGN(Array<double> scores, Betweenness(graph, source));
  Corrupt(scores, 3, 2.001);
  EXPECT_ERROR(VerifyBetweenness(graph, source, scores), kDataLoss, "id 3 has score 2.001");

  using Fault = std::tuple<int, int, int64_t, const char*>;
  for (const auto& [first, last, core, text] :
       {Fault{0, 2, 1, "lies in a higher core"}, Fault{3, 3, 2, "but only"}}) {
    ASSERT_OK_AND_ASSIGN(Array<int64_t> cores, CoreNumbers(graph));
    for (int vertex = first; vertex <= last; ++vertex) Corrupt(cores, vertex, core);
    EXPECT_ERROR(VerifyCoreNumbers(graph, cores), kDataLoss, text);
  }
  for (const auto& [first, last, label, text] :
       {Fault{3, 4, 0, "is on no cycle with its label"}, Fault{4, 4, 4, "through several labels"},
        Fault{3, 4, 4, "the larger label"}}) {
    ASSERT_OK_AND_ASSIGN(Array<int64_t> labels, StrongComponents(graph));
    for (int vertex = first; vertex <= last; ++vertex) Corrupt(labels, vertex, label);
    EXPECT_ERROR(VerifyStrongComponents(graph, labels), kDataLoss, text);
  }
}

TEST_P(Graphs, FurtherKernelsTakeAnEmptyGraphAndRefuseMistakes) {
  ASSERT_OK_AND_ASSIGN(const Graph graph, GraphModel().Build(team()));
  EXPECT_EQ(CountTriangles(graph).value().total, 0);
  EXPECT_EQ(ClusteringCoefficients(graph).value().size(), 0);
  EXPECT_EQ(Communities(graph).value().size(), 0);
  EXPECT_EQ(CoreNumbers(graph).value().size(), 0);
  EXPECT_EQ(StrongComponents(graph).value().size(), 0);
  EXPECT_EQ(Betweenness(graph, {}).value().size(), 0);
  EXPECT_ERROR(Betweenness(graph, std::vector<int64_t>{4}), kNotFound, "id 4");
  EXPECT_ERROR(Communities(graph, {.iterations = -1}), kInvalidArgument, "iterations is -1");
  EXPECT_ERROR(SampleVertexIds(graph, -2), kInvalidArgument, "count is -2");
  if (ranks() > 1)
    EXPECT_ERROR(Betweenness(graph, std::vector<int64_t>(rank())), kInvalidArgument, "sources");
}

}  // namespace
}  // namespace garray::test

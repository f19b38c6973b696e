// Graphs and their properties in checkpoints.
#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "absl/strings/str_cat.h"
#include "garray/garray.h"
#include "garray/graph/arc_values.h"
#include "garray/graph/builder.h"
#include "garray/graph/cores.h"
#include "garray/graph/graph.h"
#include "garray/graph/graph_options.h"
#include "garray/graph/local_vertex.h"
#include "garray/graph/shortest_paths.h"
#include "garray/graph/strong_components.h"
#include "garray/io/checkpoint.h"
#include "tests/io/fixture.h"
#include "tests/model.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

class GraphCheckpoint : public FolderTest {
 protected:
  // The same graph on any team. Vertex 0 is a hub, and the last has no arc.
  static Graph Sample(const Team& team, const GraphOptions& options, bool weighted, bool named) {
    GraphBuilder builder;
    const auto add = [&](auto vertex) {
      builder.AddVertex(vertex(1000));
      for (int64_t i = team.rank(); i < 400; i += team.size()) {
        const auto source = vertex(i % 3 == 0 ? 0 : i % 97);
        const auto target = vertex(i * i % 101);
        weighted ? builder.AddEdge(source, target, static_cast<double>(i % 7))
                 : builder.AddEdge(source, target);
      }
    };
    named ? add([](int64_t id) { return absl::StrCat("v", id); })
          : add([](int64_t id) { return id << 40; });
    return builder.Build(team, options).value();
  }

  // `whole` is on this rank alone.
  static void ExpectSame(const Graph& graph, const Graph& whole) {
    ASSERT_EQ(Snapshot(graph.ids()), Snapshot(whole.ids()));
    const auto facts = [](const Graph& each) {
      return std::tuple(each.directed(), each.weighted(), each.placement(), each.arc_count(),
                        each.greatest_weight(), each.vertex_names() == nullptr);
    };
    ASSERT_EQ(facts(graph), facts(whole));
    for (const int64_t vertex : graph.LocalVertices()) {
      EXPECT_TRUE(std::ranges::equal(graph.Neighbors(vertex), whole.Neighbors(vertex)));
      EXPECT_TRUE(std::ranges::equal(graph.InNeighbors(vertex), whole.InNeighbors(vertex)));
      EXPECT_TRUE(std::ranges::equal(graph.Weights(vertex), whole.Weights(vertex)));
    }
    if (graph.vertex_names() != nullptr) {
      const std::span<const int64_t> ids = graph.ids().Local().span();
      EXPECT_EQ(graph.vertex_names()->Names(ids).value(), whole.vertex_names()->Names(ids).value());
    }
    EXPECT_EQ(Snapshot(StrongComponents(graph).value()), Snapshot(StrongComponents(whole).value()));
  }
};
ON_ALL_NODE_LAYOUTS(GraphCheckpoint);

TEST_P(GraphCheckpoint, LoadsWithItsPropertiesAtAnotherRankCount) {
  ASSERT_OK_AND_ASSIGN(const Team alone, team().Split(rank()));
  ASSERT_OK_AND_ASSIGN(const Team some, team().Split(rank() == 0 ? 0 : 1));
  for (const int kind : {0b0000, 0b1111, 0b0101, 0b1001}) {
    SCOPED_TRACE(kind);
    const GraphOptions options = {
        .directed = (kind & 1) != 0,
        .placement = (kind & 2) != 0 ? VertexPlacement::kScattered : VertexPlacement::kById};
    const Graph whole = Sample(alone, options, (kind & 4) != 0, (kind & 8) != 0);
    const Graph graph = Sample(team(), options, (kind & 4) != 0, (kind & 8) != 0);
    ASSERT_OK_AND_ASSIGN(const Array<int64_t> cores, CoreNumbers(graph));
    ASSERT_OK_AND_ASSIGN(const ArcValues<double> weights, ArcWeights(graph));
    ASSERT_OK(SaveCheckpoint(team(), path_,
                             {{"web", graph}, {"cores", cores}, {"flows", weights.array()}}));
    for (const Team& readers : {some, team()}) {
      ASSERT_OK_AND_ASSIGN(const auto reader, CheckpointReader::Open(readers, path_));
      EXPECT_EQ(reader.GraphNames().value(), std::vector<std::string>{"web"});
      ASSERT_OK_AND_ASSIGN(const Graph loaded, reader.LoadGraph("web"));
      EXPECT_EQ(loaded.name(), "web");
      ExpectSame(loaded, whole);
      EXPECT_LT(loaded.arc_distribution().LocalSize(readers.rank()) * readers.size(),
                2 * loaded.arc_count());
      ASSERT_OK(VerifyCoreNumbers(
          loaded, reader.LoadArray<int64_t>("cores", loaded.distribution()).value()));
      ASSERT_OK_AND_ASSIGN(
          const auto flows,
          ArcValues<double>::FromArray(
              loaded, reader.LoadArray<double>("flows", loaded.arc_distribution()).value()));
      for (const LocalVertex vertex : loaded.Local().Own()) {
        EXPECT_TRUE(std::ranges::equal(flows.Out(vertex), loaded.Local().Weights(vertex)));
      }
    }
  }
}

// The file holds the named, scattered, directed graph b -> a (2), b -> c (0.5), c -> b (3).
TEST_P(GraphCheckpoint, LoadsAFileOfTheFirstLayout) {
  ASSERT_OK_AND_ASSIGN(const auto reader, CheckpointReader::Open(team(), "tests/io/graph1.h5"));
  ASSERT_OK_AND_ASSIGN(const Graph graph, reader.LoadGraph("graph"));
  EXPECT_EQ(graph.vertex_names()->Names(Snapshot(graph.ids())).value(),
            (std::vector<std::string>{"a", "c", "b"}));
  EXPECT_EQ(Snapshot(ShortestPaths(graph, 2).value()), (std::vector<double>{5, 0, 3}));
  EXPECT_EQ(Snapshot(StrongComponents(graph).value()), (std::vector<int64_t>{0, 1, 1}));
}

TEST_P(GraphCheckpoint, KeepsAnEmptyGraphAndRefusesMistakes) {
  ASSERT_OK_AND_ASSIGN(Graph graph, GraphBuilder().Build(team()));
  ASSERT_OK(SaveCheckpoint(team(), path_, {{"none", graph}, {"ids", graph.ids()}}));
  ASSERT_OK_AND_ASSIGN(const auto reader, CheckpointReader::Open(team(), path_));
  EXPECT_EQ(reader.LoadGraph("none").value().vertex_count(), 0);
  EXPECT_ERROR(reader.LoadGraph("ids"), kInvalidArgument, "graph \"ids\": it is not a graph");
  EXPECT_ERROR(reader.LoadGraph("web"), kNotFound, "the file holds ids, none");
  ASSERT_OK(graph.Free());
  EXPECT_ERROR(SaveCheckpoint(team(), path_, {{"none", graph}}), kFailedPrecondition,
               "has been freed");
}

}  // namespace
}  // namespace garray::test

// Part of the record of release 0.1, commit a83b8e2. Never edit it to follow a change: see BUILD.
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <string>
#include <tuple>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/bfs.h"
#include "garray/graph/builder.h"
#include "garray/graph/components.h"
#include "garray/graph/files/read_graph.h"
#include "garray/graph/graph.h"
#include "garray/graph/kronecker.h"
#include "garray/graph/page_rank.h"
#include "garray/graph/shortest_paths.h"
#include "tests/released/v0_1/require.h"

namespace released {
namespace {

using garray::Graph;
using garray::GraphFormat;

// Arcs from 10 to 20 and 30, and from 20 to 30. Vertex 40 has none.
Graph SmallGraph(const garray::Team& team) {
  REQUIRE(garray::GraphOptions().directed && !garray::GraphOptions{false}.directed);
  Ok(garray::GraphBuilder::CheckMemory(team, 4, 3));
  REQUIRE(absl::IsResourceExhausted(
      garray::GraphBuilder::CheckMemory(team, 4, int64_t{1} << 50, true)));
  garray::GraphBuilder builder;
  builder.AddEdge(1, 2);
  REQUIRE(Ok(builder.Build(team, {.directed = false})).arc_count() == 2);
  builder.AddEdge(10, 20);
  builder.AddEdge(10, 30, 5);
  builder.AddEdge(20, 30, 0.5);
  builder.AddVertex(40);
  return Ok(builder.Build(team));
}

void Structure(const Graph& graph) {
  const int rank = graph.team().rank();
  REQUIRE(graph.directed() && graph.weighted() && graph.vertex_count() == 4 &&
          graph.arc_count() == 3);
  REQUIRE(Holds(All(graph.ids()), {10, 20, 30, 40}) && Ok(graph.CollectiveFindVertex(30)) == 2);
  REQUIRE(std::ssize(graph.LocalVertices()) == graph.distribution().LocalSize(rank));
  for (const int64_t vertex : graph.LocalVertices()) REQUIRE(graph.Owner(vertex) == rank);
  if (graph.Owner(0) == rank)
    REQUIRE(Holds(graph.Neighbors(0), {1, 2}) && Holds(graph.Weights(0), {1, 5}));
  if (graph.Owner(2) == rank) REQUIRE(Holds(graph.InNeighbors(2), {0, 1}));
}

void Kernels(const Graph& graph) {
  using garray::SearchTree;
  static_assert(SearchTree::kUnreachable == std::numeric_limits<int64_t>::max() &&
                SearchTree::kNoParent == -1);
  const SearchTree tree = Ok(garray::BreadthFirstSearch(graph, 10));
  const auto& [depths, parents] = tree;
  REQUIRE(&depths == &tree.depths && &parents == &tree.parents);
  REQUIRE(All(depths) == Numbers{0, 1, 1, SearchTree::kUnreachable});
  REQUIRE(All(parents) == Numbers{0, 0, 0, SearchTree::kNoParent});
  Ok(garray::VerifyBreadthFirstSearch(graph, 10, tree));

  const garray::Array<int64_t> labels = Ok(garray::ConnectedComponents(graph));
  REQUIRE(Holds(All(labels), {10, 10, 10, 40}));
  Ok(garray::VerifyConnectedComponents(graph, labels));

  REQUIRE(!garray::ShortestPathsOptions().delta && garray::ShortestPathsOptions{2.0}.delta == 2);
  const garray::Array<double> distances = Ok(garray::ShortestPaths(graph, 10));
  REQUIRE(Holds(All(distances), {0, 1, 1.5, std::numeric_limits<double>::infinity()}));
  REQUIRE(All(Ok(garray::ShortestPaths(graph, 10, {.delta = 0.25}))) == All(distances));
  Ok(garray::VerifyShortestPaths(graph, 10, distances));
  REQUIRE(absl::IsDataLoss(garray::VerifyShortestPaths(graph, 20, distances)));
}

void Ranking(const Graph& graph) {
  const garray::PageRankOptions usual;
  REQUIRE(usual.damping == 0.85 && !usual.iterations && !usual.tolerance);
  const garray::PageRankOptions in_order = {0.5, 1, 1e-9};
  REQUIRE(in_order.damping == 0.5 && in_order.iterations == 1 && in_order.tolerance == 1e-9);
  const garray::PageRanks ranks = Ok(garray::PageRank(graph, in_order));
  const auto& [scores, iterations, change] = ranks;
  REQUIRE(&scores == &ranks.scores && iterations == ranks.iterations && change == ranks.change);
  REQUIRE(std::abs(All(scores)[2] - 0.375) < 1e-6 && iterations == 1 &&
          std::abs(change - 0.25) < 1e-6);
  Ok(garray::VerifyPageRank(graph, {.damping = 0.5, .iterations = 1, .tolerance = 1e-9}, ranks));
  REQUIRE(Ok(garray::PageRank(graph)).iterations == 20);
}

void Generated(const garray::Team& team) {
  const garray::KroneckerOptions usual;
  REQUIRE(usual.edge_factor == 16 && usual.seed == 1 && !usual.directed && !usual.weighted);
  const garray::KroneckerOptions in_order = {2, 7, true, false};
  REQUIRE(in_order.edge_factor == 2 && in_order.seed == 7 && in_order.directed &&
          !in_order.weighted);
  const Graph graph = Ok(garray::KroneckerGraph(
      team, 4, {.edge_factor = 2, .seed = 7, .directed = true, .weighted = true}));
  REQUIRE(graph.directed() && graph.weighted() && graph.arc_count() > 0 && graph.arc_count() <= 32);
  REQUIRE(!Ok(garray::KroneckerGraph(team, 3)).directed());
}

void Files(const garray::Team& team) {
  const garray::ReadGraphOptions usual;
  REQUIRE(!usual.format && usual.directed && usual.weighted && !usual.discard_weights);
  REQUIRE(!usual.refuse_negative_weights && !usual.progress);
  const garray::ReadGraphOptions in_order = {GraphFormat::kMetis, true, false, true, false,
                                             [](double) {}};
  REQUIRE(in_order.format == GraphFormat::kMetis && in_order.directed && !in_order.weighted);
  REQUIRE(in_order.discard_weights && !in_order.refuse_negative_weights && in_order.progress);

  const char* folder = std::getenv("TEST_TMPDIR");
  const std::string path = std::string(folder == nullptr ? "." : folder) + "/graph";
  const auto write = [&](const char* text) {
    Ok(team.Sync());
    if (team.rank() == 0) std::ofstream(path) << text;
    Ok(team.Sync());
  };
  for (const auto& [format, text] :
       {std::tuple(GraphFormat::kEdgeList, "1 2 4\n2 3 5\n"),
        {GraphFormat::kMatrixMarket,
         "%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 4\n2 3 5\n"},
        {GraphFormat::kMetis, "3 2 1\n2 4\n1 4 3 5\n2 5\n"},
        {GraphFormat::kDimacs, "p sp 3 2\na 1 2 4\na 2 3 5\n"}}) {
    write(text);
    const Graph graph = Ok(garray::ReadGraph(team, path, {.format = format}));
    REQUIRE(Holds(All(Ok(garray::ShortestPaths(graph, 1))), {0, 4, 9}));
  }
  write("1 2 4\n2 3 -5\n");
  REQUIRE(Ok(garray::ReadGraph(team, path)).weighted());
  REQUIRE(!Ok(garray::ReadGraph(team, path, {.weighted = false})).weighted());
  REQUIRE(!Ok(garray::ReadGraph(team, path, {.discard_weights = true})).weighted());
  REQUIRE(!garray::ReadGraph(team, path, {.refuse_negative_weights = true}).ok());
  double sum = 0;
  Ok(garray::ReadArcs(
      team, path,
      {.format = GraphFormat::kEdgeList,
       .directed = false,
       .weighted = true,
       .discard_weights = false,
       .refuse_negative_weights = false,
       .progress = [](double fraction) { REQUIRE(fraction >= 0 && fraction <= 1); }},
      [&](int64_t source_id, int64_t target_id, double weight) {
        sum += static_cast<double>(source_id * target_id) * weight;
      }));
  REQUIRE(Ok(team.AllReduce(sum, garray::Op::kSum)) == -44);
}

}  // namespace

void UseGraphs(const garray::Team& team) {
  const Graph graph = SmallGraph(team);
  Structure(graph);
  Kernels(graph);
  Ranking(graph);
  Generated(team);
  Files(team);
}

}  // namespace released

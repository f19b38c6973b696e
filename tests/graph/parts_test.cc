// The parts from which users write kernels.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <limits>
#include <map>
#include <optional>
#include <random>
#include <ranges>
#include <set>
#include <type_traits>
#include <utility>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/arc_values.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/part.h"
#include "garray/graph/kronecker.h"
#include "garray/graph/local_graph.h"
#include "garray/graph/local_vertex.h"
#include "garray/graph/neighbor_table.h"
#include "garray/graph/page_rank.h"
#include "garray/graph/search_step.h"
#include "garray/graph/shortest_paths.h"
#include "garray/graph/spread_step.h"
#include "garray/graph/vertex_set.h"
#include "garray/graph/vertex_values.h"
#include "tests/graph/fixture.h"
#include "tests/graph/model.h"
#include "tests/model.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

static_assert(!std::is_convertible_v<LocalVertex, int64_t> &&
              !std::is_convertible_v<int64_t, LocalVertex>);

constexpr std::array kDirections = {ArcDirection::kOut, ArcDirection::kIn, ArcDirection::kBoth};

// The arcs of `model` as a step in `direction` follows them.
std::vector<GraphModel::Edge> ArcsAlong(const GraphModel& model, ArcDirection direction) {
  std::vector<GraphModel::Edge> arcs;
  for (const auto& [id, row] : model.Rows()) {
    for (const auto& [far, weight] : row) {
      if (!model.directed || direction != ArcDirection::kIn) arcs.push_back({id, far, weight});
      if (model.directed && direction != ArcDirection::kOut) arcs.push_back({far, id, weight});
    }
  }
  return arcs;
}

TEST_P(Graphs, TheLocalGraphAgreesWithTheNumbers) {
  ForEachSample([&](const GraphModel& /*model*/, const Graph& graph,
                    const std::vector<int64_t>& ids) {
    const LocalGraph local = graph.Local();
    const auto numbers =
        std::views::transform([&](LocalVertex vertex) { return local.Number(vertex); });
    ASSERT_TRUE(std::ranges::equal(local.Own() | numbers, graph.LocalVertices()));
    std::set<int64_t> seen;
    for (uint32_t position = 0; const LocalVertex vertex : local.Own()) {
      const int64_t number = local.Number(vertex);
      EXPECT_TRUE(local.Id(vertex) == ids[number] && local.Position(vertex) == position++);
      EXPECT_TRUE(std::ranges::equal(local.Neighbors(vertex) | numbers, graph.Neighbors(number)));
      EXPECT_TRUE(
          std::ranges::equal(local.InNeighbors(vertex) | numbers, graph.InNeighbors(number)));
      seen.insert(number);
      for (const int64_t far : graph.Neighbors(number)) seen.insert(far);
      for (const int64_t far : graph.InNeighbors(number)) seen.insert(far);
    }
    EXPECT_TRUE(std::ranges::equal(local.All() | numbers, seen));
    for (int64_t number = -1; number <= graph.vertex_count(); ++number) {
      const std::optional<LocalVertex> vertex = local.Find(number);
      ASSERT_EQ(vertex.has_value(), seen.contains(number));
      if (vertex)
        EXPECT_TRUE(local.Number(*vertex) == number && local.Owner(*vertex) == graph.Owner(number));
    }
    const std::vector<int64_t> asked = {ids.back(), -1, ids[rank() % ids.size()], kLargestId - 1};
    EXPECT_EQ(graph.CollectiveFindVertices(asked).value(),
              (std::vector<int64_t>{graph.vertex_count() - 1, Graph::kNoVertex,
                                    rank() % graph.vertex_count(), Graph::kNoVertex}));
  });
}

TEST_P(Graphs, ASetKeepsItsMembersWhetherFewOrMany) {
  ASSERT_OK_AND_ASSIGN(const Graph graph, KroneckerGraph(team(), 11));
  const LocalGraph local = graph.Local();
  ASSERT_OK_AND_ASSIGN(VertexSet set, VertexSet::Create(graph));
  Random random(rank());
  for (const int adds : {3, 3000, 2}) {
    std::vector<LocalVertex> model;
    for (int i = 0; i < adds; ++i) {
      const LocalVertex vertex(random.Below(static_cast<int>(local.size())));
      const bool fresh = std::ranges::count(model, vertex) == 0;
      EXPECT_EQ(set.Add(vertex), fresh);
      if (fresh) model.push_back(vertex);
    }
    const auto odd = [](LocalVertex vertex) { return vertex.index() % 2 == 1; };
    set.RemoveIf(odd);
    std::erase_if(model, odd);
    EXPECT_TRUE(std::ranges::equal(set, model));
    EXPECT_EQ(std::ranges::count_if(local.All(), [&](LocalVertex v) { return set.Contains(v); }),
              std::ssize(model));
    set.Clear();
  }
  set.Add(LocalVertex(0));  // A ghost, except on the first rank.
  set.AddOwn();
  EXPECT_EQ(set.CollectiveSize().value(), graph.vertex_count());
}

TEST_P(Graphs, ValuesTravelInFullOrWhereChanged) {
  ForEachSample([&](const GraphModel& model, const Graph& graph, const std::vector<int64_t>& ids) {
    const LocalGraph local = graph.Local();
    ASSERT_OK_AND_ASSIGN(auto copies, VertexValues<int64_t>::FromArray(graph, graph.ids()));
    for (const LocalVertex vertex : local.All())
      EXPECT_EQ(copies[vertex], ids[local.Number(vertex)]);

    // Every third vertex changes. The type is no whole number of words.
    using Triple = std::array<uint8_t, 3>;
    ASSERT_OK_AND_ASSIGN(auto triples, VertexValues<Triple>::Create(graph, {1, 1, 1}));
    ASSERT_OK_AND_ASSIGN(VertexSet changed, VertexSet::Create(graph));
    const auto changes = [&](LocalVertex vertex) { return local.Number(vertex) % 3 == 0; };
    const auto triple = [&](LocalVertex vertex) {
      return Triple{2, static_cast<uint8_t>(local.Number(vertex)), 3};
    };
    for (const LocalVertex vertex : local.Own()) {
      triples[vertex] = triple(vertex);
      if (changes(vertex)) changed.Add(vertex);
    }
    ASSERT_OK(triples.Refresh(changed));
    for (const LocalVertex vertex : local.All()) {
      EXPECT_EQ(changed.Contains(vertex), changes(vertex));
      EXPECT_EQ(triples[vertex],
                (changes(vertex) || local.IsOwn(vertex) ? triple(vertex) : Triple{1, 1, 1}));
    }
    ASSERT_OK(triples.Refresh());
    for (const LocalVertex vertex : local.All()) EXPECT_EQ(triples[vertex], triple(vertex));

    // Each arc counts at its target twice, once by each form, and offers its source's id.
    ASSERT_OK_AND_ASSIGN(auto counts, VertexValues<int64_t>::Create(graph));
    ASSERT_OK_AND_ASSIGN(auto largest, VertexValues<int64_t>::Create(graph));
    const auto count = [&] {
      changed.Clear();
      for (const LocalVertex from : local.Own()) {
        for (const LocalVertex to : local.Neighbors(from)) {
          ++counts[to];
          largest[to] = std::max(largest[to], local.Id(from));
          changed.Add(to);
        }
      }
    };
    count();
    ASSERT_OK(counts.Reduce<Op::kSum>());
    count();
    EXPECT_EQ(counts.Reduce<Op::kSum>(changed).value(), graph.arc_count() > 0);
    for (const LocalVertex vertex : local.All()) {
      EXPECT_EQ(changed.Contains(vertex),
                local.IsOwn(vertex) && !local.InNeighbors(vertex).empty());
    }
    ASSERT_OK(counts.Reduce<Op::kSum>());  // Nothing is left to add.
    ASSERT_OK(largest.Reduce<Op::kMax>());
    std::map<int64_t, int64_t> twice;
    std::map<int64_t, int64_t> sources;
    for (const GraphModel::Edge& arc : ArcsAlong(model, ArcDirection::kOut)) {
      twice[arc.target] += 2;
      sources[arc.target] = std::max(sources[arc.target], arc.source);
    }
    EXPECT_EQ(Snapshot(counts.ToArray().value()), InOrder(twice, ids));
    EXPECT_EQ(Snapshot(largest.ToArray().value()), InOrder(sources, ids));
    changed.Clear();
    EXPECT_EQ(largest.Reduce<Op::kMax>(changed, 1, std::plus<>()).value(), ranks());
  });
}

// The dense samples pull. The search passes through no vertex whose id is a multiple of five.
TEST_P(Graphs, ASearchStepFollowsAnyDirectionAndAChangedFrontier) {
  ForEachSample([&](const GraphModel& model, const Graph& graph, const std::vector<int64_t>& ids) {
    const LocalGraph local = graph.Local();
    const int64_t source = SourceOf(model);
    const auto blocks = [&](int64_t id) { return id % 5 == 0 && id != source; };
    ASSERT_OK_AND_ASSIGN(VertexSet frontier, VertexSet::Create(graph));
    ASSERT_OK_AND_ASSIGN(const int64_t root, graph.CollectiveFindVertex(source));
    for (const ArcDirection direction : kDirections) {
      GraphModel open = {.edges = ArcsAlong(model, direction), .lone_ids = ids};
      std::erase_if(open.edges, [&](const GraphModel::Edge& arc) { return blocks(arc.source); });
      const auto rows = open.Rows();
      GraphModel::Row expected = GraphModel::Distances(rows, source, false);
      ASSERT_OK_AND_ASSIGN(SearchStep search, SearchStep::Create(graph, direction));
      for (int turn = 0; turn < (direction == ArcDirection::kOut ? 2 : 1); ++turn, search.Reset()) {
        std::map<int64_t, double> found;
        if (const auto vertex = local.Find(root)) frontier.Add(*vertex);
        double depth = 1;
        for (bool more = true; more; ++depth) {
          ASSERT_OK_AND_ASSIGN(more, search.Advance(frontier, [&](LocalVertex from,
                                                                  LocalVertex to) {
            EXPECT_TRUE(found.emplace(local.Id(to), depth).second);
            const int64_t parent = ids[local.Number(from)];
            EXPECT_TRUE(rows.at(parent).contains(local.Id(to)) && expected.at(parent) == depth - 1);
          }));
          frontier.RemoveIf([&](LocalVertex vertex) { return blocks(local.Id(vertex)); });
        }
        EXPECT_TRUE(frontier.empty());
        for (const LocalVertex vertex : local.Own()) {
          const int64_t id = local.Id(vertex);
          ASSERT_EQ(found.contains(id), expected.contains(id) && id != source);
          if (found.contains(id)) EXPECT_EQ(found[id], expected[id]);
        }
      }
    }
  });
}

// The frontiers go from all vertices, which pull, to few, which push, and back.
TEST_P(Graphs, ASpreadStepSumsTheOffersOfAnyFrontier) {
  ForEachSample([&](const GraphModel& model, const Graph& graph, const std::vector<int64_t>& ids) {
    const LocalGraph local = graph.Local();
    ASSERT_OK_AND_ASSIGN(VertexSet frontier, VertexSet::Create(graph));
    const auto offer = [&](LocalVertex from) { return (local.Id(from) % 100) + 1; };
    for (const ArcDirection direction : kDirections) {
      ASSERT_OK_AND_ASSIGN(auto step, SpreadStep<int64_t>::Create(graph, direction));
      const std::vector<GraphModel::Edge> arcs = ArcsAlong(model, direction);
      for (const int64_t every : {0, 1, 11, 2}) {  // 0 stands for AdvanceAll.
        const auto offers = [&](int64_t id) { return every == 0 || id % every == 0; };
        std::map<int64_t, int64_t> expected;
        for (const GraphModel::Edge& arc : arcs)
          expected[arc.target] += offers(arc.source) ? (arc.source % 100) + 1 : 0;
        std::map<int64_t, int64_t> taken;
        const auto take = [&](LocalVertex to, int64_t sum) {
          EXPECT_TRUE(taken.emplace(local.Id(to), sum).second);
          return sum % 2 == 1;
        };
        frontier.Clear();
        for (const LocalVertex vertex : local.All()) {
          if (every > 0 && offers(ids[local.Number(vertex)])) frontier.Add(vertex);
        }
        ASSERT_OK(every == 0 ? step.AdvanceAll(offer, take)
                             : step.Advance(frontier, offer, take).status());
        for (const LocalVertex vertex : local.Own()) {
          const int64_t sum = expected[local.Id(vertex)];
          EXPECT_EQ(taken.contains(local.Id(vertex)), every == 0 || sum != 0);
          EXPECT_EQ(taken[local.Id(vertex)], sum);
          EXPECT_EQ(frontier.Contains(vertex), every > 0 && sum % 2 == 1);
        }
      }
    }
  });
}

TEST_P(Graphs, ASpreadStepWithWeightsFindsShortestPaths) {
  constexpr double kFar = std::numeric_limits<double>::infinity();
  ForEachSample([&](const GraphModel& model, const Graph& graph,
                    const std::vector<int64_t>& /*ids*/) {
    const LocalGraph local = graph.Local();
    ASSERT_OK_AND_ASSIGN(auto distances, VertexValues<double>::Create(graph, kFar));
    ASSERT_OK_AND_ASSIGN(VertexSet frontier, VertexSet::Create(graph));
    ASSERT_OK_AND_ASSIGN(auto step, (SpreadStep<double, Op::kMin>::Create(graph)));
    if (const auto root = local.Find(graph.CollectiveFindVertex(SourceOf(model)).value())) {
      distances[*root] = 0;
      frontier.Add(*root);
    }
    const auto offer = [&](LocalVertex from, double weight) { return distances[from] + weight; };
    for (bool more = true; more;) {
      ASSERT_OK_AND_ASSIGN(more, step.Advance(frontier, offer, [&](LocalVertex to, double least) {
        return least < std::exchange(distances[to], std::min(distances[to], least));
      }));
    }
    ASSERT_OK(VerifyShortestPaths(graph, SourceOf(model), distances.ToArray().value()));
    ASSERT_OK(step.AdvanceAll(offer, [&](LocalVertex to, double least) {
      if (local.Id(to) != SourceOf(model)) EXPECT_EQ(least, distances[to]);
    }));
  });
}

TEST_P(Graphs, ArcValuesReachTheirTargets) {
  ForEachSample([&](const GraphModel& model, const Graph& graph, const std::vector<int64_t>& ids) {
    const LocalGraph local = graph.Local();
    const auto rows = model.Rows();
    ASSERT_OK_AND_ASSIGN(const ArcValues<double> weights, ArcWeights(graph));
    ASSERT_OK_AND_ASSIGN(auto made, ArcValues<int64_t>::Create(graph));
    for (const LocalVertex from : local.Own()) {
      std::ranges::transform(local.Neighbors(from), made.Out(from).begin(), [&](LocalVertex to) {
        return (1000 * local.Number(from)) + local.Number(to);
      });
    }
    const std::vector<int64_t> all = Snapshot(made.array());
    EXPECT_TRUE(std::ranges::is_sorted(all) && std::ssize(all) == graph.arc_count());
    ASSERT_OK_AND_ASSIGN(auto pairs, ArcValues<int64_t>::FromArray(graph, std::move(made.array())));
    ASSERT_OK(pairs.Refresh());
    for (const LocalVertex to : local.Own()) {
      ASSERT_EQ(pairs.In(to).size(), local.InNeighbors(to).size());
      for (size_t i = 0; const LocalVertex from : local.InNeighbors(to)) {
        EXPECT_EQ(pairs.In(to)[i], (1000 * local.Number(from)) + local.Number(to));
        EXPECT_EQ(weights.In(to)[i++], rows.at(ids[local.Number(from)]).at(local.Id(to)));
      }
    }
  });
}

TEST_P(Graphs, ATableFetchesAndSamplesAnyRanksLists) {
  for (const char* name : {"sparse", "dense", "dense undirected"}) {
    const GraphModel model = Samples()[name];
    ASSERT_OK_AND_ASSIGN(const Graph graph, model.Build(team()));
    const std::vector<int64_t> ids = Snapshot(graph.ids());
    std::vector<int64_t> vertices = Random(rank()).Values(30, 0, graph.vertex_count() - 1);
    vertices.push_back(0);
    std::mt19937_64 random(rank());
    for (const bool incoming : {false, true}) {
      const auto rows =
          GraphModel{.edges = ArcsAlong(model, incoming ? ArcDirection::kIn : ArcDirection::kOut),
                     .lone_ids = ids}
              .Rows();
      ASSERT_OK_AND_ASSIGN(const auto table,
                           NeighborTable::Create(graph, {.incoming = incoming, .weights = true}));
      ASSERT_OK_AND_ASSIGN(const std::vector<int64_t> degrees, table.Degrees(vertices));
      for (const int64_t count : {0, 3, 33, -1}) {  // -1 stands for Fetch.
        ASSERT_OK_AND_ASSIGN(
            const NeighborLists lists,
            count < 0 ? table.Fetch(vertices) : table.Sample(vertices, count, random));
        ASSERT_EQ(lists.size(), vertices.size());
        for (size_t i = 0, arc = 0; i < vertices.size(); ++i) {
          const GraphModel::Row& row = rows.at(ids[vertices[i]]);
          EXPECT_EQ(degrees[i], std::ssize(row));
          EXPECT_EQ(std::ssize(lists[i]), count < 0 ? degrees[i] : std::min(degrees[i], count));
          EXPECT_EQ(std::ranges::adjacent_find(lists[i], std::greater_equal<>()), lists[i].end());
          for (const int64_t far : lists[i]) EXPECT_EQ(lists.weights[arc++], row.at(ids[far]));
        }
      }
      EXPECT_ERROR(table.Fetch(std::vector<int64_t>{0, -1}), kOutOfRange,
                   "vertex -1, at position 1");
      EXPECT_ERROR(table.Sample(vertices, -1, random), kInvalidArgument, "count is -1");
      ASSERT_OK(team().Sync());
    }
  }
}

TEST_P(Graphs, SamplesAreEven) {
  ASSERT_OK_AND_ASSIGN(const Graph graph, Samples()["star"].Build(team()));
  ASSERT_OK_AND_ASSIGN(const auto table, NeighborTable::Create(graph));
  std::mt19937_64 random(1);
  for (const int64_t count : {15, 45}) {
    ASSERT_OK_AND_ASSIGN(const NeighborLists lists,
                         table.Sample(std::vector<int64_t>(400, 0), count, random));
    // Each of the 60 is drawn 100 or 300 times on average, with a standard deviation of 8.7.
    for (int64_t leaf = 1; leaf <= 60; ++leaf) {
      EXPECT_LT(std::abs(std::ranges::count(lists.neighbors, leaf) - (400 * count / 60)), 35);
    }
  }
  ASSERT_OK(team().Sync());
}

TEST_P(Graphs, MisusedPartsFailWithTheCause) {
  ASSERT_OK_AND_ASSIGN(Graph graph, Samples()["dense"].Build(team(), true, {.name = "web"}));
  ASSERT_OK_AND_ASSIGN(auto values, VertexValues<int>::Create(graph));
  ASSERT_OK_AND_ASSIGN(VertexSet set, VertexSet::Create(graph));
  ASSERT_OK_AND_ASSIGN(SearchStep search, SearchStep::Create(graph));
  ASSERT_OK_AND_ASSIGN(auto backwards, SpreadStep<double>::Create(graph, ArcDirection::kIn));
  const auto ignore = [](LocalVertex /*vertex*/, auto /*other*/) { return 0; };
  EXPECT_ERROR(
      backwards.AdvanceAll([](LocalVertex /*from*/, double weight) { return weight; }, ignore),
      kInvalidArgument, "ArcWeights");
  ASSERT_OK_AND_ASSIGN(const auto other, Array<int>::Create(team(), 3, {.name = "other"}));
  EXPECT_ERROR(VertexValues<int>::FromArray(graph, other), kInvalidArgument,
               "\"other\" does not have the graph's distribution");
  if (ranks() > 1) {
    EXPECT_ERROR(rank() == 0 ? values.Refresh() : values.Reduce<Op::kSum>(), kInvalidArgument,
                 "the ranks made different calls");
    ASSERT_OK(values.Refresh());
  }

  EXPECT_EQ(graph.name(), "web");
  ASSERT_OK(graph.Free());
  for (const absl::Status& status :
       {values.Refresh(), values.ToArray().status(), set.CollectiveSize().status(),
        search.Advance(set, ignore).status(), PageRank(graph).status(),
        VertexSet::Create(graph).status(), SearchStep::Create(graph).status(), graph.Free()}) {
    EXPECT_ERROR(status, kFailedPrecondition, "graph \"web\" has been freed");
  }
}

TEST_P(Graphs, AConfusedVertexEndsTheJobWithAMessage) {
  if (ranks() > 1) return;
  ASSERT_OK_AND_ASSIGN(const Graph small, Samples()["zero cycle"].Build(team()));
  ASSERT_OK_AND_ASSIGN(const Graph large, Samples()["dense"].Build(team()));
  ASSERT_OK_AND_ASSIGN(auto values, VertexValues<int>::Create(small));
  ASSERT_OK_AND_ASSIGN(VertexSet set, VertexSet::Create(large));
  EXPECT_DEATH(values[LocalVertex(9)] = 1, "local vertex 9 is not among its 5");
  EXPECT_DEATH(small.Local().Neighbors(LocalVertex(9)), "local vertex 9 is not among its 5");
  EXPECT_DEATH(values.Refresh(set).IgnoreError(), "the VertexSet is of another graph");
}

}  // namespace
}  // namespace garray::test

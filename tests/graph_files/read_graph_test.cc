#include "garray/graph/files/read_graph.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "tests/graph_files/support.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

class ReadGraphTest : public TeamTest {
 protected:
  std::string Write(const char* name, std::string_view bytes) {
    const std::string path = testing::TempDir() + name;
    EXPECT_TRUE(team().Sync().ok());
    if (rank() == 0) WriteFile(path, bytes);
    EXPECT_TRUE(team().Sync().ok());
    return path;
  }

  // Each vertex with its arcs, as in "1>2>3:0.5 2 3"; a weight of 1 is left out.
  std::string Read(const std::string& path, const ReadGraphOptions& options = {}) {
    const absl::StatusOr<Graph> graph = ReadGraph(team(), path, options);
    if (!graph.ok()) return graph.status().ToString();
    std::string own;
    for (const int64_t vertex : graph->LocalVertices()) {
      absl::StrAppend(&own, vertex > 0 ? " " : "", graph->ids().Get({vertex}));
      const auto weights = graph->Weights(vertex);
      auto weight = weights.begin();
      for (const int64_t neighbor : graph->Neighbors(vertex)) {
        absl::StrAppend(&own, ">", graph->ids().Get({neighbor}));
        if (*weight != 1) absl::StrAppend(&own, ":", *weight);
        ++weight;
      }
    }
    const std::vector<char> all = team().AllGather(own).value();
    return {all.begin(), all.end()};
  }
};

constexpr int kChainEdges = 40'000;

std::string Chain() {
  std::string text;
  for (int id = 0; id < kChainEdges; ++id) absl::StrAppend(&text, id, " ", id + 1, "\n");
  return text;
}

TEST_P(ReadGraphTest, EveryFormatGivesTheSameGraph) {
  const std::string expected = "1>2:5 2>1:5>4 3 4>2 5";
  const char* const metis = "5 2 1\n2 5\n1 5 4 1\n\n2 1\n\n";
  EXPECT_EQ(Read(Write("g.graph", metis)), expected);
  EXPECT_EQ(Read(Write("g.graph.gz", Gzip(metis))), expected);
  EXPECT_EQ(
      Read(Write("g.mtx", "%%MatrixMarket matrix coordinate real symmetric\n5 5 2\n2 1 5\n4 2 1")),
      expected);
  EXPECT_EQ(Read(Write("g.gr", "p sp 5 2\na 1 2 5\na 2 4 1\n"), {.directed = false}), expected);
  EXPECT_EQ(Read(Write("g.adjlist", "1 2\n2 4\n3\n4\n5\n"), {.directed = false}),
            "1>2 2>1>4 3 4>2 5");
  Write("g.v.gz", Gzip("1\n2\n3\n4\n5\n"));
  EXPECT_EQ(Read(Write("g.e", "1 2 5\n2 4\n1 2 6\n"), {.directed = false}), expected);
}

TEST_P(ReadGraphTest, DiscardedWeightsAreCheckedButNotKept) {
  const ReadGraphOptions options = {.discard_weights = true};
  const std::string path = Write("weights.txt", "1 2 5\n2 3 -0.5\n");
  EXPECT_EQ(Read(path, options), "1>2 2>3 3");
  EXPECT_FALSE(ReadGraph(team(), path, options).value().weighted());
  ASSERT_OK(ReadArcs(team(), path, options,
                     [](int64_t, int64_t, double weight) { EXPECT_EQ(weight, 1); }));
  EXPECT_ERROR(ReadGraph(team(), Write("weights.txt", "1 2 5\n2 3 heavy\n"), options),
               kInvalidArgument, "weights.txt:2: a weight is not a number");
}

TEST_P(ReadGraphTest, GraphalyticsPairs) {
  const std::string vertices = Write("pair.v", "id\n7\n30\n9\n7\n");
  const std::string edges = Write("pair.e", "7 9\n");
  EXPECT_EQ(Read(edges), "7>9 9 30");
  EXPECT_EQ(Read(vertices), "7>9 9 30");
  EXPECT_EQ(Read(Write("pair.e", "")), "7 9 30");
  EXPECT_ERROR(ReadGraph(team(), Write("pair.e", "7 9\n9 40\n1 7\n")), kInvalidArgument,
               "pair.e:2: the edge names a vertex that is not in " + vertices);
  EXPECT_ERROR(ReadGraph(team(), Write("pair.e", "id,from,to\n1,7,9\n2,9,1\n")), kInvalidArgument,
               "pair.e:3: the edge names a vertex that is not in");
  Write("pair.v", "7\nx\n");
  EXPECT_ERROR(ReadGraph(team(), edges), kInvalidArgument, "pair.v:2: a vertex id is not");
  EXPECT_EQ(Read(Write("alone.e", "1 2\n")), "1>2 2");
  EXPECT_ERROR(ReadGraph(team(), Write("lonely.v", "1\n")), kNotFound, "lists only vertices");
}

TEST_P(ReadGraphTest, EveryRankGetsTheFirstError) {
  const std::string text = Chain() + "1 x\n" + Chain() + "y\n";
  for (const std::string& bytes : {text, Gzip(text)}) {
    EXPECT_ERROR(ReadGraph(team(), Write("bad.txt", bytes)), kInvalidArgument,
                 "bad.txt:40001: a vertex id is not a whole number (if the vertices have names, "
                 "use --names): \"1 x\"");
  }
  EXPECT_ERROR(ReadGraph(team(), Write("bad.gr", "c\np sp 2 2\na 1 2 3\n")), kInvalidArgument,
               "bad.gr:2: the header promises 2 arcs");
  EXPECT_ERROR(ReadGraph(team(), "absent.txt"), kNotFound, "absent.txt");
}

TEST_P(ReadGraphTest, RankZeroAloneWarnsOfTheFirstOddRow) {
  const std::string text = Chain() + "1 2 3\n" + Chain() + "4 5 6\n";
  for (const std::string& bytes : {text, Gzip(text)}) {
    std::vector<std::string> warnings;
    ASSERT_OK(ReadGraph(team(), Write("odd.txt", bytes),
                        {.warn = [&](const std::string& text) { warnings.push_back(text); }}));
    EXPECT_EQ(warnings.size(), rank() == 0 ? 1U : 0U);
    for (const std::string& warning : warnings) {
      EXPECT_THAT(warning, testing::HasSubstr(
                               "odd.txt:40001: rows differ in length, and this is the first of 2"));
    }
  }
}

TEST_P(ReadGraphTest, WarningsGoToStandardErrorAtTheLogsLevel) {
  const std::string path = Write("odd.txt", "1 2\n2 3 4\n");
  const auto logged = [&](const char* level) {
    setenv("GARRAY_LOG_LEVEL", level, /*replace=*/1);
    testing::internal::CaptureStderr();
    EXPECT_TRUE(ReadGraph(team(), path).ok());
    unsetenv("GARRAY_LOG_LEVEL");
    return testing::internal::GetCapturedStderr();
  };
  EXPECT_EQ(logged("").starts_with("[garray] [rank 0] [warning] " + path + ":2: "), rank() == 0);
  EXPECT_EQ(logged("ERROR"), "");
}

TEST_P(ReadGraphTest, RefusesAHeaderBeyondMemory) {
  for (const char* counts :
       {"1000000000000000 1", "9 9223372036854775807", "9223372036854775807 0"}) {
    EXPECT_ERROR(ReadGraph(team(), Write("huge.graph", absl::StrCat("%\n", counts, "\n2\n1\n"))),
                 kResourceExhausted, "huge.graph:2: ");
  }
}

TEST_P(ReadGraphTest, BipartiteIdsAreTakenOnlyOnRequest) {
  const std::string path = Write("out.bipartite", "% bip unweighted\n1 1\n");
  EXPECT_ERROR(ReadGraph(team(), path), kInvalidArgument, ":1: a bipartite KONECT graph");
  EXPECT_EQ(Read(path, {.format = GraphFormat::kEdgeList}), "1>1");
}

TEST_P(ReadGraphTest, RanksMustAgree) {
  if (ranks() == 1) return;
  const std::string first = Write("first.txt", "1 2\n");
  const std::string second = Write("second.txt", "1 2\n");
  EXPECT_ERROR(ReadGraph(team(), rank() == 0 ? first : second), kInvalidArgument, "second.txt");
  EXPECT_ERROR(ReadGraph(team(), first, {.weighted = rank() != 0}), kInvalidArgument, "unweighted");
  EXPECT_ERROR(ReadGraph(team(), first, {.source_column = rank() == 0 ? "1" : ""}),
               kInvalidArgument, "source column 1");
}

TEST_P(ReadGraphTest, RanksShareTheArcs) {
  const std::string text = "% sym\n0 0\n" + Chain();
  for (const std::string& bytes : {text, Gzip(text)}) {
    std::vector<double> fractions;
    int64_t arcs = 0;
    ASSERT_OK(ReadArcs(team(), Write("chain.txt", bytes),
                       {.progress = [&](double fraction) { fractions.push_back(fraction); }},
                       [&](int64_t, int64_t, double weight) { arcs += weight == 1 ? 1 : 0; }));
    EXPECT_EQ(team().AllReduce(arcs, Op::kSum).value(), 2 * kChainEdges + 1);
    EXPECT_LT(arcs, 2 * kChainEdges * (1.0 / ranks() + 0.3));  // A chunk is up to 0.3 of them.
    EXPECT_TRUE(std::ranges::is_sorted(fractions) && fractions.front() >= 0 &&
                fractions.back() == 1);
  }
}

INSTANTIATE_TEST_SUITE_P(OneNode, ReadGraphTest, testing::Values(NodeLayouts().front()));

}  // namespace
}  // namespace garray::test

// One rank runs out of memory or file descriptors while a graph is read, searched or verified.

#include <sys/resource.h>

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "garray/graph/arc_values.h"
#include "garray/graph/betweenness.h"
#include "garray/graph/bfs.h"
#include "garray/graph/clustering.h"
#include "garray/graph/communities.h"
#include "garray/graph/components.h"
#include "garray/graph/cores.h"
#include "garray/graph/files/read_graph.h"
#include "garray/graph/page_rank.h"
#include "garray/graph/shortest_paths.h"
#include "garray/graph/strong_components.h"
#include "garray/graph/transforms.h"
#include "garray/graph/triangles.h"
#include "tests/failing_allocator.h"
#include "tests/graph_files/support.h"
#include "tests/limits.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

class Exhaustion : public TeamTest {
 protected:
  std::string WriteGraph() {
    const int vertices = 600 * ranks();
    std::string text;
    for (int id = 0; id < 4 * vertices; ++id) {
      absl::StrAppend(&text, id % vertices, " ", id * 7919 % (vertices - 1), " ", id % 9, "\n");
    }
    const std::string path = testing::TempDir() + "exhaustion.txt";
    if (rank() == 0) WriteFile(path, text);
    EXPECT_TRUE(team().Sync().ok());
    return path;
  }

  // Fails the last rank's first large allocation in `call`, then its second, and so on.
  void FailEachAllocation(const char* name, const std::function<absl::Status()>& call) {
    for (int64_t turn = 1;; ++turn) {
      SCOPED_TRACE(absl::StrCat(name, ", allocation ", turn));
      // Arrays are the buffers of exchanges and files, and not the graph code's own.
      if (rank() == last())
        shortage = {.least_bytes = 2048, .spares_arrays = true, .allowed = turn - 1, .once = true};
      const absl::Status status = call();
      const bool failed_here = std::exchange(shortage, {}).has_struck;
      ASSERT_OK_AND_ASSIGN(const bool failed, team().AllReduce(failed_here, Op::kOr));
      if (!failed) {
        ASSERT_OK(status);
        EXPECT_GT(turn, 1);
        return;
      }
      EXPECT_ERROR(status, kResourceExhausted, "memory");
    }
  }
};

TEST_P(Exhaustion, NoMemoryIsAStatusOnEveryRank) {
  const std::string path = WriteGraph();
  FailEachAllocation("ReadGraph", [&] { return ReadGraph(team(), path).status(); });
  ASSERT_OK_AND_ASSIGN(const Graph graph, ReadGraph(team(), path));
  const PageRankOptions options = {.iterations = 2};
  FailEachAllocation("bfs", [&] {
    GARRAY_ASSIGN_OR_RETURN(const auto tree, BreadthFirstSearch(graph, 1));
    return VerifyBreadthFirstSearch(graph, 1, tree);
  });
  FailEachAllocation("sssp", [&] {
    GARRAY_ASSIGN_OR_RETURN(const auto distances, ShortestPaths(graph, 1));
    return VerifyShortestPaths(graph, 1, distances);
  });
  FailEachAllocation("pagerank", [&] {
    GARRAY_ASSIGN_OR_RETURN(const auto result, PageRank(graph, options));
    return VerifyPageRank(graph, options, result);
  });
  FailEachAllocation("components", [&] {
    GARRAY_ASSIGN_OR_RETURN(const auto labels, ConnectedComponents(graph));
    return VerifyConnectedComponents(graph, labels);
  });
  const std::vector<int64_t> source = {1};
  FailEachAllocation("names", [&] { return ReadGraph(team(), path, {.names = true}).status(); });
  FailEachAllocation("triangles", [&] { return CountTriangles(graph).status(); });
  FailEachAllocation("clustering", [&] { return ClusteringCoefficients(graph).status(); });
  FailEachAllocation("communities", [&] { return Communities(graph, {.iterations = 2}).status(); });
  FailEachAllocation("cores", [&] { return CoreNumbers(graph).status(); });
  FailEachAllocation("strong", [&] { return StrongComponents(graph).status(); });
  FailEachAllocation("betweenness", [&] { return Betweenness(graph, source).status(); });
  FailEachAllocation("reverse", [&] { return Reverse(graph).status(); });
  FailEachAllocation("weights", [&] { return ArcWeights(graph).status(); });
}

TEST_P(Exhaustion, NoDescriptorIsAStatusOnEveryRank) {
  const std::string path = WriteGraph();
  const FilledDescriptors filled;
  const ScopedLimit limit(rank() == last(), RLIMIT_NOFILE, filled.count());
  EXPECT_ERROR(ReadGraph(team(), path), kResourceExhausted, "Too many open files");
}

INSTANTIATE_TEST_SUITE_P(OneNode, Exhaustion, testing::Values(NodeLayouts().front()));

}  // namespace
}  // namespace garray::test

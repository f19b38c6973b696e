// One rank runs out of memory or file descriptors while a graph is read, searched or verified.

#include <sys/resource.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <new>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "garray/graph/bfs.h"
#include "garray/graph/components.h"
#include "garray/graph/files/read_graph.h"
#include "garray/graph/page_rank.h"
#include "garray/graph/shortest_paths.h"
#include "tests/graph_files/support.h"
#include "tests/mpi_test.h"

namespace {

constexpr size_t kLeastFailing = 2048;
// The allocation of at least kLeastFailing bytes that brings this to 0 fails.
thread_local int64_t countdown = -1;

[[gnu::noinline]] void* TryToAllocate(size_t bytes) {
  if (bytes >= kLeastFailing && --countdown == 0) return nullptr;
  return std::malloc(bytes + (bytes == 0 ? 1 : 0));
}

}  // namespace

void* operator new(size_t bytes) {
  void* memory = TryToAllocate(bytes);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
// This form is spared, since it also makes the buffers of the streams that read /proc.
void* operator new[](size_t bytes) {
  const int64_t before = std::exchange(countdown, -1);
  void* memory = operator new(bytes);
  countdown = before;
  return memory;
}
void* operator new[](size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return TryToAllocate(bytes);
}
// The standard library asks in this way for memory that it can do without.
void* operator new(size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return std::malloc(bytes);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*bytes*/) noexcept { operator delete(memory); }
void operator delete[](void* memory) noexcept { operator delete(memory); }
void operator delete[](void* memory, size_t /*bytes*/) noexcept { operator delete(memory); }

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
      countdown = rank() == last() ? turn : -1;
      const absl::Status status = call();
      const bool failed_here = std::exchange(countdown, -1) <= 0 && rank() == last();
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
}

TEST_P(Exhaustion, NoDescriptorIsAStatusOnEveryRank) {
  const std::string path = WriteGraph();
  rlimit usual = {};
  ASSERT_EQ(getrlimit(RLIMIT_NOFILE, &usual), 0);
  // The lowest free descriptor is at the limit.
  const int lowest = dup(STDERR_FILENO);
  close(lowest);
  const rlimit none = {static_cast<rlim_t>(lowest), usual.rlim_max};
  if (rank() == last()) setrlimit(RLIMIT_NOFILE, &none);
  const absl::Status status = ReadGraph(team(), path).status();
  setrlimit(RLIMIT_NOFILE, &usual);
  EXPECT_ERROR(status, kResourceExhausted, "Too many open files");
}

INSTANTIATE_TEST_SUITE_P(OneNode, Exhaustion, testing::Values(NodeLayouts().front()));

}  // namespace
}  // namespace garray::test

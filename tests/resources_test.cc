// What arrays and operations cost in memory, and that it comes back.
#include <mpi.h>

#include <cstdint>
#include <utility>
#include <vector>

#include "garray/algorithms/copy.h"
#include "garray/algorithms/elementwise.h"
#include "garray/algorithms/scan.h"
#include "garray/algorithms/sort.h"
#include "garray/array/array.h"
#include "garray/graph/kronecker.h"
#include "garray/mpi_interop.h"
#include "tests/model.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

constexpr int64_t kMiB = 1 << 20;

using Resources = TeamTest;
ON_ALL_NODE_LAYOUTS(Resources);

TEST_P(Resources, TwoThousandArraysLiveAtOnce) {
  std::vector<Array<int>> arrays;
  for (int i = 0; i < 2000; ++i) {
    auto array = Array<int>::Create(team(), 3, {.fill = i});
#ifndef OPEN_MPI
    if (HasStatus(array.status(), Code::kResourceExhausted, "holds no more than")) break;
#endif
    ASSERT_OK(array);
    arrays.push_back(*std::move(array));
    arrays.back().AccumulateAsync(2, 1);
  }
  ASSERT_OK(team().Sync());
  for (int i = 0; i < std::ssize(arrays); i += 97) EXPECT_EQ(arrays[i].Load(2), i + ranks());
}

TEST_P(Resources, CreatingAndFreeingTakesFlatMemory) {
  int64_t settled = 0;
  for (int cycle = 0; cycle < 10000; ++cycle) {
    if (cycle == 1000) settled = ResidentBytes();
    ASSERT_OK_AND_ASSIGN(auto array, Array<int64_t>::Create(team(), 1000));
    if (cycle % 2 == 0) ASSERT_OK(array.Free());
    if (cycle % 10 == 0) ASSERT_OK(team().Split(0));
  }
  EXPECT_LT(ResidentBytes() - settled, 2 * kMiB);
}

TEST_P(Resources, UnflushedOperationsTakeFlatMemory) {
  constexpr int64_t kOperations = 10'000'000;
  ASSERT_OK_AND_ASSIGN(auto counts, Array<int64_t>::Create(team(), ranks()));
  ResetPeakBytes();
  const int64_t before = ResidentBytes();
  for (int64_t i = 0; rank() == 0 && i < kOperations; ++i) counts.AccumulateAsync(last(), 1);
  EXPECT_EQ(Snapshot(counts).back(), kOperations);
  EXPECT_LT(PeakBytes() - before, 8 * kMiB);
}

TEST_P(Resources, BuildingAGraphTakesUnder48BytesAnArc) {
  ResetPeakBytes();
  const int64_t before = ResidentBytes();
  ASSERT_OK_AND_ASSIGN(const Graph graph, KroneckerGraph(team(), 17, {.directed = true}));
  EXPECT_LT(team().AllReduce(PeakBytes() - before, Op::kSum).value(), 48 * graph.arc_count());
}

class SmallBudget : public TeamTest {
  TeamOptions Options() const override {
    return {.ranks_per_node = ranks_per_node(), .buffer_bytes = 2 * kMiB};
  }
};
ON_ALL_NODE_LAYOUTS(SmallBudget);

TEST_P(SmallBudget, HoldsWhenEveryUpdateGoesToOneRank) {
  constexpr int64_t kUpdates = 4'000'000;
  constexpr int64_t kBlock = 50'000;
  ASSERT_OK_AND_ASSIGN(auto counts, Array<int64_t>::Create(team(), kBlock * ranks(), {.fill = 0}));
  std::vector<int64_t> indices(kUpdates);
  for (int64_t i = 0; i < kUpdates; ++i) indices[i] = i % kBlock;
  std::vector<int64_t> results(kUpdates, -1);
  ResetPeakBytes();
  const int64_t before = ResidentBytes();
  ASSERT_OK(counts.CollectiveScatterAccumulate(indices, 1));
  ASSERT_OK(counts.ScatterAccumulate(indices, 1));
  ASSERT_OK(counts.CollectiveGather(indices, results));
  EXPECT_EQ(results.back(), 2 * kUpdates / kBlock * ranks());
  ASSERT_OK(counts.Gather(indices, results));
  // Also mapped by now: the owner's block, and MPI's own fragments.
  EXPECT_LT(PeakBytes() - before, 4 * kMiB);
}

TEST_P(SmallBudget, AlgorithmsTakeAtMostOneMoreBlock) {
  constexpr int64_t kSide = 2048;
  const int64_t block = kSide * kSide * 8 / ranks();
  ASSERT_OK_AND_ASSIGN(auto a, Array<int64_t, 2>::Create(team(), {kSide, kSide}, {.fill = 1}));
  ASSERT_OK_AND_ASSIGN(auto b, Array<int64_t, 2>::Create(team(), {kSide, kSide}, {.fill = 0}));
  ASSERT_OK_AND_ASSIGN(auto keys, Array<uint64_t>::Create(team(), kSide * kSide));
  ASSERT_OK(Generate(keys, [](uint64_t i) { return i * 0x9e3779b97f4a7c15; }));
  // Other ranks' blocks count as resident here once they are touched, so this runs twice.
  for (const bool measured : {false, true}) {
    ResetPeakBytes();
    const int64_t before = ResidentBytes();
    ASSERT_OK(Transpose(a, b));
    EXPECT_TRUE(!measured || PeakBytes() - before < 2 * kMiB);
    ASSERT_OK(InclusiveScan(a, b));
    ASSERT_OK(Sort(keys));
    EXPECT_TRUE(!measured || PeakBytes() - before < block + (2 * kMiB));
  }
}

TEST_P(Resources, TeamsThatWereNeverClosedAreFreed) {
  const int64_t before = ResidentBytes();
  for (int cycle = 0; cycle < 8; ++cycle) {
    ASSERT_OK_AND_ASSIGN(const Team other, TeamFromCommunicator(MPI_COMM_WORLD, Options()));
    ASSERT_OK(Array<char>::Create(other, 16 * kMiB * ranks(), {.fill = 1}));
  }
  EXPECT_LT(ResidentBytes() - before, 24 * kMiB);
}

TEST_P(Resources, ArrayCostsItsElements) {
  constexpr int64_t kBlock = 128 * kMiB;
  const int64_t before = ResidentBytes();
  {
    ASSERT_OK_AND_ASSIGN(auto bytes, Array<char>::Create(team(), kBlock * ranks(), {.fill = 1}));
    EXPECT_GT(ResidentBytes() - before, kBlock * 98 / 100);
    EXPECT_LT(ResidentBytes() - before, kBlock * 102 / 100);
  }
  ASSERT_OK(team().Sync());
  EXPECT_LT(ResidentBytes() - before, kMiB);
}

}  // namespace
}  // namespace garray::test

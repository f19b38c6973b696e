// What arrays and operations cost in memory, and that it comes back.
#include <mpi.h>

#include <cstdint>
#include <utility>
#include <vector>

#include "garray/array/array.h"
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

TEST_P(Resources, ArrayCostsItsElements) {
  constexpr int64_t kBlock = 128 * kMiB;
  const int64_t before = ResidentBytes();
  {
    ASSERT_OK_AND_ASSIGN(auto bytes, Array<char>::Create(team(), kBlock * ranks(), {.fill = 1}));
    EXPECT_GT(ResidentBytes() - before, kBlock * 99 / 100);
    EXPECT_LT(ResidentBytes() - before, kBlock * 102 / 100);
  }
  ASSERT_OK(team().Sync());
  EXPECT_LT(ResidentBytes() - before, kMiB);
}

}  // namespace
}  // namespace garray::test

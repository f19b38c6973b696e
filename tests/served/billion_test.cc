// A billion updates of a few elements, from all ranks at once and in every form.
#include <mpi.h>

#include <cstdint>
#include <numeric>
#include <vector>

#include "garray/garray.h"
#include "garray/mpi_interop.h"
#include "tests/model.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

TEST(ServedUpdates, NoneOfABillionIsLost) {
  constexpr int64_t kUpdates = 1'000'000'000;
  constexpr int64_t kRows = 64;
  constexpr int64_t kWidth = 16;
  constexpr int64_t kCells = kRows * kWidth;
  ASSERT_OK_AND_ASSIGN(
      const Team team,
      TeamFromCommunicator(MPI_COMM_WORLD, {.ranks_per_node = 1, .transport = Transport::kServed}));
  ASSERT_OK_AND_ASSIGN(auto counts, Array<int64_t, 2>::Create(team, {kRows, kWidth}));
  ASSERT_OK_AND_ASSIGN(auto buffer, UpdateBuffer<int64_t, 2>::Create(counts));
  Random random(team.rank());
  std::vector<int64_t> added(kCells);
  const std::vector<int64_t> ones(kCells, 1);
  std::vector<int64_t> before(kCells);
  std::vector<Index<2>> indices(kCells);
  for (int64_t done = 0; done < kUpdates / team.size();) {
    const std::vector<int64_t> rows = random.Values(kRows, 0, kRows - 1);
    for (Index<2>& index : indices) index = random.IndexIn<2>({kRows, kWidth});
    for (int round = 0; round < 16; ++round) {
      ASSERT_OK(counts.ScatterAccumulateAsync(indices, ones));
      ASSERT_OK(counts.ScatterAccumulateRowsAsync(rows, ones));
      ASSERT_OK(counts.AccumulateAsync(counts.bounds(), ones));
      for (const Index<2>& index : indices) buffer.Push(index, 1);
    }
    ASSERT_OK(counts.ScatterAccumulate(indices, 1));
    ASSERT_OK(counts.FetchOp(indices, ones, before, Op::kSum));
    for (const Index<2>& index : indices) counts.AccumulateAsync(index, 1);
    counts.FetchAdd(indices[0], 1);
    for (int64_t seen = 0, expected = -1; seen != expected;) {
      expected = seen;
      seen = counts.CompareExchange(indices[0], expected, expected + 1);
    }

    for (const Index<2>& index : indices) added[(index[0] * kWidth) + index[1]] += 16 + 16 + 3;
    for (int64_t i = 0; i < kCells; ++i) {
      added[(rows[i / kWidth] * kWidth) + (i % kWidth)] += 16;
      added[i] += 16;
    }
    added[(indices[0][0] * kWidth) + indices[0][1]] += 2;
    done = std::reduce(added.begin(), added.end());
  }
  buffer.Flush();
  ASSERT_OK(team.AllReduce(added, added, Op::kSum));
  EXPECT_GE(std::reduce(added.begin(), added.end()), kUpdates);
  EXPECT_EQ(Snapshot(counts), added);
  ASSERT_OK(team.Close());
}

}  // namespace
}  // namespace garray::test

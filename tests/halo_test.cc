// Ghost cells, and transfers that wrap round.
#include "garray/halo/halo.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <set>
#include <vector>

#include "garray/algorithms/elementwise.h"
#include "tests/operands.h"

namespace garray::test {
namespace {

using Halos = TeamTest;
ON_ALL_NODE_LAYOUTS(Halos);

constexpr int64_t kFill = -1;

// The number in row-major order of the element that `index` stands for, or kFill if there is none.
template <int N>
int64_t Mirror(Index<N> index, const Index<N>& shape, const std::array<bool, N>& periodic) {
  for (int d = 0; d < N; ++d) {
    int64_t& i = Coordinates(index)[d];
    const int64_t extent = Coordinates(shape)[d];
    if (periodic[d]) i = ((i % extent) + extent) % extent;
    if (i < 0 || i >= extent) return kFill;
  }
  return Flatten<N>(shape, index);
}

// Returns in how many directions from its block this rank had ghost cells filled.
template <int N>
size_t CheckHalo(const Team& team, const Distribution<N>& distribution, const Index<N>& ghosts,
                 const std::array<bool, N>& periodic, bool corners) {
  const Index<N> shape = distribution.shape();
  auto array = Array<int64_t, N>::Create(team, distribution,
                                         {.fill = kFill, .ghosts = ghosts, .periodic = periodic})
                   .value();
  Halo halo = Halo::Create(array, {.corners = corners}).value();
  const auto block = array.Local();
  Index<N> lo;
  Index<N> hi;
  for (int d = 0; d < N; ++d) {
    Coordinates(lo)[d] = -block.ghosts(d);
    Coordinates(hi)[d] = block.extent(d) + block.ghosts(d);
  }
  std::set<std::array<int, N>> filled;
  int wrong = 0;
  for (int64_t round = 1; round <= 3; ++round) {
    block.bounds().ForEach(
        [&](const Index<N>& i) { block[i] = round * Flatten<N>(shape, block.GlobalIndex(i)); });
    EXPECT_TRUE(halo.Start().ok());
    block.bounds().ForEach([&](const Index<N>& i) { block[i] = -7; });
    EXPECT_TRUE(halo.Wait().ok());
    Box<N>(lo, block.empty() ? lo : hi).ForEach([&](const Index<N>& i) {
      std::array<int, N> direction;
      int outside = 0;
      for (int d = 0; d < N; ++d) {
        direction[d] = (Coordinates(i)[d] >= block.extent(d)) - (Coordinates(i)[d] < 0);
        outside += direction[d] != 0;
      }
      const int64_t mirror =
          corners || outside == 1 ? Mirror<N>(block.GlobalIndex(i), shape, periodic) : kFill;
      wrong += block[i] != (outside == 0 ? -7 : mirror == kFill ? kFill : round * mirror);
      if (outside > 0 && block[i] != kFill) filled.insert(direction);
    });
  }
  EXPECT_EQ(wrong, 0) << distribution.ToString();
  return filled.size();
}

TEST_P(Halos, FillAll26RegionsIn3D) {
  for (const auto& distribution : AllDistributions<3>({6, 5, 7}, ranks(), /*contiguous=*/true)) {
    const bool owns = rank() < distribution.ranks() && distribution.LocalSize(rank()) > 0;
    EXPECT_EQ(CheckHalo<3>(team(), distribution, {1, 2, 3}, {true, true, true}, true),
              owns ? 26U : 0U);
    EXPECT_EQ(CheckHalo<3>(team(), distribution, {2, 1, 1}, {true, true, true}, false),
              owns ? 6U : 0U);
    CheckHalo<3>(team(), distribution, {2, 0, 3}, {false, true, false}, true);
    CheckHalo<3>(team(), distribution, {1, 1, 1}, {true, false, false}, true);
  }
}

TEST_P(Halos, ReachPastThinAndEmptyBlocks) {
  for (const auto& distribution : AllDistributions<1>(3, ranks(), /*contiguous=*/true)) {
    for (const bool periodic : {false, true})
      CheckHalo<1>(team(), distribution, 8, {periodic}, true);
  }
  // Long enough that MPI does not send it at once.
  CheckHalo<2>(team(), Distribution<2>::BlockOnGrid({7, 9000}, {ranks(), 1}).value(), {1, 1},
               {true, false}, true);
}

TEST_P(Halos, WaitOnNeighboursOnly) {
  ASSERT_OK_AND_ASSIGN(auto line, Array<int>::Create(team(), std::max(last(), 1), {.ghosts = 1}));
  ASSERT_OK_AND_ASSIGN(Halo halo, Halo::Create(line));
  // The last rank owns nothing, so it is nobody's neighbour, and goes on to the next collective.
  if (!line.Local().empty()) ASSERT_OK(halo.Update());
  ASSERT_OK(team().Sync());
}

TEST_P(Halos, WaitDoesNotNeedANeighbourThatHasStarted) {
  if (!one_node() || ranks() != 2) GTEST_SKIP();
  // Longer than what an MPI sends without its sender's help.
  ASSERT_OK_AND_ASSIGN(auto line, Array<int>::Create(team(), 400'000, {.ghosts = 200'000}));
  ASSERT_OK_AND_ASSIGN(auto done, Array<int>::Create(team(), 1));
  ASSERT_OK_AND_ASSIGN(Halo halo, Halo::Create(line));
  ASSERT_OK(halo.Start());
  while (rank() == 1 && done.Load(0) == 0) {  // Makes no MPI call.
  }
  ASSERT_OK(halo.Wait());
  done.FetchAdd(0, 1);
  while (done.Load(0) < 2) {
  }
}

TEST_P(Halos, GlobalAccessSkipsTheGhosts) {
  ASSERT_OK_AND_ASSIGN(auto grid, Array<int64_t, 2>::Create(team(), {4, 5}, {.ghosts = {1, 2}}));
  ASSERT_OK(Generate(grid, [](Index<2> i) { return (i[0] * 5) + i[1]; }));
  const std::vector<Index<2>> corners = {{0, 0}, {3, 4}};
  ASSERT_OK(grid.CollectiveScatterAccumulate(corners, 100));
  std::vector<int64_t> got(2);
  ASSERT_OK(grid.Gather(corners, got));
  EXPECT_EQ(got, (std::vector<int64_t>{100L * ranks(), (100L * ranks()) + 19}));
  EXPECT_EQ(grid.Get({2, 3}), 13);
  EXPECT_EQ(grid.distribution().Locate({0, 0}), (Location{0, 0}));
}

TEST_P(Halos, MisuseIsAnError) {
  const auto cyclic = Distribution<1>::BlockCyclic(9, 1, ranks()).value();
  if (ranks() > 1) {
    EXPECT_ERROR(Array<int>::Create(team(), cyclic, {.ghosts = 1}), kInvalidArgument,
                 "block or irregular");
  }
  EXPECT_ERROR(Array<int>::Create(team(), 9, {.ghosts = -1}), kInvalidArgument, "ghosts [-1]");
  EXPECT_ERROR(Array<int>::Create(team(), 9, {.ghosts = INT64_MAX}), kInvalidArgument, "overflows");
  ASSERT_OK_AND_ASSIGN(auto plain, Array<int>::Create(team(), 9));
  EXPECT_ERROR(Halo::Create(plain), kInvalidArgument, "no ghost cells");
  ASSERT_OK_AND_ASSIGN(auto line, Array<int>::Create(team(), 9, {.ghosts = 1}));
  ASSERT_OK_AND_ASSIGN(Halo halo, Halo::Create(line));
  EXPECT_ERROR(halo.Wait(), kFailedPrecondition, "has not started");
  ASSERT_OK(line.Free());
  EXPECT_ERROR(halo.Start(), kFailedPrecondition, "freed");
}

TEST_P(Halos, BoxesWrapRoundPeriodicDimensions) {
  const Index<3> shape = {4, 3, 5};
  const std::array periodic = {true, false, true};
  for (const auto& distribution : AllDistributions<3>(shape, ranks())) {
    ASSERT_OK_AND_ASSIGN(auto array,
                         Array<int64_t, 3>::Create(team(), distribution, {.periodic = periodic}));
    std::vector<int64_t> model(array.size());
    const Box<3> once({-2, 1, 3}, {1, 3, 8});
    const Box<3> laps({3, 0, -11}, {13, 2, 4}, {1, 1, 2});
    Random random(3);
    const std::vector<int64_t> put = random.Values(once.size());
    const std::vector<int64_t> added = random.Values(laps.size());
    size_t k = 0;
    once.ForEach([&](const Index<3>& i) { model[Mirror<3>(i, shape, periodic)] = put[k++]; });
    k = 0;
    laps.ForEach([&](const Index<3>& i) { model[Mirror<3>(i, shape, periodic)] += added[k++]; });
    if (rank() == last()) {
      ASSERT_OK(array.PutPeriodic(once, put));
      ASSERT_OK(array.AccumulatePeriodic(laps, added));
      std::vector<int64_t> got(laps.size());
      ASSERT_OK(array.GetPeriodic(laps, got));
      k = 0;
      laps.ForEach(
          [&](const Index<3>& i) { EXPECT_EQ(got[k++], model[Mirror<3>(i, shape, periodic)]); });
      EXPECT_ERROR(array.PutPeriodic(laps, added), kInvalidArgument, "laps itself");
      EXPECT_ERROR(array.GetPeriodic({{0, -1, 0}, {1, 0, 1}}, {got.data(), 1}), kOutOfRange,
                   "dimension 1 is not periodic");
    }
    EXPECT_EQ(Snapshot(array), model);
  }
}

}  // namespace
}  // namespace garray::test

#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <type_traits>
#include <utility>
#include <vector>

#include "garray/layout/box.h"
#include "garray/layout/distribution.h"
#include "garray/layout/internal/divider.h"
#include "garray/layout/internal/patch.h"
#include "gtest/gtest.h"
#include "tests/model.h"
#include "tests/status_matchers.h"

namespace garray::test {
namespace {

constexpr int64_t kMax = std::numeric_limits<int64_t>::max();

TEST(Divider, AgreesWithDivisionAtTheEdges) {
  Random random(1);
  for (int bits = 0; bits < 63; ++bits) {
    const int64_t power = int64_t{1} << bits;
    for (const int64_t divisor : {power, power + 1, power - 1 + power, random.Between(1, power)}) {
      const int64_t multiple = kMax / divisor * divisor;
      for (const int64_t value : {int64_t{0}, divisor - 1, divisor, multiple - 1, multiple, kMax}) {
        ASSERT_EQ(internal::Divider(divisor).Divide(value), value / divisor) << divisor;
      }
    }
  }
}

TEST(Box, CountsAndVisitsItsIndices) {
  const Box<2> box({1, 0}, {3, 5}, {1, 3});
  std::vector<Index<2>> visited;
  box.ForEach([&](const Index<2>& index) { visited.push_back(index); });
  EXPECT_EQ(visited, (std::vector<Index<2>>{{1, 0}, {1, 3}, {2, 0}, {2, 3}}));
  EXPECT_EQ(box.size(), 4);
  EXPECT_TRUE(box.Contains({2, 3}));
  EXPECT_FALSE(box.Contains({2, 2}));
  EXPECT_EQ(box.ToString(), "[1, 3) x [0, 5) step 3");
  EXPECT_TRUE(Box<1>(5, 2).empty());
  EXPECT_EQ(Box<2>({-kMax, 0}, {kMax, kMax}).size(), kMax);
}

TEST(Index, TakesExactlyItsCoordinates) {
  static_assert(!std::is_constructible_v<Index<2>, int> &&
                !std::is_constructible_v<Index<3>, int, int>);
  const auto [i, j] = Index<2>{sizeof(int), -1};
  EXPECT_EQ(i + j, 3);
}

TEST(Distribution, BlocksDifferByAtMostOne) {
  ASSERT_OK_AND_ASSIGN(const auto blocks, Distribution<1>::Block(11, 4));
  EXPECT_EQ(blocks.Owned(2), std::vector{Box<1>(6, 9)});
  EXPECT_EQ(blocks.Owned(3), std::vector{Box<1>(9, 11)});
  EXPECT_EQ(blocks.Locate(10), (Location{3, 1}));
}

TEST(Distribution, GridFitsTheShape) {
  EXPECT_EQ(Distribution<2>::Block({100, 100}, 4)->grid(), (Index<2>{2, 2}));
  EXPECT_EQ(Distribution<2>::Block({100, 100}, 2)->grid(), (Index<2>{2, 1}));
  EXPECT_EQ(Distribution<2>::Block({2, 1000}, 8)->grid(), (Index<2>{1, 8}));
  EXPECT_EQ(Distribution<3>::Block({20, 30, 50}, 30)->grid(), (Index<3>{2, 3, 5}));
}

TEST(Distribution, DealsBlocksRound) {
  ASSERT_OK_AND_ASSIGN(const auto cyclic, Distribution<1>::BlockCyclic(9, 2, 2));
  EXPECT_EQ(cyclic.Owned(0), (std::vector<Box<1>>{{0, 2}, {4, 6}, {8, 9}}));
  EXPECT_EQ(cyclic.Locate(7), (Location{1, 3}));
}

TEST(Distribution, IrregularBlocksMayBeEmpty) {
  ASSERT_OK_AND_ASSIGN(const auto cut, Distribution<1>::Irregular({0, 0, 4, 4, 10, 10}));
  EXPECT_EQ(cut.Locate(0), (Location{1, 0}));
  EXPECT_EQ(cut.Locate(4), (Location{3, 0}));
  EXPECT_EQ(cut.Locate(9), (Location{3, 5}));
  EXPECT_TRUE(cut.Owned(2).empty());
}

// Every element has one place, and the three ways to split a box all find that place.
template <int N>
void CheckQueries(const Distribution<N>& distribution) {
  SCOPED_TRACE(distribution.ToString());
  int64_t total = 0;
  for (int rank = 0; rank < distribution.ranks(); ++rank) {
    int64_t owned = 0;
    for (const Box<N>& box : distribution.Owned(rank)) {
      box.ForEach([&](const Index<N>& index) {
        ++owned;
        ASSERT_EQ(distribution.Owner(index), rank);
        ASSERT_EQ(distribution.GlobalIndex(distribution.Locate(index)), index);
      });
    }
    ASSERT_EQ(owned, distribution.LocalSize(rank));
    total += owned;
  }
  ASSERT_EQ(total, distribution.size());

  Random random(2);
  for (int trial = 0; trial < 40; ++trial) {
    const Box<N> box = random.BoxIn<N>(distribution.shape());
    std::vector<Location> expected;
    std::map<Index<N>, int> owners;
    box.ForEach([&](const Index<N>& index) {
      expected.push_back(distribution.Locate(index));
      owners[index] = expected.back().rank;
    });
    ASSERT_OK_AND_ASSIGN(const auto pieces, distribution.Pieces(box));
    for (const Piece<N>& piece : pieces) {
      ASSERT_EQ(distribution.Locate(piece.box.lo()), (Location{piece.rank, piece.offset}));
      piece.box.ForEach([&](const Index<N>& index) {
        const auto entry = owners.extract(index);
        ASSERT_TRUE(entry && entry.mapped() == piece.rank);
      });
    }
    ASSERT_TRUE(owners.empty());

    std::vector<Location> found(box.size(), {-1, 0});
    const internal::Coords strides = DenseStrides(internal::Ref(box));
    internal::DistributionAccess::LayoutOf(distribution)
        .Split(internal::Ref(box), strides.data(), [&](const internal::Patch& patch) {
          patch.ForEachRun([&](int64_t at, int64_t buffer_at) {
            for (int64_t i = 0; i < patch.run(); ++i) {
              ASSERT_EQ(std::exchange(found.at(buffer_at + i), {patch.rank, at + i}).rank, -1);
            }
          });
        });
    ASSERT_TRUE(found == expected) << box.ToString();
  }
}

TEST(Distribution, QueriesAgree) {
  for (const int ranks : {1, 2, 3, 4, 6, 7, 12}) {
    for (const int64_t size : {0, 1, ranks - 1, ranks + 1, 233}) {
      for (const auto& each : AllDistributions<1>(size, ranks)) CheckQueries(each);
    }
    for (const auto& each : AllDistributions<2>({23, 31}, ranks)) CheckQueries(each);
    for (const auto& each : AllDistributions<2>({5, 0}, ranks)) CheckQueries(each);
    for (const auto& each : AllDistributions<7>({3, 1, 2, 5, 2, 3, 7}, ranks)) CheckQueries(each);
  }
}

TEST(Distribution, HoldsAMillionRanksAndHugeShapes) {
  constexpr int kRanks = 1000000;
  constexpr int64_t kSize = int64_t{1} << 60;
  for (const auto& line : AllDistributions<1>(kSize, kRanks)) {
    for (const int64_t index : {int64_t{0}, kSize / 3, kSize - 1}) {
      EXPECT_EQ(line.GlobalIndex(line.Locate(index)), index);
    }
  }
  ASSERT_OK_AND_ASSIGN(const auto square, Distribution<2>::Block({1 << 30, 1 << 30}, kRanks));
  EXPECT_EQ(square.grid(), (Index<2>{1000, 1000}));
  EXPECT_EQ(square.Owner({(1 << 30) - 1, (1 << 30) - 1}), kRanks - 1);
  EXPECT_EQ(square.Pieces({{5, 5}, {1 << 21, 9}})->size(), 2U);
  EXPECT_EQ(Distribution<1>::Block(kMax, 1)->Locate(kMax - 1), (Location{0, kMax - 1}));
  EXPECT_EQ(Distribution<1>::BlockCyclic(kMax, kMax, 3)->Pieces({0, kMax, kMax - 1})->size(), 1U);
}

TEST(Distribution, RefusesBadArguments) {
  EXPECT_ERROR(Distribution<2>::Block({4, -1}, 2), kInvalidArgument, "shape [4, -1]");
  EXPECT_ERROR(Distribution<2>::Block({kMax / 2, 3}, 2), kInvalidArgument, "overflows");
  EXPECT_ERROR(Distribution<1>::Block(4, 0), kInvalidArgument, "at least one rank");
  EXPECT_ERROR(Distribution<2>::BlockOnGrid({4, 4}, {2, 0}), kInvalidArgument, "grid [2, 0]");
  EXPECT_ERROR(Distribution<2>::BlockOnGrid({4, 4}, {kMax, 2}), kInvalidArgument, "more ranks");
  EXPECT_ERROR(Distribution<1>::BlockCyclic(4, 0, 2), kInvalidArgument, "block [0]");
  EXPECT_ERROR(Distribution<3>::Irregular({{0, 2, 4}, {0, 4}}), kInvalidArgument, "2 lists");
  EXPECT_ERROR(Distribution<1>::Irregular({1, 4}), kInvalidArgument, "begin with 0");
  EXPECT_ERROR(Distribution<1>::Irregular({0, 5, 4}), kInvalidArgument, "fall from 5 to 4");
  ASSERT_OK_AND_ASSIGN(const auto line, Distribution<1>::Block(100, 3));
  EXPECT_ERROR(line.Pieces({90, 120}), kOutOfRange, "box [90, 120) is outside shape [100]");
  EXPECT_ERROR(line.Pieces({9, 2}), kInvalidArgument, "reversed");
  EXPECT_DEATH(line.Owner(100), "index \\[100\\] is outside shape \\[100\\]");
  EXPECT_DEATH(line.LocalSize(3), "rank 3 is outside");
}

}  // namespace
}  // namespace garray::test

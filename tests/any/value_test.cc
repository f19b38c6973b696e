// The values, indices and distributions whose types are known at run time.
#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include "garray/garray.h"
#include "gtest/gtest.h"
#include "tests/mpi_test.h"
#include "tests/status_matchers.h"

namespace garray::test {
namespace {

TEST(AnyValues, ConvertOnlyWhereNoValueIsLost) {
  EXPECT_EQ(*AnyValue(200).As<uint8_t>(), 200);
  EXPECT_EQ(*AnyValue(int8_t{-3}).As<double>(), -3.0);
  EXPECT_EQ(*AnyValue(0.1).As<float>(), 0.1F);
  EXPECT_EQ(*AnyValue(2).As<std::complex<float>>(), std::complex<float>(2, 0));
  EXPECT_EQ(*AnyValue(std::complex(1.5F, 2.0F)).As<std::complex<double>>(), std::complex(1.5, 2.0));
  EXPECT_EQ(*AnyValue(true).As<int>(), 1);
  EXPECT_TRUE(*AnyValue(1).As<bool>());
  EXPECT_EQ(*AnyValue(UINT64_MAX).As<uint64_t>(), UINT64_MAX);
  EXPECT_EQ(*AnyValue(std::string("a\0b", 3)).As<std::string>(), std::string("a\0b", 3));
  EXPECT_EQ(*AnyValue("").As<std::string>(), "");

  EXPECT_ERROR(AnyValue(256).As<uint8_t>(), kOutOfRange, "256 does not fit uint8");
  EXPECT_ERROR(AnyValue(-1).As<uint64_t>(), kOutOfRange, "-1 does not fit uint64");
  EXPECT_ERROR(AnyValue(UINT64_MAX).As<int64_t>(), kOutOfRange, "does not fit int64");
  EXPECT_ERROR(AnyValue(2).As<bool>(), kOutOfRange, "2 does not fit bool");
  EXPECT_ERROR(AnyValue(1e300).As<float>(), kOutOfRange, "1e+300 does not fit float");
  EXPECT_ERROR(AnyValue(std::complex(0.0, 1e300)).As<std::complex<float>>(), kOutOfRange, "fit");
  EXPECT_EQ(*AnyValue(HUGE_VAL).As<float>(), HUGE_VALF);
  EXPECT_ERROR(AnyValue(1.0).As<int>(), kInvalidArgument, "double does not convert to int32");
  EXPECT_ERROR(AnyValue(std::complex(1.0, 0.0)).As<double>(), kInvalidArgument, "is complex");
  EXPECT_ERROR(AnyValue("1").As<int>(), kInvalidArgument, "is text");
  EXPECT_ERROR(AnyValue(1).As<std::string>(), kInvalidArgument, "not text");
  EXPECT_ERROR(AnyValue::Of(std::array<char, 4>()).As<int>(), kInvalidArgument, "opaque 4-byte");
  EXPECT_ERROR(AnyValue().As<int>(), kInvalidArgument, "missing");
}

TEST(AnyValues, NumbersOfAnyTypesCompareByValue) {
  EXPECT_EQ(AnyValue(int64_t{136}), 136);
  EXPECT_EQ(AnyValue(std::complex(2.0F, 0.0F)), 2);
  EXPECT_NE(AnyValue(UINT64_MAX), -1);
  EXPECT_NE(AnyValue(INT64_MAX), 0x1p63);
  EXPECT_NE(AnyValue(0.1F), 0.1);
  EXPECT_NE(AnyValue("1"), 1);
}

TEST(AnyValues, PrintAsTheyWereWritten) {
  EXPECT_EQ(AnyValue(int8_t{65}).ToString(), "65");
  EXPECT_EQ(AnyValue(0.1F).ToString(), "0.1");
  EXPECT_EQ(AnyValue(1.0 / 3).ToString(), "0.3333333333333333");
  EXPECT_EQ(AnyValue(std::complex(1.0, -2.5)).ToString(), "1-2.5i");
  EXPECT_EQ(AnyValue(false).ToString(), "false");
  EXPECT_EQ(AnyValue::Of(std::array<uint8_t, 3>{1, 2, 255}).ToString(), "0102ff");
}

TEST(AnyDistributions, AnswerAsTheTypedOnesDo) {
  ASSERT_OK_AND_ASSIGN(const auto typed, Distribution<2>::BlockCyclic({7, 5}, {2, 1}, 6));
  ASSERT_OK_AND_ASSIGN(const auto any, AnyDistribution::BlockCyclic({7, 5}, {2, 1}, 6));
  EXPECT_EQ(any, AnyDistribution(typed));
  EXPECT_EQ(any.grid(), AnyIndex(typed.grid()));
  EXPECT_EQ(any.bounds(), AnyBox(typed.bounds()));
  EXPECT_EQ(any.As<2>()->ToString(), typed.ToString());
  typed.bounds().ForEach([&](const Index<2>& index) {
    EXPECT_EQ(*any.Locate(index), typed.Locate(index));
    EXPECT_EQ(*any.GlobalIndex(typed.Locate(index)), AnyIndex(index));
  });
  for (int rank = 0; rank < 6; ++rank) {
    const std::vector<Box<2>> owned = typed.Owned(rank);
    EXPECT_EQ(*any.Owned(rank), std::vector<AnyBox>(owned.begin(), owned.end()));
    EXPECT_EQ(*any.LocalShape(rank), AnyIndex(typed.LocalShape(rank)));
  }
  const Box<2> box({1, 0}, {6, 5}, {1, 2});
  ASSERT_OK_AND_ASSIGN(const auto pieces, typed.Pieces(box));
  ASSERT_OK_AND_ASSIGN(const auto any_pieces, any.Pieces(box));
  EXPECT_TRUE(std::ranges::equal(pieces, any_pieces, [](const Piece<2>& a, const AnyPiece& b) {
    return a.rank == b.rank && a.offset == b.offset && AnyBox(a.box) == b.box;
  }));
}

TEST(AnyDistributions, AreEqualOnlyIfEveryBoundaryIs) {
  std::vector<int64_t> cuts(20);
  std::iota(cuts.begin(), cuts.end(), 0);
  ASSERT_OK_AND_ASSIGN(const auto first, AnyDistribution::Irregular({cuts}));
  EXPECT_EQ(first, *AnyDistribution::Irregular({cuts}));
  cuts[18] = 17;
  EXPECT_NE(first, *AnyDistribution::Irregular({cuts}));
  EXPECT_NE(*AnyDistribution::BlockCyclic(9, 2, 3), *AnyDistribution::BlockCyclic(9, 1, 3));
  EXPECT_NE(*AnyDistribution::Block(9, 3), *AnyDistribution::Block({9, 1}, 3));
}

TEST(AnyDistributions, ReturnEveryMistake) {
  EXPECT_ERROR(AnyDistribution::Block({}, 2), kInvalidArgument, "1 to 7 dimensions, not 0");
  EXPECT_ERROR(AnyDistribution::Block(std::vector<int64_t>(8, 1), 2), kInvalidArgument, "not 8");
  EXPECT_ERROR(AnyDistribution::BlockOnGrid(std::vector<int64_t>(9, 1), std::vector<int64_t>(9, 1)),
               kInvalidArgument, "not 9");
  EXPECT_ERROR(AnyDistribution::Irregular({}), kInvalidArgument, "not 0");
  EXPECT_ERROR(AnyDistribution::BlockOnGrid({4, 4}, 2), kInvalidArgument,
               "grid [2] is 1-dimensional");
  EXPECT_ERROR(AnyDistribution::BlockCyclic({4, 4}, {}, 2), kInvalidArgument, "block [] is 0-dim");
  ASSERT_OK_AND_ASSIGN(const auto any, AnyDistribution::Block({4, 4}, 2));
  EXPECT_ERROR(any.As<3>(), kInvalidArgument, "2-dimensional, not 3-dimensional");
  EXPECT_ERROR(any.Locate(1), kInvalidArgument, "index [1] is 1-dimensional");
  EXPECT_ERROR(any.Locate({4, 0}), kOutOfRange, "[4, 0]");
  EXPECT_ERROR(any.GlobalIndex({1, 8}), kOutOfRange, "offset 8");
  EXPECT_ERROR(any.LocalShape(2), kOutOfRange, "rank 2");
  EXPECT_ERROR(any.Owned(-1), kOutOfRange, "rank -1");
  EXPECT_ERROR(any.Pieces({{0, 0}, 4}), kInvalidArgument, "end [4] is 1-dimensional");
}

}  // namespace
}  // namespace garray::test

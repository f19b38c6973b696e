#include <array>
#include <cstdint>
#include <vector>

#include "garray/base/element_type.h"
#include "garray/base/op.h"
#include "garray/garray.h"
#include "gtest/gtest.h"
#include "tests/any/types.h"
#include "tests/mpi_test.h"
#include "tests/status_matchers.h"

namespace garray::test {
namespace {

class AnyAlgorithms : public TeamTest {
 protected:
  // In blocks, or dealt round.
  AnyArray Make(ElementType type, const AnyIndex& shape, const std::vector<int>& numbers,
                bool cyclic = false) {
    const auto distribution =
        cyclic ? AnyDistribution::BlockCyclic(shape, std::vector<int64_t>(shape.size(), 1), ranks())
               : AnyDistribution::Block(shape, ranks());
    AnyArray array = AnyArray::Create(team(), type, *distribution).value();
    if (rank() == 0) EXPECT_TRUE(array.Put(array.bounds(), Numbers(type, numbers).values()).ok());
    EXPECT_TRUE(team().Sync().ok());
    return array;
  }
};
ON_ALL_NODE_LAYOUTS(AnyAlgorithms);

TEST_P(AnyAlgorithms, WriteAndReduceEveryTypeOfNumber) {
  ForEachNumberType([&](ElementType type) {
    SCOPED_TRACE(type.ToString());
    const AnyArray x = Make(type, {2, 3}, {2, 4, 1, 0, 4, 3});
    const AnyArray y = Make(type, {2, 3}, {0, 0, 0, 0, 0, 0}, /*cyclic=*/true);
    ASSERT_OK(Fill(y.Slice({{0, 1}, {2, 3}}), 1));
    ASSERT_OK(Scale(y, 3));
    ASSERT_OK(Axpy(2, x, y));
    EXPECT_TRUE(Holds(y, {4, 11, 5, 0, 11, 9}));
    EXPECT_TRUE(Is(Sum(x), type, 14));
    EXPECT_TRUE(Is(Sum(x.Slice({{0, 0}, {2, 3}, {1, 2}})), type, 6));
    EXPECT_TRUE(Is(Dot(x, x), type, 46));
    EXPECT_EQ(*Norm1(x), 14);
    EXPECT_EQ(*NormInf(x), 4);
    EXPECT_EQ(*Norm2(x.Slice({{1, 0}, {2, 3}})), 5);
    if (type.is_integer()) {
      EXPECT_ERROR(ReproducibleSum(x), kInvalidArgument, "does not take the " + type.ToString());
    } else {
      EXPECT_TRUE(Is(ReproducibleSum(x), type, 14));
    }
    if (type.is_complex()) {
      EXPECT_ERROR(Max(x), kInvalidArgument, "Max: it does not take the complex");
    } else {
      EXPECT_TRUE(Is(Max(x)->value, type, 4));
      EXPECT_EQ(Max(y)->index, AnyIndex(0, 1));
      EXPECT_EQ(Min(x.Slice({{0, 1}, {2, 3}}))->index, AnyIndex(0, 2));
    }
    ASSERT_OK(InclusiveScan(x, y));
    EXPECT_TRUE(Holds(y, {2, 6, 7, 7, 11, 14}));
    ASSERT_OK(ExclusiveScan(x, y, Op::kProduct));
    EXPECT_TRUE(Holds(y, {1, 2, 8, 8, 0, 0}));
    ASSERT_OK(Copy(x, y));
    const AnyArray turned = Make(type, {3, 2}, {0, 0, 0, 0, 0, 0});
    ASSERT_OK(Transpose(y, turned));
    EXPECT_TRUE(Holds(turned, {2, 0, 4, 4, 1, 3}));
  });
}

TEST_P(AnyAlgorithms, SortKeysWithValuesOfAnySize) {
  ForEachNumberType([&](ElementType type) {
    SCOPED_TRACE(type.ToString());
    const AnyArray keys = Make(kElementType<float>, 5, {5, 1, 4, 2, 3}, /*cyclic=*/true);
    const AnyArray values = Make(type, 11, {9, 50, 9, 10, 9, 40, 9, 20, 9, 30, 9});
    ASSERT_OK(SortByKey(keys, values.Slice({1, 11, 2})));
    EXPECT_TRUE(Holds(keys, {1, 2, 3, 4, 5}));
    EXPECT_TRUE(Holds(values, {9, 10, 9, 20, 9, 30, 9, 40, 9, 50, 9}));
    if (type.is_complex()) {
      EXPECT_ERROR(Sort(values), kInvalidArgument, "does not take");
      EXPECT_ERROR(SortByKey(values.Slice({0, 5}), keys), kInvalidArgument, "does not take");
    } else {
      ASSERT_OK(Sort(values));
      EXPECT_TRUE(Holds(values, {9, 9, 9, 9, 9, 9, 10, 20, 30, 40, 50}));
    }
  });
}

TEST_P(AnyAlgorithms, WorkInSevenDimensionsAndOnStructs) {
  const AnyArray deep = Make(kElementType<int>, {1, 2, 1, 1, 1, 1, 3}, {1, 2, 3, 4, 9, 6});
  const AnyArray turned = Make(kElementType<int>, {3, 1, 1, 1, 1, 1, 2}, {0, 0, 0, 0, 0, 0});
  ASSERT_OK(Permute(deep, turned, {6, 0, 2, 3, 4, 5, 1}));
  EXPECT_TRUE(Holds(turned, {1, 4, 2, 9, 3, 6}));
  EXPECT_EQ(Max(deep)->index, AnyIndex(0, 1, 0, 0, 0, 0, 1));

  using Triple = std::array<char, 3>;
  ASSERT_OK_AND_ASSIGN(auto triples, Array<Triple>::Create(team(), 5));
  ASSERT_OK(Fill(AnyArray(triples).Slice({0, 5, 2}), AnyValue::Of(Triple{1, 2, 3})));
  EXPECT_EQ(triples.Get(4), Triple({1, 2, 3}));
  EXPECT_EQ(triples.Get(3), Triple());
  EXPECT_ERROR(Sum(AnyArray(triples)), kInvalidArgument, "does not take the opaque 3-byte");
  ASSERT_OK_AND_ASSIGN(auto flags, Array<bool>::Create(team(), 5));
  ASSERT_OK(Fill(AnyArray(flags), true));
  EXPECT_TRUE(flags.Get(4));
}

TEST_P(AnyAlgorithms, CopyToAndFromASubTeam) {
  const AnyArray whole = Make(kElementType<double>, 4, {1, 2, 3, 4});
  ASSERT_OK_AND_ASSIGN(const Team part, team().Split(rank() % 2));
  ASSERT_OK_AND_ASSIGN(const auto own, AnyArray::Create(part, whole.type(), 2));
  const bool even = rank() % 2 == 0;
  ASSERT_OK(even ? CopyToSubTeam(whole.Slice({2, 4}), own) : CopyToSubTeam(whole, nullptr));
  ASSERT_OK(even ? CopyFromSubTeam(own, whole.Slice({0, 2})) : CopyFromSubTeam(nullptr, whole));
  EXPECT_TRUE(Holds(whole, {3, 4, 3, 4}));
  ASSERT_OK_AND_ASSIGN(const auto floats, AnyArray::Create(part, kElementType<float>, 4));
  EXPECT_ERROR(even ? CopyToSubTeam(whole, floats) : CopyToSubTeam(whole, nullptr),
               kInvalidArgument, "holds float");
}

TEST_P(AnyAlgorithms, MakeOneRanksMistakeEveryRanksError) {
  const bool culprit = rank() == last();
  const AnyArray ints = Make(kElementType<int>, 2, {2, 1});
  const AnyArray floats = Make(kElementType<float>, 2, {0, 0});
  const AnyArray column = Make(kElementType<int>, {2, 1}, {0, 0});
  EXPECT_ERROR(Copy(culprit ? floats : ints, ints), kInvalidArgument,
               "holds int32, but unnamed array holds float");
  EXPECT_ERROR(Dot(ints, culprit ? column : ints), kInvalidArgument,
               "2-dimensional, not 1-dimensional");
  EXPECT_ERROR(Fill(ints, culprit ? AnyValue(0.5) : 1), kInvalidArgument, "not an integer");
  EXPECT_ERROR(Axpy(culprit ? AnyValue() : 1, ints, ints), kInvalidArgument, "missing");
  EXPECT_ERROR(Sum(ints.Slice(culprit ? column.bounds() : ints.bounds())), kInvalidArgument,
               "the box's start");
  EXPECT_ERROR(Norm2(ints.Slice({0, culprit ? 3 : 2})), kOutOfRange, "[0, 3)");
  EXPECT_ERROR(Sort(culprit ? column : ints), kInvalidArgument, "2-dimensional");
  EXPECT_ERROR(SortByKey(ints, culprit ? column : floats), kInvalidArgument, "2-dimensional");
  EXPECT_ERROR(SortByKey(ints, floats.Slice({0, 1})), kInvalidArgument, "the shapes differ");
  EXPECT_ERROR(Transpose(ints, ints), kInvalidArgument, "not 2-dimensional");
  EXPECT_ERROR(Permute(ints, ints, culprit ? AnyIndex() : 0), kInvalidArgument, "axes");
  EXPECT_ERROR(InclusiveScan(floats, floats, Op::kXor), kInvalidArgument, "no operation");
  EXPECT_TRUE(Holds(ints, {2, 1}));
}

}  // namespace
}  // namespace garray::test

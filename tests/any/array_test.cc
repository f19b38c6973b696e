#include <array>
#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "garray/base/element_type.h"
#include "garray/base/op.h"
#include "garray/c/interop.h"
#include "garray/garray.h"
#include "gtest/gtest.h"
#include "tests/any/types.h"
#include "tests/mpi_test.h"
#include "tests/status_matchers.h"

namespace garray::test {
namespace {

class AnyArrays : public TeamTest {
 protected:
  bool culprit() const { return rank() == last(); }
};
ON_ALL_NODE_LAYOUTS(AnyArrays);

struct Colour {
  std::array<uint8_t, 3> parts;
  bool operator==(const Colour&) const = default;
};

TEST_P(AnyArrays, ShareTheirMemoryWithTheTypedFaceAndWithC) {
  std::optional<AnyArray> any;
  {
    ASSERT_OK_AND_ASSIGN(
        auto typed,
        Array<double, 2>::Create(team(), {5, 7}, {.name = "grid", .fill = 3, .ghosts = {1, 2}}));
    any = typed;
    ASSERT_OK_AND_ASSIGN(const AnyLocalView view, any->Local());
    EXPECT_EQ(view.data(), typed.Local().data());
    EXPECT_EQ(view.shape(), AnyIndex(typed.Local().bounds().hi()));
    EXPECT_EQ(view.strides(), AnyIndex(typed.Local().stride(0), 1));
    EXPECT_EQ(view.ghosts(), AnyIndex(1, 2));
    EXPECT_EQ(view.GlobalIndex(1, 0), typed.Local().GlobalIndex(1, 0));
    EXPECT_EQ(any->distribution(), AnyDistribution(typed.distribution()));
  }
  ASSERT_OK(team().Sync());  // Which would free the memory, if only the typed handle had kept it.
  garray_array* handle = NewHandle(*any);
  const std::array<int64_t, 2> corner = {4, 6};
  const double one = 1;
  ASSERT_EQ(garray_array_accumulate_element(handle, corner.data(), &one, GARRAY_SUM), GARRAY_OK);
  ASSERT_OK_AND_ASSIGN(const AnyArray back, FromHandle(handle));
  garray_array_destroy(handle);
  ASSERT_OK(team().Sync());
  ASSERT_OK_AND_ASSIGN(auto again, back.As<double, 2>());
  EXPECT_EQ(again.Get({4, 6}), 3 + ranks());
  EXPECT_EQ(again.Local().data(), any->Local()->data());

  EXPECT_ERROR(
      (any->As<float, 2>()), kInvalidArgument,
      "array \"grid\": it is a 2-dimensional array of double, not a 2-dimensional array of float");
  EXPECT_ERROR(any->As<double>(), kInvalidArgument, "not a 1-dimensional array of double");
  EXPECT_ERROR(FromHandle(static_cast<garray_array*>(nullptr)), kInvalidArgument, "NULL");
  ASSERT_OK(again.Free());
  EXPECT_ERROR(any->Get({0, 0}), kFailedPrecondition, "freed");
  EXPECT_ERROR(any->Local(), kFailedPrecondition, "freed");
}

TEST_P(AnyArrays, MoveAndCombineEveryTypeOfNumber) {
  ForEachNumberType([&](ElementType type) {
    SCOPED_TRACE(type.ToString());
    ASSERT_OK_AND_ASSIGN(auto array, AnyArray::Create(team(), type, {2, 4}, {.fill = 1}));
    const Numbers twos(type, {2, 2});
    Numbers seen(type, {0, 0});
    const std::vector<int64_t> twice = {1, 0, 1, 0};
    ASSERT_OK(array.Accumulate({0, 0}, 1));
    ASSERT_OK(array.AccumulateAsync({0, 0}, 1));
    ASSERT_OK(array.Accumulate({{0, 1}, {1, 3}}, twos.values()));
    ASSERT_OK(array.AccumulateScaled({{0, 2}, {1, 4}}, twos.values(), 3));
    ASSERT_OK(array.ScatterAccumulate(twice, twos.values()));
    ASSERT_OK(array.ScatterAccumulate(twice, 1));
    ASSERT_OK(array.CollectiveScatterAccumulate(std::vector<int64_t>{1, 1, 1, 2}, twos.values()));
    ASSERT_OK(array.CollectiveScatterAccumulate(std::vector<int64_t>{1, 2, 1, 3}, 1));
    const int n = ranks();
    EXPECT_TRUE(Holds(array, {1 + (2 * n), 1 + (2 * n), 1 + (8 * n), 1 + (6 * n), 1 + (6 * n),
                              1 + (2 * n), 1 + (3 * n), 1 + n}));

    ASSERT_OK(array.CollectiveScatter(std::vector<int64_t>{0, 0, 1, 3}, twos.values()));
    if (culprit()) {
      ASSERT_OK(array.Put({0, 1}, 9));
      EXPECT_TRUE(Is(array.Get({0, 1}), type, 9));
      ASSERT_OK(array.Store({0, 2}, 4));
      EXPECT_TRUE(Is(array.FetchAdd({0, 2}, 1), type, 4));
      EXPECT_TRUE(Is(array.FetchOp({0, 2}, 2, Op::kProduct), type, 5));
      EXPECT_TRUE(Is(array.Load({0, 2}), type, 10));
      ASSERT_OK(array.Put({{1, 0}, {2, 2}}, Numbers(type, {6, 7}).values()));
      ASSERT_OK(array.FetchOp({{1, 0}, {2, 2}}, twos.values(), seen.results(), Op::kSum));
      EXPECT_TRUE(seen.Are({6, 7}));
      ASSERT_OK(array.FetchOp(twice, twos.values(), seen.results(), Op::kSum));
      EXPECT_TRUE(seen.Are({8, 10}));
      ASSERT_OK(array.Scatter(std::vector<int64_t>{0, 3, 1, 2}, Numbers(type, {20, 21}).values()));
      ASSERT_OK(array.Gather(std::vector<int64_t>{1, 2, 0, 0}, seen.results()));
      EXPECT_TRUE(seen.Are({21, 2}));
      ASSERT_OK(array.Load({{0, 3}, {2, 4}}, seen.results()));
      EXPECT_TRUE(seen.Are({20, 2}));
      if (type.is_integer()) {
        EXPECT_TRUE(Is(array.CompareExchange({0, 0}, 3, 5), type, 2));
        EXPECT_TRUE(Is(array.CompareExchange({1, 3}, 2, 5), type, 2));
      } else {
        EXPECT_ERROR(array.CompareExchange({0, 0}, 2, 5), kInvalidArgument, "no compare-exchange");
        ASSERT_OK(array.PutAsync({1, 3}, 5));
      }
    }
    ASSERT_OK(array.CollectiveGather(std::vector<int64_t>{1, 3, 0, 1}, seen.results()));
    EXPECT_TRUE(seen.Are({5, 9}));
    EXPECT_TRUE(Holds(array, {2, 9, 10, 20, 12, 9, 21, 5}));
  });
}

TEST_P(AnyArrays, HoldStructsAndBools) {
  const Colour red = {{255, 0, 0}};
  const Colour blue = {{0, 0, 255}};
  ASSERT_OK_AND_ASSIGN(auto colours, AnyArray::Create(team(), ElementType::Opaque(3), 4,
                                                      {.fill = AnyValue::Of(red)}));
  const std::vector<int64_t> indices = {3, 3, 1};
  ASSERT_OK(colours.CollectiveScatter(indices, std::vector{red, blue, blue}));
  std::vector<Colour> seen(4);
  ASSERT_OK(colours.Get({0, 4}, seen));
  EXPECT_EQ(seen, std::vector({red, blue, red, blue}));
  ASSERT_OK_AND_ASSIGN(const auto plan, AnyIndexPlan::Create(colours, indices));
  ASSERT_OK(plan.CollectiveScatter(colours, std::vector{blue, red, blue}));
  EXPECT_EQ(*colours.Get(3)->As<Colour>(), red);
  EXPECT_EQ(colours.As<Colour>()->Get(1), blue);
  EXPECT_ERROR(colours.CollectiveScatterAccumulate(indices, AnyValue::Of(red)), kInvalidArgument,
               "no operation \"sum\"");

  ASSERT_OK_AND_ASSIGN(auto flags, AnyArray::Create(team(), kElementType<bool>, 3, {.fill = true}));
  ASSERT_OK(flags.Store(1, false));
  EXPECT_EQ(*flags.Load(1), AnyValue(false));
  EXPECT_TRUE(flags.As<bool>()->Get(2));
  EXPECT_ERROR(flags.As<uint8_t>(), kInvalidArgument, "of bool, not");
}

TEST_P(AnyArrays, TakeStridesRequestsAndPeriodicBoxes) {
  ASSERT_OK_AND_ASSIGN(const auto rows, AnyDistribution::BlockOnGrid({ranks(), 3}, {ranks(), 1}));
  ASSERT_OK_AND_ASSIGN(
      auto array, AnyArray::Create(team(), kElementType<int>, rows, {.periodic = {false, true}}));
  const AnyBox row({next(), 0}, {next() + 1, 3});
  const std::vector<int> spaced = {1, 0, 2, 0, 3};
  Request request;
  // NumPy gives any stride, 0 among them, along an extent of 1.
  ASSERT_OK(array.PutAsync(row, {spaced, {0, 2}}, &request));
  request.Wait();
  ASSERT_OK(array.Flush(next()));
  ASSERT_OK(array.AccumulateAsync(row, {spaced, {-7, 2}}, Op::kSum, &request));
  ASSERT_OK(array.AccumulateScaledAsync(row, {spaced, {0, 2}}, 10));
  ASSERT_OK(array.FlushLocal(next()));
  array.FlushAll();
  std::vector<int> seen(3);
  ASSERT_OK(array.GetAsync(row, {seen, {0, 1}}, &request));
  request.Wait();
  EXPECT_EQ(seen, std::vector({12, 24, 36}));

  const AnyBox wrapped({next(), 2}, {next() + 1, 4});
  ASSERT_OK(array.PutPeriodic(wrapped, std::vector{5, 6}));
  ASSERT_OK(array.AccumulatePeriodic(wrapped, std::vector{2, 3}, Op::kProduct));
  ASSERT_OK(array.GetPeriodic({{next(), -1}, {next() + 1, 2}}, seen));
  EXPECT_EQ(seen, std::vector({10, 18, 24}));
  EXPECT_ERROR(array.Get(row, {seen, {1, 0}}), kInvalidArgument, "strides must be positive");
  static_assert(!std::convertible_to<std::vector<int>, AnyAsyncBuffer<const void>>);
  static_assert(!std::constructible_from<AnyBuffer<void>, const std::vector<int>&>);
}

TEST_P(AnyArrays, HaveGhostCellsPlansBuffersAndSignals) {
  const int size = 2 * ranks();
  ASSERT_OK_AND_ASSIGN(auto array, AnyArray::Create(team(), kElementType<int16_t>, size,
                                                    {.ghosts = 1, .periodic = {true}}));
  {
    ASSERT_OK_AND_ASSIGN(auto updates, AnyUpdateBuffer::Create(array));
    ASSERT_OK(updates.Push(2 * next(), 2 * next()));
    EXPECT_ERROR(updates.Push(size, 1), kOutOfRange, "outside");
    EXPECT_ERROR(updates.Push({0, 0}, 1), kInvalidArgument, "2-dimensional");
    EXPECT_ERROR(updates.Push(0, 1 << 20), kOutOfRange, "does not fit int16");
  }
  const std::vector<int64_t> twice(2, (2 * next()) + 1);
  ASSERT_OK_AND_ASSIGN(const auto plan, AnyIndexPlan::Create(array, twice));
  ASSERT_OK(plan.CollectiveScatterAccumulate(
      array, std::vector<int16_t>{1, static_cast<int16_t>(2 * next())}));
  std::vector<int16_t> seen(2);
  ASSERT_OK(plan.CollectiveGather(array, seen));
  EXPECT_EQ(seen[1], twice[0]);

  ASSERT_OK_AND_ASSIGN(Halo halo, Halo::Create(array));
  ASSERT_OK(halo.Update());
  const auto* own = static_cast<const int16_t*>(array.Local()->data());
  EXPECT_EQ(own[-1], (2 * previous()) + 1);
  EXPECT_EQ(own[2], 2 * next());

  ASSERT_OK_AND_ASSIGN(auto signals, AnyArray::Create(team(), kElementType<float>, ranks()));
  const AnyBox theirs(2 * next(), (2 * next()) + 2);
  EXPECT_ERROR(PutWithSignal(array, theirs, seen, signals, next(), "ready"), kInvalidArgument,
               "text");
  ASSERT_OK(PutWithSignal(array, theirs, std::vector<int16_t>{-1, -2}, signals, next(), 2.5));
  EXPECT_EQ(*WaitUntil(signals, rank(), 2), AnyValue(2.5F));
  EXPECT_EQ(own[1], -2);
  EXPECT_ERROR(WaitUntil(signals, ranks(), 2), kOutOfRange, "outside");
}

TEST_P(AnyArrays, ReturnEveryOneSidedMistake) {
  ASSERT_OK_AND_ASSIGN(auto array,
                       AnyArray::Create(team(), kElementType<int64_t>, {2, 2}, {.name = "a"}));
  std::vector<int64_t> four(4);
  std::vector<double> reals(4);
  EXPECT_ERROR(array.Get(0), kInvalidArgument,
               "array \"a\": index [0] is 1-dimensional, not 2-dimensional");
  EXPECT_ERROR(array.Get({0, 2}), kOutOfRange, "[0, 2]");
  EXPECT_ERROR(array.Put({0, 0}, 0.5), kInvalidArgument, "double does not convert to int64");
  EXPECT_ERROR(array.Put(array.bounds(), reals), kInvalidArgument, "is double, but it holds int64");
  EXPECT_ERROR(array.Get({0, 4}, four), kInvalidArgument, "1-dimensional, not 2");
  EXPECT_ERROR(array.Get({{0, 0}, {2, 2}, 1}, four), kInvalidArgument, "step [1]");
  EXPECT_ERROR(array.Get(array.bounds(), {four, 1}), kInvalidArgument, "stride [1]");
  EXPECT_ERROR(array.FetchOp(array.bounds(), {four, {2, 1}}, four, Op::kSum), kInvalidArgument,
               "no strides");
  EXPECT_ERROR(array.FetchOp(array.bounds(), four, std::span(four).first(3), Op::kSum),
               kInvalidArgument, "has 3");
  EXPECT_ERROR(array.AccumulateScaled(array.bounds(), four, 0.5), kInvalidArgument,
               "not an integer");
  EXPECT_ERROR(array.Gather(std::vector<int64_t>(3), four), kInvalidArgument,
               "3 coordinates, but each index has 2");
  EXPECT_ERROR(array.Scatter(std::vector<int64_t>(8), reals), kInvalidArgument, "is double");
  EXPECT_ERROR(array.ScatterAccumulate(four, 0.5), kInvalidArgument, "not an integer");
  EXPECT_ERROR(array.Flush(ranks()), kOutOfRange, "outside a team");
  EXPECT_TRUE(Holds(array, {0, 0, 0, 0}));
}

TEST_P(AnyArrays, MakeOneRanksMistakeEveryRanksError) {
  const auto create = [&](ElementType type, const AnyIndex& shape,
                          const AnyArrayOptions& options = {}) {
    return culprit() ? AnyArray::Create(team(), type, shape, options)
                     : AnyArray::Create(team(), kElementType<int>, 4);
  };
  EXPECT_ERROR(create(kElementType<std::string>, 4), kInvalidArgument, "only a map holds strings");
  EXPECT_ERROR(create(ElementType::Opaque(0), 4), kInvalidArgument, "has 0 bytes");
  EXPECT_ERROR(create({ElementKind::kInt32, 3}, 4, {.fill = 1}), kInvalidArgument,
               "no int32 element has 3 bytes");
  EXPECT_ERROR(create(kElementType<int>, std::vector<int64_t>(8, 1)), kInvalidArgument, "not 8");
  EXPECT_ERROR(create(kElementType<int>, 4, {.fill = 0.5}), kInvalidArgument, "not an integer");
  EXPECT_ERROR(create(kElementType<int>, 4, {.ghosts = {1, 1}}), kInvalidArgument, "ghosts [1, 1]");
  EXPECT_ERROR(create(kElementType<int>, 4, {.periodic = std::vector(9, true)}), kInvalidArgument,
               "9-dimensional");

  ASSERT_OK_AND_ASSIGN(auto array, AnyArray::Create(team(), kElementType<int>, {2, 2}));
  const std::vector<int64_t> origin = {0, 0};
  const AnyArray::Indices ragged = std::span(origin).first(culprit() ? 1 : 2);
  std::vector<int> one = {1};
  const AnyBuffer<void> mistyped(culprit() ? kElementType<float> : array.type(), one.data(), 1);
  EXPECT_ERROR(array.CollectiveGather(origin, mistyped), kInvalidArgument, "is float");
  EXPECT_ERROR(array.CollectiveScatter(ragged, one), kInvalidArgument, "1 coordinates");
  EXPECT_ERROR(array.CollectiveScatterAccumulate(origin, culprit() ? AnyValue(0.5) : 1),
               kInvalidArgument, "not an integer");
  EXPECT_ERROR(AnyIndexPlan::Create(array, ragged), kInvalidArgument, "1 coordinates");
  ASSERT_OK_AND_ASSIGN(const auto plan, AnyIndexPlan::Create(array, origin));
  EXPECT_ERROR(plan.CollectiveGather(array, mistyped), kInvalidArgument, "is float");
  EXPECT_TRUE(Holds(array, {0, 0, 0, 0}));
}

}  // namespace
}  // namespace garray::test

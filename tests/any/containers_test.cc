#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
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

class AnyContainers : public TeamTest {};
ON_ALL_NODE_LAYOUTS(AnyContainers);

constexpr ElementType kText = kElementType<std::string>;

TEST_P(AnyContainers, MapsShareTheirEntriesWithTheTypedFaceAndWithC) {
  ASSERT_OK_AND_ASSIGN(auto typed,
                       HashMap<std::string, int64_t>::Create(team(), {.name = "counts"}));
  garray_map* handle = NewHandle(typed);
  ASSERT_OK_AND_ASSIGN(AnyHashMap any, FromHandle(handle));
  garray_map_destroy(handle);
  EXPECT_EQ(*any.Owner("word"), typed.Owner("word"));
  std::vector<std::string> words(3000, "a word that is long, number ");
  for (int i = 0; i < 3000; ++i) words[i] += std::to_string(i);
  ASSERT_OK(any.CollectiveAccumulate(words, 2));  // Which grows it.
  EXPECT_EQ(typed.Find(words[2999]), 2 * ranks());
  EXPECT_EQ(*(any.As<std::string, int64_t>()->CollectiveSize()), 3000);
  EXPECT_ERROR((any.As<std::string, int>()), kInvalidArgument,
               "it maps string to int64, not string to int32");
  EXPECT_ERROR((any.As<std::string, int64_t, std::hash<std::string_view>>()), kInvalidArgument,
               "made without a Hash");

  int64_t total = 0;
  ASSERT_OK(any.ForEachLocal([&](const AnyValue& key, const AnyValue& value) {
    EXPECT_EQ(typed.Owner(key.bytes()), rank());
    total += *value.As<int64_t>();
  }));
  EXPECT_EQ(*team().AllReduce(total, Op::kSum), 6000 * ranks());
  ASSERT_OK(typed.Free());
  EXPECT_ERROR(any.Find("word"), kFailedPrecondition, "freed");
  EXPECT_ERROR(any.Contains("word"), kFailedPrecondition, "freed");
  EXPECT_ERROR(any.ForEachLocal([](const AnyValue&, const AnyValue&) {}), kFailedPrecondition,
               "freed");
}

TEST_P(AnyContainers, MapsTakeEveryTypeOfNumber) {
  ForEachNumberType([&](ElementType type) {
    SCOPED_TRACE(type.ToString());
    ASSERT_OK_AND_ASSIGN(auto map, AnyHashMap::Create(team(), type, type));
    const int own = 10 + rank();
    EXPECT_TRUE(*map.Insert(own, 1));
    EXPECT_FALSE(*map.Insert(own, 2));
    EXPECT_TRUE(Is(map.FetchAdd(own, 2), type, 1));
    EXPECT_TRUE(Is(map.CompareExchange(own, 9, 8)->value(), type, 3));
    EXPECT_TRUE(Is(map.CompareExchange(own, 3, 4)->value(), type, 3));
    EXPECT_TRUE(Is(map.FetchOp(own, 5, Op::kProduct)->value(), type, 4));
    EXPECT_TRUE(Is(map.Find(own)->value(), type, 20));
    EXPECT_FALSE(*map.InsertOrAssign(own, 6));
    EXPECT_TRUE(*map.Erase(own));
    EXPECT_FALSE(*map.Contains(own));
    EXPECT_EQ(*map.CompareExchange(own, 6, 7), std::nullopt);
    EXPECT_TRUE(Is(map.FetchAdd(own, 2), type, 0));
    ASSERT_OK(map.Accumulate(1, 1));

    const Numbers keys(type, {1, 2, 3});
    const auto list = [&](int64_t count) { return AnyList(type, keys.values().data(), count); };
    ASSERT_OK(map.CollectiveInsert(list(2), list(2)));
    ASSERT_OK(map.CollectiveAccumulate(list(2), list(2)));
    Numbers seen(type, {0, 0, 99});
    std::array<bool, 3> found = {false, false, true};
    ASSERT_OK(map.CollectiveFind(list(3), seen.results(), found));
    EXPECT_TRUE(seen.Are({2 * ranks(), 2 + (2 * ranks()), 99}));
    EXPECT_EQ(found, (std::array{true, true, false}));
    ASSERT_OK(map.CollectiveInsertOrAssign(list(3), list(3)));
    ASSERT_OK(map.CollectiveErase(list(1)));
    ASSERT_OK(map.Find(list(3), seen.results(), found));
    EXPECT_TRUE(seen.Are({2 * ranks(), 2, 3}));
    EXPECT_EQ(found, (std::array{false, true, true}));
    EXPECT_EQ(*map.CollectiveSize(), 2 + ranks());
  });
}

TEST_P(AnyContainers, EqualFloatingPointKeysAreOneKey) {
  ASSERT_OK_AND_ASSIGN(auto map,
                       AnyHashMap::Create(team(), kElementType<double>, kElementType<int>));
  const double nan = std::numeric_limits<double>::quiet_NaN();
  ASSERT_OK(map.CollectiveAccumulate(std::vector{0.0, -0.0, nan, -nan, 1e-320}, 1));
  EXPECT_EQ(*map.CollectiveSize(), 3);
  EXPECT_EQ(*map.Find(-0.0), AnyValue(2 * ranks()));
  EXPECT_EQ(*map.Find(nan), AnyValue(2 * ranks()));
}

TEST_P(AnyContainers, MapsOfStringsReturnEveryMistake) {
  const bool culprit = rank() == last();
  EXPECT_ERROR(AnyHashMap::Create(team(), culprit ? ElementType::Opaque(-1) : kText, kText),
               kInvalidArgument, "-1 bytes");
  ASSERT_OK_AND_ASSIGN(auto map, AnyHashMap::Create(team(), kElementType<int>, kText));
  const std::vector<int> keys = {1, 2};
  const std::string long_text(100, 'x');
  ASSERT_OK(
      map.CollectiveInsert(std::span(keys).first(1), std::vector<std::string_view>{long_text}));
  std::vector<std::optional<AnyValue>> results(2, 7);
  ASSERT_OK(map.Find(keys, results));
  EXPECT_EQ(results, std::vector<std::optional<AnyValue>>({long_text, std::nullopt}));
  results[0].reset();
  ASSERT_OK(map.CollectiveFind(keys, results));
  EXPECT_EQ(results[0], *map.Find(1));
  EXPECT_EQ(results[0], AnyValue(long_text));

  std::array<bool, 2> found = {};
  std::array<char, 2> letters = {};
  EXPECT_ERROR(map.Find("one"), kInvalidArgument, "string does not convert to int32");
  EXPECT_ERROR(map.Insert(1, 1), kInvalidArgument, "not text");
  EXPECT_ERROR(map.Accumulate(1, "x"), kInvalidArgument, "its values are string, not numbers");
  EXPECT_ERROR(map.Find(keys, {kText, letters.data(), 2}, found), kInvalidArgument, "are strings");
  const AnyList mistyped(culprit ? kElementType<float> : map.key_type(), keys.data(), 2);
  const std::vector<std::string> values(2);
  EXPECT_ERROR(map.CollectiveInsert(mistyped, values), kInvalidArgument,
               "the keys is float, but it holds int32");
  EXPECT_ERROR(map.CollectiveInsertOrAssign(keys, culprit ? AnyList(keys) : values),
               kInvalidArgument, "the values is int32");
  EXPECT_ERROR(map.CollectiveErase(mistyped), kInvalidArgument, "is float");
  EXPECT_ERROR(map.CollectiveFind(mistyped, results), kInvalidArgument, "is float");
  EXPECT_ERROR(map.CollectiveAccumulate(keys, values), kInvalidArgument, "not numbers");
  EXPECT_EQ(*map.CollectiveSize(), 1);
}

TEST_P(AnyContainers, QueuesKeepTheirOrder) {
  EXPECT_ERROR(AnyQueue::Create(team(), kText, 2), kInvalidArgument, "only a map holds strings");
  ASSERT_OK_AND_ASSIGN(auto queue, AnyQueue::Create(team(), kElementType<int>, 2));
  EXPECT_EQ(*queue.Push(next(), std::vector{rank(), 8, 9}), 2);
  ASSERT_OK(team().Sync());
  EXPECT_EQ(*queue.LocalSize(rank()), 2);
  std::vector<int> seen(3, -1);
  EXPECT_EQ(*queue.Pop(rank(), seen), 2);
  EXPECT_EQ(seen, std::vector({previous(), 8, -1}));
  EXPECT_ERROR(queue.Push(0, std::vector{1.0}), kInvalidArgument, "is double");
  EXPECT_ERROR(queue.LocalSize(ranks()), kOutOfRange, "outside a team");
  ASSERT_OK(queue.Free());
  EXPECT_ERROR(queue.LocalSize(0), kFailedPrecondition, "freed");
}

}  // namespace
}  // namespace garray::test

// A map's entries, operations, hashes and errors. The program's other files test its other sides.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "garray/containers/hash_map.h"
#include "tests/containers/fixtures.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

ON_ALL_NODE_LAYOUTS(Maps);
ON_ALL_NODE_LAYOUTS(MapsWithSmallBuffers);

TEST_P(Maps, LocalEntriesArePlainPairsAndCopies) {
  ASSERT_OK_AND_ASSIGN(Words map, Words::Create(team()));
  ASSERT_OK(map.CollectiveInsert({1}, {10}));
  std::pair<int64_t, int64_t> most = {};
  for (auto&& entry : map.Local()) {
    ++entry.second;
    most = std::max(most, entry);  // Compiles only for that very type.
  }
  EXPECT_EQ(most.second, map.Owner(1) == rank() ? 11 : 0);
  EXPECT_EQ(map.Find(1), 10);
}

TEST_P(Maps, CountersCombine) {
  ASSERT_OK_AND_ASSIGN(auto map, HashMap<std::string, double>::Create(team()));
  const std::string own = std::to_string(rank());
  EXPECT_EQ(map.FetchAdd(own, 1.5).value(), 0);
  EXPECT_EQ(map.FetchOp(own, 4, Op::kProduct).value(), 1.5);
  EXPECT_EQ(map.FetchOp(own + "!", NAN, Op::kMin).value(), std::nullopt);
  ASSERT_OK(map.CompareExchange(own + "!", NAN, 2));
  EXPECT_EQ(map.Find(own + "!"), 2);
  EXPECT_ERROR(map.Accumulate(own, 1, Op::kXor), kInvalidArgument, "xor");
  ASSERT_OK(map.CollectiveAccumulate({"a", own, "a"}, 1));
  ASSERT_OK(map.CollectiveAccumulate({"b"}, {1.0 + rank()}, Op::kMax));
  EXPECT_EQ(map.Find(own), 7);
  EXPECT_EQ(map.Find("a"), 2 * ranks());
  EXPECT_EQ(map.Find("b"), ranks());
}

TEST_P(Maps, TheProgramsEqualityDecides) {
  ASSERT_OK_AND_ASSIGN(auto map,
                       HashMap<double, int, std::hash<double>, std::equal_to<>>::Create(team()));
  ASSERT_OK(map.CollectiveAccumulate({0.0, -0.0, 1.0}, 1));
  std::vector<std::optional<int>> results(2);
  ASSERT_OK(map.Find({-0.0, 2.0}, results));
  EXPECT_EQ(results, (std::vector<std::optional<int>>{2 * ranks(), std::nullopt}));
  EXPECT_EQ(map.Find(-0.0), 2 * ranks());
}

TEST_P(Maps, RegularKeysSpreadEvenlyAndAlwaysAlike) {
  ASSERT_OK_AND_ASSIGN(const Words words, Words::Create(team()));
  ASSERT_OK_AND_ASSIGN(const Strings strings, Strings::Create(team()));
  ASSERT_OK_AND_ASSIGN(const auto weak, HashMap<int, int, std::hash<int>>::Create(team()));
  std::vector<int> owned(4);
  for (int i = 0; i < 4000 * ranks(); ++i) {
    owned[0] += words.Owner(i) == rank() ? 1 : 0;
    owned[1] += words.Owner(int64_t{i} << 32) == rank() ? 1 : 0;
    owned[2] += strings.Owner(std::string(300, 'p') + std::to_string(i)) == rank() ? 1 : 0;
    owned[3] += weak.Owner(i) == rank() ? 1 : 0;
  }
  for (const int count : owned) EXPECT_NEAR(count, 4000, 300);
  // XXH3 of the empty string is 0x2d06800538d394c2.
  EXPECT_EQ(strings.Owner(""), 0x2d06 * ranks() / 0x10000);
}

struct HashOfTheProcess {
  static inline size_t seed = 0;
  size_t operator()(int key) const { return seed + key; }
};

TEST_P(Maps, MistakesFailOnEveryRankAndChangeNothing) {
  EXPECT_ERROR(Words::Create(team(), {.capacity = -1}), kInvalidArgument, "negative");
  EXPECT_ERROR(Words::Create(team(), {.capacity = INT64_MAX}), kInvalidArgument, "overflows");
  ASSERT_OK_AND_ASSIGN(Words map, Words::Create(team(), {.name = "m"}));
  ASSERT_OK(map.CollectiveInsert({1}, {10}));
  EXPECT_ERROR(map.Reserve(int64_t{1} << 45), kResourceExhausted, "map \"m\": needs");
  const std::vector<int64_t> values(rank() == last() ? 1 : 2);
  EXPECT_ERROR(map.CollectiveInsert({2, 3}, values), kInvalidArgument, "2 keys but 1 values");
  std::vector<std::optional<int64_t>> results(values.size());
  EXPECT_ERROR(map.CollectiveFind({2, 3}, results), kInvalidArgument, "room for 1 results");
  EXPECT_ERROR(map.Find({1, 2, 3}, results), kInvalidArgument, "3 keys");
  const auto fail = [](int64_t, int64_t) -> int64_t { throw std::runtime_error("no sum"); };
  EXPECT_ERROR(map.CollectiveAccumulate({1}, {1}, fail), kInternal, "no sum");
  EXPECT_ERROR(map.CollectiveEraseIf(fail), kInternal, "no sum");
  EXPECT_THROW(map.Accumulate(1, 1, fail).IgnoreError(), std::runtime_error);
  EXPECT_EQ(map.Find(1), 10);
  EXPECT_EQ(map.CollectiveSize().value(), 1);

  ASSERT_OK_AND_ASSIGN(Strings strings, Strings::Create(team()));
  ASSERT_OK(strings.CollectiveInsert({"a"}, {"b"}));
  std::vector<std::string_view> views;
  for (const auto& [key, value] : strings.Local()) views.push_back(key);
  EXPECT_ERROR(strings.CollectiveErase(views), kInvalidArgument, "a view of the map");

  ASSERT_OK(map.Free());
  EXPECT_ERROR(map.Insert(1, 1), kFailedPrecondition, "freed");
  EXPECT_ERROR(map.CollectiveSize(), kFailedPrecondition, "freed");
  if (ranks() == 1) return;
  EXPECT_ERROR(strings.Reserve(rank() == 0 ? 1 : 2), kInvalidArgument, "capacity 1");
  HashOfTheProcess::seed = rank();
  EXPECT_ERROR((HashMap<int, int, HashOfTheProcess>::Create(team())), kInvalidArgument,
               "the same in every process");
}

}  // namespace
}  // namespace garray::test

// The writes of lists, the update buffer, growth, placement and MultiMap.
#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "garray/garray.h"
#include "tests/containers/fixtures.h"
#include "tests/containers/samples.h"
#include "tests/model.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

using enum KeyOutcome;
using Outcomes = std::vector<KeyOutcome>;

class MapLists : public MapsWithSmallBuffers {
 protected:
  bool can_grow() const { return one_node() || served(); }
  // A key costs several round trips on the rma transport.
  int64_t Many(int64_t count) const { return can_grow() ? count : count / 40; }

  // Each rank makes random lists of writes on keys of its own, which a std::map follows.
  template <class Map>
  void FollowModel() {
    using K = typename Map::key_type;
    using V = typename Map::mapped_type;
    const auto keys_each = static_cast<int>(Many(2000));
    ASSERT_OK_AND_ASSIGN(
        Map map,
        Map::Create(team(), can_grow() ? HashMapOptions{.capacity = 0, .grows = true}
                                       : HashMapOptions{.capacity = 1000, .string_bytes = 4000}));
    std::map<int, int64_t> model;
    Random random(rank());
    for (int round = 0; round < 15; ++round) {
      const int kind = round % 5;
      std::vector<K> keys;
      std::vector<V> values;
      std::vector<V> expected;
      Outcomes outcomes;
      std::vector<std::optional<V>> before;
      for (int i = random.Below(keys_each); i > 0; --i) {
        const int key = (random.Below(keys_each) * ranks()) + rank();
        const int64_t value = random.Below(100);
        const bool held = model.contains(key);
        keys.push_back(Sample<K>(key));
        values.push_back(Sample<V>(value));
        expected.push_back(Sample<V>(held && i % 2 == 0 ? model[key] : 1000));
        outcomes.push_back(held ? kWasPresent : kWasAbsent);
        before.push_back(held ? std::optional(Sample<V>(model[key])) : std::nullopt);
        if (kind == 0) model.try_emplace(key, value);
        if (kind == 1 || (kind == 2 && held && i % 2 == 0)) model[key] = value;
        if (kind == 3) model[key] += value;
        if (kind == 4) model.erase(key);
      }
      Outcomes got(keys.size());
      std::vector<std::optional<V>> got_before(keys.size());
      const auto add = [](const auto& a, const auto& b) {
        return Sample<V>(NumberOf<V>(a) + NumberOf<V>(b));
      };
      if (kind == 0) ASSERT_OK(map.InsertEach(keys, values, got));
      if (kind == 1) ASSERT_OK(map.InsertOrAssignEach(keys, values, got));
      if (kind == 2) ASSERT_OK(map.CompareExchangeEach(keys, expected, values, got_before, got));
      if (kind == 3) ASSERT_OK(map.AccumulateEach(keys, values, add, got));
      if (kind == 4) ASSERT_OK(map.EraseEach(keys, got));
      ASSERT_TRUE(got == outcomes) << round;
      ASSERT_TRUE(kind != 2 || got_before == before) << round;
    }
    for (const auto& [key, value] : model)
      ASSERT_TRUE(map.Find(Sample<K>(key)) == Sample<V>(value));
    EXPECT_EQ(map.CollectiveSize().value(), team().AllReduce(std::ssize(model), Op::kSum).value());
  }
};
ON_ALL_NODE_LAYOUTS(MapLists);

TEST_P(MapLists, OfWordsFollowAModel) { FollowModel<Words>(); }

TEST_P(MapLists, OfStringsFollowAModel) { FollowModel<Strings>(); }

TEST_P(MapLists, OfAllRanksOnTheSameKeysAllCount) {
  const std::vector<int64_t> keys = Range(0, Many(4000));
  const std::vector<int64_t> ones(keys.size(), 1);
  ASSERT_OK_AND_ASSIGN(
      Words map, Words::Create(team(), {.capacity = can_grow() ? 0 : 1000, .grows = can_grow()}));
  std::vector<std::optional<int64_t>> before(keys.size());
  ASSERT_OK(map.FetchOpEach(keys, ones, Op::kSum, before));
  EXPECT_EQ(
      team().AllReduce(std::ranges::count(before, std::optional<int64_t>()), Op::kSum).value(),
      std::ssize(keys));
  {
    ASSERT_OK_AND_ASSIGN(auto updates, (MapUpdateBuffer<int64_t, int64_t>::Create(map)));
    for (const int64_t key : keys) updates.Push(key, 10);
    ASSERT_OK(map.Reserve(9000));  // With some updates in flight, and some still here.
    ASSERT_OK(map.AccumulateEach(keys, ones));
    for (const int64_t key : keys) updates.Push(key, 100);
  }
  EXPECT_EQ(map.CollectiveSize().value(), std::ssize(keys));
  for (const auto& [key, value] : map.Local()) ASSERT_EQ(value, 112 * ranks());
}

TEST_P(MapLists, FillAMapToExactlyItsCapacity) {
  ASSERT_OK_AND_ASSIGN(Words map, Words::Create(team(), {.capacity = Many(2000)}));
  const int64_t room = map.capacity_per_rank() * ranks();
  const std::vector<int64_t> keys = Range(rank() * room * 4, (room * 3 / ranks()) + 1);
  Outcomes outcomes(keys.size());
  const absl::Status status = map.InsertEach(keys, keys, outcomes);
  const auto first = std::ranges::find(outcomes, kFailed) - outcomes.begin();
  EXPECT_ERROR(status, kResourceExhausted, "at position " + std::to_string(first) + ", rank ");
  EXPECT_EQ(map.CollectiveSize().value(), room);
  for (size_t i = 0; i < keys.size(); i += 3)
    EXPECT_EQ(map.Contains(keys[i]), outcomes[i] == kWasAbsent);
  ASSERT_OK_AND_ASSIGN(auto updates,
                       (MapUpdateBuffer<int64_t, int64_t>::Create(map, Op::kReplace)));
  updates.Push(-1, 0);
  EXPECT_ERROR(updates.Flush(), kResourceExhausted, "holds its capacity");
  ASSERT_OK(updates.Flush());
}

TEST_P(MapLists, ThatAreWrongChangeNothing) {
  ASSERT_OK_AND_ASSIGN(Strings map, Strings::Create(team()));
  const std::vector<std::string> two = {"a", std::string(20'000, 'b')};
  Outcomes one(1);
  EXPECT_ERROR(map.InsertEach({"a", "b"}, {"1"}), kInvalidArgument, "2 keys but 1 values");
  EXPECT_ERROR(map.EraseEach(two, one), kInvalidArgument, "2 keys but 1 outcomes");
  EXPECT_ERROR(map.InsertEach(two, two), kInvalidArgument,
               "at position 1, a key and its value take");
  EXPECT_ERROR((MapUpdateBuffer<std::string, std::string>::Create(map)), kInvalidArgument,
               "not numbers");
  ASSERT_OK(map.EraseEach(two));
  EXPECT_EQ(map.CollectiveSize().value(), 0);
  ASSERT_OK(map.Free());
  EXPECT_ERROR(map.EraseEach(two), kFailedPrecondition, "freed");
}

TEST_P(MapLists, EachOwnerGrowsAndShrinksAlone) {
  const auto place = [](int64_t key) { return key < 0 ? -key : 0; };
  absl::StatusOr<Words> map = Words::Create(team(), {.capacity = 0, .grows = true}, place);
  if (!can_grow()) {
    EXPECT_ERROR(map, kFailedPrecondition, "GARRAY_TRANSPORT=served");
    return;
  }
  ASSERT_OK(map);
  EXPECT_EQ(map->Owner(-last()), last());
  for (const int64_t key : Range(int64_t{rank()} * 1000, 1000)) ASSERT_OK(map->Insert(key, key));
  const std::vector<int64_t> keys = Range(int64_t{ranks() + rank()} * 1000, 1000);
  ASSERT_OK(map->CollectiveInsert(keys, keys));
  const int64_t held = rank() == 0 ? 2000 * ranks() : 0;
  EXPECT_EQ(map->Local().size(), held);
  EXPECT_LE(map->capacity_per_rank(), (2 * held) + 20);
  ASSERT_OK(map->CollectiveEraseIf([](int64_t key, int64_t /*value*/) { return key >= 100; }));
  ASSERT_OK(map->Shrink());
  EXPECT_LT(map->capacity_per_rank(), rank() == 0 ? 110 : 20);
  EXPECT_EQ(map->Find(99), 99);
  ASSERT_OK(team().Sync());
  ASSERT_OK(map->InsertEach(keys, keys));
  EXPECT_EQ(map->CollectiveSize().value(), 100 + (1000 * ranks()));
}

// After Shrink every table is full, and some searches leave their stripes.
TEST_P(MapLists, ReadsNeverGrowATable) {
  if (!can_grow()) GTEST_SKIP();
  ASSERT_OK_AND_ASSIGN(Words map, Words::Create(team(), {.grows = true}));
  const std::vector<int64_t> keys = Range(int64_t{rank()} * 2000, 2000);
  ASSERT_OK(map.CollectiveInsert(keys, keys));
  ASSERT_OK(map.Shrink());
  const int64_t room = map.capacity_per_rank();
  const std::vector<int64_t> all = Range(0, int64_t{4000} * ranks());
  std::vector<std::optional<int64_t>> found(all.size());
  for (int i = 0; i < 30; ++i) ASSERT_OK(map.Find(all, found));
  EXPECT_EQ(map.capacity_per_rank(), room);
}

TEST_P(MapLists, APlacedMapIsVisitedAndShrunk) {
  ASSERT_OK_AND_ASSIGN(Strings map,
                       Strings::Create(team(), {.capacity = 50'000, .string_bytes = 0},
                                       [](std::string_view key) { return key.size(); }));
  std::vector<std::string> keys;
  for (const int64_t i : Range(int64_t{rank()} * 300, 300)) keys.push_back(std::to_string(i));
  ASSERT_OK(map.CollectiveInsert(keys, keys));
  for (const auto& [key, value] : map.Local()) EXPECT_EQ(std::ssize(key) % ranks(), rank());
  ASSERT_OK(map.Shrink());
  EXPECT_LT(map.capacity_per_rank(), (300 * ranks()) + 9);
  ASSERT_OK(map.CollectiveVisit(
      [](std::string_view key, std::string& value) { value.append(100, key[0]); }));
  std::vector<std::optional<std::string>> found(keys.size());
  ASSERT_OK(map.CollectiveFind(keys, found));
  for (size_t i = 0; i < keys.size(); ++i)
    EXPECT_EQ(found[i], keys[i] + std::string(100, keys[i][0]));
  EXPECT_ERROR(map.CollectiveVisit([](auto /*key*/, std::string& value) { value.resize(20'000); }),
               kInvalidArgument, "over the limit");
  EXPECT_ERROR(
      map.CollectiveVisit([](auto /*key*/, auto& /*value*/) { throw std::runtime_error("oops"); }),
      kInternal, "oops");
  EXPECT_ERROR(map.Shrink(-1), kInvalidArgument, "negative");
  EXPECT_EQ(map.Find(keys[0]), found[0]);
}

// Rank 0 stays inside its write until the last rank has written most other keys of the same owner.
TEST_P(MapLists, WritesToOneOwnerRunInParallelOnANode) {
  if (!one_node() || ranks() == 1) GTEST_SKIP();
  ASSERT_OK_AND_ASSIGN(Words map,
                       Words::Create(team(), {.capacity = 100'000}, [](int64_t) { return 0; }));
  ASSERT_OK_AND_ASSIGN(auto steps, Array<int>::Create(team(), 2));
  ASSERT_OK(map.CollectiveInsert({0}, {0}));
  if (rank() == 0) {
    ASSERT_OK(map.Accumulate(0, 1, [&](int64_t held, int64_t /*value*/) {
      steps.Store(0, 1);
      WaitUntil(steps, 1, 1);
      return held;
    }));
  } else if (rank() == last()) {
    WaitUntil(steps, 0, 1);
    ASSERT_OK(map.Insert(1, 1));  // It is in another stripe, as 31 keys in 32 are.
    steps.Store(1, 1);
  }
  EXPECT_EQ(map.CollectiveSize().value(), 2);
}

TEST_P(MapLists, AMultiMapKeepsEachRanksOrder) {
  using Index = MultiMap<std::string, std::string>;
  ASSERT_OK_AND_ASSIGN(Index index, Index::Create(team(), {.capacity = 100,
                                                           .string_bytes = can_grow() ? 0 : 4000,
                                                           .grows = can_grow()}));
  const auto name = [&](int number) {
    return std::string(number % 23, static_cast<char>('a' + rank()));
  };
  std::vector<std::string> own;
  for (int i = 0; i < 40; ++i) ASSERT_OK(index.Append("all", own.emplace_back(name(i))));
  const std::vector<std::string> keys(40, "all");
  const std::vector<std::string> more = own;
  ASSERT_OK(index.AppendEach(keys, more));
  ASSERT_OK(index.CollectiveAppend(keys, more));
  ASSERT_OK_AND_ASSIGN(auto updates, (MapUpdateBuffer<std::string, std::string>::Create(index)));
  for (const std::string& value : more) updates.Push("all", value);
  ASSERT_OK(updates.Flush());
  for (int i = 0; i < 3; ++i) own.insert(own.end(), more.begin(), more.end());
  EXPECT_EQ(index.CollectiveSize().value(), 1);

  std::vector<std::vector<std::string>> found(2, {"stale"});
  ASSERT_OK(index.CollectiveFind({"all", "none"}, found));
  EXPECT_EQ(std::ssize(found[0]), 160 * ranks());
  EXPECT_EQ(found[0], index.Find("all"));
  EXPECT_TRUE(found[1].empty());
  std::erase(own, "");
  std::erase_if(found[0], [&](const std::string& value) { return value[0] != 'a' + rank(); });
  EXPECT_EQ(found[0], own);
  int64_t listed = 0;
  index.ForEachLocal([&](std::string_view /*key*/, auto values) { listed += std::ssize(values); });
  EXPECT_EQ(team().AllReduce(listed, Op::kSum).value(), 160 * ranks());
  ASSERT_OK(index.Erase("all"));
  EXPECT_TRUE(index.Find("all").empty());
}

// An entry of this team's maps takes at most 16 KiB.
TEST_P(MapLists, AMultiMapsValuesOutgrowAnEntry) {
  constexpr int kEach = 100'000;
  ASSERT_OK_AND_ASSIGN(auto lists, (MultiMap<int, int16_t>::Create(team())));
  ASSERT_OK(lists.CollectiveAppend(std::vector(kEach, 7), std::vector<int16_t>(kEach, 3)));
  const std::vector<int16_t> all(static_cast<size_t>(kEach) * ranks(), 3);
  std::vector<std::vector<int16_t>> found(1);
  EXPECT_TRUE(lists.Find(7) == all);
  ASSERT_OK(lists.Find({7}, found));
  EXPECT_TRUE(std::exchange(found[0], {}) == all);
  ASSERT_OK(lists.CollectiveFind({7}, found));
  EXPECT_TRUE(found[0] == all);
}

}  // namespace

}  // namespace garray::test

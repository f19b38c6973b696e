// Maps at their limits: full tables, full string heaps and the longest entries.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "garray/containers/hash_map.h"
#include "tests/containers/fixtures.h"
#include "tests/containers/samples.h"
#include "tests/model.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

TEST_P(Maps, AFullOwnerRefusesAndChurnsForEver) {
  ASSERT_OK_AND_ASSIGN(Words map, Words::Create(team(), {.name = "tiny", .capacity = 1}));
  const int64_t capacity = map.capacity_per_rank();
  std::vector<int64_t> keys;
  for (int64_t key = -50; std::ssize(keys) <= 101 * capacity; ++key) {
    if (map.Owner(key) == next()) keys.push_back(key);
  }
  for (int64_t i = 0; i < capacity; ++i) ASSERT_TRUE(map.Insert(keys[i], i).value());
  EXPECT_ERROR(map.Insert(keys[capacity], 0), kResourceExhausted, "map \"tiny\": rank ");
  EXPECT_ERROR(map.FetchAdd(keys[capacity], 1), kResourceExhausted, "Reserve more than");
  EXPECT_FALSE(map.Contains(keys[capacity]));
  EXPECT_FALSE(map.InsertOrAssign(keys[0], 0).value());
  for (int64_t i = 0; i < 100 * capacity; ++i) {
    ASSERT_TRUE(map.Erase(keys[i]).value());
    ASSERT_TRUE(map.Insert(keys[i + capacity], i + capacity).value());
  }
  ASSERT_OK(map.Reserve((capacity * ranks()) + 1));
  EXPECT_TRUE(map.Insert(keys.back(), 0).value());
  for (int64_t i = 100 * capacity; i < 101 * capacity; ++i) EXPECT_EQ(map.Find(keys[i]), i);
}

TEST_P(Maps, ALargeTableChurnsAtItsCapacity) {
  if (!one_node()) GTEST_SKIP();
  ASSERT_OK_AND_ASSIGN(Words map, Words::Create(team(), {.capacity = 2000}));
  int64_t next_key = 0;
  const auto fresh_key = [&] {
    while (map.Owner(++next_key) != next()) {
    }
    return next_key;
  };
  std::vector<int64_t> live(map.capacity_per_rank());
  for (int64_t& key : live) ASSERT_OK(map.Insert(key = fresh_key(), 1));
  Random random(3);
  for (int64_t i = 0; i < 100 * std::ssize(live); ++i) {
    int64_t& key = live[random.Between(0, std::ssize(live) - 1)];
    ASSERT_TRUE(map.Erase(key).value());
    ASSERT_TRUE(map.Insert(key = fresh_key(), 1).value());
  }
  for (const int64_t key : live) EXPECT_TRUE(map.Contains(key));
}

TEST_P(Maps, DeadStringSpaceIsReusedOrCompacted) {
  using Map = HashMap<int, std::string, ConstantHash>;
  ASSERT_OK_AND_ASSIGN(Map map, Map::Create(team(), {.capacity = 400, .string_bytes = 16}));
  const bool acting = rank() == last();
  const std::string value(128, 'v');
  const std::string larger(256, 'w');
  int count = 0;
  if (acting) {
    while (map.Insert(count, value).ok()) ++count;
    ASSERT_GT(count, 8);
    EXPECT_ERROR(map.InsertOrAssign(0, larger), kResourceExhausted, "Compact");
    EXPECT_EQ(map.Find(0), value);
    for (int key = 0; key < count; ++key) ASSERT_OK(map.InsertOrAssign(key, value.substr(key % 9)));
    for (int key = 0; key < count - 1; key += 2) ASSERT_OK(map.Erase(key));
    for (int key = 0; key < 3; ++key) ASSERT_OK(map.Insert(-1 - key, value.substr(88)));
    ASSERT_OK(map.Insert(0, value));
    EXPECT_ERROR(map.Insert(count, larger), kResourceExhausted, "no room for the strings");
    EXPECT_FALSE(map.Contains(count));
  }
  ASSERT_OK(map.Compact());
  if (!acting) return;
  EXPECT_TRUE(map.Insert(count, larger).value());
  for (int key = 1; key < count; key += 2) EXPECT_EQ(map.Find(key), value.substr(key % 9));
  for (int key = 0; key < 3; ++key) EXPECT_EQ(map.Find(-1 - key), value.substr(88));
}

// A rebuild hashes every key, so the count of hashes stands for a map's work.
struct CountedHash {
  static inline int64_t calls = 0;
  size_t operator()(int64_t key) const { return ++calls, key; }
};

// The work of the same overwrites of a few long strings, in a map that has `size` short ones. A
// one-sided write that finds no room is followed by Compact.
int64_t WorkOfOverwrites(const Team& team, int64_t size, bool one_sided) {
  constexpr int64_t kLong = 100;
  auto map = HashMap<int64_t, std::string, CountedHash>::Create(team, {.capacity = 0}).value();
  const bool acting = team.rank() == 0;
  const std::vector<int64_t> all = Range(0, acting ? size : 0);
  std::vector<std::string> first(all.size(), "short");
  std::fill_n(first.begin(), acting ? kLong : 0, std::string(100, 'x'));
  EXPECT_TRUE(map.CollectiveInsert(all, first).ok());
  CountedHash::calls = 0;
  Random random(8);
  for (int batch = 0; batch < 60; ++batch) {
    const std::vector<int64_t> keys = random.Values(acting ? 20 : 0, 0, kLong - 1);
    std::vector<std::string> values(keys.size());
    for (std::string& value : values) value.assign(random.Below(200), 'x');
    bool full = false;
    for (size_t i = 0; one_sided && i < keys.size(); ++i) {
      full |= !map.InsertOrAssign(keys[i], values[i]).ok();
    }
    if (team.AllReduce(full, Op::kOr).value()) EXPECT_TRUE(map.Compact().ok());
    EXPECT_TRUE(one_sided || map.CollectiveInsertOrAssign(keys, values).ok());
  }
  return team.AllReduce(CountedHash::calls, Op::kSum).value();
}

TEST_P(Maps, OverwritesCostNoMoreInALargerMap) {
  for (const bool one_sided : {false, true}) {
    if (one_sided && !one_node()) continue;
    EXPECT_LE(WorkOfOverwrites(team(), 20'000, one_sided),
              WorkOfOverwrites(team(), 2'000, one_sided))
        << one_sided;
  }
}

TEST_P(Maps, EntriesMayBeAsLongAsTheLimit) {
  ASSERT_OK_AND_ASSIGN(Strings map, Strings::Create(team()));
  const std::string key(3 << 20, 'k');
  std::string value(map.max_entry_bytes() - key.size(), '\0');
  value.back() = 'v';
  const size_t own = rank() == 0 ? 1 : 0;
  ASSERT_OK(map.CollectiveInsert(std::span(&key, own), std::span(&value, own)));
  std::vector<std::optional<std::string>> results(2);
  const std::string too_long(map.max_entry_bytes() + 9, 'k');
  ASSERT_OK(map.CollectiveFind({too_long, key}, results));
  EXPECT_TRUE(!results[0] && results[1] == value);
  if (rank() == last()) {
    value.front() = 'w';
    EXPECT_FALSE(map.InsertOrAssign(key, value).value());
    EXPECT_ERROR(map.InsertOrAssign(key, value + "x"), kInvalidArgument, "over the limit");
    EXPECT_ERROR(
        map.Accumulate(key, "", [&](auto, auto) -> const std::string& { return too_long; }),
        kInvalidArgument, "over the limit");
    EXPECT_TRUE(map.Find(key) == value);
    ASSERT_OK(map.Find({key, too_long}, results));
    EXPECT_TRUE(results[0] == value && !results[1]);
  }
  EXPECT_ERROR(map.CollectiveInsert({"a", "b"}, {"", rank() == last() ? too_long : ""}),
               kInvalidArgument, "at position 1, a key and its value take");
  EXPECT_ERROR(map.CollectiveAccumulate({key}, {""},
                                        [&](auto, auto) -> const std::string& { return too_long; }),
               kInvalidArgument, "over the limit");
  ASSERT_OK(map.CollectiveErase({too_long}));
  EXPECT_EQ(map.CollectiveSize().value(), 1);
}

}  // namespace
}  // namespace garray::test

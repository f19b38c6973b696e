#include "garray/containers/hash_map.h"

#include <mpi.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <numeric>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "garray/containers/queue.h"
#include "tests/containers/samples.h"
#include "tests/model.h"
#include "tests/mpi_test.h"

namespace {
int64_t indexed_pieces = 0;
}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
int MPI_Type_create_hindexed_block(int count, int length, const MPI_Aint displacements[],
                                   MPI_Datatype unit, MPI_Datatype* type) {
  indexed_pieces += count;
  return PMPI_Type_create_hindexed_block(count, length, displacements, unit, type);
}

namespace garray::test {
namespace {

using Words = HashMap<int64_t, int64_t>;
using Strings = HashMap<std::string, std::string>;
using Model = std::map<int64_t, int64_t>;

std::vector<int64_t> Range(int64_t first, int64_t count) {
  std::vector<int64_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

template <class T>
std::vector<T> Samples(const std::vector<int64_t>& numbers) {
  std::vector<T> samples(numbers.size());
  std::ranges::transform(numbers, samples.begin(), Sample<T>);
  return samples;
}

// A map beside its model. Every rank follows the model through all ranks' steps.
template <class Map>
class Twin {
 public:
  using K = typename Map::key_type;
  using V = typename Map::mapped_type;

  Twin(const Team& team, int keys)
      : map_(Map::Create(team, {.capacity = 0}).value()), keys_(keys) {}

  void Run() {
    for (int round = 0; round < 12 && !testing::Test::HasFailure(); ++round) {
      UpdateCollectively(round % 5);
      Compare();
      if (round % 4 == 3) ASSERT_OK(map_.Compact());
      const int actor = round % team().size();
      if (round == 4) ASSERT_OK(map_.Reserve(int64_t{keys_} * team().size(), 1000));
      for (int i = 0; round >= 4 && i < 80; ++i) Step(team().rank() == actor);
      Compare();
    }
  }

 private:
  const Team& team() const { return map_.team(); }
  static V Add(const typename Map::Value& a, const typename Map::Value& b) {
    return Sample<V>((NumberOf<V>(a) + NumberOf<V>(b)) % 1000);
  }
  std::optional<V> Held(int64_t key) const {
    return model_.contains(key) ? std::optional(Sample<V>(model_.at(key))) : std::nullopt;
  }

  void Step(bool acting) {
    const int kind = random_.Below(6);
    const int64_t key = random_.Below(keys_);
    const int64_t value = random_.Below(1000);
    const std::optional<V> held = Held(key);
    const int64_t expected = held && value % 2 == 0 ? model_[key] : 1000;
    if (kind == 0) model_.emplace(key, value);
    if (kind == 1 || (kind == 3 && expected != 1000)) model_[key] = value;
    if (kind == 2) model_.erase(key);
    if (kind == 4) model_[key] = (model_[key] + value) % 1000;
    if (!acting) return;
    const K k = Sample<K>(key);
    const V v = Sample<V>(value);
    if (kind == 0) EXPECT_EQ(map_.Insert(k, v).value(), !held);
    if (kind == 1) EXPECT_EQ(map_.InsertOrAssign(k, v).value(), !held);
    if (kind == 2) EXPECT_EQ(map_.Erase(k).value(), held.has_value());
    if (kind == 3) EXPECT_EQ(map_.CompareExchange(k, Sample<V>(expected), v).value(), held);
    if (kind == 4) ASSERT_OK(map_.Accumulate(k, v, Add));
    if (kind == 5) EXPECT_EQ(map_.Contains(k), held.has_value());
    EXPECT_EQ(map_.Find(k), Held(key));
  }

  // Keys repeat within a rank's list; across ranks too, where the order does not matter.
  void UpdateCollectively(int kind) {
    std::vector<int64_t> keys;
    std::vector<int64_t> values;
    for (int i = random_.Below(2 * keys_); i > 0 && kind < 4; --i) {
      const int key = random_.Below(keys_);
      const int value = random_.Below(1000);
      if (kind == 0) model_.emplace(key, value);
      if (kind == 1) model_[key] = value;
      if (kind == 2) model_[key] = (model_[key] + value) % 1000;
      if (kind == 3) model_.erase(key);
      if ((kind < 2 ? key : value) % std::min(team().size(), 4) != team().rank()) continue;
      keys.push_back(key);
      values.push_back(value);
    }
    if (kind == 0) ASSERT_OK(map_.CollectiveInsert(Samples<K>(keys), Samples<V>(values)));
    if (kind == 1) ASSERT_OK(map_.CollectiveInsertOrAssign(Samples<K>(keys), Samples<V>(values)));
    if (kind == 2) ASSERT_OK(map_.CollectiveAccumulate(Samples<K>(keys), Samples<V>(values), Add));
    if (kind == 3) ASSERT_OK(map_.CollectiveErase(Samples<K>(keys)));
    if (kind < 4) return;
    std::erase_if(model_, [](const auto& entry) { return (entry.first + entry.second) % 3 == 0; });
    ASSERT_OK(map_.CollectiveEraseIf([](const auto& key, const auto& value) {
      return (NumberOf<K>(key) + NumberOf<V>(value)) % 3 == 0;
    }));
  }

  void Compare() {
    EXPECT_EQ(map_.CollectiveSize().value(), model_.size());
    Model own = model_;
    std::erase_if(own, [&](const auto& entry) {
      return map_.Owner(Sample<K>(entry.first)) != team().rank();
    });
    Model local;
    for (const auto& [key, value] : map_.Local()) local[NumberOf<K>(key)] = NumberOf<V>(value);
    EXPECT_EQ(local, own);
    EXPECT_EQ(map_.Local().size(), own.size());

    const auto keys = Random(team().rank()).Values(team().rank() == 1 ? 0 : keys_, 0, keys_ + 9);
    std::vector<std::optional<V>> expected(keys.size());
    std::ranges::transform(keys, expected.begin(), [&](int64_t key) { return Held(key); });
    std::vector<std::optional<V>> results(keys.size(), Sample<V>(1));
    ASSERT_OK(map_.Find(Samples<K>(keys), results));
    EXPECT_EQ(results, expected);
    std::ranges::fill(results, Sample<V>(1));
    ASSERT_OK(map_.CollectiveFind(Samples<K>(keys), results));
    EXPECT_EQ(results, expected);
  }

  Map map_;
  int keys_;
  Model model_;
  Random random_ = Random(11);
};

class Maps : public TeamTest {};
ON_ALL_NODE_LAYOUTS(Maps);

// Batches take many chunks and rounds.
class MapsWithSmallBuffers : public TeamTest {
  TeamOptions Options() const override {
    return {.ranks_per_node = GetParam(), .buffer_bytes = 64 << 10};
  }
};
ON_ALL_NODE_LAYOUTS(MapsWithSmallBuffers);

TEST_P(Maps, WordsMatchTheModel) { Twin<Words>(team(), 3000).Run(); }
TEST_P(Maps, StringsMatchTheModel) { Twin<Strings>(team(), 200).Run(); }
TEST_P(MapsWithSmallBuffers, StringsMatchTheModel) { Twin<Strings>(team(), 700).Run(); }

// Across nodes, a long list reads stretches of the tables, and a short one single slots.
TEST_P(MapsWithSmallBuffers, ListsOfAnyLengthAreFound) {
  ASSERT_OK_AND_ASSIGN(Words map, Words::Create(team()));
  const std::vector<int64_t> own = Range(int64_t{2000} * rank(), 1000);
  ASSERT_OK(map.CollectiveInsert(own, Range(own[0] + 7, 1000)));
  for (const int count : {1, 30, 8000}) {
    const auto keys = Random(rank()).Values(count, 0, (int64_t{2000} * ranks()) - 1);
    std::vector<std::optional<int64_t>> expected(count);
    for (int i = 0; i < count; ++i) {
      if (keys[i] % 2000 < 1000) expected[i] = keys[i] + 7;
    }
    std::vector<std::optional<int64_t>> results(count, -1);
    ASSERT_OK(map.Find(keys, results));
    EXPECT_EQ(results, expected);
  }
}

TEST_P(Maps, ADenseListIsReadInStretches) {
  const int64_t count = int64_t{10'000} * ranks();
  ASSERT_OK_AND_ASSIGN(Words map, Words::Create(team(), {.capacity = count}));
  const std::vector<int64_t> own = Range(int64_t{10'000} * rank(), 10'000);
  ASSERT_OK(map.CollectiveAccumulate(own, 7));
  std::vector<std::optional<int64_t>> results(count);
  indexed_pieces = 0;
  ASSERT_OK(map.Find(Range(0, count), results));
  EXPECT_EQ(std::ranges::count(results, 7), count);
  EXPECT_LT(indexed_pieces, count / 10);
  if (one_node()) return;
  indexed_pieces = 0;
  ASSERT_OK(
      map.Find(Range(0, 30 * int64_t{ranks()}), std::span(results).first(size_t{30} * ranks())));
  EXPECT_GT(indexed_pieces, 0);
}

// Enough for the counts of passing entries to saturate.
TEST_P(Maps, CollidingKeysMatchTheModel) {
  Twin<HashMap<int16_t, Wide, ConstantHash>>(team(), one_node() ? 600 : 50).Run();
}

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

TEST_P(Maps, QueuesFillWrapAndEmpty) {
  ASSERT_OK_AND_ASSIGN(auto queue, Queue<int64_t>::Create(team(), 5, {.name = "q"}));
  EXPECT_EQ(queue.Pop(next()), std::nullopt);
  EXPECT_EQ(queue.Push(next(), Range(0, 3)).value(), 3);
  EXPECT_EQ(queue.Pop(next()), 0);
  EXPECT_EQ(queue.Push(next(), Range(3, 9)).value(), 3);
  EXPECT_FALSE(queue.Push(next(), 6));
  EXPECT_EQ(queue.LocalSize(next()), 5);
  ASSERT_OK(team().Sync());
  std::vector<int64_t> results(7, -1);
  EXPECT_EQ(queue.Pop(rank(), results).value(), 5);
  EXPECT_EQ(results, (std::vector<int64_t>{1, 2, 3, 4, 5, -1, -1}));
  EXPECT_TRUE(queue.Push(rank(), 6));
  EXPECT_ERROR(queue.Pop(ranks(), results), kOutOfRange, "queue \"q\": rank");
  ASSERT_OK(queue.Free());
  EXPECT_ERROR(queue.Push(0, results), kFailedPrecondition, "freed");
  EXPECT_ERROR(Queue<int>::Create(team(), 0), kInvalidArgument, "not positive");
  EXPECT_ERROR(Queue<int>::Create(team(), int64_t{1} << 45), kResourceExhausted, "needs");
}

}  // namespace
}  // namespace garray::test

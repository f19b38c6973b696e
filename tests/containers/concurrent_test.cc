// Maps and queues under calls from all ranks and several threads at once.
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <numeric>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "garray/array/array.h"
#include "garray/containers/hash_map.h"
#include "garray/containers/queue.h"
#include "garray/remote/map_function.h"
#include "tests/containers/history.h"
#include "tests/containers/samples.h"
#include "tests/model.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

using enum Call::Kind;

constexpr int kThreads = 2;

TEST(Checker, AcceptsOverlapsInEitherOrder) {
  for (const int64_t seen : {kAbsent, int64_t{5}}) {
    EXPECT_EQ(
        FaultyKey(std::vector<Call>{{0, 1, 4, kInsert, 3, 5}, {1, 2, 3, kFind, 3, 0, 0, seen}}),
        std::nullopt);
  }
}

TEST(Checker, RejectsBadHistories) {
  const Call insert = {0, 1, 2, kInsert, 3, 5};
  const std::vector<std::vector<Call>> histories = {
      {insert, {1, 3, 4, kFind, 3}},                                       // A stale read.
      {insert, {1, 1, 4, kFind, 3, 0, 0, 6}},                              // Never written.
      {insert, {1, 1, 2, kInsert, 3, 6}},                                  // Two winners.
      {insert, {0, 3, 6, kAdd, 3, 1, 0, 5}, {1, 4, 5, kAdd, 3, 1, 0, 5}},  // A lost update.
      {{0, 1, 9, kInsert, 3, 5}, {1, 2, 3, kFind, 3, 0, 0, 5}, {2, 4, 5, kFind, 3}}};  // Undone.
  for (const auto& history : histories) EXPECT_EQ(FaultyKey(history), 3);
}

// All the test's hosts share this clock.
int64_t Now() { return std::chrono::steady_clock::now().time_since_epoch().count(); }

template <class Map>
void Perform(Map& map, Call& call) {
  using V = typename Map::mapped_type;
  const auto key = Sample<typename Map::key_type>(call.key);
  const V value = Sample<V>(call.value);
  const auto number = [](const std::optional<V>& held) {
    return held ? NumberOf<V>(*held) : kAbsent;
  };
  call.start = Now();
  if (call.kind == kFind) call.result = number(map.Find(key));
  if (call.kind == kInsert) call.result = map.Insert(key, value).value() ? kAbsent : 0;
  if (call.kind == kAssign) call.result = map.InsertOrAssign(key, value).value() ? kAbsent : 0;
  if (call.kind == kErase) call.result = map.Erase(key).value() ? 0 : kAbsent;
  if (call.kind == kExchange) {
    call.result = number(map.CompareExchange(key, Sample<V>(call.expected), value).value());
  }
  if (call.kind == kAdd) {
    ASSERT_OK(map.Accumulate(key, value, [&](const auto& held, const auto& /*value*/) {
      call.result = NumberOf<V>(held);
      return Sample<V>(call.result + call.value);
    }));
  }
  call.end = Now();
}

class Concurrent : public TeamTest {
 protected:
  TeamOptions Options() const override {
    return {.ranks_per_node = ranks_per_node(), .threads = true};
  }

  int callers() const { return ranks() * kThreads; }

  // Returns what `body(caller, own)` adds to `own`, on every thread of every rank.
  template <class T>
  std::vector<T> Gathered(const std::function<void(int, std::vector<T>&)>& body) {
    std::vector<std::vector<T>> by_thread(kThreads);
    EXPECT_TRUE(team().Sync().ok());
    {
      std::vector<std::jthread> threads;
      threads.reserve(kThreads);
      for (int i = 0; i < kThreads; ++i) {
        threads.emplace_back(body, (rank() * kThreads) + i, std::ref(by_thread[i]));
      }
    }
    std::vector<T> own;
    for (const auto& some : by_thread) own.insert(own.end(), some.begin(), some.end());
    return team().AllGather(own).value();
  }

  template <class Map>
  // With `grows`, each caller also keeps adding other keys.
  void CheckHistories(int keys, bool grows = false) {
    if (grows && !one_node() && !served()) GTEST_SKIP();
    // With a constant hash, one owner has them all.
    ASSERT_OK_AND_ASSIGN(Map map,
                         Map::Create(team(), {.capacity = grows ? 0 : int64_t{keys} * ranks(),
                                              .string_bytes = grows ? 0 : 2000,
                                              .grows = grows}));
    const int calls = (one_node() ? 40'000 : 800) / callers();
    const auto history = Gathered<Call>([&](int caller, std::vector<Call>& own) {
      Random random(caller);
      std::vector<int64_t> last_seen(keys);
      std::vector<typename Map::key_type> all_keys(keys);
      for (int key = 0; key < keys; ++key) all_keys[key] = Sample<typename Map::key_type>(key);
      std::vector<std::optional<typename Map::mapped_type>> values(keys);
      for (int i = 0; i < calls; ++i) {
        const int key = random.Below(keys);
        Call call = {caller,
                     0,
                     0,
                     static_cast<Call::Kind>(std::max(0, random.Below(9) - 3)),
                     key,
                     random.Below(1000),
                     last_seen[key]};
        Perform(map, call);
        last_seen[key] = std::max<int64_t>(call.result, 0);
        own.push_back(call);
        if (grows) {
          const auto fresh = Sample<typename Map::key_type>(keys + (i * callers()) + caller);
          const auto value = Sample<typename Map::mapped_type>(i % 100);
          ASSERT_OK(i % 2 == 0 ? map.Insert(fresh, value).status()
                               : map.InsertEach({fresh}, {value}));
          ASSERT_TRUE(map.Find(fresh) == value);
        }
        if (i % 16 != 0) continue;
        const int64_t start = Now();
        ASSERT_OK(map.Find(all_keys, values));
        for (int k = 0; const auto& value : values) {
          own.push_back({caller, start, Now(), kFind, k++, 0, 0,
                         value ? NumberOf<typename Map::mapped_type>(*value) : kAbsent});
        }
      }
    });
    if (rank() == 0) EXPECT_EQ(FaultyKey(history), std::nullopt);
    if (grows) EXPECT_GE(map.CollectiveSize().value(), calls * callers());
  }
};
ON_ALL_NODE_LAYOUTS(Concurrent);

TEST_P(Concurrent, WordsAreLinearizable) { CheckHistories<HashMap<int64_t, int64_t>>(3); }

TEST_P(Concurrent, CollidingWideValuesAreLinearizable) {
  CheckHistories<HashMap<int32_t, Wide, ConstantHash>>(27);
}

TEST_P(Concurrent, CollidingStringsAreLinearizable) {
  CheckHistories<HashMap<std::string, std::string, ConstantHash, std::equal_to<>>>(4);
}

TEST_P(Concurrent, WordsAreLinearizableWhileTablesGrow) {
  CheckHistories<HashMap<int64_t, int64_t>>(5, /*grows=*/true);
}

TEST_P(Concurrent, StringsAreLinearizableWhileTablesGrow) {
  CheckHistories<HashMap<std::string, std::string>>(5, /*grows=*/true);
}

TEST_P(Concurrent, FunctionsAtAKeysOwnerLoseNoUpdate) {
  using Map = HashMap<int, int>;
  using Add = MapFunction<Map, void(int)>;
  constexpr int kListed = 5000;
  ASSERT_OK_AND_ASSIGN(Map map, Map::Create(team()));
  ASSERT_OK_AND_ASSIGN(const Add add,
                       Add::Create(map, [](int /*key*/, std::optional<int>& held, int more) {
                         held = held.value_or(0) + more;
                       }));
  Gathered<int>([&](int caller, std::vector<int>& /*own*/) {
    std::vector<absl::Status> replies(kListed);
    if (caller == 0)
      ASSERT_OK(add.CallEach(std::vector(kListed, 1), std::vector(kListed, 1), replies));
    for (int i = 0; i < 100; ++i) ASSERT_OK(i % 2 == 0 ? add.Call(1, 1) : map.Accumulate(1, 1));
  });
  EXPECT_EQ(map.Find(1), kListed + (100 * callers()));
}

TEST_P(Concurrent, OneOfManyInsertsOfAKeyWins) {
  constexpr int kKeys = 50;
  ASSERT_OK_AND_ASSIGN(auto map, HashMap<int, int>::Create(team()));
  std::vector<int> won = Gathered<int>([&](int caller, std::vector<int>& own) {
    for (int key = 0; key < kKeys; ++key) {
      if (map.Insert(key, caller).value()) {
        own.push_back(key);
        EXPECT_EQ(map.Find(key), caller);
      }
      ASSERT_OK(map.Accumulate(-1, 1));
    }
  });
  std::ranges::sort(won);
  std::vector<int> each(kKeys);
  std::iota(each.begin(), each.end(), 0);
  EXPECT_EQ(won, each);
  EXPECT_EQ(map.Find(-1), kKeys * callers());
}

TEST_P(Concurrent, QueuesDeliverEachElementOnceAndInOrder) {
  struct Item {
    int source;
    int number;
    int check;
  };
  const int each = (one_node() ? 20'000 : 400) / callers();
  ASSERT_OK_AND_ASSIGN(auto queue, Queue<Item>::Create(team(), 7));
  ASSERT_OK_AND_ASSIGN(auto popped, Array<int64_t>::Create(team(), 1));
  std::vector<int> got = Gathered<int>([&](int caller, std::vector<int>& own) {
    Random random(caller);
    std::vector<int> latest(static_cast<size_t>(ranks()) * callers(), -1);
    for (int pushed = 0; popped.Load(0) < int64_t{each} * callers();) {
      std::vector<Item> items(std::min(random.Below(10), each - pushed));
      for (int i = pushed; Item & item : items) item = {caller, i, ~i}, ++i;
      pushed += static_cast<int>(queue.Push(random.Below(ranks()), items).value());
      const int from = random.Below(ranks());
      items.resize(random.Below(10));
      items.resize(queue.Pop(from, items).value());
      for (const Item& item : items) {
        EXPECT_EQ(item.check, ~item.number);
        EXPECT_LT(std::exchange(latest.at((from * callers()) + item.source), item.number),
                  item.number);
        own.push_back((item.source * each) + item.number);
      }
      popped.Accumulate(0, std::ssize(items));
    }
  });
  std::ranges::sort(got);
  std::vector<int> all(static_cast<size_t>(each) * callers());
  std::iota(all.begin(), all.end(), 0);
  EXPECT_EQ(got, all);
}

}  // namespace
}  // namespace garray::test

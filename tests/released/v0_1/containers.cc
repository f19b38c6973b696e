// Part of the record of release 0.1, commit a83b8e2. Never edit it to follow a change: see BUILD.
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "garray/garray.h"
#include "tests/released/v0_1/require.h"

namespace released {
namespace {

using garray::Op;
using Counts = garray::HashMap<std::string, int64_t>;
using Entries = garray::LocalEntries<std::string, int64_t>;

static_assert(std::is_same_v<Counts::key_type, std::string> &&
              std::is_same_v<Counts::mapped_type, int64_t> &&
              std::is_same_v<Counts::Key, std::string_view>);
static_assert(std::is_same_v<Counts::Value, int64_t> &&
              std::is_same_v<Counts::Options, garray::HashMapOptions>);
static_assert(std::forward_iterator<Entries::Iterator> &&
              std::is_same_v<Entries::Iterator::difference_type, std::ptrdiff_t> &&
              std::derived_from<Entries::Iterator::iterator_concept, std::forward_iterator_tag> &&
              std::derived_from<Entries::Iterator::iterator_category, std::input_iterator_tag>);

void OneKey(const garray::Team& team) {
  const garray::HashMapOptions usual;
  REQUIRE(usual.name.empty() && usual.capacity == 1024 && usual.string_bytes == 64);
  const garray::HashMapOptions in_order = {"counts", 100, 8};
  REQUIRE(in_order.capacity == 100 && in_order.string_bytes == 8);
  Counts map = Ok(Counts::Create(team, in_order));
  REQUIRE(map.team().size() == team.size() && map.name() == "counts");
  REQUIRE(map.max_entry_bytes() == garray::MaxMessageBytes(team) - 8);

  const std::string key = std::to_string(team.rank());
  REQUIRE(!map.Contains(key) && !map.Find(key));
  REQUIRE(Ok(map.Insert(key, 1)) && !Ok(map.Insert(key, 2)) && map.Find(key) == 1);
  REQUIRE(!Ok(map.InsertOrAssign(key, 3)) && Ok(map.CompareExchange(key, 3, 4)) == 3);
  Ok(map.Accumulate(key, 1));
  Ok(map.Accumulate(key, 2, Op::kProduct));
  Ok(map.Accumulate(key, 3, std::minus<>()));
  REQUIRE(Ok(map.FetchOp(key, 9, Op::kMax)) == 7 && Ok(map.FetchAdd(key, 1)) == 9);
  REQUIRE(map.Find(key) == 10 && Ok(map.Erase(key)) && !Ok(map.Erase(key)));
  Ok(map.Reserve(5000));
  Ok(map.Reserve(6000, 16));
  REQUIRE(map.capacity_per_rank() * team.size() >= 6000);
  Ok(map.Free());
}

void ListsOfKeys(const garray::Team& team) {
  Counts map = Ok(Counts::Create(team));
  const std::string own = std::to_string(team.rank());
  const std::vector<std::string> keys = {"a" + own, "b" + own};
  const std::vector<std::string_view> first = {keys[0]};
  const Numbers values = {2, 3};
  const auto insert = [&](Counts::Keys some, Counts::Values their) {
    Ok(map.CollectiveInsert(some, their));
  };
  insert(first, Numbers{50});
  Ok(map.CollectiveInsertOrAssign(keys, values));
  insert(first, Numbers{60});
  Ok(map.CollectiveAccumulate(keys, values));
  Ok(map.CollectiveAccumulate(keys, values, Op::kProduct));
  Ok(map.CollectiveAccumulate(keys, 1));
  Ok(map.CollectiveAccumulate(keys, 2, Op::kProduct));
  Ok(map.CollectiveAccumulate(keys, values, std::minus<>()));
  std::vector<std::optional<int64_t>> found(2);
  Ok(map.Find(keys, found));
  REQUIRE(found[0] == 16 && found[1] == 35);

  Ok(map.CollectiveErase(first));
  Ok(map.Compact());
  Ok(map.CollectiveFind(keys, found));
  REQUIRE(!found[0] && found[1] == 35 && Ok(map.CollectiveSize()) == team.size());
  const Entries entries = map.Local();
  int64_t count = 0;
  for (const auto& [key, value] : entries) {
    REQUIRE(key[0] == 'b' && value == 35 && map.Owner(key) == team.rank());
    ++count;
  }
  REQUIRE(count == entries.size() && Ok(team.AllReduce(count, Op::kSum)) == team.size());
  Entries::Iterator at;
  at = entries.begin();
  for (; at != entries.end(); --count) {
    const Entries::Iterator::value_type entry = *at++;
    const std::pair<std::string_view, int64_t> copy = entry;
    REQUIRE(entry.first[0] == 'b' && entry.second == 35 && copy.second == 35);
  }
  REQUIRE(count == 0);
  Ok(map.CollectiveEraseIf(
      [](std::string_view key, int64_t value) { return key == "b0" && value == 35; }));
  REQUIRE(Ok(map.CollectiveSize()) == team.size() - 1);
}

void OwnHash(const garray::Team& team) {
  using Names = garray::HashMap<double, std::string, std::hash<double>, std::equal_to<>>;
  Names map = Ok(Names::Create(team, {.name = "names", .capacity = 10, .string_bytes = 10}));
  if (team.rank() == 0) REQUIRE(Ok(map.Insert(0.0, "zero")));
  Ok(team.Sync());
  REQUIRE(map.Find(-0.0) == "zero");
  Ok(team.Sync());
}

void Queues(const garray::Team& team) {
  using Queue = garray::Queue<int64_t>;
  static_assert(std::is_same_v<Queue::value_type, int64_t> &&
                std::is_same_v<Queue::Options, garray::QueueOptions>);
  REQUIRE(Ok(Queue::Create(team, 1)).name().empty());
  Queue queue = Ok(Queue::Create(team, 3, {.name = "work"}));
  REQUIRE(queue.team().size() == team.size() && queue.name() == garray::QueueOptions{"work"}.name);
  const int rank = Next(team);
  REQUIRE(queue.Push(rank, 1) && Ok(queue.Push(rank, Numbers{2, 3, 4})) == 2 &&
          !queue.Push(rank, 5));
  REQUIRE(queue.capacity_per_rank() == 3 && queue.LocalSize(rank) == 3);
  Numbers popped(3);
  REQUIRE(queue.Pop(rank) == 1 && Ok(queue.Pop(rank, popped)) == 2 && !queue.Pop(rank));
  REQUIRE(popped[0] == 2 && popped[1] == 3);
  Ok(queue.Free());
}

}  // namespace

void UseContainers(const garray::Team& team) {
  OneKey(team);
  ListsOfKeys(team);
  OwnHash(team);
  Queues(team);
}

}  // namespace released

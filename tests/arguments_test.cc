// Arguments that a user would expect to work. Those that must not compile are in
// install/misuses.txt.
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "garray/garray.h"
#include "gtest/gtest.h"
#include "tests/mpi_test.h"
#include "tests/status_matchers.h"

namespace garray::test {
namespace {

class Arguments : public TeamTest {};
ON_ALL_NODE_LAYOUTS(Arguments);

TEST_P(Arguments, APairIsAKeyAValueAndAMessage) {
  using Arc = std::pair<int64_t, int64_t>;
  using Padded = std::pair<char, std::pair<double, int>>;
  ASSERT_OK_AND_ASSIGN(auto map, HashMap<Arc, Padded>::Create(team()));
  const Padded value = {'a', {0.5, rank()}};
  ASSERT_OK(map.CollectiveInsert({{rank(), next()}}, {value}));
  EXPECT_EQ(map.Find({previous(), rank()}), Padded('a', {0.5, previous()}));
  EXPECT_EQ(*map.CompareExchange({rank(), next()}, value, value), value);

  std::vector<Padded> received;
  ASSERT_OK(Exchange<Padded>(
      team(), [&](Outbox<Padded>& outbox) { outbox.Send(next(), value); },
      [&](int /*source*/, const Padded& message) { received.push_back(message); }));
  EXPECT_EQ(received, std::vector({Padded('a', {0.5, previous()})}));

  ASSERT_OK_AND_ASSIGN(auto queue, Queue<Arc>::Create(team(), 1));
  EXPECT_TRUE(queue.Push(rank(), Arc(1, 2)));
  EXPECT_EQ(queue.Pop(rank()), Arc(1, 2));

  ASSERT_OK_AND_ASSIGN(auto rounds, NeighborExchange<Arc>::Create(team(), std::vector{next()}));
  for (size_t i = 0; i < rounds.neighbors().size(); ++i) rounds.outbox(i).emplace_back(rank(), 7);
  ASSERT_OK(rounds.Round());
  for (size_t i = 0; i < rounds.neighbors().size(); ++i)
    EXPECT_EQ(rounds.inbox(i)[0], Arc(rounds.neighbors()[i], 7));
}

TEST_P(Arguments, OneValueServesAllKeysOfAFunction) {
  ASSERT_OK_AND_ASSIGN(auto counts, HashMap<int, int64_t>::Create(team()));
  ASSERT_OK(counts.CollectiveAccumulate(std::vector{4, 5, 4}, 1, std::plus()));
  EXPECT_EQ(counts.Find(4), 2 * ranks());

  ASSERT_OK_AND_ASSIGN(auto texts, HashMap<int, std::string>::Create(team()));
  const auto append = [](std::string_view held, std::string_view more) {
    return std::string(held).append(more);
  };
  ASSERT_OK(texts.CollectiveAccumulate({4, 4}, "x", append));
  ASSERT_OK(texts.CollectiveAccumulate({4}, std::string("x"), append));
  EXPECT_EQ(texts.Find(4), std::string(3 * static_cast<size_t>(ranks()), 'x'));
}

TEST_P(Arguments, AListIsWhateverASpanTakes) {
  struct Convertible {
    // NOLINTNEXTLINE(google-explicit-constructor)
    operator std::span<const int64_t>() const { return indices; }
    std::vector<int64_t> indices = {1, 2};
  };
  ASSERT_OK_AND_ASSIGN(auto array, Array<int>::Create(team(), 3, {.fill = 5}));
  std::array<int64_t, 2> indices = {0, 2};
  std::vector<int> seen(2);
  const auto gathered = [&](const absl::Status& status) {
    return status.ok() && std::exchange(seen[1], 0) == 5;
  };
  EXPECT_TRUE(gathered(array.Gather(indices, seen)));
  EXPECT_TRUE(gathered(array.Gather(std::span(indices), std::span(seen))));
  EXPECT_TRUE(gathered(array.Gather({indices.data(), 2}, {seen.begin(), seen.end()})));
  EXPECT_TRUE(gathered(array.Gather({{0, 1}}, seen)));
  EXPECT_TRUE(gathered(array.Gather(Array<int>::Indices(indices), seen)));
  EXPECT_TRUE(gathered(array.Gather(Convertible(), seen)));
  ASSERT_OK(array.CollectiveGather({}, {}));

  struct View {
    int* begin() const { return items.data(); }
    int* end() const { return items.data() + items.size(); }
    operator std::span<int>() const { return items; }  // NOLINT(google-explicit-constructor)
    std::span<int> items;
  };
  EXPECT_TRUE(gathered(array.Gather(indices, View{seen})));
}

// NOLINTBEGIN(*-avoid-c-arrays)
TEST_P(Arguments, ABuiltInArrayOfBoolsIsAListAndNotOneTrue) {
  const int64_t keys[] = {0, 1};
  const bool values[] = {false, true};
  ASSERT_OK_AND_ASSIGN(auto flags, Array<bool>::Create(team(), 2));
  ASSERT_OK(flags.ScatterAccumulate(keys, values, Op::kReplace));
  EXPECT_FALSE(flags.Load(0));
  ASSERT_OK(flags.CollectiveScatterAccumulate(keys, values, Op::kReplace));
  EXPECT_FALSE(flags.Get(0));
  EXPECT_TRUE(flags.Get(1));
  ASSERT_OK_AND_ASSIGN(auto map, HashMap<int64_t, bool>::Create(team()));
  ASSERT_OK(map.CollectiveAccumulate(keys, values, std::logical_or()));
  EXPECT_EQ(map.Find(0), false);
  EXPECT_EQ(map.Find(1), true);
}

TEST_P(Arguments, APointerAndACountMeanTheSameToBothFaces) {
  ASSERT_OK_AND_ASSIGN(auto typed, Array<int>::Create(team(), 2, {.fill = 5}));
  int seen[4] = {};
  ASSERT_OK(AnyArray(typed).Get({0, 2}, {seen, 2}));
  EXPECT_EQ(seen[1], 5);
}
// NOLINTEND(*-avoid-c-arrays)

}  // namespace
}  // namespace garray::test

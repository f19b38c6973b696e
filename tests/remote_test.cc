// RemoteFunction and MapFunction.
#include <cstdint>
#include <functional>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/garray.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

class RemoteCalls : public TeamTest {
  TeamOptions Options() const override {
    return {.ranks_per_node = ranks_per_node(), .buffer_bytes = 1 << 20};
  }
};
ON_ALL_NODE_LAYOUTS(RemoteCalls);

TEST_P(RemoteCalls, RunOnTheRankThatIsNamed) {
  using Join = RemoteFunction<std::string(std::string, std::pair<int, char>, std::string)>;
  ASSERT_OK_AND_ASSIGN(const Join join,
                       Join::Create(team(), [&](std::string_view a, auto fill, std::string_view b) {
                         return std::string(a).append(fill.first + rank(), fill.second).append(b);
                       }));
  ASSERT_OK_AND_ASSIGN(const auto who,
                       RemoteFunction<int()>::Create(team(), [&] { return rank(); }));
  const std::string long_text(100'000, 'x');
  for (int to = 0; to < ranks(); ++to) {
    EXPECT_EQ(who.Call(to).value(), to);
    EXPECT_EQ(join.Call(to, "", {0, '-'}, std::string("a\0", 2)).value(),
              std::string(to, '-') + std::string("a\0", 2));
    EXPECT_TRUE(join.Call(to, long_text, {1, '-'}, long_text).value() ==
                std::string(long_text).append(1 + to, '-').append(long_text));
  }
  ASSERT_OK(team().Sync());
}

TEST_P(RemoteCalls, KeepTheirOrderInEveryForm) {
  constexpr int kEach = 6000;
  std::vector<int> seen(ranks());
  using Count = RemoteFunction<bool(int, int)>;
  ASSERT_OK_AND_ASSIGN(const Count count, Count::Create(team(), [&](int from, int number) {
                         return number == seen[from]++;
                       }));
  std::vector<Count::Reply> with_request(kEach);
  std::vector<Count::Reply> listed(kEach);
  Count::Reply loose;
  std::vector<int> numbers(kEach);
  std::iota(numbers.begin(), numbers.end(), kEach);
  Request request;
  for (int i = 0; i < kEach; ++i) count.CallAsync(0, rank(), i, &with_request[i], &request);
  ASSERT_OK(count.CallEach(std::vector(kEach, 0), std::vector(kEach, rank()), numbers, listed));
  EXPECT_TRUE(request.Test());
  count.CallAsync(0, rank(), 2 * kEach, &loose);
  ASSERT_OK(team().Sync());
  EXPECT_TRUE(loose.value());
  EXPECT_TRUE(with_request == std::vector<Count::Reply>(kEach, true));
  EXPECT_TRUE(listed == with_request);
}

TEST_P(RemoteCalls, BringErrorsBack) {
  using Try = RemoteFunction<std::string(int)>;
  std::optional<Try> self;
  const auto function = [&](int what) -> Try::Reply {
    if (what == 0) return absl::NotFoundError("no such thing");
    if (what == 1) throw std::runtime_error("oops");
    if (what == 2) return std::string(300'000, 'x');
    if (what == 3) return self->Call(0, 5);  // NOLINT(bugprone-unchecked-optional-access)
    if (what == 4) return team().Sync();
    return "fine";
  };
  ASSERT_OK_AND_ASSIGN(Try made, Try::Create(team(), function, {.name = "try"}));
  const Try& attempt = self.emplace(std::move(made));
  ASSERT_OK(team().Sync());
  EXPECT_ERROR(attempt.Call(next(), 0), kNotFound,
               "function \"try\": no such thing (rank " + std::to_string(next()));
  EXPECT_ERROR(attempt.Call(next(), 1), kInternal, "oops");
  EXPECT_ERROR(attempt.Call(next(), 2), kInvalidArgument, "300000 bytes, over the limit of 262144");
  EXPECT_ERROR(attempt.Call(next(), 3), kFailedPrecondition, "waits for another rank");
  EXPECT_ERROR(attempt.Call(next(), 4), kFailedPrecondition, "waits for another rank");
  EXPECT_ERROR(attempt.Call(ranks(), 5), kOutOfRange, "outside a team");
  std::vector<Try::Reply> replies(3);
  const std::vector to(3, next());
  EXPECT_ERROR(attempt.CallEach(to, {5, 0, 5}, replies), kNotFound, "no such thing");
  EXPECT_EQ(replies[2].value(), "fine");
  EXPECT_ERROR(attempt.CallEach(to, {5}, replies), kInvalidArgument, "3 calls include one of 1");
  ASSERT_OK(team().Sync());
}

TEST_P(RemoteCalls, FailOnceTheirTargetHasDestroyedTheFunction) {
  std::optional ping = RemoteFunction<void()>::Create(team(), [] {}).value();
  if (rank() != 0) ping.reset();
  ASSERT_OK(team().Sync());
  if (ping && ranks() > 1) EXPECT_ERROR(ping->Call(1), kFailedPrecondition, "has destroyed it");
  if (ping) ASSERT_OK(ping->Call(0));
}

TEST_P(RemoteCalls, NeedTheSameSignatureOnAllRanks) {
  if (ranks() == 1) GTEST_SKIP();
  const auto same = [](auto x) { return x; };
  EXPECT_ERROR(rank() == 0 ? RemoteFunction<int(int)>::Create(team(), same).status()
                           : RemoteFunction<float(float)>::Create(team(), same).status(),
               kInvalidArgument, "float");
}

TEST_P(RemoteCalls, WorkOnASubTeamAndMayUseTheirRanksPartOfAMap) {
  ASSERT_OK_AND_ASSIGN(const Team half, team().Split(rank() % 2));
  ASSERT_OK_AND_ASSIGN(auto map, HashMap<int, int>::Create(half));
  ASSERT_OK_AND_ASSIGN(const auto add, RemoteFunction<int(int)>::Create(
                                           half, [&](int key) { return map.FetchAdd(key, 1); }));
  for (int key = 0; key < 50; ++key) {
    ASSERT_OK(add.Call(map.Owner(key), key));
    ASSERT_OK(map.Accumulate(key, 1, std::plus()));  // Across nodes it leases the key.
  }
  ASSERT_OK(half.Sync());
  for (const auto& [key, value] : map.Local()) EXPECT_EQ(value, 2 * half.size());
}

TEST_P(RemoteCalls, OnAKeyAreAtomicBesideAllOtherWrites) {
  using Map = HashMap<int, int64_t>;
  constexpr int kKeys = 3;
  const int rounds = one_node() ? 3000 : 150;
  ASSERT_OK_AND_ASSIGN(Map map, Map::Create(team()));
  using Add = MapFunction<Map, int(int64_t)>;
  ASSERT_OK_AND_ASSIGN(
      const Add add, Add::Create(map, [&](int /*key*/, std::optional<int64_t>& held, int64_t more) {
        held = held.value_or(0) + more;
        return rank();
      }));
  std::vector<Add::Reply> replies(rounds);
  std::vector<Add::Reply> listed(kKeys);
  for (int i = 0; i < rounds; ++i) {
    add.CallAsync(i % kKeys, 1, &replies[i]);
    ASSERT_OK(map.Accumulate((i + 1) % kKeys, 1));
    ASSERT_OK(map.Accumulate((i + 2) % kKeys, 1, std::plus()));
    EXPECT_EQ(add.Call(i % kKeys, 1).value(), map.Owner(i % kKeys));
  }
  ASSERT_OK(add.CallEach({0, 1, 2}, {5, 5, 5}, listed));
  ASSERT_OK(team().Sync());
  for (int key = 0; key < kKeys; ++key)
    EXPECT_EQ(map.Find(key), ((4 * rounds / kKeys) + 5) * ranks());
  ASSERT_OK(team().Sync());
}

TEST_P(RemoteCalls, AreAnsweredByARankThatPollsItsOwnElement) {
  ASSERT_OK_AND_ASSIGN(auto arrived, Array<int>::Create(team(), 1));
  ASSERT_OK_AND_ASSIGN(const auto ping, RemoteFunction<void()>::Create(team(), [] {}));
  ASSERT_OK(ping.Call(0));
  arrived.Accumulate(0, 1);
  while (rank() == 0 && arrived.Load(0) < ranks()) {
  }
  ASSERT_OK(team().Sync());
}

// On the rma transport, so many puts force a flush, at times while the map's lock is held.
TEST_P(RemoteCalls, OnAKeyMayBeInFlightDuringAnyOtherCall) {
  using Map = HashMap<int, int>;
  ASSERT_OK_AND_ASSIGN(Map map, Map::Create(team(), {}, [](int key) { return key; }));
  ASSERT_OK_AND_ASSIGN(auto array, Array<int>::Create(team(), int64_t{100} * ranks()));
  using Count = MapFunction<Map, void()>;
  ASSERT_OK_AND_ASSIGN(const Count count,
                       Count::Create(map, [](int /*key*/, std::optional<int>& held) {
                         held = held.value_or(0) + 1;
                       }));
  std::vector<absl::Status> replies(200);
  for (absl::Status& reply : replies) {
    for (int i = 0; i < 73; ++i) array.AccumulateAsync((100 * next()) + i, 1);
    count.CallAsync(next(), &reply);
    EXPECT_LE(map.Find(next()).value_or(0), 200);
  }
  ASSERT_OK(team().Sync());
  EXPECT_EQ(map.Find(next()), 200);
  ASSERT_OK(team().Sync());
}

TEST_P(RemoteCalls, OnAKeyInsertEraseOrChangeNothing) {
  using Map = HashMap<std::string, std::string>;
  ASSERT_OK_AND_ASSIGN(Map map, Map::Create(team(), {.capacity = 100, .string_bytes = 0}));
  using Resize = MapFunction<Map, void(int)>;
  const auto function = [](std::string_view /*key*/, std::optional<std::string>& value, int size) {
    value = size > 0 ? std::optional(std::string(size, 'v')) : std::nullopt;
    if (size == 13) throw std::runtime_error("unlucky");
    return size == 12 ? absl::AbortedError("no") : absl::OkStatus();
  };
  ASSERT_OK_AND_ASSIGN(const Resize resize, Resize::Create(map, function));
  const std::string key = "key" + std::to_string(rank());
  ASSERT_OK(resize.Call(key, 2));
  EXPECT_ERROR(resize.Call(key, 12), kAborted, "no");
  EXPECT_ERROR(resize.Call(key, 13), kInternal, "unlucky");
  EXPECT_ERROR(resize.Call(key, 100'000), kResourceExhausted, "no room for the strings");
  EXPECT_ERROR(resize.Call(key, 300'000), kInvalidArgument, "over the limit");
  EXPECT_EQ(map.Find(key), "vv");
  ASSERT_OK(resize.Call(key, 0));
  EXPECT_FALSE(map.Contains(key));
  ASSERT_OK(map.Free());
  EXPECT_ERROR(resize.Call(key, 1), kFailedPrecondition, "freed");
  ASSERT_OK(team().Sync());
}

}  // namespace

}  // namespace garray::test

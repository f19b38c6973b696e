#include "garray/exchange/neighbor_exchange.h"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <thread>
#include <vector>

#include "tests/model.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

class Rounds : public TeamTest {
 protected:
  std::vector<int> Everyone() const {
    std::vector<int> all(ranks());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
};
INSTANTIATE_TEST_SUITE_P(AnyNodes, Rounds, testing::Values(0));  // It is all messages.

TEST_P(Rounds, CarryMessagesOfAnySizeAndCombineInRankOrder) {
  const auto messages = [](int round, int from, int to) {
    std::vector<int64_t> sent((round + from + to) % 3 == 0 ? 0
                                                           : (round % 10 == 4 ? 100'000 : round));
    std::iota(sent.begin(), sent.end(), (round * 100) + (from * 10) + to);
    return sent;
  };
  struct Digits {
    int64_t value;
    int64_t scale;
  };
  const auto append = [](Digits a, Digits b) {
    return Digits{(a.value * b.scale) + b.value, a.scale * b.scale};
  };
  int64_t in_order = 0;
  for (int r = 0; r < ranks(); ++r) in_order = (10 * in_order) + r + 1;

  Random delays(rank());
  for (const std::vector<int>& named : {Everyone(), {next()}, {0}, {}}) {
    ASSERT_OK_AND_ASSIGN(auto exchange, NeighborExchange<int64_t>::Create(team(), named));
    const std::span<const int> neighbors = exchange.neighbors();
    for (int round = 0; round < 30; ++round) {
      if (delays.Below(4) == 0) std::this_thread::sleep_for(std::chrono::microseconds(300));
      for (size_t i = 0; i < neighbors.size(); ++i)
        exchange.outbox(i) = messages(round, rank(), neighbors[i]);
      if (round % 3 == 0) {
        ASSERT_OK(exchange.Round());
      } else {
        EXPECT_EQ(exchange.CollectiveRound(Digits{rank() + 1, 10}, append).value().value, in_order);
      }
      for (size_t i = 0; i < neighbors.size(); ++i) {
        EXPECT_TRUE(std::ranges::equal(exchange.inbox(i), messages(round, neighbors[i], rank())));
        EXPECT_TRUE(exchange.outbox(i).empty());
      }
    }
  }
}

TEST_P(Rounds, RanksAreNeighborsIfEitherNamesTheOther) {
  ASSERT_OK_AND_ASSIGN(auto exchange, NeighborExchange<char>::Create(team(), std::vector{0}));
  std::vector<int> expected = rank() == 0 ? Everyone() : std::vector{0};
  std::erase(expected, rank());
  EXPECT_TRUE(std::ranges::equal(exchange.neighbors(), expected));
  EXPECT_ERROR(NeighborExchange<char>::Create(team(), std::vector{rank() == last() ? ranks() : 0}),
               kOutOfRange, "");
}

TEST_P(Rounds, ANeighborThatLeavesFailsTheRound) {
  ASSERT_OK_AND_ASSIGN(auto exchange, NeighborExchange<int>::Create(team(), Everyone()));
  ASSERT_OK(exchange.Round());
  if (rank() == 0) return;
  EXPECT_ERROR(exchange.CollectiveRound(1, std::plus<>()), kFailedPrecondition, "NeighborExchange");
  EXPECT_ERROR(exchange.Round(), kFailedPrecondition, "NeighborExchange");
}

TEST_P(Rounds, DifferentKindsOfRoundAreAnError) {
  if (ranks() == 1) return;
  ASSERT_OK_AND_ASSIGN(auto exchange, NeighborExchange<int>::Create(team(), Everyone()));
  EXPECT_ERROR(rank() == 0 ? exchange.Round() : exchange.CollectiveRound(1, std::plus<>()).status(),
               kFailedPrecondition, "NeighborExchange");
}

}  // namespace
}  // namespace garray::test

// Exchanges whose handlers send, packets, and routing by node.
#include <mpi.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <set>
#include <span>
#include <stdexcept>
#include <vector>

#include "garray/garray.h"
#include "garray/team/internal/members.h"
#include "garray/team/internal/team_state.h"
#include "tests/model.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

std::set<int> sent_to;

}  // namespace
}  // namespace garray::test

// NOLINTNEXTLINE(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
int MPI_Issend(const void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
               MPI_Request* request) {
  garray::test::sent_to.insert(rank);
  return PMPI_Issend(buffer, count, type, rank, tag, comm, request);
}

namespace garray::test {
namespace {

class Relays : public TeamTest {
 protected:
  TeamOptions Options() const override {
    return {.ranks_per_node = ranks_per_node(), .buffer_bytes = 256 << 10};
  }
  int64_t Total(int64_t own) const { return team().AllReduce(own, Op::kSum).value(); }
};
ON_DIRECT_AND_ROUTED_LAYOUTS(Relays);

TEST_P(Relays, EndOnlyWhenATreeOfMessagesHasRunOut) {
  for (const int depth : {0, 1, 15}) {
    Random random(rank());
    int64_t handled = 0;
    ASSERT_OK(Exchange<int>(
        team(), [&](Outbox<int>& outbox) { outbox.Send(next(), depth); },
        [&](int /*source*/, int left, Outbox<int>& outbox) {
          ++handled;
          for (int i = 0; left > 0 && i < 2; ++i) outbox.Send(random.Below(ranks()), left - 1);
        }));
    EXPECT_EQ(Total(handled), ranks() * ((2 << depth) - 1));
  }
}

// At any time the one message is all that there is.
TEST_P(Relays, CarryALoneTokenFar) {
  int64_t handled = 0;
  ASSERT_OK(Exchange<int>(
      team(),
      [&](Outbox<int>& outbox) {
        if (rank() == last()) outbox.Send(0, 500);
      },
      [&](int /*source*/, int left, Outbox<int>& outbox) {
        ++handled;
        if (left > 1) outbox.Send((rank() + left) % ranks(), left - 1);
      }));
  EXPECT_EQ(Total(handled), 500);
}

TEST_P(Relays, KeepTheOrderOfProducersAndHandlersAndOfLongMessages) {
  struct Head {
    int64_t number;
    int hops;
  };
  using Message = Packet<Head, int64_t>;
  std::vector<int64_t> sent(ranks());
  std::vector<int64_t> received(ranks());
  const std::vector<int64_t> ones(5000, 1);
  Random random(rank());
  bool right = true;
  const auto send = [&](Outbox<Message>& outbox, int hops) {
    const int to = random.Below(ranks());
    const int64_t number = sent[to]++;
    outbox.Send(to, {{number, hops}, std::span(ones).first(number % 300 == 7 ? 5000 : number % 4)});
  };
  // A handler may run inside a producer's Send, so those messages have no number.
  ASSERT_OK(Exchange<Message>(
      team(),
      [&](Outbox<Message>& outbox) {
        for (int i = 0; i < 5000; ++i) outbox.Send(i % ranks(), {{-1, 3}, {}});
      },
      [&](int source, const Message& message, Outbox<Message>& outbox) {
        if (const int64_t number = message.head.number; number >= 0) {
          right &= number == received[source]++;
          right &= std::reduce(message.values.begin(), message.values.end()) ==
                   (number % 300 == 7 ? 5000 : number % 4);
        }
        if (message.head.hops > 0) send(outbox, message.head.hops - 1);
      }));
  EXPECT_TRUE(right);
  EXPECT_EQ(Total(std::reduce(received.begin(), received.end())), 15'000 * ranks());
}

TEST_P(Relays, AlignTheValuesOfAPacket) {
  const auto check = [&]<class Value>(const std::vector<Value>& values) {
    int handled = 0;
    ASSERT_OK((Exchange<Packet<char, Value>>(
        team(),
        [&](auto& outbox) {
          for (size_t n = 0; n <= values.size(); ++n)
            outbox.Send(last(), {'h', {values.data(), n}});
        },
        [&](int /*source*/, const auto& packet) {
          EXPECT_EQ(reinterpret_cast<uintptr_t>(packet.values.data()) % alignof(Value), 0U);
          EXPECT_EQ(packet.head, 'h');
          EXPECT_TRUE(
              std::ranges::equal(packet.values, std::span(values).first(packet.values.size())));
          ++handled;
        })));
    EXPECT_EQ(Total(handled), 4 * ranks());
  };
  check(std::vector<char>{1, 2, 3});
  check(std::vector<int16_t>{1, 2, 3});
  check(std::vector<double>{1, 2, 3});
  check(std::vector<__int128_t>{1, 2, 3});
}

TEST_P(Relays, AFloodPastTheLimitFailsOnAllRanks) {
  const auto start = [&](Outbox<int64_t>& outbox) { outbox.Send(next(), 0); };
  const auto double_for_ever = [&](int /*source*/, int64_t n, Outbox<int64_t>& outbox) {
    outbox.Send(0, n);
    outbox.Send(next(), n);
  };
  EXPECT_ERROR(Exchange<int64_t>(team(), start, double_for_ever, {.queue_bytes = 1 << 20}),
               kResourceExhausted, "raise ExchangeOptions::queue_bytes");
  EXPECT_ERROR(Exchange<int64_t>(team(), start, double_for_ever, {.queue_bytes = -1}),
               kInvalidArgument, "negative");
}

TEST_P(Relays, AProducerWaitsInsteadOfQueueing) {
  int64_t handled = 0;
  ASSERT_OK(Exchange<int64_t>(
      team(),
      [&](Outbox<int64_t>& outbox) {
        for (int i = 0; i < 1'000'000; ++i) outbox.Send(0, 0);
      },
      [&](int /*source*/, int64_t /*message*/, Outbox<int64_t>& /*outbox*/) { ++handled; },
      {.queue_bytes = 0}));
  EXPECT_EQ(Total(handled), 1'000'000 * ranks());
}

TEST_P(Relays, OneRanksMistakeStopsTheOthersEndlessWork) {
  const auto run = [&](auto mistake) {
    return Exchange<int>(
        team(), [&](Outbox<int>& outbox) { outbox.Send(rank(), 0); },
        [&](int /*source*/, int n, Outbox<int>& outbox) {
          if (rank() == last() && n == 100) mistake(outbox);
          outbox.Send(rank(), n + 1);
        });
  };
  EXPECT_ERROR(run([](auto&) { throw std::runtime_error("oops"); }), kInternal, "oops");
  EXPECT_ERROR(run([](auto& outbox) { outbox.Send(-1, 0); }), kOutOfRange, "rank -1");
}

TEST_P(Relays, BothKindsOfHandlerInOneExchangeAreAnError) {
  if (ranks() == 1) GTEST_SKIP();
  const auto nothing = [](Outbox<int>& /*outbox*/) {};
  EXPECT_ERROR(rank() == 0 ? Exchange<int>(team(), nothing, [](int, int) {})
                           : Exchange<int>(team(), nothing, [](int, int, Outbox<int>&) {}),
               kInvalidArgument, "handlers that send");
}

TEST_P(Relays, ARoutedRankSendsToOneRankOfEachOtherNode) {
  if (!internal::StateOf(team()).topology().routes()) GTEST_SKIP();
  ASSERT_OK_AND_ASSIGN(auto array, Array<int64_t>::Create(team(), ranks()));
  std::vector<int64_t> all(ranks());
  std::iota(all.begin(), all.end(), 0);
  std::vector<int64_t> found(ranks());
  sent_to.clear();
  ASSERT_OK(array.CollectiveScatterAccumulate(all, all));
  ASSERT_OK(array.CollectiveGather(all, found));
  EXPECT_EQ(found.back(), int64_t{last()} * ranks());
  std::erase_if(sent_to, [&](int to) { return std::ranges::count(team().node_ranks(), to) > 0; });
  EXPECT_EQ(std::ssize(sent_to), last() / ranks_per_node());
}

}  // namespace

}  // namespace garray::test

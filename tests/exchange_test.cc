#include "garray/exchange/exchange.h"

#include <mpi.h>

#include <chrono>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "garray/array/array.h"
#include "garray/sync/lock_array.h"
#include "garray/sync/neighbor_sync.h"
#include "tests/model.h"
#include "tests/mpi_test.h"

namespace {

int64_t tests_per_answer = 1;

}  // namespace

// Lets a test make a rank slow to notice that its requests are complete.
int MPI_Test(MPI_Request* request, int* flag, MPI_Status* status) {  // NOLINT(*-identifier-naming)
  static int64_t tests = 0;
  *flag = 0;
  return ++tests % tests_per_answer == 0 ? PMPI_Test(request, flag, status) : MPI_SUCCESS;
}

namespace garray::test {
namespace {

class Exchanges : public TeamTest {
  TeamOptions Options() const override {
    return {.ranks_per_node = ranks_per_node(), .buffer_bytes = 1 << 20};
  }
};
ON_DIRECT_AND_ROUTED_LAYOUTS(Exchanges);

TEST_P(Exchanges, BackToBackPhasesKeepOrderAndDoNotLeak) {
  struct Message {
    int phase;
    int64_t number;
  };
  Random delays(rank());
  const auto dawdle = [&](int one_in) {
    if (delays.Below(one_in) == 0) std::this_thread::sleep_for(std::chrono::microseconds(300));
  };
  // Often none, and in every third phase all to rank 0.
  const auto count = [](int phase, int from, int to) {
    return (phase % 3 == 0 && to != 0) ? 0 : ((phase + (2 * from) + to) % 4) * 3001;
  };
  for (int phase = 0; phase < 30; ++phase) {
    std::vector<int64_t> received(ranks());
    bool in_order = true;
    dawdle(2);
    ASSERT_OK(Exchange<Message>(
        team(),
        [&](Outbox<Message>& outbox) {
          for (int to = 0; to < ranks(); ++to) {
            for (int64_t i = 0; i < count(phase, rank(), to); ++i) outbox.Send(to, {phase, i});
            dawdle(3);
          }
        },
        [&](int source, const Message& message) {
          in_order &= message.phase == phase && message.number == received[source]++;
          dawdle(5000);
        }));
    EXPECT_TRUE(in_order);
    for (int from = 0; from < ranks(); ++from)
      EXPECT_EQ(received[from], count(phase, from, rank()));
  }
}

TEST_P(Exchanges, CarryStringsOfAnyLengthUpToTheLimit) {
  EXPECT_EQ(MaxMessageBytes(team()), 1 << 18);
  const std::vector<std::string> texts = {"",  std::string("a\0b", 3),    std::string(70000, 'x'),
                                          "z", std::string(1 << 18, 'y'), ""};
  std::vector<std::vector<std::string>> received(ranks());
  ASSERT_OK(Exchange<std::string_view>(
      team(),
      [&](auto& outbox) {
        for (const std::string& text : texts) {
          for (int to = 0; to < ranks(); ++to) outbox.Send(to, text);
        }
      },
      [&](int source, std::string_view text) { received[source].emplace_back(text); }));
  EXPECT_TRUE(received == std::vector(ranks(), texts));
}

TEST_P(Exchanges, OneRanksMistakeFailsAllAndLosesNoOtherMessage) {
  using Box = Outbox<std::string_view>;
  const auto run = [&](auto mistake) {
    int received = 0;
    absl::Status status = Exchange<std::string_view>(
        team(),
        [&](Box& outbox) -> absl::Status {
          for (int i = 0; i < 50000; ++i) outbox.Send(next(), "hello");
          return rank() == last() ? mistake(outbox) : absl::OkStatus();
        },
        [&](int /*source*/, std::string_view /*text*/) { ++received; });
    EXPECT_EQ(received, 50000);
    return status;
  };
  const auto send = [](int to, const std::string& text) {
    return [=](Box& outbox) {
      outbox.Send(to, text);
      return absl::OkStatus();
    };
  };
  EXPECT_ERROR(run(send(0, std::string((1 << 18) + 1, 'x'))), kInvalidArgument,
               "262145 bytes is over the limit of 262144");
  EXPECT_ERROR(run(send(ranks(), "x")), kOutOfRange, "outside a team");
  EXPECT_ERROR(run([](Box&) { return absl::DataLossError("bad line"); }), kDataLoss, "bad line");
  EXPECT_ERROR(run([](Box&) -> absl::Status { throw std::runtime_error("oops"); }), kInternal,
               "oops");
  EXPECT_ERROR(run([&](Box&) { return team().Sync(); }), kFailedPrecondition, "inside an exchange");
}

TEST_P(Exchanges, ProducerMayWaitForALock) {
  ASSERT_OK_AND_ASSIGN(auto locks, LockArray::Create(team(), 1));
  int64_t received = 0;
  ASSERT_OK(Exchange<int64_t>(
      team(),
      [&](Outbox<int64_t>& outbox) -> absl::Status {
        GARRAY_ASSIGN_OR_RETURN(const LockGuard guard, locks.Guard(0));
        for (int i = 0; i < 200000; ++i) outbox.Send(next(), 1);
        return absl::OkStatus();
      },
      [&](int /*source*/, int64_t one) { received += one; }));
  EXPECT_EQ(received, 200000);
}

TEST_P(Exchanges, RefusedCloseLeavesEverythingOpen) {
  ASSERT_OK_AND_ASSIGN(const Team child, team().Split(0));
  ASSERT_OK_AND_ASSIGN(auto ring, NeighborSync::Create(team(), std::vector{next()}));
  for (const Team& exchanging : {team(), child}) {
    ASSERT_OK(Exchange<int>(
        exchanging,
        [&](Outbox<int>& /*outbox*/) {
          EXPECT_ERROR(team().Close(), kFailedPrecondition, "inside an exchange");
        },
        [](int /*source*/, int /*message*/) {}));
    ASSERT_OK(child.Sync());
    ASSERT_OK(ring.Sync());
  }
}

TEST_P(Exchanges, HandlersMistakeFailsAll) {
  Outbox<int>* captured = nullptr;
  const auto produce = [&](Outbox<int>& outbox) {
    captured = &outbox;
    outbox.Send(last(), 1);
  };
  EXPECT_ERROR(Exchange<int>(team(), produce, [](int, int) { throw std::runtime_error("oops"); }),
               kInternal, "oops");
  EXPECT_ERROR(Exchange<int>(team(), produce, [](int, int) { return absl::DataLossError("odd"); }),
               kDataLoss, "odd");
  EXPECT_ERROR(Exchange<int>(team(), produce, [&](int source, int) { captured->Send(source, 2); }),
               kFailedPrecondition, "a handler sent a message");
}

using Inquiries = TeamTest;
ON_ALL_NODE_LAYOUTS(Inquiries);

// A collective gather has no agreement between its questions and its answers, so a rank may get the
// answers while it still waits for the questions.
TEST_P(Inquiries, AnswersAreNeverTakenForQuestions) {
  constexpr int64_t kValue = int64_t{1} << 50;
  ASSERT_OK_AND_ASSIGN(const auto array, Array<int64_t>::Create(team(), ranks(), {.fill = kValue}));
  const std::vector<int64_t> indices = {next(), previous()};
  for (int round = 0; round < 20; ++round) {
    std::vector<int64_t> values(2);
    tests_per_answer = rank() == 0 ? 300 : 1;
    const absl::Status status = array.CollectiveGather(indices, values);
    tests_per_answer = 1;
    ASSERT_OK(status);
    ASSERT_EQ(values, std::vector(2, kValue));
  }
}

}  // namespace
}  // namespace garray::test

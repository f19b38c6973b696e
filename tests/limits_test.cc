// Collectives in which the last rank alone is at a limit of its process.
#include <sys/resource.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "garray/garray.h"
#include "tests/limits.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

constexpr int64_t kMiB = 1 << 20;

class Limits : public TeamTest {
 protected:
  bool last_shares_memory() const {
    return team().AllReduce(rank() == last() && team().node_ranks().size() > 1, Op::kOr).value();
  }
};
ON_ALL_NODE_LAYOUTS(Limits);

TEST_P(Limits, FileSizeIsAStatusAndNoSignal) {
  const bool leads = team().node_ranks().front() == rank();
  const bool shared = team().AllReduce(team().node_ranks().size() > 1, Op::kOr).value();
  if (!shared) GTEST_SKIP();
  const ScopedLimit limit(leads && team().node_ranks().size() > 1, RLIMIT_FSIZE, kMiB);
  EXPECT_ERROR(Array<char>::Create(team(), 4 * kMiB * ranks()), kResourceExhausted, "`ulimit -f`");
  EXPECT_ERROR((HashMap<int, int>::Create(team(), {.capacity = kMiB * ranks()})),
               kResourceExhausted, "`ulimit -f`");
  ASSERT_OK(Array<char>::Create(team(), 1000));
}

TEST_P(Limits, NoDescriptorIsAStatus) {
  if (!last_shares_memory()) GTEST_SKIP();
  ASSERT_OK(Array<char>::Create(team(), kMiB));  // MPI opens its connections.
  const FilledDescriptors filled;
  EXPECT_ERROR(Under(team(), RLIMIT_NOFILE, filled.count(),
                     [&] { return Array<char>::Create(team(), kMiB); }),
               kResourceExhausted, "`ulimit -n`");
  ASSERT_OK(Array<char>::Create(team(), kMiB));
}

TEST_P(Limits, NoMemoryIsAStatus) {
  if (kSanitized) GTEST_SKIP() << "a sanitizer ends the process when it cannot allocate";
  const auto expect_short = [&](auto call) {
    ASSERT_OK(team().Sync());
    EXPECT_ERROR(Under(team(), RLIMIT_AS, AddressSpaceInUse() + (16 * kMiB), call),
                 kResourceExhausted, "");
    ASSERT_OK(call());
  };
  const int64_t size = 100 * kMiB * ranks();
  expect_short([&] { return Array<char>::Create(team(), size); });
  expect_short([&] { return team().CheckMemory("a table", 100 * kMiB); });
  const std::vector<char> own(rank() == 0 ? 100 * kMiB : 0);
  expect_short([&] { return team().AllGather(own); });
  expect_short([&] {
    return Exchange<int>(
        team(), [&](Outbox<int>& outbox) { outbox.Send(next(), 1); },
        [&](int /*source*/, int fill) {
          EXPECT_EQ(std::vector<char>(100 * kMiB, static_cast<char>(fill)).back(), 1);
        });
  });
}

class LongMessages : public Limits {
  TeamOptions Options() const override {
    return {.ranks_per_node = ranks_per_node(), .buffer_bytes = 400 * kMiB};
  }
};
ON_ALL_NODE_LAYOUTS(LongMessages);

TEST_P(LongMessages, ThatTheReceiverCannotHoldAreAStatus) {
  if (kSanitized || ranks() == 1) GTEST_SKIP();
  const std::string text(rank() == 0 ? 100 * kMiB : 0, 'x');
  const auto exchange = [&] {
    return Exchange<std::string_view>(
        team(), [&](Outbox<std::string_view>& outbox) { outbox.Send(last(), text); },
        [](int /*source*/, std::string_view /*message*/) {});
  };
  EXPECT_ERROR(Under(team(), RLIMIT_AS, AddressSpaceInUse() + (16 * kMiB), exchange),
               kResourceExhausted, "out of memory for a message of 100.0 MiB");
  ASSERT_OK(exchange());

  ASSERT_OK_AND_ASSIGN(
      auto pair, NeighborExchange<char>::Create(team(), std::vector(rank() == 0 ? 1 : 0, last())));
  if (rank() == 0) pair.outbox(0).resize(100 * kMiB);
  const absl::Status own =
      Under(team(), RLIMIT_AS, AddressSpaceInUse() + (16 * kMiB), [&] { return pair.Round(); });
  if (rank() == last())
    EXPECT_ERROR(own, kResourceExhausted, "out of memory for 100.0 MiB from rank 0");
}

}  // namespace
}  // namespace garray::test

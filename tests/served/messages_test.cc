// Counts the served transport's messages, through MPI's profiling interface.
#include <mpi.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "garray/garray.h"
#include "garray/team/internal/tags.h"
#include "tests/mpi_test.h"
#include "tests/served/fixture.h"

namespace {

constinit std::atomic<int64_t> sends = 0;
constinit std::atomic<int64_t> windows = 0;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" int MPI_Isend(const void* buffer, int count, MPI_Datatype type, int rank, int tag,
                         MPI_Comm comm, MPI_Request* request) {
  if (tag != garray::internal::kVoteTag) ++sends;
  return PMPI_Isend(buffer, count, type, rank, tag, comm, request);
}

extern "C" int MPI_Win_create(void* base, MPI_Aint bytes, int unit, MPI_Info info, MPI_Comm comm,
                              MPI_Win* window) {
  ++windows;
  return PMPI_Win_create(base, bytes, unit, info, comm, window);
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

namespace garray::test {
namespace {

class Messages : public ServedTest {
 protected:
  void SetUp() override {
    ServedTest::SetUp();
    if (team().options().check) GTEST_SKIP() << "checked mode sends clocks";
  }

  // The messages of all ranks while rank 0 runs `first`, and the last rank `meanwhile`.
  int64_t Count(
      const std::function<void()>& first, const std::function<void()>& meanwhile = [] {}) {
    EXPECT_TRUE(team().Sync().ok());
    const int64_t before = sends;
    EXPECT_TRUE(team().Sync().ok());  // It may be served before the first has returned everywhere.
    if (rank() == 0) first();
    if (rank() == last()) meanwhile();
    EXPECT_TRUE(team().Sync().ok());
    return team().AllReduce(sends - before, Op::kSum).value_or(-1);
  }
};
ON_SERVED_LAYOUTS(Messages);

TEST_P(Messages, AMapCallIsOneRequestAndOneReply) {
  using Map = HashMap<int64_t, int64_t>;
  ASSERT_OK_AND_ASSIGN(Map map, Map::Create(team()));
  const int64_t key = KeyOf(map, last());
  EXPECT_EQ(Count([&] { EXPECT_EQ(map.Find(key), std::nullopt); }), 2);
  EXPECT_EQ(Count([&] { EXPECT_TRUE(*map.Insert(key, 1)); }), 2);
  EXPECT_EQ(Count([&] { EXPECT_FALSE(*map.InsertOrAssign(key, 2)); }), 2);
  EXPECT_EQ(Count([&] { EXPECT_EQ(*map.FetchAdd(key, 3), 2); }), 2);
  EXPECT_EQ(Count([&] { EXPECT_EQ(*map.CompareExchange(key, 5, 6), 5); }), 2);
  EXPECT_EQ(Count([&] { EXPECT_TRUE(map.Contains(key)); }), 2);
  EXPECT_EQ(Count([&] { ASSERT_OK(map.Accumulate(key, 7, std::multiplies())); }), 4);
  const std::vector keys(1000, key);
  std::vector<std::optional<int64_t>> found(keys.size());
  EXPECT_EQ(Count([&] {
              ASSERT_OK(map.Find(keys, found));
              EXPECT_EQ(std::ranges::count(found, 42), 1000);
            }),
            2);
  EXPECT_EQ(Count([&] { EXPECT_TRUE(*map.Erase(key)); }), 2);
}

TEST_P(Messages, SoAreTheCallsOfArraysAndQueues) {
  ASSERT_OK_AND_ASSIGN(auto array, Array<int64_t>::Create(team(), int64_t{100} * ranks()));
  ASSERT_OK_AND_ASSIGN(auto queue, Queue<int>::Create(team(), 4));
  const int64_t far = array.size() - 1;
  std::vector<int64_t> values(50, 1);
  const std::vector indices(50, far);
  EXPECT_EQ(Count([&] { array.FetchAdd(far, 1); }), 2);
  EXPECT_EQ(Count([&] { EXPECT_EQ(array.CompareExchange(far, 1, 2), 1); }), 2);
  EXPECT_EQ(Count([&] { ASSERT_OK(array.Accumulate({far - 49, far + 1}, values)); }), 2);
  EXPECT_EQ(Count([&] { ASSERT_OK(array.ScatterAccumulate(indices, values)); }), 2);
  EXPECT_EQ(Count([&] { ASSERT_OK(array.Gather(indices, values)); }), 2);
  EXPECT_EQ(values[0], rank() == 0 ? 53 : 1);
  EXPECT_EQ(Count([&] { EXPECT_TRUE(queue.Push(last(), 5)); }), 2);
  EXPECT_EQ(Count([&] { EXPECT_EQ(queue.Pop(last()), 5); }), 2);
  // Updates that are made while the first awaits its answer go together. The owner holds that back.
  const auto meet = [](int other) {
    MPI_Sendrecv(nullptr, 0, MPI_BYTE, other, 0, nullptr, 0, MPI_BYTE, other, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
  };
  const auto update = [&] {
    {
      const MpiLock lock;
      meet(last());
      for (int i = 0; i < 100; ++i) array.AccumulateAsync(far, 1);
      meet(last());
    }
    array.FlushAll();
  };
  const auto hold_back = [&] {
    const MpiLock lock;
    meet(0);
    meet(0);
  };
  EXPECT_LE(Count(update, hold_back), 4);
}

TEST_P(Messages, NoneIsSentWithinANodeAndNoWindowIsMade) {
  const int64_t before = windows;
  using Map = HashMap<int64_t, int64_t>;
  ASSERT_OK_AND_ASSIGN(Map map, Map::Create(team()));
  ASSERT_OK_AND_ASSIGN(auto array, Array<int64_t>::Create(team(), ranks()));
  ASSERT_OK_AND_ASSIGN(auto locks, LockArray::Create(team(), ranks()));
  ASSERT_OK_AND_ASSIGN(auto queue, Queue<int>::Create(team(), 4));
  EXPECT_EQ(windows, before);
  const int near = team().node_ranks().back();
  EXPECT_EQ(Count([&] {
              EXPECT_EQ(array.FetchAdd(near, 1), 0);
              ASSERT_OK(array.ScatterAccumulate(std::vector<int64_t>(99, near), 1));
              EXPECT_EQ(array.CompareExchange(near, 100, 0), 100);
              ASSERT_OK(map.Insert(KeyOf(map, near), 4));
              ASSERT_OK(map.Accumulate(KeyOf(map, near), 4, std::plus()));
              EXPECT_EQ(map.Find(KeyOf(map, near)), 8);
              ASSERT_OK(locks.Guard(near));
              EXPECT_TRUE(queue.Push(near, 1));
            }),
            0);
}

// A waiter sends one request to look and one to be told. The second is acknowledged when it is
// parked, and answered later.
TEST_P(Messages, AWaiterDoesNotPoll) {
  constexpr std::chrono::milliseconds kLong(200);
  ASSERT_OK_AND_ASSIGN(auto flags, Array<int>::Create(team(), ranks()));
  EXPECT_LE(Count([&] { EXPECT_EQ(WaitUntil(flags, last(), 1), 1); },
                  [&] {
                    ServeFor(kLong);
                    flags.Store(last(), 1);
                  }),
            5);

  ASSERT_OK_AND_ASSIGN(auto locks, LockArray::Create(team(), ranks()));
  if (rank() == last()) ASSERT_OK(locks.Lock(last()));
  EXPECT_LE(Count([&] { ASSERT_OK(locks.Guard(last())); },
                  [&] {
                    ServeFor(kLong);
                    ASSERT_OK(locks.Unlock(last()));
                  }),
            5 + 2);
}

TEST_P(Messages, AListOfWritesOrACallIsOneRequestAndOneReply) {
  using Map = HashMap<int64_t, int64_t>;
  ASSERT_OK_AND_ASSIGN(Map map, Map::Create(team()));
  ASSERT_OK_AND_ASSIGN(const auto twice,
                       RemoteFunction<int(int)>::Create(team(), [](int x) { return 2 * x; }));
  const std::vector keys(500, KeyOf(map, last()));
  EXPECT_EQ(Count([&] { ASSERT_OK(map.AccumulateEach(keys, keys)); }), 2);
  EXPECT_EQ(Count([&] { EXPECT_EQ(twice.Call(last(), 4).value(), 8); }), 2);
  std::vector<absl::StatusOr<int>> replies(500);
  const std::vector ranks(500, last());
  EXPECT_EQ(Count([&] { ASSERT_OK(twice.CallEach(ranks, ranks, replies)); }), 2);
}

}  // namespace
}  // namespace garray::test

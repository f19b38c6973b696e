// Locks, the task counter, signals and neighbour syncs.
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <numeric>
#include <optional>
#include <thread>
#include <vector>

#include "garray/array/array.h"
#include "garray/sync/lock_array.h"
#include "garray/sync/neighbor_sync.h"
#include "garray/sync/task_counter.h"
#include "garray/sync/wait.h"
#include "tests/model.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

using Syncs = TeamTest;
ON_ALL_NODE_LAYOUTS(Syncs);

// Lets other ranks get as far as they can.
void Linger(const Team& team) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(50);
  while (std::chrono::steady_clock::now() < end) {
    team.Progress();
    std::this_thread::yield();
  }
}

TEST_P(Syncs, LockProtectsReadModifyWrite) {
  const int rounds = one_node() ? 3000 : 100;
  ASSERT_OK_AND_ASSIGN(auto locks, LockArray::Create(team(), 3));
  // Both elements are on other ranks than the lock, and a writer keeps them equal.
  ASSERT_OK_AND_ASSIGN(auto pair, Array<int>::Create(team(), 2));
  for (int round = 0; round < rounds; ++round) {
    {
      ASSERT_OK_AND_ASSIGN(const LockGuard guard, locks.Guard(2));
      const int value = pair.Get(0) + 1;
      pair.PutAsync(0, value);
      if (round % 16 == 0) std::this_thread::yield();
      pair.PutAsync(1, value);
    }
    ASSERT_OK_AND_ASSIGN(const LockGuard guard, locks.GuardShared(2));
    const int first = pair.Get(0);
    ASSERT_EQ(pair.Get(1), first);
  }
  EXPECT_EQ(Snapshot(pair), std::vector(2, rounds * ranks()));
}

TEST_P(Syncs, ReadersShareButDoNotOvertakeAWriter) {
  ASSERT_OK_AND_ASSIGN(auto locks, LockArray::Create(team(), 1));
  ASSERT_OK_AND_ASSIGN(auto state, Array<int>::Create(team(), 2));
  constexpr int64_t kAsking = 0;
  constexpr int64_t kWritten = 1;
  ASSERT_OK(locks.LockShared(0));
  ASSERT_OK(team().Sync());
  if (rank() != 0 || ranks() < 3) ASSERT_OK(locks.UnlockShared(0));
  if (ranks() < 3) return;
  if (rank() == 1) {
    state.FetchAdd(kAsking, 1);
    ASSERT_OK_AND_ASSIGN(const LockGuard guard, locks.Guard(0));
    state.Store(kWritten, 1);
  } else if (rank() == 2) {
    WaitUntil(state, kAsking, 1);
    Linger(team());
    state.FetchAdd(kAsking, 1);
    ASSERT_OK_AND_ASSIGN(const LockGuard guard, locks.GuardShared(0));
    EXPECT_EQ(state.Load(kWritten), 1);
  } else if (rank() == 0) {
    WaitUntil(state, kAsking, 2);
    Linger(team());
    EXPECT_EQ(state.Load(kWritten), 0);
    ASSERT_OK(locks.UnlockShared(0));
  }
}

TEST_P(Syncs, LockMisuseIsAnError) {
  EXPECT_ERROR(LockArray::Create(team(), -1), kInvalidArgument, "-1 locks");
  ASSERT_OK_AND_ASSIGN(auto locks, LockArray::Create(team(), 2, {.name = "rows"}));
  EXPECT_ERROR(locks.Unlock(1), kFailedPrecondition, "lock array \"rows\": lock 1 is not held");
  EXPECT_ERROR(locks.Guard(2), kOutOfRange, "lock 2 is outside [0, 2)");
  ASSERT_OK(locks.Lock(1));
  EXPECT_ERROR(locks.LockShared(1), kFailedPrecondition, "already held");
  EXPECT_ERROR(locks.UnlockShared(1), kFailedPrecondition, "held exclusive");
  // The next rank gets the lock when this one's array is destroyed.
}

TEST_P(Syncs, LocksAreIndependentUntilFreed) {
  EXPECT_ERROR(LockArray::Create(team(), int64_t{1} << 60), kInvalidArgument, "there cannot be");
  ASSERT_OK_AND_ASSIGN(auto locks, LockArray::Create(team(), (int64_t{3} * ranks()) + 1));
  for (int64_t i = next(); i < locks.size(); i += ranks()) ASSERT_OK(locks.Lock(i));
  ASSERT_OK(locks.Free());
  EXPECT_ERROR(locks.Unlock(next()), kFailedPrecondition, "freed");
}

TEST_P(Syncs, EveryTaskIsHandedOutOnce) {
  for (const TaskCounterOptions options :
       {TaskCounterOptions{}, {.chunk = 7}, {.chunk = 2, .guided = true}}) {
    ASSERT_OK_AND_ASSIGN(auto tasks, TaskCounter::Create(team(), 5, options));
    for (const int64_t size : {503, 0, 1}) {
      ASSERT_OK(tasks.Reset(size));
      std::vector<int64_t> own;
      for (const int64_t task : tasks) own.push_back(task);
      EXPECT_TRUE(tasks.Next().empty());
      ASSERT_OK_AND_ASSIGN(auto all, team().AllGather(own));
      std::ranges::sort(all);
      std::vector<int64_t> expected(size);
      std::iota(expected.begin(), expected.end(), 0);
      EXPECT_EQ(all, expected);
    }
  }
  EXPECT_ERROR(TaskCounter::Create(team(), 5, {.chunk = 0}), kInvalidArgument, "chunks of 0");
}

TEST_P(Syncs, GuidedChunksShrink) {
  ASSERT_OK_AND_ASSIGN(auto tasks, TaskCounter::Create(team(), 6000, {.chunk = 5, .guided = true}));
  if (rank() != last()) return;
  std::vector<int64_t> sizes;
  for (Box<1> chunk = tasks.Next(); !chunk.empty(); chunk = tasks.Next())
    sizes.push_back(chunk.size());
  EXPECT_EQ(sizes.front(), 3000 / ranks());
  EXPECT_EQ(sizes[sizes.size() - 2], 5);
  EXPECT_TRUE(std::ranges::is_sorted(sizes, std::greater()));
}

TEST_P(Syncs, SignalFollowsItsData) {
  constexpr int64_t kWidth = 5000;
  ASSERT_OK_AND_ASSIGN(auto data, Array<int>::Create(team(), kWidth * ranks()));
  ASSERT_OK_AND_ASSIGN(auto full, Array<int>::Create(team(), ranks()));
  ASSERT_OK_AND_ASSIGN(auto consumed, Array<int>::Create(team(), ranks()));
  const Box<1> target(next() * kWidth, (next() + 1) * kWidth);
  for (int round = 1; round <= 50; ++round) {
    WaitUntil(consumed, rank(), round - 1);
    ASSERT_OK(PutWithSignal(data, target, std::vector(kWidth, round), full, next(), 1, Op::kSum));
    EXPECT_EQ(WaitUntil(full, rank(), round), round);
    ASSERT_EQ(std::ranges::count(data.Local(), round), kWidth);
    consumed.Store(previous(), round);
  }
  EXPECT_ERROR(PutWithSignal(data, target, std::vector(kWidth, 0), full, ranks(), 1), kOutOfRange,
               "outside");
  EXPECT_ERROR(PutWithSignal(data, target, std::vector(1, 0), full, 0, 0), kInvalidArgument,
               "buffer");
  EXPECT_EQ(Snapshot(data), std::vector(data.size(), 50));
  EXPECT_EQ(Snapshot(full), std::vector(ranks(), 50));
}

TEST_P(Syncs, WaitingSendsOwnAsyncSignals) {
  ASSERT_OK_AND_ASSIGN(auto signals, Array<int>::Create(team(), ranks()));
  signals.AccumulateAsync(next(), 3);
  EXPECT_EQ(WaitUntil(signals, rank(), 1), 3);
}

TEST_P(Syncs, LostNeighbourFailsTheWholeChain) {
  ASSERT_OK_AND_ASSIGN(std::optional<NeighborSync> sync,
                       NeighborSync::Create(team(), std::array{std::max(rank() - 1, 0)}));
  if (rank() == 0) sync.reset();
  absl::Status status;
  while (sync && status.ok()) status = sync->Sync();
  EXPECT_EQ(team().AllReduce(status.ok() ? 0 : 1, Op::kSum).value(), ranks() - 1);
}

TEST_P(Syncs, NeighboursSeeEachOthersWritesWithoutTheRest) {
  ASSERT_OK_AND_ASSIGN(auto data, Array<int>::Create(team(), ranks()));
  // A ring that leaves out the last rank, which goes straight on to close the team.
  const int ring = std::max(last(), 1);
  const int right = (rank() + 1) % ring;
  ASSERT_OK_AND_ASSIGN(auto sync,
                       NeighborSync::Create(team(), std::vector(rank() < ring ? 2 : 0, right)));
  EXPECT_EQ(std::ssize(sync.neighbors()), rank() < ring ? std::min(ring - 1, 2) : 0);
  for (int round = 1; rank() < ring && round <= 200; ++round) {
    data.PutAsync(right, round);
    ASSERT_OK(sync.Sync());
    ASSERT_EQ(data.Local()(0), round);
    ASSERT_OK(sync.Start());
    ASSERT_OK(sync.Wait());
  }
}

TEST_P(Syncs, NeighbourMisuseIsAnError) {
  EXPECT_ERROR(NeighborSync::Create(team(), std::array{rank() == last() ? -1 : 0}), kOutOfRange,
               "neighbour -1");
  ASSERT_OK_AND_ASSIGN(auto sync, NeighborSync::Create(team(), std::array{last()}));
  EXPECT_ERROR(sync.Wait(), kFailedPrecondition, "has not started");
  ASSERT_OK(sync.Start());
  EXPECT_ERROR(sync.Start(), kFailedPrecondition, "before it has waited");
  if (rank() == last()) return;
  ASSERT_OK(sync.Wait());
  EXPECT_ERROR(sync.Sync(), kFailedPrecondition, "returned early");
  EXPECT_ERROR(sync.Sync(), kFailedPrecondition, "returned early");
}

}  // namespace
}  // namespace garray::test

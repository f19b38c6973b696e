#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <thread>
#include <vector>

#include "garray/array/array.h"
#include "garray/array/update_buffer.h"
#include "garray/mpi_interop.h"
#include "garray/sync/lock_array.h"
#include "garray/sync/task_counter.h"
#include "garray/sync/wait.h"
#include "tests/model.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

constexpr int kThreads = 3;

class Threads : public TeamTest {
  TeamOptions Options() const override {
    return {.ranks_per_node = ranks_per_node(), .threads = true, .progress_thread = true};
  }
};
ON_ALL_NODE_LAYOUTS(Threads);

void OnThreads(const std::function<void(int thread)>& body) {
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int thread = 0; thread < kThreads; ++thread) threads.emplace_back(body, thread);
}

TEST_P(Threads, TransferAndFlushAtOnce) {
  constexpr int64_t kWidth = 300;
  constexpr int kRounds = 20;
  ASSERT_OK_AND_ASSIGN(auto rows, Array<int>::Create(team(), kWidth * kThreads * ranks()));
  ASSERT_OK_AND_ASSIGN(auto counts, Array<int>::Create(team(), 7));
  OnThreads([&](int thread) {
    const int64_t first = ((next() * kThreads) + thread) * kWidth;
    const Box<1> own(first, first + kWidth);
    const std::vector<int> ones(7, 1);
    ASSERT_OK_AND_ASSIGN(auto updates, UpdateBuffer<int>::Create(counts));
    for (int round = 0; round < kRounds; ++round) {
      const std::vector<int> values(kWidth, round);
      std::vector<int> got(kWidth, -1);
      ASSERT_OK(rows.PutAsync(own, values));
      ASSERT_OK(counts.AccumulateScaledAsync(counts.bounds(), ones, 2));
      round % 2 == 0 ? rows.Flush(next()) : team().FlushAll();
      Request request;
      ASSERT_OK(rows.GetAsync(own, got, &request));
      request.Wait();
      ASSERT_EQ(got, values);
      for (int i = 0; i < 7; ++i) updates.Push(i, 1);
      counts.FetchAdd(round % 7, 0);
      counts.FlushLocalAll();
    }
  });
  EXPECT_EQ(Snapshot(counts), std::vector(7, 3 * kRounds * kThreads * ranks()));
}

TEST_P(Threads, ShareLocksAndTasks) {
  constexpr int kTasks = 150;
  ASSERT_OK_AND_ASSIGN(auto total, Array<int64_t>::Create(team(), 1));
  ASSERT_OK_AND_ASSIGN(auto locks, LockArray::Create(team(), 1));
  ASSERT_OK_AND_ASSIGN(auto tasks, TaskCounter::Create(team(), kTasks));
  OnThreads([&](int /*thread*/) {
    for (const int64_t task : tasks) {
      ASSERT_OK_AND_ASSIGN(const LockGuard guard, locks.Guard(0));
      total.PutAsync(0, total.Get(0) + task);
    }
  });
  EXPECT_EQ(Snapshot(total)[0], kTasks * (kTasks - 1) / 2);
}

TEST_P(Threads, OneInSyncDoesNotBlockItsSibling) {
  if (ranks() == 1) GTEST_SKIP();
  ASSERT_OK_AND_ASSIGN(auto flag, Array<int>::Create(team(), ranks()));
  std::jthread sibling;
  if (rank() == 0) {
    sibling = std::jthread([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      flag.Store(last(), 1);
    });
  }
  if (rank() == last()) WaitUntil(flag, last(), 1);
  ASSERT_OK(team().Sync());
  EXPECT_EQ(flag.Load(last()), 1);
}

// The last rank makes no call until rank 0's accumulate on it has completed.
void ComputeUntilServed(const Team& team, const std::function<void()>& meanwhile) {
  ASSERT_OK_AND_ASSIGN(auto flag, Array<int>::Create(team, team.size()));
  const int last = team.size() - 1;
  if (team.rank() == 0) flag.Accumulate(last, 1);
  for (bool served = team.rank() != last; !served; std::this_thread::yield()) {
    meanwhile();
    const MpiLock lock;  // Orders this load with the progress thread's store.
    served = std::atomic_ref(flag.Local()(0)).load() == 1;
  }
  EXPECT_EQ(Snapshot(flag).back(), 1);
}

TEST_P(Threads, ProgressThreadServesABusyTarget) {
  ComputeUntilServed(team(), [] { std::this_thread::sleep_for(std::chrono::milliseconds(1)); });
}

using ManualProgress = TeamTest;
ON_ALL_NODE_LAYOUTS(ManualProgress);

TEST_P(ManualProgress, ServesABusyTarget) {
  ComputeUntilServed(team(), [&] { team().Progress(); });
}

TEST_P(ManualProgress, OptionsMustAgreeAndMakeSense) {
  EXPECT_ERROR(TeamFromCommunicator(MPI_COMM_WORLD, {.buffer_bytes = 100}), kInvalidArgument,
               "at least 65536");
  if (ranks() > 1) {
    EXPECT_ERROR(TeamFromCommunicator(MPI_COMM_WORLD, {.threads = rank() == 0}), kInvalidArgument,
                 "threads");
  }
}

}  // namespace
}  // namespace garray::test

// What the default transport keeps working, and what only the served one offers.
#include <mpi.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <stop_token>
#include <thread>
#include <vector>

#include "garray/garray.h"
#include "garray/mpi_interop.h"
#include "garray/team/internal/responder.h"
#include "tests/mpi_test.h"
#include "tests/served/fixture.h"

namespace garray::test {
namespace {

// On the default transport, or where the whole run is served, by the standby thread.
TEST(DefaultTransport, ServesATargetThatWaitsInItsOwnBarrier) {
  ASSERT_OK_AND_ASSIGN(const Team team,
                       TeamFromCommunicator(MPI_COMM_WORLD, {.ranks_per_node = 1}));
  ASSERT_OK_AND_ASSIGN(auto counts, Array<int64_t>::Create(team, team.size()));
  EXPECT_EQ(internal::IsServing(), internal::CanStandBy());
  if (team.rank() == 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    for (int i = 0; i < 100; ++i) EXPECT_EQ(counts.FetchAdd(team.size() - 1, 1), i);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  EXPECT_EQ(counts.Load(team.size() - 1), 100);
  ASSERT_OK(team.Close());
}

TEST(DefaultTransport, LeavesTheProgramItsOwnWindows) {
  if (internal::CanStandBy()) GTEST_SKIP() << "Open MPI 4 makes no window at this thread level";
  ASSERT_OK_AND_ASSIGN(const Team team,
                       TeamFromCommunicator(MPI_COMM_WORLD, {.ranks_per_node = 1}));
  ASSERT_OK_AND_ASSIGN(auto counts, Array<int64_t>::Create(team, 1));
  alignas(64) int64_t cell = -1;
  MPI_Win window = MPI_WIN_NULL;
  MPI_Win_create(&cell, sizeof(cell), sizeof(cell), MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  MPI_Win_fence(0, window);
  const int64_t before = counts.FetchAdd(0, 1);
  MPI_Put(&before, 1, MPI_INT64_T, (team.rank() + 1) % team.size(), 0, 1, MPI_INT64_T, window);
  MPI_Win_fence(0, window);
  EXPECT_EQ(*team.AllReduce(cell, Op::kSum), team.size() * (team.size() - 1) / 2);
  MPI_Win_free(&window);
  ASSERT_OK(team.Close());
}

class Served : public ServedTest {};
ON_SERVED_LAYOUTS(Served);

template <size_t kWords>
void ExpectWholeElements(const Team& team, int rounds) {
  using Element = std::array<int64_t, kWords>;
  ASSERT_OK_AND_ASSIGN(auto array, Array<Element>::Create(team, 1));
  for (int round = 0; round < rounds; ++round) {
    Element element;
    element.fill((int64_t{round} * team.size()) + team.rank());
    array.AccumulateAsync(0, element, Op::kReplace);
    element = round % 2 == 0 ? array.Load(0) : array.FetchOp(0, element, Op::kReplace);
    EXPECT_EQ(std::ranges::count(element, element[0]), kWords);
  }
  ASSERT_OK(team.Sync());
}

TEST_P(Served, AnElementOfAnyTypeIsAtomicAsAWhole) {
  ExpectWholeElements<3>(team(), 300);
  ExpectWholeElements<20'000>(team(), 20);  // Longer than a frame.
}

TEST_P(Served, AnObjectIsServedAfterItsOwnerHasDestroyedIt) {
  using Map = HashMap<int64_t, int64_t>;
  std::optional<Map> map = *Map::Create(team());
  std::optional<Array<int>> array = *Array<int>::Create(team(), ranks());
  std::optional<Queue<int>> queue = *Queue<int>::Create(team(), 2);
  if (rank() != 0) {
    map.reset();
    array.reset();
    queue.reset();
  }
  ASSERT_OK(team().Sync());
  if (!map || !array || !queue) return;
  ASSERT_OK(map->Insert(KeyOf(*map, last()), 5));
  EXPECT_EQ(map->Find(KeyOf(*map, last())), 5);
  ASSERT_OK(array->ScatterAccumulate(std::vector<int64_t>{last(), last()}, 2));
  EXPECT_EQ(array->Get(last()), 4);
  EXPECT_TRUE(queue->Push(last(), 3));
  EXPECT_EQ(queue->Pop(last()), 3);
}

// Rank 0's function does not return until the last rank has seen what goes on meanwhile.
TEST_P(Served, ALeaseHoldsUpOnlyTheWritesOfItsKey) {
  using Map = HashMap<int64_t, int64_t>;
  ASSERT_OK_AND_ASSIGN(Map map, Map::Create(team()));
  ASSERT_OK_AND_ASSIGN(auto steps, Array<int>::Create(team(), ranks()));
  const int64_t key = KeyOf(map, last());
  ASSERT_OK(map.CollectiveInsert({key}, {1}));
  if (rank() == 0) {
    ASSERT_OK(map.Accumulate(key, 10, [&](int64_t held, int64_t factor) {
      steps.Store(last(), 1);
      WaitUntil(steps, 0, 1);
      ServeFor(std::chrono::milliseconds(20));
      return held * factor;
    }));
  } else if (rank() == last()) {
    WaitUntil(steps, last(), 1);
    EXPECT_EQ(map.Find(key), 1);
    ASSERT_OK(map.Insert(KeyOf(map, last(), 1), 7));
    steps.Store(0, 1);
    EXPECT_EQ(*map.FetchAdd(key, 1), 10);
  }
  ASSERT_OK(team().Sync());
  EXPECT_EQ(map.Find(key), 11);
}

TEST_P(Served, AFunctionThatThrowsEndsItsLease) {
  using Map = HashMap<int64_t, int64_t>;
  ASSERT_OK_AND_ASSIGN(Map map, Map::Create(team()));
  const int64_t key = KeyOf(map, last());
  ASSERT_OK(map.CollectiveInsert({key}, {0}));
  const auto fail = [](int64_t /*held*/, int64_t /*value*/) -> int64_t {
    throw std::range_error("no");
  };
  EXPECT_THROW(map.Accumulate(key, 1, fail).IgnoreError(), std::range_error);
  ASSERT_OK(map.Accumulate(key, 1, std::plus()));
  ASSERT_OK(team().Sync());
  EXPECT_EQ(map.Find(key), ranks());
}

TEST_P(Served, SubTeamsReachTheRightRanks) {
  ASSERT_OK_AND_ASSIGN(const Team reversed, team().Split(0, -rank()));
  ASSERT_OK_AND_ASSIGN(const Team part, reversed.Split(reversed.rank() % 2, reversed.rank()));
  for (const Team* sub : {&reversed, &part}) {
    ASSERT_OK_AND_ASSIGN(auto array, Array<int>::Create(*sub, sub->size()));
    array.Put((sub->rank() + 1) % sub->size(), sub->rank());
    ASSERT_OK(sub->Sync());
    EXPECT_EQ(array.Local().span()[0], (sub->rank() + sub->size() - 1) % sub->size());
  }
}

// A collective's blocking MPI calls must not wait for a thread that waits for a reply.
TEST_P(Served, ThreadsFlushWhileTheFirstMakesCollectives) {
  TeamOptions options = Options();
  options.threads = true;
  ASSERT_OK_AND_ASSIGN(const Team threaded, TeamFromCommunicator(MPI_COMM_WORLD, options));
  ASSERT_OK_AND_ASSIGN(auto counts, Array<int64_t>::Create(threaded, ranks()));
  int64_t added = 0;
  {
    const std::jthread flusher([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); ++added) {
        counts.AccumulateAsync((rank() + 2) % ranks() == rank() ? next() : (rank() + 2) % ranks(),
                               1);
        threaded.FlushAll();
      }
    });
    for (int i = 0; i < 30; ++i) {
      EXPECT_EQ(*threaded.AllReduce(1, Op::kSum), ranks());
      if (i % 10 != 0) continue;
      ASSERT_OK(Array<int>::Create(threaded, 10));
      ASSERT_OK_AND_ASSIGN(MPI_Comm comm, NewCommunicator(threaded));
      const MpiLock lock;
      MPI_Comm_free(&comm);
    }
  }
  EXPECT_EQ(*Sum(counts), *threaded.AllReduce(added, Op::kSum));
  ASSERT_OK(threaded.Close());
}

}  // namespace
}  // namespace garray::test

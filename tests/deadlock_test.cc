// Jobs that are deadlocked, and jobs that only look it. hangs_test.sh has those that must end.
#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "garray/garray.h"
#include "garray/mpi_interop.h"
#include "garray/team/internal/deadlock.h"
#include "garray/team/internal/mpi_util.h"
#include "garray/team/internal/wait.h"
#include "tests/model.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

// Every wait that yields its core joins the search for a deadlock at once.
class Impatient : public TeamTest {
 protected:
  void SetUp() override {
    TeamTest::SetUp();
    if (ranks() == 1) GTEST_SKIP();
    internal::patience_seconds = 0;
  }
  void TearDown() override {
    internal::patience_seconds = usual_;
    internal::Barrier(MPI_COMM_WORLD);  // A failed team's Close waits for nobody.
    team().Close().IgnoreError();
  }

  static void Pause() { std::this_thread::sleep_for(std::chrono::milliseconds(100)); }
  std::string Last() const { return absl::StrCat("rank ", last()); }

 private:
  double usual_ = internal::patience_seconds;
};

class Deadlocks : public Impatient {
 protected:
  static void ExpectDeadlock(const absl::Status& status, const std::vector<std::string>& texts) {
    EXPECT_ERROR(status, kFailedPrecondition, "deadlock: every rank of the job waits in garray");
    for (const std::string& text : texts) EXPECT_ERROR(status, kFailedPrecondition, text);
  }

  // The last rank makes one `step` fewer than the others, and then all sync.
  void ExpectUneven(const std::string& place, const std::function<absl::Status()>& step) {
    absl::Status status;
    for (int i = rank() == last() ? 1 : 0; i < 10 && status.ok(); ++i) status = step();
    if (status.ok()) status = team().Sync();
    ExpectDeadlock(status,
                   {absl::StrCat(" in ", place), absl::StrCat(" for ", Last(), " (round 10)"),
                    " in Team::Sync on team "});
    EXPECT_EQ(team().Sync(), status);
  }
};
ON_ALL_NODE_LAYOUTS(Deadlocks);

TEST_P(Deadlocks, UnevenHaloUpdates) {
  ASSERT_OK_AND_ASSIGN(auto grid, Array<int>::Create(team(), 100, {.name = "grid", .ghosts = 1}));
  ASSERT_OK_AND_ASSIGN(auto halo, Halo::Create(grid));
  ExpectUneven(R"(a halo update on array "grid")", [&] { return halo.Update(); });
}

TEST_P(Deadlocks, UnevenNeighborSyncs) {
  ASSERT_OK_AND_ASSIGN(auto ring, NeighborSync::Create(team(), std::vector{next()}));
  ExpectUneven("a NeighborSync", [&] { return ring.Sync(); });
}

TEST_P(Deadlocks, UnevenRoundsOfLongMessages) {
  ASSERT_OK_AND_ASSIGN(auto ring, NeighborExchange<int>::Create(team(), std::vector{next()}));
  ExpectUneven("a round of a NeighborExchange", [&] {
    ring.outbox(0).resize(100'000);
    return ring.Round();
  });
}

TEST_P(Deadlocks, CollectivesOnDifferentTeams) {
  ASSERT_OK_AND_ASSIGN(const Team first, team().Split(0));
  ASSERT_OK_AND_ASSIGN(const Team second, team().Split(0));
  ASSERT_OK_AND_ASSIGN(auto counts, Array<int>::Create(team(), 1));
  counts.AccumulateAsync(0, 1);
  ExpectDeadlock(rank() == last() ? second.AllReduce(1, Op::kSum).status() : first.Sync(),
                 {Last() + " waits in Team::AllReduce on split 2 of team ",
                  " in Team::Sync on split 1 of team "});
  // A team that nobody waited in goes on, with nothing lost.
  EXPECT_EQ(Snapshot(counts), std::vector{ranks()});
}

TEST_P(Deadlocks, SubTeamsCollectiveInsideAnExchange) {
  ASSERT_OK_AND_ASSIGN(const Team child, team().Split(0));
  int received = 0;
  const absl::Status status = Exchange<int>(
      team(),
      [&](Outbox<int>& outbox) {
        for (int i = 0; i < 100'000; ++i) outbox.Send(next(), i);
        return rank() == last() ? child.Sync() : absl::OkStatus();
      },
      [&](int /*source*/, int /*message*/) { ++received; });
  ExpectDeadlock(status, {Last() + " waits in Team::Sync on split 1", " in Exchange on team "});
  EXPECT_EQ(received, 100'000);
}

TEST_P(Deadlocks, SyncUnderALockThatOthersWant) {
  ASSERT_OK_AND_ASSIGN(auto locks, LockArray::Create(team(), 3, {.name = "rows"}));
  if (rank() == last()) ASSERT_OK(locks.Lock(2));
  ASSERT_OK(team().Sync());
  ExpectDeadlock(rank() == last() ? team().Sync() : locks.Lock(2),
                 {R"((holding lock 2 of lock array "rows"))", R"(in Lock on lock array "rows")"});
  ExpectDeadlock(locks.Lock(0), {});
}

TEST_P(Deadlocks, LocksTakenInACircle) {
  ASSERT_OK_AND_ASSIGN(auto locks, LockArray::Create(team(), ranks()));
  ASSERT_OK_AND_ASSIGN(const auto guard, locks.Guard(rank()));
  ASSERT_OK(team().Sync());
  ExpectDeadlock(locks.LockShared(next()), {"rank 0 waits in LockShared", "(holding lock 0 of"});
  ASSERT_OK(team().Sync());
}

// A key of `map` that `owner` has.
int KeyOf(const HashMap<int, int>& map, int owner) {
  int key = 0;
  while (map.Owner(key) != owner) ++key;
  return key;
}

TEST_P(Deadlocks, MapFunctionsThatWantEachOthersKeys) {
  ASSERT_OK_AND_ASSIGN(auto map, HashMap<int, int>::Create(team(), {.name = "index"}));
  ASSERT_OK(map.Insert(KeyOf(map, rank()), 1));
  ASSERT_OK(team().Sync());
  absl::Status inner;
  ASSERT_OK(map.Accumulate(KeyOf(map, rank()), 1, [&](int held, int value) {
    MPI_Barrier(MPI_COMM_WORLD);
    inner = map.InsertOrAssign(KeyOf(map, next()), 5).status();
    MPI_Barrier(MPI_COMM_WORLD);
    return held + value;
  }));
  ExpectDeadlock(inner, {R"(wait in a call on map "index")"});
  ASSERT_OK(team().Sync());
  for (const auto& [key, value] : map.Local()) EXPECT_EQ(value, 2);
}

TEST_P(Deadlocks, MapCallInsideItsOwnFunctionIsRefusedAtOnce) {
  ASSERT_OK_AND_ASSIGN(auto map, HashMap<int, int>::Create(team()));
  const int key = KeyOf(map, rank());
  int calls = 0;
  const auto misuse = [&](int held, int value) {
    ++calls;
    for (const absl::Status& status : {map.Erase(key).status(), map.Reserve(100'000), map.Free(),
                                       map.CollectiveSize().status()}) {
      EXPECT_ERROR(status, kFailedPrecondition, "called from inside a function");
    }
    return held + value;
  };
  ASSERT_OK(map.Insert(key, 1));
  ASSERT_OK(map.Accumulate(key, 1, misuse));
  ASSERT_OK(map.CollectiveAccumulate(std::vector{key}, std::vector{1}, misuse));
  ASSERT_OK(map.CollectiveEraseIf([&](int /*key*/, int value) { return misuse(value, 0) == 0; }));
  EXPECT_EQ(calls, 3);
  EXPECT_EQ(map.Find(key), 3);
}

using NoDeadlocks = Impatient;
ON_ALL_NODE_LAYOUTS(NoDeadlocks);

TEST_P(NoDeadlocks, SlowRankInEachKindOfWait) {
  ASSERT_OK_AND_ASSIGN(auto locks, LockArray::Create(team(), 1));
  ASSERT_OK_AND_ASSIGN(auto ring, NeighborSync::Create(team(), std::vector{next()}));
  ASSERT_OK_AND_ASSIGN(auto flag, Array<int>::Create(team(), 1));
  const bool slow = rank() == last();
  if (slow) ASSERT_OK(locks.Lock(0));
  if (slow) Pause();
  ASSERT_OK(team().Sync());
  if (slow) Pause();
  if (!slow) ASSERT_OK(locks.Lock(0));
  ASSERT_OK(locks.Unlock(0));
  if (slow) Pause();
  ASSERT_OK(ring.Sync());
  if (slow) Pause(), flag.AccumulateAsync(0, 1);
  EXPECT_EQ(WaitUntil(flag, 0, 1), 1);
  ASSERT_OK(Exchange<int>(
      team(), [&](Outbox<int>& outbox) { outbox.Send(last(), 0); },
      [&](int source, int /*message*/) {
        if (source == 0) Pause();
      }));
}

TEST_P(NoDeadlocks, RankInItsOwnMpiCall) {
  int value = 7;
  if (rank() == 0) MPI_Recv(&value, 1, MPI_INT, last(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (rank() == last()) Pause(), MPI_Send(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  ASSERT_OK(team().Sync());
}

TEST_P(NoDeadlocks, LongTransfers) {
  ASSERT_OK_AND_ASSIGN(auto ring, NeighborExchange<char>::Create(team(), std::vector{next()}));
  for (int round = 0; round < 3; ++round) {
    ring.outbox(0).resize(rank() == round % ranks() ? 40 << 20 : 0);
    ASSERT_OK(ring.Round());
  }
  ASSERT_OK(team().Sync());
}

// All ranks but one wait at any time, and each turn is passed by an operation left unflushed.
TEST_P(NoDeadlocks, TokenThatGoesRound) {
  constexpr int kLaps = 300;
  ASSERT_OK_AND_ASSIGN(auto turns, Array<int>::Create(team(), ranks()));
  for (int lap = 1; lap <= kLaps; ++lap) {
    WaitUntil(turns, rank(), rank() == 0 ? lap - 1 : lap);
    std::this_thread::sleep_for(std::chrono::microseconds(lap));
    turns.AccumulateAsync(next(), 1);
  }
  EXPECT_EQ(Snapshot(turns), std::vector(ranks(), kLaps));
}

TEST_P(NoDeadlocks, PredicateThatEndsByItself) {
  ASSERT_OK_AND_ASSIGN(const auto flag, Array<int>::Create(team(), 1));
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(200);
  if (rank() == 0) WaitUntil(flag, 0, [&](int) { return std::chrono::steady_clock::now() > end; });
  ASSERT_OK(team().Sync());
}

TEST_P(NoDeadlocks, AnotherThreadSendsTheSignal) {
  ASSERT_OK_AND_ASSIGN(const Team threaded,
                       TeamFromCommunicator(MPI_COMM_WORLD, {.threads = true}));
  ASSERT_OK_AND_ASSIGN(auto flag, Array<int>::Create(threaded, 1));
  std::jthread sender([&] {
    if (rank() == 0) Pause(), flag.Store(0, 1);
  });
  EXPECT_EQ(WaitUntil(flag, 0, 1), 1);
  sender.join();
  ASSERT_OK(threaded.Close());
}

// The reports of `processes` that wait at one meeting, which those in `absent` have not come to.
std::vector<internal::WaitReport> Reports(int processes, const std::function<bool(int)>& absent) {
  std::vector<internal::WaitReport> reports;
  for (int process = 0; process < processes; ++process) {
    internal::WaitReport report = {.place = "Team::Sync", .positions = {{1, process, 5}}};
    if (absent(process)) {
      report = {.place = absl::StrCat("Lock ", process % 50), .positions = {{1, process, 4}}};
    } else {
      report.needs = {{.meeting = 1, .step = 5}};
    }
    reports.push_back(internal::WaitReport::Decode(report.Encode() + "padding"));
  }
  return reports;
}

std::string Message(const std::vector<internal::WaitReport>& reports) {
  return internal::FindDeadlock(reports).value_or(internal::Deadlock{.message = "none"}).message;
}

TEST(DeadlockMessage, GroupsAThousandRanks) {
  EXPECT_EQ(Message(Reports(1000, [](int process) { return process == 617; })),
            "deadlock: every rank of the job waits in garray, and nothing can change:\n"
            "  rank 617 waits in Lock 17\n"
            "  ranks 0-616, 618-999 wait in Team::Sync for rank 617");
}

TEST(DeadlockMessage, StaysShortWhenRanksWaitAllOver) {
  const std::string message = Message(Reports(1000, [](int process) { return process % 3 == 0; }));
  EXPECT_EQ(std::ranges::count(message, '\n'), 9);
  EXPECT_LT(message.size(), 1000U);
  EXPECT_NE(message.find("more wait in other places"), std::string::npos);
}

TEST(DeadlockMessage, IsNoneWhileAMessageIsOnItsWay) {
  EXPECT_EQ(Message(Reports(1000, [](int /*process*/) { return false; })), "none");
}

}  // namespace
}  // namespace garray::test

// Programs that go wrong on purpose, for faults_test.sh: faults SCENARIO
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>

#include "garray/garray.h"
#include "garray/serve/internal/client.h"

namespace {

using garray::Array;
using garray::Team;

bool IsLast(const Team& team) { return team.rank() == team.size() - 1; }

absl::Status Succeed(Team& team) {
  GARRAY_ASSIGN_OR_RETURN(auto counts, Array<int64_t>::Create(team, 4));
  counts.CompareExchange(3, 0, 1);
  return team.Sync();
}

absl::Status ReturnEarly(Team& team) { return IsLast(team) ? absl::OkStatus() : team.Sync(); }

absl::Status FailEarly(Team& team) {
  return IsLast(team) ? absl::NotFoundError("no such input") : team.Sync();
}

absl::Status LeaveSubTeam(Team& team) {
  GARRAY_ASSIGN_OR_RETURN(Team child, team.Split(0));
  return ReturnEarly(child);
}

absl::Status Throw(Team& team) {
  if (IsLast(team)) throw std::runtime_error("out of ideas");
  return team.Sync();
}

absl::Status FailWhileOthersWait(Team& team) {
  GARRAY_ASSIGN_OR_RETURN(auto flag, Array<int>::Create(team, 1));
  if (IsLast(team)) return absl::NotFoundError("no such input");
  while (flag.Load(0) == 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return absl::OkStatus();
}

// Runs `mistake` on the last rank alone.
std::function<absl::Status(Team&)> WithArray(const std::function<void(Array<double>&)>& mistake) {
  return [mistake](Team& team) {
    GARRAY_ASSIGN_OR_RETURN(auto values, Array<double>::Create(team, 100000, {.name = "values"}));
    if (IsLast(team)) mistake(values);
    return team.Sync();
  };
}

absl::Status UseAfterFree(Team& team) {
  GARRAY_ASSIGN_OR_RETURN(auto values, Array<double>::Create(team, 100000));
  GARRAY_RETURN_IF_ERROR(values.Free());
  values.Put(0, 1);
  return absl::OkStatus();
}

absl::Status FreeUnderUpdates(Team& team) {
  GARRAY_ASSIGN_OR_RETURN(auto values, Array<double>::Create(team, 10));
  GARRAY_ASSIGN_OR_RETURN(auto updates, garray::UpdateBuffer<double>::Create(values));
  updates.Push(3, 1);
  return values.Free();
}

absl::Status Race(Team& team) {
  GARRAY_ASSIGN_OR_RETURN(auto last, Array<int>::Create(team, 1));
  if (team.rank() < 2) last.Put(0, team.rank());
  return absl::OkStatus();
}

absl::Status RaceInSubTeam(Team& team) {
  GARRAY_ASSIGN_OR_RETURN(Team child, team.Split(0));
  return Race(child);
}

// The last rank stays outside garray, twice, for longer than rank 0's patience.
absl::Status StayAway(Team& team) {
  garray::internal::owner_patience_seconds = 0.5;
  GARRAY_ASSIGN_OR_RETURN(auto counts, Array<int64_t>::Create(team, team.size()));
  for (int round = 0; round < 2; ++round) {
    if (IsLast(team)) std::this_thread::sleep_for(std::chrono::milliseconds(1200));
    for (int i = 0; team.rank() == 0 && i < 100; ++i) counts.FetchAdd(team.size() - 1, 1);
    GARRAY_RETURN_IF_ERROR(team.Sync());
  }
  return absl::OkStatus();
}

absl::Status ComeLate(Team& team) {
  if (IsLast(team)) std::this_thread::sleep_for(std::chrono::seconds(7));
  return team.Sync();
}

// Uses the object that `create` makes after moving from it.
template <class Create, class Use>
std::function<absl::Status(Team&)> AfterMove(Create create, Use use) {
  return [=](Team& team) -> absl::Status {
    GARRAY_ASSIGN_OR_RETURN(auto grid, Array<int>::Create(team, 10, {.ghosts = 1}));
    GARRAY_ASSIGN_OR_RETURN(auto object, create(team, grid));
    const auto taken = std::move(object);
    static_cast<void>(use(object));  // NOLINT(bugprone-use-after-move)
    return absl::OkStatus();
  };
}

absl::Status BadOutbox(Team& team) {
  GARRAY_ASSIGN_OR_RETURN(auto pair, garray::NeighborExchange<int>::Create(team, std::array{0}));
  if (IsLast(team)) pair.outbox(team.rank()).push_back(1);
  return pair.Round();
}

// A child's `exit` destroys its copies of these, which must leave the rank's own alone.
absl::Status ForkAndExit(Team& team) {
  static std::optional<garray::LockArray> locks;
  static std::optional<Array<int>> counts;
  static std::optional<garray::UpdateBuffer<int>> updates;
  static std::optional<garray::NeighborSync> ring;
  static std::optional<Team> child;
  GARRAY_ASSIGN_OR_RETURN(child, team.Split(0));
  GARRAY_ASSIGN_OR_RETURN(locks, garray::LockArray::Create(team, 1));
  GARRAY_ASSIGN_OR_RETURN(counts, Array<int>::Create(team, 1));
  GARRAY_ASSIGN_OR_RETURN(updates, garray::UpdateBuffer<int>::Create(*counts));
  GARRAY_ASSIGN_OR_RETURN(ring, garray::NeighborSync::Create(team, std::array{0}));
  if (team.rank() == 0) GARRAY_RETURN_IF_ERROR(locks->Lock(0));
  GARRAY_RETURN_IF_ERROR(team.Sync());
  if (team.rank() == 0) {
    updates->Push(0, 1);
    if (fork() == 0) std::exit(EXIT_FAILURE);  // NOLINT(concurrency-mt-unsafe)
    wait(nullptr);
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    updates->Flush();
  } else {
    GARRAY_RETURN_IF_ERROR(locks->Lock(0));
  }
  const int count = counts->Load(0);
  GARRAY_RETURN_IF_ERROR(locks->Unlock(0));
  GARRAY_RETURN_IF_ERROR(ring->Sync());
  GARRAY_RETURN_IF_ERROR(child->Sync());
  return count == 1 ? absl::OkStatus() : absl::InternalError("the child has acted for the rank");
}

// For hosts with 64 MiB of shared memory: two arrays that fit only one at a time.
absl::Status FillSharedMemory(Team& team) {
  const int64_t size = int64_t{15 << 20} * team.size();
  GARRAY_RETURN_IF_ERROR(Array<char>::Create(team, size).status());
  GARRAY_ASSIGN_OR_RETURN(const auto kept, Array<char>::Create(team, size, {.fill = 1}));
  return Array<char>::Create(team, size * 3 / 2, {.name = "third"}).status();
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, std::function<absl::Status(Team&)>> scenarios = {
      {"succeed", Succeed},
      {"return-early", ReturnEarly},
      {"fail-early", FailEarly},
      {"leave-sub-team", LeaveSubTeam},
      {"throw", Throw},
      {"race", Race},
      {"race-in-sub-team", RaceInSubTeam},
      {"come-late", ComeLate},
      {"stay-away", StayAway},
      {"fail-while-others-wait", FailWhileOthersWait},
      {"bad-index", WithArray([](auto& values) { values.Put(100000, 1); })},
      {"global-as-local", WithArray([](auto& values) { values.Local()[values.size() - 1] = 1; })},
      {"bad-op", WithArray([](auto& values) { values.FetchOp(0, 1, garray::Op::kXor); })},
      {"bad-flush", WithArray([](auto& values) { values.Flush(-1); })},
      {"killed", WithArray([](auto& /*values*/) { std::raise(SIGKILL); })},
      {"free-under-updates", FreeUnderUpdates},
      {"bad-push",
       WithArray([](auto& values) { garray::UpdateBuffer<double>::Create(values)->Push(-1, 1); })},
      {"use-after-free", UseAfterFree},
      {"bad-outbox", BadOutbox},
      {"fork-and-exit", ForkAndExit},
      {"moved-team", AfterMove([](Team& team, auto&) { return team.Split(0); },
                               [](auto& team) { return team.Sync(); })},
      {"moved-array", AfterMove([](Team& team, auto&) { return Array<int>::Create(team, 1); },
                                [](auto& array) { array.Put(0, 1); })},
      {"moved-map",
       AfterMove([](Team& team, auto&) { return garray::HashMap<int, int>::Create(team); },
                 [](auto& map) { return map.Find(0); })},
      {"moved-queue",
       AfterMove([](Team& team, auto&) { return garray::Queue<int>::Create(team, 4); },
                 [](auto& queue) { return queue.Pop(0); })},
      {"moved-locks",
       AfterMove([](Team& team, auto&) { return garray::LockArray::Create(team, 1); },
                 [](auto& locks) { return locks.Lock(0); })},
      {"moved-tasks",
       AfterMove([](Team& team, auto&) { return garray::TaskCounter::Create(team, 9); },
                 [](auto& tasks) { return tasks.Next(); })},
      {"moved-halo", AfterMove([](Team&, auto& grid) { return garray::Halo::Create(grid); },
                               [](auto& halo) { return halo.Update(); })},
      {"moved-updates",
       AfterMove([](Team&, auto& grid) { return garray::UpdateBuffer<int>::Create(grid); },
                 [](auto& updates) { updates.Push(0, 1); })},
      {"moved-sync",
       AfterMove([](Team& team, auto&) { return garray::NeighborSync::Create(team, {}); },
                 [](auto& ring) { return ring.Sync(); })},
      {"moved-rounds",
       AfterMove([](Team& team, auto&) { return garray::NeighborExchange<int>::Create(team, {}); },
                 [](auto& ring) { return ring.Round(); })},
      {"fill-shared-memory", FillSharedMemory},
  };
  return garray::Run(argc, argv, scenarios.at(argv[argc - 1]));
}

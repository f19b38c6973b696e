// Part of the record of release 0.1, commit a83b8e2. Never edit it to follow a change: see BUILD.
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "garray/garray.h"
#include "tests/released/v0_1/require.h"

namespace released {
namespace {

using garray::Array;
using garray::Op;

static_assert(std::is_same_v<garray::LockArray::Options, garray::LockArrayOptions> &&
              std::is_same_v<garray::TaskCounter::Options, garray::TaskCounterOptions> &&
              std::is_same_v<garray::Halo::Options, garray::HaloOptions> &&
              std::is_same_v<garray::TaskCounter::Iterator::value_type, int64_t>);
static_assert(std::is_same_v<garray::TaskCounter::Iterator::difference_type, std::ptrdiff_t>);

void Locks(const garray::Team& team) {
  garray::LockArray locks = Ok(garray::LockArray::Create(team, 1));
  locks = Ok(garray::LockArray::Create(team, 2, {.name = "locks"}));
  REQUIRE(locks.team().size() == team.size() && locks.size() == 2);
  REQUIRE(locks.name() == garray::LockArrayOptions{"locks"}.name);
  auto count = Ok(Array<int64_t>::Create(team, 1));
  Ok(locks.Lock(1));
  count.Put(0, count.Get(0) + 1);
  Ok(locks.Unlock(1));
  {
    const garray::LockGuard guard = Ok(locks.Guard(1));
    count.Put(0, count.Get(0) + 1);
  }
  Ok(locks.LockShared(1));
  REQUIRE(count.Get(0) >= 2);
  Ok(locks.UnlockShared(1));
  {
    const garray::LockGuard guard = Ok(locks.GuardShared(1));
    REQUIRE(count.Get(0) >= 2);
  }
  REQUIRE(absl::IsFailedPrecondition(locks.Unlock(1)) && absl::IsOutOfRange(locks.Lock(2)));
  REQUIRE(Holds(All(count), {2.0 * team.size()}));
  Ok(locks.Free());
}

void Signals(const garray::Team& team) {
  auto values = Ok(Array<int64_t>::Create(team, 2 * int64_t{team.size()}));
  auto signals = Ok(Array<int64_t>::Create(team, team.size()));
  const int64_t next = Next(team);
  const int64_t own = team.rank();
  Ok(garray::PutWithSignal(values, {2 * next, (2 * next) + 1}, Numbers{7}, signals, next, 2));
  REQUIRE(garray::WaitUntil(signals, own, 2) >= 2 && values.Get(2 * own) == 7);
  Ok(garray::PutWithSignal(values, {(2 * next) + 1, (2 * next) + 2}, Numbers{8}, signals, next, 3,
                           Op::kSum));
  REQUIRE(garray::WaitUntil(signals, own, [](int64_t signal) { return signal > 2; }) == 5);
  REQUIRE(values.Get((2 * own) + 1) == 8);
  Ok(team.Sync());
}

void Tasks(const garray::Team& team) {
  const garray::TaskCounterOptions usual;
  const garray::TaskCounterOptions in_order = {3, true};
  REQUIRE(usual.chunk == 1 && !usual.guided && in_order.chunk == 3 && in_order.guided);
  auto tasks = Ok(garray::TaskCounter::Create(team, 10));
  int64_t sum = 0;
  for (const int64_t task : tasks) sum += task;
  REQUIRE(Ok(team.AllReduce(sum, Op::kSum)) == 45 && tasks.Next().empty());
  tasks = Ok(garray::TaskCounter::Create(team, 0, {.chunk = 2, .guided = true}));
  Ok(tasks.Reset(20));
  REQUIRE(tasks.size() == 20 && tasks.team().size() == team.size());
  int64_t count = tasks.Next().size();
  for (auto at = tasks.begin(); at != garray::TaskCounter::end(); at++) ++count;
  REQUIRE(Ok(team.AllReduce(count, Op::kSum)) == 20);
}

void Halos(const garray::Team& team) {
  REQUIRE(garray::HaloOptions().corners && !garray::HaloOptions{false}.corners);
  auto ring = Ok(Array<int64_t>::Create(team, team.size(), {.ghosts = 1, .periodic = {true}}));
  const auto cells = ring.Local();
  garray::Halo halo = Ok(garray::Halo::Create(ring));
  cells(0) = team.rank();
  Ok(halo.Update());
  REQUIRE(cells(-1) == Previous(team) && cells(1) == Next(team));
  halo = Ok(garray::Halo::Create(ring, {.corners = false}));
  cells(0) += 10;
  Ok(halo.Start());
  Ok(halo.Wait());
  REQUIRE(cells(1) == Next(team) + 10 && halo.team().size() == team.size());
  Ok(team.Sync());
}

void NeighborSyncs(const garray::Team& team) {
  auto array = Ok(Array<int64_t>::Create(team, team.size()));
  garray::NeighborSync sync = Ok(garray::NeighborSync::Create(team, {}));
  sync = Ok(garray::NeighborSync::Create(team, std::array{Next(team)}));
  REQUIRE(sync.team().size() == team.size());
  REQUIRE(std::ssize(sync.neighbors()) == std::min(team.size() - 1, 2));
  array.PutAsync(Next(team), team.rank() + 1);
  Ok(sync.Start());
  Ok(sync.Wait());
  REQUIRE(array.Local()(0) == Previous(team) + 1);
  Ok(sync.Sync());
  Ok(team.Sync());
}

void Exchanges(const garray::Team& team) {
  REQUIRE(garray::MaxMessageBytes(team) == team.options().buffer_bytes / 4);
  Numbers received;
  Ok(garray::Exchange<int64_t>(
      team,
      [&](garray::Outbox<int64_t>& outbox) {
        for (const int64_t message : {5, 6}) outbox.Send(Next(team), message);
      },
      [&](int source, const int64_t& message) {
        REQUIRE(source == Previous(team));
        received.push_back(message);
      }));
  REQUIRE(Holds(received, {5, 6}));
  std::string text;
  Ok(garray::Exchange<std::string_view>(
      team,
      [&](garray::Outbox<std::string_view>& outbox) {
        outbox.Send(Next(team), "text");
        return absl::OkStatus();
      },
      [&](int /*source*/, std::string_view message) {
        text += message;
        return absl::OkStatus();
      }));
  REQUIRE(text == "text");
}

void Rounds(const garray::Team& team) {
  using Neighbors = garray::NeighborExchange<int64_t>;
  Neighbors exchange = Ok(Neighbors::Create(team, {}));
  exchange = Ok(Neighbors::Create(team, std::array{Next(team)}));
  const size_t count = exchange.neighbors().size();
  REQUIRE(std::cmp_equal(count, std::min(team.size() - 1, 2)));
  for (const bool collective : {false, true}) {
    for (size_t i = 0; i < count; ++i) exchange.outbox(i).push_back(team.rank());
    if (collective) {
      REQUIRE(Ok(exchange.CollectiveRound(1, std::plus<>())) == team.size());
    } else {
      Ok(exchange.Round());
    }
    for (size_t i = 0; i < count; ++i) {
      REQUIRE(exchange.inbox(i).size() == 1 && exchange.inbox(i)[0] == exchange.neighbors()[i]);
    }
  }
  Ok(team.Sync());
}

}  // namespace

void UseCoordination(const garray::Team& team) {
  Locks(team);
  Signals(team);
  Tasks(team);
  Halos(team);
  NeighborSyncs(team);
  Exchanges(team);
  Rounds(team);
}

}  // namespace released

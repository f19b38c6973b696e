#include "garray/check/internal/watch.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <span>

#include "absl/status/statusor.h"
#include "garray/base/internal/hash.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/check/internal/auditor.h"
#include "garray/check/internal/traffic.h"
#include "garray/check/internal/use.h"
#include "garray/layout/internal/patch.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/window.h"
#include "garray/team/internal/clock.h"
#include "garray/team/internal/label.h"
#include "garray/team/internal/team_state.h"
#include "garray/team/mpi_lock.h"
#include "garray/team/team.h"

namespace garray::internal {
namespace {

constexpr int64_t kAnyKey = -2;  // Every release on an object is left under this key too.

// Where `owner` keeps the clock for a `key` of `object`.
Patch ClockOf(int owner, int64_t object, int64_t key, int64_t in_buffer = 0) {
  const std::array<int64_t, 2> name = {object, key};
  const auto place = static_cast<int64_t>(StableHash(name.data(), sizeof(name)) % Auditor::kClocks);
  const int64_t processes = Clock::OfProcess().processes();
  return Patch::Run(owner, place * processes, processes, in_buffer);
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Watch>> Watch::Create(const Label& label) {
  const Team& team = label.team();
  if (!team.options().check && !team.options().stats) return nullptr;
  GARRAY_ASSIGN_OR_RETURN(Auditor* const auditor, Auditor::Of(StateOf(team)));
  const MpiLock lock;
  return std::make_shared<const Watch>(label, *auditor);
}

Watch::Watch(const Label& label, Auditor& auditor)
    : team_(StateOf(label.team())),
      auditor_(auditor),
      traffic_(auditor.TrafficOf(label.subject())),
      object_(label.serial()) {}

void Watch::Count(int owner, int64_t operations, int64_t bytes) const {
  if (!team_.options().stats) return;
  const MpiLock lock;
  Traffic::Distance distance = Traffic::kRemote;
  if (std::ranges::binary_search(team_.topology().node_ranks, owner)) {
    distance = owner == team_.rank() ? Traffic::kOwn : Traffic::kSameNode;
  }
  traffic_.operations[distance] += operations;
  traffic_.bytes[distance] += bytes;
  traffic_.operations_by_owner[owner] += operations;
}

void Watch::CountFlush() const {
  const MpiLock lock;
  ++traffic_.flushes;
}

void Watch::CountRoundTrip() const {
  const MpiLock lock;
  ++traffic_.round_trips;
}

void Watch::Release(int owner, int64_t key) const {
  Window* const clocks = auditor_.clocks();
  if (clocks == nullptr) return;
  const MpiLock lock;
  const Clock::Times times = Clock::OfProcess().Publish();
  const Access raise = {.kind = Access::Kind::kAccumulate, .values = times.data(), .op = Op::kMax};
  clocks->Start(raise, ClockOf(owner, object_, key));
  clocks->Start(raise, ClockOf(owner, object_, kAnyKey));
  clocks->Flush({&owner, 1});
}

void Watch::Acquire(int owner, int64_t key) const {
  Window* const clocks = auditor_.clocks();
  if (clocks == nullptr) return;
  const MpiLock lock;
  const int64_t processes = Clock::OfProcess().processes();
  Clock::Times times(2 * processes);
  const Access load = {.kind = Access::Kind::kGetAccumulate, .results = times.data()};
  clocks->Start(load, ClockOf(owner, object_, key == kManyKeys ? kAnyKey : key));
  if (key != kManyKeys) clocks->Start(load, ClockOf(owner, object_, kManyKeys, processes));
  clocks->Flush({&owner, 1});
  Clock::OfProcess().Merge(std::span(times).first(processes));
  Clock::OfProcess().Merge(std::span(times).last(processes));
}

}  // namespace garray::internal

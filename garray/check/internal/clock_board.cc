#include "garray/check/internal/clock_board.h"

#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "absl/status/statusor.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/hash.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/check/internal/use.h"
#include "garray/layout/internal/patch.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/window.h"
#include "garray/team/internal/clock.h"
#include "garray/team/mpi_lock.h"

namespace garray::internal {
namespace {

constexpr int64_t kSlots = 1024;
constexpr int64_t kAny = -2;  // The key under which every release on an object is left too.

int64_t Processes() { return std::ssize(*Clock::OfProcess().others()); }

Patch Slot(int owner, int64_t object, int64_t key, int64_t in_buffer = 0) {
  const std::array<int64_t, 2> place = {object, key};
  const auto slot = static_cast<int64_t>(StableHash(place.data(), sizeof(place)) % kSlots);
  return Patch::Run(owner, slot * Processes(), Processes(), in_buffer);
}

}  // namespace

absl::StatusOr<ClockBoard> ClockBoard::Create(TeamState& team) {
  const auto block_size = [](int /*rank*/) {
    const MpiLock lock;
    return kSlots * Processes();
  };
  GARRAY_ASSIGN_OR_RETURN(auto slots, Window::Create(team, {.subject = "checked mode",
                                                            .type = kElementType<int64_t>,
                                                            .block_size = block_size}));
  return ClockBoard(std::move(slots));
}

void ClockBoard::Release(int owner, int64_t object, int64_t key) const {
  const Clock::Times times = Clock::OfProcess().Publish();
  const Access raise = {.kind = Access::Kind::kAccumulate, .values = times.data(), .op = Op::kMax};
  slots_->Start(raise, Slot(owner, object, key));
  slots_->Start(raise, Slot(owner, object, kAny));
  slots_->Flush({&owner, 1});
}

void ClockBoard::Acquire(int owner, int64_t object, int64_t key) const {
  const int64_t processes = Processes();
  Clock::Times times(2 * processes);
  const Access load = {.kind = Access::Kind::kGetAccumulate, .results = times.data()};
  slots_->Start(load, Slot(owner, object, key == kManyKeys ? kAny : key));
  if (key != kManyKeys) slots_->Start(load, Slot(owner, object, kManyKeys, processes));
  slots_->Flush({&owner, 1});
  Clock::OfProcess().Merge(std::span(times).first(processes));
  Clock::OfProcess().Merge(std::span(times).last(processes));
}

}  // namespace garray::internal

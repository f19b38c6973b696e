#include "garray/team/internal/read_pacer.h"

#include <algorithm>
#include <chrono>
#include <cstdint>

#include "garray/team/internal/team_state.h"
#include "garray/team/mpi_lock.h"

namespace garray::internal {

constinit thread_local int reads_until_look = 1;

void ServeBetweenReads(const TeamState& team) {
  using Timer = std::chrono::steady_clock;
  constexpr Timer::duration kInterval = std::chrono::microseconds(100);
  constexpr int64_t kMostReads = 512;  // Enough to hide the cost of the clock.
  thread_local Timer::time_point looked;
  thread_local Timer::time_point served;
  thread_local int64_t reads = 1;

  const Timer::time_point now = Timer::now();
  // As many as fit the interval at the recent pace, so a loop that sleeps serves at each read.
  reads = std::clamp<int64_t>(reads * kInterval / std::max(now - looked, Timer::duration(1)), 1,
                              kMostReads);
  reads_until_look = static_cast<int>(reads);
  looked = now;
  if (now - served < kInterval || !TeamState::ProcessServesOtherNodes()) return;
  served = now;
  IfMpiLockIsFree([&] { team.Progress(); });
}

}  // namespace garray::internal

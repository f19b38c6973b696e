#include "garray/team/internal/poller.h"

#include <mpi.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <stop_token>
#include <thread>

#include "garray/team/internal/members.h"
#include "garray/team/internal/mpi_faults.h"
#include "garray/team/internal/read_pacer.h"
#include "garray/team/internal/responder.h"
#include "garray/team/internal/team_state.h"
#include "garray/team/mpi_lock.h"

namespace garray::internal {
namespace {

constinit std::atomic<int> multi_node_teams = 0;

}  // namespace

Poller::Poller(const Members& members) : members_(members) {
  if (!members_.one_node()) ++multi_node_teams;
}

void Poller::Free() const {
  if (!members_.one_node()) --multi_node_teams;
}

bool Poller::MayServeOtherNodes() const { return multi_node_teams > 0 || !members_.root_has_job; }

void Poller::Poll() const {
  const MpiLock lock;
  if (members_.comm != MPI_COMM_NULL) MakeProgress(members_.comm, members_.rank, members_.size);
  DrainRequests();
}

void Poller::StartThread() {
  thread_ = std::jthread([this](const std::stop_token& stop) {
    // A poll handles about one message, and an operation takes several.
    constexpr int kPollsPerWake = 8;
    while (!stop.stop_requested()) {
      for (int i = 0; i < kPollsPerWake; ++i) IfMpiLockIsFree([this] { Poll(); });
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  });
}

constinit thread_local int reads_until_look = 1;

void ServeBetweenReads(const TeamState* team) {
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
  if (now - served < kInterval || (multi_node_teams == 0 && !IsServing())) return;
  served = now;
  if (team != nullptr) IfMpiLockIsFree([&] { team->Progress(); });
}

}  // namespace garray::internal

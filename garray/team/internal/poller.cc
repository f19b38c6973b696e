#include "garray/team/internal/poller.h"

#include <mpi.h>

#include <atomic>
#include <chrono>
#include <stop_token>
#include <thread>

#include "garray/team/internal/members.h"
#include "garray/team/internal/mpi_faults.h"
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

bool Poller::ProcessServesOtherNodes() { return multi_node_teams > 0; }

void Poller::Poll() const {
  const MpiLock lock;
  if (members_.comm != MPI_COMM_NULL) MakeProgress(members_.comm, members_.rank, members_.size);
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

}  // namespace garray::internal

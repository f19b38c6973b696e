#include "garray/team/internal/responder.h"

#include <mpi.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <stop_token>
#include <thread>
#include <vector>

#include "garray/team/internal/function_scope.h"
#include "garray/team/internal/read_pacer.h"
#include "garray/team/mpi_lock.h"

namespace garray::internal {
namespace {

struct Serving {
  std::vector<Responder*> responders;
  std::jthread standby;  // It never waits for the MpiLock, so it may be stopped under that.
  int64_t activity = 0;
};

// Under the MpiLock. Never destroyed: MPI may end in an exit handler.
Serving& ProcessServing() {
  static auto* const serving = new Serving;
  return *serving;
}

// Set by each poll that is not the standby thread's.
constinit std::atomic<bool> program_has_polled = false;
constinit thread_local bool answering = false;

bool PollResponders() {
  bool found = false;
  IfMpiLockIsFree([&found] {
    // A request is being applied, by code that serves now and then.
    if (answering || InRemoteFunction()) return;
    answering = true;
    for (Responder* responder : ProcessServing().responders) found |= responder->Serve();
    answering = false;
  });
  return found;
}

// A probe that finds nothing may have fetched a message for the next one, so it takes two.
bool Drain() {
  constexpr int kMostMessages = 64;
  int messages = 0;
  for (int misses = 0; misses < 2 && messages < kMostMessages;) {
    if (PollResponders()) {
      ++messages;
      misses = 0;
    } else {
      ++misses;
    }
  }
  return messages > 0;
}

// It often shares a core with the program. So it naps for longer the less there is to do, and never
// yields, which would give the core away for a whole time slice.
void StandBy(const std::stop_token& stop) {
  using Timer = std::chrono::steady_clock;
  constexpr std::chrono::microseconds kShortestNap(50);
  constexpr std::chrono::microseconds kLongestNap(1000);
  constexpr std::chrono::microseconds kLinger(100);  // For the next request of the same origin.
  for (std::chrono::microseconds nap = kLongestNap; !stop.stop_requested();) {
    program_has_polled.store(false, std::memory_order_relaxed);
    std::this_thread::sleep_for(nap);
    nap = std::min(2 * nap, kLongestNap);
    for (Timer::time_point until; !program_has_polled.load(std::memory_order_relaxed);) {
      if (Drain()) {
        until = Timer::now() + kLinger;
        nap = kShortestNap;
      } else if (Timer::now() >= until) {
        break;
      }
      LetOthersTakeMpiLock();
    }
  }
}

}  // namespace

constinit std::atomic<bool> has_responders = false;

void StartServing(Responder& responder) {
  Serving& serving = ProcessServing();
  serving.responders.push_back(&responder);
  has_responders = true;
  if (!serving.standby.joinable() && CanStandBy()) serving.standby = std::jthread(StandBy);
}

void StopServing(Responder& responder) {
  Serving& serving = ProcessServing();
  std::erase(serving.responders, &responder);
  if (!serving.responders.empty()) return;
  has_responders = false;
  serving.standby = {};
}

bool IsServing() { return has_responders.load(std::memory_order_relaxed); }

bool IsAnswering() { return answering; }

bool CanStandBy() {
  const MpiLock lock;
  int provided = 0;
  MPI_Query_thread(&provided);
  return provided == MPI_THREAD_MULTIPLE;
}

void ServeRequests() {
  if (!IsServing()) return;
  program_has_polled.store(true, std::memory_order_relaxed);
  PollResponders();
}

void DrainRequests() {
  if (!IsServing()) return;
  program_has_polled.store(true, std::memory_order_relaxed);
  Drain();
}

int64_t RequestActivity() { return ProcessServing().activity; }

void NoteRequestActivity() { ++ProcessServing().activity; }

void SettleRequests() {
  for (Responder* responder : ProcessServing().responders) responder->Settle();
}

void DropParkedRequests() {
  for (Responder* responder : ProcessServing().responders) responder->DropParked();
}

}  // namespace garray::internal

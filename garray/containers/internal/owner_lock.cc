#include "garray/containers/internal/owner_lock.h"

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <span>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "garray/base/status_macros.h"
#include "garray/containers/internal/block.h"
#include "garray/rma/internal/served_network.h"
#include "garray/rma/internal/ticket_lock.h"
#include "garray/rma/internal/window.h"
#include "garray/serve/internal/round_trip.h"
#include "garray/serve/internal/server.h"
#include "garray/team/internal/deadlock.h"
#include "garray/team/internal/function_scope.h"
#include "garray/team/internal/label.h"
#include "garray/team/internal/team_state.h"
#include "garray/team/internal/wait.h"
#include "garray/team/team.h"

namespace garray::internal {
namespace {

constexpr int64_t kLockOffset = 0;

constinit thread_local const Holding* innermost_holding = nullptr;

// Waits until some of `tickets` are granted, and adds their ranks to `granted`.
absl::Status AwaitSome(const Label& label, Window& window, Tickets& tickets, OnDeadlock on_deadlock,
                       Tickets::Ranks& granted) {
  const auto poll = [&] { return tickets.Poll(granted); };
  if (!poll())
    GARRAY_RETURN_IF_ERROR(
        AwaitOwner(label, tickets.waiting()[0], on_deadlock, poll, /*polls_memory=*/true));
  window.Fence();
  return absl::OkStatus();
}

void Release(Window& window, std::span<const int> ranks, LockMode mode) {
  std::atomic_thread_fence(std::memory_order_release);
  window.Fence();
  Tickets::Release(window, ranks, kLockOffset, mode);
}

absl::Status Acquire(const Label& label, Window& window, int rank, LockMode mode,
                     OnDeadlock on_deadlock) {
  if (!window.locks_on_node()) {
    Tickets tickets(window, {&rank, 1}, kLockOffset, mode, /*peek=*/true);
    Tickets::Ranks granted;
    return AwaitSome(label, window, tickets, on_deadlock, granted);
  }
  std::byte* const block = window.Direct(rank);
  if (block == nullptr) {
    RoundTrip call(window.served()->client(), window.served()->AddressOf(rank, kLockVerb), {});
    return AwaitParked(label, rank, on_deadlock, call);
  }
  window.NoteRead();
  const auto take = [&] { return TryLockVersion(VersionOf(block)); };
  // An owner must try between any two requests, or parked ones would always get there first.
  return take() ? absl::OkStatus()
                : AwaitOwner(label, rank, on_deadlock, take,
                             /*polls_memory=*/window.served() == nullptr);
}

}  // namespace

absl::Status AwaitOwner(const Label& label, int rank, OnDeadlock on_deadlock,
                        absl::FunctionRef<bool()> granted, bool polls_memory) {
  const auto explain = [&] {
    return WaitAccount{.call = "a call",
                       .object = label.subject(),
                       .detail = absl::StrCat("another call holds the part of its rank ", rank),
                       .needs = {label.meeting().Blocked()}};
  };
  // No handler runs, since one that used this object would queue behind its own thread.
  return WaitFor({.explain = explain,
                  .on_deadlock = on_deadlock,
                  .team = &StateOf(label.team()),
                  .polls_memory = polls_memory,
                  .delivers = false},
                 granted);
}

bool AnswerLockRequest(const Window& window, const IncomingRequest& request) {
  std::byte* const block = window.Direct(window.team().rank());
  if (request.verb() == kLockVerb) return TryLockVersion(VersionOf(block));
  UnlockVersion(VersionOf(block));
  return true;
}

absl::Status CheckMayWait(const Label& label, const Window& window, int rank) {
  if (Holding::Any(window, rank)) [[unlikely]]
    return CalledFromOwnFunction();
  if (window.served() != nullptr && window.Direct(rank) == nullptr) {
    GARRAY_RETURN_IF_ERROR(CheckOutsideRemoteFunction());
  }
  return label.meeting().failure();  // A ticket that was given up blocks its queue.
}

absl::Status AwaitParked(const Label& label, int rank, OnDeadlock on_deadlock, RoundTrip& call) {
  absl::Status status = AwaitOwner(label, rank, on_deadlock, [&] { return call.Answered(); });
  return status.ok() || call.Cancel() ? status : absl::OkStatus();
}

absl::Status CalledFromOwnFunction() {
  return absl::FailedPreconditionError(
      "called from inside a function that was passed to it: make the call before or after");
}

Holding::Holding(const Window& window, int rank)
    : window_(window),
      rank_(rank),
      outer_(std::exchange(innermost_holding, this)),
      deferral_(window.locks_on_node() ? DeferFunctions::On::kThisThread
                                       : DeferFunctions::On::kAllThreads) {}

Holding::~Holding() { innermost_holding = outer_; }

bool Holding::Any(const Window& window, std::optional<int> rank) {
  for (const Holding* held = innermost_holding; held != nullptr; held = held->outer_) {
    if (&held->window_ == &window && (!rank || held->rank_ == *rank)) return true;
  }
  return false;
}

OwnerLock::OwnerLock(const Label& label, Window& window, int rank, LockMode mode,
                     OnDeadlock on_deadlock)
    : window_(window),
      rank_(rank),
      mode_(mode),
      status_(CheckMayWait(label, window, rank)),
      holding_(window, rank) {
  if (status_.ok()) status_ = Acquire(label, window, rank, mode, on_deadlock);
  if (!status_.ok() && on_deadlock == OnDeadlock::kEndJob) [[unlikely]]
    label.Require(status_);
}

OwnerLock::~OwnerLock() {
  if (!status_.ok()) return;
  if (!window_.locks_on_node()) {
    Release(window_, {&rank_, 1}, mode_);
  } else if (std::byte* const block = window_.Direct(rank_)) {
    UnlockVersion(VersionOf(block));
  } else {
    RoundTrip(window_.served()->client(), window_.served()->AddressOf(rank_, kUnlockVerb), {})
        .Await();
  }
}

absl::Status WithOwnerLocks(const Label& label, Window& window, std::span<const int> ranks,
                            LockMode mode,
                            absl::FunctionRef<void(std::span<const int> granted)> serve) {
  for (const int rank : ranks) GARRAY_RETURN_IF_ERROR(CheckMayWait(label, window, rank));
  std::exception_ptr thrown;
  const DeferFunctions deferral(DeferFunctions::On::kAllThreads);
  Tickets tickets(window, ranks, kLockOffset, mode, /*peek=*/true);
  while (!tickets.waiting().empty()) {
    Tickets::Ranks granted;
    GARRAY_RETURN_IF_ERROR(AwaitSome(label, window, tickets, OnDeadlock::kReturn, granted));
    try {
      if (!thrown) serve(granted);
    } catch (...) {
      thrown = std::current_exception();
    }
    Release(window, granted, mode);
  }
  if (thrown) std::rethrow_exception(thrown);
  return absl::OkStatus();
}

}  // namespace garray::internal

#include "garray/containers/internal/owner_lock.h"

#include <atomic>
#include <cstdint>
#include <exception>
#include <optional>
#include <span>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "garray/base/status_macros.h"
#include "garray/rma/internal/ticket_lock.h"
#include "garray/rma/internal/window.h"
#include "garray/team/internal/deadlock.h"
#include "garray/team/internal/label.h"
#include "garray/team/internal/wait.h"
#include "garray/team/team.h"

namespace garray::internal {
namespace {

constexpr int64_t kLockOffset = 0;

std::atomic_ref<uint64_t> Version(const Window& window, int rank) {
  return std::atomic_ref(*reinterpret_cast<uint64_t*>(window.Direct(rank)));
}

constinit thread_local const OwnerLock* innermost_lock = nullptr;

absl::Status CheckMayWait(const Label& label, const Window& window, int rank) {
  if (OwnerLock::IsHeld(window, rank)) [[unlikely]]
    return CalledFromOwnFunction();
  return label.meeting().failure();  // A ticket that was given up blocks its queue.
}

absl::Status AwaitOwner(const Label& label, int rank, OnDeadlock on_deadlock,
                        absl::FunctionRef<bool()> granted) {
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
                  .polls_memory = true,
                  .delivers = false},
                 granted);
}

// Waits until some of `tickets` are granted, and adds their ranks to `granted`.
absl::Status AwaitSome(const Label& label, Window& window, Tickets& tickets, OnDeadlock on_deadlock,
                       Tickets::Ranks& granted) {
  const auto poll = [&] { return tickets.Poll(granted); };
  if (!poll()) GARRAY_RETURN_IF_ERROR(AwaitOwner(label, tickets.waiting()[0], on_deadlock, poll));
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
  GARRAY_RETURN_IF_ERROR(CheckMayWait(label, window, rank));
  if (!window.one_node()) {
    Tickets tickets(window, {&rank, 1}, kLockOffset, mode, /*peek=*/true);
    Tickets::Ranks granted;
    return AwaitSome(label, window, tickets, on_deadlock, granted);
  }
  window.NoteRead();
  const std::atomic_ref version = Version(window, rank);
  const auto take = [&] {
    uint64_t seen = version.load(std::memory_order_relaxed);
    return seen % 2 == 0 && version.compare_exchange_strong(seen, seen + 1);
  };
  if (!take()) GARRAY_RETURN_IF_ERROR(AwaitOwner(label, rank, on_deadlock, take));
  std::atomic_thread_fence(std::memory_order_release);
  return absl::OkStatus();
}

}  // namespace

absl::Status CalledFromOwnFunction() {
  return absl::FailedPreconditionError(
      "called from inside a function that was passed to it: make the call before or after");
}

OwnerLock::OwnerLock(const Label& label, Window& window, int rank, LockMode mode,
                     OnDeadlock on_deadlock)
    : window_(window),
      rank_(rank),
      mode_(mode),
      outer_(innermost_lock),
      status_(Acquire(label, window, rank, mode, on_deadlock)) {
  if (status_.ok()) [[likely]] {
    innermost_lock = this;
  } else if (on_deadlock == OnDeadlock::kEndJob) {
    label.Require(status_);
  }
}

bool OwnerLock::IsHeld(const Window& window, std::optional<int> rank) {
  for (const OwnerLock* lock = innermost_lock; lock != nullptr; lock = lock->outer_) {
    if (&lock->window_ == &window && (!rank || lock->rank_ == *rank)) return true;
  }
  return false;
}

OwnerLock::~OwnerLock() {
  if (!status_.ok()) return;
  innermost_lock = outer_;
  if (window_.one_node()) {
    const std::atomic_ref version = Version(window_, rank_);
    version.store(version.load(std::memory_order_relaxed) + 1, std::memory_order_release);
  } else {
    Release(window_, {&rank_, 1}, mode_);
  }
}

absl::Status WithOwnerLocks(const Label& label, Window& window, std::span<const int> ranks,
                            LockMode mode,
                            absl::FunctionRef<void(std::span<const int> granted)> serve) {
  for (const int rank : ranks) GARRAY_RETURN_IF_ERROR(CheckMayWait(label, window, rank));
  std::exception_ptr thrown;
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

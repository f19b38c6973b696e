#include "garray/containers/internal/owner_lock.h"

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/layout/internal/patch.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/window.h"
#include "garray/sync/internal/ticket.h"
#include "garray/team/internal/deadlock.h"
#include "garray/team/internal/label.h"
#include "garray/team/internal/wait.h"
#include "garray/team/team.h"

namespace garray::internal {
namespace {

constexpr int64_t kRequests = 0;
constexpr int64_t kReleases = 1;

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

// Requests for the ticket locks of several ranks.
class Requests {
 public:
  Requests(const Label& label, Window& window, std::span<const int> ranks, LockMode mode)
      : label_(label),
        window_(window),
        mode_(mode),
        ranks_(ranks.begin(), ranks.end()),
        seen_(ranks.size()) {
    const std::array<uint64_t, 2> ticket = {Ticket(mode), 0};
    for (size_t i = 0; i < ranks.size(); ++i) {
      window.Start({Access::Kind::kGetAccumulate, ticket.data(), seen_[i].data(), Op::kSum},
                   Patch::Run(ranks[i], kRequests, 2));
    }
    Complete();
  }

  bool empty() const { return ranks_.empty(); }

  // Waits until some are granted, and moves those from the list to `granted`.
  absl::Status AwaitSome(OnDeadlock on_deadlock, absl::InlinedVector<int, 1>& granted) {
    if (!TakeGranted(granted)) {
      GARRAY_RETURN_IF_ERROR(AwaitOwner(label_, ranks_.front(), on_deadlock, [&] {
        for (size_t i = 0; i < ranks_.size(); ++i) {
          window_.Start({.kind = Access::Kind::kGetAccumulate, .results = &seen_[i][kReleases]},
                        Patch(ranks_[i], kReleases));
        }
        Complete();
        return TakeGranted(granted);
      }));
    }
    window_.Fence();
    return absl::OkStatus();
  }

 private:
  bool TakeGranted(absl::InlinedVector<int, 1>& granted) {
    for (size_t i = ranks_.size(); i-- > 0;) {
      if (!IsGranted(mode_, seen_[i][kRequests], seen_[i][kReleases])) continue;
      granted.push_back(ranks_[i]);
      ranks_[i] = ranks_.back();
      seen_[i] = seen_.back();
      ranks_.pop_back();
      seen_.pop_back();
    }
    return !granted.empty();
  }

  // An operation on this rank need not serve the others, one of which may hold the lock.
  void Complete() {
    window_.Flush(ranks_);
    label_.team().Progress();
  }

  const Label& label_;
  Window& window_;
  LockMode mode_;
  absl::InlinedVector<int, 1> ranks_;
  absl::InlinedVector<std::array<uint64_t, 2>, 1> seen_;  // The two words of each.
};

void Release(Window& window, std::span<const int> ranks, LockMode mode) {
  std::atomic_thread_fence(std::memory_order_release);
  window.Fence();
  const uint64_t ticket = Ticket(mode);
  for (const int rank : ranks) {
    window.Start({.kind = Access::Kind::kAccumulate, .values = &ticket, .op = Op::kSum},
                 Patch(rank, kReleases));
  }
  window.Flush(ranks);
}

absl::Status Acquire(const Label& label, Window& window, int rank, LockMode mode,
                     OnDeadlock on_deadlock) {
  GARRAY_RETURN_IF_ERROR(CheckMayWait(label, window, rank));
  if (!window.one_node()) {
    absl::InlinedVector<int, 1> granted;
    return Requests(label, window, {&rank, 1}, mode).AwaitSome(on_deadlock, granted);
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
  for (Requests requests(label, window, ranks, mode); !requests.empty();) {
    absl::InlinedVector<int, 1> granted;
    GARRAY_RETURN_IF_ERROR(requests.AwaitSome(OnDeadlock::kReturn, granted));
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

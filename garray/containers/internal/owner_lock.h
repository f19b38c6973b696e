// The lock over one owner's part of a container: the first two words of its block.
//
// On one node the first word is a version, odd while the lock is held. There the lock is always
// exclusive, and readers first try without it (UnlockedBlock). Across nodes MPI leaves a get that
// races a put undefined, so everyone takes a ticket lock, through MPI.
#ifndef GARRAY_CONTAINERS_INTERNAL_OWNER_LOCK_H_
#define GARRAY_CONTAINERS_INTERNAL_OWNER_LOCK_H_

#include <cstdint>
#include <optional>
#include <span>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "garray/rma/internal/ticket_lock.h"
#include "garray/rma/internal/window.h"
#include "garray/team/internal/deadlock.h"
#include "garray/team/internal/label.h"

namespace garray::internal {

// The error for a call on a container from inside a function that the program passed to it.
absl::Status CalledFromOwnFunction();

// The holder completes its own transfers before it lets go.
class [[nodiscard]] OwnerLock {
 public:
  // Waits for the lock of `rank` in the object that has `label`.
  OwnerLock(const Label& label, Window& window, int rank, LockMode mode, OnDeadlock on_deadlock);
  OwnerLock(const OwnerLock&) = delete;
  OwnerLock& operator=(const OwnerLock&) = delete;
  ~OwnerLock();

  // FailedPrecondition if it is not held: the job is deadlocked, or this thread already holds the
  // lock, and has come here from a function of the program's. With kEndJob it is always OK.
  const absl::Status& status() const { return status_; }

  // Whether this thread holds the lock of `rank` in `window`, or that of any rank.
  static bool IsHeld(const Window& window, std::optional<int> rank = {});

 private:
  Window& window_;
  int rank_;
  LockMode mode_;
  const OwnerLock* outer_;  // The lock that this thread took before, if it still has it.
  absl::Status status_;
};

// Across nodes: asks for the locks of all `ranks` at once, and calls `serve` with those that are
// granted, until each has been served. It never holds one while it waits, so it cannot deadlock.
// If `serve` throws, the remaining locks are still taken and released in turn. It fails as an
// OwnerLock does.
absl::Status WithOwnerLocks(const Label& label, Window& window, std::span<const int> ranks,
                            LockMode mode,
                            absl::FunctionRef<void(std::span<const int> granted)> serve);

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_OWNER_LOCK_H_

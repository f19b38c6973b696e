// The lock over one owner's part of a container: the first two words of its block.
//
// In shared memory the first word is a version (see block.h), and the lock is always exclusive. On
// the served transport the owner takes it for the ranks of other nodes. On the rma transport MPI
// leaves a get that races a put undefined, so everyone takes a ticket lock, through MPI. A map uses
// only that, and otherwise the finer locks of table_writer.h.
#ifndef GARRAY_CONTAINERS_INTERNAL_OWNER_LOCK_H_
#define GARRAY_CONTAINERS_INTERNAL_OWNER_LOCK_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "garray/rma/internal/served_requests.h"
#include "garray/rma/internal/ticket_lock.h"
#include "garray/rma/internal/window.h"
#include "garray/team/internal/deadlock.h"
#include "garray/team/internal/function_scope.h"
#include "garray/team/internal/label.h"

namespace garray::internal {

class RoundTrip;

// The error for a call on a container from inside a function that the program passed to it.
absl::Status CalledFromOwnFunction();

// The verbs of a served container that has an OwnerLock.
enum ContainerVerb : uint8_t { kLockVerb = kFirstObjectVerb, kUnlockVerb, kFirstContainerVerb };

inline uint64_t& VersionOf(std::byte* block) { return *reinterpret_cast<uint64_t*>(block); }

// A Handler for the first two verbs.
bool AnswerLockRequest(const Window& window, const IncomingRequest& request);

// Returns FailedPrecondition if a wait for the part of `rank` could never end. See
// OwnerLock::status.
absl::Status CheckMayWait(const Label& label, const Window& window, int rank);
// Waits until `granted`, for something that another call holds in the part of `rank`.
absl::Status AwaitOwner(const Label& label, int rank, OnDeadlock on_deadlock,
                        absl::FunctionRef<bool()> granted, bool polls_memory = false);
// Waits for the reply to a `call` that `rank` parks while its lock or a lease is held. On a
// deadlock the call has had no effect.
absl::Status AwaitParked(const Label& label, int rank, OnDeadlock on_deadlock, RoundTrip& call);

// Notes for its life that this thread holds something that calls on the part of `rank` wait for.
class [[nodiscard]] Holding {
 public:
  Holding(const Window& window, int rank);
  Holding(const Holding&) = delete;
  Holding& operator=(const Holding&) = delete;
  ~Holding();

  // Whether this thread has one for `rank` in `window`, or for any rank.
  static bool Any(const Window& window, std::optional<int> rank = {});

 private:
  const Window& window_;
  int rank_;
  const Holding* outer_;
  DeferFunctions deferral_;
};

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

 private:
  Window& window_;
  int rank_;
  LockMode mode_;
  absl::Status status_;
  Holding holding_;
};

// On the rma transport: asks for the locks of all `ranks` at once, and calls `serve` with those
// that are granted, until each has been served. It never holds one while it waits, so it cannot
// deadlock. If `serve` throws, the remaining locks are still taken and released in turn. It fails
// as an OwnerLock does.
absl::Status WithOwnerLocks(const Label& label, Window& window, std::span<const int> ranks,
                            LockMode mode,
                            absl::FunctionRef<void(std::span<const int> granted)> serve);

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_OWNER_LOCK_H_

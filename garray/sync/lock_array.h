#ifndef GARRAY_SYNC_LOCK_ARRAY_H_
#define GARRAY_SYNC_LOCK_ARRAY_H_

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/base/internal/handle.h"
#include "garray/rma/internal/ticket_lock.h"
#include "garray/team/team.h"

namespace garray {

namespace internal {
class LockTable;
}  // namespace internal

// Holds one lock of a LockArray until it is destroyed, by the thread that took it.
class [[nodiscard]] LockGuard {
 public:
  LockGuard(LockGuard&&) noexcept = default;
  LockGuard& operator=(LockGuard&&) = delete;
  ~LockGuard();

 private:
  friend class LockArray;

  LockGuard(std::shared_ptr<internal::LockTable> table, int64_t index, internal::LockMode mode)
      : table_(std::move(table)), index_(index), mode_(mode) {}

  std::shared_ptr<internal::LockTable> table_;
  int64_t index_;
  internal::LockMode mode_;
};

// The same on every rank.
struct LockArrayOptions {
  std::string name = {};  // For messages.
};

// Locks that any rank takes, exclusive or shared, in the order in which they asked. Lock i lives on
// rank i modulo the team's size. All calls but Create and Free are one-sided.
//
//   {
//     GARRAY_ASSIGN_OR_RETURN(const garray::LockGuard guard, locks.Guard(i));
//     balances.Put(i, balances.Get(i) + amount);
//   }
//
// Unlocking first completes all of this rank's operations, on every array, so the next holder sees
// them and this rank's local stores. A lock belongs to the thread that took it.
//
// The calls return OutOfRange for a bad index, and FailedPrecondition for locking what this thread
// holds or unlocking what it does not. A wait for a lock returns that in a deadlock too, as do all
// later ones on the array. Locks still held when the array and its guards are gone are
// unlocked.
class LockArray {
 public:
  using Options = LockArrayOptions;

  // Collective.
  static absl::StatusOr<LockArray> Create(const Team& team, int64_t size,
                                          const Options& options = {});

  LockArray(LockArray&&) noexcept = default;
  LockArray& operator=(LockArray&&) noexcept = default;

  // Collective. Frees the memory now, and with it any lock still held.
  absl::Status Free();

  const Team& team() const;
  const std::string& name() const;
  int64_t size() const;

  absl::StatusOr<LockGuard> Guard(int64_t index);
  absl::StatusOr<LockGuard> GuardShared(int64_t index);

  absl::Status Lock(int64_t index);
  absl::Status Unlock(int64_t index);
  absl::Status LockShared(int64_t index);
  absl::Status UnlockShared(int64_t index);

 private:
  explicit LockArray(std::shared_ptr<internal::LockTable> table) : table_(std::move(table)) {}

  internal::Handle<std::shared_ptr<internal::LockTable>> table_;
};

}  // namespace garray

#endif  // GARRAY_SYNC_LOCK_ARRAY_H_

#include "garray/rma/internal/stripe_locks.h"

#include <atomic>

#include "garray/team/internal/wait.h"

namespace garray::internal {

void StripeLocks::Lock::Wait() {
  const std::atomic_ref held(held_);
  WaitForSpinLock([&] {
    return held.load(std::memory_order_relaxed) == 0 &&
           held.exchange(1, std::memory_order_acquire) == 0;
  });
}

}  // namespace garray::internal

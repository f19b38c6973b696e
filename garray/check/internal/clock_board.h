
#ifndef GARRAY_CHECK_INTERNAL_CLOCK_BOARD_H_
#define GARRAY_CHECK_INTERNAL_CLOCK_BOARD_H_

#include <cstdint>
#include <memory>
#include <utility>

#include "absl/status/statusor.h"
#include "garray/rma/internal/window.h"
#include "garray/team/internal/collective.h"

namespace garray::internal {

// Carries clocks along with atomics, locks and queues. A rank leaves its clock with the owner
// before it writes, and one that has read takes up what is there. Places that hash alike share a
// slot, which can hide a race but never invents one. Every call needs the MpiLock.
class ClockBoard {
 public:
  // Collective.
  static absl::StatusOr<ClockBoard> Create(TeamState& team);

  void Release(int owner, int64_t object, int64_t key) const;
  void Acquire(int owner, int64_t object, int64_t key) const;

 private:
  explicit ClockBoard(std::shared_ptr<Window> slots) : slots_(std::move(slots)) {}

  std::shared_ptr<Window> slots_;
};

}  // namespace garray::internal

#endif  // GARRAY_CHECK_INTERNAL_CLOCK_BOARD_H_

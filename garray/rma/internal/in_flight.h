#ifndef GARRAY_RMA_INTERNAL_IN_FLIGHT_H_
#define GARRAY_RMA_INTERNAL_IN_FLIGHT_H_

#include <cstdint>
#include <optional>

#include "garray/base/op.h"
#include "garray/rma/internal/access.h"
#include "garray/team/internal/mpi_faults.h"

namespace garray::internal {

// The operations in flight to one target, as far as they decide whether a new atomic must wait for
// a flush. WindowFaults has the two reasons why it might.
class InFlight {
 public:
  void Add(const Access& access, int64_t bytes) {
    bytes_ += WindowFaults::kOperationBytes + bytes;
    if (!access.atomic()) return;
    if (access.kind == Access::Kind::kAccumulate) update_ = access.op;
    const Op order = OrderOf(access);
    order_ = order_.value_or(order) == order ? order : Op::kReplace;
  }

  void EndFragment() { bytes_ += WindowFaults::kFragmentBytes; }

  // Whether the order of `atomic` matters, and it would not fit the first fragment.
  bool MayBeOvertakenBy(const Access& atomic, int64_t bytes) const {
    return order_ && (*order_ == Op::kReplace || *order_ != OrderOf(atomic)) &&
           bytes_ + WindowFaults::kOperationBytes + bytes > WindowFaults::kFragmentBytes;
  }

  bool DiffersFrom(const Access& atomic) const {
    return update_ && (atomic.kind != Access::Kind::kAccumulate || atomic.op != *update_);
  }

 private:
  // Updates by the same Op commute, unless that is kReplace, which stands for all that do not.
  static Op OrderOf(const Access& atomic) {
    return atomic.kind == Access::Kind::kGetAccumulate ? Op::kReplace : atomic.op;
  }

  int64_t bytes_ = 0;
  std::optional<Op> order_;   // Of the atomics, if any.
  std::optional<Op> update_;  // Of the last accumulate, if any.
};

}  // namespace garray::internal

#endif  // GARRAY_RMA_INTERNAL_IN_FLIGHT_H_

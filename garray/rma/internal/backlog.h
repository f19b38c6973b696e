#ifndef GARRAY_RMA_INTERNAL_BACKLOG_H_
#define GARRAY_RMA_INTERNAL_BACKLOG_H_

#include <cstdint>
#include <optional>

#include "garray/base/op.h"
#include "garray/rma/internal/access.h"

namespace garray::internal {

// What is in flight to one target, as far as the order of atomics goes.
//
// Open MPI 4's pt2pt packs operations into fragments, and may apply a fragment before an earlier
// one (seen between ranks of one host; `--mca osc_pt2pt_receive_count 1` hides it). So an atomic
// whose order matters must join its forerunners in the first fragment, or follow a flush.
class Backlog {
 public:
  static constexpr int64_t kFragment = 8000;  // Under the default of osc_pt2pt_buffer_size.
  static constexpr int64_t kHeader = 128;     // Over any operation's header, with a vector type.

  void Add(const Access& access, int64_t bytes) {
    bytes_ += kHeader + bytes;
    if (!access.atomic()) return;
    if (access.kind == Access::Kind::kAccumulate) update_ = access.op;
    const Op order = OrderOf(access);
    order_ = order_.value_or(order) == order ? order : Op::kReplace;
  }

  void EndFragment() { bytes_ += kFragment; }

  bool MayBeOvertakenBy(const Access& atomic, int64_t bytes) const {
    return order_ && (*order_ == Op::kReplace || *order_ != OrderOf(atomic)) &&
           bytes_ + kHeader + bytes > kFragment;
  }

  // Other MPIs may assume that operations in flight on one element are of one kind (the default of
  // the info key accumulate_ops), and so run one in the network card and another in software.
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

#endif  // GARRAY_RMA_INTERNAL_BACKLOG_H_

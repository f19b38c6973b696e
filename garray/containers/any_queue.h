#ifndef GARRAY_CONTAINERS_ANY_QUEUE_H_
#define GARRAY_CONTAINERS_ANY_QUEUE_H_

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/array/any_buffer.h"
#include "garray/base/element_type.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/handle.h"
#include "garray/base/status_macros.h"
#include "garray/containers/internal/queue_core.h"
#include "garray/containers/queue.h"
#include "garray/rma/internal/access.h"
#include "garray/team/team.h"

namespace garray {

// A Queue whose element type is a run-time value. Each call means what Queue's does, but returns
// every mistake. A buffer has the queue's type, and no strides.
class AnyQueue {
 public:
  using Options = QueueOptions;

  // Collective.
  static absl::StatusOr<AnyQueue> Create(const Team& team, ElementType type,
                                         int64_t capacity_per_rank, const Options& options = {}) {
    GARRAY_ASSIGN_OR_RETURN(
        auto core, internal::QueueCore::Create(team, type, capacity_per_rank, options.name));
    return AnyQueue(std::move(core));
  }

  // Collective. Frees the memory now.
  absl::Status Free() { return core_->Free(); }

  const Team& team() const { return core_->label().team(); }
  const std::string& name() const { return core_->label().name(); }
  ElementType type() const { return core_->type(); }
  int64_t capacity_per_rank() const { return core_->capacity(); }

  // The number of elements in the queue of `rank`.
  absl::StatusOr<int64_t> LocalSize(int rank) const {
    GARRAY_RETURN_IF_ERROR(core_->label().Blame(core_->Check(rank)));
    return core_->Size(rank);
  }

  // Pushes as many of the first `values` as fit, side by side, and returns their number.
  absl::StatusOr<int64_t> Push(int rank, const AnyBuffer<const void>& values) {
    return Move(rank, {.kind = internal::Access::Kind::kPut, .values = values.data()}, values);
  }

  // Pops the oldest elements into the start of `results`, and returns their number.
  absl::StatusOr<int64_t> Pop(int rank, const AnyBuffer<void>& results) {
    return Move(rank, {.kind = internal::Access::Kind::kGet, .results = results.data()}, results);
  }

 private:
  explicit AnyQueue(internal::QueueCore core)
      : core_(std::make_unique<internal::QueueCore>(std::move(core))) {}

  template <class Void>
  absl::StatusOr<int64_t> Move(int rank, const internal::Access& access,
                               const AnyBuffer<Void>& buffer) {
    GARRAY_RETURN_IF_ERROR(
        core_->label().Blame(internal::CheckDense(type(), "the buffer", buffer)));
    return core_->Move(rank, access, buffer.size());
  }

  internal::Handle<std::unique_ptr<internal::QueueCore>> core_;
};

}  // namespace garray

#endif  // GARRAY_CONTAINERS_ANY_QUEUE_H_

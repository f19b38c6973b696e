#ifndef GARRAY_CONTAINERS_QUEUE_H_
#define GARRAY_CONTAINERS_QUEUE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/base/internal/arguments.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/handle.h"
#include "garray/base/status_macros.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/queue_core.h"
#include "garray/rma/internal/access.h"
#include "garray/team/team.h"

namespace garray {

// The same on every rank.
struct QueueOptions {
  std::string name = {};  // For messages.
};

// A bounded first-in, first-out queue on each rank of a team. Any rank pushes to and pops from any
// of them. All calls but Create and Free are one-sided, and take effect at one moment before they
// return. None waits for room or for an element; one that moves nothing serves the other ranks, so
// a loop of them does not hold those up.
//
// A `rank` outside the team is OutOfRange, and ends the job in a call that returns no status.
template <class T>
class Queue {
  static_assert(internal::Portable<T>,
                "an element is of a trivially copyable type that is no pointer or view, or a "
                "std::pair of such types");

 public:
  using value_type = T;
  using Options = QueueOptions;

  // Collective. Each rank's queue has room for so many elements.
  static absl::StatusOr<Queue> Create(const Team& team, int64_t capacity_per_rank,
                                      const Options& options = {}) {
    GARRAY_ASSIGN_OR_RETURN(auto core, internal::QueueCore::Create(
                                           team, kElementType<T>, capacity_per_rank, options.name));
    return Queue(std::move(core));
  }

  // Collective. Frees the memory now.
  absl::Status Free() { return core_->Free(); }

  const Team& team() const { return core_->label().team(); }
  const std::string& name() const { return core_->label().name(); }
  int64_t capacity_per_rank() const { return core_->capacity(); }

  // The number of elements in the queue of `rank`.
  int64_t LocalSize(int rank) const { return core_->Size(rank); }

  // Returns false if the queue is full.
  [[nodiscard]] bool Push(int rank, const T& value) {
    return core_->MoveOne(rank, {.kind = Kind::kPut, .values = &value});
  }
  // Returns nothing if it is empty.
  [[nodiscard]] std::optional<T> Pop(int rank) {
    T value = internal::ZeroBytes<T>();
    if (!core_->MoveOne(rank, {.kind = Kind::kGet, .results = &value})) return std::nullopt;
    return value;
  }

  // Pushes as many of the first `values` as fit, side by side, and returns their number.
  absl::StatusOr<int64_t> Push(int rank, internal::List<const T> values) {
    return core_->Move(rank, {.kind = Kind::kPut, .values = values.data()}, std::ssize(values));
  }
  // Pops the oldest elements into the start of `results`, and returns their number.
  absl::StatusOr<int64_t> Pop(int rank, internal::List<T> results) {
    return core_->Move(rank, {.kind = Kind::kGet, .results = results.data()}, std::ssize(results));
  }

 private:
  using Kind = internal::Access::Kind;

  explicit Queue(internal::QueueCore core)
      : core_(std::make_unique<internal::QueueCore>(std::move(core))) {}

  internal::Handle<std::unique_ptr<internal::QueueCore>> core_;
};

}  // namespace garray

#endif  // GARRAY_CONTAINERS_QUEUE_H_

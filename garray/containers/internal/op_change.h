#ifndef GARRAY_CONTAINERS_INTERNAL_OP_CHANGE_H_
#define GARRAY_CONTAINERS_INTERNAL_OP_CHANGE_H_

#include <array>
#include <cstddef>

#include "absl/status/status.h"
#include "garray/base/element_type.h"
#include "garray/base/op.h"
#include "garray/containers/internal/change.h"

namespace garray::internal {

// Returns InvalidArgument unless values of `type` combine by `op`.
absl::Status CheckArithmetic(ElementType type, Op op);

// The Change that combines numbers by a built-in Op, compiled once for each type.
class OpChange {
 public:
  // They pass CheckArithmetic. It notes each old value in any `before`.
  OpChange(ElementType type, Op op, void* before = nullptr);
  OpChange(const OpChange&) = delete;
  OpChange& operator=(const OpChange&) = delete;

  const Change& get() const { return change_; }

 private:
  alignas(16) std::array<std::byte, 48> merger_;
  Change change_ = kAssignChange;
};

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_OP_CHANGE_H_

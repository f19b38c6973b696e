// The calls of wait.h for AnyArrays. They mean the same, but return every error.
#ifndef GARRAY_SYNC_ANY_WAIT_H_
#define GARRAY_SYNC_ANY_WAIT_H_

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/array/any_array.h"
#include "garray/base/any_value.h"
#include "garray/base/internal/caller.h"
#include "garray/base/op.h"
#include "garray/layout/any_box.h"

namespace garray {

absl::Status PutWithSignal(AnyArray& array, const AnyBox& box, const AnyArray::Values& values,
                           AnyArray& signals, const AnyIndex& index, const AnyValue& signal,
                           Op op = Op::kReplace, internal::Caller caller = {});

// Waits until the element, an integer or a real number, is at least `value`, and returns it. In a
// deadlock it returns FailedPrecondition.
absl::StatusOr<AnyValue> WaitUntil(const AnyArray& signals, const AnyIndex& index,
                                   const AnyValue& value, internal::Caller caller = {});

}  // namespace garray

#endif  // GARRAY_SYNC_ANY_WAIT_H_

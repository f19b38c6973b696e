// What PutWithSignal and WaitUntil do, whatever the array's type.
#ifndef GARRAY_SYNC_INTERNAL_SIGNAL_H_
#define GARRAY_SYNC_INTERNAL_SIGNAL_H_

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "garray/array/internal/array_core.h"
#include "garray/base/op.h"
#include "garray/layout/internal/layout.h"
#include "garray/team/internal/wait.h"

namespace garray::internal {

// Refuses, as a transfer would, a signal that cannot be sent to the element at `index`.
absl::Status CheckSignal(const ArrayCore& signals, CoordSpan index, Op op);

// Waits until `ready` holds for `element`, into which `load` loads the element at `index`. If that
// fails, the first `ready` holds. An `open_ended` wait may end for reasons that garray cannot see,
// so it is never taken for a deadlock.
absl::Status AwaitSignal(const ArrayCore& signals, CoordSpan index, void* element,
                         OnDeadlock on_deadlock, bool open_ended, absl::FunctionRef<void()> load,
                         absl::FunctionRef<bool()> ready);

}  // namespace garray::internal

#endif  // GARRAY_SYNC_INTERNAL_SIGNAL_H_

// Transfers between a box of an array and the caller's memory.
#ifndef GARRAY_ARRAY_INTERNAL_TRANSFER_H_
#define GARRAY_ARRAY_INTERNAL_TRANSFER_H_

#include <cstdint>

#include "absl/status/status.h"
#include "garray/array/internal/array_core.h"
#include "garray/base/internal/caller.h"
#include "garray/layout/box.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/request.h"

namespace garray::internal {

struct Transfer {
  Access access;
  BoxRef box;                     // With the array's dimensions.
  int64_t buffer_size;            // Of each buffer of `access`, in elements.
  const int64_t* buffer_strides;  // Null if there are no gaps.
  bool blocking = true;
  Request* request = nullptr;
  bool wraps = false;  // The box may leave the array along periodic dimensions.
  Caller caller = Caller::Library();
};

// Returns why `transfer` cannot run on `array`, if it cannot.
absl::Status CheckTransfer(const ArrayCore& array, const Transfer& transfer);

// Checks `transfer`, splits it between the owners, and starts each part.
absl::Status RunTransfer(const ArrayCore& array, const Transfer& transfer);

// The same with no check, for the library's own transfers: of a box that is not empty, with buffer
// strides.
void RunUnchecked(const ArrayCore& array, const Transfer& transfer);

// A blocking atomic update of `box`, which also fetches the elements from before. The buffers have
// no gaps, and the sizes given.
absl::Status RunFetchOp(const ArrayCore& array, const BoxRef& box, const Access& access,
                        int64_t value_count, int64_t result_count, Caller caller);

// The number of elements from the first of a non-empty `box` to its last, in a buffer with
// `strides`.
int64_t Reach(const BoxRef& box, const int64_t* strides);

}  // namespace garray::internal

#endif  // GARRAY_ARRAY_INTERNAL_TRANSFER_H_

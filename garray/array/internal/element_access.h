// Access to one element, wherever it is. An index has the array's dimensions, and the buffers are
// no part of the array. The caller adds the array's name to an error.
#ifndef GARRAY_ARRAY_INTERNAL_ELEMENT_ACCESS_H_
#define GARRAY_ARRAY_INTERNAL_ELEMENT_ACCESS_H_

#include <cstdint>

#include "absl/status/status.h"
#include "garray/array/internal/array_core.h"
#include "garray/base/internal/caller.h"
#include "garray/rma/internal/access.h"

namespace garray::internal {

// Returns why the element at `index` cannot take `access`, if it cannot.
absl::Status CheckElement(const ArrayCore& array, const int64_t* index, const Access& access = {});

// An async one copies its value.
absl::Status RunOnElement(const ArrayCore& array, const Access& access, const int64_t* index,
                          bool blocking, Caller caller);

absl::Status CompareExchangeElement(const ArrayCore& array, const int64_t* index,
                                    const void* expected, const void* desired, void* before,
                                    Caller caller);

}  // namespace garray::internal

#endif  // GARRAY_ARRAY_INTERNAL_ELEMENT_ACCESS_H_

// The shared-memory path: transfers by loads and stores.
#ifndef GARRAY_RMA_INTERNAL_DIRECT_H_
#define GARRAY_RMA_INTERNAL_DIRECT_H_

#include <cstddef>
#include <cstdint>

#include "garray/base/internal/element.h"
#include "garray/layout/internal/patch.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/stripe_locks.h"

namespace garray::internal {

// Does a put or a get on `patch` of `block`. The buffer does not overlap it.
void CopyDirect(const Access& access, ElementType type, const Patch& patch, std::byte* block);

// The same for an atomic access.
void CombineDirect(const Access& access, ElementType type, const Patch& patch, std::byte* block,
                   const StripeLocks& locks);

// Copies the `size` bytes of `element` to `result`, and stores `desired` if they were `expected`.
void CompareExchangeDirect(std::byte* element, int64_t size, const void* expected,
                           const void* desired, void* result, const StripeLocks& locks);

}  // namespace garray::internal

#endif  // GARRAY_RMA_INTERNAL_DIRECT_H_

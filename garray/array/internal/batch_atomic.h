#ifndef GARRAY_ARRAY_INTERNAL_BATCH_ATOMIC_H_
#define GARRAY_ARRAY_INTERNAL_BATCH_ATOMIC_H_

#include "garray/array/internal/array_core.h"
#include "garray/array/internal/batch.h"

namespace garray::internal {

// Runs a checked atomic batch on an array that lies on one node.
//
// A lock for each update would pass the locks' cache lines from core to core. So it groups the
// updates by lock, keeping their order within each.
void RunUnderLocks(const ArrayCore& array, const Batch& batch);

}  // namespace garray::internal

#endif  // GARRAY_ARRAY_INTERNAL_BATCH_ATOMIC_H_

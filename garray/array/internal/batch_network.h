#ifndef GARRAY_ARRAY_INTERNAL_BATCH_NETWORK_H_
#define GARRAY_ARRAY_INTERNAL_BATCH_NETWORK_H_

#include "absl/status/status.h"
#include "garray/array/internal/array_core.h"
#include "garray/array/internal/batch.h"

namespace garray::internal {

// Runs a checked batch on the rma transport, to completion. Part by part, it buckets the indices by
// owner, merges the writes to one element, and moves each bucket in a few MPI calls. If it runs
// out of memory, it returns ResourceExhausted with some of the batch done.
absl::Status RunOverNetwork(const ArrayCore& array, const Batch& batch);

}  // namespace garray::internal

#endif  // GARRAY_ARRAY_INTERNAL_BATCH_NETWORK_H_

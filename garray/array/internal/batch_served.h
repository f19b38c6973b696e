#ifndef GARRAY_ARRAY_INTERNAL_BATCH_SERVED_H_
#define GARRAY_ARRAY_INTERNAL_BATCH_SERVED_H_

#include <vector>

#include "garray/array/internal/array_core.h"
#include "garray/array/internal/batch.h"

namespace garray::internal {

// Starts a checked batch on the served transport. Its items fit list requests. It fills a frame for
// each owner, and sends a full one, or within the node applies it. On return it has read the
// indices and the values. It adds the ranks to flush to `targets`. If it throws std::bad_alloc,
// some of the batch has been started.
void RunServed(const ArrayCore& array, const Batch& batch, std::vector<int>& targets);

}  // namespace garray::internal

#endif  // GARRAY_ARRAY_INTERNAL_BATCH_SERVED_H_

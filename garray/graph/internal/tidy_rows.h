#ifndef GARRAY_GRAPH_INTERNAL_TIDY_ROWS_H_
#define GARRAY_GRAPH_INTERNAL_TIDY_ROWS_H_

#include <cstdint>
#include "garray/graph/graph_options.h"
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/internal/part.h"

namespace garray::graph_internal {

// Sorts each row, and keeps one of equal far ends, which are below `local_count`. If there are
// `weights`, its own is as `repeats` says.
void TidyRows(uint32_t local_count, Rows& rows, LargeVector<double>* weights, RepeatedArcs repeats);

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_TIDY_ROWS_H_

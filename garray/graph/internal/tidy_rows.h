#ifndef GARRAY_GRAPH_INTERNAL_TIDY_ROWS_H_
#define GARRAY_GRAPH_INTERNAL_TIDY_ROWS_H_

#include <span>

#include "garray/graph/internal/large_vector.h"
#include "garray/graph/internal/part.h"

namespace garray::graph_internal {

// Replaces each far end `e` of `rows` by `renamed[e]`, sorts each row, and keeps one of equal
// ends, with the least of their `weights`, if there are any.
void TidyRows(std::span<const LocalVertex> renamed, Rows& rows, LargeVector<double>* weights);

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_TIDY_ROWS_H_

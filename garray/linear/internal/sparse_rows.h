#ifndef GARRAY_LINEAR_INTERNAL_SPARSE_ROWS_H_
#define GARRAY_LINEAR_INTERNAL_SPARSE_ROWS_H_

#include <cstdint>

#include "garray/graph/local_vertex.h"

namespace garray::internal {

// One rank's rows of a sparse matrix, in place. It names a column as a graph does a vertex: by its
// index among the *local* columns, which are its own and those others in which it has an entry.
struct SparseRows {
  int64_t first;  // The global index of the first row.
  int64_t count;
  const int64_t* starts;          // Of each row's entries, and then their end.
  const LocalVertex* columns;     // By entry. They ascend in a row.
  const void* values;             // By entry.
  const int64_t* global_columns;  // By local column.
};

}  // namespace garray::internal

#endif  // GARRAY_LINEAR_INTERNAL_SPARSE_ROWS_H_

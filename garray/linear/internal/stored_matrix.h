// A sparse matrix as the arrays that a checkpoint holds. docs/checkpoints.md describes them.
#ifndef GARRAY_LINEAR_INTERNAL_STORED_MATRIX_H_
#define GARRAY_LINEAR_INTERNAL_STORED_MATRIX_H_

#include "absl/status/statusor.h"
#include "garray/array/any_array.h"
#include "garray/layout/box.h"
#include "garray/linear/sparse_matrix.h"

namespace garray::internal {

// Compressed rows, as SciPy has them.
struct StoredMatrix {
  AnyArray starts;
  AnyArray columns;
  AnyArray values;
};

// Collective, and a Sync.
absl::StatusOr<StoredMatrix> StoreMatrix(const AnySparseMatrix& matrix);

// Collective. The arrays are in blocks. Returns DataLoss if they are no matrix of that `shape`.
absl::StatusOr<AnySparseMatrix> RestoreMatrix(const StoredMatrix& stored, const Index<2>& shape,
                                              const SparseMatrixOptions& options);

}  // namespace garray::internal

#endif  // GARRAY_LINEAR_INTERNAL_STORED_MATRIX_H_

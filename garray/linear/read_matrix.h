#ifndef GARRAY_LINEAR_READ_MATRIX_H_
#define GARRAY_LINEAR_READ_MATRIX_H_

#include <string>

#include "absl/status/statusor.h"
#include "garray/base/element_type.h"
#include "garray/base/status_macros.h"
#include "garray/linear/sparse_matrix.h"  // IWYU pragma: export
#include "garray/team/team.h"

namespace garray {

// Collective. Reads a Matrix Market coordinate file, which may be gzip, in parallel. Every rank can
// open it. Its entry (1, 1) is (0, 0) here, a pattern's entries are 1, and a symmetry is written
// out. Returns one error on all ranks, with the file, the line and the cause: also for a value that
// `type` cannot hold.
absl::StatusOr<AnySparseMatrix> ReadAnyMatrix(const Team& team, const std::string& path,
                                              ElementType type,
                                              const SparseMatrixOptions& options = {});

template <class T>
absl::StatusOr<SparseMatrix<T>> ReadMatrix(const Team& team, const std::string& path,
                                           const SparseMatrixOptions& options = {}) {
  GARRAY_ASSIGN_OR_RETURN(const AnySparseMatrix any,
                          ReadAnyMatrix(team, path, kElementType<T>, options));
  return any.As<T>();
}

}  // namespace garray

#endif  // GARRAY_LINEAR_READ_MATRIX_H_

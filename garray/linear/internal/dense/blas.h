// The one place that calls the BLAS.
#ifndef GARRAY_LINEAR_INTERNAL_DENSE_BLAS_H_
#define GARRAY_LINEAR_INTERNAL_DENSE_BLAS_H_

#include <cstddef>
#include <cstdint>

#include "garray/base/element_type.h"
#include "garray/linear/multiply_options.h"

namespace garray::internal {

// A row-major matrix in this rank's reach. Its sizes fit an int.
struct LocalMatrix {
  std::byte* data = nullptr;
  int64_t row_stride = 1;  // In elements.
};

// c = alpha op_a(a) op_b(b) + beta c, where c is m x n, and none of m, n and k is 0.
struct LocalProduct {
  ElementType type;
  MatrixOp op_a;
  MatrixOp op_b;
  int64_t m;
  int64_t n;
  int64_t k;
  const void* alpha;
  const void* beta;
};
void CallBlas(const LocalProduct& product, LocalMatrix a, LocalMatrix b, LocalMatrix c);

}  // namespace garray::internal

#endif  // GARRAY_LINEAR_INTERNAL_DENSE_BLAS_H_

// The C API of dense products, which docs/matrices.md describes. It needs a BLAS, so garray.h
// leaves it out. Bazel: //garray/c:linear. pkg-config: garray-linear.
#ifndef GARRAY_C_LINEAR_H_
#define GARRAY_C_LINEAR_H_

#include "garray/c/garray.h"

#ifdef __cplusplus
extern "C" {
#endif
// NOLINTBEGIN(readability-identifier-naming)

typedef int garray_matrix_op;
enum { GARRAY_NO_TRANSPOSE, GARRAY_TRANSPOSE, GARRAY_CONJUGATE_TRANSPOSE };

typedef struct garray_multiply_options {
  const void* alpha;  // One element; NULL is 1.
  const void* beta;   // One element; NULL is 0, and c is then not read.
  garray_matrix_op op_a;
  garray_matrix_op op_b;
} garray_multiply_options;

// Collective, with operands as in algorithms.h. Sets c = alpha op_a(a) op_b(b) + beta c. Either `a`
// or `b` may be a vector, and then so is `c`.
garray_code garray_multiply(const garray_array* a, const garray_box* a_box, const garray_array* b,
                            const garray_box* b_box, garray_array* c, const garray_box* c_box,
                            const garray_multiply_options* options);

// Sets the nine integers by which ScaLAPACK takes the transpose of a block-cyclic array in place.
// For an array on the grid {p, q}, `context` is a BLACS grid of q x p processes, numbered by
// columns.
garray_code garray_describe_for_scalapack(const garray_array* array, int context, int* descriptor);

// NOLINTEND(readability-identifier-naming)
#ifdef __cplusplus
}  // extern "C"
#endif

#endif  // GARRAY_C_LINEAR_H_

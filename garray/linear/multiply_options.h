#ifndef GARRAY_LINEAR_MULTIPLY_OPTIONS_H_
#define GARRAY_LINEAR_MULTIPLY_OPTIONS_H_

#include <cstdint>

#include "garray/base/any_value.h"

namespace garray {

// How a product takes one of its matrices.
enum class MatrixOp : uint8_t { kNone, kTranspose, kConjugateTranspose };

// The rest of c = alpha op_a(a) op_b(b) + beta c, the same on every rank. The factors are numbers
// that convert to the type of the elements. With a `beta` of 0, c is not read.
struct MultiplyOptions {
  AnyValue alpha = 1;
  AnyValue beta = 0;
  // A vector takes no op, and nor does the dense operand of a sparse product.
  MatrixOp op_a = MatrixOp::kNone;
  MatrixOp op_b = MatrixOp::kNone;
};

}  // namespace garray

#endif  // GARRAY_LINEAR_MULTIPLY_OPTIONS_H_

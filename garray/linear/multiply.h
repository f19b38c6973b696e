// Products of dense arrays, on the system's BLAS. docs/matrices.md is the manual.
// Bazel: //garray/linear. pkg-config: garray-linear.
#ifndef GARRAY_LINEAR_MULTIPLY_H_
#define GARRAY_LINEAR_MULTIPLY_H_

#include "absl/status/status.h"
#include "garray/algorithms/internal/operand.h"
#include "garray/array/any_array.h"
#include "garray/base/element_type.h"
#include "garray/linear/multiply_options.h"  // IWYU pragma: export

namespace garray {
namespace internal {

// Whether operands with so many dimensions make a product.
constexpr bool IsProduct(int a, int b, int c) { return a <= 2 && b <= 2 && c == a + b - 2; }

absl::Status MultiplyDense(const Operand& a, const Operand& b, const Operand& c,
                           const MultiplyOptions& options);

}  // namespace internal

// Collective, and begins and ends with a Sync. Sets c = alpha op_a(a) op_b(b) + beta c.
//
//   garray::Multiply(a, b, c);
//   garray::Multiply(a, x, y, {.alpha = -1, .beta = 1, .op_a = garray::MatrixOp::kTranspose});
//
// `a` and `b` are matrices; or one of them is a vector, and then so is `c`. They are arrays or
// slices of one team, in any distributions, and hold the same real or complex type. `c` overlaps
// neither of the others. If any of this fails, or the shapes do not match, every rank gets
// InvalidArgument and nothing changes. A rank's buffers stay within TeamOptions::buffer_bytes.
template <internal::Readable A, internal::Readable B, internal::Writable C>
  requires internal::SameElements<A, C> && internal::SameElements<B, C>
absl::Status Multiply(const A& a, const B& b, C&& c, const MultiplyOptions& options = {}) {
  using T = internal::ElementOf<C>;
  static_assert(internal::Real<T> || internal::Complex<T>,
                "a dense product takes float, double, or std::complex of those");
  static_assert(
      internal::IsProduct(internal::kDimensionsOf<A>, internal::kDimensionsOf<B>,
                          internal::kDimensionsOf<C>),
      "a dense product takes two matrices into a matrix, or a matrix and a vector into a vector");
  return internal::MultiplyDense(internal::Operand::Of(a), internal::Operand::Of(b),
                                 internal::Operand::Of(c), options);
}
absl::Status Multiply(const AnySlice& a, const AnySlice& b, const AnySlice& c,
                      const MultiplyOptions& options = {});

}  // namespace garray

#endif  // GARRAY_LINEAR_MULTIPLY_H_

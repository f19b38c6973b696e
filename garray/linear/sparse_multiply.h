// Products of a sparse matrix with a vector or a tall dense array.
#ifndef GARRAY_LINEAR_SPARSE_MULTIPLY_H_
#define GARRAY_LINEAR_SPARSE_MULTIPLY_H_

#include <concepts>
#include <cstddef>

#include "absl/status/status.h"
#include "garray/algorithms/internal/operand.h"
#include "garray/array/any_array.h"
#include "garray/base/internal/element.h"
#include "garray/linear/internal/sparse_kernels.h"
#include "garray/linear/multiply_options.h"  // IWYU pragma: export
#include "garray/linear/sparse_matrix.h"     // IWYU pragma: export

namespace garray {

// What takes the place of + and * in a product. For shortest paths:
//
//   garray::Semiring{.zero = infinity, .add = std::ranges::min, .multiply = std::plus()}
//
// `add` is associative and commutative, and `zero` changes nothing that it is added to.
// `multiply(entry, element of x)` gives an element of y. Neither communicates.
template <class Zero, class Add, class Product>
struct Semiring {
  Zero zero;
  Add add;
  Product multiply;
};
template <class Zero, class Add, class Product>
Semiring(Zero, Add, Product) -> Semiring<Zero, Add, Product>;

namespace internal {

absl::Status MultiplySparse(const AnySparseMatrix& a, const Operand& x, const Operand& y,
                            const MultiplyOptions& options);
// `call` has the other arguments, and any mistake in them.
absl::Status RunSparseProduct(Call call, const AnySparseMatrix& a, bool transposed,
                              const Operand& x, const Operand& y, const SparseKernels& kernels);
absl::Status CheckSemiringOp(MatrixOp op);

template <class T, class X, class Y, class Operations>
struct UserRing {
  Y Add(const Y& a, const Y& b) const { return static_cast<Y>(operations->add(a, b)); }
  Y Multiply(const T& entry, const X& x) const {
    return static_cast<Y>(operations->multiply(entry, x));
  }
  static void Store(const Y& sum, Y& y) { y = sum; }
  static bool StoreCopies() { return true; }

  Y zero;
  const Operations* operations;
};

}  // namespace internal

// Collective, and begins and ends with a Sync. Sets y = alpha op_a(a) x + beta y.
//
// `x` and `y` are two vectors, or two arrays with as many columns. They are arrays or slices of the
// matrix's team and type, and do not overlap. If any of this fails, or the shapes do not match,
// every rank gets InvalidArgument and nothing changes.
//
// They may have any distributions. Whole arrays whose rows lie as the matrix's distributions say
// are used in place, and then inside WithoutSyncs a rank waits only for its neighbours.
template <class T, internal::Readable X, internal::Writable Y>
  requires internal::Alike<X, Y> && std::same_as<T, internal::ElementOf<Y>>
absl::Status Multiply(const SparseMatrix<T>& a, const X& x, Y&& y,
                      const MultiplyOptions& options = {}) {
  return internal::MultiplySparse(a, internal::Operand::Of(x), internal::Operand::Of(y), options);
}
absl::Status Multiply(const AnySparseMatrix& a, const AnySlice& x, const AnySlice& y,
                      const MultiplyOptions& options = {});

// The same over a semiring: y = op(a) x, with `zero` for a row without entries. `op` is kNone or
// kTranspose. The elements of x and of y may be of any two types.
template <class T, internal::Readable X, internal::Writable Y, class Zero, class Add, class Product>
  requires internal::SameDimensions<X, Y>
absl::Status Multiply(const SparseMatrix<T>& a, const X& x, Y&& y,
                      const Semiring<Zero, Add, Product>& semiring, MatrixOp op = MatrixOp::kNone) {
  using In = internal::ElementOf<X>;
  using Out = internal::ElementOf<Y>;
  static_assert(
      alignof(In) <= alignof(std::max_align_t) && alignof(Out) <= alignof(std::max_align_t),
      "a sparse product takes no over-aligned elements");
  using Ring = internal::UserRing<T, In, Out, Semiring<Zero, Add, Product>>;
  const auto zero = static_cast<Out>(semiring.zero);
  return internal::RunSparseProduct({.arguments = "a semiring with " + internal::ValueText(zero),
                                     .own = internal::CheckSemiringOp(op)},
                                    a, op != MatrixOp::kNone, internal::Operand::Of(x),
                                    internal::Operand::Of(y),
                                    internal::RingKernels<T, In, Out, Ring>({zero, &semiring}));
}

}  // namespace garray

#endif  // GARRAY_LINEAR_SPARSE_MULTIPLY_H_

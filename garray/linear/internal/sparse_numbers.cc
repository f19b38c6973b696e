// The sparse product with the usual + and *, compiled for every type of number.
#include <complex>
#include <type_traits>
#include <utility>

#include "absl/status/status.h"
#include "garray/algorithms/internal/any/typed_call.h"
#include "garray/algorithms/internal/operand.h"
#include "garray/base/element_type.h"
#include "garray/base/internal/combine.h"
#include "garray/base/internal/element.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/linear/internal/factors.h"
#include "garray/linear/internal/sparse_core.h"
#include "garray/linear/internal/sparse_kernels.h"
#include "garray/linear/sparse_multiply.h"

namespace garray {
namespace internal {
namespace {

template <class T>
struct NumberRing {
  static T Times(T a, T b) {
    if constexpr (Complex<T>) {
      // As in a BLAS, with no search for infinities among NaNs.
      return {(a.real() * b.real()) - (a.imag() * b.imag()),
              (a.real() * b.imag()) + (a.imag() * b.real())};
    } else {
      return Combine<Op::kProduct>(a, b);
    }
  }

  static T Add(T a, T b) { return Combine<Op::kSum>(a, b); }
  T Multiply(T entry, T x) const {
    if constexpr (Complex<T>) {
      if (conjugates) entry = std::conj(entry);
    }
    return Times(entry, x);
  }
  void Store(T sum, T& y) const {
    if (scales) sum = Times(alpha, sum);
    y = adds ? Add(sum, Times(beta, y)) : sum;
  }
  bool StoreCopies() const { return !scales && !adds; }

  T alpha;
  T beta;
  bool conjugates;
  bool scales = alpha != T(1);
  bool adds = beta != T(0);
  T zero = T(0);
};

}  // namespace

absl::Status MultiplySparse(const AnySparseMatrix& a, const Operand& x, const Operand& y,
                            const MultiplyOptions& options) {
  const ElementType type = a.type();
  Call call;
  for (const Operand* operand : {&x, &y})
    call.own.Update(CheckHolds(*operand, type, SparseAccess::CoreOf(a).label.subject()));
  if (options.op_b != MatrixOp::kNone)
    call.own.Update(absl::InvalidArgumentError("a sparse product takes no op_b"));
  Factors factors = Factors::Of(options, type, call.own);
  if (!call.own.ok()) factors.alpha = factors.beta = AnyValue(type, nullptr);
  call.arguments = std::move(factors.text);
  absl::Status status;
  WithNumberType(type.kind, [&]<class Given>(Given /*zero*/) {
    // Signed integers share the loops of their unsigned twins.
    using T = typename std::conditional_t<Integer<Given>, std::make_unsigned<Given>,
                                          std::type_identity<Given>>::type;
    const NumberRing<T> ring = {LoadBytes<T>(factors.alpha.data()),
                                LoadBytes<T>(factors.beta.data()),
                                options.op_a == MatrixOp::kConjugateTranspose};
    status = RunSparseProduct(std::move(call), a, options.op_a != MatrixOp::kNone, x, y,
                              RingKernels<T, T, T, NumberRing<T>>(ring));
  });
  return status;
}

}  // namespace internal

absl::Status Multiply(const AnySparseMatrix& a, const AnySlice& x, const AnySlice& y,
                      const MultiplyOptions& options) {
  internal::TypedCall call("Multiply", y);
  call.RequireSameType(x);
  GARRAY_RETURN_IF_ERROR(call.Check());
  return internal::MultiplySparse(a, internal::Untyped(x), internal::Untyped(y), options);
}

}  // namespace garray

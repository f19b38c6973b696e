#ifndef GARRAY_GRAPH_INTERNAL_REDUCTION_H_
#define GARRAY_GRAPH_INTERNAL_REDUCTION_H_

#include <limits>

#include "garray/garray.h"

namespace garray::graph_internal {

// An Op that is known at compile time, so that it inlines.
template <class T, Op kOp>
struct Reduction {
  static_assert(kOp != Op::kReplace, "kReplace is no reduction: its result depends on the order");

  // Whether a value may be combined twice with no further effect.
  static constexpr bool kIdempotent = kOp != Op::kSum && kOp != Op::kProduct && kOp != Op::kXor;

  static T Identity() {
    using Limits = std::numeric_limits<T>;
    if constexpr (kOp == Op::kMin || kOp == Op::kMax) {
      static_assert(Limits::is_specialized, "a step with kMin or kMax needs std::numeric_limits");
      if constexpr (Limits::has_infinity)
        return kOp == Op::kMin ? Limits::infinity() : -Limits::infinity();
      return kOp == Op::kMin ? Limits::max() : Limits::lowest();
    } else if constexpr (kOp == Op::kProduct || kOp == Op::kAnd) {
      return static_cast<T>(kOp == Op::kProduct ? 1 : -1);
    } else {
      return T{};
    }
  }

  [[gnu::always_inline]] static T Combine(const T& a, const T& b) {
    if constexpr (kOp == Op::kSum) return static_cast<T>(a + b);
    if constexpr (kOp == Op::kProduct) return static_cast<T>(a * b);
    if constexpr (kOp == Op::kMin) return b < a ? b : a;
    if constexpr (kOp == Op::kMax) return a < b ? b : a;
    if constexpr (kOp == Op::kAnd) return static_cast<T>(a & b);
    if constexpr (kOp == Op::kOr) return static_cast<T>(a | b);
    if constexpr (kOp == Op::kXor) return static_cast<T>(a ^ b);
  }
};

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_REDUCTION_H_

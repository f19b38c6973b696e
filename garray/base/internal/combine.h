// The arithmetic of each Op: on one element inline, and on runs through vector kernels.
#ifndef GARRAY_BASE_INTERNAL_COMBINE_H_
#define GARRAY_BASE_INTERNAL_COMBINE_H_

#include <cstdint>
#include <limits>
#include <type_traits>

#include "garray/base/internal/element.h"
#include "garray/base/op.h"

namespace garray::internal {

// Returns `element` with `value` combined into it. Integers wrap round.
template <Op kOp, class T>
[[gnu::always_inline]] inline T Combine(const T& element, const T& value) {
  if constexpr (kOp == Op::kReplace) {
    return value;
  } else if constexpr (kOp == Op::kMin) {
    return value < element ? value : element;
  } else if constexpr (kOp == Op::kMax) {
    return element < value ? value : element;
  } else if constexpr (Integer<T>) {
    using Wide = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
    const auto a = static_cast<Wide>(static_cast<std::make_unsigned_t<T>>(element));
    const auto b = static_cast<Wide>(static_cast<std::make_unsigned_t<T>>(value));
    if constexpr (kOp == Op::kSum) return static_cast<T>(a + b);
    if constexpr (kOp == Op::kProduct) return static_cast<T>(a * b);
    if constexpr (kOp == Op::kAnd) return static_cast<T>(a & b);
    if constexpr (kOp == Op::kOr) return static_cast<T>(a | b);
    if constexpr (kOp == Op::kXor) return static_cast<T>(a ^ b);
  } else {
    return kOp == Op::kSum ? element + value : element * value;
  }
}

// Calls `body` with `op` as a compile-time constant. Does nothing if T lacks `op`.
template <class T, class Body>
[[gnu::always_inline]] inline void WithOp(Op op, Body body) {
  const auto attempt = [&]<Op kOp>(std::integral_constant<Op, kOp> constant)
                           __attribute__((always_inline)) {
                             if constexpr (kElementType<T>.Has(kOp)) {
                               if (op == kOp) body(constant);
                             }
                           };
  attempt(std::integral_constant<Op, Op::kSum>());
  attempt(std::integral_constant<Op, Op::kProduct>());
  attempt(std::integral_constant<Op, Op::kMin>());
  attempt(std::integral_constant<Op, Op::kMax>());
  attempt(std::integral_constant<Op, Op::kAnd>());
  attempt(std::integral_constant<Op, Op::kOr>());
  attempt(std::integral_constant<Op, Op::kXor>());
  attempt(std::integral_constant<Op, Op::kReplace>());
}

// Inlined whole, so that a constant `op` leaves one instruction.
template <class T>
[[gnu::always_inline]] inline T Combine(Op op, const T& element, const T& value) {
  T result = element;
  WithOp<T>(op, [&](auto constant) __attribute__((always_inline)) {
    Assign(&result, Combine<constant()>(element, value));
  });
  return result;
}

// Calls `body` with a function that combines two T by `op`.
template <class T, class Body>
void WithOpFunction(Op op, Body body) {
  WithOp<T>(op, [&](auto constant) {
    auto combine = [](const T& element, const T& value) {
      return Combine<decltype(constant)::value>(element, value);
    };
    body(combine);
  });
}

// The value that `op`, which is not kReplace, combines into any element without changing it.
template <Number T>
T Identity(Op op) {
  if constexpr (!Complex<T>) {
    using Limits = std::numeric_limits<T>;
    if (op == Op::kMin) return Real<T> ? Limits::infinity() : Limits::max();
    if (op == Op::kMax) return Real<T> ? static_cast<T>(-Limits::infinity()) : Limits::min();
    if (op == Op::kAnd) return static_cast<T>(-1);
  }
  return op == Op::kProduct ? T(1) : T(0);
}

// Applies one operation to runs of one type, with the widest vectors that this processor has.
class Combiner {
 public:
  // `type` must have `op`. With a `scale`, which is one element and is borrowed, each value is
  // first multiplied by it; `op` is then kSum or kReplace, and `type` a number.
  Combiner(ElementType type, Op op, const void* scale = nullptr);

  // Combines `count` values into as many elements. The two runs do not overlap.
  void operator()(void* elements, const void* values, int64_t count) const {
    kernel_(elements, values, count * multiplier_, scale_);
  }

  using Kernel = void (*)(void* elements, const void* values, int64_t count, const void* scale);

 private:
  Kernel kernel_;
  int64_t multiplier_ = 1;
  const void* scale_;
};

}  // namespace garray::internal

#endif  // GARRAY_BASE_INTERNAL_COMBINE_H_

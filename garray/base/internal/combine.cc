#include "garray/base/internal/combine.h"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "garray/base/internal/element.h"
#include "garray/base/op.h"

namespace garray::internal {
namespace {

template <class T, Op kOp, bool kScaled>
struct Kernels {
  [[gnu::always_inline]] static void Loop(T* __restrict elements, const T* __restrict values,
                                          int64_t count, const void* scale) {
    const T factor = kScaled ? LoadBytes<T>(scale) : T();
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; ++i) {
      elements[i] =
          Combine<kOp>(elements[i], kScaled ? Combine<Op::kProduct>(factor, values[i]) : values[i]);
    }
  }

  static void Plain(void* elements, const void* values, int64_t count, const void* scale) {
    Loop(static_cast<T*>(elements), static_cast<const T*>(values), count, scale);
  }

#ifdef __x86_64__
  [[gnu::target("avx2")]] static void Avx2(void* elements, const void* values, int64_t count,
                                           const void* scale) {
    Loop(static_cast<T*>(elements), static_cast<const T*>(values), count, scale);
  }

  [[gnu::target("avx512bw,avx512dq")]] static void Avx512(void* elements, const void* values,
                                                          int64_t count, const void* scale) {
    Loop(static_cast<T*>(elements), static_cast<const T*>(values), count, scale);
  }
#endif

  static Combiner::Kernel Widest() {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq")) return Avx512;
    if (__builtin_cpu_supports("avx2")) return Avx2;
#endif
    return Plain;
  }
};

template <class T>
Combiner::Kernel FindKernel(Op op, bool scaled) {
  // Signed integers share the kernels of their unsigned twins, except where they are compared.
  using Unsigned =
      typename std::conditional_t<Integer<T>, std::make_unsigned<T>, std::type_identity<T>>::type;
  if (scaled) {
    return op == Op::kSum ? Kernels<Unsigned, Op::kSum, true>::Widest()
                          : Kernels<Unsigned, Op::kReplace, true>::Widest();
  }
  Combiner::Kernel kernel = nullptr;
  WithOp<T>(op, [&](auto constant) {
    if constexpr (constant() == Op::kMin || constant() == Op::kMax) {
      kernel = Kernels<T, constant(), false>::Widest();
    } else if constexpr (constant() != Op::kReplace) {
      kernel = Kernels<Unsigned, constant(), false>::Widest();
    }
  });
  return kernel;
}

void CopyBytes(void* elements, const void* values, int64_t count, const void* /*scale*/) {
  std::memcpy(elements, values, static_cast<size_t>(count));
}

}  // namespace

Combiner::Combiner(ElementType type, Op op, const void* scale) : kernel_(CopyBytes), scale_(scale) {
  if (op == Op::kReplace && scale == nullptr) {
    multiplier_ = type.size;
  } else {
    WithNumberType(type.kind,
                   [&]<class T>(T /*zero*/) { kernel_ = FindKernel<T>(op, scale != nullptr); });
  }
}

}  // namespace garray::internal

#include "garray/base/combine.h"

#include <complex>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "garray/base/element.h"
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

// Signed integers share the kernels of their `Unsigned` twins, except where they are compared.
template <class T, class Unsigned = T>
Combiner::Kernel FindKernel(Op op, bool scaled) {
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

Combiner::Kernel FindKernel(Scalar scalar, Op op, bool scaled) {
  switch (scalar) {
    case Scalar::kInt8:
      return FindKernel<int8_t, uint8_t>(op, scaled);
    case Scalar::kInt16:
      return FindKernel<int16_t, uint16_t>(op, scaled);
    case Scalar::kInt32:
      return FindKernel<int32_t, uint32_t>(op, scaled);
    case Scalar::kInt64:
      return FindKernel<int64_t, uint64_t>(op, scaled);
    case Scalar::kUint8:
      return FindKernel<uint8_t>(op, scaled);
    case Scalar::kUint16:
      return FindKernel<uint16_t>(op, scaled);
    case Scalar::kUint32:
      return FindKernel<uint32_t>(op, scaled);
    case Scalar::kUint64:
      return FindKernel<uint64_t>(op, scaled);
    case Scalar::kFloat:
      return FindKernel<float>(op, scaled);
    case Scalar::kDouble:
      return FindKernel<double>(op, scaled);
    case Scalar::kComplexFloat:
      return FindKernel<std::complex<float>>(op, scaled);
    case Scalar::kComplexDouble:
      return FindKernel<std::complex<double>>(op, scaled);
    case Scalar::kOpaque:
      break;
  }
  return nullptr;
}

}  // namespace

Combiner::Combiner(ElementType type, Op op, const void* scale) : kernel_(CopyBytes), scale_(scale) {
  if (op == Op::kReplace && scale == nullptr) {
    multiplier_ = type.size;
  } else {
    kernel_ = FindKernel(type.scalar, op, scale != nullptr);
  }
}

}  // namespace garray::internal

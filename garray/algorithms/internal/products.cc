#include "garray/algorithms/internal/products.h"

#include <array>
#include <cstdint>
#include <cstring>

#include "garray/algorithms/internal/traverse.h"

namespace garray::internal {
namespace {

// It keeps 32 sums, which is enough that no addition waits for another. A vector has kWidth.
template <class T, int kWidth>
[[gnu::always_inline]] inline double SumInLanes(const Sheet& sheet, int other) {
  constexpr int kLanes = 32;
  constexpr int kShortLanes = 8;                                     // For the end of a row.
  typedef T Given __attribute__((vector_size(kWidth * sizeof(T))));  // NOLINT
  typedef double Sums __attribute__((vector_size(kWidth * sizeof(double))));  // NOLINT
  Sums sums[kLanes / kWidth] = {};
  double rest = 0;
  const int64_t count = sheet.first.count;
  for (int64_t row = 0; row < sheet.rows; ++row) {
    const auto* x = reinterpret_cast<const T*>(sheet.first.data[0] + (row * sheet.row_bytes[0]));
    const auto* y =
        reinterpret_cast<const T*>(sheet.first.data[other] + (row * sheet.row_bytes[other]));
    int64_t i = 0;
    const auto add = [&](int lanes) __attribute__((always_inline)) {
      const int vectors = lanes / kWidth;  // With UBSan, GCC unrolls no loop whose test divides.
#pragma GCC unroll 16
      for (int k = 0; k < vectors; ++k, i += kWidth) {
        Given a;
        Given b;
        std::memcpy(&a, x + i, sizeof(a));
        std::memcpy(&b, y + i, sizeof(b));
        sums[k] += __builtin_convertvector(a, Sums) * __builtin_convertvector(b, Sums);
      }
    };
    while (i + kLanes <= count) add(kLanes);
    while (i + kShortLanes <= count) add(kShortLanes);
    for (; i < count; ++i) rest += static_cast<double>(x[i]) * static_cast<double>(y[i]);
  }
#pragma GCC unroll 32
  for (int lane = 0; lane < kLanes; ++lane) rest += sums[lane / kWidth][lane % kWidth];
  return rest;
}

#ifdef __x86_64__
template <class T>
[[gnu::target("avx2")]] double SumWithAvx2(const Sheet& sheet, int other) {
  return SumInLanes<T, 4>(sheet, other);
}

template <class T>
[[gnu::target("avx512f")]] double SumWithAvx512(const Sheet& sheet, int other) {
  return SumInLanes<T, 8>(sheet, other);
}
#endif

}  // namespace

template <class T>
double SumProducts(const Sheet& sheet, int other) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return SumWithAvx512<T>(sheet, other);
  if (__builtin_cpu_supports("avx2")) return SumWithAvx2<T>(sheet, other);
#endif
  return SumInLanes<T, 2>(sheet, other);
}

template double SumProducts<float>(const Sheet& sheet, int other);
template double SumProducts<double>(const Sheet& sheet, int other);

}  // namespace garray::internal

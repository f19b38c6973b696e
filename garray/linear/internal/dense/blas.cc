// It calls the Fortran names, which every BLAS has. Those take a row-major matrix for its
// transpose, so it asks for the transposed product.
#include "garray/linear/internal/dense/blas.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "garray/base/any_value.h"
#include "garray/base/element_type.h"
#include "garray/linear/multiply_options.h"

// The last arguments are the lengths of the texts.
using BlasGemm = void(const char* op_a, const char* op_b, const int* m, const int* n, const int* k,
                      const void* alpha, const void* a, const int* a_stride, const void* b,
                      const int* b_stride, const void* beta, void* c, const int* c_stride, size_t,
                      size_t);
using BlasGemv = void(const char* op, const int* m, const int* n, const void* alpha, const void* a,
                      const int* a_stride, const void* x, const int* x_stride, const void* beta,
                      void* y, const int* y_stride, size_t);
// NOLINTBEGIN(readability-identifier-naming)
extern "C" BlasGemm sgemm_, dgemm_, cgemm_, zgemm_;
extern "C" BlasGemv sgemv_, dgemv_, cgemv_, zgemv_;
// NOLINTEND(readability-identifier-naming)

namespace garray::internal {

void CallBlas(const LocalProduct& product, LocalMatrix a, LocalMatrix b, LocalMatrix c) {
  static constexpr std::array kGemm = {sgemm_, dgemm_, cgemm_, zgemm_};
  static constexpr std::array kGemv = {sgemv_, dgemv_, cgemv_, zgemv_};
  const size_t type =
      static_cast<size_t>(product.type.kind) - static_cast<size_t>(ElementKind::kFloat);
  const auto letter = [](MatrixOp op) { return &"NTC"[static_cast<size_t>(op)]; };
  const auto conjugates = [&](MatrixOp op) {
    return op == MatrixOp::kConjugateTranspose && product.type.is_complex();
  };
  const auto m = static_cast<int>(product.m);
  const auto n = static_cast<int>(product.n);
  const auto k = static_cast<int>(product.k);
  const auto a_stride = static_cast<int>(a.row_stride);
  const auto b_stride = static_cast<int>(b.row_stride);
  const auto c_stride = static_cast<int>(c.row_stride);
  const bool plain_a = product.op_a == MatrixOp::kNone;
  const bool plain_b = product.op_b == MatrixOp::kNone;
  const bool into_column = n == 1 && !conjugates(product.op_a) && !conjugates(product.op_b);
  if (into_column || (m == 1 && !conjugates(product.op_a))) {
    // Some BLAS multiply a vector by a beta of 0, which would keep a NaN.
    const int64_t size = product.type.size;
    const bool clears = AnyValue(product.type, product.beta) == AnyValue(0);
    for (int64_t i = 0; clears && i < m; ++i)
      std::fill_n(c.data + (i * c.row_stride * size), n * size, std::byte{0});
    const int one = 1;
    if (into_column) {
      return kGemv[type](plain_a ? "T" : "N", plain_a ? &k : &m, plain_a ? &m : &k, product.alpha,
                         a.data, &a_stride, b.data, plain_b ? &b_stride : &one, product.beta,
                         c.data, &c_stride, 1);
    }
    return kGemv[type](letter(product.op_b), plain_b ? &n : &k, plain_b ? &k : &n, product.alpha,
                       b.data, &b_stride, a.data, plain_a ? &one : &a_stride, product.beta, c.data,
                       &one, 1);
  }
  kGemm[type](letter(product.op_b), letter(product.op_a), &n, &m, &k, product.alpha, b.data,
              &b_stride, a.data, &a_stride, product.beta, c.data, &c_stride, 1, 1);
}

}  // namespace garray::internal

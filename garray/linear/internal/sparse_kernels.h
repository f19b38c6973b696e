// The loops of a sparse product, over any semiring.
#ifndef GARRAY_LINEAR_INTERNAL_SPARSE_KERNELS_H_
#define GARRAY_LINEAR_INTERNAL_SPARSE_KERNELS_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <type_traits>

#include "garray/base/internal/element.h"
#include "garray/graph/local_vertex.h"
#include "garray/linear/internal/sparse_rows.h"

namespace garray::internal {

// A product takes the columns of a tall array in *strips* of at most so many bytes a row, or one
// element.
inline constexpr int64_t kStripBytes = 512;

// Rows of a strip in memory. Element (i, j) lies (i - first) * stride + j elements from `data`.
struct StripRows {
  template <class T>
  T* Row(int64_t i) const {
    return reinterpret_cast<T*>(data) + ((i - first) * stride);
  }

  std::byte* data;
  int64_t stride;
  int64_t first = 0;
};

// What a product does to a strip that is `width` wide. `sums` have the type of y, and a row for each
// local column, with no gaps.
class SparseKernels {
 public:
  virtual ~SparseKernels() = default;

  // Sets the rows of y from `first` up to but not including `end` to those of a x.
  virtual void Multiply(const SparseRows& a, int64_t first, int64_t end, StripRows x, StripRows y,
                        int64_t width) const = 0;

  // For the transpose. The first sets `count` rows of `sums` to this rank's share of the product,
  // the second adds another rank's to some of them, and the third writes `count` rows of y.
  virtual void Spread(const SparseRows& a, StripRows x, std::byte* sums, int64_t count,
                      int64_t width) const = 0;
  virtual void Merge(const std::byte* addends, std::span<const LocalVertex> at, std::byte* sums,
                     int64_t width) const = 0;
  virtual void Finish(const std::byte* sums, StripRows y, int64_t count, int64_t width) const = 0;
};

// A Ring has `Y zero`, `Y Add(Y, Y)`, `Y Multiply(T, X)` and `void Store(Y sum, Y& y)`.
template <class T, class X, class Y, class Ring>
class RingKernels final : public SparseKernels {
 public:
  explicit RingKernels(Ring ring) : ring_(std::move(ring)) {}

  void Multiply(const SparseRows& a, int64_t first, int64_t end, StripRows x, StripRows y,
                int64_t width) const override {
    if (width == 1 && x.stride == 1) return MultiplyVector(a, first, end, x, y);
    const Ring ring = ring_;  // A copy, which no store can change.
    const auto* values = static_cast<const T*>(a.values);
    const int64_t entries = a.starts[end];
    alignas(Y) std::array<std::byte, std::max<size_t>(kStripBytes, sizeof(Y))> memory;
    Y* const sums = reinterpret_cast<Y*>(memory.data());
    for (int64_t row = first; row < end; ++row) {
      std::fill_n(sums, width, ring.zero);
      for (int64_t at = a.starts[row]; at < a.starts[row + 1]; ++at) {
        __builtin_prefetch(x.Row<const X>(a.columns[std::min(at + kAhead, entries - 1)].index()));
        const T value = values[at];
        const X* const from = x.Row<const X>(a.columns[at].index());
        for (int64_t j = 0; j < width; ++j) sums[j] = ring.Add(sums[j], ring.Multiply(value, from[j]));
      }
      Y* const to = y.Row<Y>(row);
      for (int64_t j = 0; j < width; ++j) ring.Store(sums[j], to[j]);
    }
  }

  void Spread(const SparseRows& a, StripRows x, std::byte* sums, int64_t count,
              int64_t width) const override {
    const Ring ring = ring_;
    const auto* values = static_cast<const T*>(a.values);
    Y* const all = reinterpret_cast<Y*>(sums);
    std::fill_n(all, count * width, ring.zero);
    const auto spread = [&](auto columns) {
      for (int64_t row = 0; row < a.count; ++row) {
        const X* const from = x.Row<const X>(row);
        for (int64_t at = a.starts[row], stop = a.starts[row + 1]; at < stop; ++at) {
          const T value = values[at];
          Y* const to = all + (int64_t{a.columns[at].index()} * columns);
          for (int64_t j = 0; j < columns; ++j) to[j] = ring.Add(to[j], ring.Multiply(value, from[j]));
        }
      }
    };
    width == 1 ? spread(std::integral_constant<int64_t, 1>()) : spread(width);
  }

  void Merge(const std::byte* addends, std::span<const LocalVertex> at, std::byte* sums,
             int64_t width) const override {
    for (const LocalVertex column : at) {
      Y* const to = reinterpret_cast<Y*>(sums) + (column.index() * width);
      for (int64_t j = 0; j < width; ++j, addends += sizeof(Y))
        to[j] = ring_.Add(to[j], LoadBytes<Y>(addends));
    }
  }

  void Finish(const std::byte* sums, StripRows y, int64_t count, int64_t width) const override {
    const Ring ring = ring_;
    const Y* from = reinterpret_cast<const Y*>(sums);
    for (int64_t row = 0; row < count; ++row) {
      for (int64_t j = 0; j < width; ++j) ring.Store(*from++, y.Row<Y>(row)[j]);
    }
  }

 private:
  static constexpr int64_t kAhead = 16;  // How many entries ahead a row of x is prefetched.

  void MultiplyVector(const SparseRows& a, int64_t first, int64_t end, StripRows x,
                      StripRows y) const {
    const Ring ring = ring_;
    const int64_t* const starts = a.starts;
    const LocalVertex* const columns = a.columns;
    const auto* values = static_cast<const T*>(a.values);
    const X* const from = reinterpret_cast<const X*>(x.data);
    const auto product = [&](int64_t at) {
      return ring.Multiply(values[at], from[int64_t{columns[at].index()} - x.first]);
    };
    for (int64_t row = first, at = starts[first]; row < end; ++row) {
      const int64_t stop = starts[row + 1];
      Y sum = ring.zero;
      for (; at + 4 <= stop; at += 4) {
        sum = ring.Add(sum, ring.Add(ring.Add(product(at), product(at + 1)),
                                     ring.Add(product(at + 2), product(at + 3))));
      }
      for (; at < stop; ++at) sum = ring.Add(sum, product(at));
      ring.Store(sum, *y.Row<Y>(row));
    }
  }

  Ring ring_;
};

}  // namespace garray::internal

#endif  // GARRAY_LINEAR_INTERNAL_SPARSE_KERNELS_H_

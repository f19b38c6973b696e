// The loops of a sparse product, over any semiring.
#ifndef GARRAY_LINEAR_INTERNAL_SPARSE_KERNELS_H_
#define GARRAY_LINEAR_INTERNAL_SPARSE_KERNELS_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>

#include "garray/base/internal/element.h"
#include "garray/base/internal/memory.h"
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

inline constexpr size_t kLongestSparsePiece = 16;

// Parts of rows that all have `length` entries, from one of a graph's Tiles.
struct SparsePieces {
  const uint16_t* words;  // For each, its row and then its columns, counted from the tile's first.
  const void* values;
  int64_t count;
  int64_t length;
};

// What a product does to a strip that is `width` wide. `sums` have the type of y, and no gaps.
class SparseKernels {
 public:
  virtual ~SparseKernels() = default;

  // Sets the rows of y from `first` up to but not including `end` to those of a x.
  virtual void Multiply(const SparseRows& a, int64_t first, int64_t end, StripRows x, StripRows y,
                        int64_t width) const = 0;

  // Otherwise a product clears its sums, adds to them, and finishes by writing `count` rows of y.
  virtual void Clear(std::byte* sums, int64_t count) const = 0;
  // Whether finishing only copies, so that y itself may hold the sums.
  virtual bool FinishCopies() const = 0;
  // For a vector. `x` and `sums` begin where the tile does.
  virtual void AddPieces(const SparsePieces& pieces, bool transposed, const std::byte* x,
                         std::byte* sums) const = 0;
  // For the transpose: add this rank's share of the product, and another rank's to some rows.
  virtual void Spread(const SparseRows& a, StripRows x, std::byte* sums, int64_t width) const = 0;
  virtual void Merge(const std::byte* addends, std::span<const LocalVertex> at, std::byte* sums,
                     int64_t width) const = 0;
  virtual void Finish(const std::byte* sums, StripRows y, int64_t count, int64_t width) const = 0;
};

// A Ring has `Y zero`, `Y Add(Y, Y)`, `Y Multiply(T, X)`, `void Store(Y sum, Y& y)`, and `bool
// StoreCopies()`.
template <class T, class X, class Y, class Ring>
class RingKernels final : public SparseKernels {
 public:
  explicit RingKernels(Ring ring) : ring_(std::move(ring)) {}

  void Multiply(const SparseRows& a, int64_t first, int64_t end, StripRows x, StripRows y,
                int64_t width) const override {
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
        for (int64_t j = 0; j < width; ++j)
          sums[j] = ring.Add(sums[j], ring.Multiply(value, from[j]));
      }
      Y* const to = y.Row<Y>(row);
      for (int64_t j = 0; j < width; ++j) ring.Store(sums[j], to[j]);
    }
  }

  void Clear(std::byte* sums, int64_t count) const override {
    const Y zero = ring_.zero;
    const auto bytes = std::as_bytes(std::span(&zero, 1));
    if (std::ranges::count(bytes, std::byte{0}) == sizeof(Y)) {
      std::memset(sums, 0, count * sizeof(Y));  // Unlike a loop, it need not read the memory first.
    } else {
      std::fill_n(reinterpret_cast<Y*>(sums), count, zero);
    }
  }

  bool FinishCopies() const override { return ring_.StoreCopies(); }

  void AddPieces(const SparsePieces& pieces, bool transposed, const std::byte* x,
                 std::byte* sums) const override {
    static constexpr auto kByLength = []<size_t... kLess>(std::index_sequence<kLess...>) {
      return std::array{&RingKernels::GatherPieces<kLess + 1>...};
    }(std::make_index_sequence<kLongestSparsePiece>());
    const auto* from = reinterpret_cast<const X*>(x);
    Y* const to = reinterpret_cast<Y*>(sums);
    if (!transposed) return (this->*kByLength[pieces.length - 1])(pieces, from, to);
    const Ring ring = ring_;
    ForEachPiece(pieces, pieces.length,
                 [&](uint16_t row, const uint16_t* columns, const T* values) {
                   const X factor = from[row];
                   for (int64_t k = 0; k < pieces.length; ++k)
                     to[columns[k]] = ring.Add(to[columns[k]], ring.Multiply(values[k], factor));
                 });
  }

  void Spread(const SparseRows& a, StripRows x, std::byte* sums, int64_t width) const override {
    const Ring ring = ring_;
    const auto* values = static_cast<const T*>(a.values);
    for (int64_t row = 0; row < a.count; ++row) {
      const X* const from = x.Row<const X>(row);
      for (int64_t at = a.starts[row], stop = a.starts[row + 1]; at < stop; ++at) {
        const T value = values[at];
        Y* const to = reinterpret_cast<Y*>(sums) + (a.columns[at].index() * width);
        for (int64_t j = 0; j < width; ++j) to[j] = ring.Add(to[j], ring.Multiply(value, from[j]));
      }
    }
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
    // Rows with no gaps are one long row.
    if (y.stride == width) width *= std::exchange(count, 1);
    for (int64_t row = 0; row < count; ++row) {
      for (int64_t j = 0; j < width; ++j) ring.Store(*from++, y.Row<Y>(row)[j]);
    }
  }

 private:
  static constexpr int64_t kAhead = 16;  // How many entries ahead a row of x is prefetched.

  template <class Visit>
  [[gnu::always_inline]] static void ForEachPiece(const SparsePieces& pieces, int64_t length,
                                                  Visit visit) {
    constexpr int64_t kAheadBytes = 2048;
    const uint16_t* words = pieces.words;
    const auto* values = static_cast<const T*>(pieces.values);
    for (int64_t left = pieces.count; left > 0; --left, words += 1 + length, values += length) {
      __builtin_prefetch(words + (kAheadBytes / 4));
      for (size_t at = 0; at < length * sizeof(T); at += kCacheLine)
        __builtin_prefetch(reinterpret_cast<const std::byte*>(values) + kAheadBytes + at);
      visit(words[0], words + 1, values);
    }
  }

  // By halves, so that few operations wait for one another.
  template <size_t kLength>
  [[gnu::always_inline]] static Y SumPiece(const Ring& ring, const uint16_t* columns,
                                           const T* values, const X* x) {
    if constexpr (kLength == 1) {
      return ring.Multiply(*values, x[*columns]);
    } else {
      constexpr size_t kHalf = kLength / 2;
      return ring.Add(SumPiece<kHalf>(ring, columns, values, x),
                      SumPiece<kLength - kHalf>(ring, columns + kHalf, values + kHalf, x));
    }
  }

  template <size_t kLength>
  void GatherPieces(const SparsePieces& pieces, const X* x, Y* sums) const {
    const Ring ring = ring_;
    ForEachPiece(pieces, kLength, [&](uint16_t row, const uint16_t* columns, const T* values) {
      sums[row] = ring.Add(sums[row], SumPiece<kLength>(ring, columns, values, x));
    });
  }

  Ring ring_;
};

}  // namespace garray::internal

#endif  // GARRAY_LINEAR_INTERNAL_SPARSE_KERNELS_H_

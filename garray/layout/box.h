#ifndef GARRAY_LAYOUT_BOX_H_
#define GARRAY_LAYOUT_BOX_H_

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <tuple>
#include <type_traits>

namespace garray {

inline constexpr int kMaxDimensions = 7;

// N coordinates, written {i, j}. Unlike a plain std::array it takes any integers, and exactly N.
template <int N>
struct MultiIndex : std::array<int64_t, N> {
  constexpr MultiIndex() : std::array<int64_t, N>{} {}
  template <std::integral... I>
    requires(sizeof...(I) == N)
  constexpr MultiIndex(I... coordinates)  // NOLINT(google-explicit-constructor)
      : std::array<int64_t, N>{static_cast<int64_t>(coordinates)...} {}
  // NOLINTNEXTLINE(google-explicit-constructor)
  constexpr MultiIndex(const std::array<int64_t, N>& coordinates)
      : std::array<int64_t, N>(coordinates) {}
};

// A position or a shape: a plain int64_t in one dimension, and N coordinates in more.
template <int N>
using Index = std::conditional_t<N == 1, int64_t, MultiIndex<N>>;

template <int N>
class Box;

namespace internal {

// An Index of any dimension as a span.
inline std::span<int64_t, 1> Coordinates(int64_t& index) {
  return std::span<int64_t, 1>(&index, 1);
}
inline std::span<const int64_t, 1> Coordinates(const int64_t& index) {
  return std::span<const int64_t, 1>(&index, 1);
}
template <size_t N>
std::span<int64_t, N> Coordinates(std::array<int64_t, N>& index) {
  return index;
}
template <size_t N>
std::span<const int64_t, N> Coordinates(const std::array<int64_t, N>& index) {
  return index;
}

template <int N>
Index<N> UniformIndex(int64_t value) {
  Index<N> index;
  for (int64_t& coordinate : Coordinates(index)) coordinate = value;
  return index;
}

// The number of indices lo, lo + step, ... below hi.
inline int64_t CountSteps(int64_t lo, int64_t hi, int64_t step) {
  if (hi <= lo || step < 1) return 0;
  int64_t length = 0;
  if (__builtin_sub_overflow(hi, lo, &length)) length = std::numeric_limits<int64_t>::max();
  return step == 1 ? length : ((length - 1) / step) + 1;
}

// A Box of any dimension, borrowed.
struct BoxRef {
  int dims;
  const int64_t* lo;
  const int64_t* hi;
  const int64_t* step;

  int64_t extent(int d) const { return CountSteps(lo[d], hi[d], step[d]); }
  int64_t size() const {
    int64_t size = 1;
    for (int d = 0; d < dims; ++d) {
      if (__builtin_mul_overflow(size, extent(d), &size))
        size = std::numeric_limits<int64_t>::max();
    }
    return size;
  }
};

template <int N>
BoxRef Ref(const Box<N>& box) {
  return {N, Coordinates(box.lo()).data(), Coordinates(box.hi()).data(),
          Coordinates(box.step()).data()};
}

std::string FormatIndex(std::span<const int64_t> index);  // "[3, 4]"
std::string FormatBox(const BoxRef& box);                 // "[0, 3) x [2, 8) step 2"

}  // namespace internal

// The indices from `lo` up to but not including `hi`, or every `step`-th of them:
//
//   Box<1>(10, 20)                   // 10 to 19.
//   Box<2>({0, 0}, {4, 6}, {1, 2})   // Rows 0 to 3 of columns 0, 2 and 4.
//
// A buffer for a box holds its elements in row-major order. The call that takes a box checks it.
template <int N>
class Box {
  static_assert(N >= 1 && N <= kMaxDimensions, "garray supports 1 to 7 dimensions");

 public:
  Box() = default;  // Empty.
  Box(const Index<N>& lo, const Index<N>& hi) : lo_(lo), hi_(hi) {}
  Box(const Index<N>& lo, const Index<N>& hi, const Index<N>& step)
      : lo_(lo), hi_(hi), step_(step) {}
  template <std::integral Lo, std::integral Hi, std::integral Step = int>
    requires(N == 1)
  Box(Lo lo, Hi hi, Step step = 1)
      : lo_(static_cast<int64_t>(lo)),
        hi_(static_cast<int64_t>(hi)),
        step_(static_cast<int64_t>(step)) {}

  const Index<N>& lo() const { return lo_; }
  const Index<N>& hi() const { return hi_; }
  const Index<N>& step() const { return step_; }
  int64_t lo(int d) const { return internal::Coordinates(lo_)[d]; }
  int64_t hi(int d) const { return internal::Coordinates(hi_)[d]; }
  int64_t step(int d) const { return internal::Coordinates(step_)[d]; }

  // The number of indices along dimension `d`, and in all. Both stop at the largest int64_t.
  int64_t extent(int d) const { return internal::CountSteps(lo(d), hi(d), step(d)); }
  int64_t size() const { return internal::Ref(*this).size(); }
  bool empty() const { return size() == 0; }

  bool Contains(const Index<N>& index) const {
    for (int d = 0; d < N; ++d) {
      const int64_t i = internal::Coordinates(index)[d];
      if (i < lo(d) || i >= hi(d) || step(d) < 1 || (i - lo(d)) % step(d) != 0) return false;
    }
    return true;
  }

  // Calls `visit(index)` for each index, in row-major order.
  template <class Visit>
  void ForEach(Visit visit) const {
    if (empty()) return;
    Index<N> index = lo_;
    for (int d = N - 1; d >= 0;) {
      visit(static_cast<const Index<N>&>(index));
      for (d = N - 1; d >= 0; --d) {
        int64_t& i = internal::Coordinates(index)[d];
        i = hi(d) - i > step(d) ? i + step(d) : lo(d);
        if (i != lo(d)) break;
      }
    }
  }

  std::string ToString() const { return internal::FormatBox(internal::Ref(*this)); }

  friend bool operator==(const Box&, const Box&) = default;

 private:
  Index<N> lo_ = {};
  Index<N> hi_ = {};
  Index<N> step_ = internal::UniformIndex<N>(1);
};

}  // namespace garray

// For `auto [i, j] = index`.
template <int N>
struct std::tuple_size<garray::MultiIndex<N>> : std::integral_constant<size_t, N> {};
template <size_t I, int N>
struct std::tuple_element<I, garray::MultiIndex<N>> : std::type_identity<int64_t> {};

#endif  // GARRAY_LAYOUT_BOX_H_

#ifndef GARRAY_ARRAY_BUFFER_H_
#define GARRAY_ARRAY_BUFFER_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>

#include "garray/layout/box.h"

namespace garray {

// The caller's side of a transfer of a box: borrowed memory that holds its elements. T is const for
// values that are sent. Write one in place:
//
//   grid.Get(box, vector);                 // Row-major with no gaps; exactly box.size() elements.
//   grid.Get(box, {pointer, count});       // The same.
//   grid.Get(box, {vector, {width, 1}});   // Element (i, j) of the box at vector[i * width + j].
// Strides count elements and are positive, except along an extent of 1, where they are ignored.
// With them, the memory may be longer than the box needs. In one dimension, the 2 of {vector, 2} is
// a stride.
template <class T, int N>
class Buffer {
 public:
  template <std::ranges::contiguous_range Range>
    requires std::constructible_from<std::span<T>, Range>
  Buffer(Range&& range) : memory_(range) {}  // NOLINT(google-explicit-constructor): a view.

  template <class U, std::integral Count>
    requires std::constructible_from<std::span<T>, std::span<U>>
  Buffer(U* data, Count count) : memory_(data, static_cast<size_t>(count)) {}

  Buffer(std::span<T> memory, const Index<N>& strides)
      : memory_(memory), strides_(strides), strided_(true) {}

  T* data() const { return memory_.data(); }
  int64_t size() const { return std::ssize(memory_); }
  // N strides, or null if there are no gaps.
  const int64_t* strides() const {
    return strided_ ? internal::Coordinates(strides_).data() : nullptr;
  }

 private:
  std::span<T> memory_;
  Index<N> strides_ = {};
  bool strided_ = false;
};

// The Buffer of an async call, written in the same ways. It refuses a temporary container, which
// would be gone before the transfer is done.
template <class T, int N>
class AsyncBuffer : public Buffer<T, N> {
 public:
  template <std::ranges::borrowed_range Range>
    requires std::constructible_from<std::span<T>, Range>
  AsyncBuffer(Range&& range) : Buffer<T, N>(range) {}  // NOLINT(google-explicit-constructor)

  template <class U, std::integral Count>
  AsyncBuffer(U* data, Count count) : Buffer<T, N>(data, count) {}

  template <std::ranges::borrowed_range Range>
  AsyncBuffer(Range&& range, const Index<N>& strides)
      : Buffer<T, N>(std::span<T>(range), strides) {}

  // NOLINTNEXTLINE(google-explicit-constructor)
  AsyncBuffer(const Buffer<T, N>& buffer) : Buffer<T, N>(buffer) {}
};

}  // namespace garray

#endif  // GARRAY_ARRAY_BUFFER_H_

#ifndef GARRAY_ARRAY_ANY_BUFFER_H_
#define GARRAY_ARRAY_ANY_BUFFER_H_

#include <concepts>
#include <cstdint>
#include <ranges>
#include <type_traits>
#include <utility>

#include "absl/status/status.h"
#include "garray/base/element_type.h"
#include "garray/base/internal/element.h"
#include "garray/layout/any_box.h"

namespace garray {

// A Buffer whose element type is a run-time value: borrowed memory for the values or the results of
// an AnyArray's call. Void is `const void` for values, and `void` for results. Write one in place:
//
//   any.Get(box, vector);                             // Row-major with no gaps.
//   any.Get(box, {pointer, count});                   // The same.
//   any.Get(box, {vector, {width, 1}});               // With strides, as in Buffer.
//   any.Get(box, {any.type(), bytes, count});         // `count` elements of that type.
//   any.Get(box, {any.type(), bytes, count, strides});
//
// Its type is the array's, and its memory is aligned for that. The buffer of a list has no strides.
template <class Void>
class AnyBuffer {
 public:
  template <std::ranges::contiguous_range Range>
    requires std::convertible_to<decltype(std::ranges::data(std::declval<Range&>())), Void*>
  // NOLINTNEXTLINE(google-explicit-constructor,bugprone-forwarding-reference-overload): a view.
  AnyBuffer(Range&& range, AnyIndex strides = {})
      : AnyBuffer(kElementType<std::ranges::range_value_t<Range>>, std::ranges::data(range),
                  std::ranges::ssize(range), std::move(strides)) {}

  template <class T, std::integral Count>
    requires std::convertible_to<T*, Void*>
  AnyBuffer(T* data, Count count)
      : AnyBuffer(kElementType<std::remove_const_t<T>>, data, static_cast<int64_t>(count)) {}

  AnyBuffer(ElementType type, Void* data, int64_t count, AnyIndex strides = {})
      : type_(type), data_(data), size_(count), strides_(std::move(strides)) {}

  ElementType type() const { return type_; }
  Void* data() const { return data_; }
  int64_t size() const { return size_; }
  // Empty if there are no gaps.
  const AnyIndex& strides() const { return strides_; }

 private:
  ElementType type_;
  Void* data_;
  int64_t size_;
  AnyIndex strides_;
};

// The AnyBuffer of an async call, written in the same ways. It refuses a temporary container, which
// would be gone before the transfer is done.
template <class Void>
class AnyAsyncBuffer : public AnyBuffer<Void> {
 public:
  template <std::ranges::borrowed_range Range>
    requires std::constructible_from<AnyBuffer<Void>, Range>
  // NOLINTNEXTLINE(google-explicit-constructor,bugprone-forwarding-reference-overload)
  AnyAsyncBuffer(Range&& range, AnyIndex strides = {})
      : AnyBuffer<Void>(range, std::move(strides)) {}

  template <class T, std::integral Count>
  AnyAsyncBuffer(T* data, Count count) : AnyBuffer<Void>(data, count) {}

  AnyAsyncBuffer(ElementType type, Void* data, int64_t count, AnyIndex strides = {})
      : AnyBuffer<Void>(type, data, count, std::move(strides)) {}

  // NOLINTNEXTLINE(google-explicit-constructor)
  AnyAsyncBuffer(AnyBuffer<Void> buffer) : AnyBuffer<Void>(std::move(buffer)) {}
};

namespace internal {

// Returns InvalidArgument unless `buffer`, which `what` names, is a plain run of `type`.
template <class Void>
absl::Status CheckDense(ElementType type, const char* what, const AnyBuffer<Void>& buffer) {
  if (buffer.size() < 0) return absl::InvalidArgumentError("a buffer's count is negative");
  if (!buffer.strides().empty()) return absl::InvalidArgumentError("this call takes no strides");
  return CheckSameType(type, what, buffer.type());
}

}  // namespace internal
}  // namespace garray

#endif  // GARRAY_ARRAY_ANY_BUFFER_H_

// Elements as bytes, and the checks of their types and operations.
#ifndef GARRAY_BASE_INTERNAL_ELEMENT_H_
#define GARRAY_BASE_INTERNAL_ELEMENT_H_

#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <ranges>
#include <string>
#include <type_traits>
#include <utility>

#include "absl/status/status.h"
#include "garray/base/element_type.h"
#include "garray/base/op.h"

namespace garray::internal {

// A std::pair is not trivially copyable, though it is nothing but its two members.
template <class T>
inline constexpr bool kIsPair = false;
template <class A, class B>
inline constexpr bool kIsPair<std::pair<A, B>> = true;

// Whether the bytes of a T mean the same on another rank.
template <class T>
inline constexpr bool kPortable =
    std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !std::ranges::view<T>;
template <class A, class B>
inline constexpr bool kPortable<std::pair<A, B>> = kPortable<A> && kPortable<B>;

// Reads a T from any address. T need not have a default constructor.
template <class T>
T LoadBytes(const void* from) {
  if constexpr (kIsPair<T>) {
    return {
        LoadBytes<typename T::first_type>(from),
        LoadBytes<typename T::second_type>(static_cast<const char*>(from) + offsetof(T, second))};
  } else {
    std::array<std::byte, sizeof(T)> bytes;
    std::memcpy(bytes.data(), from, sizeof(T));
    return std::bit_cast<T>(bytes);
  }
}

// Assigns to an element. T need not have an assignment operator.
template <class T>
[[gnu::always_inline]] inline void Assign(T* element, const T& value) {
  if constexpr (std::is_trivially_copy_assignable_v<T>) {
    *element = value;
  } else {
    std::memmove(static_cast<void*>(element), &value, sizeof(T));
  }
}

template <class T>
T ZeroBytes() {
  return LoadBytes<T>(std::array<std::byte, sizeof(T)>{}.data());
}

const char* KindName(ElementKind kind);
const char* OpName(Op op);

std::string HexBytes(const void* bytes, size_t size);

// In other types, equal values may differ in their padding.
template <class T>
inline constexpr bool kComparedByBytes = Number<T> || std::has_unique_object_representations_v<T>;

// Text that is equal on two ranks exactly if `value` is, or else empty.
template <class T>
std::string ValueText(const T& value) {
  return kComparedByBytes<T> ? "bytes " + HexBytes(&value, sizeof(T)) : "";
}

// Returns InvalidArgument unless `type` is that of some C++ type, which is no string.
absl::Status CheckFixedSize(ElementType type);

// Returns InvalidArgument, naming both, unless the type of `what` is the one that an object
// `holds`.
absl::Status CheckSameType(ElementType holds, const char* what, ElementType given);

// Returns InvalidArgument unless `type` has `op`.
absl::Status CheckOp(ElementType type, Op op);
// The same, and also for kReplace.
absl::Status CheckReduction(ElementType type, Op op);

}  // namespace garray::internal

#endif  // GARRAY_BASE_INTERNAL_ELEMENT_H_

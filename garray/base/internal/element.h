// Elements as bytes, and the checks of their types and operations.
#ifndef GARRAY_BASE_INTERNAL_ELEMENT_H_
#define GARRAY_BASE_INTERNAL_ELEMENT_H_

#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <string>
#include <type_traits>

#include "absl/status/status.h"
#include "garray/base/element_type.h"
#include "garray/base/op.h"

namespace garray::internal {

// Reads a T from any address. T need not have a default constructor.
template <class T>
T LoadBytes(const void* from) {
  std::array<std::byte, sizeof(T)> bytes;
  std::memcpy(bytes.data(), from, sizeof(T));
  return std::bit_cast<T>(bytes);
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
  return std::bit_cast<T>(std::array<std::byte, sizeof(T)>{});
}

const char* OpName(Op op);

std::string HexBytes(const void* bytes, size_t size);

// Text that is equal on two ranks exactly if `value` is, or else empty: in some types, equal values
// differ in their padding.
template <class T>
std::string ValueText(const T& value) {
  return Number<T> || std::has_unique_object_representations_v<T>
             ? "bytes " + HexBytes(&value, sizeof(T))
             : "";
}

// Returns InvalidArgument unless `type` has `op`.
absl::Status CheckOp(ElementType type, Op op);
// The same, and also for kReplace.
absl::Status CheckReduction(ElementType type, Op op);

}  // namespace garray::internal

#endif  // GARRAY_BASE_INTERNAL_ELEMENT_H_

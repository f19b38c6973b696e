// Element types as the untyped core sees them, and which operations each has.
#ifndef GARRAY_BASE_ELEMENT_H_
#define GARRAY_BASE_ELEMENT_H_

#include <array>
#include <bit>
#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>

#include "absl/status/status.h"
#include "garray/base/op.h"

namespace garray::internal {

template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool> && sizeof(T) <= 8;
template <class T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;
template <class T>
concept Complex = std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;
template <class T>
concept Number = Integer<T> || Real<T> || Complex<T>;

enum class Scalar : uint8_t {
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kUint8,
  kUint16,
  kUint32,
  kUint64,
  kFloat,
  kDouble,
  kComplexFloat,
  kComplexDouble,
  kOpaque,
};

struct ElementType {
  Scalar scalar;
  int64_t size;  // In bytes.

  constexpr bool is_integer() const { return scalar <= Scalar::kUint64; }
  constexpr bool is_unsigned() const { return is_integer() && scalar >= Scalar::kUint8; }
  constexpr bool is_complex() const {
    return scalar == Scalar::kComplexFloat || scalar == Scalar::kComplexDouble;
  }
  constexpr bool is_opaque() const { return scalar == Scalar::kOpaque; }

  constexpr bool Has(Op op) const {
    switch (op) {
      case Op::kSum:
      case Op::kProduct:
        return !is_opaque();
      case Op::kMin:
      case Op::kMax:
        return !is_opaque() && !is_complex();
      case Op::kAnd:
      case Op::kOr:
      case Op::kXor:
        return is_integer();
      case Op::kReplace:
        return true;
    }
    return false;
  }
};

template <class T>
consteval Scalar ScalarOf() {
  if constexpr (Integer<T>) {
    const Scalar smallest = std::is_signed_v<T> ? Scalar::kInt8 : Scalar::kUint8;
    return static_cast<Scalar>(static_cast<int>(smallest) + std::countr_zero(sizeof(T)));
  } else if constexpr (Real<T>) {
    return sizeof(T) == sizeof(float) ? Scalar::kFloat : Scalar::kDouble;
  } else if constexpr (Complex<T>) {
    return sizeof(T) == 2 * sizeof(float) ? Scalar::kComplexFloat : Scalar::kComplexDouble;
  } else {
    return Scalar::kOpaque;
  }
}

template <class T>
inline constexpr ElementType kElementType = {ScalarOf<T>(), sizeof(T)};

// Calls `body` with a zero of the type that `scalar` names, unless that is opaque.
template <class Body>
void WithNumberType(Scalar scalar, Body body) {
  const auto attempt = [&](auto... zeros) {
    ((scalar == ScalarOf<decltype(zeros)>() ? body(zeros) : void()), ...);
  };
  attempt(int8_t{}, int16_t{}, int32_t{}, int64_t{}, uint8_t{}, uint16_t{}, uint32_t{}, uint64_t{},
          float{}, double{}, std::complex<float>{}, std::complex<double>{});
}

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

std::string TypeName(ElementType type);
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

#endif  // GARRAY_BASE_ELEMENT_H_

// The type of an element, a key or a value, as a run-time value.
#ifndef GARRAY_BASE_ELEMENT_TYPE_H_
#define GARRAY_BASE_ELEMENT_TYPE_H_

#include <bit>
#include <complex>
#include <concepts>
#include <cstdint>
#include <string>
#include <type_traits>

#include "garray/base/op.h"

namespace garray {

enum class ElementKind : uint8_t {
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
  kOpaque,  // Any other trivially copyable type, which is known by its size alone.
  kBool,
  kString,  // Bytes of any length. A map or an attribute holds them; an array does not.
};

// Write kElementType<T>, or ElementType::Opaque(bytes).
struct ElementType {
  static constexpr ElementType Opaque(int64_t bytes) { return {ElementKind::kOpaque, bytes}; }

  constexpr bool is_number() const { return kind <= ElementKind::kComplexDouble; }
  constexpr bool is_integer() const { return kind <= ElementKind::kUint64; }
  constexpr bool is_unsigned() const { return is_integer() && kind >= ElementKind::kUint8; }
  constexpr bool is_complex() const { return is_number() && kind >= ElementKind::kComplexFloat; }
  constexpr bool is_string() const { return kind == ElementKind::kString; }

  constexpr bool Has(Op op) const {
    switch (op) {
      case Op::kSum:
      case Op::kProduct:
        return is_number();
      case Op::kMin:
      case Op::kMax:
        return is_number() && !is_complex();
      case Op::kAnd:
      case Op::kOr:
      case Op::kXor:
        return is_integer();
      case Op::kReplace:
        return true;
    }
    return false;
  }

  // For example "int32", "complex<double>" or "opaque 24-byte".
  std::string ToString() const;

  friend bool operator==(const ElementType&, const ElementType&) = default;

  ElementKind kind;
  int64_t size;  // In bytes. That of a string is 1, for each of its bytes.
};

namespace internal {

template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool> && sizeof(T) <= 8;
template <class T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;
template <class T>
concept Complex = std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;
template <class T>
concept Number = Integer<T> || Real<T> || Complex<T>;
template <class T>
concept String = std::same_as<T, std::string>;

template <class T>
consteval ElementKind KindOf() {
  using enum ElementKind;
  if constexpr (Integer<T>) {
    const ElementKind smallest = std::is_signed_v<T> ? kInt8 : kUint8;
    return static_cast<ElementKind>(static_cast<int>(smallest) + std::countr_zero(sizeof(T)));
  } else if constexpr (Real<T>) {
    return sizeof(T) == sizeof(float) ? kFloat : kDouble;
  } else if constexpr (Complex<T>) {
    return sizeof(T) == 2 * sizeof(float) ? kComplexFloat : kComplexDouble;
  } else if constexpr (String<T>) {
    return kString;
  } else {
    return std::same_as<T, bool> ? kBool : kOpaque;
  }
}

}  // namespace internal

template <class T>
inline constexpr ElementType kElementType = {internal::KindOf<std::remove_const_t<T>>(),
                                             internal::String<T> ? 1 : sizeof(T)};

// Calls `body` with a zero of the number type that `kind` names, and not at all for other kinds.
// It leads from run-time types to compiled ones:
//
//   WithNumberType(any.type().kind, [&]<class T>(T) { Smooth(*any.As<T, 2>()); });
template <class Body>
void WithNumberType(ElementKind kind, Body body) {
  const auto attempt = [&](auto... zeros) {
    ((kind == internal::KindOf<decltype(zeros)>() ? body(zeros) : void()), ...);
  };
  attempt(int8_t{}, int16_t{}, int32_t{}, int64_t{}, uint8_t{}, uint16_t{}, uint32_t{}, uint64_t{},
          float{}, double{}, std::complex<float>{}, std::complex<double>{});
}

}  // namespace garray

#endif  // GARRAY_BASE_ELEMENT_TYPE_H_

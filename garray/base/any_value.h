#ifndef GARRAY_BASE_ANY_VALUE_H_
#define GARRAY_BASE_ANY_VALUE_H_

#include <concepts>
#include <string>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "garray/base/element_type.h"
#include "garray/base/internal/element.h"
#include "garray/base/status_macros.h"

namespace garray {

// One value whose type is known at run time: an element, a key or an attribute. Numbers, bools and
// text convert to it, and a call that takes one converts it to the type that it needs.
class AnyValue {
 public:
  // No value, which converts to nothing.
  AnyValue() : AnyValue(ElementType::Opaque(0), nullptr) {}

  // NOLINTBEGIN(google-explicit-constructor)
  template <class T>
    requires internal::Number<T> || std::same_as<T, bool>
  AnyValue(T value) : AnyValue(kElementType<T>, &value) {}
  template <std::convertible_to<std::string_view> Text>
  AnyValue(const Text& text) : type_(kElementType<std::string>) {
    Assign(text);
  }
  // NOLINTEND(google-explicit-constructor)

  // A value of any trivially copyable type, such as a struct.
  template <class T>
    requires internal::kPortable<T>
  static AnyValue Of(const T& value) {
    return {kElementType<T>, &value};
  }

  // A copy of the `type.size` bytes at `bytes`, or zeros if that is null. `type` is no string.
  AnyValue(ElementType type, const void* bytes);

  ElementType type() const { return type_; }
  std::string_view bytes() const { return {bytes_.data(), bytes_.size()}; }
  const void* data() const { return bytes_.data(); }
  void* data() { return bytes_.data(); }

  // The same value in another type. An integer or a bool converts to any number or bool that can
  // hold it, or returns OutOfRange. So does a real number to any real or complex type, and a
  // complex one to any complex type, with rounding. Everything else returns InvalidArgument, and
  // names both types.
  absl::StatusOr<AnyValue> ConvertTo(ElementType type) const;

  // The same, as a T, which for text is std::string.
  template <class T>
  absl::StatusOr<T> As() const {
    GARRAY_ASSIGN_OR_RETURN(const AnyValue converted, ConvertTo(kElementType<T>));
    if constexpr (internal::String<T>) {
      return std::string(converted.bytes());
    } else {
      return internal::LoadBytes<T>(converted.data());
    }
  }

  // A number in the fewest digits that tell it apart, text as it is, and opaque bytes in
  // hexadecimal.
  std::string ToString() const;

  // Whether both have the same type and bytes, or are numbers of the same value.
  bool operator==(const AnyValue& other) const;

 private:
  void Assign(std::string_view bytes);

  ElementType type_;
  absl::InlinedVector<char, 16> bytes_;
};

}  // namespace garray

#endif  // GARRAY_BASE_ANY_VALUE_H_

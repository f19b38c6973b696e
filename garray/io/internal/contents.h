// What a checkpoint holds, untyped.

#ifndef GARRAY_IO_INTERNAL_CONTENTS_H_
#define GARRAY_IO_INTERNAL_CONTENTS_H_

#include <concepts>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/array/internal/array_core.h"
#include "garray/base/internal/element.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/map_core.h"

namespace garray::internal {

template <class T>
concept AttributeNumber = Integer<T> || Real<T> || std::same_as<T, bool>;

using AttributeValue = std::variant<int64_t, uint64_t, double, std::string>;

template <AttributeNumber T>
AttributeValue ToAttribute(T value) {
  using Wide = std::conditional_t<std::is_unsigned_v<T> && sizeof(T) == 8, uint64_t, int64_t>;
  return static_cast<std::conditional_t<Real<T>, double, Wide>>(value);
}

template <class T>
absl::StatusOr<T> FromAttribute(const AttributeValue& value) {
  const auto convert = []<class Held>(const Held& held) -> absl::StatusOr<T> {
    if constexpr (String<Held> != String<T>) {
      return absl::InvalidArgumentError(String<T> ? "it is a number, not text"
                                                  : "it is text, not a number");
    } else if constexpr (String<T> || Real<T>) {
      return static_cast<T>(held);
    } else if constexpr (Real<Held>) {
      return absl::InvalidArgumentError("it is a floating-point number, not an integer");
    } else {
      if (std::cmp_less(held, +std::numeric_limits<T>::min()) ||
          std::cmp_greater(held, +std::numeric_limits<T>::max())) {
        return absl::OutOfRangeError(std::to_string(held) + " does not fit the type asked for");
      }
      return static_cast<T>(held);
    }
  };
  return std::visit(convert, value);
}

struct Contents {
  // An array or a map.
  struct Object {
    std::string name;
    std::shared_ptr<const ArrayCore> array = nullptr;
    const MapCore* map = nullptr;
    ElementType key = {};
    ElementType value;
  };

  using Attribute = std::pair<std::string, AttributeValue>;

  void Add(const Object& object) { objects.push_back(object); }
  void Add(const Attribute& attribute) { attributes.push_back(attribute); }

  std::vector<Object> objects;
  std::vector<Attribute> attributes;
};

}  // namespace garray::internal

#endif  // GARRAY_IO_INTERNAL_CONTENTS_H_

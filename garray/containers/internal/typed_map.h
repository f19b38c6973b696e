// Between the types of a HashMap and the bytes of its core.
#ifndef GARRAY_CONTAINERS_INTERNAL_TYPED_MAP_H_
#define GARRAY_CONTAINERS_INTERNAL_TYPED_MAP_H_

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>

#include "garray/base/internal/arguments.h"
#include "garray/base/internal/element.h"
#include "garray/containers/internal/change.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/map_access.h"
#include "garray/containers/internal/map_core.h"

namespace garray::internal {

struct MapAccess;

template <class K, class V, class Hash, class Equal>
MapFormat FormatOf() {
  MapFormat format = {kElementType<K>, kElementType<V>};
  if constexpr (!std::is_void_v<Hash>) {
    format.hash = [](Field key) { return static_cast<uint64_t>(Hash()(FromField<K>(key))); };
  }
  if constexpr (!std::is_void_v<Equal>) {
    format.equal = [](Field a, Field b) -> bool {
      return Equal()(FromField<K>(a), FromField<K>(b));
    };
  }
  return format;
}

template <class Function, class Key>
concept Places =
    std::integral<std::remove_cvref_t<std::invoke_result_t<const Function&, const Key&>>>;

template <class K, class Function>
MapCore::Placement PlacementOf(Function place) {
  return [place = std::move(place)](Field key) {
    return static_cast<uint64_t>(place(FromField<K>(key)));
  };
}

template <class V>
std::optional<V> FindValue(const MapCore& map, Field key) {
  if constexpr (String<V>) {
    std::optional<std::string> value(std::in_place);
    if (!ReadEntry(map, key, &*value)) value.reset();
    return value;
  } else {
    std::array<std::byte, sizeof(V)> bytes;
    if (!ReadEntry(map, key, bytes.data())) return std::nullopt;
    return LoadBytes<V>(bytes.data());
  }
}

template <class V>
auto AnswersInto(std::span<std::optional<V>> results) {
  return [results](int64_t position, std::optional<Field> value) {
    std::optional<V>& result = results[position];
    if (!value) return result.reset();
    if constexpr (String<V>) {
      result = *value;  // Which reuses the string's memory.
    } else {
      result.emplace(FromField<V>(*value));
    }
  };
}

template <class V>
inline constexpr bool kComparedAsBytes = kBytewise<V> || Number<V>;

template <class V>
bool SameValue(const ViewOf<V>& a, const ViewOf<V>& b) {
  if constexpr (kComparedAsBytes<V>) {
    return ToField(a) == ToField(b);
  } else {
    static_assert(std::equality_comparable<V>,
                  "equal values of this type can differ in their bytes: give it an operator==");
    return a == b;
  }
}

// A Change::Merge that calls `combine(held, value)`, which returns a V or an optional one.
template <class V, class Function>
class Merger {
 public:
  explicit Merger(Function& combine) : combine_(combine) {}

  // It borrows this.
  Change change(Change::IfAbsent if_absent = Change::IfAbsent::kInsert) const {
    return {if_absent, Change::IfPresent::kMerge, Change::Merge(*this)};
  }

  std::optional<Field> operator()(Field held, Field value) const {
    const auto merged =
        CheckedCombiner<ViewOf<V>>(combine_)(FromField<V>(held), FromField<V>(value));
    if constexpr (std::same_as<decltype(merged), const std::optional<V>>) {
      if (!merged) return std::nullopt;
      return ToField(merged_.emplace(*merged));
    } else {
      return ToField(merged_.emplace(static_cast<V>(merged)));
    }
  }

 private:
  Function& combine_;
  mutable std::optional<V> merged_;
};

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_TYPED_MAP_H_

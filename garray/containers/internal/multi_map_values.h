// A MultiMap is a map to strings, each of which is the packed values of its key.
#ifndef GARRAY_CONTAINERS_INTERNAL_MULTI_MAP_VALUES_H_
#define GARRAY_CONTAINERS_INTERNAL_MULTI_MAP_VALUES_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "garray/base/internal/element.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/records.h"

namespace garray::internal {

struct MultiMapAccess;

// What appending `value` adds. It borrows one that is no string.
template <class V>
auto PackedValue(const ViewOf<V>& value) {
  if constexpr (String<V>) {
    std::string packed;
    AppendPacked(packed, value, kElementType<V>);
    return packed;
  } else {
    return ToField(value);
  }
}

// The same for a list, of any `type`. It borrows `values`.
class PackedValues {
 public:
  PackedValues(const FieldList& values, ElementType type) : fields_(values.size()) {
    for (int64_t i = 0; i < values.size(); ++i) fields_[i] = values.Get(i, type);
    if (!type.is_string()) return;
    for (const Field value : fields_) AppendPacked(bytes_, value, type);
    const char* at = bytes_.data();
    for (Field& field : fields_) {
      field = {at, sizeof(FieldLength) + field.size()};
      at += field.size();
    }
  }
  PackedValues(const PackedValues&) = delete;
  PackedValues& operator=(const PackedValues&) = delete;

  FieldList list() const { return {fields_.data(), fields_.size()}; }

 private:
  std::string bytes_;
  std::vector<Field> fields_;
};

// Calls `visit(value)` for each in `packed`.
template <class Visit>
void ForEachPackedValue(Field packed, ElementType type, Visit visit) {
  const auto* at = reinterpret_cast<const std::byte*>(packed.data());
  for (const std::byte* const end = at + packed.size(); at < end;) visit(UnpackField(at, type));
}

// Sets `values` to those in `packed`, as V or as views of V.
template <class V, class Item>
void UnpackValues(Field packed, std::vector<Item>& values) {
  values.clear();
  if constexpr (!String<V>) values.reserve(packed.size() / sizeof(V));
  ForEachPackedValue(packed, kElementType<V>,
                     [&](Field value) { values.emplace_back(FromField<V>(value)); });
}

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_MULTI_MAP_VALUES_H_

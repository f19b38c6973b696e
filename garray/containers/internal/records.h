// Fields in messages, and in the lists of a MultiMap: their bytes, after a length if they are
// strings.
#ifndef GARRAY_CONTAINERS_INTERNAL_RECORDS_H_
#define GARRAY_CONTAINERS_INTERNAL_RECORDS_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

#include "garray/base/internal/element.h"
#include "garray/containers/internal/field.h"

namespace garray::internal {

using FieldLength = uint32_t;
inline constexpr int64_t kMostRecordOverhead = 2 * sizeof(FieldLength);

[[gnu::always_inline]] inline int64_t PackedBytes(Field field, const ElementType& type) {
  return std::ssize(Sized(field, type)) + (type.is_string() ? int64_t{sizeof(FieldLength)} : 0);
}

inline void AppendPacked(std::string& bytes, Field field, const ElementType& type) {
  if (type.is_string()) bytes += ToField(static_cast<FieldLength>(field.size()));
  bytes += field;
}

// These move `at` past the field.
[[gnu::always_inline]] inline void Pack(std::byte*& at, Field field, const ElementType& type) {
  field = Sized(field, type);
  if (type.is_string()) {
    const auto length = static_cast<FieldLength>(field.size());
    std::memcpy(at, &length, sizeof(length));
    at += sizeof(length);
  }
  at += field.copy(reinterpret_cast<char*>(at), field.size());
}

[[gnu::always_inline]] inline Field UnpackField(const std::byte*& at, const ElementType& type) {
  auto size = static_cast<size_t>(type.size);
  if (type.is_string()) {
    size = LoadBytes<FieldLength>(at);
    at += sizeof(FieldLength);
  }
  const Field field(reinterpret_cast<const char*>(at), size);
  at += size;
  return field;
}

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_RECORDS_H_

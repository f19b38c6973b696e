#ifndef GARRAY_IO_CHECKPOINT_ENTRY_H_
#define GARRAY_IO_CHECKPOINT_ENTRY_H_

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "garray/base/element_type.h"
#include "garray/layout/any_box.h"

namespace garray {

// Something that a checkpoint holds. CheckpointReader::List returns them.
struct CheckpointEntry {
  enum class Kind : uint8_t { kArray, kMap, kAttribute };

  Kind kind;
  std::string name;  // Inside a group, a path such as "fields/heat".
  // Why garray cannot load it, if it cannot: another program's file may hold any type. The fields
  // below are then not set.
  absl::Status status = {};

  ElementType type = ElementType::Opaque(0);      // Of the elements, the values or the attribute.
  ElementType key_type = ElementType::Opaque(0);  // Of a map.
  AnyIndex shape = {};  // For a map, its number of entries; for an attribute, empty.
};

}  // namespace garray

#endif  // GARRAY_IO_CHECKPOINT_ENTRY_H_

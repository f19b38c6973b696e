// The one-sided calls on one key.
#ifndef GARRAY_CONTAINERS_INTERNAL_MAP_ACCESS_H_
#define GARRAY_CONTAINERS_INTERNAL_MAP_ACCESS_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "garray/containers/internal/change.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/map_core.h"

namespace garray::internal {

int OwnerOfKey(const MapCore& map, Field key);

// Adds a list of keys, with their `values` unless that is null, to the traffic report. Returns
// their owners. The map has a watch.
std::vector<int> CountKeys(const MapCore& map, const FieldList& keys, const FieldList* values);

// Returns whether the map has `key`. If so, and `value` is not null, copies the value to those
// bytes, or for a string to that std::string. Ends the job if the map is freed.
bool ReadEntry(const MapCore& map, Field key, void* value);

// Returns whether the map had `key`.
absl::StatusOr<bool> WriteEntry(const MapCore& map, Field key, Field value, const Change& change);

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_MAP_ACCESS_H_

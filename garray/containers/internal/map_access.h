// The one-sided calls on one key.
#ifndef GARRAY_CONTAINERS_INTERNAL_MAP_ACCESS_H_
#define GARRAY_CONTAINERS_INTERNAL_MAP_ACCESS_H_

#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/containers/internal/change.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/map_core.h"

namespace garray::internal {

struct Outcome;
struct Probe;

int OwnerOfKey(const MapCore& map, Field key);

// Adds a list of keys, with their `values` unless that is null, to the traffic report. Returns
// their owners. The map has a watch.
std::vector<int> CountKeys(const MapCore& map, const FieldList& keys, const FieldList* values);

// Returns whether the map has `key`. If so, and `value` is not null, copies the value to those
// bytes, or for a string to that std::string. Ends the job if the map is freed.
bool ReadEntry(const MapCore& map, Field key, void* value);

// Returns whether the map had `key`.
absl::StatusOr<bool> WriteEntry(const MapCore& map, Field key, Field value, const Change& change);

// The same with no checks and no watch, and the error for an `outcome` that was short of room.
absl::StatusOr<Outcome> WriteAt(const MapCore& map, int owner, const Probe& probe, Field value,
                                const Change& change);
absl::Status ExplainShortage(const MapCore& map, int owner, Field key, const Outcome& outcome);

// For checked mode, which orders a call after the earlier writes of the key with that `hash`.
inline int64_t WatchKey(uint64_t hash) { return static_cast<int64_t>(hash >> 1); }

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_MAP_ACCESS_H_

// A map to and from a group of datasets, a portion at a time.

#ifndef GARRAY_IO_INTERNAL_MAP_IO_H_
#define GARRAY_IO_INTERNAL_MAP_IO_H_

#include <array>
#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/containers/internal/map_core.h"
#include "garray/io/checkpoint_entry.h"
#include "garray/io/internal/hdf5.h"

namespace garray::internal {

// Where this rank's entries go among all of a map's.
struct MapPlan {
  enum Count : uint8_t { kEntries, kKeyBytes, kValueBytes, kCounts };

  // Collective, on a synced map.
  static absl::StatusOr<MapPlan> Make(const MapCore& map);

  // The size in a file of the datasets of `map`, which this was made for.
  int64_t DataBytes(const MapCore& map) const;

  std::array<int64_t, kCounts> before;
  std::array<int64_t, kCounts> all;
};

// Collective.
absl::Status WriteMap(const MapCore& map, const std::string& name, const MapPlan& plan, hid_t file);
absl::Status ReadMap(hid_t file, const std::string& name, MapCore& map);

// The types and the size of the map `name`, or why that is no map.
absl::StatusOr<CheckpointEntry> DescribeMap(hid_t file, const std::string& name);

}  // namespace garray::internal

#endif  // GARRAY_IO_INTERNAL_MAP_IO_H_

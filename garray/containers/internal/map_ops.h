// The writes that combine a map's numbers with a built-in Op.
#ifndef GARRAY_CONTAINERS_INTERNAL_MAP_OPS_H_
#define GARRAY_CONTAINERS_INTERNAL_MAP_OPS_H_

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/base/op.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/map_core.h"
#include "garray/containers/internal/map_lists.h"

namespace garray::internal {

inline constexpr const char* kCollectiveAccumulate = "HashMap::CollectiveAccumulate";

// Combines `value` into the key's, or inserts it. Returns whether the map had the key, and if so
// copies its value from before to `before`.
absl::StatusOr<bool> FetchOpEntry(const MapCore& map, Field key, Field value, Op op, void* before);

absl::Status AccumulateEach(const MapCore& map, const ListedWrites& writes, Op op);

// Collective. `own` is a mistake that the caller has found in its lists.
absl::Status AccumulateCollectively(MapCore& map, const FieldList& keys, const FieldList& values,
                                    Op op, const absl::Status& own = absl::OkStatus());

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_MAP_OPS_H_

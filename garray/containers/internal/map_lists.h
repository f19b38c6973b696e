// The one-sided writes of a list of keys.
#ifndef GARRAY_CONTAINERS_INTERNAL_MAP_LISTS_H_
#define GARRAY_CONTAINERS_INTERNAL_MAP_LISTS_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/base/op.h"
#include "garray/containers/internal/change.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/map_core.h"
#include "garray/containers/internal/map_lookup.h"
#include "garray/containers/key_outcome.h"

namespace garray::internal {

// Returns why a list of `keys` cannot be written with `values`, which is null if there are none.
absl::Status CheckWrites(const MapCore& map, const FieldList& keys, const FieldList* values);

struct ListedWrites {
  const FieldList& keys;
  const FieldList& values;         // Ignored if the change takes none.
  std::span<KeyOutcome> outcomes;  // Empty if they are not wanted.
  // If set, it gets the value of each key from before its merge. There is room for so many.
  std::optional<Answer> before = {};
  int64_t room_for_before = 0;
  const FieldList* expected = nullptr;  // For Change::Rule::kIfExpected.
};

absl::Status WriteEach(const MapCore& map, const ListedWrites& writes, const Change& change);

// The body of a MapUpdateBuffer.
class PendingWrites {
 public:
  // With no `op`, it appends to a MultiMap.
  static absl::StatusOr<std::unique_ptr<PendingWrites>> Create(std::shared_ptr<MapCore> map,
                                                               std::optional<Op> op);
  PendingWrites() = default;
  PendingWrites(const PendingWrites&) = delete;
  PendingWrites& operator=(const PendingWrites&) = delete;
  // Flushes, and ends the job if that fails.
  virtual ~PendingWrites() = default;

  virtual void Push(Field key, Field value) = 0;
  virtual absl::Status Flush() = 0;
};

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_MAP_LISTS_H_

#include "garray/containers/internal/map_ops.h"

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/base/internal/element.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/map_access.h"
#include "garray/containers/internal/map_core.h"
#include "garray/containers/internal/map_lists.h"
#include "garray/containers/internal/map_update.h"
#include "garray/containers/internal/op_change.h"

namespace garray::internal {

absl::StatusOr<bool> FetchOpEntry(const MapCore& map, Field key, Field value, Op op, void* before) {
  GARRAY_RETURN_IF_ERROR(map.label().Blame(CheckArithmetic(map.format().value, op)));
  return WriteEntry(map, key, value, OpChange(map.format().value, op, before).get());
}

absl::Status AccumulateEach(const MapCore& map, const ListedWrites& writes, Op op) {
  GARRAY_RETURN_IF_ERROR(map.label().Blame(CheckArithmetic(map.format().value, op)));
  return WriteEach(map, writes, OpChange(map.format().value, op).get());
}

absl::Status AccumulateCollectively(MapCore& map, const FieldList& keys, const FieldList& values,
                                    Op op, const absl::Status& own) {
  const absl::Status status = own.ok() ? CheckArithmetic(map.format().value, op) : own;
  if (!status.ok()) return map.Begin(kCollectiveAccumulate, {}, status);
  return UpdateCollectively(map, {kCollectiveAccumulate, keys, values,
                                  OpChange(map.format().value, op).get(), OpName(op)});
}

}  // namespace garray::internal

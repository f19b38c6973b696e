#include "garray/containers/internal/map_ops.h"

#include <cstring>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/base/element_type.h"
#include "garray/base/internal/combine.h"
#include "garray/base/internal/element.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/containers/internal/change.h"
#include "garray/containers/internal/map_access.h"
#include "garray/containers/internal/map_update.h"
#include "garray/containers/internal/typed_map.h"

namespace garray::internal {
namespace {

absl::Status CheckArithmetic(ElementType type, Op op) {
  if (type.is_number()) return CheckOp(type, op);
  return absl::InvalidArgumentError(
      absl::StrCat("its values are ", type.ToString(), ", not numbers"));
}

// Calls `body` with the Change that combines by `op`, and notes each old value in any `before`.
void WithOpChange(ElementType type, Op op, void* before,
                  absl::FunctionRef<void(const Change&)> body) {
  WithNumberType(type.kind, [&]<class V>(V /*zero*/) {
    auto combine = [op, before](const V& held, const V& value) {
      if (before != nullptr) std::memcpy(before, &held, sizeof(V));
      return Combine(op, held, value);
    };
    body(Merger<V, decltype(combine)>(combine).change().WithOp(op));
  });
}

}  // namespace

absl::StatusOr<bool> FetchOpEntry(const MapCore& map, Field key, Field value, Op op, void* before) {
  GARRAY_RETURN_IF_ERROR(map.label().Blame(CheckArithmetic(map.format().value, op)));
  absl::StatusOr<bool> found = false;
  WithOpChange(map.format().value, op, before,
               [&](const Change& change) { found = WriteEntry(map, key, value, change); });
  return found;
}

absl::Status AccumulateCollectively(MapCore& map, const FieldList& keys, const FieldList& values,
                                    Op op, const absl::Status& own) {
  absl::Status status = own.ok() ? CheckArithmetic(map.format().value, op) : own;
  if (!status.ok()) return map.Begin(kCollectiveAccumulate, {}, status);
  WithOpChange(map.format().value, op, nullptr, [&](const Change& change) {
    status = UpdateCollectively(map, {kCollectiveAccumulate, keys, values, change, OpName(op)});
  });
  return status;
}

}  // namespace garray::internal

// The collective writes, which the owners apply.
#ifndef GARRAY_CONTAINERS_INTERNAL_MAP_UPDATE_H_
#define GARRAY_CONTAINERS_INTERNAL_MAP_UPDATE_H_

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "garray/containers/internal/change.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/map_core.h"

namespace garray::internal {

struct Updates {
  absl::string_view operation;
  const FieldList& keys;
  const FieldList& values;  // Ignored if `change` takes none.
  const Change& change;
  absl::string_view arguments = {};
  absl::Status own = {};
};

absl::Status UpdateCollectively(MapCore& map, const Updates& updates);

// For a MultiMap, with `values` that are not yet packed.
absl::Status AppendCollectively(MapCore& map, absl::string_view operation, const FieldList& keys,
                                const FieldList& values);

absl::Status EraseCollectivelyIf(MapCore& map,
                                 absl::FunctionRef<bool(Field key, Field value)> doomed);

// Gives each entry the value that `visit` returns, which stays valid until its next call.
absl::Status VisitCollectively(MapCore& map,
                               absl::FunctionRef<Field(Field key, Field value)> visit);

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_MAP_UPDATE_H_

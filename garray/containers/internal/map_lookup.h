// Finding a list of keys.
#ifndef GARRAY_CONTAINERS_INTERNAL_MAP_LOOKUP_H_
#define GARRAY_CONTAINERS_INTERNAL_MAP_LOOKUP_H_

#include <cstdint>
#include <optional>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/map_core.h"

namespace garray::internal {

inline constexpr const char* kFindCollectively = "HashMap::CollectiveFind";

// Called once for each key, in any order, with its position and its value, if any.
using Answer = absl::FunctionRef<void(int64_t position, std::optional<Field> value)>;

// `results` is the number of answers that the caller has room for.
absl::Status FindAll(const MapCore& map, const FieldList& keys, int64_t results, Answer answer);
absl::Status FindCollectively(const MapCore& map, const FieldList& keys, int64_t results,
                              Answer answer);

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_MAP_LOOKUP_H_

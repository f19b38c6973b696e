#include "garray/c/internal/handles.h"  // First, so that it keeps the macros of the C headers out.
//
#include <utility>

#include "absl/status/statusor.h"
#include "garray/base/status_macros.h"
#include "garray/c/internal/calls.h"
#include "garray/c/interop.h"

namespace garray {

absl::StatusOr<Team> FromHandle(const garray_team* team) {
  GARRAY_RETURN_IF_ERROR(internal::c::Check("FromHandle", {{"team", team}}));
  return team->body;
}

absl::StatusOr<AnyArray> FromHandle(const garray_array* array) {
  GARRAY_RETURN_IF_ERROR(internal::c::Check("FromHandle", {{"array", array}}));
  return array->body;
}

absl::StatusOr<AnyHashMap> FromHandle(const garray_map* map) {
  GARRAY_RETURN_IF_ERROR(internal::c::Check("FromHandle", {{"map", map}}));
  return map->body;
}

garray_team* NewHandle(Team team) { return new garray_team{std::move(team)}; }
garray_array* NewHandle(AnyArray array) { return new garray_array{std::move(array)}; }
garray_map* NewHandle(AnyHashMap map) { return new garray_map{std::move(map)}; }

}  // namespace garray

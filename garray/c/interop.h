// For a program that mixes C and C++: the same team, array or map in both, with no copy of its
// contents. This header is C++. Nothing here is collective.
#ifndef GARRAY_C_INTEROP_H_
#define GARRAY_C_INTEROP_H_

#include "absl/status/statusor.h"
#include "garray/array/any_array.h"
#include "garray/c/garray.h"
#include "garray/containers/any_hash_map.h"
#include "garray/team/team.h"

namespace garray {

// The object behind a C handle, which may then be destroyed. Returns InvalidArgument for NULL.
absl::StatusOr<Team> FromHandle(const garray_team* team);
absl::StatusOr<AnyArray> FromHandle(const garray_array* array);
absl::StatusOr<AnyHashMap> FromHandle(const garray_map* map);

// A new C handle for the object, which the caller destroys. An Array or a HashMap will do too.
garray_team* NewHandle(Team team);
garray_array* NewHandle(AnyArray array);
garray_map* NewHandle(AnyHashMap map);

}  // namespace garray

#endif  // GARRAY_C_INTEROP_H_

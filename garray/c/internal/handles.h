// What the C API's handles hold, and how its functions check arguments and report errors.

#ifndef GARRAY_C_INTERNAL_HANDLES_H_
#define GARRAY_C_INTERNAL_HANDLES_H_

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/array/internal/array_core.h"
#include "garray/base/internal/caller.h"
#include "garray/base/internal/element.h"
#include "garray/base/op.h"
#include "garray/containers/hash_map.h"
#include "garray/sync/lock_array.h"
#include "garray/team/team.h"

#define GARRAY_INTERNAL_DEFINING_C_API
#include "garray/c/garray.h"

// NOLINTBEGIN(readability-identifier-naming)
struct garray_team {
  garray::Team team;
  bool lent = false;  // By garray_run.
};
struct garray_array {
  std::unique_ptr<garray::internal::ArrayCore> core;
};
struct garray_locks {
  garray::LockArray locks;
};
struct garray_map {
  garray::HashMap<std::string, std::string> map;
};
// NOLINTEND(readability-identifier-naming)

namespace garray::internal::c {

// A pointer argument, to `count` things.
struct Argument {
  const char* name;
  const void* pointer;
  int64_t count = 1;
};
absl::Status Check(const char* function, std::initializer_list<Argument> arguments);

// Checks `arguments`, runs `body`, and keeps the message of any error or exception.
garray_code Call(const char* function, std::initializer_list<Argument> arguments,
                 absl::FunctionRef<absl::Status()> body);

// `code` with this thread's last message, if that was for this code.
absl::Status ToStatus(garray_code code);

absl::StatusOr<Op> ToOp(garray_op op);
absl::StatusOr<ElementType> ToType(garray_type type, int64_t opaque_bytes);

// The line that the header's macro has just noted.
Caller TakeCaller();

inline std::string NameOrNone(const char* name) { return name == nullptr ? "" : name; }

}  // namespace garray::internal::c

#endif  // GARRAY_C_INTERNAL_HANDLES_H_

// How the C API's functions check their arguments, and report results and errors.
#ifndef GARRAY_C_INTERNAL_CALLS_H_
#define GARRAY_C_INTERNAL_CALLS_H_

#include <concepts>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <type_traits>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/base/internal/caller.h"
#include "garray/base/status_macros.h"
#include "garray/c/internal/handles.h"

namespace garray::internal::c {

// A pointer argument, to `count` things.
struct Argument {
  const char* name;
  const void* pointer;
  int64_t count = 1;
};
using Arguments = std::initializer_list<Argument>;
using Body = absl::FunctionRef<absl::Status()>;

absl::Status Check(const char* function, Arguments arguments);

// Checks `arguments`, runs `body`, and keeps the message of any error or exception.
garray_code Call(const char* function, Arguments arguments, Body body);

// The same for a collective on the team of `handle`, which `name` names. The ranks first agree on
// their `arguments`, and on any other mistake that is their `own`.
template <class Handle>
garray_code Collective(const char* function, const char* name, const Handle* handle,
                       Arguments arguments, Body body, const absl::Status& own = {}) {
  return Call(function, {{name, handle}}, [&] {
    absl::Status mistake = Check(function, arguments);
    mistake.Update(own);
    if constexpr (std::same_as<Handle, garray_team>) {
      GARRAY_RETURN_IF_ERROR(handle->body.Agree(function, "", mistake));
    } else {
      GARRAY_RETURN_IF_ERROR(handle->body.team().Agree(function, "", mistake));
    }
    return body();
  });
}

// `code` with this thread's last message, if that was for this code.
absl::Status ToStatus(garray_code code);

// The line that the header's macro has just noted.
Caller TakeCaller();

// Each stores a `result` that is no error, and returns its status. The last two take a null `out`.
template <class Handle, class Made>
absl::Status SetHandle(absl::StatusOr<Made> result, Handle** out) {
  if (!result.ok()) return result.status();
  *out = new Handle{*std::move(result)};
  return absl::OkStatus();
}
template <class T>
absl::Status SetResult(const absl::StatusOr<T>& result, std::type_identity_t<T>* out) {
  if (result.ok() && out != nullptr) *out = *result;
  return result.status();
}
inline absl::Status SetBytes(const absl::StatusOr<AnyValue>& result, void* out) {
  if (result.ok() && out != nullptr) std::memcpy(out, result->data(), result->bytes().size());
  return result.status();
}

}  // namespace garray::internal::c

#endif  // GARRAY_C_INTERNAL_CALLS_H_

#ifndef GARRAY_REMOTE_INTERNAL_KEY_CALL_H_
#define GARRAY_REMOTE_INTERNAL_KEY_CALL_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "garray/containers/internal/map_core.h"
#include "garray/remote/internal/function_core.h"

namespace garray::internal {

// A FunctionCore::Body for the key of this rank with which `arguments` begin. It passes the key's
// value to `visit`, and stores what that leaves unless it has set an error in `call`. No other
// write of the key comes between.
bool CallOnKey(const std::shared_ptr<MapCore>& map, std::string_view arguments, Invocation& call,
               absl::FunctionRef<void(std::optional<std::string>& value)> visit);

}  // namespace garray::internal

#endif  // GARRAY_REMOTE_INTERNAL_KEY_CALL_H_

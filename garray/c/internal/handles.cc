#include "garray/c/internal/handles.h"

#include <cstdint>
#include <initializer_list>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/base/internal/caller.h"
#include "garray/base/internal/catch.h"
#include "garray/base/internal/element.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/team/internal/collective.h"

namespace garray::internal::c {
namespace {

constexpr Caller kUnknownLine = Caller::At("an unknown line of C", 0);

thread_local garray_code last_code = GARRAY_OK;
thread_local std::string last_message;
thread_local Caller noted = kUnknownLine;

garray_code Listed(int code) {
  const bool listed = code == GARRAY_OK || code == GARRAY_INVALID_ARGUMENT ||
                      code == GARRAY_NOT_FOUND ||
                      (code >= GARRAY_RESOURCE_EXHAUSTED && code <= GARRAY_DATA_LOSS);
  return listed ? code : GARRAY_UNKNOWN;
}

}  // namespace

absl::Status Check(const char* function, std::initializer_list<Argument> arguments) {
  constexpr int64_t kMost = int64_t{1} << 38;  // So that no size in bytes overflows.
  for (const auto& [name, pointer, count] : arguments) {
    if (count < 0 || count > kMost) {
      return absl::InvalidArgumentError(
          absl::StrCat(function, ": the count of ", name, " is ", count, ", outside [0, 2^38]"));
    }
    if (pointer == nullptr && count > 0) {
      return absl::InvalidArgumentError(absl::StrCat(function, ": ", name, " is NULL"));
    }
  }
  return absl::OkStatus();
}

garray_code Call(const char* function, std::initializer_list<Argument> arguments,
                 absl::FunctionRef<absl::Status()> body) {
  const absl::Status status = Catch([&] {
    GARRAY_RETURN_IF_ERROR(Check(function, arguments));
    return body();
  });
  if (status.ok()) return GARRAY_OK;
  return garray_fail(status.raw_code(), std::string(status.message()).c_str());
}

absl::Status ToStatus(garray_code code) {
  code = Listed(code);
  return {static_cast<absl::StatusCode>(code), code == last_code ? last_message : ""};
}

absl::StatusOr<Op> ToOp(garray_op op) {
  static_assert(GARRAY_REPLACE == static_cast<int>(Op::kReplace));
  if (op >= GARRAY_SUM && op <= GARRAY_REPLACE) return static_cast<Op>(op);
  return absl::InvalidArgumentError(absl::StrCat(op, " is no garray_op"));
}

absl::StatusOr<ElementType> ToType(garray_type type, int64_t opaque_bytes) {
  static_assert(GARRAY_OPAQUE - GARRAY_INT8 == static_cast<int>(ElementKind::kOpaque));
  if (type < GARRAY_INT8 || type > GARRAY_OPAQUE) {
    return absl::InvalidArgumentError(absl::StrCat(type, " is no garray_type"));
  }
  ElementType element = {static_cast<ElementKind>(type - GARRAY_INT8), opaque_bytes};
  WithNumberType(element.kind, [&](auto zero) { element.size = sizeof(zero); });
  if (element.size < 1 || element.size > 1 << 24 ||
      (opaque_bytes != 0 && opaque_bytes != element.size)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "element_bytes is ", opaque_bytes, ", and must be ",
        !element.is_number() ? "from 1 to 2^24 for GARRAY_OPAQUE" : "0 for " + element.ToString()));
  }
  return element;
}

Caller TakeCaller() { return std::exchange(noted, kUnknownLine); }

}  // namespace garray::internal::c

const char* garray_error_message() { return garray::internal::c::last_message.c_str(); }

garray_code garray_fail(garray_code code, const char* message) {
  namespace c = garray::internal::c;
  c::last_code = c::Listed(code);
  const absl::Status kept = garray::internal::Catch([&] {
    c::last_message = c::NameOrNone(message);
    garray::internal::FlushProcess();
    return absl::OkStatus();
  });
  if (!kept.ok()) c::last_message.clear();
  return c::last_code;
}

void garray_internal_note_line(const char* file, int line) {
  garray::internal::c::noted = garray::internal::Caller::At(file, line);
}

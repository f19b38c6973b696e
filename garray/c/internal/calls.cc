#include "garray/c/internal/calls.h"

#include <cstdint>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "garray/base/internal/catch.h"
#include "garray/base/status_macros.h"
#include "garray/c/internal/conversions.h"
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

absl::Status Check(const char* function, Arguments arguments) {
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

garray_code Call(const char* function, Arguments arguments, Body body) {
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

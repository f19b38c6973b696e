#include "garray/layout/box.h"

#include <cstdint>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "garray/base/status_macros.h"
#include "garray/layout/any_box.h"

namespace garray::internal {

std::string FormatIndex(std::span<const int64_t> index) {
  return absl::StrCat("[", absl::StrJoin(index, ", "), "]");
}

std::string FormatBox(const BoxRef& box) {
  std::string text;
  for (int d = 0; d < box.dims; ++d) {
    absl::StrAppend(&text, d > 0 ? " x " : "", "[", box.lo[d], ", ", box.hi[d], ")");
    if (box.step[d] != 1) absl::StrAppend(&text, " step ", box.step[d]);
  }
  return text;
}

absl::Status CheckDimensions(const char* what, std::span<const int64_t> index, int dims) {
  if (std::ssize(index) == dims) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(what, " ", FormatIndex(index), " is ",
                                                 index.size(), "-dimensional, not ", dims,
                                                 "-dimensional"));
}

absl::StatusOr<BoxRef> CheckedRef(const AnyBox& box, int dims) {
  GARRAY_RETURN_IF_ERROR(CheckDimensions("the box's start", box.lo(), dims));
  GARRAY_RETURN_IF_ERROR(CheckDimensions("the box's end", box.hi(), dims));
  GARRAY_RETURN_IF_ERROR(CheckDimensions("the box's step", box.step(), dims));
  return BoxRef{dims, box.lo().data(), box.hi().data(), box.step().data()};
}

}  // namespace garray::internal

#include "garray/layout/box.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "garray/base/status_macros.h"
#include "garray/layout/any_box.h"
#include "garray/layout/internal/layout.h"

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

void ForEachBoxOfStretch(const BoxRef& box, int64_t first, int64_t count,
                         absl::FunctionRef<void(const BoxRef& part, int64_t before)> visit) {
  // Each turn takes the largest box that starts at the next element.
  for (int64_t done = 0; done < count;) {
    Coords lo = {};
    Coords hi = {};
    int64_t rest = first + done;
    int64_t size = 1;
    bool whole = true;  // Whether it spans all the later dimensions.
    for (int d = box.dims - 1; d >= 0; --d) {
      const int64_t extent = box.extent(d);
      const int64_t position = rest % extent;
      const int64_t taken = whole ? std::min(extent - position, (count - done) / size) : 1;
      lo[d] = box.lo[d] + (position * box.step[d]);
      hi[d] = lo[d] + ((taken - 1) * box.step[d]) + 1;
      rest /= extent;
      whole &= taken == extent;
      size *= taken;
    }
    visit({box.dims, lo.data(), hi.data(), box.step}, done);
    done += size;
  }
}

absl::Status WrongDimensions(const char* what, std::span<const int64_t> index, int dims) {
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

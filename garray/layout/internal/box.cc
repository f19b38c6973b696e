#include "garray/layout/box.h"

#include <cstdint>
#include <span>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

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

}  // namespace garray::internal

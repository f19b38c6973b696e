// ArrayCore's transfers of a box that wraps round the periodic dimensions.
#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "garray/array/internal/array_core.h"
#include "garray/layout/box.h"
#include "garray/layout/internal/layout.h"
#include "garray/rma/internal/access.h"

namespace garray::internal {

absl::Status ArrayCore::CheckWrapping(const Transfer& transfer) const {
  const BoxRef& box = transfer.box;
  absl::Status status = layout_.CheckBox(box);
  if (!absl::IsOutOfRange(status)) return status;
  for (int d = 0; d < box.dims; ++d) {
    const int64_t extent = layout_.shape()[d];
    if (box.lo[d] >= 0 && box.hi[d] <= extent) continue;
    if (!periodic_[d] || extent == 0) {
      return absl::OutOfRangeError(absl::StrCat(status.message(), ", and dimension ", d,
                                                extent == 0 ? " is empty" : " is not periodic"));
    }
    const int64_t length = CountSteps(box.lo[d], box.hi[d], 1);
    if (length == INT64_MAX || (length > extent && transfer.access.kind == Access::Kind::kPut)) {
      return absl::InvalidArgumentError(absl::StrCat(
          "box ", FormatBox(box), " laps itself round shape ", FormatIndex(layout_.shape())));
    }
  }
  return absl::OkStatus();
}

// Cuts the box where it wraps, and moves each part to or from its place in the buffer.
void ArrayCore::SplitWrapping(const Transfer& transfer, const int64_t* strides) const {
  const BoxRef& box = transfer.box;
  Coords position = {};
  Coords lo = {};
  Coords hi = {};
  Coords count = {};
  do {
    int64_t skip = 0;
    for (int d = 0; d < box.dims; ++d) {
      const int64_t extent = layout_.shape()[d];
      lo[d] = Wrap(box.lo[d] + (position[d] * box.step[d]), extent);
      count[d] = std::min(box.extent(d) - position[d], CountSteps(lo[d], extent, box.step[d]));
      hi[d] = lo[d] + ((count[d] - 1) * box.step[d]) + 1;
      skip += position[d] * strides[d] * window_->type().size;
    }
    Split({.access = transfer.access.Skipping(skip),
           .box = {box.dims, lo.data(), hi.data(), box.step},
           .blocking = monitor_ != nullptr,  // Which would hold it back otherwise.
           .caller = transfer.caller},
          strides);
  } while (Advance(box.dims, position,
                   [&](int d) { return (position[d] += count[d]) < box.extent(d); }));
  window_->FlushAll();
}

}  // namespace garray::internal

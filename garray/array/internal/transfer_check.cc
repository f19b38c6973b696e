// The checks of a transfer's box and buffer.
#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "garray/array/internal/array_core.h"
#include "garray/array/internal/transfer.h"
#include "garray/base/status_macros.h"
#include "garray/layout/box.h"
#include "garray/layout/internal/layout.h"
#include "garray/rma/internal/access.h"

namespace garray::internal {
namespace {

// Whether each stride steps over all that the smaller ones reach.
bool StridesNest(const BoxRef& box, const int64_t* strides) {
  absl::InlinedVector<std::pair<int64_t, int64_t>, kMaxDimensions> loops;
  for (int d = 0; d < box.dims; ++d) {
    if (box.extent(d) > 1) loops.emplace_back(strides[d], box.extent(d));
  }
  std::ranges::sort(loops);
  int64_t reach = 1;
  for (const auto& [stride, extent] : loops) {
    if (stride < reach) return false;
    reach += (extent - 1) * stride;
  }
  return true;
}

absl::Status CheckBuffer(const Transfer& transfer) {
  const BoxRef& box = transfer.box;
  if (transfer.buffer_strides == nullptr) {
    if (transfer.buffer_size == box.size()) return absl::OkStatus();
    return absl::InvalidArgumentError(absl::StrCat("box ", FormatBox(box), " has ", box.size(),
                                                   " elements, but the buffer has ",
                                                   transfer.buffer_size));
  }
  const CoordSpan strides(transfer.buffer_strides, box.dims);
  const auto refuse = [&](const auto&... cause) {
    return absl::InvalidArgumentError(absl::StrCat("box ", FormatBox(box), " with buffer strides ",
                                                   FormatIndex(strides), cause...));
  };
  if (box.size() == 0) return absl::OkStatus();
  for (int d = 0; d < box.dims; ++d) {
    if (strides[d] < 1 && box.extent(d) > 1) return refuse(": strides must be positive");
  }
  if (const int64_t reach = Reach(box, strides.data()); reach > transfer.buffer_size) {
    return refuse(" spans ", reach, " elements, but the buffer has ", transfer.buffer_size);
  }
  if (transfer.access.results != nullptr && !StridesNest(box, strides.data())) {
    return refuse(": its rows would overlap in the buffer");
  }
  return absl::OkStatus();
}

absl::Status CheckWrapping(const ArrayCore& array, const Transfer& transfer) {
  const BoxRef& box = transfer.box;
  absl::Status status = array.layout().CheckBox(box);
  if (!absl::IsOutOfRange(status)) return status;
  for (int d = 0; d < box.dims; ++d) {
    const int64_t extent = array.layout().shape()[d];
    if (box.lo[d] >= 0 && box.hi[d] <= extent) continue;
    if (!array.periodic(d) || extent == 0) {
      return absl::OutOfRangeError(absl::StrCat(status.message(), ", and dimension ", d,
                                                extent == 0 ? " is empty" : " is not periodic"));
    }
    const int64_t length = CountSteps(box.lo[d], box.hi[d], 1);
    if (length == INT64_MAX || (length > extent && transfer.access.kind == Access::Kind::kPut)) {
      return absl::InvalidArgumentError(absl::StrCat("box ", FormatBox(box),
                                                     " laps itself round shape ",
                                                     FormatIndex(array.layout().shape())));
    }
  }
  return absl::OkStatus();
}

}  // namespace

int64_t Reach(const BoxRef& box, const int64_t* strides) {
  int64_t reach = 1;
  for (int d = 0; d < box.dims; ++d) {
    int64_t span = 0;
    if (__builtin_mul_overflow(box.extent(d) - 1, strides[d], &span) ||
        __builtin_add_overflow(reach, span, &reach)) {
      return std::numeric_limits<int64_t>::max();
    }
  }
  return reach;
}

absl::Status CheckTransfer(const ArrayCore& array, const Transfer& transfer) {
  GARRAY_RETURN_IF_ERROR(array.CheckOpen());
  GARRAY_RETURN_IF_ERROR(transfer.wraps ? CheckWrapping(array, transfer)
                                        : array.layout().CheckBox(transfer.box));
  if (transfer.access.atomic()) GARRAY_RETURN_IF_ERROR(array.window().Check(transfer.access));
  return CheckBuffer(transfer);
}

}  // namespace garray::internal

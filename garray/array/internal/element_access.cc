#include "garray/array/internal/element_access.h"

#include <cstdint>

#include "absl/status/status.h"
#include "garray/array/internal/array_core.h"
#include "garray/base/status_macros.h"
#include "garray/check/internal/monitor.h"
#include "garray/check/internal/use.h"
#include "garray/check/internal/watch.h"
#include "garray/layout/internal/layout.h"
#include "garray/layout/internal/patch.h"
#include "garray/rma/internal/window.h"

namespace garray::internal {

absl::Status CheckElement(const ArrayCore& array, const int64_t* index, const Access& access) {
  GARRAY_RETURN_IF_ERROR(array.CheckOpen());
  if (const CoordSpan at(index, array.layout().dims()); !array.layout().Contains(at)) {
    return absl::OutOfRangeError(array.layout().DescribeOutside(at));
  }
  return array.window().Check(access);
}

absl::Status RunOnElement(const ArrayCore& array, const Access& access, const int64_t* index,
                          bool blocking, Caller caller) {
  GARRAY_RETURN_IF_ERROR(CheckElement(array, index, access));
  const auto [rank, offset] = array.layout().Locate(CoordSpan(index, array.layout().dims()));
  Window& window = array.window();
  if (Monitor* monitor = array.monitor()) {
    const Patch patch(rank, offset);
    monitor->Run(access, {&patch, 1},
                 {.caller = caller, .blocking = blocking, .copy_values = !blocking});
  } else if (blocking && window.NeedsNetwork(access, rank)) {
    window.ApplyRemote(access, rank, offset);
  } else {
    window.Start(access, Patch(rank, offset), nullptr, /*copy_values=*/true);
  }
  return absl::OkStatus();
}

absl::Status CompareExchangeElement(const ArrayCore& array, const int64_t* index,
                                    const void* expected, const void* desired, void* before,
                                    Caller caller) {
  GARRAY_RETURN_IF_ERROR(CheckElement(array, index));
  const Location at = array.layout().Locate(CoordSpan(index, array.layout().dims()));
  const auto perform = [&] {
    array.window().CompareExchange(at.rank, at.offset, expected, desired, before);
  };
  if (const Monitor* monitor = array.monitor()) {
    array.Count(at.rank, 1, 1);
    if (array.window().NeedsNetwork({.kind = Access::Kind::kAccumulate}, at.rank))
      monitor->watch().CountRoundTrip();
    monitor->Observe(
        Use(Use::kCompareExchange), /*fetches=*/true, caller,
        [&](Monitor::Visit visit) { visit(at.rank, at.offset, 1); }, perform);
  } else {
    perform();
  }
  return absl::OkStatus();
}

}  // namespace garray::internal

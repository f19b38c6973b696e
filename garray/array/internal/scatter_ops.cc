// The collective scatters with a built-in Op, compiled once for each type.
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <span>

#include "absl/status/status.h"
#include "garray/array/internal/array_core.h"
#include "garray/array/internal/batch.h"
#include "garray/array/internal/batch_collective.h"
#include "garray/array/internal/plan_scatter.h"
#include "garray/array/internal/routes.h"
#include "garray/array/internal/update_records.h"
#include "garray/base/element_type.h"
#include "garray/base/internal/combine.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/memory.h"
#include "garray/base/op.h"

namespace garray::internal {
namespace {

// Returns `typed(zero, combine)` if the array holds numbers that have `op`. Otherwise it returns
// `untyped()`, which replaces elements as bytes, or refuses any other `op`.
template <class Typed, class Untyped>
absl::Status WithTypeAndOp(const ArrayCore& array, Op op, Typed typed, Untyped untyped) {
  if (!array.type().is_number() || !array.type().Has(op)) return untyped();
  absl::Status status;
  WithNumberType(array.type().kind, [&]<class T>(T zero) {
    WithOpFunction<T>(op, [&](auto& combine) { status = typed(zero, combine); });
  });
  return status;
}

}  // namespace

absl::Status ScatterWithOp(const ArrayCore& array, const Batch& batch) {
  const auto apply = [&](std::byte* block, Records records) {
    ApplyWithOp(array.type(), batch.access.op, batch.run(), block, records);
  };
  return ScatterCollectively(array, batch, OpName(batch.access.op), apply,
                             batch.strip == nullptr && IsNarrowable(array.type()));
}

absl::Status ScatterByPlan(const Routes& routes, const ArrayCore& array, const Batch& batch) {
  const char* const how = OpName(batch.access.op);
  const int64_t size = array.type().size;
  const auto typed = [&]<class T>(T /*zero*/, auto& combine) {
    return ScatterByPlan<T>(routes, array, batch, how, combine);
  };
  const auto take_last = [&](std::byte* out, std::span<const int64_t> starts,
                             const int64_t* positions) {
    for (size_t d = 0; d + 1 < starts.size(); ++d) {
      std::memcpy(out + (d * size), batch.value(positions[starts[d + 1] - 1]), size);
    }
  };
  const auto replace = [&](std::byte* block, std::span<const int64_t> offsets,
                           const std::byte* in) {
    ForEachPrefetched(
        std::ssize(offsets), [=](int64_t d) { return block + (offsets[d] * size); },
        [=](int64_t d, std::byte* element) { std::memcpy(element, in + (d * size), size); });
  };
  return WithTypeAndOp(array, batch.access.op, typed,
                       [&] { return routes.Scatter(array, batch, how, take_last, replace); });
}

}  // namespace garray::internal

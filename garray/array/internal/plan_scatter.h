// Scatters through an index plan, which combines the values for one element before they travel.
#ifndef GARRAY_ARRAY_INTERNAL_PLAN_SCATTER_H_
#define GARRAY_ARRAY_INTERNAL_PLAN_SCATTER_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <span>
#include <utility>

#include "absl/status/status.h"
#include "garray/array/internal/array_core.h"
#include "garray/array/internal/batch.h"
#include "garray/array/internal/routes.h"
#include "garray/base/internal/element.h"

namespace garray::internal {

// With the Op of `batch`, on an array of any type.
absl::Status ScatterByPlan(const Routes& routes, const ArrayCore& array, const Batch& batch);

// With `combine`, which `how` names.
template <class T, class Function>
absl::Status ScatterByPlan(const Routes& routes, const ArrayCore& array, const Batch& batch,
                           const char* how, Function&& combine) {
  const auto merge = [&, values = static_cast<const T*>(batch.access.values)](
                         std::byte* out, std::span<const int64_t> starts,
                         const int64_t* positions) {
    for (size_t d = 0; d + 1 < starts.size(); ++d) {
      T merged = values[positions[starts[d]]];
      for (int64_t p = starts[d] + 1; p < starts[d + 1]; ++p) {
        Assign<T>(&merged, combine(std::as_const(merged), values[positions[p]]));
      }
      std::memcpy(out + (d * sizeof(T)), &merged, sizeof(T));
    }
  };
  const auto apply = [&](std::byte* block, std::span<const int64_t> offsets, const std::byte* in) {
    ForEachPrefetched(
        std::ssize(offsets), [=](int64_t d) { return reinterpret_cast<T*>(block) + offsets[d]; },
        [&](int64_t d, T* element) {
          Assign<T>(element, combine(std::as_const(*element), LoadBytes<T>(in + (d * sizeof(T)))));
        });
  };
  return routes.Scatter(array, batch, how, merge, apply);
}

}  // namespace garray::internal

#endif  // GARRAY_ARRAY_INTERNAL_PLAN_SCATTER_H_

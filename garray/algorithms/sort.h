// Collective sorts of one-dimensional operands. elementwise.h has the rules of all the algorithms.
#ifndef GARRAY_ALGORITHMS_SORT_H_
#define GARRAY_ALGORITHMS_SORT_H_

#include <functional>
#include <optional>
#include <utility>

#include "absl/status/status.h"
#include "garray/algorithms/internal/operand.h"
#include "garray/algorithms/internal/sorter.h"
#include "garray/base/status_macros.h"

namespace garray {

// Sorts `keys` by `less`, a strict weak order that does not throw. The distribution stays as it is,
// and equal keys end in no set order. With the default order, numbers take a radix sort, and NaNs
// come last. It needs one more copy of each rank's share, or returns ResourceExhausted.
//
// If the result shows that `less` is no such order, as with `<=`, or `<` on NaNs, every rank gets
// InvalidArgument, and the elements are all there in no set order.
template <internal::Writable Keys, class Less = std::less<>>
  requires(internal::kDimensionsOf<Keys> == 1)
absl::Status Sort(Keys&& keys, Less less = {}) {
  const auto operand = internal::Operand::Of(keys);
  GARRAY_RETURN_IF_ERROR(internal::Begin({"Sort"}, {operand}));
  return internal::Sorter<internal::ElementOf<Keys>, 0, Less>(operand, std::nullopt,
                                                              std::move(less))
      .Run();
}

// The same, and each element of `values`, which does not overlap `keys`, moves with its key.
template <internal::Writable Keys, internal::Writable Values, class Less = std::less<>>
  requires(internal::kDimensionsOf<Keys> == 1) && internal::SameDimensions<Keys, Values>
absl::Status SortByKey(Keys&& keys, Values&& values, Less less = {}) {
  const auto first = internal::Operand::Of(keys);
  const auto second = internal::Operand::Of(values);
  GARRAY_RETURN_IF_ERROR(internal::Begin({"SortByKey"}, {first, second}));
  return internal::Sorter<internal::ElementOf<Keys>, sizeof(internal::ElementOf<Values>), Less>(
             first, second, std::move(less))
      .Run();
}

}  // namespace garray

#endif  // GARRAY_ALGORITHMS_SORT_H_

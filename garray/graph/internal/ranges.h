// Lists that lie end to end in an array, while a second array says where each ends.
#ifndef GARRAY_GRAPH_INTERNAL_RANGES_H_
#define GARRAY_GRAPH_INTERNAL_RANGES_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <type_traits>
#include <vector>

#include "absl/strings/str_cat.h"
#include "garray/garray.h"
#include "garray/graph/internal/collective.h"

namespace garray::graph_internal {

// One-sided. The box of each of the `lists`. Returns OutOfRange, calling it `what`, for a list that
// does not exist.
inline absl::StatusOr<std::vector<Box<1>>> GatherRanges(const Array<int64_t>& ends,
                                                        std::span<const int64_t> lists,
                                                        const char* what) {
  std::vector<int64_t> bounds;
  bounds.reserve(2 * lists.size());
  for (const int64_t list : lists) {
    if (list < 0 || list >= ends.size()) {
      return absl::OutOfRangeError(absl::StrCat(what, " ", list, ", at position ",
                                                bounds.size() / 2, ", is outside [0, ", ends.size(),
                                                ")"));
    }
    bounds.push_back(std::max<int64_t>(list - 1, 0));
    bounds.push_back(list);
  }
  GARRAY_RETURN_IF_ERROR(ends.Gather(bounds, bounds));
  std::vector<Box<1>> ranges;
  ranges.reserve(lists.size());
  for (size_t i = 0; i < lists.size(); ++i) {
    ranges.emplace_back(lists[i] == 0 ? 0 : bounds[2 * i], bounds[(2 * i) + 1]);
  }
  return ranges;
}

// One-sided. The elements of the `ranges`, one after another.
template <class T>
absl::StatusOr<std::vector<T>> GetRanges(const Array<T>& array, std::span<const Box<1>> ranges) {
  int64_t total = 0;
  for (const Box<1>& range : ranges) total += range.size();
  std::vector<T> elements(total);
  for (T* next = elements.data(); const Box<1>& range : ranges) {
    GARRAY_RETURN_IF_ERROR(array.GetAsync(range, std::span(next, range.size())));
    next += range.size();
  }
  array.FlushLocalAll();
  return elements;
}

// Returns what a one-sided `body` does, or ResourceExhausted if it runs out of memory.
template <class Body>
std::invoke_result_t<Body> CatchShortage(const Team& team, const char* operation, Body body) {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    return OutOfMemory(operation, team.rank());
  }
}

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_RANGES_H_

#ifndef GARRAY_GRAPH_INTERNAL_SAMPLING_H_
#define GARRAY_GRAPH_INTERNAL_SAMPLING_H_

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <optional>
#include <random>
#include <vector>

#include "garray/graph/internal/key_indexer.h"

namespace garray::graph_internal {

// Appends `count` distinct numbers from [0, `size`), or all of them if there are no more, ascending
// and with `first` added. Every such set is as likely (Floyd's algorithm, CACM 30(9), 1987). A
// given generator draws the same ones with any standard library.
inline void DrawDistinct(int64_t first, int64_t size, int64_t count, std::mt19937_64& random,
                         std::vector<int64_t>& drawn) {
  constexpr int64_t kMostScanned = 32;
  const auto begin = std::ssize(drawn);
  if (count >= size) {
    for (int64_t i = 0; i < size; ++i) drawn.push_back(first + i);
    return;
  }
  std::optional<KeyIndexer> seen;
  if (count > kMostScanned) seen.emplace();
  const auto is_new = [&](int64_t number) {
    if (!seen) return std::find(drawn.begin() + begin, drawn.end(), number) == drawn.end();
    const int64_t before = seen->size();
    return seen->IndexOf(number) == before;
  };
  for (int64_t last = size - count; last < size; ++last) {
    const int64_t number = first + static_cast<int64_t>(random() % static_cast<uint64_t>(last + 1));
    const bool fresh = is_new(number);
    if (!fresh && seen) seen->IndexOf(first + last);
    drawn.push_back(fresh ? number : first + last);
  }
  std::sort(drawn.begin() + begin, drawn.end());
}

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_SAMPLING_H_

// The order in which a placement numbers the ids: that of their *keys*.
#ifndef GARRAY_GRAPH_INTERNAL_ID_ORDER_H_
#define GARRAY_GRAPH_INTERNAL_ID_ORDER_H_

#include <cstdint>

#include "garray/graph/graph_options.h"

namespace garray::graph_internal {

// Multiplying by an odd number permutes the numbers of 63 bits. This one is 2^63 over the golden
// ratio, which spreads any run of consecutive ids most evenly.
inline constexpr uint64_t kScatter = 0x4F1BBCDCBFA53E0B;
inline constexpr uint64_t kUnscatter = [] {
  uint64_t inverse = kScatter;  // Each turn of Newton's method doubles the bits that are right.
  for (int turn = 0; turn < 5; ++turn) inverse *= 2 - (kScatter * inverse);
  return inverse;
}();

inline int64_t Times(int64_t value, uint64_t factor) {
  return static_cast<int64_t>((static_cast<uint64_t>(value) * factor) << 1 >> 1);
}

// `id` is not negative.
inline int64_t KeyOfId(VertexPlacement placement, int64_t id) {
  return placement == VertexPlacement::kById ? id : Times(id, kScatter);
}
inline int64_t IdOfKey(VertexPlacement placement, int64_t key) {
  return placement == VertexPlacement::kById ? key : Times(key, kUnscatter);
}

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_ID_ORDER_H_

#ifndef GARRAY_GRAPH_INTERNAL_SCRAMBLE_H_
#define GARRAY_GRAPH_INTERNAL_SCRAMBLE_H_

#include <cstdint>

namespace garray::graph_internal {

// A hash to add to a checksum, the same in every process.
inline uint64_t Scramble(uint64_t value) {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  value = (value + 1) * kGoldenRatio;
  value = (value ^ (value >> 32)) * kGoldenRatio;
  return value ^ (value >> 29);
}

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_SCRAMBLE_H_

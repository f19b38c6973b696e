#include "garray/base/internal/hash.h"

#include <xxhash.h>

#include <cstddef>
#include <cstdint>

namespace garray::internal {

uint64_t StableHash(const void* bytes, size_t size, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes, size, seed);
}

}  // namespace garray::internal

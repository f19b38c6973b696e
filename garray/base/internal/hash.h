#ifndef GARRAY_BASE_INTERNAL_HASH_H_
#define GARRAY_BASE_INTERNAL_HASH_H_

#include <cstddef>
#include <cstdint>

namespace garray::internal {

// A hash that is the same in every process and run, which absl::Hash is not.
uint64_t StableHash(const void* bytes, size_t size, uint64_t seed = 0);

}  // namespace garray::internal

#endif  // GARRAY_BASE_INTERNAL_HASH_H_

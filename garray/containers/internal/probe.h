// How keys are hashed. Placement depends on it, so it is the same in every process and run.
#ifndef GARRAY_CONTAINERS_INTERNAL_PROBE_H_
#define GARRAY_CONTAINERS_INTERNAL_PROBE_H_

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstdint>

#include "garray/containers/internal/field.h"

namespace garray::internal {

// The MapFormat whose keys and values are one plain word each, known at compile time.
struct WordFormat {
  static constexpr ElementType key = kElementType<uint64_t>;    // NOLINT(*-identifier-naming)
  static constexpr ElementType value = kElementType<uint64_t>;  // NOLINT(*-identifier-naming)
  int64_t max_entry_bytes = 16;
};

// Calls `body` with `format`, or with a WordFormat that is the same.
template <class Body>
[[gnu::always_inline]] inline auto WithFormat(const MapFormat& format, Body body) {
  if (format.key.size == 8 && format.value.size == 8 && format.hash == nullptr) {
    return body(WordFormat());
  }
  return body(format);
}

// A key to search for.
struct Probe {
  [[gnu::always_inline]] static Probe Of(WordFormat /*format*/, Field key) {
    return {key, XXH3_64bits(key.data(), 8)};
  }
  static Probe Of(const MapFormat& format, Field key) {
    if (format.hash == nullptr) return {key, XXH3_64bits(key.data(), key.size())};
    // The program's hash may be as weak as the identity.
    const uint64_t weak = format.hash(key);
    return {key, XXH3_64bits(&weak, sizeof(weak))};
  }

  Field key;
  uint64_t hash;
};

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_PROBE_H_

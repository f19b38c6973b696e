#ifndef GARRAY_ARRAY_INTERNAL_ASKED_ITEMS_H_
#define GARRAY_ARRAY_INTERNAL_ASKED_ITEMS_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "garray/array/internal/batch.h"
#include "garray/array/internal/packed_offsets.h"
#include "garray/base/internal/memory.h"

namespace garray::internal {

// Copies the item of `block` at the i-th of the `asked` offsets to `destination(i, item_bytes)`.
template <class Destination>
[[gnu::noinline]] void CopyAskedItems(const std::byte* block, int64_t element_bytes,
                                      int64_t item_bytes, PackedOffsets offsets,
                                      std::span<const std::byte> asked, Destination destination) {
  constexpr int64_t kNear = 4;
  const int64_t count = std::ssize(asked) / offsets.bytes();
  const auto item_at = [=](int64_t i) {
    return block + (offsets.Read(&asked[i * offsets.bytes()]) * element_bytes);
  };
  WithSize(item_bytes, [=](auto size) {
    ForEachPrefetched(count, item_at, [=](int64_t i, const std::byte* item) {
      if (size > kCacheLine && i + kNear < count) PrefetchRest(item_at(i + kNear), size);
      std::memcpy(destination(i, size), item, size);
    });
  });
}

}  // namespace garray::internal

#endif  // GARRAY_ARRAY_INTERNAL_ASKED_ITEMS_H_

#ifndef GARRAY_ARRAY_INTERNAL_PACKED_OFFSETS_H_
#define GARRAY_ARRAY_INTERNAL_PACKED_OFFSETS_H_

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "garray/base/internal/element.h"
#include "garray/base/internal/memory.h"
#include "garray/layout/internal/layout.h"

namespace garray::internal {

// How offsets into an array's blocks travel: in as few bytes as the largest block needs. Each is
// written and read as a whole word, which touches the bytes after it.
class PackedOffsets {
 public:
  static constexpr int64_t kWordBytes = sizeof(int64_t);

  explicit PackedOffsets(const Layout& layout) {
    if (std::endian::native != std::endian::little) return;
    uint64_t bits = 1;
    for (int rank = 0; rank < layout.ranks(); ++rank) bits |= layout.StoredSize(rank);
    *this = PackedOffsets(DivideUp(std::bit_width(bits), 8));
  }
  explicit PackedOffsets(int64_t bytes)
      : bytes_(bytes), mask_(~uint64_t{0} >> (8 * (kWordBytes - bytes))) {}

  int64_t bytes() const { return bytes_; }

  static void Write(std::byte* at, int64_t offset) { std::memcpy(at, &offset, kWordBytes); }
  int64_t Read(const std::byte* at) const {
    return static_cast<int64_t>(LoadBytes<uint64_t>(at) & mask_);
  }

 private:
  int64_t bytes_ = kWordBytes;
  uint64_t mask_ = ~uint64_t{0};
};

}  // namespace garray::internal

#endif  // GARRAY_ARRAY_INTERNAL_PACKED_OFFSETS_H_

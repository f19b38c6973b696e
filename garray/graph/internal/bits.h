#ifndef GARRAY_GRAPH_INTERNAL_BITS_H_
#define GARRAY_GRAPH_INTERNAL_BITS_H_

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "garray/graph/internal/large_vector.h"
#include "garray/graph/internal/part.h"

namespace garray::graph_internal {

// A set of slots, one bit each.
class Bits {
 public:
  explicit Bits(Slot size) : words_((size / 64) + 2, 0) {}

  bool Has(Slot slot) const { return ((words_[slot / 64] >> (slot % 64)) & 1) != 0; }
  void Add(Slot slot) { words_[slot / 64] |= uint64_t{1} << (slot % 64); }

  // The 64 bits from any slot on.
  uint64_t WordAt(Slot first) const {
    const uint64_t* at = &words_[first / 64];
    return (at[0] >> (first % 64)) | ((at[1] << 1) << (63 - (first % 64)));
  }
  void AddWords(Slot first, std::span<const uint64_t> words) {
    for (uint64_t* at = &words_[first / 64]; const uint64_t word : words) {
      *at |= word << (first % 64);
      *++at |= (word >> 1) >> (63 - (first % 64));
    }
  }

 private:
  LargeVector<uint64_t> words_;
};

// Calls `visit(first + i)` for each bit `i` of `word`.
template <class Visit>
void ForEachBit(uint64_t word, Slot first, Visit visit) {
  for (; word != 0; word &= word - 1) visit(first + static_cast<Slot>(std::countr_zero(word)));
}

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_BITS_H_

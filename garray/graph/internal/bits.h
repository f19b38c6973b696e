#ifndef GARRAY_GRAPH_INTERNAL_BITS_H_
#define GARRAY_GRAPH_INTERNAL_BITS_H_

#include <bit>
#include <cstdint>
#include <span>

#include "garray/graph/internal/large_vector.h"
#include "garray/graph/internal/part.h"

namespace garray::graph_internal {

// A set of local vertices, one bit each.
class Bits {
 public:
  explicit Bits(uint32_t size) : words_((size / 64) + 2, 0) {}

  bool Has(LocalVertex vertex) const { return ((words_[vertex / 64] >> (vertex % 64)) & 1) != 0; }
  void Add(LocalVertex vertex) { words_[vertex / 64] |= uint64_t{1} << (vertex % 64); }

  // The 64 bits from `first` on, which need not be a multiple of 64.
  uint64_t WordAt(LocalVertex first) const {
    const uint64_t* at = &words_[first / 64];
    return (at[0] >> (first % 64)) | ((at[1] << 1) << (63 - (first % 64)));
  }
  // Adds the vertex `first + i` for each bit `i` of `words`.
  void AddWords(LocalVertex first, std::span<const uint64_t> words) {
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
void ForEachBit(uint64_t word, uint32_t first, Visit visit) {
  for (; word != 0; word &= word - 1) visit(first + static_cast<uint32_t>(std::countr_zero(word)));
}

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_BITS_H_

#ifndef GARRAY_GRAPH_INTERNAL_BITS_H_
#define GARRAY_GRAPH_INTERNAL_BITS_H_

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>

#include "garray/graph/internal/large_vector.h"
#include "garray/graph/local_vertex.h"

namespace garray::graph_internal {

// A set of local vertices, one bit each.
class Bits {
 public:
  Bits() = default;
  explicit Bits(uint32_t size) : words_((size / 64) + 2, 0) {}

  bool Has(LocalVertex vertex) const { return (words_[vertex.index() / 64] & Bit(vertex)) != 0; }
  void Add(LocalVertex vertex) { words_[vertex.index() / 64] |= Bit(vertex); }
  void Remove(LocalVertex vertex) { words_[vertex.index() / 64] &= ~Bit(vertex); }
  void Clear() { std::ranges::fill(words_, 0); }
  size_t word_count() const { return words_.size(); }

  // The 64 bits from the index `first` on, which need not be a multiple of 64.
  uint64_t WordAt(uint32_t first) const {
    const uint64_t* at = &words_[first / 64];
    return (at[0] >> (first % 64)) | ((at[1] << 1) << (63 - (first % 64)));
  }
  // Adds the vertex `first + i` for each bit `i` of `word`.
  void AddWord(uint32_t first, uint64_t word) {
    words_[first / 64] |= word << (first % 64);
    words_[(first / 64) + 1] |= (word >> 1) >> (63 - (first % 64));
  }
  // `other` has the same size.
  void AddAll(const Bits& other) {
    std::ranges::transform(words_, other.words_, words_.begin(), std::bit_or<>());
  }

 private:
  static uint64_t Bit(LocalVertex vertex) { return uint64_t{1} << (vertex.index() % 64); }

  LargeVector<uint64_t> words_;
};

// Calls `visit(first + i)` for each bit `i` of `word`.
template <class Visit>
void ForEachBit(uint64_t word, uint32_t first, Visit visit) {
  for (; word != 0; word &= word - 1) visit(first + static_cast<uint32_t>(std::countr_zero(word)));
}

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_BITS_H_

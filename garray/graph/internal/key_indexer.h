#ifndef GARRAY_GRAPH_INTERNAL_KEY_INDEXER_H_
#define GARRAY_GRAPH_INTERNAL_KEY_INDEXER_H_

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <span>
#include <utility>

#include "absl/hash/hash.h"
#include "garray/graph/internal/large_vector.h"

namespace garray::graph_internal {

// Gives non-negative keys the indices 0, 1, 2 ... as they first appear. The caller stops at
// kMostLocalVertices.
//
// It is a hash table with linear probing, so that one prefetch brings all that a search needs.
// Abseil's table would take two cache misses in a row: the control bytes, and then the entry.
class KeyIndexer {
 public:
  // The key is in halves, so that an entry takes 12 bytes and not 16.
  class Entry {
   public:
    Entry() = default;
    Entry(int64_t key, uint32_t index) : key_(std::bit_cast<Halves>(key)), index_(index) {}

    int64_t key() const { return std::bit_cast<int64_t>(key_); }
    uint32_t index() const { return index_; }

   private:
    using Halves = std::array<uint32_t, 2>;

    Halves key_;
    uint32_t index_;
  };

  uint32_t IndexOf(int64_t key) {
    Entry& entry = Find(key);
    if (entry.key() == key) return entry.index();
    // Growing comes first, so that the table cannot fill up if that throws.
    Entry& fresh = size_ < table_.size() / 4 * 3 ? entry : GrowFor(key);
    fresh = {key, size_};
    return size_++;
  }
  // The index of `key`, if it has one.
  std::optional<uint32_t> Lookup(int64_t key) {
    const Entry& entry = Find(key);
    return InUse(entry) ? std::optional(entry.index()) : std::nullopt;
  }
  void Prefetch(int64_t key) const {
    const size_t home = Home(key);
    __builtin_prefetch(&table_[home]);
    __builtin_prefetch(&table_[(home + 2) & (table_.size() - 1)]);
  }
  int64_t size() const { return size_; }
  bool moved_from() const { return table_.empty(); }

  // Returns all, in no order, and forgets them.
  LargeVector<Entry> Take() {
    LargeVector<Entry> entries;
    entries.reserve(size_);
    std::ranges::copy_if(std::exchange(*this, {}).table_, std::back_inserter(entries), InUse);
    return entries;
  }

  static void SortByKey(std::span<Entry> entries) {
    std::ranges::sort(entries, [](Entry a, Entry b) { return a.key() < b.key(); });
  }

 private:
  static Entry Free() { return {-1, 0}; }
  static bool InUse(Entry entry) { return entry.key() >= 0; }

  size_t Home(int64_t key) const { return absl::Hash<int64_t>()(key) & (table_.size() - 1); }

  // The entry of `key`, or the free one where it belongs.
  Entry& Find(int64_t key) {
    size_t at = Home(key);
    while (table_[at].key() != key && InUse(table_[at])) at = (at + 1) & (table_.size() - 1);
    return table_[at];
  }

  [[gnu::noinline]] Entry& GrowFor(int64_t key) {
    for (const Entry entry : std::exchange(table_, LargeVector<Entry>(2 * table_.size(), Free()))) {
      if (InUse(entry)) Find(entry.key()) = entry;
    }
    return Find(key);
  }

  LargeVector<Entry> table_ = LargeVector<Entry>(16, Free());  // A power of two long.
  uint32_t size_ = 0;
};

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_KEY_INDEXER_H_

#ifndef GARRAY_GRAPH_INTERNAL_KEY_INDEXER_H_
#define GARRAY_GRAPH_INTERNAL_KEY_INDEXER_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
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
  struct Entry {
    int64_t key;
    uint32_t index;
  };

  uint32_t IndexOf(int64_t key) {
    Entry& entry = Find(key);
    if (entry.key == key) return entry.index;
    // Growing comes first, so that the table cannot fill up if that throws.
    Entry& fresh = size_ < table_.size() / 4 * 3 ? entry : GrowFor(key);
    fresh = {key, size_};
    return size_++;
  }
  void Prefetch(int64_t key) const {
    const size_t home = Home(key);
    __builtin_prefetch(&table_[home]);
    __builtin_prefetch(&table_[(home + 2) & (table_.size() - 1)]);
  }
  int64_t size() const { return size_; }
  bool moved_from() const { return table_.empty(); }

  // Returns all, by ascending key, and forgets them.
  LargeVector<Entry> TakeSorted() {
    LargeVector<Entry> entries;
    entries.reserve(size_);
    std::ranges::copy_if(std::exchange(*this, {}).table_, std::back_inserter(entries), InUse);
    std::ranges::sort(entries, {}, &Entry::key);
    return entries;
  }

 private:
  static constexpr Entry kFree = {-1, 0};
  static bool InUse(Entry entry) { return entry.key >= 0; }

  size_t Home(int64_t key) const { return absl::Hash<int64_t>()(key) & (table_.size() - 1); }

  // The entry of `key`, or the free one where it belongs.
  Entry& Find(int64_t key) {
    size_t at = Home(key);
    while (table_[at].key != key && InUse(table_[at])) at = (at + 1) & (table_.size() - 1);
    return table_[at];
  }

  [[gnu::noinline]] Entry& GrowFor(int64_t key) {
    for (const Entry entry : std::exchange(table_, LargeVector<Entry>(2 * table_.size(), kFree))) {
      if (InUse(entry)) Find(entry.key) = entry;
    }
    return Find(key);
  }

  LargeVector<Entry> table_ = LargeVector<Entry>(16, kFree);  // A power of two long.
  uint32_t size_ = 0;
};

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_KEY_INDEXER_H_

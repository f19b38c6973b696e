#ifndef GARRAY_GRAPH_INTERNAL_NUMBERING_H_
#define GARRAY_GRAPH_INTERNAL_NUMBERING_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <utility>

#include "absl/hash/hash.h"
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/internal/part.h"

namespace garray::graph_internal {

// The most vertices that one rank deals with, its own and others'.
inline constexpr int64_t kMostSlots = std::numeric_limits<Slot>::max() - 64;

// Gives non-negative keys the numbers 0, 1, 2 ... as they first appear. The caller stops at
// kMostSlots. It probes linearly, so that a prefetch brings all that a search needs: in Abseil's
// table, where the entry lies is known only once its control bytes have arrived.
class Numbering {
 public:
  struct Entry {
    int64_t key;
    Slot number;
  };

  Slot NumberOf(int64_t key) {
    Entry& entry = Find(key);
    if (entry.key == key) return entry.number;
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
  Slot size_ = 0;
};

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_NUMBERING_H_

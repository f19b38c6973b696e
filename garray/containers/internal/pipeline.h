// Hides the cache misses of many searches behind one another.
#ifndef GARRAY_CONTAINERS_INTERNAL_PIPELINE_H_
#define GARRAY_CONTAINERS_INTERNAL_PIPELINE_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "garray/base/internal/memory.h"
#include "garray/containers/internal/block.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/geometry.h"
#include "garray/containers/internal/group.h"
#include "garray/containers/internal/probe.h"
#include "garray/containers/internal/string_heap.h"
#include "garray/containers/internal/table_ref.h"

namespace garray::internal {

// A search on its way through the pipeline, in a table of this node.
struct Search {
  Probe probe;
  Field value;
  int64_t number;  // For the caller's own use.
  const TableRef* table;
  const uint64_t* slot;  // Where the key most likely is, or null.
};

[[gnu::always_inline]] inline void PrefetchWords(const uint64_t* words, int64_t count) {
  constexpr int64_t kWordsPerLine = kCacheLine / 8;
  count = std::min(count, 4 * kWordsPerLine);
  for (int64_t i = 0; i < count; i += kWordsPerLine) PrefetchFar(words + i);
  if (count > 2) PrefetchFar(words + count - 1);  // A slot of two never spans lines.
}

// Reads the home group of `hash`, and prefetches and returns the slot that it most likely has, if
// any. With `inserting`, that is a free slot if no other is likely.
template <class Format>
[[gnu::always_inline]] inline const uint64_t* PrefetchSlot(const Format& format,
                                                           const TableRef& table, uint64_t hash,
                                                           bool inserting) {
  const Geometry& geometry = table.geometry;
  const auto* words = reinterpret_cast<const uint64_t*>(table.memory);
  const int64_t home = geometry.Home(hash);
  const Group group = {
      {LoadWord(words + geometry.GroupAt(home)), LoadWord(words + geometry.GroupAt(home) + 1)}};
  SlotSet slots = group.Candidates(hash);
  if (slots.empty() && inserting) slots = group.Free();
  if (slots.empty()) return nullptr;
  const uint64_t* slot = words + geometry.KeyAt(format, (home * Group::kSlots) + slots.first());
  PrefetchWords(slot, WordsInSlot(format.key) + WordsInSlot(format.value));
  return slot;
}

// Calls `take(search)` until it returns false, and `finish(search)` for each in order, once its
// group, then its slot and then its strings have been prefetched. Whatever is read early is only a
// hint, so writers do no harm; but the tables must stay mapped. `finish` returns whether to
// go on.
template <class Format, class Take, class Finish>
[[gnu::always_inline]] inline void RunPipeline(const Format& format, bool inserting, Take take,
                                               Finish finish) {
  constexpr size_t kLag = 16;
  std::array<Search, 4 * kLag> ring;
  const auto words_of = [](const Search& search) {
    return reinterpret_cast<const uint64_t*>(search.table->memory);
  };
  const auto prefetch_string = [&](const Search& search, const uint64_t* field) {
    const Geometry& geometry = search.table->geometry;
    const StringRef ref = StringRef::At(field);
    const int64_t count = WordsFor(ref.size());
    if (ref.in_heap() && ref.chunk >= geometry.heap && ref.chunk <= geometry.end - count) {
      PrefetchWords(words_of(search) + ref.chunk, count);
    }
  };

  // Each stage works kLag searches behind the one before. At the start its unsigned `i` wraps
  // round, and so fails the test against `taken`.
  for (size_t step = 0, taken = 0; step < taken + (3 * kLag); ++step) {
    if (Search& search = ring[step % ring.size()]; step == taken && take(search)) {
      const Geometry& geometry = search.table->geometry;
      PrefetchFar(words_of(search) + geometry.GroupAt(geometry.Home(search.probe.hash)));
      ++taken;
    }
    if (const size_t i = step - kLag; i < taken) {
      Search& search = ring[i % ring.size()];
      search.slot = PrefetchSlot(format, *search.table, search.probe.hash, inserting);
    }
    if (const size_t i = step - (2 * kLag); i < taken && ring[i % ring.size()].slot != nullptr) {
      const Search& search = ring[i % ring.size()];
      if (format.key.is_string()) prefetch_string(search, search.slot);
      if (format.value.is_string()) prefetch_string(search, search.slot + WordsInSlot(format.key));
    }
    if (const size_t i = step - (3 * kLag); i < taken && !finish(ring[i % ring.size()])) return;
  }
}

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_PIPELINE_H_

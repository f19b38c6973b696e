// Access by index list: its checks, and the one-sided forms.
#ifndef GARRAY_ARRAY_INTERNAL_BATCH_H_
#define GARRAY_ARRAY_INTERNAL_BATCH_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "garray/array/internal/array_core.h"
#include "garray/base/internal/caller.h"
#include "garray/base/internal/memory.h"
#include "garray/layout/box.h"
#include "garray/layout/internal/divider.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/request.h"

namespace garray::internal {

// The part of every row that lies side by side both in a block and in the caller's buffer. A row is
// a slice along the first dimension.
struct Strip {
  // Where it is in the first row of the first part of that dimension,
  int rank;
  int64_t offset;
  // and how far on it is for each later part, and for each later row of a part.
  int rank_step;
  int64_t offset_step;

  int64_t run;        // Its elements.
  int64_t row_bytes;  // In the caller's buffer.
};

// A list of items, each an element or, with a `strip`, that part of a row.
struct Batch {
  Access access;
  const int64_t* indices;  // Coordinate after coordinate.
  int64_t size;
  int64_t value_count = 0;
  int64_t value_bytes = 0;  // Of one value, which only for a user's function is not an element.
  bool one_value = false;   // Which serves every index.
  int64_t result_count = 0;
  absl::Status mistake = {};  // One that the caller has already found in its lists.

  // Each index is the number of a row, and the counts are of elements. See ForEachStrip.
  bool of_rows = false;
  const Strip* strip = nullptr;

  bool blocking = true;
  Request* request = nullptr;

  int64_t run() const { return strip != nullptr ? strip->run : 1; }
  // The bytes from one item's values or results to the next one's, if an item has `item_bytes`.
  int64_t pitch(int64_t item_bytes) const {
    return strip != nullptr ? strip->row_bytes : item_bytes;
  }
  const std::byte* value(int64_t position) const {
    return static_cast<const std::byte*>(access.values) +
           (one_value ? 0 : position * pitch(value_bytes));
  }

  // A batch with no values and no results yet.
  template <class IndexType>
  static Batch Of(Access::Kind kind, std::span<const IndexType> indices, Op op = Op::kReplace) {
    return {{.kind = kind, .op = op},
            reinterpret_cast<const int64_t*>(indices.data()),
            std::ssize(indices)};
  }
  static Batch OfRows(Access::Kind kind, std::span<const int64_t> rows, Op op = Op::kReplace) {
    Batch batch = Of(kind, rows, op);
    batch.of_rows = true;
    return batch;
  }
  Batch& Async(Request* tracker) {
    blocking = false;
    request = tracker;
    return *this;
  }
  template <class V>
  Batch& From(std::span<const V> values) {
    access.values = values.data();
    value_count = std::ssize(values);
    value_bytes = sizeof(V);
    return *this;
  }
  template <class V>
  Batch& FromOne(const V& value) {
    one_value = true;
    return From(std::span(&value, 1));
  }
  template <class T>
  Batch& Into(std::span<T> results) {
    access.results = results.data();
    result_count = std::ssize(results);
    return *this;
  }
};

// Returns why `batch` cannot run on `array`, if it cannot. `trust_indices` leaves them unread.
absl::Status CheckBatch(const ArrayCore& array, const Batch& batch, bool trust_indices = false);

// Calls `visit` with a checked `batch`, or if that is of rows, with a batch for each of their
// strips.
void ForEachStrip(const ArrayCore& array, const Batch& batch,
                  absl::FunctionRef<void(const Batch&)> visit);

// Checks `batch`, and starts it. If it is blocking, it is done on return.
absl::Status RunBatch(const ArrayCore& array, const Batch& batch, Caller caller);
// The same for a checked one, which the traffic report and checked mode do not see.
absl::Status RunUnwatched(const ArrayCore& array, const Batch& batch);

// Adds a checked batch to the traffic report, if there is one.
void CountBatch(const ArrayCore& array, const Batch& batch);

// Sets `elements[i]` to the address of index `first + i` of a checked batch, or to null if that is
// on another node.
void FindElements(const ArrayCore& array, const Batch& batch, int64_t first,
                  std::span<std::byte*> elements);

// Runs the part of a checked get or put that is on this node, and passes the position of every
// other index to `off_node`, in order.
void CopyOnNode(const ArrayCore& array, const Batch& batch, int64_t first, int64_t count,
                absl::FunctionRef<void(int64_t position)> off_node);

// As Layout::LocateAll, for that strip of some rows.
void LocateStrips(const Layout& layout, const Strip& strip, const int64_t* rows,
                  std::span<Location> locations);

// Calls `visit(position, location)` for `count` indices of a checked batch, from `first` on.
template <class Visit>
[[gnu::always_inline]] inline void ForEachLocation(const Layout& layout, const Batch& batch,
                                                   int64_t first, int64_t count, Visit visit) {
  if (layout.dims() == 1 && layout.axis(0).even() && !layout.has_ghosts() && count > 0) {
    // So little arithmetic is best done while the visitor waits for memory.
    const int64_t length = layout.axis(0).Length(0);
    const Divider divider(length);
    const int64_t* const indices = batch.indices;
    for (const int64_t end = first + count; first < end; ++first) {
      const int64_t rank = divider.Divide(indices[first]);
      visit(first, Location{static_cast<int>(rank), indices[first] - (rank * length)});
    }
    return;
  }
  // A group at a time, so that the visitor's stores do not hold up the arithmetic.
  std::array<Location, 256> locations;
  for (const int64_t end = first + count; first < end;) {
    const auto group = std::span(locations).first(std::min(std::ssize(locations), end - first));
    if (batch.strip != nullptr) {
      LocateStrips(layout, *batch.strip, batch.indices + first, group);
    } else {
      layout.LocateAll(batch.indices + (first * layout.dims()), group);
    }
    for (const Location& location : group) visit(first++, location);
  }
}

// Starts to load an element that is not needed soon. Aimed at the outer caches, twice as many such
// loads are under way at once on some processors.
[[gnu::always_inline]] inline void PrefetchFarAhead(const void* address) {
  __builtin_prefetch(address, 0, 1);
  asm volatile("");  // So that a loop of them is not dropped.
}

// Starts to load the cache lines after the first of an item of `bytes`, as far as the processor
// would be slow to by itself. `item` may be null.
[[gnu::always_inline]] inline void PrefetchRest(const std::byte* item, int64_t bytes) {
  if (item == nullptr) return;
  for (int64_t at = kCacheLine; at < std::min(bytes, 16 * kCacheLine); at += kCacheLine) {
    PrefetchToRead(item + at);
  }
}

// Calls `use(i, address_of(i))` for each i below `count`, with the address prefetched well before.
template <class AddressOf, class Use>
[[gnu::always_inline]] inline void ForEachPrefetched(int64_t count, AddressOf address_of, Use use) {
  constexpr int64_t kAhead = 192;
  for (int64_t i = 0; i < std::min(kAhead, count); ++i) PrefetchFarAhead(address_of(i));
  int64_t i = 0;
  for (; i + kAhead < count; ++i) {
    PrefetchFarAhead(address_of(i + kAhead));
    use(i, address_of(i));
  }
  for (; i < count; ++i) use(i, address_of(i));
}

// Where the index at `position` of a checked batch is stored.
[[gnu::always_inline]] inline Location LocateAt(const Layout& layout, const Batch& batch,
                                                int64_t position) {
  if (layout.dims() == 1) [[likely]]
    return layout.Locate(Coordinates(batch.indices[position]));
  if (Location location = {}; batch.strip != nullptr) {
    LocateStrips(layout, *batch.strip, batch.indices + position, {&location, 1});
    return location;
  }
  return layout.Locate(CoordSpan(batch.indices + (position * layout.dims()), layout.dims()));
}

}  // namespace garray::internal

#endif  // GARRAY_ARRAY_INTERNAL_BATCH_H_

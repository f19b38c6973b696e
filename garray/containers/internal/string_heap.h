// Where a table keeps its strings.
#ifndef GARRAY_CONTAINERS_INTERNAL_STRING_HEAP_H_
#define GARRAY_CONTAINERS_INTERNAL_STRING_HEAP_H_

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "garray/containers/internal/block.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/geometry.h"

namespace garray::internal {

// Chunks of the heap come in four sizes to each power of two, so at most a fifth of one is waste.
constexpr int SizeClassOf(int64_t words) {
  const int shift =
      std::max(static_cast<int>(std::bit_width(static_cast<uint64_t>(words - 1))) - 3, 0);
  return (4 * shift) + static_cast<int>((words - 1) >> shift) + 1;
}
constexpr int64_t ChunkWords(int size_class) {
  const int shift = std::max(size_class - 5, 0) / 4;
  return int64_t{size_class - (4 * shift)} << shift;
}

// The two words of a slot that stand for a string: the string itself, or where it is in the heap.
struct StringRef {
  static constexpr size_t kLongestInside = 15;
  static constexpr uint8_t kInHeap = 255;

  [[gnu::always_inline]] static StringRef Holding(Field text) {
    const Field rest = text.size() > 8 ? text.substr(8) : Field();
    auto ref = std::bit_cast<StringRef>(std::array{WordOf(text, 0), WordOf(rest, 0)});
    ref.size_inside = static_cast<uint8_t>(text.size());
    return ref;
  }
  [[gnu::always_inline]] static StringRef At(const uint64_t* words) {
    return std::bit_cast<StringRef>(std::array{LoadWord(words), LoadWord(words + 1)});
  }

  bool in_heap() const { return size_inside == kInHeap; }
  size_t size() const { return in_heap() ? size_in_heap : size_inside; }

  int64_t chunk;
  uint32_t size_in_heap;
  uint8_t size_class;
  std::array<uint8_t, 2> unused;
  uint8_t size_inside;
};
static_assert(sizeof(StringRef) == 16);

// What an entry takes in the heap.
inline int64_t HeapWordsFor(const MapFormat& format, Field key, Field value) {
  const auto words = [](const ElementType& type, Field text) {
    const bool in_heap = type.is_string() && text.size() > StringRef::kLongestInside;
    return in_heap ? ChunkWords(SizeClassOf(WordsFor(text.size()))) : 0;
  };
  return words(format.key, key) + words(format.value, value);
}

// Chunks come from a free list for their size class, else from the unused end of the heap, else
// from a larger free chunk. Free neighbours never merge; rebuilding the table does that.
template <class Block>
class StringHeap {
 public:
  StringHeap(const Geometry& geometry, Block& block) : geometry_(geometry), block_(block) {}

  // Stores `text` in place of `old`, if any. Returns nothing, with no change, if there is no room.
  std::optional<StringRef> Store(Field text, const StringRef& old = {}) {
    StringRef ref = old;
    if (text.size() <= StringRef::kLongestInside) {
      ref = StringRef::Holding(text);
    } else {
      const int size_class = SizeClassOf(WordsFor(text.size()));
      if (!old.in_heap() || old.size_class < size_class) {
        ref = NewChunk(size_class);
        if (ref.chunk == kNone) return std::nullopt;
      }
      ref.size_in_heap = static_cast<uint32_t>(text.size());
      block_.Write(ref.chunk, text);
    }
    if (!ref.in_heap() || ref.chunk != old.chunk) Free(old);
    return ref;
  }

  // The same for `old` and then `text`. A chunk that it outgrows is doubled.
  std::optional<StringRef> Append(const StringRef& old, Field text) {
    const size_t size = old.size() + text.size();
    if (size <= StringRef::kLongestInside) {
      return Store(std::string(ToField(old).substr(0, old.size())).append(text), old);
    }
    StringRef ref = old;
    if (!old.in_heap() || ChunkWords(old.size_class) < WordsFor(size)) {
      const int size_class =
          SizeClassOf(static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(WordsFor(size)))));
      ref = NewChunk(size_class);
      if (ref.chunk == kNone) return std::nullopt;
      const void* held = old.in_heap() ? block_.Words(old.chunk, WordsFor(old.size()))
                                       : static_cast<const void*>(&old);
      block_.Write(ref.chunk, {static_cast<const char*>(held), old.size()});
      Free(old);
    }
    int64_t at = ref.chunk + static_cast<int64_t>(old.size() / 8);
    if (const size_t used = old.size() % 8; used > 0) {
      int64_t word = LoadNumber(block_, at);
      text.remove_prefix(text.copy(reinterpret_cast<char*>(&word) + used, 8 - used));
      StoreNumber(block_, at++, word);
    }
    if (!text.empty()) block_.Write(at, text);
    ref.size_in_heap = static_cast<uint32_t>(size);
    return ref;
  }

  void Free(const StringRef& ref) {
    if (!ref.in_heap()) return;
    const Exclusion exclusion(block_);
    Release(ref.chunk, ref.size_class);
  }

 private:
  static constexpr int64_t kNone = 0;

  // Keeps out the writers of other stripes, if there can be any.
  struct Exclusion {
    explicit Exclusion(Block& shared) : block(shared) {
      if constexpr (Striped<Block>) block.heap_lock().Acquire();
    }
    Exclusion(const Exclusion&) = delete;
    Exclusion& operator=(const Exclusion&) = delete;
    ~Exclusion() {
      if constexpr (Striped<Block>) block.heap_lock().Release();
    }

    Block& block;
  };

  StringRef NewChunk(int size_class) {
    const Exclusion exclusion(block_);
    return {.chunk = Allocate(size_class),
            .size_class = static_cast<uint8_t>(size_class),
            .size_inside = StringRef::kInHeap};
  }

  int64_t Allocate(int size_class) {
    if (const int64_t chunk = Pop(size_class); chunk != kNone) return chunk;
    const int64_t words = ChunkWords(size_class);
    if (const int64_t used = LoadNumber(block_, Geometry::kHeapUsed);
        geometry_.heap + used + words <= geometry_.end) {
      StoreNumber(block_, Geometry::kHeapUsed, used + words);
      return geometry_.heap + used;
    }
    for (int larger = size_class + 1; larger < Geometry::kSizeClasses; ++larger) {
      const int64_t chunk = Pop(larger);
      if (chunk == kNone) continue;
      for (int64_t rest = ChunkWords(larger) - words; rest > 0;) {
        const int piece = SizeClassOf(rest + 1) - 1;
        rest -= ChunkWords(piece);
        Release(chunk + words + rest, piece);
      }
      return chunk;
    }
    return kNone;
  }

  int64_t Pop(int size_class) {
    const int64_t list = Geometry::kFreeLists + size_class;
    const int64_t chunk = LoadNumber(block_, list);
    if (chunk != kNone) StoreNumber(block_, list, LoadNumber(block_, chunk));
    return chunk;
  }

  void Release(int64_t chunk, int size_class) {
    const int64_t start = chunk - geometry_.heap;
    if (start + ChunkWords(size_class) == LoadNumber(block_, Geometry::kHeapUsed)) {
      return StoreNumber(block_, Geometry::kHeapUsed, start);
    }
    const int64_t list = Geometry::kFreeLists + size_class;
    StoreNumber(block_, chunk, LoadNumber(block_, list));
    StoreNumber(block_, list, chunk);
  }

  const Geometry& geometry_;
  Block& block_;
};

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_STRING_HEAP_H_

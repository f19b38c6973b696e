// A table lies in its owner's block of a window, and reaches that through a class with these calls:
//
//   const uint64_t* Words(at, count)  Those words, to be read with the functions below.
//   void Write(at, field)             Stores the bytes, and zeros in the rest of the last word.
//   bool Valid()                      Whether all that was read so far is from one moment.
//
// A writer that shares the table with others has the further calls of StripeBlock.
//
// Every load and store is a relaxed atomic, since a reader on the same node may race with a writer.
#ifndef GARRAY_CONTAINERS_INTERNAL_BLOCK_H_
#define GARRAY_CONTAINERS_INTERNAL_BLOCK_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "garray/base/internal/element.h"
#include "garray/containers/internal/field.h"

namespace garray::internal {

constexpr int64_t WordsFor(size_t bytes) { return static_cast<int64_t>((bytes + 7) / 8); }

[[gnu::always_inline]] inline uint64_t LoadWord(const uint64_t* word) {
  return __atomic_load_n(word, __ATOMIC_RELAXED);
}

// Copies under 8 bytes without a call.
[[gnu::always_inline]] inline void CopyShort(void* to, const void* from, size_t bytes) {
  size_t done = 0;
  for (const size_t step : {4, 2, 1}) {
    if ((bytes & step) == 0) continue;
    std::memcpy(static_cast<char*>(to) + done, static_cast<const char*>(from) + done, step);
    done += step;
  }
}

// Word `i` of `field`, padded with zeros.
[[gnu::always_inline]] inline uint64_t WordOf(Field field, int64_t i) {
  const auto at = static_cast<size_t>(8 * i);
  if (at + 8 <= field.size()) return LoadBytes<uint64_t>(field.data() + at);
  uint64_t word = 0;
  CopyShort(&word, field.data() + at, field.size() - at);
  return word;
}

[[gnu::always_inline]] inline bool WordsEqual(const uint64_t* words, Field field) {
  for (int64_t i = 0; i < WordsFor(field.size()); ++i) {
    if (LoadWord(words + i) != WordOf(field, i)) return false;
  }
  return true;
}

[[gnu::always_inline]] inline void CopyWords(const uint64_t* words, void* to, size_t bytes) {
  char* out = static_cast<char*>(to);
  for (; bytes >= 8; bytes -= 8, out += 8) {
    const uint64_t word = LoadWord(words++);
    std::memcpy(out, &word, 8);
  }
  if (bytes == 0) return;
  const uint64_t word = LoadWord(words);
  CopyShort(out, &word, bytes);
}

// Memory of this node that no other thread writes meanwhile.
class DirectBlock {
 public:
  explicit DirectBlock(std::byte* memory) : words_(reinterpret_cast<uint64_t*>(memory)) {}

  const uint64_t* Words(int64_t at, int64_t /*count*/) const { return words_ + at; }
  [[gnu::always_inline]] void Write(int64_t at, Field field) const {
    for (int64_t i = 0; i < WordsFor(field.size()); ++i) {
      __atomic_store_n(words_ + at + i, WordOf(field, i), __ATOMIC_RELAXED);
    }
  }
  static constexpr bool Valid() { return true; }

 private:
  uint64_t* words_;
};

// A block that is confined to one stripe of a table.
template <class Block>
concept Striped = requires(Block& block) { block.Reaches(0); };

// A lock in shared memory is a *version*, which is odd while it is held. What is read without it is
// valid if the version was even before, and is the same after.
[[gnu::always_inline]] inline bool TryLockVersion(uint64_t& word) {
  const std::atomic_ref version(word);
  uint64_t seen = version.load(std::memory_order_relaxed);
  if (seen % 2 != 0 || !version.compare_exchange_strong(seen, seen + 1)) return false;
  std::atomic_thread_fence(std::memory_order_release);
  return true;
}

[[gnu::always_inline]] inline void UnlockVersion(uint64_t& word) {
  std::atomic_ref(word).store(LoadWord(&word) + 1, std::memory_order_release);
}

// Memory of this node, read without its lock.
class UnlockedBlock {
 public:
  UnlockedBlock(const std::byte* memory, const uint64_t* version)
      : words_(reinterpret_cast<const uint64_t*>(memory)),
        version_(version),
        seen_(__atomic_load_n(version, __ATOMIC_SEQ_CST) & ~uint64_t{1}) {}

  const uint64_t* Words(int64_t at, int64_t /*count*/) const { return words_ + at; }
  bool Valid() const {
    std::atomic_thread_fence(std::memory_order_acquire);
    return LoadWord(version_) == seen_;
  }
  void Invalidate() { seen_ = ~uint64_t{0}; }

 private:
  const uint64_t* words_;
  const uint64_t* version_;
  uint64_t seen_;  // Rounded down to even, so that it never matches if it was odd.
};

template <class Block>
[[gnu::always_inline]] inline int64_t LoadNumber(Block& block, int64_t at) {
  return static_cast<int64_t>(LoadWord(block.Words(at, 1)));
}

template <class Block>
[[gnu::always_inline]] inline void StoreNumber(Block& block, int64_t at, int64_t number) {
  block.Write(at, ToField(number));
}

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_BLOCK_H_

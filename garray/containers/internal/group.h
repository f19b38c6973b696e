#ifndef GARRAY_CONTAINERS_INTERNAL_GROUP_H_
#define GARRAY_CONTAINERS_INTERNAL_GROUP_H_

#include <array>
#include <bit>
#include <cstdint>

namespace garray::internal {

// Some of the slots of a group. Slot i is in the set if bit 4 * i is.
class SlotSet {
 public:
  SlotSet() = default;
  explicit SlotSet(uint64_t nibbles) : nibbles_(nibbles) {}

  bool empty() const { return nibbles_ == 0; }
  int first() const { return std::countr_zero(nibbles_) >> 2; }
  void DropFirst() { nibbles_ &= nibbles_ - 1; }
  void DropBefore(int slot) { nibbles_ &= ~uint64_t{0} << (4 * slot); }

 private:
  uint64_t nibbles_ = 0;
};

// The two words that describe 14 slots: the first word the even ones, and the second the odd.
//
// The low seven bytes of a word are tags: a byte of the hash of the slot's key, or 0 if it is free.
// The top byte counts the entries that passed this group because it was full; a bit of an entry's
// hash picks which of the two counts it is in. A search ends at a group where its count is zero, so
// erasing leaves no tombstone. A count that reaches 255 stays there until the table is rebuilt.
struct Group {
  static constexpr int kWords = 2;
  static constexpr int kSlots = 14;
  static constexpr int kCapacity = 9;  // The most entries for each group, on average.
  static constexpr uint64_t kOnePassing = uint64_t{1} << 56;

  static uint64_t Tag(uint64_t hash) { return (hash & 255) + ((hash & 255) == 0 ? 1 : 0); }
  static int CountingWord(uint64_t hash) { return static_cast<int>(hash >> 8) & 1; }
  static bool Saturated(uint64_t word) { return word >> 56 == 255; }

  static int WordOf(int slot) { return slot & 1; }
  static uint64_t WithTag(uint64_t word, int slot, uint64_t tag) {
    const int shift = 8 * (slot >> 1);
    return (word & ~(uint64_t{255} << shift)) | (tag << shift);
  }

  SlotSet Candidates(uint64_t hash) const { return SlotSet(Tagged(Tag(hash))); }
  SlotSet Free() const { return SlotSet(Tagged(0)); }
  SlotSet Taken() const { return SlotSet(Tagged(0) ^ (kOnes | (kOnes << 4))); }
  bool WasPassed(uint64_t hash) const {
    return (CountingWord(hash) == 0 ? words[0] : words[1]) >= kOnePassing;
  }

  static constexpr uint64_t kOnes = 0x0001010101010101;

  // The bits, as in a SlotSet, of the slots that have `tag`.
  [[gnu::always_inline]] uint64_t Tagged(uint64_t tag) const {
    const auto equal_bytes = [tag](uint64_t word) {
      const uint64_t difference = word ^ (tag * kOnes);
      return ~(((difference & (127 * kOnes)) + (127 * kOnes)) | difference) & (128 * kOnes);
    };
    return (equal_bytes(words[0]) >> 7) | (equal_bytes(words[1]) >> 3);
  }

  std::array<uint64_t, kWords> words;
};

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_GROUP_H_

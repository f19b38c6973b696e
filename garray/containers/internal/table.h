#ifndef GARRAY_CONTAINERS_INTERNAL_TABLE_H_
#define GARRAY_CONTAINERS_INTERNAL_TABLE_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "garray/containers/internal/block.h"
#include "garray/containers/internal/change.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/geometry.h"
#include "garray/containers/internal/group.h"
#include "garray/containers/internal/probe.h"
#include "garray/containers/internal/string_heap.h"

namespace garray::internal {

inline constexpr int64_t kNoSlot = -1;
inline constexpr int64_t kBeyondReach = -2;  // Of a Striped block.

// The result of a write. If it was short of room, the table is unchanged.
struct Outcome {
  enum class Shortage : uint8_t {
    kNone,
    kSlots,
    kHeap,
    kOverLimit,
    kMemory,  // To grow the table.
    kReach,   // The key's place lies beyond the block's stripe.
  };

  bool found;
  Shortage shortage = Shortage::kNone;
  Field value = {};         // The one that did not fit,
  int64_t appended_to = 0;  // and the length of the string that it was to follow.
};

// One owner's part of a map: a sequential hash table that probes groups linearly, and never moves
// an entry. Each path to the owner runs this same code on its own kind of block.
template <class Format, class Block>
class Table {
 public:
  Table(const Format& format, const Geometry& geometry, Block& block)
      : format_(format), geometry_(geometry), block_(block) {}

  int64_t size() const { return LoadNumber(block_, Geometry::kSize); }

  // Returns the key's slot, or kNoSlot. It stays in bounds and ends even if the block is not Valid.
  [[gnu::always_inline]] int64_t Find(const Probe& probe) const {
    int64_t index = geometry_.Home(probe.hash);
    for (int64_t left = geometry_.group_count;;) {
      const Group group = GroupAt(index);
      for (SlotSet slots = group.Candidates(probe.hash); !slots.empty(); slots.DropFirst()) {
        const int64_t slot = (index * Group::kSlots) + slots.first();
        if (Holds(slot, probe.key)) [[likely]]
          return slot;
      }
      if (!group.WasPassed(probe.hash) || --left == 0) [[likely]]
        return kNoSlot;
      index = geometry_.Next(index);
      if (!Reaches(index)) return kBeyondReach;
    }
  }

  // Find, which also copies the value to `out` unless that is null: to its bytes, or for a string
  // to a std::string.
  [[gnu::always_inline]] bool Read(const Probe& probe, void* out) const {
    const int64_t slot = Find(probe);
    if (slot >= 0 && out != nullptr) Copy(ValueAt(slot), format_.value, out);
    return slot >= 0;
  }

  // The fields of a taken slot, in place. Nobody else may be writing.
  Field Key(int64_t slot) const { return View(KeyAt(slot), format_.key); }
  Field Value(int64_t slot) const { return View(ValueAt(slot), format_.value); }

  // The first taken slot from `slot` on, or the slot count.
  int64_t NextTaken(int64_t slot) const {
    auto skipped = static_cast<int>(slot % Group::kSlots);
    for (int64_t index = slot / Group::kSlots; index < geometry_.group_count; ++index) {
      SlotSet taken = GroupAt(index).Taken();
      taken.DropBefore(skipped);
      if (!taken.empty()) return (index * Group::kSlots) + taken.first();
      skipped = 0;
    }
    return geometry_.slot_count();
  }

  // Calls `visit(slot)` for each that is taken. It may erase that one.
  template <class Visit>
  void ForEachTaken(Visit visit) const {
    for (int64_t index = 0; index < geometry_.group_count; ++index) {
      for (SlotSet taken = GroupAt(index).Taken(); !taken.empty(); taken.DropFirst()) {
        visit((index * Group::kSlots) + taken.first());
      }
    }
  }

  [[gnu::always_inline]] Outcome Apply(const Probe& probe, Field value,
                                       const Change& change) const {
    const int64_t slot = Find(probe);
    if (Striped<Block> && slot == kBeyondReach) return {false, Outcome::Shortage::kReach, value};
    if (slot == kNoSlot) {
      return change.if_absent == Change::IfAbsent::kInsert ? Add(probe, value) : Outcome{false};
    }
    switch (change.if_present) {
      case Change::IfPresent::kKeep:
        break;
      case Change::IfPresent::kAssign:
        return Assign(slot, value);
      case Change::IfPresent::kMerge:
        // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
        if (const auto merged = (*change.merge)(Value(slot), value)) {
          const bool fits = std::ssize(probe.key) + std::ssize(*merged) <= format_.max_entry_bytes;
          return fits ? Assign(slot, *merged)
                      : Outcome{true, Outcome::Shortage::kOverLimit, *merged};
        }
        break;
      case Change::IfPresent::kErase:
        Erase(slot, probe.hash);
        break;
      case Change::IfPresent::kAppend:
        if constexpr (!std::same_as<Format, WordFormat>) return Append(slot, value);
    }
    return {true};
  }

  // Adds a key that is absent.
  [[gnu::always_inline]] Outcome Add(const Probe& probe, Field value) const {
    if (!HasRoomForEntry()) return {false, Outcome::Shortage::kSlots, value};
    const int64_t home = geometry_.Home(probe.hash);
    int64_t index = home;
    SlotSet free;
    while ((free = GroupAt(index).Free()).empty()) {
      index = geometry_.Next(index);
      if (!Reaches(index)) return {false, Outcome::Shortage::kReach, value};
    }
    const int64_t slot = (index * Group::kSlots) + free.first();
    if (!Store(KeyAt(slot), format_.key, probe.key, /*replace=*/false)) {
      return {false, Outcome::Shortage::kHeap, value};
    }
    if (!Store(ValueAt(slot), format_.value, value, /*replace=*/false)) {
      Free(KeyAt(slot), format_.key);
      return {false, Outcome::Shortage::kHeap, value};
    }
    SetTag(index, free.first(), Group::Tag(probe.hash));
    CountPassing(home, index, probe.hash, Group::kOnePassing);
    CountEntries(1);
    return {false};
  }

  [[gnu::always_inline]] Outcome Assign(int64_t slot, Field value) const {
    if (Store(ValueAt(slot), format_.value, value, /*replace=*/true)) return {true};
    return {true, Outcome::Shortage::kHeap, value};
  }

  void Erase(int64_t slot, uint64_t hash) const {
    Free(ValueAt(slot), format_.value);
    Free(KeyAt(slot), format_.key);
    SetTag(slot / Group::kSlots, static_cast<int>(slot % Group::kSlots), 0);
    CountPassing(geometry_.Home(hash), slot / Group::kSlots, hash, -Group::kOnePassing);
    CountEntries(-1);
  }

 private:
  bool Reaches(int64_t group) const {
    if constexpr (Striped<Block>) return block_.Reaches(geometry_.StripeOf(group));
    return true;
  }
  [[gnu::always_inline]] bool HasRoomForEntry() const {
    if constexpr (Striped<Block>) return block_.HasCredit(geometry_.room().entries);
    return size() < geometry_.room().entries;
  }
  [[gnu::always_inline]] void CountEntries(int64_t change) const {
    if constexpr (Striped<Block>) {
      block_.Spend(change);
    } else {
      StoreNumber(block_, Geometry::kSize, size() + change);
    }
  }

  int64_t KeyAt(int64_t slot) const { return geometry_.KeyAt(format_, slot); }
  int64_t ValueAt(int64_t slot) const { return KeyAt(slot) + WordsInSlot(format_.key); }
  StringRef RefAt(int64_t at) const { return StringRef::At(block_.Words(at, 2)); }
  [[gnu::always_inline]] Group GroupAt(int64_t index) const {
    const uint64_t* words = block_.Words(geometry_.GroupAt(index), Group::kWords);
    return {{LoadWord(words), LoadWord(words + 1)}};
  }

  // Where a field's bytes are. If the block is not Valid, a string seems empty.
  struct FieldWords {
    const uint64_t* words;
    size_t size;
  };
  [[gnu::always_inline]] FieldWords Locate(int64_t at, const ElementType& type) const {
    const uint64_t* words = block_.Words(at, WordsInSlot(type));
    if (!type.is_string()) return {words, static_cast<size_t>(type.size)};
    const StringRef ref = StringRef::At(words);
    if (!block_.Valid()) return {words, 0};
    return {ref.in_heap() ? block_.Words(ref.chunk, WordsFor(ref.size())) : words, ref.size()};
  }

  Field View(int64_t at, const ElementType& type) const {
    const FieldWords field = Locate(at, type);
    return {reinterpret_cast<const char*>(field.words), field.size};
  }

  [[gnu::always_inline]] void Copy(int64_t at, const ElementType& type, void* out) const {
    const FieldWords field = Locate(at, type);
    if (type.is_string()) {
      static_cast<std::string*>(out)->resize(field.size);
      out = static_cast<std::string*>(out)->data();
    }
    CopyWords(field.words, out, field.size);
  }

  [[gnu::always_inline]] bool Holds(int64_t slot, Field key) const {
    if constexpr (!std::same_as<Format, WordFormat>) {
      if (format_.equal != nullptr) return HoldsEqual(slot, key);
    }
    const uint64_t* words = block_.Words(KeyAt(slot), WordsInSlot(format_.key));
    if (!format_.key.is_string()) return WordsEqual(words, Sized(key, format_.key));
    if (key.size() <= StringRef::kLongestInside) {
      return WordsEqual(words, ToField(StringRef::Holding(key)));
    }
    const StringRef ref = StringRef::At(words);
    return ref.in_heap() && ref.size() == key.size() && block_.Valid() &&
           WordsEqual(block_.Words(ref.chunk, WordsFor(key.size())), key);
  }

  // Compares a copy, so that the program's function never sees a key that is half written.
  [[gnu::noinline]] bool HoldsEqual(int64_t slot, Field key) const {
    const FieldWords field = Locate(KeyAt(slot), format_.key);
    std::string held(field.size, '\0');
    CopyWords(field.words, held.data(), held.size());
    return block_.Valid() && format_.equal(held, key);
  }

  [[gnu::noinline]] Outcome Append(int64_t slot, Field value) const {
    const StringRef old = RefAt(ValueAt(slot));
    const auto held = static_cast<int64_t>(old.size());
    if (held + std::ssize(value) > kMostListBytes) {
      return {true, Outcome::Shortage::kOverLimit, value, held};
    }
    const std::optional<StringRef> ref = StringHeap(geometry_, block_).Append(old, value);
    if (!ref) return {true, Outcome::Shortage::kHeap, value, held};
    block_.Write(ValueAt(slot), ToField(*ref));
    return {true};
  }

  [[gnu::always_inline]] bool Store(int64_t at, const ElementType& type, Field field,
                                    bool replace) const {
    if (!type.is_string()) {
      block_.Write(at, Sized(field, type));
      return true;
    }
    const std::optional<StringRef> ref =
        StringHeap(geometry_, block_).Store(field, replace ? RefAt(at) : StringRef());
    if (ref) block_.Write(at, ToField(*ref));
    return ref.has_value();
  }

  void Free(int64_t at, const ElementType& type) const {
    if (type.is_string()) StringHeap(geometry_, block_).Free(RefAt(at));
  }

  [[gnu::always_inline]] void SetTag(int64_t index, int slot, uint64_t tag) const {
    const int64_t at = geometry_.GroupAt(index) + Group::WordOf(slot);
    block_.Write(at, ToField(Group::WithTag(LoadWord(block_.Words(at, 1)), slot, tag)));
  }

  // Adds `change` to the counts of the groups that an entry passes from `home` to group `end`.
  [[gnu::always_inline]] void CountPassing(int64_t home, int64_t end, uint64_t hash,
                                           uint64_t change) const {
    for (int64_t index = home; index != end; index = geometry_.Next(index)) {
      const int64_t at = geometry_.GroupAt(index) + Group::CountingWord(hash);
      const uint64_t word = LoadWord(block_.Words(at, 1));
      if (!Group::Saturated(word)) block_.Write(at, ToField(word + change));
    }
  }

  const Format& format_;
  const Geometry& geometry_;
  Block& block_;
};

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_TABLE_H_

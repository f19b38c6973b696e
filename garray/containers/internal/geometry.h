#ifndef GARRAY_CONTAINERS_INTERNAL_GEOMETRY_H_
#define GARRAY_CONTAINERS_INTERNAL_GEOMETRY_H_

#include <algorithm>
#include <cstdint>

#include "garray/containers/internal/field.h"
#include "garray/containers/internal/group.h"

namespace garray::internal {

// Maps the range of `hash` evenly onto [0, count).
[[gnu::always_inline]] inline int64_t Scale(uint64_t hash, int64_t count) {
  return static_cast<int64_t>((__uint128_t{hash} * static_cast<uint64_t>(count)) >> 64);
}

// What one owner's table holds, or has room for.
struct Room {
  int64_t entries = 0;
  int64_t heap_words = 0;

  bool operator==(const Room& other) const = default;
};

inline Room Larger(Room a, Room b) {
  return {std::max(a.entries, b.entries), std::max(a.heap_words, b.heap_words)};
}

// Where the parts of a table lie in its owner's block of words: a header, the groups, their slots,
// each a key and a value, and a heap for long strings.
// Unless the map grows, it is the same on every rank.
struct Geometry {
  // The header, after the two words of the OwnerLock.
  static constexpr int64_t kSize = 2;
  static constexpr int64_t kHeapUsed = 3;
  static constexpr int64_t kFreeLists = 8;
  static constexpr int kSizeClasses = 112;

  static constexpr int kStripes = 32;

  // `seed` tells maps apart.
  Geometry(const MapFormat& format, Room least, uint64_t seed);

  Room room() const { return {group_count * Group::kCapacity, end - heap}; }
  int64_t slot_count() const { return group_count * Group::kSlots; }

  // A key's home is the group at which its search starts. PartOf says which of so many equal parts
  // of the table holds that.
  int64_t PartOf(uint64_t hash, int64_t parts) const { return Scale(hash * salt, parts); }
  int64_t Home(uint64_t hash) const { return PartOf(hash, group_count); }
  int64_t Next(int64_t group) const { return group + 1 == group_count ? 0 : group + 1; }
  // Runs of groups form up to kStripes *stripes*, each with its own lock on a node.
  int StripeOf(int64_t group) const { return static_cast<int>(group >> stripe_shift); }
  int64_t GroupAt(int64_t group) const { return groups + (group * Group::kWords); }
  template <class Format>
  int64_t KeyAt(const Format& format, int64_t slot) const {
    return slots + (slot * (WordsInSlot(format.key) + WordsInSlot(format.value)));
  }

  int64_t group_count;
  int stripe_shift;
  // Gives each table its own order of keys. Otherwise, entries copied from another table in its
  // order would all crowd one end of this one.
  uint64_t salt;
  // Offsets in words.
  int64_t groups;
  int64_t slots;
  int64_t heap;
  int64_t end;
};

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_GEOMETRY_H_

#include "garray/containers/internal/geometry.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "garray/base/internal/hash.h"
#include "garray/base/internal/memory.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/group.h"

namespace garray::internal {

Geometry::Geometry(const MapFormat& format, Room least, uint64_t seed)
    : group_count(std::max<int64_t>(1, DivideUp(least.entries, Group::kCapacity))),
      stripe_shift(std::max(
          static_cast<int>(std::bit_width(static_cast<uint64_t>(group_count - 1) / kStripes)), 2)),
      salt(StableHash(&group_count, sizeof(group_count), seed) | 1),
      groups(kFreeLists + (format.has_strings() ? kSizeClasses : 0)),
      slots(RoundUp(GroupAt(group_count), kCacheLine / 8)),
      heap(KeyAt(format, slot_count())),
      end(heap + least.heap_words) {}

}  // namespace garray::internal

#ifndef GARRAY_CONTAINERS_INTERNAL_TABLE_REF_H_
#define GARRAY_CONTAINERS_INTERNAL_TABLE_REF_H_

#include <array>
#include <cstddef>
#include <cstdint>

#include "garray/base/internal/memory.h"
#include "garray/containers/internal/geometry.h"
#include "garray/rma/internal/stripe_locks.h"

namespace garray::internal {

// What the ranks of a node share about one owner's table, apart from its entries. See TableWriter.
struct TableControl {
  struct alignas(kCacheLine) Stripe {
    uint64_t version;
  };

  // Read by every call, and seldom written.
  uint64_t generation;  // How often the table has been replaced.
  uint64_t leases;      // A bit for each.
  uint64_t pins;

  // Guards the heap's free space, and the two after it.
  StripeLocks::Lock lock;
  Geometry geometry;
  int64_t file_offset;

  std::array<Stripe, Geometry::kStripes> stripes;
};

// A table as this process sees it.
struct TableRef {
  Geometry geometry;
  std::byte* memory;
  TableControl* control = nullptr;  // Null for one in private memory.
  uint64_t generation = 0;
};

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_TABLE_REF_H_

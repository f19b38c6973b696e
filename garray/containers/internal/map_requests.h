// The requests of a map on the served transport, and how their owner answers them.
//
// A write with the caller's own function takes two. If the key is present, the first *leases* it
// and returns its value; the second stores the function's result and ends the lease. Meanwhile
// writes of that key wait, as do those of the one key in 64 that shares its bit. Reads do not.
#ifndef GARRAY_CONTAINERS_INTERNAL_MAP_REQUESTS_H_
#define GARRAY_CONTAINERS_INTERNAL_MAP_REQUESTS_H_

#include <cstdint>

#include "garray/base/op.h"
#include "garray/containers/internal/change.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/geometry.h"
#include "garray/containers/internal/owner_lock.h"
#include "garray/containers/internal/table.h"
#include "garray/rma/internal/window.h"

namespace garray::internal {

enum MapVerb : uint8_t {
  // Packed keys. The reply covers the first and as many more as fit, each with a byte that says
  // whether it is present, and if so its packed value.
  kFindVerb = kFirstContainerVerb,
  kContainsVerb,  // The same with no values.
  // A WriteRequest and its three fields. The reply is a WriteReply, and for a merge the value from
  // before.
  kWriteVerb,
  kEndLeaseVerb,  // The same, from the holder of the key's lease.
};

struct WriteRequest {
  Change::IfAbsent if_absent;
  Change::IfPresent if_present;
  Change::Rule rule;
  Op op;
  uint32_t key_bytes;
  uint32_t value_bytes;  // The rest is Change::expected.
};

struct WriteReply {
  bool found;
  Outcome::Shortage shortage;
};

// The bit of LeasesOf that stands for the key with `hash`.
inline uint64_t LeaseBit(uint64_t hash) { return uint64_t{1} << (hash % 64); }

// A Window::Answer for a table of that `geometry`.
bool AnswerMapRequest(const MapFormat& format, const Geometry& geometry, const Window& window,
                      IncomingRequest& request);

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_MAP_REQUESTS_H_

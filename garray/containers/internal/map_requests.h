// The requests of a map on the served transport, and how their owner answers them.
//
// A write with the caller's own function takes two. If the key is present, the first leases it (see
// table_writer.h) and returns its value; the second stores the function's result and ends the
// lease.
#ifndef GARRAY_CONTAINERS_INTERNAL_MAP_REQUESTS_H_
#define GARRAY_CONTAINERS_INTERNAL_MAP_REQUESTS_H_

#include <cstdint>

#include "garray/base/op.h"
#include "garray/containers/internal/change.h"
#include "garray/containers/internal/node_tables.h"
#include "garray/containers/internal/owner_lock.h"
#include "garray/containers/internal/table.h"
#include "garray/containers/internal/table_records.h"
#include "garray/containers/internal/table_writer.h"

namespace garray::internal {

enum MapVerb : uint8_t {
  // Packed keys. The reply covers the first and as many more as fit, each with a byte that says
  // whether it is present, and if so its packed value.
  kFindVerb = kFirstContainerVerb,
  kContainsVerb,  // The same with no values.
  // A WriteRequest and its records. The reply is the number of records that are left undone; then
  // for each that is reported a WriteReply, and for Detail::kValues and a key that was found its
  // packed value; and last the indices of those left. Those numbers are uint32_t.
  kWriteVerb,
};

struct WriteRequest {
  static WriteRequest Of(const Change& change, Detail detail, Lease lease = Lease::kRespect) {
    return {change.if_absent, change.if_present, change.rule, detail, lease, true, change.op};
  }

  Change::IfAbsent if_absent;
  Change::IfPresent if_present;
  Change::Rule rule;
  Detail detail;
  Lease lease;
  bool may_park;  // If no record can be applied now. Otherwise all are left.
  Op op;
};

struct WriteReply {
  uint16_t index;
  bool found;
  Outcome::Shortage shortage;
};
inline constexpr int64_t kMostRecordsInRequest = 1 << 16;

// A Window::Answer for this rank's table.
bool AnswerMapRequest(NodeTables& tables, IncomingRequest& request);

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_MAP_REQUESTS_H_

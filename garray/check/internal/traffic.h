// The counts behind the traffic report.

#ifndef GARRAY_CHECK_INTERNAL_TRAFFIC_H_
#define GARRAY_CHECK_INTERNAL_TRAFFIC_H_

#include <array>
#include <cstdint>
#include <map>
#include <string>

#include "garray/team/internal/team_state.h"

namespace garray::internal {

// What this rank did to the objects of one name.
struct Traffic {
  enum Distance : uint8_t { kOwn, kSameNode, kRemote, kDistances };

  std::array<int64_t, kDistances> operations = {};
  std::array<int64_t, kDistances> bytes = {};
  int64_t flushes = 0;
  int64_t round_trips = 0;  // Blocking calls that went through MPI.
  std::map<int, int64_t> operations_by_owner;
};

// In lockstep. Adds up the ranks' `traffic`, which has the same names on each, and returns the
// report, or nothing if there was none.
std::string ReportTraffic(const TeamState& team, const std::map<std::string, Traffic>& traffic);

}  // namespace garray::internal

#endif  // GARRAY_CHECK_INTERNAL_TRAFFIC_H_

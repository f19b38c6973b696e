#include "garray/check/internal/traffic.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "garray/base/internal/memory.h"
#include "garray/team/internal/lockstep.h"
#include "garray/team/internal/team_state.h"

namespace garray::internal {

std::string ReportTraffic(const TeamState& team, const std::map<std::string, Traffic>& traffic) {
  constexpr std::array kDistanceNames = {"own", "same node", "remote"};
  constexpr int64_t kManyRoundTrips = 1000;
  std::string report;
  int64_t round_trips = 0;
  for (auto [subject, total] : traffic) {
    std::vector<int64_t> by_owner(team.size());
    for (const auto& [owner, count] : total.operations_by_owner) by_owner[owner] = count;
    std::array waits = {total.flushes, total.round_trips};
    lockstep::Sum(team, by_owner);
    lockstep::Sum(team, total.operations);
    lockstep::Sum(team, total.bytes);
    lockstep::Sum(team, waits);
    round_trips += waits[1];
    const int64_t operations = std::reduce(by_owner.begin(), by_owner.end());
    absl::StrAppend(&report, subject, operations == 0 ? ": no traffic\n" : ":\n");
    if (operations == 0) continue;
    for (int distance = 0; distance < Traffic::kDistances; ++distance) {
      absl::StrAppendFormat(&report, "  %-10s %14d operations %12s\n", kDistanceNames[distance],
                            total.operations[distance], FormatBytes(total.bytes[distance]));
    }
    const auto busiest = std::ranges::max_element(by_owner);
    absl::StrAppendFormat(
        &report,
        "  %d flushes, %d round trips; busiest owner: rank %d, with %.0f%% of operations\n",
        waits[0], waits[1], busiest - by_owner.begin(),
        100 * static_cast<double>(*busiest) / static_cast<double>(operations));
  }
  if (team.transport() == Transport::kRma && round_trips >= kManyRoundTrips) {
    absl::StrAppend(&report, round_trips,
                    " blocking calls went through MPI's one-sided operations. The served transport "
                    "makes each in one round trip, or within a node in none: try "
                    "GARRAY_TRANSPORT=served\n");
  }
  return report.empty() ? ""
                        : absl::StrCat("garray traffic in a team of ", team.size(), ":\n", report);
}

}  // namespace garray::internal

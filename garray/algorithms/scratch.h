#ifndef GARRAY_ALGORITHMS_SCRATCH_H_
#define GARRAY_ALGORITHMS_SCRATCH_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "garray/base/status_macros.h"
#include "garray/team/collective.h"
#include "garray/team/segment.h"
#include "garray/team/team.h"

namespace garray::internal {

// Working memory as large as a block, in huge pages.
class Scratch {
 public:
  // Collective. Returns ResourceExhausted on every rank if a host lacks the memory.
  absl::Status Allocate(const Team& team, absl::string_view operation, size_t bytes) {
    const auto size = static_cast<int64_t>(bytes);
    GARRAY_ASSIGN_OR_RETURN(const std::vector<int64_t> sizes, team.AllGather(size));
    int64_t on_host = 0;
    for (const int rank : HostRanks(StateOf(team))) on_host += sizes[rank];
    absl::Status own = on_host > kUnchecked ? Segment::CheckRoom(on_host, 0) : absl::OkStatus();
    if (own.ok() && size > 0) own = segment_.MapPrivate(size);
    return team.Agree(Blame(StateOf(team), operation, own));
  }

  std::byte* data() const { return segment_.data(); }

 private:
  static constexpr int64_t kUnchecked = 1 << 20;  // The check takes longer than using this much.

  Segment segment_;
};

}  // namespace garray::internal

#endif  // GARRAY_ALGORITHMS_SCRATCH_H_

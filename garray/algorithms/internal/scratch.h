#ifndef GARRAY_ALGORITHMS_INTERNAL_SCRATCH_H_
#define GARRAY_ALGORITHMS_INTERNAL_SCRATCH_H_

#include <cstddef>
#include <cstdint>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "garray/base/status_macros.h"
#include "garray/team/internal/collective.h"
#include "garray/team/internal/segment.h"
#include "garray/team/team.h"

namespace garray::internal {

// Working memory as large as a block, in huge pages.
class Scratch {
 public:
  // Collective. Returns ResourceExhausted on every rank if a host lacks the memory.
  absl::Status Allocate(const Team& team, absl::string_view operation, size_t bytes) {
    const auto size = static_cast<int64_t>(bytes);
    GARRAY_RETURN_IF_ERROR(team.CheckMemory({operation.data(), operation.size()}, size));
    const absl::Status own = size > 0 ? segment_.MapPrivate(size) : absl::OkStatus();
    return team.Agree(Blame(StateOf(team), operation, own));
  }

  std::byte* data() const { return segment_.data(); }

 private:
  Segment segment_;
};

}  // namespace garray::internal

#endif  // GARRAY_ALGORITHMS_INTERNAL_SCRATCH_H_

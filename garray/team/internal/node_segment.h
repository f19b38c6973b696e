#ifndef GARRAY_TEAM_INTERNAL_NODE_SEGMENT_H_
#define GARRAY_TEAM_INTERNAL_NODE_SEGMENT_H_

#include <mpi.h>

#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "garray/team/internal/segment.h"

namespace garray::internal {

// Maps one new segment on all of `ranks`, which share a node and all make this call. A rank whose
// `own` is an error maps nothing, and returns that. The first rank makes the segment's file: if it
// fails so do the others, and it may close the file only after an agreement.
absl::Status MapOnNode(Segment& segment, MPI_Comm comm, std::span<const int> ranks, int64_t bytes,
                       absl::Status own);

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_NODE_SEGMENT_H_

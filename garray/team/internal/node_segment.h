#ifndef GARRAY_TEAM_INTERNAL_NODE_SEGMENT_H_
#define GARRAY_TEAM_INTERNAL_NODE_SEGMENT_H_

#include <mpi.h>

#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "garray/team/internal/segment.h"

namespace garray::internal {

// Collective over `comm`. Maps one segment on all ranks of each `node`, unless `own` is an error.
// If a node's first rank fails, so do its others.
absl::Status MapOnNode(Segment& segment, MPI_Comm comm, std::span<const int> node, int64_t bytes,
                       absl::Status own);

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_NODE_SEGMENT_H_

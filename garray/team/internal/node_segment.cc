#include "garray/team/internal/node_segment.h"

#include <mpi.h>

#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "garray/team/internal/segment.h"
#include "garray/team/internal/tags.h"
#include "garray/team/mpi_lock.h"

namespace garray::internal {

absl::Status MapOnNode(Segment& segment, MPI_Comm comm, std::span<const int> ranks, int64_t bytes,
                       absl::Status own) {
  if (ranks.size() == 1) return own.ok() ? segment.MapPrivate(bytes) : own;
  const MpiLock lock;
  int own_rank = 0;
  MPI_Comm_rank(comm, &own_rank);
  Segment::Address address;
  if (own_rank != ranks.front()) {
    MPI_Recv(&address, sizeof(address), MPI_BYTE, ranks.front(), kSegmentTag, comm,
             MPI_STATUS_IGNORE);
    return own.ok() ? segment.Attach(bytes, address) : own;
  }
  if (own.ok()) own = segment.MapShared(bytes, address);
  for (const int rank : ranks.subspan(1))
    MPI_Send(&address, sizeof(address), MPI_BYTE, rank, kSegmentTag, comm);
  return own;
}

}  // namespace garray::internal

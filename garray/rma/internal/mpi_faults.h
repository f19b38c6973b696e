#ifndef GARRAY_RMA_INTERNAL_MPI_FAULTS_H_
#define GARRAY_RMA_INTERNAL_MPI_FAULTS_H_

#include <mpi.h>

#include "absl/status/status.h"
#include "garray/base/internal/element.h"
#include "garray/rma/internal/access.h"
#include "garray/team/internal/team_state.h"

namespace garray::internal {

// What the MPI behind one window is known to get wrong, for its type of element. It is the same on
// every rank. docs/architecture.md lists what garray does about each.
struct MpiFaults {
  // Needs the MpiLock. Also warns, once, if the team's threads are unsafe on this window.
  static MpiFaults Of(const TeamState& team, MPI_Win window, ElementType type);

  // Returns Unimplemented, with the remedy, for an access that garray has no way round.
  absl::Status Check(ElementType type, const Access& access) const;

  // Open MPI 4's component for TCP. See Backlog.
  bool pt2pt = false;
  // MPI_Rput and MPI_Rget with a vector type complete early, misread or crash (mpich 7890).
  bool requests_with_gaps = false;
  // MPI_Compare_and_swap stores nothing, or is not atomic.
  bool compare_and_swap = false;
  // MPI_Get_accumulate with MPI_REPLACE may fetch what it stores (open-mpi/ompi 14173).
  bool swap_fetches_new_value = false;
  // MPI_MIN and MPI_MAX compare unsigned integers as signed.
  bool unsigned_order = false;
};

}  // namespace garray::internal

#endif  // GARRAY_RMA_INTERNAL_MPI_FAULTS_H_

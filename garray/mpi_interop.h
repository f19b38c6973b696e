// For programs that call MPI themselves. No other C++ header of the API includes mpi.h.
#ifndef GARRAY_MPI_INTEROP_H_
#define GARRAY_MPI_INTEROP_H_

#include <mpi.h>

#include "absl/status/statusor.h"
#include "garray/team/internal/lockstep.h"
#include "garray/team/internal/root_team.h"
#include "garray/team/internal/team_state.h"
#include "garray/team/mpi_lock.h"  // IWYU pragma: export
#include "garray/team/team.h"
#include "garray/team/team_options.h"

namespace garray {

// Makes a team of the ranks of `comm`, in the same order. Collective over `comm`, which stays the
// caller's: the team talks over a duplicate. MPI_Finalize frees a team that was not closed.
//
// Returns FailedPrecondition if MPI is not running, and InvalidArgument for MPI_COMM_NULL, an
// intercommunicator, or options that are wrong or differ between ranks.
inline absl::StatusOr<Team> TeamFromCommunicator(MPI_Comm comm, const TeamOptions& options = {}) {
  return internal::MakeRootTeam(comm, options);
}

// Collective. Returns a new communicator of the ranks of `team`, which the caller frees.
inline absl::StatusOr<MPI_Comm> NewCommunicator(const Team& team) {
  internal::TeamState& state = internal::StateOf(team);
  GARRAY_RETURN_IF_ERROR(state.Agree("NewCommunicator", {}, {}));
  const internal::BlockingLock lock(state);
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(state.comm(), &comm);
  return comm;
}

}  // namespace garray

#endif  // GARRAY_MPI_INTEROP_H_

// Teams that have no parent, which the process holds until they are closed or MPI ends.
#ifndef GARRAY_TEAM_INTERNAL_ROOT_TEAM_H_
#define GARRAY_TEAM_INTERNAL_ROOT_TEAM_H_

#include <mpi.h>

#include "absl/status/statusor.h"
#include "garray/team/team.h"
#include "garray/team/team_options.h"

namespace garray::internal {

// Collective over `comm`.
absl::StatusOr<Team> MakeRootTeam(MPI_Comm comm, const TeamOptions& options);

// `options` completed from the environment. Returns InvalidArgument if either is wrong.
absl::StatusOr<TeamOptions> ResolveOptions(TeamOptions options);

// Leaves every team but `kept` and its sub-teams.
void LeaveOtherTeams(const TeamState* kept);

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_ROOT_TEAM_H_

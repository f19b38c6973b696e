// Part of the record of release 0.1, commit a83b8e2. Never edit it to follow a change: see BUILD.
#include <mpi.h>

#include <string_view>

#include "garray/garray.h"
#include "garray/mpi_interop.h"
#include "tests/released/v0_1/require.h"

namespace released {
namespace {

void UseAll(const garray::Team& team) {
  UseLayouts();
  UseTeams(team);
  UseArrays(team);
  UseAlgorithms(team);
  UseContainers(team);
  UseCoordination(team);
  UseGraphs(team);
}

// On a team whose ranks share no memory.
absl::Status UseAllThroughMpi(garray::Team& team) {
  MPI_Comm comm = Ok(garray::NewCommunicator(team));
  const garray::Team apart = Ok(garray::TeamFromCommunicator(comm, {.ranks_per_node = 1,
                                                                    .threads = false,
                                                                    .progress_thread = false,
                                                                    .buffer_bytes = 1 << 20,
                                                                    .check = false,
                                                                    .stats = false}));
  {
    const garray::MpiLock lock;
    MPI_Comm_free(&comm);
  }
  REQUIRE(apart.rank() == team.rank() && apart.node_ranks().size() == 1);
  UseAll(apart);
  return apart.Close();
}

absl::Status Main(garray::Team& team) {
  const garray::Team self = Ok(garray::TeamFromCommunicator(MPI_COMM_SELF));
  REQUIRE(self.size() == 1);
  Ok(self.Close());
  UseAll(team);
  GARRAY_RETURN_IF_ERROR(UseAllThroughMpi(team));
  if (team.rank() == 0) spdlog::info("verified");
  return absl::OkStatus();
}

}  // namespace
}  // namespace released

// programs_test.sh passes the arguments, which ask for the ways in which a job fails.
int main(int argc, char** argv) {
  const std::string_view mode = argc > 1 ? argv[1] : "";
  if (mode.empty()) return garray::Run(argc, argv, released::Main);
  const auto fail = [&](garray::Team& team) {
    REQUIRE(team.options().buffer_bytes == 1 << 20);
    if (mode == "abort") garray::Abort("aborted on purpose");
    return absl::UnknownError("failed on purpose");
  };
  return garray::Run(argc, argv, fail, {.buffer_bytes = 1 << 20});
}

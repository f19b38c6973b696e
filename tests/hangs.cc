// Whole jobs that wait for ever, or for long, for hangs_test.sh: hangs SCENARIO [PATIENCE_SECONDS]
#include <mpi.h>

#include <chrono>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <map>
#include <string>
#include <thread>
#include <utility>

#include "garray/garray.h"
#include "garray/mpi_interop.h"
#include "garray/team/internal/wait.h"

namespace {

using garray::Array;
using garray::Team;

bool IsLast(const Team& team) { return team.rank() == team.size() - 1; }

// Long enough to be logged.
void Dawdle() { std::this_thread::sleep_for(std::chrono::milliseconds(10'500)); }

absl::Status SenderReturns(Team& team) {
  GARRAY_ASSIGN_OR_RETURN(auto flags, Array<int>::Create(team, team.size(), {.name = "flags"}));
  if (!IsLast(team)) garray::WaitUntil(flags, team.rank(), 1);
  return absl::OkStatus();
}

// Freeing the first team would block, though every rank has destroyed it.
absl::Status SenderReturnsFromSecondTeam(Team& team) {
  {
    const Team first = std::move(team);
    GARRAY_RETURN_IF_ERROR(Array<int>::Create(first, 10).status());
  }
  GARRAY_ASSIGN_OR_RETURN(Team second, garray::TeamFromCommunicator(MPI_COMM_WORLD));
  return SenderReturns(second);
}

absl::Status MakeTeamAlone(Team& team) {
  return IsLast(team) ? garray::TeamFromCommunicator(MPI_COMM_WORLD).status() : team.Sync();
}

absl::Status UnevenHalo(Team& team) {
  GARRAY_ASSIGN_OR_RETURN(auto grid, Array<int>::Create(team, 100, {.name = "grid", .ghosts = 1}));
  GARRAY_ASSIGN_OR_RETURN(auto halo, garray::Halo::Create(grid));
  for (int step = IsLast(team) ? 1 : 0; step < 10; ++step) GARRAY_RETURN_IF_ERROR(halo.Update());
  return team.Sync();
}

absl::Status FindInsideFunction(Team& team) {
  GARRAY_ASSIGN_OR_RETURN(auto map, garray::HashMap<int, int>::Create(team, {.name = "index"}));
  if (!IsLast(team)) return team.Sync();
  GARRAY_RETURN_IF_ERROR(map.Insert(1, 1).status());
  return map.Accumulate(1, 1, [&](int held, int /*value*/) { return map.Find(1).value_or(held); });
}

// Rank 0 waits with a predicate, and rank 1 beside a team with threads. The last rank ends both.
absl::Status OpenEnded(Team& team) {
  GARRAY_ASSIGN_OR_RETURN(auto flag, Array<int>::Create(team, 1, {.name = "flag"}));
  GARRAY_ASSIGN_OR_RETURN(const Team pair, team.Split(team.rank() == 0 ? 0 : 1));
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, team.rank() == 0 ? 0 : 1, 0, &comm);
  GARRAY_ASSIGN_OR_RETURN(const Team threaded,
                          garray::TeamFromCommunicator(comm, {.threads = true}));
  MPI_Comm_free(&comm);
  if (team.rank() == 0) {
    GARRAY_RETURN_IF_ERROR(threaded.Close());
    garray::WaitUntil(flag, 0, [](int value) { return value == 1; });
  }
  if (IsLast(team)) Dawdle(), flag.Store(0, 1);
  return pair.Sync();
}

// The flag is read with Get, where Load or WaitUntil is right.
absl::Status SpinOnGet(Team& team) {
  GARRAY_ASSIGN_OR_RETURN(auto flags, Array<int>::Create(team, team.size()));
  if (IsLast(team)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    flags.Store(0, 1);
  }
  while (team.rank() == 0 && flags.Get(0) == 0) {
  }
  return team.Sync();
}

// For a program that starts MPI itself, with a team of the first `size` ranks.
int WithOwnMpi(int size, const std::function<absl::Status(Team&)>& body) {
  int rank = 0;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Init(nullptr, nullptr);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_split(MPI_COMM_WORLD, rank < size ? 0 : MPI_UNDEFINED, 0, &comm);
  absl::Status status;
  if (comm != MPI_COMM_NULL) {
    absl::StatusOr<Team> team = garray::TeamFromCommunicator(comm);
    status = team.ok() ? body(*team) : team.status();
    MPI_Comm_free(&comm);
  }
  if (!status.ok()) std::cerr << status.ToString() + "\n";
  MPI_Finalize();
  return status.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
}

absl::Status ComeLate(Team& team) {
  if (IsLast(team)) Dawdle();
  return team.Sync();
}

}  // namespace

int main(int argc, char** argv) {
  const std::string scenario = argv[1];
  if (argc > 2) garray::internal::patience_seconds = std::stod(argv[2]);
  if (scenario == "sender-finalizes") return WithOwnMpi(3, SenderReturnsFromSecondTeam);
  if (scenario == "no-team-spans") return WithOwnMpi(2, ComeLate);
  const std::map<std::string, std::function<absl::Status(Team&)>> scenarios = {
      {"sender-returns", SenderReturns}, {"make-team-alone", MakeTeamAlone},
      {"uneven-halo", UnevenHalo},       {"find-inside-function", FindInsideFunction},
      {"open-ended", OpenEnded},         {"spin-on-get", SpinOnGet},
  };
  return garray::Run(argc, argv, scenarios.at(scenario));
}

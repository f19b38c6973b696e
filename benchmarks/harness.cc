#include "benchmarks/harness.h"

#include <ga-mpi.h>
#include <ga.h>
#include <macdecls.h>
#include <mpi.h>

#include <cstdlib>
#include <iostream>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "benchmarks/cores.h"
#include "garray/garray.h"
#include "garray/mpi_interop.h"

namespace garray::bench {
namespace {

constexpr int kGaScratchDoubles = 1 << 24;

int SizeOf(MPI_Comm comm) {
  int size = 0;
  MPI_Comm_size(comm, &size);
  return size;
}

bool OnOneNode(MPI_Comm comm) {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  const bool whole = SizeOf(node) == SizeOf(comm);
  MPI_Comm_free(&node);
  return whole;
}

absl::Status RunOn(MPI_Comm comm, Transport transport,
                   absl::FunctionRef<absl::Status(const Job&)> group) {
  if (SizeOf(comm) != kRanks) {
    return absl::InvalidArgumentError(
        absl::StrCat("needs ", kRanks, " ranks, not ", SizeOf(comm), ": use tools/bench"));
  }
  GARRAY_RETURN_IF_ERROR(PinToDistinctCores(comm));
  GARRAY_ASSIGN_OR_RETURN(const Team team, TeamFromCommunicator(comm, {.transport = transport}));
  GARRAY_RETURN_IF_ERROR(group({team, comm, OnOneNode(comm)}));
  return team.Close();
}

}  // namespace

int RunGroup(int argc, char** argv, absl::FunctionRef<absl::Status(const Job&)> group,
             int thread_level, Transport transport) {
  int provided = 0;  // A team that needs more reports it.
  MPI_Init_thread(&argc, &argv, thread_level, &provided);
  if (thread_level == MPI_THREAD_MULTIPLE || transport == Transport::kServed) {
    Require(RunOn(MPI_COMM_WORLD, Transport::kServed, group));
  } else {
    GA_Initialize();
    MA_init(C_DBL, kGaScratchDoubles, kGaScratchDoubles);
    Require(RunOn(GA_MPI_Comm_pgroup_default(), Transport::kRma, group));
    GA_Terminate();
  }
  MPI_Finalize();
  return EXIT_SUCCESS;
}

void Abort(const absl::Status& error) {
  std::cerr << absl::StrCat("benchmark failed: ", error.message(), "\n");
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  std::abort();
}

}  // namespace garray::bench

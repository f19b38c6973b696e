// The frame of a benchmark program: it starts MPI, Global Arrays and garray on two pinned ranks.
#ifndef GARRAY_BENCHMARKS_HARNESS_H_
#define GARRAY_BENCHMARKS_HARNESS_H_

#include <mpi.h>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "garray/garray.h"

namespace garray::bench {

inline constexpr int kRanks = 2;

struct Job {
  Team team;
  MPI_Comm comm;  // The same ranks, for the baselines.
  bool one_node;

  // Then there is no Global Arrays, and a rank that waits must do so in garray.
  bool served() const { return team.options().transport == Transport::kServed; }

  int rank() const { return team.rank(); }
  const char* setting() const { return one_node ? "node" : "hosts"; }
};

// The whole of a program's main. Calls `group` on every rank; an error on any ends the job.
// By default the team is served under MPI_THREAD_MULTIPLE, and otherwise uses the rma transport.
int RunGroup(int argc, char** argv, absl::FunctionRef<absl::Status(const Job&)> group,
             int thread_level = MPI_THREAD_SINGLE, Transport transport = Transport::kAuto);

// Prints `error` and ends the job.
[[noreturn]] void Abort(const absl::Status& error);

// Ends the job unless `status` is OK.
inline void Require(const absl::Status& status) {
  if (!status.ok()) [[unlikely]] {
    Abort(status);
  }
}

}  // namespace garray::bench

#endif  // GARRAY_BENCHMARKS_HARNESS_H_

// The workload `busy_target` of the group `batch`, across hosts only: rank 0 accumulates into one
// element of rank 1 and flushes, while rank 1 computes outside MPI for a second. A progress thread
// shares the core of its rank.
//
// It is a program of its own because MPI's thread support may slow the other workloads' baselines.
#include <mpi.h>

#include <chrono>
#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "benchmarks/harness.h"
#include "benchmarks/measure.h"
#include "garray/garray.h"
#include "garray/mpi_interop.h"

namespace garray::bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kTarget = 1;  // Also the index of its element.
constexpr int kTrials = 3;
constexpr std::chrono::seconds kBusy(1);
constexpr std::chrono::milliseconds kHeadStart(20);  // Lets the target leave MPI first.

void Compute(Clock::duration length) {
  const Clock::time_point end = Clock::now() + length;
  while (Clock::now() < end) ClobberMemory();
}

// Makes no MPI call of its own while the team lives, and so needs no MpiLock.
absl::Status MeasureBusyTarget(const Job& job, const char* system, const TeamOptions& options) {
  GARRAY_ASSIGN_OR_RETURN(const Team team, TeamFromCommunicator(job.comm, options));
  GARRAY_ASSIGN_OR_RETURN(auto counts, Array<int64_t>::Create(team, kRanks));
  if (team.rank() != kTarget) counts.Accumulate(kTarget, 1);  // Opens the connection.

  std::vector<double> seconds;
  for (int trial = 0; trial < kTrials; ++trial) {
    GARRAY_RETURN_IF_ERROR(team.Sync());
    Compute(kHeadStart);
    if (team.rank() == kTarget) {
      Compute(kBusy);
      continue;
    }
    const Clock::time_point start = Clock::now();
    counts.AccumulateAsync(kTarget, 1);
    counts.Flush(kTarget);
    seconds.push_back(std::chrono::duration<double>(Clock::now() - start).count());
  }

  GARRAY_RETURN_IF_ERROR(team.Sync());
  if (counts.Get(kTarget) != 1 + kTrials) {
    return absl::DataLossError("busy_target gave a wrong result");
  }
  Report(job, "busy_target", system, seconds, 1);
  return team.Close();
}

absl::Status MeasureProgress(const Job& job) {
  if (job.one_node) return absl::OkStatus();  // Shared memory needs no help from the target.
  GARRAY_RETURN_IF_ERROR(MeasureBusyTarget(job, "garray", {.progress_thread = true}));
  return MeasureBusyTarget(job, "garray_no_progress_thread", {});
}

}  // namespace
}  // namespace garray::bench

int main(int argc, char** argv) {
  return garray::bench::RunGroup(argc, argv, garray::bench::MeasureProgress, MPI_THREAD_SERIALIZED);
}

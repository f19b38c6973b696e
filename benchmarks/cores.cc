#include "benchmarks/cores.h"

#include <mpi.h>
#include <sched.h>

#include <fstream>
#include <set>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace garray::bench {
namespace {

// Names the physical core of `cpu` by its first hardware thread.
int CoreOf(int cpu) {
  std::ifstream siblings(
      absl::StrCat("/sys/devices/system/cpu/cpu", cpu, "/topology/thread_siblings_list"));
  int first = 0;
  return siblings >> first ? first : cpu;
}

// Returns the core that this thread is now pinned to, or -1 if it may use none but `taken`.
int PinToFreeCore(const std::set<int>& taken) {
  cpu_set_t cpus;
  if (sched_getaffinity(0, sizeof(cpus), &cpus) != 0) return -1;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (!CPU_ISSET(cpu, &cpus) || taken.contains(CoreOf(cpu))) continue;
    CPU_ZERO(&cpus);
    CPU_SET(cpu, &cpus);
    return sched_setaffinity(0, sizeof(cpus), &cpus) == 0 ? CoreOf(cpu) : -1;
  }
  return -1;
}

}  // namespace

absl::Status PinToDistinctCores(MPI_Comm comm) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  std::set<int> taken;
  for (int chooser = 0; chooser < ranks; ++chooser) {
    int core = chooser == rank ? PinToFreeCore(taken) : -1;
    MPI_Bcast(&core, 1, MPI_INT, chooser, comm);
    if (core < 0) {
      return absl::FailedPreconditionError(
          absl::StrCat("rank ", chooser, " has no core of its own: the run needs ", ranks));
    }
    taken.insert(core);
  }
  return absl::OkStatus();
}

}  // namespace garray::bench

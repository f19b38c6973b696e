#ifndef GARRAY_TEAM_TEAM_OPTIONS_H_
#define GARRAY_TEAM_TEAM_OPTIONS_H_

#include <cstdint>

namespace garray {

// How one-sided calls travel between nodes. docs/transports.md compares the two.
enum class Transport : int {  // NOLINT(performance-enum-size): it holds any value of the C API.
  // GARRAY_TRANSPORT if that is set. Else kRma wherever MPI can make a window, and else kServed.
  kAuto,
  // MPI's one-sided calls. They also complete while the owner waits in an MPI call of its own.
  kRma,
  // Requests that the owner answers, in one round trip: whenever it is in a garray call, and under
  // MPI_THREAD_MULTIPLE, which garray::Run then asks for, at any time.
  kServed,
};

// The same on every rank. A sub-team inherits its parent's.
struct TeamOptions {
  // If positive, splits each host into pretend nodes of this many ranks, which reach one another
  // through MPI alone: 1 turns shared memory off. If 0, GARRAY_RANKS_PER_NODE applies, if set.
  int ranks_per_node = 0;

  // Lets any number of threads make one-sided calls at once. Collectives still come from one thread
  // at a time. MPI must provide MPI_THREAD_SERIALIZED, which garray::Run asks for.
  bool threads = false;

  // Runs a thread that serves other nodes' operations while this rank computes. It has the same
  // need of MPI, and the program's own MPI calls must then hold an MpiLock.
  bool progress_thread = false;

  // The most memory that a batch, an exchange or the served transport takes for buffers on one
  // rank. It is at least 64 KiB, and at least 1 KiB for each rank of the team, or beyond 128 ranks
  // for each node and each rank of the largest. The served transport may take 8 KiB for each rank
  // that it exchanges requests with, even if that is more.
  int64_t buffer_bytes = int64_t{64} << 20;

  // Checked mode, in which a sync returns Aborted for the races before it, and the traffic report.
  // GARRAY_CHECK=1 and GARRAY_STATS=1, on any rank, turn them on too. See docs/debugging.md.
  bool check = false;
  bool stats = false;

  Transport transport = Transport::kAuto;
};

}  // namespace garray

#endif  // GARRAY_TEAM_TEAM_OPTIONS_H_

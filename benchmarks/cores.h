#ifndef GARRAY_BENCHMARKS_CORES_H_
#define GARRAY_BENCHMARKS_CORES_H_

#include <mpi.h>

#include "absl/status/status.h"

namespace garray::bench {

// Collective over ranks on one machine. Pins each to a physical core of its own, which mpirun
// cannot do for hosts that share the machine. Returns FailedPrecondition if there are too few.
absl::Status PinToDistinctCores(MPI_Comm comm);

}  // namespace garray::bench

#endif  // GARRAY_BENCHMARKS_CORES_H_

// The limits that a process runs under: on file size, file descriptors and memory.
//
// HDF5 and MPI do not survive reaching one: they crash, or leave the ranks in different calls. So
// each rank checks first, and the ranks agree on the answer. None of these is collective, and all
// fail with ResourceExhausted.

#ifndef GARRAY_IO_INTERNAL_PROCESS_LIMITS_H_
#define GARRAY_IO_INTERNAL_PROCESS_LIMITS_H_

#include <cstdint>

#include "absl/status/status.h"
#include "garray/team/team.h"

namespace garray::internal {

// Whether this rank may write a file of `bytes`. Past its limit it would die of SIGXFSZ.
absl::Status CheckFileSizeLimit(const Team& team, int64_t bytes);

// Whether this rank can open `count` more files.
absl::Status CheckSpareDescriptors(const Team& team, int count);

// Whether this rank can allocate what HDF5, MPI and a few portions need.
absl::Status CheckSpareMemory(const Team& team);

}  // namespace garray::internal

#endif  // GARRAY_IO_INTERNAL_PROCESS_LIMITS_H_

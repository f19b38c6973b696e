// An array to and from a dataset, a portion at a time. Each rank takes one range of the file,
// whatever the distribution, and reaches the elements with one-sided transfers.

#ifndef GARRAY_IO_INTERNAL_ARRAY_IO_H_
#define GARRAY_IO_INTERNAL_ARRAY_IO_H_

#include <hdf5.h>

#include <string>

#include "absl/status/status.h"
#include "garray/array/internal/array_core.h"
#include "garray/io/internal/hdf5.h"

namespace garray::internal {

// Collective. Writes a synced array as a new dataset of `parent`.
absl::Status WriteArray(const ArrayCore& array, const std::string& name, hid_t parent);
// Collective, on a synced array of the dataset's shape and type.
absl::Status ReadArray(const Dataset& dataset, const ArrayCore& array);

}  // namespace garray::internal

#endif  // GARRAY_IO_INTERNAL_ARRAY_IO_H_

// Finding out what a file holds.
#ifndef GARRAY_IO_INTERNAL_LISTING_H_
#define GARRAY_IO_INTERNAL_LISTING_H_

#include <hdf5.h>

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "garray/io/checkpoint_entry.h"

namespace garray::internal {

// The type and the shape of the array `name`, or why garray cannot load it as one.
absl::StatusOr<CheckpointEntry> DescribeArray(hid_t file, const std::string& name);

// The body of CheckpointReader::List.
absl::StatusOr<std::vector<CheckpointEntry>> ListFile(hid_t file);

}  // namespace garray::internal

#endif  // GARRAY_IO_INTERNAL_LISTING_H_

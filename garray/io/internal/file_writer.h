
#ifndef GARRAY_IO_INTERNAL_FILE_WRITER_H_
#define GARRAY_IO_INTERNAL_FILE_WRITER_H_

#include <string>

#include "absl/status/status.h"
#include "garray/io/internal/contents.h"
#include "garray/team/team.h"

namespace garray::internal {

// The body of SaveCheckpoint.
absl::Status SaveFile(const Team& team, const std::string& path, const Contents& contents);

}  // namespace garray::internal

#endif  // GARRAY_IO_INTERNAL_FILE_WRITER_H_

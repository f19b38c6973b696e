// The library's log, on standard error and tagged with the rank. GARRAY_LOG_LEVEL sets its level.
#ifndef GARRAY_BASE_INTERNAL_LOG_H_
#define GARRAY_BASE_INTERNAL_LOG_H_

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace garray::internal {

// Tags later messages with `rank`, and reads the level. Returns InvalidArgument for an unknown one.
absl::Status StartLog(int rank);

// Gives spdlog's default logger, which belongs to the program, the same tag.
void TagDefaultLogger(int rank);

void LogDebug(absl::string_view message);
void LogWarning(absl::string_view message);

// Prints why the job fails, whatever the level.
void PrintFailure(absl::string_view message);

// Reports a bug in the calling program and ends this process, which makes mpirun end the job.
[[noreturn, gnu::cold]] void Fatal(absl::string_view message);
inline void FatalIfError(const absl::Status& status) {
  if (!status.ok()) Fatal(status.message());
}

}  // namespace garray::internal

#endif  // GARRAY_BASE_INTERNAL_LOG_H_

#include "garray/io/internal/process_limits.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "garray/base/internal/memory.h"
#include "garray/team/team.h"

namespace garray::internal {

absl::Status CheckFileSizeLimit(const Team& team, int64_t bytes) {
  if (bytes <= FileSizeLimit()) return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrCat(
      "it takes up to ", FormatBytes(bytes), ", but rank ", team.rank(),
      " has a file size limit of ", FormatBytes(FileSizeLimit()), ": raise `ulimit -f`"));
}

absl::Status CheckSpareDescriptors(const Team& team, int count) {
  std::vector<int> opened;
  int error = 0;
  while (std::ssize(opened) < count && error == 0) {
    if (const int descriptor = open("/", O_PATH | O_CLOEXEC); descriptor >= 0) {
      opened.push_back(descriptor);
    } else {
      error = errno;
    }
  }
  for (const int descriptor : opened) close(descriptor);
  if (error != EMFILE && error != ENFILE) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      absl::StrCat("rank ", team.rank(), " is out of file descriptors, with ", opened.size(),
                   " free and ", count, " needed: close some files, or raise ",
                   error == EMFILE ? "`ulimit -n`" : "fs.file-max"));
}

absl::Status CheckSpareMemory(const Team& team) {
  constexpr int64_t kSpareBytes = 16 << 20;
  // Pages that are never touched count against the limits, and cost no RAM.
  void* spare =
      mmap(nullptr, kSpareBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (spare == MAP_FAILED) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "rank ", team.rank(), " is out of memory, and cannot allocate ", FormatBytes(kSpareBytes),
        " for buffers: free some, or raise `ulimit -v` or `ulimit -d`"));
  }
  munmap(spare, kSpareBytes);
  return absl::OkStatus();
}

}  // namespace garray::internal

#include "garray/io/internal/staged_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "garray/base/internal/memory.h"
#include "garray/base/status_macros.h"
#include "garray/io/internal/process_limits.h"
#include "garray/team/team.h"

namespace garray::internal {
namespace {

namespace fs = std::filesystem;

absl::Status SystemError(const char* action) { return absl::ErrnoToStatus(errno, action); }

// Follows a link even if what it names does not exist yet.
fs::path FollowLinks(fs::path path) {
  std::error_code error;
  for (int hops = 0; hops < 40 && fs::is_symlink(path, error); ++hops) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return fs::absolute(path, error);
}

}  // namespace

StagedFile::~StagedFile() {
  if (owned_) unlink(path_.c_str());
  if (file_ >= 0) close(file_);
  if (folder_ >= 0) close(folder_);
}

// Parallel HDF5 does not recover from a write that fails. Some file systems can only be asked.
absl::Status StagedFile::SetAside(int64_t bytes) const {
  int error = fallocate(file_, FALLOC_FL_KEEP_SIZE, 0, bytes) == 0 ? 0 : errno;
  if (struct statvfs space = {}; error == EOPNOTSUPP) {
    const bool known = fstatvfs(file_, &space) == 0 && space.f_blocks > 0;
    error = known && std::cmp_less(space.f_bavail * space.f_frsize, bytes) ? ENOSPC : 0;
  }
  if (error == 0) return absl::OkStatus();
  return absl::ErrnoToStatus(error,
                             "cannot set aside " + FormatBytes(bytes) + " beside any earlier file");
}

absl::Status StagedFile::CreateOnFirstRank(const std::string& target, int64_t bytes) {
  if (target.empty() || target.find('\0') != std::string::npos) {
    return absl::InvalidArgumentError("that is no file name");
  }
  target_ = FollowLinks(target);
  struct stat earlier = {};
  const bool replaces = lstat(target_.c_str(), &earlier) == 0;
  if (replaces && !S_ISREG(earlier.st_mode)) {
    return absl::FailedPreconditionError("it exists, and is not a regular file");
  }
  if (replaces && access(target_.c_str(), W_OK) != 0) {
    return SystemError("cannot replace it");
  }
  GARRAY_RETURN_IF_ERROR(lock_.Acquire(target_));
  GARRAY_ASSIGN_OR_RETURN(path_, lock_.NewPartialPath());
  file_ = open(path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file_ < 0) return SystemError("cannot create a file in its folder");
  owned_ = true;
  if (replaces) {
    // Where the group cannot be kept, this user's own gets no rights.
    const bool same_group = fchown(file_, -1, earlier.st_gid) == 0;
    fchmod(file_, (earlier.st_mode & (same_group ? 0777 : 0707)) | S_IRUSR | S_IWUSR);
  }
  return SetAside(bytes);
}

absl::Status StagedFile::Create(const std::string& target, int64_t bytes) {
  constexpr int kDescriptors = 8;  // Three here, and those that MPI opens.
  absl::Status allowed = CheckFileSizeLimit(team_, bytes);
  allowed.Update(CheckSpareDescriptors(team_, kDescriptors));
  GARRAY_RETURN_IF_ERROR(team_.Agree(allowed));
  const bool first = team_.rank() == 0;
  GARRAY_RETURN_IF_ERROR(team_.Agree(first ? CreateOnFirstRank(target, bytes) : absl::OkStatus()));
  GARRAY_ASSIGN_OR_RETURN(const std::vector<char> path, team_.AllGather(path_));
  path_.assign(path.begin(), path.end());
  folder_ = open(fs::path(path_).parent_path().c_str(), O_RDONLY | O_CLOEXEC);
  if (!first) file_ = open(path_.c_str(), O_RDWR | O_CLOEXEC);
  if (file_ >= 0) return team_.Agree(absl::OkStatus());
  const int error = errno;
  return team_.Agree(
      absl::ErrnoToStatus(error, absl::StrCat("all ranks need the same file system, but rank ",
                                              team_.rank(), " cannot open ", path_)));
}

// Open MPI 4 overflows a buffer of 256 bytes with a file's name (sharedfp_lockedfile.c), and MPICH
// takes what precedes a colon for the kind of file system.
std::string StagedFile::PathForMpi() const {
  if (path_.size() < 200 && !absl::StrContains(path_, ':')) return path_;
  return absl::StrCat("/proc/self/fd/", folder_, "/", fs::path(path_).filename().string());
}

absl::Status StagedFile::Rename() {
  // Where there are no locks, another job takes this file for a killed save's.
  struct stat opened = {};
  struct stat named = {};
  if (fstat(file_, &opened) != 0 || stat(path_.c_str(), &named) != 0 ||
      named.st_ino != opened.st_ino) {
    return absl::UnavailableError(
        absl::StrCat(path_, " was removed during the save, perhaps by another job saving to it"));
  }
  if (std::rename(path_.c_str(), target_.c_str()) != 0) {
    return SystemError("cannot put the new file in its place");
  }
  owned_ = false;
  // The rename has happened, so a folder that cannot be synced is no reason to report failure.
  fsync(folder_);
  return absl::OkStatus();
}

absl::Status StagedFile::Commit() {
  // Truncating gives back the room that was not needed.
  struct stat written = {};
  const bool trimmed =
      !owned_ || (fstat(file_, &written) == 0 && ftruncate(file_, written.st_size) == 0);
  GARRAY_RETURN_IF_ERROR(team_.Agree(
      trimmed && fsync(file_) == 0 ? absl::OkStatus() : SystemError("cannot write it to disk")));
  return team_.Agree(owned_ ? Rename() : absl::OkStatus());
}

}  // namespace garray::internal

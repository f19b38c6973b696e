#ifndef GARRAY_IO_INTERNAL_SAVE_LOCK_H_
#define GARRAY_IO_INTERNAL_SAVE_LOCK_H_

#include <filesystem>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace garray::internal {

// One job's right to save to a path, and the names of the files that it makes beside that path:
//
//   run.h5.garray-HASH.lock            Locked during the save.
//   run.h5.garray-HASH-RANDOM.partial  The new contents.
//
// HASH, of the target's name, keeps these apart from any name that a user would choose. A lock file
// that nobody has locked shows that a save was killed. One rank holds the lock for the whole job.
class SaveLock {
 public:
  SaveLock() = default;
  SaveLock(const SaveLock&) = delete;
  SaveLock& operator=(const SaveLock&) = delete;
  ~SaveLock();

  // Takes the lock of `target`, an absolute path, and removes what killed saves left. Returns
  // Unavailable if another job holds it. On a file system without locks it is always granted.
  absl::Status Acquire(const std::filesystem::path& target);

  // After Acquire: a path for the new contents, which no save has used before.
  absl::StatusOr<std::string> NewPartialPath() const;

 private:
  std::string LockPath() const { return folder_ / (prefix_ + ".lock"); }
  // Returns whether it read the whole folder.
  bool RemoveLeftovers() const;

  std::filesystem::path folder_;
  std::string prefix_;  // Such as run.h5.garray-HASH.
  int lock_ = -1;
  bool remove_lock_file_ = false;
};

}  // namespace garray::internal

#endif  // GARRAY_IO_INTERNAL_SAVE_LOCK_H_

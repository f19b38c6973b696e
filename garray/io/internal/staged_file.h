
#ifndef GARRAY_IO_INTERNAL_STAGED_FILE_H_
#define GARRAY_IO_INTERNAL_STAGED_FILE_H_

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "garray/io/internal/save_lock.h"
#include "garray/team/team.h"

namespace garray::internal {

// A file that is written beside its target, and takes its place by a rename. Destroying it
// uncommitted removes it.
class StagedFile {
 public:
  explicit StagedFile(const Team& team) : team_(team) {}
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  // Collective. Makes it empty, with room on the disk for `bytes`, which every rank may write.
  absl::Status Create(const std::string& target, int64_t bytes);
  // A name for it that MPI takes.
  std::string PathForMpi() const;

  // Collective, once all have closed their other handles of it.
  absl::Status Commit();

 private:
  absl::Status CreateOnFirstRank(const std::string& target, int64_t bytes);
  absl::Status SetAside(int64_t bytes) const;
  absl::Status Rename();

  const Team& team_;
  std::string target_;  // With symbolic links followed.
  std::string path_;
  SaveLock lock_;  // Held by the first rank.
  int file_ = -1;
  int folder_ = -1;
  bool owned_ = false;  // Whether this rank is to remove it.
};

}  // namespace garray::internal

#endif  // GARRAY_IO_INTERNAL_STAGED_FILE_H_

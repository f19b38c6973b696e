#ifndef GARRAY_RMA_SEGMENT_H_
#define GARRAY_RMA_SEGMENT_H_

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/status/status.h"

namespace garray::internal {

// Zeroed memory that the ranks of one node map together. Open MPI's own shared windows hang, and
// MPICH's raise SIGBUS, when the file system is too small; this reports it.
class Segment {
 public:
  Segment() = default;
  Segment(const Segment&) = delete;
  Segment& operator=(const Segment&) = delete;
  ~Segment() { Unmap(); }

  // Returns ResourceExhausted if this host lacks the RAM for `ram_bytes`, or the shared memory for
  // the `shared_bytes` among them.
  static absl::Status CheckRoom(int64_t ram_bytes, int64_t shared_bytes);

  // Maps `bytes` without backing them yet. Processes that pass the same `name` share them; with an
  // empty one they are private.
  absl::Status Map(const std::string& name, int64_t bytes);

  // Removes the name, once all have mapped it. From then on the memory ends with its last user,
  // however that process ends.
  void Unlink();

  // Backs bytes [begin, end) with pages near this core, so that touching them cannot fail.
  absl::Status Populate(int64_t begin, int64_t end);

  // Gives back the file descriptor. No Populate follows.
  void CloseFile();

  void Unmap();

  std::byte* data() const { return data_; }

 private:
  std::byte* data_ = nullptr;
  int64_t bytes_ = 0;
  std::string name_;
  int file_ = -1;
};

}  // namespace garray::internal

#endif  // GARRAY_RMA_SEGMENT_H_

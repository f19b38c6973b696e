#ifndef GARRAY_TEAM_INTERNAL_SEGMENT_H_
#define GARRAY_TEAM_INTERNAL_SEGMENT_H_

#include <cstddef>
#include <cstdint>
#include <memory>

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
  // The same if `ulimit -v` leaves this process less than `bytes` of addresses.
  static absl::Status CheckAddressRoom(int64_t bytes);

  // Where other processes of the node find a segment's file.
  struct Address {
    int64_t process = -1;
    int64_t file = -1;
    uint64_t inode = 0;
  };

  // Map `bytes` without backing them yet: for this process alone, or as a new file that others
  // attach to. The file never has a name, so it ends with its last user, however that process ends.
  absl::Status MapPrivate(int64_t bytes) { return Map(bytes); }
  absl::Status MapShared(int64_t bytes, Address& address);
  absl::Status Attach(int64_t bytes, const Address& address);

  // Maps `bytes` from `offset`, a multiple of kPartAlignment, of the file that `whole` keeps open,
  // and lengthens that if need be. If `whole` is private, so is this.
  static constexpr int64_t kPartAlignment = int64_t{2} << 20;
  absl::Status MapPart(const Segment& whole, int64_t offset, int64_t bytes);
  // Gives back the pages, for all who map them. They read as zeros afterwards.
  void Discard() const;

  // Backs bytes [begin, end) with pages near this core, so that touching them cannot fail.
  absl::Status Populate(int64_t begin, int64_t end);
  // The same where the ranks' ranges cover the segment. A huge page is left to the rank in whose
  // range it begins, since small pages in its way would have to be made and then copied.
  absl::Status PopulateShare(int64_t begin, int64_t end);

  // `bytes` as whole huge pages, if that adds at most a quarter. Making one is several times faster
  // than making its small pages.
  static int64_t RoundToHugePages(int64_t bytes);

  // Gives back the file descriptor, once all have attached. No Populate follows.
  void CloseFile();

  void Unmap();

  std::byte* data() const { return data_.get(); }
  // Unmap leaves the memory in place as long as this lives.
  std::shared_ptr<const void> Keep() const { return data_; }

 private:
  absl::Status Map(int64_t bytes);

  std::shared_ptr<std::byte> data_;
  int64_t bytes_ = 0;
  bool shared_ = false;

  int file_ = -1;
  int64_t offset_ = 0;  // In the file.
};

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_SEGMENT_H_

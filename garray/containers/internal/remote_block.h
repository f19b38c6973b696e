#ifndef GARRAY_CONTAINERS_INTERNAL_REMOTE_BLOCK_H_
#define GARRAY_CONTAINERS_INTERNAL_REMOTE_BLOCK_H_

#include <cstdint>
#include <vector>

#include "garray/containers/internal/field.h"
#include "garray/rma/internal/window.h"

namespace garray::internal {

// A block (see block.h) on another node, whose OwnerLock the caller holds. It keeps what it has
// read, and its destructor completes what it has written.
class RemoteBlock {
 public:
  RemoteBlock(Window& window, int rank) : window_(window), rank_(rank) {}
  RemoteBlock(const RemoteBlock&) = delete;
  RemoteBlock& operator=(const RemoteBlock&) = delete;
  ~RemoteBlock() { Flush(); }

  // Starts to read words that will be wanted, so that several reads share one round trip.
  void Preload(int64_t at, int64_t count);

  const uint64_t* Words(int64_t at, int64_t count);
  void Write(int64_t at, Field field);
  static constexpr bool Valid() { return true; }

 private:
  struct Stretch {
    int64_t end() const { return at + std::ssize(words); }

    int64_t at;
    std::vector<uint64_t> words;
  };

  // MPI does not order a put with another access to the same words.
  void FlushWritesTo(int64_t at, int64_t count);
  void Flush();

  Window& window_;
  int rank_;
  bool reading_ = false;
  std::vector<Stretch> read_;
  std::vector<Stretch> writing_;
};

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_REMOTE_BLOCK_H_

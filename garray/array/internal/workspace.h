#ifndef GARRAY_ARRAY_INTERNAL_WORKSPACE_H_
#define GARRAY_ARRAY_INTERNAL_WORKSPACE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "garray/base/internal/memory.h"

namespace garray::internal {

// The working memory of a collective batch, which is not cleared. A thread keeps it from one batch
// to the next, since fresh memory costs page faults.
class Workspace {
 public:
  Workspace() : block_(std::exchange(Kept(), {})) {}
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() {
    if (block_.bytes <= kMostKeptBytes) Kept() = std::move(block_);
  }

  // Returns the starts of parts with these sizes in bytes. A word may be read or written at the end
  // of each. Throws if there is no memory.
  template <size_t kParts>
  std::array<std::byte*, kParts> Divide(std::array<int64_t, kParts> sizes) {
    int64_t total = 0;
    for (int64_t& size : sizes) {
      size = RoundUp(size + 8, kCacheLine);
      total += size;
    }
    if (total > block_.bytes) {
      block_ = {};
      block_ = {std::make_unique_for_overwrite<std::byte[]>(total), total};
    }
    std::array<std::byte*, kParts> starts = {block_.memory.get()};
    for (size_t i = 1; i < kParts; ++i) starts[i] = starts[i - 1] + sizes[i - 1];
    return starts;
  }

 private:
  struct Block {
    std::unique_ptr<std::byte[]> memory;
    int64_t bytes = 0;
  };

  static constexpr int64_t kMostKeptBytes = 16 << 20;

  static Block& Kept() {
    thread_local Block block;
    return block;
  }

  Block block_;
};

}  // namespace garray::internal

#endif  // GARRAY_ARRAY_INTERNAL_WORKSPACE_H_

#ifndef GARRAY_ARRAY_INTERNAL_PENDING_UPDATES_H_
#define GARRAY_ARRAY_INTERNAL_PENDING_UPDATES_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/array/internal/array_core.h"
#include "garray/base/internal/caller.h"
#include "garray/base/internal/log.h"
#include "garray/base/op.h"

namespace garray::internal {

// The body of UpdateBuffer and AnyUpdateBuffer: a batch that is being filled.
class PendingUpdates {
 public:
  static absl::StatusOr<std::unique_ptr<PendingUpdates>> Create(
      std::shared_ptr<const ArrayCore> array, Op op, Caller caller);

  PendingUpdates(const PendingUpdates&) = delete;
  PendingUpdates& operator=(const PendingUpdates&) = delete;
  ~PendingUpdates();

  const ArrayCore& array() const { return *array_; }

  // Adds a value of `size` bytes for a checked `index`. Returns whether a flush must follow.
  template <size_t N>
  [[gnu::always_inline]] bool Add(std::span<const int64_t, N> index, const void* value,
                                  size_t size) {
    const int64_t at = count_++;
    std::memcpy(&indices_[at * index.size()], index.data(), index.size_bytes());
    std::memcpy(&values_[at * size], value, size);
    return at + 1 == capacity_;
  }

  // Leaves it empty, even if that fails.
  absl::Status Flush();
  void FlushOrEndJob() { FatalIfError(Flush()); }

 private:
  PendingUpdates(std::shared_ptr<const ArrayCore> array, Op op, Caller caller);

  absl::Status Apply(int64_t count) const;

  std::shared_ptr<const ArrayCore> array_;
  Op op_;
  Caller caller_;
  int64_t capacity_;
  int64_t count_ = 0;
  std::unique_ptr<int64_t[]> indices_;
  std::unique_ptr<std::byte[]> values_;
};

}  // namespace garray::internal

#endif  // GARRAY_ARRAY_INTERNAL_PENDING_UPDATES_H_

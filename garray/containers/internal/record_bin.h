#ifndef GARRAY_CONTAINERS_INTERNAL_RECORD_BIN_H_
#define GARRAY_CONTAINERS_INTERNAL_RECORD_BIN_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace garray::internal {

// The packed keys or records of a list that are for one owner, and their positions in the list.
class RecordBin {
 public:
  bool empty() const { return size_ == 0; }
  int64_t count() const { return std::ssize(positions_); }
  std::span<const std::byte> bytes() const { return {memory_.get(), static_cast<size_t>(size_)}; }
  std::span<const int64_t> positions() const { return positions_; }

  [[gnu::always_inline]] bool Fits(int64_t bytes) const { return size_ + bytes <= capacity_; }
  // Room for one that Fits, which the caller fills at once.
  [[gnu::always_inline]] std::byte* Append(int64_t position, int64_t bytes) {
    positions_.push_back(position);
    return memory_.get() + std::exchange(size_, size_ + bytes);
  }

  // Empties it, and gives it room for so many bytes.
  void Reset(int64_t capacity) {
    size_ = 0;
    positions_.clear();
    if (capacity == capacity_) return;
    capacity_ = 0;
    memory_ = std::make_unique_for_overwrite<std::byte[]>(capacity);
    capacity_ = capacity;
  }

  // Keeps those for whose index `wanted` holds. `skip(at)` moves a pointer past one.
  template <class Wanted, class Skip>
  void Filter(Wanted wanted, Skip skip) {
    const std::byte* at = memory_.get();
    std::byte* end = memory_.get();
    size_t kept = 0;
    for (size_t i = 0; i < positions_.size(); ++i) {
      const std::byte* const first = at;
      skip(at);
      if (!wanted(i)) continue;
      end = first == end ? end + (at - first) : std::copy(first, at, end);
      positions_[kept++] = positions_[i];
    }
    positions_.resize(kept);
    size_ = end - memory_.get();
  }

 private:
  std::unique_ptr<std::byte[]> memory_;
  int64_t size_ = 0;
  int64_t capacity_ = 0;
  std::vector<int64_t> positions_;
};

}  // namespace garray::internal

#endif  // GARRAY_CONTAINERS_INTERNAL_RECORD_BIN_H_

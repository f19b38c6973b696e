#ifndef GARRAY_RMA_INTERNAL_STRIPE_LOCKS_H_
#define GARRAY_RMA_INTERNAL_STRIPE_LOCKS_H_

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "garray/base/internal/memory.h"

namespace garray::internal {

// The atomicity of a window, unless it uses the rma transport: spin locks, in a node's shared
// memory, over stripes of addresses. An element belongs to the stripe of its first byte. Bulk and
// single operations take the same locks, since a vector add would lose updates to a CPU atomic.
// Only a Guard holds two.
class StripeLocks {
 public:
  class alignas(kCacheLine) Lock {
   public:
    [[gnu::always_inline]] void Acquire() {
      if (std::atomic_ref(held_).exchange(1, std::memory_order_acquire) != 0) [[unlikely]]
        Wait();
    }
    [[gnu::always_inline]] void Release() {
      std::atomic_ref(held_).store(0, std::memory_order_release);
    }

   private:
    [[gnu::cold]] void Wait();

    uint32_t held_;
  };

  // Holds the locks of the elements from `first` to `last`, which it takes in ascending order. If
  // the two differ, the locks are Unshared.
  class [[nodiscard]] Guard {
   public:
    Guard(const StripeLocks& locks, const void* first, const void* last)
        : first_(&locks.For(first)), last_(&locks.For(last)) {
      for (Lock* lock = first_; lock <= last_; ++lock) lock->Acquire();
    }
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;
    ~Guard() {
      for (Lock* lock = first_; lock <= last_; ++lock) lock->Release();
    }

   private:
    Lock* first_;
    Lock* last_;
  };

  StripeLocks() = default;
  // Locks for `bytes` shared by `ranks`: a power of two of them, under 1.6% of `bytes`.
  // Stripes far apart share a lock, which keeps the table in cache.
  StripeLocks(int64_t bytes, int ranks)
      : mask_(std::bit_floor(static_cast<uint64_t>(
                  std::clamp<int64_t>(bytes >> kLeastShift, 1, int64_t{kLocksPerRank} * ranks))) -
              1),
        shift_(std::clamp(static_cast<int>(std::bit_width(bytes / (mask_ + 1))) - 1, kLeastShift,
                          kMostShift)) {}

  // The same with stripes so long that none share a lock. A rank's block then has a few locks of
  // its own, which a list of updates can take all at once.
  static StripeLocks Unshared(int64_t bytes, int ranks) {
    StripeLocks locks(bytes, ranks);
    locks.shift_ =
        std::max(kLeastShift, static_cast<int>(std::bit_width(bytes / (locks.mask_ + 1))));
    return locks;
  }

  int64_t count() const { return static_cast<int64_t>(mask_) + 1; }
  int64_t table_bytes() const { return count() * kCacheLine; }

  // Places the locks at `table`, which is zeroed, and the first stripe at `data`.
  void Attach(std::byte* table, const std::byte* data) {
    table_ = reinterpret_cast<Lock*>(table);
    data_ = data;
  }

  [[gnu::always_inline]] int64_t IndexOf(const void* element) const {
    return static_cast<int64_t>((Offset(element) >> shift_) & mask_);
  }
  [[gnu::always_inline]] Lock& operator[](int64_t index) const { return table_[index]; }
  [[gnu::always_inline]] Lock& For(const void* element) const { return table_[IndexOf(element)]; }

  int64_t BytesLeftInStripe(const void* element) const {
    const uint64_t stripe = uint64_t{1} << shift_;
    return static_cast<int64_t>(stripe - (Offset(element) & (stripe - 1)));
  }

 private:
  static constexpr int kLeastShift = 12;  // 4 KiB.
  static constexpr int kMostShift = 16;   // 64 KiB.
  static constexpr int kLocksPerRank = 32;

  uint64_t Offset(const void* element) const {
    return static_cast<uint64_t>(static_cast<const std::byte*>(element) - data_);
  }

  Lock* table_ = nullptr;
  const std::byte* data_ = nullptr;
  uint64_t mask_ = 0;
  int shift_ = kLeastShift;
};

}  // namespace garray::internal

#endif  // GARRAY_RMA_INTERNAL_STRIPE_LOCKS_H_

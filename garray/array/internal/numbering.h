#ifndef GARRAY_ARRAY_INTERNAL_NUMBERING_H_
#define GARRAY_ARRAY_INTERNAL_NUMBERING_H_

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace garray::internal {

// Numbers distinct keys from 0, in the order in which they first come. Unlike Abseil's hash tables,
// it can still be destroyed after it has run out of memory.
class Numbering {
 public:
  void Reserve(size_t count) {
    if (2 * count <= table_.size()) return;
    table_ = std::vector<uint32_t>(std::bit_ceil(std::max<size_t>(2 * count, 8)), kNone);
    for (uint32_t number = 0; number < keys_.size(); ++number) Find(keys_[number]) = number;
  }

  // Returns the number of `key`, and whether it is new.
  std::pair<size_t, bool> Add(int64_t key) {
    Reserve(keys_.size() + 1);
    uint32_t& number = Find(key);
    if (number != kNone) return {number, false};
    keys_.push_back(key);
    number = static_cast<uint32_t>(keys_.size() - 1);
    return {number, true};
  }

  // By number.
  const std::vector<int64_t>& keys() const { return keys_; }

 private:
  static constexpr uint32_t kNone = ~uint32_t{0};

  // The entry that has the number of `key`, or the empty one where it belongs.
  uint32_t& Find(int64_t key) {
    constexpr uint64_t kOdd = 0x9e3779b97f4a7c15;
    const uint64_t mixed = static_cast<uint64_t>(key) * kOdd;
    const size_t mask = table_.size() - 1;
    size_t at = ((mixed ^ (mixed >> 32)) * kOdd) >> std::countl_zero(uint64_t{mask});
    while (table_[at] != kNone && keys_[table_[at]] != key) at = (at + 1) & mask;
    return table_[at];
  }

  std::vector<uint32_t> table_;  // At most half full.
  std::vector<int64_t> keys_;
};

}  // namespace garray::internal

#endif  // GARRAY_ARRAY_INTERNAL_NUMBERING_H_

#ifndef GARRAY_ALGORITHMS_INTERNAL_RADIX_SORT_H_
#define GARRAY_ALGORITHMS_INTERNAL_RADIX_SORT_H_

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "garray/base/internal/element.h"

namespace garray::internal {

// An unsigned number that is ordered as `key` is, with NaN last.
template <class K>
  requires Integer<K> || Real<K>
uint64_t OrderedBits(K key) {
  constexpr uint64_t kSign = uint64_t{1} << 63;
  if constexpr (Real<K>) {
    const auto bits = std::bit_cast<uint64_t>(static_cast<double>(key));
    return std::isnan(key) ? ~uint64_t{0} : bits ^ ((bits & kSign) != 0 ? ~uint64_t{0} : kSign);
  } else {
    return static_cast<uint64_t>(key) ^ (std::is_signed_v<K> ? kSign : 0);
  }
}

// Sorts by `bits(record)`, most significant digit first, with a fixed buffer. Each digit is taken
// from the range that the records at hand span, so equal and clustered keys cost few passes.
template <class Record, class Bits>
class RadixSorter {
 public:
  explicit RadixSorter(Bits bits) : bits_(bits) {}

  void Sort(std::span<Record> records) {
    if (records.size() <= kFew) return InsertionSort(records);
    uint64_t least = bits_(records[0]);
    uint64_t most = least;
    uint64_t previous = least;
    bool sorted = true;
    for (const Record& record : records) {
      const uint64_t key = bits_(record);
      least = std::min(least, key);
      most = std::max(most, key);
      sorted &= std::exchange(previous, key) <= key;
    }
    if (sorted) return;
    const bool cached = records.size() <= kBuffered;
    const int width = cached ? std::min(static_cast<int>(std::bit_width(records.size())), 15) : 9;
    const int shift = std::max(static_cast<int>(std::bit_width(most - least)) - width, 0);
    const auto digit = [least, shift, bits = bits_](const Record& record) {
      return static_cast<size_t>((bits(record) - least) >> shift);
    };
    const size_t digits = ((most - least) >> shift) + 1;
    cached ? SortThroughBuffer(records, digits, digit) : SortInPlace(records, digits, digit);
  }

 private:
  static constexpr size_t kFew = 24;
  static constexpr size_t kBuffered = std::min<size_t>((256 << 10) / sizeof(Record), 65535);

  void InsertionSort(std::span<Record> records) const {
    for (size_t i = 1; i < records.size(); ++i) {
      const Record record = records[i];
      size_t j = i;
      for (; j > 0 && bits_(record) < bits_(records[j - 1]); --j) records[j] = records[j - 1];
      records[j] = record;
    }
  }

  // With about a digit for each record, few are then out of order, and none is far from its place.
  template <class Digit>
  void SortThroughBuffer(std::span<Record> records, size_t digits, Digit digit) {
    buffer_.assign(records.begin(), records.end());
    std::vector<uint16_t> ends(digits);
    for (const Record& record : buffer_) ++ends[digit(record)];
    const bool crowded = std::ranges::max(ends) > kFew;
    std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), uint16_t{0});
    for (const Record& record : buffer_) records[ends[digit(record)]++] = record;
    for (size_t d = 0, start = 0; crowded && d < digits; start = ends[d++]) {
      if (ends[d] - start > kFew) Sort(records.subspan(start, ends[d] - start));
    }
    InsertionSort(records);
  }

  // Sweeps over the unplaced records, and swaps each into its digit's range. Unlike following one
  // cycle, the swaps of a sweep do not wait for one another.
  template <class Digit>
  void SortInPlace(std::span<Record> records, size_t digits, Digit digit) {
    std::vector<size_t> ends(digits);
    std::vector<size_t> next(digits);
    for (const Record& record : records) ++ends[digit(record)];
    std::exclusive_scan(ends.begin(), ends.end(), next.begin(), size_t{0});
    std::inclusive_scan(ends.begin(), ends.end(), ends.begin());
    while (next != ends) {
      for (size_t d = 0; d < digits; ++d) {
        for (size_t i = next[d], end = ends[d]; i < end; ++i) {
          Record* place = &records[next[digit(records[i])]++];
          __builtin_prefetch(reinterpret_cast<const char*>(place) + 128);
          std::swap(records[i], *place);
        }
      }
    }
    for (size_t d = 0, start = 0; d < digits; start = ends[d++])
      Sort(records.subspan(start, ends[d] - start));
  }

  Bits bits_;
  std::vector<Record> buffer_;
};

}  // namespace garray::internal

#endif  // GARRAY_ALGORITHMS_INTERNAL_RADIX_SORT_H_

#ifndef GARRAY_ALGORITHMS_INTERNAL_QUICK_SORT_H_
#define GARRAY_ALGORITHMS_INTERNAL_QUICK_SORT_H_

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace garray::internal {

// Sorts by `less(record, record)`. Whatever that returns, it stays inside the records, loses none,
// and ends within O(n log n) comparisons; std::sort relies on the order to stop its scans.
//
// Equal keys are set aside as in Peters, "Pattern-defeating quicksort", 2021.
template <class Record, class Less>
class QuickSorter {
 public:
  explicit QuickSorter(Less less) : less_(less) {}

  void Sort(std::span<Record> records) {
    if (std::is_sorted(records.begin(), records.end(), less_)) return;
    if (std::is_sorted(records.rbegin(), records.rend(), less_)) {
      return std::reverse(records.begin(), records.end());
    }
    Sort(records, nullptr, 2 * static_cast<int>(std::bit_width(records.size())));
  }

 private:
  static constexpr size_t kFew = 12;
  static constexpr size_t kBlock = 64;

  // No record is less than `floor`, if there is one.
  void Sort(std::span<Record> records, const Record* floor, int splits_left) {
    while (records.size() > kFew) {
      if (splits_left-- == 0) {
        std::make_heap(records.begin(), records.end(), less_);
        return std::sort_heap(records.begin(), records.end(), less_);
      }
      std::swap(records[0], *ChoosePivot(records));
      const Record pivot = records[0];
      const std::span<Record> rest = records.subspan(1);
      if (floor != nullptr && !less_(*floor, pivot)) {
        records = rest.subspan(Partition(rest, [&](const Record& r) { return !less_(pivot, r); }));
        continue;
      }
      const size_t below = Partition(rest, [&](const Record& r) { return less_(r, pivot); });
      std::swap(records[0], records[below]);
      Sort(records.first(below), floor, splits_left);
      floor = &records[below];
      records = records.subspan(below + 1);
    }
    InsertionSort(records);
  }

  // The median of three records, or of the medians of three times three.
  Record* ChoosePivot(std::span<Record> records) {
    const size_t quarter = records.size() / 4;
    const auto around = [&](size_t at) {
      const size_t step = quarter / 3;
      return step < 6 ? &records[at]
                      : Median(&records[at - step], &records[at], &records[at + step]);
    };
    return Median(around(quarter), around(2 * quarter), around(3 * quarter));
  }

  Record* Median(Record* a, Record* b, Record* c) {
    if (less_(*b, *a)) std::swap(a, b);
    if (!less_(*c, *b)) return b;
    return less_(*c, *a) ? a : c;
  }

  // Moves the records for which `goes_first` holds to the front, and returns their number. It lists
  // the misplaced ones of a block at each end with no branch on a key, and then swaps them
  // (Edelkamp and Weiss, "BlockQuicksort", 2016).
  template <class Predicate>
  static size_t Partition(std::span<Record> records, Predicate goes_first) {
    struct Block {
      size_t size = 0;
      size_t next = 0;  // Among the misplaced.
      size_t end = 0;
      std::array<uint8_t, kBlock> misplaced;  // By distance from the outer end.
    };
    const auto scan = [](Block& block, size_t size, auto is_misplaced) {
      size_t count = 0;
      for (size_t i = 0; i < size; ++i) {
        block.misplaced[count] = static_cast<uint8_t>(i);
        count += is_misplaced(i) ? 1 : 0;
      }
      block.size = size;
      block.next = 0;
      block.end = count;
    };
    // The records outside [low, high) are in place.
    Record* low = records.data();
    Record* high = low + records.size();
    Block front;
    Block back;
    while (const size_t unseen = high - low - front.size - back.size) {
      if (front.size == 0) {
        scan(front, std::min(kBlock, back.size == 0 ? unseen / 2 : unseen),
             [&](size_t i) { return !goes_first(low[i]); });
      }
      if (back.size == 0) {
        scan(back, std::min(kBlock, high - low - front.size),
             [&](size_t i) { return goes_first(*(high - 1 - i)); });
      }
      const size_t pairs = std::min(front.end - front.next, back.end - back.next);
      for (size_t i = 0; i < pairs; ++i) {
        std::swap(low[front.misplaced[front.next + i]],
                  *(high - 1 - back.misplaced[back.next + i]));
      }
      front.next += pairs;
      back.next += pairs;
      if (front.next == front.end) low += std::exchange(front.size, 0);
      if (back.next == back.end) high -= std::exchange(back.size, 0);
    }
    // One block at most is left. Its misplaced records go to its inner end.
    if (front.size > 0) {
      while (front.end > front.next) std::swap(low[front.misplaced[--front.end]], *--high);
      return high - records.data();
    }
    while (back.end > back.next) std::swap(*(high - 1 - back.misplaced[--back.end]), *low++);
    return low - records.data();
  }

  void InsertionSort(std::span<Record> records) {
    for (size_t i = 1; i < records.size(); ++i) {
      const Record record = records[i];
      size_t j = i;
      for (; j > 0 && less_(record, records[j - 1]); --j) records[j] = records[j - 1];
      records[j] = record;
    }
  }

  Less less_;
};

}  // namespace garray::internal

#endif  // GARRAY_ALGORITHMS_INTERNAL_QUICK_SORT_H_

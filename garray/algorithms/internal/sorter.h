#ifndef GARRAY_ALGORITHMS_INTERNAL_SORTER_H_
#define GARRAY_ALGORITHMS_INTERNAL_SORTER_H_

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <random>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/algorithms/internal/operand.h"
#include "garray/algorithms/internal/order_check.h"
#include "garray/algorithms/internal/quick_sort.h"
#include "garray/algorithms/internal/radix_sort.h"
#include "garray/algorithms/internal/scratch.h"
#include "garray/algorithms/internal/traverse.h"
#include "garray/base/internal/catch.h"
#include "garray/base/internal/element.h"
#include "garray/base/status_macros.h"
#include "garray/exchange/exchange.h"
#include "garray/rma/internal/access.h"
#include "garray/team/internal/collective.h"

namespace garray::internal {

// A parallel sort whose only large buffer is one copy of the rank's stretch, with kValueBytes of
// value beside each key. The arrays themselves carry the records from rank to rank.
//  1. Each rank sorts its stretch in the buffer, and writes it back.
//  2. The ranks find exactly where each final stretch begins in every sorted one. Equal keys are
//     told apart by rank and position, so the result is balanced whatever the keys.
//  3. Each rank reads its runs into the buffer, and merges them into its stretch.
// Every step ends, and keeps every record, whatever a comparator returns. The result is checked.
template <class K, size_t kValueBytes, class Less>
class Sorter {
 public:
  Sorter(const Operand& keys, const std::optional<Operand>& values, Less less)
      : keys_(keys), values_(values), team_(keys.team()), less_(std::move(less)) {}

  absl::Status Run() {
    GARRAY_ASSIGN_OR_RETURN(own_, OwnStretch(keys_));
    GARRAY_RETURN_IF_ERROR(scratch_.Allocate(team_, "Sort", own_.count * sizeof(Record)));
    const std::span records(reinterpret_cast<Record*>(scratch_.data()), own_.count);
    GARRAY_RETURN_IF_ERROR(Confirm(keys_, SortOwn(records)));
    if (team_.size() == 1) {
      if constexpr (!kRadix) check_.Add(records);
      return Finish(absl::OkStatus());
    }

    GARRAY_ASSIGN_OR_RETURN(const std::vector<int64_t> cuts, FindCuts(records));
    GARRAY_ASSIGN_OR_RETURN(const std::vector<Range> ranges, Announce(cuts));
    std::vector<std::span<Record>> runs;
    absl::Status read;
    for (int64_t at = 0; const Range& range : ranges) {
      runs.push_back(records.subspan(at, range.count));
      read.Update(Move(range.first, runs.back(), Access::Kind::kGet));
      at += range.count;
    }
    GARRAY_RETURN_IF_ERROR(Confirm(keys_, read));
    return Finish(Merge(std::move(runs)));
  }

 private:
  static constexpr bool kRadix = (Integer<K> || Real<K>) && (std::is_same_v<Less, std::less<>> ||
                                                             std::is_same_v<Less, std::less<K>>);

  // A key and then its value, with no padding.
  struct Record {
    std::array<std::byte, sizeof(K) + kValueBytes> bytes;

    K key() const { return LoadBytes<K>(bytes.data()); }
  };
  static constexpr int64_t kChunk = std::max<int64_t>((256 << 10) / sizeof(Record), 1);

  struct ByKey {
    bool operator()(const Record& a, const Record& b) const {
      return sorter->Before(a.key(), b.key());
    }

    Sorter* sorter;
  };

  struct Range {
    int64_t first;
    int64_t count;
  };

  struct Pivot {
    double priority = -HUGE_VAL;
    int64_t position = -1;  // Among all keys; -1 if there is no pivot.
    std::array<std::byte, sizeof(K)> key = {};
  };

  bool Before(const K& a, const K& b) {
    if constexpr (kRadix) {
      return OrderedBits(a) < OrderedBits(b);
    } else {
      return less_(a, b);
    }
  }

  absl::Status BadOrder(const char* sign) const {
    return absl::InvalidArgumentError(absl::StrCat(
        values_ ? "SortByKey" : "Sort",
        ": the comparator is not a strict weak order, or differs between ranks: ", sign,
        "; the elements are left in no set order"));
  }

  // Step 1. It takes the chunks for step 3 first, so that a lack of memory shows before any write.
  absl::Status SortOwn(std::span<Record> records) {
    GARRAY_RETURN_IF_ERROR(CatchOutOfMemory([&] {
      const int64_t chunk = std::min(kChunk, own_.count);
      if (team_.size() > 1) merged_.resize(chunk);
      if (kValueBytes > 0) fields_.resize(chunk * std::max(sizeof(K), kValueBytes));
    }));
    GARRAY_RETURN_IF_ERROR(Move(own_.first, records, Access::Kind::kGet));
    if constexpr (kRadix) {
      const auto bits = [](const Record& record) { return OrderedBits(record.key()); };
      GARRAY_RETURN_IF_ERROR(
          CatchOutOfMemory([&] { RadixSorter<Record, decltype(bits)>(bits).Sort(records); }));
    } else {
      QuickSorter<Record, ByKey>({this}).Sort(records);
    }
    return Move(own_.first, records, Access::Kind::kPut);
  }

  // Ends the sort, once each rank has passed its stretch to `check_`.
  absl::Status Finish(const absl::Status& own) {
    if constexpr (!kRadix) {
      GARRAY_ASSIGN_OR_RETURN(const std::vector<Record> ends, team_.AllGather(check_.Ends()));
      OrderCheck<Record, ByKey> across_ranks({this});
      across_ranks.Add(ends);
      const char* fault = check_.fault() != nullptr ? check_.fault() : across_ranks.fault();
      if (own.ok() && fault != nullptr) return End(keys_, BadOrder(fault));
    }
    return End(keys_, own);
  }

  absl::Status Move(int64_t first, std::span<Record> records, Access::Kind kind) {
    if constexpr (kValueBytes == 0) {
      return MoveStretch(keys_, first, std::ssize(records), records.data(), kind);
    } else {
      GARRAY_RETURN_IF_ERROR((MoveField<0, sizeof(K)>(keys_, first, records, kind)));
      // NOLINTNEXTLINE(bugprone-unchecked-optional-access): there are values if they have bytes.
      return MoveField<sizeof(K), kValueBytes>(*values_, first, records, kind);
    }
  }

  template <size_t kStart, size_t kBytes>
  absl::Status MoveField(const Operand& operand, int64_t first, std::span<Record> records,
                         Access::Kind kind) {
    std::byte* const fields = fields_.data();
    for (int64_t at = 0; at < std::ssize(records); at += kChunk) {
      const int64_t count = std::min(kChunk, std::ssize(records) - at);
      for (int64_t i = 0; kind == Access::Kind::kPut && i < count; ++i) {
        std::memcpy(fields + (i * kBytes), &records[at + i].bytes[kStart], kBytes);
      }
      GARRAY_RETURN_IF_ERROR(MoveStretch(operand, first + at, count, fields, kind));
      for (int64_t i = 0; kind == Access::Kind::kGet && i < count; ++i) {
        std::memcpy(&records[at + i].bytes[kStart], fields + (i * kBytes), kBytes);
      }
    }
    return absl::OkStatus();
  }

  // For each rank, how many of `records` go to the ranks before it. It narrows a window round each
  // cut, with the median of one rank's window as the pivot, drawn by the windows' lengths.
  absl::StatusOr<std::vector<int64_t>> FindCuts(std::span<const Record> records) {
    GARRAY_ASSIGN_OR_RETURN(const std::vector<int64_t> targets, team_.AllGather(own_.first));
    const size_t ranks = targets.size();
    std::vector<int64_t> low(ranks);
    std::vector<int64_t> high(ranks, own_.count);
    std::vector<int64_t> below(ranks);
    std::vector<int64_t> all_below(ranks);
    std::mt19937_64 random(team_.rank());
    while (true) {
      std::vector<Pivot> pivots(ranks);
      for (size_t r = 0; r < ranks; ++r) {
        if (low[r] >= high[r]) continue;
        const int64_t middle = low[r] + ((high[r] - low[r]) / 2);
        pivots[r].priority =
            -std::exponential_distribution(static_cast<double>(high[r] - low[r]))(random);
        pivots[r].position = own_.first + middle;
        std::memcpy(pivots[r].key.data(), &records[middle], sizeof(K));
      }
      GARRAY_RETURN_IF_ERROR(
          AllReduceWith(StateOf(team_), ToRead(pivots), [](const void* earlier, void* later) {
            if (LoadBytes<Pivot>(earlier).priority > LoadBytes<Pivot>(later).priority) {
              std::memcpy(later, earlier, sizeof(Pivot));
            }
          }));
      if (std::ranges::all_of(pivots, [](const Pivot& pivot) { return pivot.position < 0; }))
        return low;
      for (size_t r = 0; r < ranks; ++r) below[r] = CountBelow(records, low[r], high[r], pivots[r]);
      GARRAY_RETURN_IF_ERROR(team_.AllReduce(below, all_below, Op::kSum));
      for (size_t r = 0; r < ranks; ++r) {
        const bool holds_pivot = pivots[r].position == own_.first + below[r] && below[r] < high[r];
        if (all_below[r] <= targets[r])
          low[r] = below[r] + (holds_pivot && all_below[r] < targets[r] ? 1 : 0);
        if (all_below[r] >= targets[r]) high[r] = below[r];
      }
    }
  }

  int64_t CountBelow(std::span<const Record> records, int64_t low, int64_t high,
                     const Pivot& pivot) {
    const int64_t place = pivot.position - own_.first;
    if (pivot.position < 0) return low;
    if (place >= 0 && place < own_.count) return place;
    const K key = LoadBytes<K>(pivot.key.data());
    const auto is_below = [&](const Record& record) {
      return place < 0 ? Before(record.key(), key) : !Before(key, record.key());
    };
    return std::partition_point(records.begin() + low, records.begin() + high, is_below) -
           records.begin();
  }

  // Tells each rank its run of this stretch, and returns this rank's runs.
  absl::StatusOr<std::vector<Range>> Announce(const std::vector<int64_t>& cuts) const {
    std::vector<Range> ranges;
    int64_t total = 0;
    GARRAY_RETURN_IF_ERROR(Exchange<Range>(
        team_,
        [&](Outbox<Range>& outbox) {
          for (int r = 0; r < team_.size(); ++r) {
            const int64_t count = (r + 1 < team_.size() ? cuts[r + 1] : own_.count) - cuts[r];
            if (count > 0) outbox.Send(r, {own_.first + cuts[r], count});
          }
        },
        [&](int /*source*/, const Range& range) {
          ranges.push_back(range);
          total += range.count;
        }));
    GARRAY_RETURN_IF_ERROR(Confirm(
        keys_, total == own_.count ? absl::OkStatus()
                                   : BadOrder("the ranks' sorted keys do not fit together")));
    std::ranges::sort(ranges, {}, &Range::first);
    return ranges;
  }

  absl::Status Merge(std::vector<std::span<Record>> runs) {
    const auto later = [&](std::span<Record> a, std::span<Record> b) {
      return Before(b[0].key(), a[0].key());
    };
    std::make_heap(runs.begin(), runs.end(), later);
    for (int64_t at = 0; at < own_.count; at += kChunk) {
      const std::span out = std::span(merged_).first(std::min(kChunk, own_.count - at));
      for (size_t done = 0; done < out.size();) {
        if (runs.size() > 2) {
          std::pop_heap(runs.begin(), runs.end(), later);
          out[done++] = runs.back()[0];
          runs.back() = runs.back().subspan(1);
          runs.back().empty() ? runs.pop_back() : std::push_heap(runs.begin(), runs.end(), later);
        } else {
          done += MergeLastTwo(runs, out.subspan(done));
        }
      }
      if constexpr (!kRadix) check_.Add(out);
      GARRAY_RETURN_IF_ERROR(Move(own_.first + at, out, Access::Kind::kPut));
    }
    return absl::OkStatus();
  }

  // Takes from one or two runs, with no branch on a key. Returns how many.
  size_t MergeLastTwo(std::vector<std::span<Record>>& runs, std::span<Record> out) {
    const size_t count = std::min({out.size(), runs.front().size(), runs.back().size()});
    size_t from_back = 0;
    if (runs.size() == 1) {
      std::copy_n(runs[0].begin(), count, out.begin());
    } else {
      const Record* a = runs[0].data();
      const Record* b = runs[1].data();
      for (size_t i = 0; i < count; ++i) {
        const std::array heads = {a + (i - from_back), b + from_back};
        const size_t which = Before(heads[1]->key(), heads[0]->key()) ? 1 : 0;
        out[i] = *heads[which];
        from_back += which;
      }
    }
    runs.front() = runs.front().subspan(count - from_back);
    runs.back() = runs.back().subspan(from_back);
    std::erase_if(runs, [](std::span<Record> run) { return run.empty(); });
    return count;
  }

  Operand keys_;
  std::optional<Operand> values_;
  const Team& team_;
  Less less_;
  OrderCheck<Record, ByKey> check_{ByKey{this}};  // Of this rank's part of the result.
  Stretch own_ = {};
  Scratch scratch_;
  std::vector<Record> merged_;     // A chunk of the result.
  std::vector<std::byte> fields_;  // The keys or the values of a chunk.
};

}  // namespace garray::internal

#endif  // GARRAY_ALGORITHMS_INTERNAL_SORTER_H_

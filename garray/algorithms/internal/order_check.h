#ifndef GARRAY_ALGORITHMS_INTERNAL_ORDER_CHECK_H_
#define GARRAY_ALGORITHMS_INTERNAL_ORDER_CHECK_H_

#include <cstdint>
#include <span>
#include <vector>

namespace garray::internal {

// Looks through the result of a sort for proof that `less(record, record)` is no strict weak order.
// It never accuses one that is. Records that differ cost about one comparison each, so it can miss
// a fault that does not show between neighbours.
template <class Record, class Less>
class OrderCheck {
 public:
  explicit OrderCheck(Less less) : less_(less) {}

  // Takes the next records of the result.
  void Add(std::span<const Record> records) {
    for (const Record& record : records) {
      if (count_ == 0) {
        first_ = first_equal_ = record;
      } else if (less_(last_, record)) {
        NoteRise(record);
      } else {
        NoteTie(record);
      }
      if (sampling() && less_(record, record)) Fail("it puts a key before itself, as <= does");
      last_ = record;
      ++count_;
    }
  }

  // What is wrong with the order, or null.
  const char* fault() const { return fault_; }

  // The first and the last record, if any.
  std::vector<Record> Ends() const {
    return count_ == 0 ? std::vector<Record>() : std::vector{first_, last_};
  }

 private:
  static constexpr const char* kNotTransitive =
      "its answers for three keys contradict each other, as those of < do where one is NaN";

  // Whether this record gets the comparisons that would cost too much for all.
  bool sampling() const { return count_ < 256 || count_ % 64 == 0; }

  void NoteRise(const Record& record) {
    if (sampling() && less_(record, last_)) Fail("it puts each of two keys before the other");
    if (sampling() && !less_(first_, record)) Fail(kNotTransitive);
    if (ties_ > 0 && !less_(first_equal_, record)) Fail(kNotTransitive);
    below_ = last_;
    first_equal_ = record;
    ties_ = 0;
  }

  // `record` must equal all since the last rise, and follow the one before them.
  void NoteTie(const Record& record) {
    if (less_(record, last_) ||
        (ties_ > 0 && (less_(record, first_equal_) || less_(first_equal_, record))) ||
        (count_ > ties_ + 1 && !less_(below_, record))) {
      Fail(kNotTransitive);
    }
    ++ties_;
  }

  void Fail(const char* fault) {
    if (fault_ == nullptr) fault_ = fault;
  }

  Less less_;
  int64_t count_ = 0;
  int64_t ties_ = 0;  // Since the last rise.
  Record first_ = {};
  Record below_ = {};        // The record before that rise.
  Record first_equal_ = {};  // The record after it.
  Record last_ = {};
  const char* fault_ = nullptr;
};

}  // namespace garray::internal

#endif  // GARRAY_ALGORITHMS_INTERNAL_ORDER_CHECK_H_

#ifndef GARRAY_TEAM_INTERNAL_TOTAL_H_
#define GARRAY_TEAM_INTERNAL_TOTAL_H_

#include <bit>
#include <cstdint>

#include "garray/base/internal/combine.h"
#include "garray/base/op.h"

namespace garray::internal {

// A number that the ranks combine in the same step in which they agree on a collective.
class Total {
 public:
  Total() = default;
  Total(double value, Op op) : bits_(std::bit_cast<int64_t>(value)), op_(op), real_(true) {}
  Total(int64_t value, Op op) : bits_(value), op_(op) {}

  // T is double or int64_t.
  template <class T>
  T As() const {
    return std::bit_cast<T>(bits_);
  }

  // Combines `later` into this one, by this one's type and operation.
  void Join(const Total& later) {
    bits_ = real_ ? std::bit_cast<int64_t>(Combine(op_, As<double>(), later.As<double>()))
                  : Combine(op_, bits_, later.bits_);
  }

 private:
  int64_t bits_ = 0;
  Op op_ = Op::kSum;
  bool real_ = false;
};

// How many travel in one step.
inline constexpr int kMostTotals = 16;

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_TOTAL_H_

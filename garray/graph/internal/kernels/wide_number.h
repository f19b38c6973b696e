#ifndef GARRAY_GRAPH_INTERNAL_KERNELS_WIDE_NUMBER_H_
#define GARRAY_GRAPH_INTERNAL_KERNELS_WIDE_NUMBER_H_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

namespace garray::graph_internal {

// A number that is not negative, with a double's precision and no practical limit on its size.
class WideNumber {
 public:
  WideNumber() = default;
  explicit WideNumber(double value) : WideNumber(value, 0) {}

  explicit operator double() const {
    return std::ldexp(part_, kBits * static_cast<int>(std::clamp<int64_t>(scale_, -8, 8)));
  }

  WideNumber& operator+=(WideNumber other) {
    if (other.part_ == 0) return *this;
    if (part_ == 0 || scale_ < other.scale_) std::swap(*this, other);
    const int64_t gap = scale_ - other.scale_;
    return *this = {part_ + (gap == 0 ? other.part_ : gap == 1 ? other.part_ / kBase : 0), scale_};
  }
  friend WideNumber operator*(WideNumber a, WideNumber b) {
    return {a.part_ * b.part_, a.scale_ + b.scale_};
  }
  friend WideNumber operator/(WideNumber a, WideNumber b) {
    return {a.part_ / b.part_, a.scale_ - b.scale_};
  }

 private:
  static constexpr int kBits = 256;
  static constexpr double kBase = 0x1p256;

  // `part` is finite.
  WideNumber(double part, int64_t scale) : part_(part), scale_(scale) {
    for (; part_ >= kBase; ++scale_) part_ /= kBase;
    for (; part_ > 0 && part_ < 1; --scale_) part_ *= kBase;
  }

  // The number is part_ * kBase^scale_, where part_ is 0, or from 1 to below kBase.
  double part_ = 0;
  int64_t scale_ = 0;
};

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_KERNELS_WIDE_NUMBER_H_

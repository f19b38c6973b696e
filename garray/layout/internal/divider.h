#ifndef GARRAY_LAYOUT_INTERNAL_DIVIDER_H_
#define GARRAY_LAYOUT_INTERNAL_DIVIDER_H_

#include <bit>
#include <cstdint>

namespace garray::internal {

// Divides any non-negative int64_t by a fixed positive one with a multiplication and a shift
// (Granlund and Montgomery, "Division by invariant integers using multiplication", 1994).
class Divider {
 public:
  explicit Divider(int64_t divisor = 1)
      : shift_(static_cast<int>(std::bit_width(static_cast<uint64_t>(divisor - 1)))),
        factor_(static_cast<uint64_t>(((Wide{1} << (63 + shift_)) + divisor - 1) / divisor)) {}

  int64_t Divide(int64_t value) const {
    const auto high =
        static_cast<uint64_t>((Wide{factor_} * (static_cast<uint64_t>(value) << 1)) >> 64);
    return static_cast<int64_t>(high >> shift_);
  }

 private:
  using Wide = __uint128_t;

  int shift_;
  uint64_t factor_;
};

}  // namespace garray::internal

#endif  // GARRAY_LAYOUT_INTERNAL_DIVIDER_H_

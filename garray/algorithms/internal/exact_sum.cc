#include "garray/algorithms/internal/exact_sum.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "absl/status/statusor.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/team/team.h"

namespace garray::internal {
namespace {

constexpr int kDigitBits = 32;
constexpr int64_t kDigitMask = (int64_t{1} << kDigitBits) - 1;
constexpr int kFractionBits = 52;
constexpr int kLeastExponent = -1074;

}  // namespace

void ExactSum::Add(double value) {
  if (!std::isfinite(value)) [[unlikely]] {
    ++words_[std::isnan(value) ? kNan : value > 0 ? kPlusInfinity : kMinusInfinity];
    return;
  }
  const auto bits = std::bit_cast<uint64_t>(std::fabs(value));
  // Subnormal numbers have the shift of the least normal ones, and no leading one.
  const uint64_t shift = std::max<uint64_t>(bits >> kFractionBits, 1) - 1;
  __uint128_t rest = __uint128_t{bits - (shift << kFractionBits)} << (shift % kDigitBits);
  const int64_t sign = value < 0 ? -1 : 1;
  for (uint64_t i = 0; i < 3; ++i, rest >>= kDigitBits) {
    words_[(shift / kDigitBits) + i] += sign * static_cast<int64_t>(rest & kDigitMask);
  }
  if (++uncarried_ == 1 << 30) Carry();
}

// Leaves every digit but the last in [0, 2^32). The last has the sign.
void ExactSum::Carry() {
  for (int i = 0; i + 1 < kDigits; ++i) {
    words_[i + 1] += words_[i] >> kDigitBits;
    words_[i] &= kDigitMask;
  }
  uncarried_ = 0;
}

double ExactSum::Round() {
  Carry();
  const bool negative = words_[kDigits - 1] < 0;
  if (negative) {
    for (int i = 0; i < kDigits; ++i) words_[i] = -words_[i];
    Carry();
  }
  // Three digits hold more bits than a double, and their last can stand for all that lies below.
  int low = kDigits - 3;
  while (low > 0 && words_[low + 2] == 0) --low;
  __uint128_t top = 0;
  for (int i = low + 2; i >= low; --i) top = (top << kDigitBits) | static_cast<uint64_t>(words_[i]);
  for (int i = 0; i < low; ++i) top |= words_[i] != 0 ? 1 : 0;
  const double size = std::ldexp(static_cast<double>(top), (low * kDigitBits) + kLeastExponent);
  return negative ? -size : size;
}

absl::StatusOr<double> ExactSum::Total(const Team& team) {
  using Limits = std::numeric_limits<double>;
  Carry();
  GARRAY_RETURN_IF_ERROR(team.AllReduce(words_, words_, Op::kSum));
  const bool plus = words_[kPlusInfinity] > 0;
  const bool minus = words_[kMinusInfinity] > 0;
  if (words_[kNan] > 0 || (plus && minus)) return Limits::quiet_NaN();
  if (plus || minus) return plus ? Limits::infinity() : -Limits::infinity();
  return Round();
}

}  // namespace garray::internal

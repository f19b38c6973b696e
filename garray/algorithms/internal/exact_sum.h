#ifndef GARRAY_ALGORITHMS_INTERNAL_EXACT_SUM_H_
#define GARRAY_ALGORITHMS_INTERNAL_EXACT_SUM_H_

#include <array>
#include <cstdint>

#include "absl/status/statusor.h"
#include "garray/team/team.h"

namespace garray::internal {

// A sum of doubles with no rounding, as one fixed-point number that spans their whole range.
class ExactSum {
 public:
  void Add(double value);

  // Collective. The sum over all ranks, rounded to the nearest double.
  absl::StatusOr<double> Total(const Team& team);

 private:
  // Digits of 32 bits, from 2^-1074 up, with room for 2^63 of the largest double.
  static constexpr int kDigits = 70;
  // After the digits come the counts of these.
  enum Special : uint8_t { kPlusInfinity = kDigits, kMinusInfinity, kNan, kWords };

  void Carry();
  double Round();

  std::array<int64_t, kWords> words_ = {};
  int uncarried_ = 0;
};

}  // namespace garray::internal

#endif  // GARRAY_ALGORITHMS_INTERNAL_EXACT_SUM_H_

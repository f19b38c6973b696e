// Entries that come as doubles, from a graph or a file, in the type of a matrix.
#ifndef GARRAY_LINEAR_INTERNAL_VALUE_RANGE_H_
#define GARRAY_LINEAR_INTERNAL_VALUE_RANGE_H_

#include <algorithm>
#include <complex>
#include <limits>
#include <type_traits>

#include "absl/status/status.h"
#include "garray/base/element_type.h"
#include "garray/graph/files/internal/value_range.h"

namespace garray::internal {

inline absl::Status CheckEntryType(ElementType type) {
  if (type.is_number()) return absl::OkStatus();
  return absl::InvalidArgumentError("a sparse matrix holds numbers, and not " + type.ToString());
}

inline graph_internal::ValueRange RangeOf(ElementType type) {
  graph_internal::ValueRange range = {.whole = type.is_integer(), .complex = type.is_complex()};
  WithNumberType(type.kind, [&]<class T>(T zero) {
    constexpr double kExact = 0x1p53 - 1;  // A larger integer may have been rounded.
    using Part = std::conditional_t<Integer<T>, T, decltype(std::real(zero))>;
    range.least = static_cast<double>(std::numeric_limits<Part>::lowest());
    range.greatest = static_cast<double>(std::numeric_limits<Part>::max());
    if (!Integer<T>) return;
    range.least = std::max(range.least, -kExact);
    range.greatest = std::min(range.greatest, kExact);
  });
  return range;
}

// The parts are in the range of T.
template <Number T>
T FromParts(double real, double imaginary) {
  if constexpr (Complex<T>) {
    return T(std::complex(real, imaginary));
  } else {
    return static_cast<T>(real);
  }
}

}  // namespace garray::internal

#endif  // GARRAY_LINEAR_INTERNAL_VALUE_RANGE_H_

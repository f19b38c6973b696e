#ifndef GARRAY_LAYOUT_LAYOUT_H_
#define GARRAY_LAYOUT_LAYOUT_H_

#include <cstdint>

namespace garray {

// Where an element is stored.
struct Location {
  int rank;
  int64_t offset;  // Among the rank's elements, in row-major order. Ghost cells do not count.

  friend bool operator==(const Location&, const Location&) = default;
};

}  // namespace garray

#endif  // GARRAY_LAYOUT_LAYOUT_H_

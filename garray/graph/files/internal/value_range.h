#ifndef GARRAY_GRAPH_FILES_INTERNAL_VALUE_RANGE_H_
#define GARRAY_GRAPH_FILES_INTERNAL_VALUE_RANGE_H_

#include <cmath>

namespace garray::graph_internal {

// The numbers that a matrix can hold.
struct ValueRange {
  // Of a real number, or of one part of a complex one.
  bool Holds(double value) const {
    return value >= least && value <= greatest && (!whole || value == std::trunc(value));
  }

  bool whole = false;
  bool complex = false;
  double least = 0;
  double greatest = 0;
};

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_FILES_INTERNAL_VALUE_RANGE_H_

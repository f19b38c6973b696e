#ifndef GARRAY_BASE_OP_H_
#define GARRAY_BASE_OP_H_

#include <cstdint>

namespace garray {

// How an accumulate or a reduction combines a value into an element.
enum class Op : uint8_t {
  kSum,      // Integers, floating point, complex.
  kProduct,  // Integers, floating point, complex.
  kMin,      // Integers, floating point.
  kMax,      // Integers, floating point.
  kAnd,      // Integers, bit by bit.
  kOr,       // Integers, bit by bit.
  kXor,      // Integers, bit by bit.
  kReplace,  // Any type.
};

}  // namespace garray

#endif  // GARRAY_BASE_OP_H_

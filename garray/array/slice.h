#ifndef GARRAY_ARRAY_SLICE_H_
#define GARRAY_ARRAY_SLICE_H_

#include <type_traits>

#include "garray/array/internal/array_core.h"
#include "garray/array/local_view.h"
#include "garray/layout/box.h"

namespace garray {

namespace internal {
struct ArrayAccess;
}  // namespace internal

// A box of an array, as an operand of the whole-array algorithms. Array::Slice makes it, and it
// borrows the array. T is const if the array is.
template <class T, int N>
class ArraySlice {
 public:
  using value_type = std::remove_const_t<T>;
  using element_type = T;
  static constexpr int kDimensions = N;

  const Box<N>& box() const { return box_; }

 private:
  friend class Array<value_type, N>;
  friend struct internal::ArrayAccess;

  ArraySlice(const internal::ArrayCore& core, const Box<N>& box) : core_(&core), box_(box) {}

  const internal::ArrayCore* core_;
  Box<N> box_;
};

}  // namespace garray

#endif  // GARRAY_ARRAY_SLICE_H_

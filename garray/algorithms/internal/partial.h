#ifndef GARRAY_ALGORITHMS_INTERNAL_PARTIAL_H_
#define GARRAY_ALGORITHMS_INTERNAL_PARTIAL_H_

#include "garray/base/internal/element.h"

namespace garray::internal {

// The combination of some values, perhaps of none, in a form that can be sent.
template <class T>
struct Partial {
  T value = ZeroBytes<T>();
  bool any = false;
};

template <class T, class Function>
Partial<T> Join(const Partial<T>& earlier, const Partial<T>& later, Function& combine) {
  if (!earlier.any || !later.any) return earlier.any ? earlier : later;
  const T value = combine(earlier.value, later.value);
  return {value, true};
}

}  // namespace garray::internal

#endif  // GARRAY_ALGORITHMS_INTERNAL_PARTIAL_H_

#ifndef GARRAY_ALGORITHMS_INTERNAL_PRODUCTS_H_
#define GARRAY_ALGORITHMS_INTERNAL_PRODUCTS_H_

#include "garray/algorithms/internal/traverse.h"

namespace garray::internal {

// The sum, in double precision, of the products of a sheet's operand 0 and its operand `other`,
// which hold T with no gaps. It uses the processor's widest vectors, and rounds alike on all.
template <class T>
double SumProducts(const Sheet& sheet, int other);

extern template double SumProducts<float>(const Sheet& sheet, int other);
extern template double SumProducts<double>(const Sheet& sheet, int other);

}  // namespace garray::internal

#endif  // GARRAY_ALGORITHMS_INTERNAL_PRODUCTS_H_

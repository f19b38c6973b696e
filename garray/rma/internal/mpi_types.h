// The MPI type and operation for each of garray's.
#ifndef GARRAY_RMA_INTERNAL_MPI_TYPES_H_
#define GARRAY_RMA_INTERNAL_MPI_TYPES_H_

#include <mpi.h>

#include <cstdint>

#include "garray/base/internal/element.h"
#include "garray/base/op.h"

namespace garray::internal {

// An element as so many of one predefined type.
struct MpiElement {
  MPI_Datatype unit;
  int64_t unit_bytes;
};

MpiElement ToMpi(ElementType type, Op op);
MPI_Op ToMpi(Op op);

}  // namespace garray::internal

#endif  // GARRAY_RMA_INTERNAL_MPI_TYPES_H_

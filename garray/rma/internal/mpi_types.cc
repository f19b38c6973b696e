#include "garray/rma/internal/mpi_types.h"

#include <mpi.h>

#include <array>
#include <cstddef>
#include <cstdint>

#include "garray/base/internal/element.h"
#include "garray/base/op.h"

namespace garray::internal {

MpiElement ToMpi(ElementType type, Op op) {
  if (!type.is_number()) return {MPI_UINT8_T, 1};
  if (type.is_complex()) {
    const bool single = type.kind == ElementKind::kComplexFloat;
    if (op == Op::kProduct) return {single ? MPI_C_FLOAT_COMPLEX : MPI_C_DOUBLE_COMPLEX, type.size};
    // As two reals: Open MPI 4's rdma turns short complex sums into NaN.
    return {single ? MPI_FLOAT : MPI_DOUBLE, type.size / 2};
  }
  // Fixed-width types: Open MPI 4 compares MPI_UNSIGNED_LONG as signed.
  const std::array<MPI_Datatype, 10> types = {MPI_INT8_T,  MPI_INT16_T,  MPI_INT32_T,  MPI_INT64_T,
                                              MPI_UINT8_T, MPI_UINT16_T, MPI_UINT32_T, MPI_UINT64_T,
                                              MPI_FLOAT,   MPI_DOUBLE};
  return {types[static_cast<size_t>(type.kind)], type.size};
}

MPI_Op ToMpi(Op op) {
  const std::array<MPI_Op, 8> ops = {MPI_SUM,  MPI_PROD, MPI_MIN,  MPI_MAX,
                                     MPI_BAND, MPI_BOR,  MPI_BXOR, MPI_REPLACE};
  return ops[static_cast<size_t>(op)];
}

}  // namespace garray::internal

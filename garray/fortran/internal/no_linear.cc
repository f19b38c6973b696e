// Takes the place of linear.cc where there is no BLAS.

#include "absl/status/status.h"
#include "garray/fortran/internal/argument.h"
#include "garray/fortran/internal/calls.h"

namespace garray::internal::fortran {
namespace {

absl::Status NoBlas() {
  return absl::UnimplementedError(
      "garray was built without a BLAS: install one, and then garray again");
}

}  // namespace

extern "C" {

void garray_fortran_multiply(const HeldArray* /*a*/, const HeldArray* /*b*/, const HeldArray* /*c*/,
                             const Descriptor* /*alpha*/, const Descriptor* /*beta*/,
                             const Descriptor* /*op_a*/, const Descriptor* /*op_b*/, int* stat) {
  Run(__func__, stat, NoBlas);
}

void garray_fortran_describe_for_scalapack(const HeldArray* /*array*/, const int* /*context*/,
                                           int* /*descriptor*/, int* stat) {
  Run(__func__, stat, NoBlas);
}

}  // extern "C"
}  // namespace garray::internal::fortran

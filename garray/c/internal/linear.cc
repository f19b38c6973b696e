#include "garray/c/linear.h"

#include <algorithm>
#include <cstdint>

#include "absl/status/status.h"
#include "garray/base/status_macros.h"
#include "garray/c/internal/calls.h"
#include "garray/c/internal/conversions.h"
#include "garray/c/internal/handles.h"
#include "garray/linear/multiply.h"
#include "garray/linear/scalapack.h"

namespace garray::internal::c {
namespace {

// What is no garray_matrix_op becomes no MatrixOp either, which the product refuses.
MatrixOp ToMatrixOp(garray_matrix_op op) {
  return static_cast<MatrixOp>(op < 0 || op > GARRAY_CONJUGATE_TRANSPOSE ? UINT8_MAX : op);
}

}  // namespace

extern "C" {

garray_code garray_multiply(const garray_array* a, const garray_box* a_box, const garray_array* b,
                            const garray_box* b_box, garray_array* c, const garray_box* c_box,
                            const garray_multiply_options* options) {
  return Call(__func__, {{"a", a}, {"b", b}, {"c", c}}, [&] {
    const garray_multiply_options given = OrZeros(options);
    MultiplyOptions converted = {.op_a = ToMatrixOp(given.op_a), .op_b = ToMatrixOp(given.op_b)};
    if (given.alpha != nullptr) converted.alpha = ToValue(c->body.type(), given.alpha);
    if (given.beta != nullptr) converted.beta = ToValue(c->body.type(), given.beta);
    return Multiply(ToSlice(a, a_box), ToSlice(b, b_box), ToSlice(c, c_box), converted);
  });
}

garray_code garray_describe_for_scalapack(const garray_array* array, int context, int* descriptor) {
  return Call(__func__, {{"array", array}, {"descriptor", descriptor}}, [&] {
    GARRAY_ASSIGN_OR_RETURN(const ScalapackDescriptor made,
                            DescribeForScalapack(array->body, context));
    std::ranges::copy(made, descriptor);
    return absl::OkStatus();
  });
}

}  // extern "C"
}  // namespace garray::internal::c

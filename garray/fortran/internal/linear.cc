// The module's dense products.
#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "garray/base/status_macros.h"
#include "garray/c/internal/conversions.h"
#include "garray/c/linear.h"
#include "garray/fortran/internal/argument.h"
#include "garray/fortran/internal/calls.h"

namespace garray::internal::fortran {
namespace {

absl::Status ReadMatrixOp(const Argument& letter, garray_matrix_op& op) {
  if (!letter.present()) return absl::OkStatus();
  // As in a BLAS, the first letter counts.
  const size_t position = std::string("NTC").find(absl::ascii_toupper(letter.Text().c_str()[0]));
  if (position == std::string::npos) return letter.Mistake("is not N, T or C");
  op = static_cast<garray_matrix_op>(position);
  return absl::OkStatus();
}

// An operand of a product, in Fortran's terms.
struct Factor {
  Factor(const char* name, const HeldArray& operand, garray_matrix_op op = GARRAY_NO_TRANSPOSE) {
    const AnyBox box = c::ToBox(operand.handle, operand.box());
    for (int d = garray_array_dims(operand.handle); d-- > 0;) shape.push_back(box.extent(d));
    text = absl::StrCat(op == GARRAY_NO_TRANSPOSE ? "`" : "the transpose of `", name,
                        "` of shape (", absl::StrJoin(shape, ", "), ")");
    if (op != GARRAY_NO_TRANSPOSE) std::ranges::reverse(shape);
  }

  std::vector<int64_t> shape;  // After its op.
  std::string text;
};

// The C API checks this too, but its message would have the factors and their dimensions reversed.
absl::Status CheckShapes(const Factor& a, const Factor& b, const Factor& c) {
  std::vector<int64_t> product(a.shape.begin(), a.shape.end() - 1);
  product.insert(product.end(), b.shape.begin() + 1, b.shape.end());
  const bool matrices = a.shape.size() <= 2 && b.shape.size() <= 2;
  if (matrices && a.shape.back() == b.shape.front() && product == c.shape) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      matrices ? "the shapes do not match: " : "it takes only matrices and vectors: ", a.text,
      " times ", b.text, " into ", c.text));
}

}  // namespace

extern "C" {

// C has the transpose of each matrix, so the two factors change places.
void garray_fortran_multiply(const HeldArray* a, const HeldArray* b, const HeldArray* c,
                             const Descriptor* alpha, const Descriptor* beta,
                             const Descriptor* op_a, const Descriptor* op_b, int* stat) {
  garray_multiply_options options = {};
  AnyValue alpha_value;
  AnyValue beta_value;
  const auto read_factor = [&](const Argument& given, AnyValue& value, const void*& pointer) {
    if (!given.present()) return absl::OkStatus();
    GARRAY_ASSIGN_OR_RETURN(value, given.Value(c->handle->body.type()));
    pointer = value.data();
    return absl::OkStatus();
  };
  const auto read = [&] {
    GARRAY_RETURN_IF_ERROR(read_factor({"alpha", alpha}, alpha_value, options.alpha));
    GARRAY_RETURN_IF_ERROR(read_factor({"beta", beta}, beta_value, options.beta));
    GARRAY_RETURN_IF_ERROR(ReadMatrixOp({"op_a", op_a}, options.op_b));
    GARRAY_RETURN_IF_ERROR(ReadMatrixOp({"op_b", op_b}, options.op_a));
    return CheckShapes({"a", *a, options.op_b}, {"b", *b, options.op_a}, {"c", *c});
  };
  RunTogether(__func__, stat, {c, a, b}, "Multiply", read, [&] {
    return Did(
        garray_multiply(b->handle, b->box(), a->handle, a->box(), c->handle, c->box(), &options));
  });
}

void garray_fortran_describe_for_scalapack(const HeldArray* array, const int* context,
                                           int* descriptor, int* stat) {
  Run(__func__, stat, [&] {
    GARRAY_ASSIGN_OR_RETURN(const garray_array* handle, array->Whole());
    return Did(garray_describe_for_scalapack(handle, *context, descriptor));
  });
}

}  // extern "C"
}  // namespace garray::internal::fortran

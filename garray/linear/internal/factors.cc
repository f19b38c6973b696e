#include "garray/linear/internal/factors.h"

#include <array>
#include <cstddef>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/algorithms/internal/operand.h"
#include "garray/base/any_value.h"
#include "garray/base/element_type.h"
#include "garray/linear/multiply_options.h"

namespace garray::internal {

Factors Factors::Of(const MultiplyOptions& options, ElementType type, absl::Status& mistake) {
  Factors factors;
  const auto convert = [&](const char* name, const AnyValue& given, AnyValue& value) {
    const absl::StatusOr<AnyValue> converted = given.ConvertTo(type);
    const absl::Status& status = converted.status();
    if (!status.ok())
      return mistake.Update({status.code(), absl::StrCat(name, ": ", status.message())});
    value = *converted;
    absl::StrAppend(&factors.text, name, " ", value.ToString(), ", ");
  };
  convert("alpha", options.alpha, factors.alpha);
  convert("beta", options.beta, factors.beta);
  absl::StrAppend(&factors.text, "ops");
  for (const MatrixOp op : {options.op_a, options.op_b}) {
    if (op > MatrixOp::kConjugateTranspose) {
      mistake.Update(absl::InvalidArgumentError("an op is no MatrixOp"));
    } else {
      absl::StrAppend(&factors.text, std::array{" N", " T", " C"}[static_cast<size_t>(op)]);
    }
  }
  return factors;
}

Extents Extents::Of(const Operand& operand, MatrixOp op) {
  Extents extents = {operand.box().extent(0), operand.dims > 1 ? operand.box().extent(1) : 1,
                     operand.core->label().subject(), op != MatrixOp::kNone, operand.dims == 1};
  if (extents.transposed) std::swap(extents.rows, extents.columns);
  return extents;
}

absl::Status CheckProduct(const Extents& a, const Extents& b, const Extents& c) {
  if (a.columns == b.rows && a.rows == c.rows && b.columns == c.columns) return absl::OkStatus();
  const auto describe = [](const Extents& each) {
    if (each.vector)
      return absl::StrCat(each.subject, " of shape [", each.rows * each.columns, "]");
    return each.transposed
               ? absl::StrCat("the transpose of ", each.subject, " of shape [", each.columns, ", ",
                              each.rows, "]")
               : absl::StrCat(each.subject, " of shape [", each.rows, ", ", each.columns, "]");
  };
  return absl::InvalidArgumentError(absl::StrCat("the shapes do not match: ", describe(a),
                                                 " times ", describe(b), " into ", describe(c)));
}

absl::Status CheckHolds(const Operand& operand, ElementType type, const std::string& other) {
  if (operand.core->type() == type) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(operand.core->label().subject(), " holds ",
                                                 operand.core->type().ToString(), ", but ", other,
                                                 " holds ", type.ToString()));
}

}  // namespace garray::internal

// What dense and sparse products check alike.
#ifndef GARRAY_LINEAR_INTERNAL_FACTORS_H_
#define GARRAY_LINEAR_INTERNAL_FACTORS_H_

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "garray/algorithms/internal/operand.h"
#include "garray/base/any_value.h"
#include "garray/base/element_type.h"
#include "garray/linear/multiply_options.h"

namespace garray::internal {

// The alpha and beta of a product, in the type of its elements.
struct Factors {
  // Sets `mistake`, unless that is set already, if one does not convert or an op is no MatrixOp.
  static Factors Of(const MultiplyOptions& options, ElementType type, absl::Status& mistake);

  AnyValue alpha;
  AnyValue beta;
  std::string text;  // With the ops, for the ranks to agree on.
};

// A matrix as a product takes it.
struct Extents {
  // A vector is one column, or with an `op` one row.
  static Extents Of(const Operand& operand, MatrixOp op = MatrixOp::kNone);

  int64_t rows;
  int64_t columns;
  // For messages.
  const std::string& subject;
  bool transposed = false;
  bool vector = false;
};

// Returns InvalidArgument unless c = a b is possible.
absl::Status CheckProduct(const Extents& a, const Extents& b, const Extents& c);

// Returns InvalidArgument unless `operand` holds `type`, as `other` does.
absl::Status CheckHolds(const Operand& operand, ElementType type, const std::string& other);

}  // namespace garray::internal

#endif  // GARRAY_LINEAR_INTERNAL_FACTORS_H_

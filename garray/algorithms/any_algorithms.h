// The algorithms that need no function of the program's, for AnyArrays and their slices. Each is
// collective, and means what its typed form does; elementwise.h has the rules. Operands whose types
// or dimensions do not suit are InvalidArgument on every rank.
#ifndef GARRAY_ALGORITHMS_ANY_ALGORITHMS_H_
#define GARRAY_ALGORITHMS_ANY_ALGORITHMS_H_

#include <cstddef>
#include <cstdint>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/array/any_array.h"
#include "garray/base/any_value.h"
#include "garray/base/op.h"
#include "garray/layout/any_box.h"

namespace garray {

// A least or greatest element.
struct AnyExtremum {
  AnyValue value;
  AnyIndex index;  // Global.
};

// ---- For any element type. ----

absl::Status Fill(const AnySlice& destination, const AnyValue& value);
absl::Status Copy(const AnySlice& source, const AnySlice& destination);
absl::Status Permute(const AnySlice& source, const AnySlice& destination, const AnyIndex& axes);
absl::Status Transpose(const AnySlice& source, const AnySlice& destination);
absl::StatusOr<int64_t> Pack(const AnySlice& source, const AnySlice& mask, const AnySlice& packed);
absl::StatusOr<int64_t> Unpack(const AnySlice& packed, const AnySlice& mask,
                               const AnySlice& destination);

// The ranks outside the sub-teams pass nullptr.
absl::Status CopyToSubTeam(const AnySlice& source, const AnySlice& destination);
absl::Status CopyToSubTeam(const AnySlice& source, std::nullptr_t destination);
absl::Status CopyFromSubTeam(const AnySlice& source, const AnySlice& destination);
absl::Status CopyFromSubTeam(std::nullptr_t source, const AnySlice& destination);

// ---- For numbers. A result has the operands' type. ----

absl::Status Scale(const AnySlice& x, const AnyValue& alpha);
absl::Status Axpy(const AnyValue& alpha, const AnySlice& x, const AnySlice& y);

absl::StatusOr<AnyValue> Sum(const AnySlice& source);
// Not for integers, whose Sum is reproducible already.
absl::StatusOr<AnyValue> ReproducibleSum(const AnySlice& source);
absl::StatusOr<AnyValue> Dot(const AnySlice& x, const AnySlice& y);
absl::StatusOr<AnyValue> ConjugatedDot(const AnySlice& x, const AnySlice& y);
absl::StatusOr<double> Norm1(const AnySlice& source);
absl::StatusOr<double> Norm2(const AnySlice& source);
absl::StatusOr<double> NormInf(const AnySlice& source);

absl::Status InclusiveScan(const AnySlice& source, const AnySlice& destination, Op op = Op::kSum);
absl::Status ExclusiveScan(const AnySlice& source, const AnySlice& destination, Op op = Op::kSum);
absl::Status SegmentedInclusiveScan(const AnySlice& source, const AnySlice& heads,
                                    const AnySlice& destination, Op op = Op::kSum);
absl::Status SegmentedExclusiveScan(const AnySlice& source, const AnySlice& heads,
                                    const AnySlice& destination, Op op = Op::kSum);

// ---- For integers and real numbers. ----

absl::StatusOr<AnyExtremum> Min(const AnySlice& source);
absl::StatusOr<AnyExtremum> Max(const AnySlice& source);

// Ascending, in one dimension. `values` may have any type. Unless that has 8 bytes, the sort also
// takes the memory for a copy of them, and for 8 bytes a key.
absl::Status Sort(const AnySlice& keys);
absl::Status SortByKey(const AnySlice& keys, const AnySlice& values);

}  // namespace garray

#endif  // GARRAY_ALGORITHMS_ANY_ALGORITHMS_H_

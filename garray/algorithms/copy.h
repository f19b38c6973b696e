// Collective copies between any two distributions. elementwise.h has the rules of all the
// algorithms.
#ifndef GARRAY_ALGORITHMS_COPY_H_
#define GARRAY_ALGORITHMS_COPY_H_

#include <cstddef>
#include <optional>

#include "absl/status/status.h"
#include "garray/algorithms/internal/operand.h"
#include "garray/layout/box.h"
#include "garray/layout/internal/layout.h"
#include "garray/rma/internal/access.h"

namespace garray {
namespace internal {

// With empty `axes`, they stay as they are.
absl::Status CopyOperand(const char* name, const Operand& source, const Operand& destination,
                         CoordSpan axes = {});

// `kind` is what the sub-team does to `whole`.
absl::Status CopyWithSubTeam(const Operand& whole, const std::optional<Operand>& part,
                             Access::Kind kind);

}  // namespace internal

// The two have as many elements. If their shapes differ, the elements go in row-major order. They
// may overlap, as in a shift: all are read before any is written. Either takes one more copy of the
// rank's share.
template <internal::Readable S, internal::Writable D>
  requires internal::SameElements<S, D>
absl::Status Copy(const S& source, D&& destination) {
  return internal::CopyOperand("Copy", internal::Operand::Of(source),
                               internal::Operand::Of(destination));
}

// Dimension d of `destination` is dimension axes[d] of `source`, as in NumPy's transpose. The two
// do not overlap.
template <internal::Readable S, internal::Writable D>
  requires internal::Alike<S, D>
absl::Status Permute(const S& source, D&& destination,
                     const Index<internal::SliceOf<D>::kDimensions>& axes) {
  return internal::CopyOperand("Permute", internal::Operand::Of(source),
                               internal::Operand::Of(destination), internal::Coordinates(axes));
}

// destination(j, i) = source(i, j). The two do not overlap.
template <internal::Readable S, internal::Writable D>
  requires internal::Alike<S, D> && (internal::kDimensionsOf<D> == 2)
absl::Status Transpose(const S& source, D&& destination) {
  return Permute(source, destination, {1, 0});
}

// Copy, where `destination` belongs to a sub-team of the team of `source`. Collective over the
// larger team: its other ranks pass nullptr. Several sub-teams may each copy a slice of their own.
template <internal::Readable S, internal::Writable D>
  requires internal::Alike<S, D>
absl::Status CopyToSubTeam(const S& source, D&& destination) {
  return internal::CopyWithSubTeam(internal::Operand::Of(source),
                                   internal::Operand::Of(destination),
                                   internal::Access::Kind::kGet);
}
template <internal::Readable S>
absl::Status CopyToSubTeam(const S& source, std::nullptr_t /*destination*/) {
  return internal::CopyWithSubTeam(internal::Operand::Of(source), {}, internal::Access::Kind::kGet);
}

// The reverse. The slices that different sub-teams write do not overlap.
template <internal::Readable S, internal::Writable D>
  requires internal::Alike<S, D>
absl::Status CopyFromSubTeam(const S& source, D&& destination) {
  return internal::CopyWithSubTeam(internal::Operand::Of(destination),
                                   internal::Operand::Of(source), internal::Access::Kind::kPut);
}
template <internal::Writable D>
absl::Status CopyFromSubTeam(std::nullptr_t /*source*/, D&& destination) {
  return internal::CopyWithSubTeam(internal::Operand::Of(destination), {},
                                   internal::Access::Kind::kPut);
}

}  // namespace garray

#endif  // GARRAY_ALGORITHMS_COPY_H_

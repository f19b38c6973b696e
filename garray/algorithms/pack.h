// Collective copies between the elements that a mask picks and a list of them. elementwise.h has
// the rules of all the algorithms; here operands may overlap freely.
#ifndef GARRAY_ALGORITHMS_PACK_H_
#define GARRAY_ALGORITHMS_PACK_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "garray/algorithms/internal/operand.h"

namespace garray {
namespace internal {

absl::StatusOr<int64_t> PackOperand(const Operand& source, const Operand& mask,
                                    const Operand& packed);
absl::StatusOr<int64_t> UnpackOperand(const Operand& packed, const Operand& mask,
                                      const Operand& destination);

}  // namespace internal

// Copies the elements of `source` whose partners in `mask`, which holds bools or integers, are not
// zero to the start of `packed`. Both are taken in row-major order, and `packed` may have any
// shape. Returns how many there are, or InvalidArgument with that number if `packed` has fewer.
template <internal::Readable S, internal::Mask M, internal::Writable P>
  requires internal::SameDimensions<S, M> && internal::SameElements<S, P>
absl::StatusOr<int64_t> Pack(const S& source, const M& mask, P&& packed) {
  return internal::PackOperand(internal::Operand::Of(source), internal::Operand::Of(mask),
                               internal::Operand::Of(packed));
}

// The reverse. The elements of `destination` that `mask` does not pick stay as they are.
template <internal::Readable P, internal::Mask M, internal::Writable D>
  requires internal::SameDimensions<D, M> && internal::SameElements<P, D>
absl::StatusOr<int64_t> Unpack(const P& packed, const M& mask, D&& destination) {
  return internal::UnpackOperand(internal::Operand::Of(packed), internal::Operand::Of(mask),
                                 internal::Operand::Of(destination));
}

}  // namespace garray

#endif  // GARRAY_ALGORITHMS_PACK_H_

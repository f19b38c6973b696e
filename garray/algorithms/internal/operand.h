// What the algorithms work on: an array, or a slice of one.
#ifndef GARRAY_ALGORITHMS_INTERNAL_OPERAND_H_
#define GARRAY_ALGORITHMS_INTERNAL_OPERAND_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <type_traits>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "garray/array/array.h"
#include "garray/array/internal/array_core.h"
#include "garray/array/slice.h"
#include "garray/layout/box.h"
#include "garray/layout/internal/layout.h"

namespace garray::internal {

template <class T, int N>
ArraySlice<T, N> AsSlice(const ArraySlice<T, N>& slice) {
  return slice;
}
template <class T, int N>
ArraySlice<T, N> AsSlice(Array<T, N>& array) {
  return array.Slice(array.bounds());
}
template <class T, int N>
ArraySlice<const T, N> AsSlice(const Array<T, N>& array) {
  return array.Slice(array.bounds());
}

template <class A>
using SliceOf = decltype(AsSlice(std::declval<A&>()));
template <class A>
using ElementOf = typename SliceOf<A>::value_type;
template <class A>
inline constexpr int kDimensionsOf = SliceOf<A>::kDimensions;

template <class A>
concept Readable = requires { typename SliceOf<A>; };
template <class A>
concept Writable = Readable<A> && !std::is_const_v<typename SliceOf<A>::element_type>;
template <class A, class B>
concept SameDimensions = kDimensionsOf<A> == kDimensionsOf<B>;
template <class A, class B>
concept SameElements = std::same_as<ElementOf<A>, ElementOf<B>>;
template <class A, class B>
concept Alike = SameDimensions<A, B> && SameElements<A, B>;
// Its elements are flags: zero or false, or anything else.
template <class A>
concept Mask = Readable<A> && std::integral<ElementOf<A>>;

// An untyped slice. A *position* counts its indices from zero, in steps of the box.
struct Operand {
  template <Readable A>
  static Operand Of(const A& operand) {
    const auto slice = AsSlice(operand);
    return {ArrayAccess::CoreOf(slice), Ref(slice.box())};
  }

  // It takes as many dimensions of `box` as the array has.
  Operand(const ArrayCore& array, const BoxRef& box);

  const Team& team() const { return core->team(); }
  int64_t element_bytes() const { return core->type().size; }
  BoxRef box() const { return {dims, lo.data(), hi.data(), step.data()}; }
  // Whether both name the same elements, or elements with the same owners and local indices.
  bool SameAs(const Operand& other) const;
  bool AlignedWith(const Operand& other) const;
  // False only if no element is in both.
  bool MayOverlap(const Operand& other) const;
  std::string ToString() const;

  // The part with `count` positions from `first` on, `stride` apart, all by dimension.
  Operand Part(const Coords& first, const Coords& count, const Coords& stride) const;

  const ArrayCore* core;
  int dims;
  Coords lo = {};
  Coords hi = {};
  Coords step = {};
};

// Dimension d of the first operand of an algorithm is dimension axes[d] of the others.
using Axes = Coords;
inline constexpr Axes kSameAxes = {0, 1, 2, 3, 4, 5, 6};

struct Call {
  absl::string_view name;
  bool writes_first = true;  // The others then are the very same elements, or none of them.
  Axes axes = kSameAxes;
  std::string arguments = {};
  absl::Status own = {};
  std::span<const std::byte> value = {};  // One more argument, from BytesToAgreeOn.
  // Otherwise the operands need only be usable and of one team, and `own` has any other mistake.
  bool paired = true;
};

// The bytes of `value` if they are equal on two ranks exactly when it is, and else none.
template <class T>
std::span<const std::byte> BytesToAgreeOn(const T& value) {
  return std::as_bytes(std::span(&value, kComparedByBytes<T> ? 1 : 0));
}

using Operands = std::span<const Operand>;

// Returns why the array or the box of `operand` is unusable, if it is.
absl::Status CheckOperand(const Operand& operand);
// Returns InvalidArgument unless the two have the same shape under `axes`.
absl::Status CheckShapes(const Operand& first, const Operand& other, const Axes& axes);

// Returns InvalidArgument if the two may overlap.
absl::Status CheckApart(const Operand& source, const Operand& destination);
// Returns why `call` cannot be made on `operands`, if it cannot.
absl::Status CheckCall(const Call& call, Operands operands);
// Text that is the same on two ranks exactly if their operands and arguments are.
std::string DescribeCall(const Call& call, Operands operands);

// Whether WithoutSyncs covers the operands, and their partners lie on the same ranks.
bool IsSyncFree(const Call& call, Operands operands);
// Leaves it to the team's next agreement to see that all ranks have made this call.
void NoteUnsynced(const Call& call, Operands operands);

// Begins an algorithm: syncs, and agrees that all ranks make `call` on the same operands, which
// have one team and one shape.
absl::Status Begin(const Call& call, std::initializer_list<Operand> operands);

// The same for one that reaches other ranks only for partners that lie there. If it IsSyncFree and
// has no mistake, this does not communicate. Returns whether it has synced.
absl::StatusOr<bool> BeginPass(const Call& call, std::initializer_list<Operand> operands);

// Collective, between two steps of one: syncs, and returns the `own` of the lowest rank that
// failed, with that rank and the name of `operand`'s array.
absl::Status Confirm(const Operand& operand, const absl::Status& own);

// The same, to end one that wrote, or read from other ranks.
absl::Status End(const Operand& operand, const absl::Status& own = absl::OkStatus());

// Ends one that has not synced. The team's next collective returns a failure of this rank's.
absl::Status EndUnsynced(const Operand& operand, const absl::Status& own);

}  // namespace garray::internal

#endif  // GARRAY_ALGORITHMS_INTERNAL_OPERAND_H_

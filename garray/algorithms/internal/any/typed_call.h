#ifndef GARRAY_ALGORITHMS_INTERNAL_ANY_TYPED_CALL_H_
#define GARRAY_ALGORITHMS_INTERNAL_ANY_TYPED_CALL_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "garray/algorithms/internal/operand.h"
#include "garray/array/any_array.h"
#include "garray/array/array.h"
#include "garray/base/any_value.h"
#include "garray/base/element_type.h"
#include "garray/base/internal/element.h"
#include "garray/layout/any_box.h"
#include "garray/layout/box.h"
#include "garray/team/internal/collective.h"

namespace garray::internal {

// The element types that an algorithm takes.
enum class Takes : uint8_t { kNumbers, kOrdered, kFloating };

template <Takes kTakes, class T>
inline constexpr bool kTaken =
    // NOLINTNEXTLINE(google-readability-casting): it takes the template argument for a cast.
    !(kTakes == Takes::kOrdered && Complex<T>) && !(kTakes == Takes::kFloating && Integer<T>);

// Checks the run-time types of an algorithm's arguments, and then calls its typed form.
class TypedCall {
 public:
  // `name` is the one under which the typed form begins, and `first` is on its team.
  TypedCall(const char* name, const AnySlice& first);

  // These note the first mistake among the arguments.
  void Require(const absl::Status& status) { own_.Update(status); }
  void RequireDimensions(const AnySlice& slice, int dims);
  void RequireSameType(const AnySlice& other);
  // Also with the same number of dimensions.
  void RequireAlike(const AnySlice& other);
  void RequireMask(const AnySlice& mask);
  AnyValue Convert(const AnyValue& value);

  // If this rank has a mistake, it joins the agreement with which the others begin the algorithm,
  // and all get the error. Otherwise this is OK, and not collective.
  absl::Status Check() const;

  // Checks, and returns `body(zero)` for a zero of the first operand's type.
  template <Takes kTakes, class Result = absl::Status, class Body>
  Result Run(Body body) {
    std::optional<Result> result;
    WithNumberType(first_.array().type().kind, [&]<class T>(T zero) {
      if constexpr (kTaken<kTakes, T>) {
        if (own_.ok()) result.emplace(body(zero));
      }
    });
    if (result) return *std::move(result);
    Require(absl::InvalidArgumentError(
        absl::StrCat("it does not take the ", first_.array().type().ToString(), " elements of ",
                     AnyArrayAccess::CoreOf(first_.array())->label().subject())));
    return Check();
  }

 private:
  const char* name_;
  const AnySlice& first_;
  absl::Status own_;
};

// A checked `slice`, for the typed algorithms. They take its dimensions from the array, so one N
// that is large enough serves all arrays.
template <class T, int N = kMaxDimensions>
ArraySlice<T, N> Typed(const AnySlice& slice) {
  const auto padded = [](AnyIndex index) {
    index.resize(N);
    return ToIndex<N>(index);
  };
  const AnyBox& box = slice.box();
  return ArrayAccess::Slice<T, N>(*AnyArrayAccess::CoreOf(slice.array()),
                                  {padded(box.lo()), padded(box.hi()), padded(box.step())});
}

inline Operand Untyped(const AnySlice& slice) { return Operand::Of(Typed<std::byte>(slice)); }

}  // namespace garray::internal

#endif  // GARRAY_ALGORITHMS_INTERNAL_ANY_TYPED_CALL_H_

// The reductions of an AnyArray.
#include "absl/status/statusor.h"
#include "garray/algorithms/any_algorithms.h"
#include "garray/algorithms/internal/any/typed_call.h"
#include "garray/algorithms/reduce.h"
#include "garray/layout/box.h"

namespace garray {

using internal::Takes;
using internal::Typed;
using internal::TypedCall;

namespace {

template <class T>
absl::StatusOr<AnyExtremum> ToAny(const absl::StatusOr<Extremum<T, kMaxDimensions>>& found,
                                  const AnySlice& source) {
  if (!found.ok()) return found.status();
  return AnyExtremum{found->value, internal::CoordSpan(found->index).first(source.array().dims())};
}

}  // namespace

absl::StatusOr<AnyValue> Sum(const AnySlice& source) {
  TypedCall call("Sum", source);
  return call.Run<Takes::kNumbers, absl::StatusOr<AnyValue>>(
      [&]<class T>(T /*zero*/) { return Sum(Typed<T>(source)); });
}

absl::StatusOr<AnyValue> ReproducibleSum(const AnySlice& source) {
  TypedCall call("ReproducibleSum", source);
  return call.Run<Takes::kFloating, absl::StatusOr<AnyValue>>(
      [&]<class T>(T /*zero*/) { return ReproducibleSum(Typed<T>(source)); });
}

absl::StatusOr<AnyValue> Dot(const AnySlice& x, const AnySlice& y) {
  TypedCall call("Dot", x);
  call.RequireAlike(y);
  return call.Run<Takes::kNumbers, absl::StatusOr<AnyValue>>(
      [&]<class T>(T /*zero*/) { return Dot(Typed<T>(x), Typed<T>(y)); });
}

absl::StatusOr<AnyValue> ConjugatedDot(const AnySlice& x, const AnySlice& y) {
  TypedCall call("ConjugatedDot", x);
  call.RequireAlike(y);
  return call.Run<Takes::kNumbers, absl::StatusOr<AnyValue>>(
      [&]<class T>(T /*zero*/) { return ConjugatedDot(Typed<T>(x), Typed<T>(y)); });
}

absl::StatusOr<double> Norm1(const AnySlice& source) {
  TypedCall call("Norm1", source);
  return call.Run<Takes::kNumbers, absl::StatusOr<double>>(
      [&]<class T>(T /*zero*/) { return Norm1(Typed<T>(source)); });
}

absl::StatusOr<double> Norm2(const AnySlice& source) {
  TypedCall call("Norm2", source);
  return call.Run<Takes::kNumbers, absl::StatusOr<double>>(
      [&]<class T>(T /*zero*/) { return Norm2(Typed<T>(source)); });
}

absl::StatusOr<double> NormInf(const AnySlice& source) {
  TypedCall call("NormInf", source);
  return call.Run<Takes::kNumbers, absl::StatusOr<double>>(
      [&]<class T>(T /*zero*/) { return NormInf(Typed<T>(source)); });
}

absl::StatusOr<AnyExtremum> Min(const AnySlice& source) {
  TypedCall call("Min", source);
  return call.Run<Takes::kOrdered, absl::StatusOr<AnyExtremum>>(
      [&]<class T>(T /*zero*/) { return ToAny(Min(Typed<T>(source)), source); });
}

absl::StatusOr<AnyExtremum> Max(const AnySlice& source) {
  TypedCall call("Max", source);
  return call.Run<Takes::kOrdered, absl::StatusOr<AnyExtremum>>(
      [&]<class T>(T /*zero*/) { return ToAny(Max(Typed<T>(source)), source); });
}

}  // namespace garray

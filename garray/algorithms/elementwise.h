// Algorithms that set each element from its index, or from its partners in other operands.
//
// Like all the algorithms, they are collective, and begin and end with a Sync. An operand is an
// array or `array.Slice(box)`. Operands have one team and one shape, and any distributions; those
// that share a distribution and a box need no communication. A source is the very same elements as
// the destination, or none of them. If any of this fails, every rank gets InvalidArgument, or
// OutOfRange for a box, and nothing changes. If a rank runs out of memory, every rank gets
// ResourceExhausted, and the destination may be written in part. A function is called once for each
// element, in no set order, and does not communicate.
#ifndef GARRAY_ALGORITHMS_ELEMENTWISE_H_
#define GARRAY_ALGORITHMS_ELEMENTWISE_H_

#include <cstdint>
#include <utility>

#include "absl/status/status.h"
#include "garray/algorithms/internal/operand.h"
#include "garray/algorithms/internal/traverse.h"
#include "garray/base/internal/combine.h"
#include "garray/base/internal/element.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/layout/box.h"
#include "garray/layout/internal/layout.h"

namespace garray {
namespace internal {

// Sets each element of `destination` to `function` of its partners in `sources`.
template <class Function, class D, class... S>
absl::Status SetEach(const Call& call, Function function, const D& destination,
                     const S&... sources) {
  using T = ElementOf<D>;
  const std::initializer_list<Operand> operands = {Operand::Of(destination),
                                                   Operand::Of(sources)...};
  GARRAY_RETURN_IF_ERROR(Begin(call, operands));
  const absl::Status own = ForEachRow(
      operands,
      [&](const Row& row) {
        row.ForEach<T, const ElementOf<S>...>(
            [&](int64_t /*i*/, T& element, const auto&... inputs) {
              Assign<T>(&element, function(inputs...));
            });
      },
      Positions::kUnused);
  return End(*operands.begin(), own);
}

}  // namespace internal

template <internal::Writable D>
absl::Status Fill(D&& destination, internal::ElementOf<D> value) {
  return internal::SetEach(
      {.name = "Fill", .arguments = internal::ValueText(value)}, [value] { return value; },
      destination);
}

// Sets each element to `function(index)` of its global index.
template <internal::Writable D, class Function>
absl::Status Generate(D&& destination, Function function) {
  using T = internal::ElementOf<D>;
  constexpr int kN = internal::kDimensionsOf<D>;
  const auto operand = internal::Operand::Of(destination);
  GARRAY_RETURN_IF_ERROR(internal::Begin({"Generate"}, {operand}));
  const absl::Status own = internal::ForEachRow(
      {operand},
      [&](const internal::Row& row) {
        const Index<kN> first = internal::ToIndex<kN>(row.index);
        row.ForEach<T>([&, step = row.index_step](int64_t i, T& element) {
          Index<kN> index = first;
          internal::Coordinates(index).back() += i * step;
          internal::Assign<T>(&element, function(std::as_const(index)));
        });
      },
      internal::Positions::kNeeded);
  return internal::End(operand, own);
}

// Sets each element of `destination` to `function` of itself, of its partner in `source`, or of its
// partners in `a` and `b`. The element types may differ.
template <internal::Writable D, class Function>
absl::Status Transform(D&& destination, Function function) {
  return internal::SetEach({"Transform"}, std::move(function), destination, destination);
}
template <internal::Readable S, internal::Writable D, class Function>
  requires internal::SameDimensions<S, D>
absl::Status Transform(const S& source, D&& destination, Function function) {
  return internal::SetEach({"Transform"}, std::move(function), destination, source);
}
template <internal::Readable A, internal::Readable B, internal::Writable D, class Function>
  requires internal::SameDimensions<A, D> && internal::SameDimensions<B, D>
absl::Status Transform(const A& a, const B& b, D&& destination, Function function) {
  return internal::SetEach({"Transform"}, std::move(function), destination, a, b);
}

// x *= alpha.
template <internal::Writable X, internal::Number T = internal::ElementOf<X>>
absl::Status Scale(X&& x, internal::ElementOf<X> alpha) {
  return internal::SetEach(
      {.name = "Scale", .arguments = internal::ValueText(alpha)},
      [alpha](T element) { return internal::Combine<Op::kProduct>(alpha, element); }, x, x);
}

// y += alpha * x.
template <internal::Readable X, internal::Writable Y, internal::Number T = internal::ElementOf<Y>>
  requires internal::Alike<X, Y>
absl::Status Axpy(internal::ElementOf<Y> alpha, const X& x, Y&& y) {
  const auto update = [alpha](T addend, T element) {
    return internal::Combine<Op::kSum>(element, internal::Combine<Op::kProduct>(alpha, addend));
  };
  return internal::SetEach({.name = "Axpy", .arguments = internal::ValueText(alpha)}, update, y, x,
                           y);
}

}  // namespace garray

#endif  // GARRAY_ALGORITHMS_ELEMENTWISE_H_

// Algorithms that set each element from its index, or from its partners in other operands.
//
// Like all the algorithms, they are collective, and begin and end with a Sync, unless WithoutSyncs
// says otherwise. An operand is an array or `array.Slice(box)`. Operands have one team and one
// shape, and any distributions; those that share a distribution and a box need no communication. A
// source is the very same elements as the destination, or none of them. If any of this fails, every
// rank gets InvalidArgument, or OutOfRange for a box, and nothing changes. If a rank runs out of
// memory, every rank gets ResourceExhausted, and the destination may be written in part. A function
// is called once for each element, in no set order, and does not communicate.
#ifndef GARRAY_ALGORITHMS_ELEMENTWISE_H_
#define GARRAY_ALGORITHMS_ELEMENTWISE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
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

// Sets the first elements of a row of numbers with no gaps, and returns how many. It computes
// several before it stores any, which lets a compiler use vectors at -O2 without a test for
// overlap.
template <class T, class... S, class Function>
[[gnu::always_inline]] inline int64_t SetInGroups(const Row& row, Function& function) {
  constexpr int64_t kGroup = 8;
  const int64_t count = row.count - (row.count % kGroup);
  [&]<size_t... k>(std::index_sequence<k...> /*sources*/) __attribute__((always_inline)) {
    const auto at = row.data;
    for (int64_t first = 0; first < count; first += kGroup) {
      std::array<T, kGroup> results;
#pragma GCC unroll 8
      for (int64_t i = 0; i < kGroup; ++i)
        Assign<T>(&results[i], function(reinterpret_cast<const S*>(at[k + 1])[first + i]...));
#pragma GCC unroll 8
      for (int64_t i = 0; i < kGroup; ++i) reinterpret_cast<T*>(at[0])[first + i] = results[i];
    }
  }(std::index_sequence_for<S...>());
  return count;
}

template <class T, class... S, class Function>
[[gnu::always_inline]] inline void SetRow(const Row& row, Function& function) {
  int64_t done = 0;
  if constexpr (Real<T>) {
    if (row.dense(1 + sizeof...(S))) done = SetInGroups<T, S...>(row, function);
  }
  row.ForEach<T, const S...>(
      [&](int64_t /*i*/, T& element, const auto&... inputs) {
        Assign<T>(&element, function(inputs...));
      },
      done);
}

// Sets each element of `destination` to `function` of its partners in `sources`.
template <class Function, class D, class... S>
absl::Status SetEach(const Call& call, Function function, const D& destination,
                     const S&... sources) {
  const auto set = [&](const Sheet& sheet) {
    // What a copy has captured stays in registers, since no store can change it.
    constexpr bool kCopies = sizeof(Function) <= 64 && std::is_trivially_copyable_v<Function> &&
                             std::is_copy_constructible_v<Function> &&
                             std::is_invocable_v<const Function&, const ElementOf<S>&...>;
    std::conditional_t<kCopies, Function, Function&> each = function;
    sheet.ForEachRow([&](const Row& row) __attribute__((always_inline)) {
      SetRow<ElementOf<D>, ElementOf<S>...>(row, each);
    });
    if constexpr (kCopies) std::construct_at(&function, each);  // It may have mutable members.
  };
  return RunPass(call, {Operand::Of(destination), Operand::Of(sources)...}, set);
}

// y += alpha * x, for numbers of the operands' type.
absl::Status AddScaled(const Call& call, const void* alpha, const Operand& x, const Operand& y);

}  // namespace internal

template <internal::Writable D>
absl::Status Fill(D&& destination, internal::ElementOf<D> value) {
  return internal::SetEach(
      {.name = "Fill", .value = internal::BytesToAgreeOn(value)}, [value] { return value; },
      destination);
}

// Sets each element to `function(index)` of its global index.
template <internal::Writable D, class Function>
absl::Status Generate(D&& destination, Function function) {
  using T = internal::ElementOf<D>;
  constexpr int kN = internal::kDimensionsOf<D>;
  const auto set = [&](const internal::Row& row) {
    const Index<kN> first = internal::ToIndex<kN>(row.index);
    row.ForEach<T>([&, step = row.index_step](int64_t i, T& element) {
      Index<kN> index = first;
      internal::Coordinates(index).back() += i * step;
      internal::Assign<T>(&element, function(std::as_const(index)));
    });
  };
  return internal::RunPass({"Generate"}, {internal::Operand::Of(destination)}, internal::ByRow(set),
                           internal::Positions::kNeeded);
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
      {.name = "Scale", .value = internal::BytesToAgreeOn(alpha)},
      [alpha](T element) { return internal::Combine<Op::kProduct>(alpha, element); }, x, x);
}

// y += alpha * x.
template <internal::Readable X, internal::Writable Y, internal::Number T = internal::ElementOf<Y>>
  requires internal::Alike<X, Y>
absl::Status Axpy(internal::ElementOf<Y> alpha, const X& x, Y&& y) {
  return internal::AddScaled({.name = "Axpy", .value = internal::BytesToAgreeOn(alpha)}, &alpha,
                             internal::Operand::Of(x), internal::Operand::Of(y));
}

}  // namespace garray

#endif  // GARRAY_ALGORITHMS_ELEMENTWISE_H_

// Parameters that answer a common mistake with one sentence from the compiler.
#ifndef GARRAY_BASE_INTERNAL_ARGUMENTS_H_
#define GARRAY_BASE_INTERNAL_ARGUMENTS_H_

#include <concepts>
#include <ranges>
#include <span>
#include <type_traits>
#include <utility>

#include "garray/base/internal/element.h"
#include "garray/base/op.h"

namespace garray::internal {

// A range that a list of Item cannot borrow.
template <class Range, class Item>
concept Unlistable =
    std::ranges::range<Range> && !std::constructible_from<std::span<Item>, Range> &&
    !std::convertible_to<Range, Item>;

template <class Range>
void RefuseList() {
  static_assert(sizeof(Range) == 0,
                "a list is a contiguous range of exactly the type that the call names, and not "
                "const if it takes results: copy this one into such a std::vector");
}

// A parameter that takes whatever a std::span<Item> takes.
template <class Item>
struct List : std::span<Item> {
  using Span = std::span<Item>;
  using Span::Span;
  // NOLINTBEGIN(google-explicit-constructor,bugprone-forwarding-reference-overload)
  List(Span span) : Span(span) {}
  template <std::convertible_to<Span> Source>
    requires(!std::ranges::contiguous_range<Source> ||
             !(std::ranges::borrowed_range<Source> || std::is_const_v<Item>))
  List(Source&& source) : Span(static_cast<Span>(std::forward<Source>(source))) {}
  template <Unlistable<Item> Range>
  List(Range&& /*range*/) {
    RefuseList<Range>();
  }
  // NOLINTEND(google-explicit-constructor,bugprone-forwarding-reference-overload)
};

// A built-in array that would pass for one T, as any does for a bool.
template <class Values, class T>
concept MistakenFor = std::is_array_v<Values> && std::same_as<T, bool>;

// What a call takes in place of an Op.
template <class Function>
concept NotOp = !std::convertible_to<Function, Op>;

template <class Function, class T, class V>
concept Combines = !std::is_void_v<std::invoke_result_t<Function&, const T&, const V&>>;

// Returns `combine`, if it can combine a V into a T. If not, compiling stops with one error.
template <class T, class V = T, class Function>
decltype(auto) CheckedCombiner(Function& combine) {
  if constexpr (Combines<Function, T, V>) {
    return (combine);
  } else {
    static_assert(sizeof(Function) == 0,
                  "a combining function takes its two arguments by value or const reference, and "
                  "returns the result");
    return [](const T& held, const V& /*value*/) { return held; };
  }
}

}  // namespace garray::internal

#endif  // GARRAY_BASE_INTERNAL_ARGUMENTS_H_

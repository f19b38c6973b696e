// Collective reductions of an array or a slice. Every rank gets the result. elementwise.h has the
// rules of all the algorithms; here operands may overlap freely.
#ifndef GARRAY_ALGORITHMS_REDUCE_H_
#define GARRAY_ALGORITHMS_REDUCE_H_

#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <type_traits>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/algorithms/internal/exact_sum.h"
#include "garray/algorithms/internal/operand.h"
#include "garray/algorithms/internal/partial.h"
#include "garray/algorithms/internal/term.h"
#include "garray/algorithms/internal/traverse.h"
#include "garray/base/internal/arguments.h"
#include "garray/base/internal/combine.h"
#include "garray/base/internal/element.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/layout/box.h"
#include "garray/layout/internal/layout.h"

namespace garray {

// A least or greatest element.
template <class T, int N>
struct Extremum {
  T value;
  Index<N> index;  // Global.
};

namespace internal {

// Collective. Combines all ranks' `own`, unless some rank's walk has failed. Word of that travels
// with the values, so success costs no further agreement.
template <class R, class Function>
absl::StatusOr<Partial<R>> JoinRanks(const Operand& operand, const absl::Status& walked,
                                     const Partial<R>& own, Function& combine) {
  struct Share {
    Partial<R> partial;
    bool failed;
  };
  const auto join = [&](const Share& a, const Share& b) {
    return Share{Join(a.partial, b.partial, combine), a.failed || b.failed};
  };
  GARRAY_ASSIGN_OR_RETURN(const Share all,
                          operand.team().AllReduce(Share{own, !walked.ok()}, join));
  if (all.failed) return End(operand, walked);
  return all.partial;
}

// Combines `initial`, once, with `map` of all partners in `sources`.
template <class R, class Function, class Map, class... S>
absl::StatusOr<R> Fold(const char* name, R initial, Function&& combine, Map map,
                       const S&... sources) {
  const std::initializer_list<Operand> operands = {Operand::Of(sources)...};
  GARRAY_RETURN_IF_ERROR(
      BeginPass({.name = name, .writes_first = false, .value = BytesToAgreeOn(initial)}, operands)
          .status());
  Partial<R> own;
  const absl::Status walked =
      ForEachSheet(operands, ByRow([&](const Row& row) {
                     R sum = ZeroBytes<R>();
                     row.ForEach<const ElementOf<S>...>([&](int64_t i, const auto&... elements) {
                       const R value = map(elements...);
                       Assign<R>(&sum, i == 0 ? value : R(combine(std::as_const(sum), value)));
                     });
                     own = Join(own, {sum, true}, combine);
                   }),
                   Positions::kUnused);
  GARRAY_ASSIGN_OR_RETURN(own, JoinRanks(*operands.begin(), walked, own, combine));
  return Join({initial, true}, own, combine).value;
}

template <class S, class Before, class Result = Extremum<ElementOf<S>, kDimensionsOf<S>>>
absl::StatusOr<Result> FindFirst(const char* name, const S& source, Before before) {
  using T = ElementOf<S>;
  const auto wins = [&](const T& a, const T& b) {
    if constexpr (std::is_floating_point_v<T>) {
      if (std::isnan(a)) return !std::isnan(b);
    }
    return before(a, b);
  };
  const auto better = [&](const Result& a, const Result& b) {
    return wins(a.value, b.value) || (!wins(b.value, a.value) && a.index < b.index) ? a : b;
  };
  const auto operand = Operand::Of(source);
  Call call = {.name = name};
  if (operand.box().size() == 0)
    call.own = absl::InvalidArgumentError(operand.ToString() + " is empty");
  GARRAY_RETURN_IF_ERROR(BeginPass(call, {operand}).status());
  Partial<Result> own;
  const absl::Status walked = ForEachSheet(
      {&operand, 1}, ByRow([&](const Row& row) {
        Result best = {LoadBytes<T>(row.data[0]), ToIndex<kDimensionsOf<S>>(row.index)};
        int64_t at = 0;
        row.ForEach<const T>([&](int64_t i, const T& element) {
          if (!wins(element, best.value)) return;
          best.value = element;
          at = i;
        });
        Coordinates(best.index)[operand.dims - 1] += at * row.index_step;
        own = Join(own, {best, true}, better);
      }),
      Positions::kNeeded);
  GARRAY_ASSIGN_OR_RETURN(own, JoinRanks(operand, walked, own, better));
  return own.value;
}

}  // namespace internal

// Combines `initial` with all elements, or with `map` of each. `combine` is associative and
// commutative, and the result trivially copyable.
template <internal::Readable S, class Function>
absl::StatusOr<internal::ElementOf<S>> Reduce(const S& source, internal::ElementOf<S> initial,
                                              Function combine) {
  return internal::Fold("Reduce", initial,
                        internal::CheckedCombiner<internal::ElementOf<S>>(combine), std::identity(),
                        source);
}
template <internal::Readable S, class R, class Function, class Map>
absl::StatusOr<R> TransformReduce(const S& source, R initial, Function combine, Map map) {
  return internal::Fold("TransformReduce", initial, internal::CheckedCombiner<R>(combine),
                        std::move(map), source);
}
// The same with `map` of each pair of partners. The element types may differ.
template <internal::Readable A, internal::Readable B, class R, class Function, class Map>
  requires internal::SameDimensions<A, B>
absl::StatusOr<R> TransformReduce(const A& a, const B& b, R initial, Function combine, Map map) {
  return internal::Fold("TransformReduce", initial, internal::CheckedCombiner<R>(combine),
                        std::move(map), a, b);
}

// Integers wrap round in their own type. Others are summed in double precision, and their rounding
// depends on the distribution.
template <internal::Readable S, internal::Number T = internal::ElementOf<S>>
absl::StatusOr<T> Sum(const S& source) {
  return internal::RunTerm<T>(internal::Term::Of(internal::Term::Kind::kSum, source));
}

// The exact sum of floating-point or complex elements, rounded to double and then to their type.
// It has the same bits at any rank count and in any distribution, and is slower than Sum.
template <internal::Readable S, class T = internal::ElementOf<S>>
  requires internal::Real<T> || internal::Complex<T>
absl::StatusOr<T> ReproducibleSum(const S& source) {
  const auto operand = internal::Operand::Of(source);
  GARRAY_RETURN_IF_ERROR(internal::Begin({"ReproducibleSum"}, {operand}));
  std::array<internal::ExactSum, 2> parts;
  const absl::Status walked =
      internal::ForEachSheet({&operand, 1}, internal::ByRow([&](const internal::Row& row) {
                               row.ForEach<const T>([&](int64_t /*i*/, const T& element) {
                                 parts[0].Add(std::real(element));
                                 if constexpr (internal::Complex<T>) parts[1].Add(element.imag());
                               });
                             }),
                             internal::Positions::kUnused);
  GARRAY_RETURN_IF_ERROR(internal::Confirm(operand, walked));
  GARRAY_ASSIGN_OR_RETURN(const double real, parts[0].Total(operand.team()));
  if constexpr (internal::Complex<T>) {
    GARRAY_ASSIGN_OR_RETURN(const double imaginary, parts[1].Total(operand.team()));
    return T(std::complex(real, imaginary));
  } else {
    return static_cast<T>(real);
  }
}

// The least or greatest element, and of equal ones the first in row-major order. A NaN wins, as in
// NumPy. Returns InvalidArgument if there is no element.
template <internal::Readable S>
auto Min(const S& source)
    -> absl::StatusOr<Extremum<internal::ElementOf<S>, internal::kDimensionsOf<S>>> {
  return internal::FindFirst("Min", source, std::less());
}
template <internal::Readable S>
auto Max(const S& source)
    -> absl::StatusOr<Extremum<internal::ElementOf<S>, internal::kDimensionsOf<S>>> {
  return internal::FindFirst("Max", source, [](const auto& a, const auto& b) { return b < a; });
}

// The sum of the products of partners, as in Sum. Dot conjugates nothing, and ConjugatedDot `x`.
template <internal::Readable X, internal::Readable Y, internal::Number T = internal::ElementOf<X>>
  requires internal::Alike<X, Y>
absl::StatusOr<T> Dot(const X& x, const Y& y) {
  return internal::RunTerm<T>(internal::Term::Of(internal::Term::Kind::kDot, x, y));
}
template <internal::Readable X, internal::Readable Y, internal::Number T = internal::ElementOf<X>>
  requires internal::Alike<X, Y>
absl::StatusOr<T> ConjugatedDot(const X& x, const Y& y) {
  return internal::RunTerm<T>(internal::Term::Of(internal::Term::Kind::kConjugatedDot, x, y));
}

// The norms of all elements as one vector: the sum of their magnitudes, the greatest of these, and
// the root of the sum of their squares, which overflows only if the result does.
template <internal::Readable S, internal::Number T = internal::ElementOf<S>>
absl::StatusOr<double> Norm1(const S& source) {
  return internal::RunTerm<double>(internal::Term::Of(internal::Term::Kind::kNorm1, source));
}
template <internal::Readable S, internal::Number T = internal::ElementOf<S>>
absl::StatusOr<double> NormInf(const S& source) {
  return internal::RunTerm<double>(internal::Term::Of(internal::Term::Kind::kNormInf, source));
}
template <internal::Readable S, internal::Number T = internal::ElementOf<S>>
absl::StatusOr<double> Norm2(const S& source) {
  auto squares = internal::Term::Of(internal::Term::Kind::kSquares, source);
  GARRAY_RETURN_IF_ERROR(internal::RunTerms(squares.operands[0].team(), "Norm2", {&squares, 1}));
  return internal::RootOfSquares(squares);
}

}  // namespace garray

#endif  // GARRAY_ALGORITHMS_REDUCE_H_

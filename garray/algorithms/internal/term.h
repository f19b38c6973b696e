#ifndef GARRAY_ALGORITHMS_INTERNAL_TERM_H_
#define GARRAY_ALGORITHMS_INTERNAL_TERM_H_

#include <array>
#include <complex>
#include <cstdint>
#include <span>
#include <type_traits>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/algorithms/internal/operand.h"
#include "garray/base/element_type.h"
#include "garray/base/status_macros.h"
#include "garray/team/internal/total.h"
#include "garray/team/team.h"

namespace garray::internal {

// A built-in reduction of numbers. Several can share one collective.
struct Term {
  enum class Kind : uint8_t { kSum, kDot, kConjugatedDot, kNorm1, kSquares, kNormInf };

  template <Readable X>
  static Term Of(Kind kind, const X& x) {
    return Of(kind, x, x);
  }
  template <Readable X, Readable Y>
  static Term Of(Kind kind, const X& x, const Y& y) {
    return {kind, {Operand::Of(x), Operand::Of(y)}};
  }

  // Once it has run. T is double for a norm, and else the type of the elements.
  template <Number T>
  T Result() const {
    if constexpr (Complex<T>) {
      return T(std::complex(totals[0].As<double>(), totals[1].As<double>()));
    } else {
      return static_cast<T>(totals[0].As<std::conditional_t<Real<T>, double, int64_t>>());
    }
  }

  Kind kind;
  std::array<Operand, 2> operands;   // The second counts only in a dot.
  std::array<Total, 2> totals = {};  // The second is an imaginary part.
};

// The name of the algorithm that runs one such term.
const char* NameOf(Term::Kind kind);

// Collective. Sets the totals of `terms`, and combines the ranks' `others` in the same step.
// The caller has noted the kinds of those with NoteUnsyncedCall.
absl::Status RunTerms(const Team& team, const char* name, std::span<Term> terms,
                      std::span<Total> others = {});

// Collective.
template <Number T>
absl::StatusOr<T> RunTerm(Term term) {
  GARRAY_RETURN_IF_ERROR(RunTerms(term.operands[0].team(), NameOf(term.kind), {&term, 1}));
  return term.Result<T>();
}

// Collective. The root of a term of kSquares that has run. If the squares have overflowed or
// underflowed, it reads the elements again.
absl::StatusOr<double> RootOfSquares(const Term& squares);

}  // namespace garray::internal

#endif  // GARRAY_ALGORITHMS_INTERNAL_TERM_H_

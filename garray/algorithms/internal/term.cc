#include "garray/algorithms/internal/term.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <type_traits>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/algorithms/internal/operand.h"
#include "garray/algorithms/internal/products.h"
#include "garray/algorithms/internal/traverse.h"
#include "garray/base/element_type.h"
#include "garray/base/internal/combine.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/team/internal/collective.h"
#include "garray/team/internal/total.h"
#include "garray/team/team.h"

namespace garray::internal {
namespace {

using TermKind = Term::Kind;

// What a T is summed in: in a float, a sum of ones stops at 2^24.
template <class T>
using Wide = std::conditional_t<Real<T>, double,
                                std::conditional_t<Complex<T>, std::complex<double>, int64_t>>;

template <class T>
double Magnitude(const T& value) {
  if constexpr (Complex<T>) {
    return std::abs(std::complex<double>(value));
  } else {
    return std::fabs(static_cast<double>(value));
  }
}

bool IsDot(const Term& term) {
  return term.kind == TermKind::kDot || term.kind == TermKind::kConjugatedDot;
}

Operands OperandsOf(const Term& term) {
  return std::span(term.operands).first(IsDot(term) ? 2 : 1);
}

Call CallOf(const Term& term) { return {.name = NameOf(term.kind), .writes_first = false}; }

bool HasImaginaryPart(const Term& term) {
  return term.operands[0].core->type().is_complex() && (term.kind == TermKind::kSum || IsDot(term));
}

void StartTotals(Term& term) {
  const bool of_elements = term.kind == TermKind::kSum || IsDot(term);
  const bool whole = of_elements && term.operands[0].core->type().is_integer();
  term.totals.fill(whole ? Total(int64_t{0}, Op::kSum) : Total(0.0, Op::kSum));
  // The bits of magnitudes are in the same order as those, and put a NaN last.
  if (term.kind == TermKind::kNormInf) term.totals[0] = Total(int64_t{0}, Op::kMax);
}

// Combines `map` of the partners in a sheet, which are of the types Ts, into a term's totals.
template <Op kOp, class... Ts, class Map>
void AddMapped(const Sheet& sheet, Term& term, Map map) {
  using Sum = std::invoke_result_t<Map, Ts...>;
  Sum sum = {};
  sheet.ForEachRow([&](const Row& row) {
    Sum of_row = {};
    row.ForEach<const Ts...>(
        [&](int64_t /*i*/, const Ts&... each) { of_row = Combine<kOp>(of_row, map(each...)); });
    sum = Combine<kOp>(sum, of_row);
  });
  if constexpr (Complex<Sum>) {
    term.totals[0].Join(Total(sum.real(), kOp));
    term.totals[1].Join(Total(sum.imag(), kOp));
  } else {
    term.totals[0].Join(Total(sum, kOp));
  }
}

// In kSquares, each magnitude is divided by `unit`.
template <class T>
void AddSheet(const Sheet& sheet, Term& term, double unit) {
  const int count = IsDot(term) ? 2 : 1;
  if constexpr (Real<T>) {
    if ((IsDot(term) || (term.kind == TermKind::kSquares && unit == 1)) && sheet.first.dense(count))
      return term.totals[0].Join(Total(SumProducts<T>(sheet, count - 1), Op::kSum));
  }
  const auto widen = [](T x) { return static_cast<Wide<T>>(x); };
  const auto times = [=](T x, T y) { return Combine<Op::kProduct>(widen(x), widen(y)); };
  switch (term.kind) {
    case TermKind::kSum:
      return AddMapped<Op::kSum, T>(sheet, term, widen);
    case TermKind::kConjugatedDot:
      if constexpr (Complex<T>) {
        return AddMapped<Op::kSum, T, T>(sheet, term,
                                         [=](T x, T y) { return times(std::conj(x), y); });
      }
      [[fallthrough]];
    case TermKind::kDot:
      return AddMapped<Op::kSum, T, T>(sheet, term, times);
    case TermKind::kNorm1:
      return AddMapped<Op::kSum, T>(sheet, term, [](T x) { return Magnitude(x); });
    case TermKind::kSquares:
      return AddMapped<Op::kSum, T>(sheet, term, [=](T x) {
        const double size = unit == 1 ? Magnitude(x) : Magnitude(x) / unit;
        return size * size;
      });
    case TermKind::kNormInf:
      return AddMapped<Op::kMax, T>(
          sheet, term, [](T x) { return std::bit_cast<int64_t>(std::fabs(Magnitude(x))); });
  }
}

// Collective, unless WithoutSyncs covers all the terms.
absl::Status BeginTerms(const Team& team, const char* name, std::span<const Term> terms) {
  TeamState& state = StateOf(team);
  absl::Status own;
  bool sync_free = !terms.empty();
  for (const Term& term : terms) {
    own.Update(CheckCall(CallOf(term), OperandsOf(term)));
    if (&StateOf(term.operands[0].team()) != &state) {
      own.Update(absl::InvalidArgumentError(term.operands[0].ToString() + " is of another team"));
    }
    sync_free = sync_free && IsSyncFree(CallOf(term), OperandsOf(term));
  }
  if (sync_free && own.ok()) {
    for (const Term& term : terms) NoteUnsynced(CallOf(term), OperandsOf(term));
    return own;
  }
  std::string arguments;
  for (const Term& term : terms) {
    absl::StrAppend(&arguments, NameOf(term.kind), " of ",
                    DescribeCall(CallOf(term), OperandsOf(term)));
  }
  return SyncAndAgree(state, name, arguments, Blame(state, name, own));
}

absl::Status RunScaledTerms(const Team& team, const char* name, std::span<Term> terms,
                            std::span<Total> others, double unit) {
  GARRAY_RETURN_IF_ERROR(BeginTerms(team, name, terms));
  absl::InlinedVector<Total, kMostTotals> totals(others.begin(), others.end());
  absl::Status own;
  for (Term& term : terms) {
    const ArrayCore& array = *term.operands[0].core;
    const auto add = [&](const Sheet& sheet) {
      WithNumberType(array.type().kind,
                     [&]<class T>(T /*zero*/) { AddSheet<T>(sheet, term, unit); });
    };
    StartTotals(term);
    own.Update(array.Blame(ForEachSheet(OperandsOf(term), add, Positions::kUnused)));
    totals.push_back(term.totals[0]);
    if (HasImaginaryPart(term)) totals.push_back(term.totals[1]);
  }
  GARRAY_RETURN_IF_ERROR(AgreeOnTotals(StateOf(team), name, {}, own, totals));
  auto next = totals.begin();
  for (Total& other : others) other = *next++;
  for (Term& term : terms) {
    term.totals[0] = *next++;
    if (HasImaginaryPart(term)) term.totals[1] = *next++;
  }
  return absl::OkStatus();
}

}  // namespace

const char* NameOf(Term::Kind kind) {
  static constexpr std::array kNames = {"Sum", "Dot", "ConjugatedDot", "Norm1", "Norm2", "NormInf"};
  return kNames[static_cast<size_t>(kind)];
}

absl::Status RunTerms(const Team& team, const char* name, std::span<Term> terms,
                      std::span<Total> others) {
  return RunScaledTerms(team, name, terms, others, /*unit=*/1);
}

absl::StatusOr<double> RootOfSquares(const Term& squares) {
  const auto sum = squares.Result<double>();
  if (sum > 1e-270 && std::isfinite(sum)) return std::sqrt(sum);
  GARRAY_ASSIGN_OR_RETURN(const double greatest,
                          RunTerm<double>({TermKind::kNormInf, squares.operands}));
  if (greatest == 0 || !std::isfinite(greatest)) return greatest;
  Term scaled = squares;
  GARRAY_RETURN_IF_ERROR(
      RunScaledTerms(scaled.operands[0].team(), "Norm2", {&scaled, 1}, {}, greatest));
  return greatest * std::sqrt(scaled.Result<double>());
}

}  // namespace garray::internal

#include "garray/algorithms/reduction_batch.h"

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "garray/algorithms/internal/term.h"
#include "garray/base/element_type.h"
#include "garray/base/internal/element.h"
#include "garray/base/status_macros.h"
#include "garray/team/internal/collective.h"
#include "garray/team/internal/total.h"

namespace garray {

absl::Status ReductionBatch::Run() {
  using internal::LoadBytes;
  using internal::Total;
  constexpr const char* kName = "ReductionBatch::Run";
  internal::TeamState& state = internal::StateOf(team_);
  absl::InlinedVector<Total, internal::kMostTotals> totals;
  absl::InlinedVector<uint8_t, internal::kMostTotals> kinds;  // For the ranks to agree on.
  for (const OwnNumber& number : numbers_) {
    if (const absl::Status own = internal::CheckReduction(number.type, number.op); !own.ok())
      return internal::Agree(state, kName, {}, internal::Blame(state, kName, own));
    totals.push_back(number.type.is_integer() ? Total(LoadBytes<int64_t>(number.at), number.op)
                                              : Total(LoadBytes<double>(number.at), number.op));
    kinds.push_back(static_cast<uint8_t>(number.type.kind));
    kinds.push_back(static_cast<uint8_t>(number.op));
  }
  if (!kinds.empty()) internal::NoteUnsyncedCall(state, kinds.data(), kinds.size());
  GARRAY_RETURN_IF_ERROR(internal::RunTerms(team_, kName, terms_, totals));
  for (internal::Term& term : terms_) {
    if (term.kind != Kind::kSquares) continue;
    GARRAY_ASSIGN_OR_RETURN(const double root, internal::RootOfSquares(term));
    term.totals[0] = Total(root, Op::kSum);
  }
  for (size_t i = 0; i < terms_.size(); ++i) {
    WithNumberType(results_[i].type.kind, [&]<class T>(T /*zero*/) {
      const T result = terms_[i].Result<T>();
      std::memcpy(results_[i].at, &result, sizeof(T));
    });
  }
  for (size_t i = 0; i < numbers_.size(); ++i) {
    const auto bits = totals[i].As<int64_t>();
    std::memcpy(numbers_[i].at, &bits, sizeof(bits));
  }
  return absl::OkStatus();
}

}  // namespace garray

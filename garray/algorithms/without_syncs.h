#ifndef GARRAY_ALGORITHMS_WITHOUT_SYNCS_H_
#define GARRAY_ALGORITHMS_WITHOUT_SYNCS_H_

#include <functional>
#include <memory>
#include <vector>

#include "absl/status/status.h"
#include "garray/array/any_array.h"
#include "garray/array/array.h"
#include "garray/array/internal/array_core.h"
#include "garray/team/team.h"

namespace garray {

// One of the arrays that WithoutSyncs covers. Any Array or AnyArray converts to it.
class CoveredArray {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  template <class T, int N>
  CoveredArray(const Array<T, N>& array) : core_(internal::ArrayAccess::CoreOf(array)) {}
  CoveredArray(const AnyArray& array) : core_(internal::AnyArrayAccess::CoreOf(array)) {}
  // NOLINTEND(google-explicit-constructor)

 private:
  friend absl::Status WithoutSyncs(const Team& team, const std::vector<CoveredArray>& arrays,
                                   const std::function<absl::Status()>& body);

  std::shared_ptr<internal::ArrayCore> core_;
};

// Collective. Calls `body` between two Syncs, with the promise that no rank makes a one-sided call
// on `arrays` meanwhile. Local views, halos and collectives are free to use them.
//
//   garray::WithoutSyncs(team, {x, r, p}, [&]() -> absl::Status {
//     ... garray::Axpy(alpha, p, x) ... garray::Dot(r, r) ...
//   });
//
// An algorithm then leaves out its syncs if all its operands are among `arrays`, and have one
// distribution and one box. So Fill, Generate, Transform, Scale, Axpy and Copy do not communicate,
// a reduction only joins its results, and a sparse product waits only for its neighbours. None of
// them completes operations on other arrays. The remaining algorithms sync as always.
//
// If the ranks make different calls there, or one runs out of memory, all get the error from their
// next call that joins them. Checked mode reports a one-sided call, at the latest on return.
// Returns the error of the lowest rank on which `body` fails or throws.
absl::Status WithoutSyncs(const Team& team, const std::vector<CoveredArray>& arrays,
                          const std::function<absl::Status()>& body);

}  // namespace garray

#endif  // GARRAY_ALGORITHMS_WITHOUT_SYNCS_H_

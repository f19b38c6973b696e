// Checks that one-sided calls give the right results on the path that a team takes.

#ifndef GARRAY_DOCTOR_CHECKS_H_
#define GARRAY_DOCTOR_CHECKS_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "garray/base/internal/element.h"
#include "garray/team/team.h"

namespace garray::internal {

// Each entry names an operation, and the form of its call.
struct Findings {
  void Record(bool is_right, const std::string& what) {
    is_right ? void(++right) : wrong.push_back(what);
  }

  int right = 0;
  std::vector<std::string> wrong;
  std::vector<std::string> refused;  // By garray, which knows that this MPI gets them wrong.
};

// Collective. All ranks update the same elements at once, with every operation that `type` has.
absl::Status CheckAtomics(const Team& team, ElementType type, Findings& findings);

// Collective. Each rank puts, gets and accumulates on another node's block, with and without gaps,
// and completes that in every way that there is.
absl::Status CheckTransfers(const Team& team, Findings& findings);

}  // namespace garray::internal

#endif  // GARRAY_DOCTOR_CHECKS_H_

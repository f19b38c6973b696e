#include "garray/algorithms/without_syncs.h"

#include <functional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "garray/base/internal/catch.h"
#include "garray/base/internal/log.h"
#include "garray/base/status_macros.h"
#include "garray/team/internal/collective.h"
#include "garray/team/team.h"

namespace garray {

absl::Status WithoutSyncs(const Team& team, const std::vector<CoveredArray>& arrays,
                          const std::function<absl::Status()>& body) {
  constexpr const char* kName = "WithoutSyncs";
  internal::TeamState& state = internal::StateOf(team);
  std::string arguments;
  absl::Status own;
  for (const CoveredArray& array : arrays) {
    if (array.core_ == nullptr) internal::Fatal("WithoutSyncs: an array was moved from");
    absl::StrAppend(&arguments, array.core_->identity(), "; ");
    if (&internal::StateOf(array.core_->team()) != &state)
      own.Update(absl::InvalidArgumentError(array.core_->identity() + " is of another team"));
  }
  GARRAY_RETURN_IF_ERROR(
      internal::SyncAndAgree(state, kName, arguments, internal::Blame(state, kName, own)));
  for (const CoveredArray& array : arrays) array.core_->CountSyncFreeScope(1);
  own = internal::Catch(std::cref(body));
  for (const CoveredArray& array : arrays) array.core_->CountSyncFreeScope(-1);
  return internal::SyncAndAgree(state, "the end of WithoutSyncs", {}, own);
}

}  // namespace garray

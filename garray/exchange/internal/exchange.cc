#include "garray/exchange/exchange.h"

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "garray/team/internal/collective.h"

namespace garray::internal {

absl::Status BeginExchange(TeamState& team, const std::string& kind,
                           std::optional<int64_t> queue_bytes) {
  absl::Status own;
  if (queue_bytes && *queue_bytes < 0) {
    own = absl::InvalidArgumentError(absl::StrCat("queue_bytes is negative: ", *queue_bytes));
  }
  return SyncAndAgree(team, "Exchange", queue_bytes ? kind + ", and handlers that send" : kind,
                      Blame(team, "Exchange", own));
}

}  // namespace garray::internal

#include "garray/check/internal/watch.h"

#include <algorithm>
#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "garray/base/status_macros.h"
#include "garray/check/internal/auditor.h"
#include "garray/check/internal/clock_board.h"
#include "garray/check/internal/traffic.h"
#include "garray/rma/internal/window.h"
#include "garray/team/internal/label.h"
#include "garray/team/mpi_lock.h"
#include "garray/team/team.h"

namespace garray::internal {

absl::StatusOr<std::shared_ptr<const Watch>> Watch::Create(const Label& label) {
  const Team& team = label.team();
  if (!team.options().check && !team.options().stats) return nullptr;
  GARRAY_ASSIGN_OR_RETURN(Auditor* const auditor, Auditor::Of(StateOf(team)));
  const MpiLock lock;
  return std::make_shared<const Watch>(label, *auditor);
}

Watch::Watch(const Label& label, Auditor& auditor)
    : auditor_(auditor),
      traffic_(auditor.TrafficOf(label.subject())),
      object_(label.serial()),
      rank_(label.team().rank()),
      node_ranks_(label.team().node_ranks()),
      counts_(label.team().options().stats) {}

void Watch::Count(int owner, int64_t operations, int64_t bytes) const {
  if (!counts_) return;
  const MpiLock lock;
  Traffic::Distance distance = Traffic::kOwn;
  if (owner != rank_) {
    distance =
        std::ranges::binary_search(node_ranks_, owner) ? Traffic::kSameNode : Traffic::kRemote;
  }
  traffic_.operations[distance] += operations;
  traffic_.bytes[distance] += bytes;
  traffic_.operations_by_owner[owner] += operations;
}

void Watch::CountFlush() const {
  const MpiLock lock;
  ++traffic_.flushes;
}

void Watch::CountRoundTrip() const {
  const MpiLock lock;
  ++traffic_.round_trips;
}

void Watch::Release(int owner, int64_t key) const {
  const MpiLock lock;
  if (const ClockBoard* board = auditor_.board()) board->Release(owner, object_, key);
}

void Watch::Acquire(int owner, int64_t key) const {
  const MpiLock lock;
  if (const ClockBoard* board = auditor_.board()) board->Acquire(owner, object_, key);
}

}  // namespace garray::internal

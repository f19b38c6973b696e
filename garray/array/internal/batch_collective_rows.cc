#include <cstdint>

#include "absl/status/status.h"
#include "garray/array/internal/array_core.h"
#include "garray/array/internal/batch.h"
#include "garray/array/internal/batch_collective.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/team/internal/collective.h"
#include "garray/team/team.h"

namespace garray::internal {
namespace {

// Whether a collective for each strip beats one-sided calls. That takes the rma transport, and a
// few short strips, unless MPI would get the one-sided calls wrong.
bool SuitsRounds(const ArrayCore& array, const Batch& batch) {
  constexpr int64_t kMostStrips = 64;
  constexpr int64_t kLongestBytes = 4 << 10;
  if (!array.window().Check(batch.access).ok()) return true;
  if (array.window().locks_on_node()) return false;
  int64_t strips = 0;
  bool suits = true;
  ForEachStrip(array, batch, [&](const Batch& items) {
    suits &= ++strips <= kMostStrips && items.run() * array.type().size <= kLongestBytes;
  });
  return suits;
}

}  // namespace

absl::Status MoveRowsCollectively(const ArrayCore& array, const Batch& batch) {
  const bool gathers = batch.access.kind == Access::Kind::kGet;
  GARRAY_RETURN_IF_ERROR(array.Begin(
      gathers ? "Array::CollectiveGatherRows" : "Array::CollectiveScatterAccumulateRows",
      OpName(batch.access.op), CheckBatch(array, batch)));
  absl::Status status;
  if (SuitsRounds(array, batch)) {
    ForEachStrip(array, batch, [&](const Batch& items) {
      if (status.ok())
        status = gathers ? GatherCollectively(array, items) : ScatterWithOp(array, items);
    });
    return status;
  }
  CountBatch(array, batch);
  return SyncAndAgree(StateOf(array.team()), "the end of a collective on rows", {},
                      array.Blame(RunUnwatched(array, batch)));
}

}  // namespace garray::internal

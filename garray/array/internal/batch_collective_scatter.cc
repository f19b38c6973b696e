#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "garray/array/internal/array_core.h"
#include "garray/array/internal/batch.h"
#include "garray/array/internal/batch_collective.h"
#include "garray/array/internal/packed_offsets.h"
#include "garray/array/internal/update_records.h"
#include "garray/base/internal/catch.h"
#include "garray/base/status_macros.h"
#include "garray/exchange/internal/rounds.h"
#include "garray/exchange/internal/router.h"
#include "garray/layout/internal/layout.h"
#include "garray/team/internal/collective.h"
#include "garray/team/internal/team_state.h"
#include "garray/team/team.h"

namespace garray::internal {
namespace {

// Sends the updates with `value_bytes` of each value. Returns this rank's first error.
absl::Status ScatterInRounds(const ArrayCore& array, const Batch& batch, int64_t offset_bytes,
                             int64_t value_bytes, Rounds& rounds, ApplyRecords apply) {
  const int own_rank = array.team().rank();
  absl::Status own;
  const auto apply_run = [&](std::span<const std::byte> records, int64_t bytes) {
    if (records.empty()) return;
    own.Update(Catch([&] {
      apply(array.OwnBlock(),
            {records, static_cast<size_t>(offset_bytes), static_cast<size_t>(bytes)});
      return absl::OkStatus();
    }));
  };
  const auto apply_own = [&] {
    apply_run(rounds.buckets()[own_rank].items(), value_bytes);
    rounds.Empty(own_rank);
  };
  const auto run_round = [&](bool more) {
    more = rounds.Swap({&own_rank, 1}, more, /*note=*/static_cast<int>(value_bytes), apply_own);
    for (int rank = 0; rank < array.team().size(); ++rank) {
      apply_run(rounds.incoming(rank), rounds.note(rank));
      rounds.Empty(rank);
    }
    return more;
  };
  const auto add = [&](int64_t first, int64_t count) {
    WriteUpdates(array.layout(), batch, first, count, offset_bytes, value_bytes,
                 [buckets = rounds.buckets()](int64_t /*position*/, int rank, int64_t bytes) {
                   return buckets[rank].Append(bytes);
                 });
  };
  const auto make_room = [&](int rank) {
    if (rank == own_rank) return apply_own();
    run_round(/*more=*/true);
  };
  TeamState& team = StateOf(array.team());
  team.SetExchanging(true);  // So that a collective in the program's function is refused.
  rounds.Fill(batch.size, offset_bytes + value_bytes, add, make_room);
  while (run_round(/*more=*/false)) {
  }
  team.SetExchanging(false);
  return own;
}

}  // namespace

absl::Status ScatterCollectively(const ArrayCore& array, const Batch& batch, absl::string_view how,
                                 ApplyRecords apply, bool narrow) {
  constexpr absl::string_view kName = "Array::CollectiveScatterAccumulate";
  TeamState& team = StateOf(array.team());
  const int64_t budget = team.options().buffer_bytes;
  const int64_t offset_bytes = OffsetBytesFor(array, batch);
  absl::Status own = CheckBatch(array, batch);
  own.Update(Router::CheckFits(PackedOffsets::kWordBytes + batch.value_bytes, budget));
  // Among many ranks, a round in which few buckets fill costs more than it moves, and so does one
  // whose buckets hold few records. With a Router, no rank waits for those that it sends nothing.
  const int64_t bucket_bytes = Rounds::BytesPerRank(team) / 2;
  std::optional<Rounds> rounds;
  if (own.ok() && team.size() <= 64 && !Router::Routes(team) &&
      bucket_bytes >= 256 * (offset_bytes + batch.value_bytes)) {
    own = CatchOutOfMemory([&] { rounds.emplace(team, bucket_bytes); });
  }
  GARRAY_RETURN_IF_ERROR(
      array.Begin(kName, absl::StrCat(how, " of ", batch.value_bytes, "-byte values"), own));
  CountBatch(array, batch);

  if (rounds) {
    const int64_t bytes = narrow ? NarrowestBytes(batch) : batch.value_bytes;
    own = ScatterInRounds(array, batch, offset_bytes, bytes, *rounds, apply);
    return SyncAndAgree(team, "the end of a scatter", {}, Blame(team, kName, own));
  }
  const auto send = [&](Router& router) {
    WriteUpdates(array.layout(), batch, 0, batch.size, offset_bytes, batch.value_bytes,
                 [&router](int64_t /*position*/, int rank, int64_t bytes) {
                   return router.Append(rank, bytes);
                 });
    return absl::OkStatus();
  };
  const auto deliver = [&](int /*source*/, std::span<const std::byte> records) {
    apply(array.OwnBlock(),
          {records, static_cast<size_t>(offset_bytes), static_cast<size_t>(batch.value_bytes)});
  };
  return Router::Run(team, kName, {.anonymous = true}, send, deliver);
}

}  // namespace garray::internal

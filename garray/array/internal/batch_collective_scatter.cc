#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "garray/array/internal/array_core.h"
#include "garray/array/internal/batch.h"
#include "garray/array/internal/batch_collective.h"
#include "garray/array/internal/batch_rounds.h"
#include "garray/array/internal/packed_offsets.h"
#include "garray/array/internal/workspace.h"
#include "garray/base/internal/catch.h"
#include "garray/base/internal/memory.h"
#include "garray/base/status_macros.h"
#include "garray/exchange/internal/router.h"
#include "garray/layout/internal/layout.h"
#include "garray/team/internal/collective.h"
#include "garray/team/internal/lockstep.h"
#include "garray/team/internal/team_state.h"
#include "garray/team/team.h"

namespace garray::internal {
namespace {

constexpr absl::string_view kScatter = "Array::CollectiveScatterAccumulate";

// Writes the update at `position` of a batch, as Records describes. A value takes `size` bytes.
template <class Size>
auto RecordWriter(const Batch& batch, int64_t offset_bytes, Size size) {
  return [=, values = batch.value(0), stride = batch.one_value ? 0 : batch.value_bytes](
             std::byte* record, int64_t position, int64_t offset) {
    PackedOffsets::Write(record, offset);
    std::memcpy(record + offset_bytes, values + (position * stride), size);
  };
}

// Sends the updates in rounds, which cost the least for each update.
class ScatterRounds {
 public:
  // Whether they suit. Among many ranks, a round in which few buckets fill costs more than it
  // moves. And a bucket for each rank must be worth a message.
  static bool Suit(const ArrayCore& array, int64_t record_bytes) {
    return array.team().size() <= 64 && Quota(array, record_bytes) >= 256;
  }

  // Takes the memory for the fullest round, so that no rank can run out in the middle of one.
  ScatterRounds(const ArrayCore& array, const Batch& batch, int64_t offset_bytes)
      : array_(array),
        batch_(batch),
        offset_bytes_(offset_bytes),
        record_bytes_(offset_bytes + batch.value_bytes),
        rounds_(array, batch, Quota(array, record_bytes_), std::array{array.team().rank()}),
        buffers_(workspace_.Divide<2>(
            {rounds_.slots() * record_bytes_, rounds_.most_incoming() * record_bytes_})) {}

  absl::Status Run(ApplyRecords apply) {
    std::byte* const out = buffers_[0];
    std::byte* const in = buffers_[1];
    absl::Status own;
    const auto apply_run = [&](const std::byte* records, int64_t count) {
      own.Update(Catch([&] {
        apply(array_.OwnBlock(), {{records, static_cast<size_t>(count * record_bytes_)},
                                  static_cast<size_t>(offset_bytes_)});
        return absl::OkStatus();
      }));
    };
    const auto apply_own = [&](int /*rank*/, int64_t first, int64_t count) {
      apply_run(out + (first * record_bytes_), count);
    };
    TeamState& team = StateOf(array_.team());
    team.SetExchanging(true);  // So that a collective in the program's function is refused.
    WithSize(batch_.value_bytes, [&](auto size) {
      const auto write = [out, bytes = record_bytes_,
                          writer = RecordWriter(batch_, offset_bytes_, size)](
                             int64_t slot, int64_t position, int64_t offset) {
        writer(out + (slot * bytes), position, offset);
      };
      while (rounds_.Next(write, apply_own)) {
        lockstep::SwapItems(team, record_bytes_, rounds_.Outgoing(out), rounds_.Incoming(in),
                            [&] { rounds_.DrainNear(apply_own); });
        apply_run(in, rounds_.incoming_count());
      }
    });
    team.SetExchanging(false);
    return SyncAndAgree(team, "the end of a scatter", {}, Blame(team, kScatter, own));
  }

 private:
  static int64_t Quota(const ArrayCore& array, int64_t record_bytes) {
    return BatchRounds::Quota(array, 2 * record_bytes);
  }

  const ArrayCore& array_;
  const Batch& batch_;
  int64_t offset_bytes_;
  int64_t record_bytes_;
  BatchRounds rounds_;
  Workspace workspace_;
  std::array<std::byte*, 2> buffers_;  // For outgoing and for incoming records.
};

// Sends the updates as an exchange, in which no rank waits for those that it sends nothing.
absl::Status ScatterThroughRouter(const ArrayCore& array, const Batch& batch, int64_t offset_bytes,
                                  ApplyRecords apply) {
  const int64_t record_bytes = offset_bytes + batch.value_bytes;
  const auto send = [&](Router& router) {
    WithSize(batch.value_bytes, [&](auto size) {
      const auto write = RecordWriter(batch, offset_bytes, size);
      if (record_bytes <= router.buffer_bytes()) {
        ForEachLocation(array.layout(), batch, 0, batch.size, [=, &router](int64_t i, Location at) {
          write(router.Append(at.rank, record_bytes), i, at.offset);
        });
        return;
      }
      ForEachLocation(array.layout(), batch, 0, batch.size, [&](int64_t i, Location at) {
        router.SendRecords(
            at.rank, 1, record_bytes,
            [&](std::byte* out, int64_t /*first*/, int64_t /*n*/) { write(out, i, at.offset); });
      });
    });
    return absl::OkStatus();
  };
  return Router::Run(StateOf(array.team()), kScatter, array.team().options().buffer_bytes, send,
                     [&](int /*source*/, std::span<const std::byte> records, bool /*alone*/) {
                       apply(array.OwnBlock(), {records, static_cast<size_t>(offset_bytes)});
                     });
}

}  // namespace

absl::Status ScatterCollectively(const ArrayCore& array, const Batch& batch, absl::string_view how,
                                 ApplyRecords apply) {
  absl::Status own = CheckBatch(array, batch);
  own.Update(Router::CheckFits(PackedOffsets::kWordBytes + batch.value_bytes,
                               array.team().options().buffer_bytes));
  // A record is at least a word long.
  const int64_t offset_bytes =
      PackedOffsets(array.layout(), PackedOffsets::kWordBytes - batch.value_bytes).bytes();
  std::optional<ScatterRounds> rounds;
  if (own.ok() && ScatterRounds::Suit(array, offset_bytes + batch.value_bytes)) {
    own = CatchOutOfMemory([&] { rounds.emplace(array, batch, offset_bytes); });
  }
  GARRAY_RETURN_IF_ERROR(
      array.Begin(kScatter, absl::StrCat(how, " of ", batch.value_bytes, "-byte values"), own));
  CountBatch(array, batch);
  return rounds ? rounds->Run(apply) : ScatterThroughRouter(array, batch, offset_bytes, apply);
}

}  // namespace garray::internal

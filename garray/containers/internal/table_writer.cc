#include "garray/containers/internal/table_writer.h"

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "garray/base/internal/log.h"
#include "garray/containers/internal/block.h"
#include "garray/containers/internal/change.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/geometry.h"
#include "garray/containers/internal/node_tables.h"
#include "garray/containers/internal/probe.h"
#include "garray/containers/internal/table.h"
#include "garray/containers/internal/table_growth.h"
#include "garray/containers/internal/table_ref.h"
#include "garray/team/internal/function_scope.h"
#include "garray/team/internal/wait.h"

namespace garray::internal {
namespace {

// A pin on a table, and then all its locks.
class AllLocks {
 public:
  explicit AllLocks(TableControl& control) : control_(control) { ++std::atomic_ref(control.pins); }
  AllLocks(const AllLocks&) = delete;
  AllLocks& operator=(const AllLocks&) = delete;
  ~AllLocks() {
    while (held_ > 0) UnlockVersion(control_.stripes[--held_].version);
    --std::atomic_ref(control_.pins);
  }

  bool Take(Persist persist) {
    const auto attempt = [this] {
      while (held_ < Geometry::kStripes && TryLockVersion(control_.stripes[held_].version)) ++held_;
      return held_ == Geometry::kStripes;
    };
    return attempt() || persist(attempt);
  }

 private:
  TableControl& control_;
  int held_ = 0;
};

// Tables that fill evenly grow at about the same time, and all writers wait for each in turn. So a
// rank that has to wait grows its own meanwhile, if that is due soon. A failure can wait until
// then.
void GrowOwnIfNearlyFull(NodeTables& tables) {
  const auto nearly_full = [](const TableRef& table) {
    const DirectBlock block(table.memory);
    return 16 * LoadNumber(block, Geometry::kSize) > 15 * table.geometry.room().entries;
  };
  const int rank = tables.own_rank();
  if (!nearly_full(*tables.Of(rank))) return;
  AllLocks locks(*tables.Of(rank)->control);
  if (!locks.Take(PersistBriefly) || !nearly_full(*tables.Of(rank))) return;
  const TableRef& table = *tables.Of(rank);
  const Room room = table.geometry.room();
  const Room held = {room.entries, Measure(tables.format(), table).heap_words};
  tables
      .Replace(rank, Larger(room, RoomToGrow(tables.format(), held, /*fifths=*/10)),
               /*reorder=*/false)
      .IgnoreError();
}

}  // namespace

bool PersistBriefly(absl::FunctionRef<bool()> attempt) {
  constexpr int kMostAttempts = 256;
  for (int attempts = 0; attempts < kMostAttempts; ++attempts, RelaxCore()) {
    if (attempt()) return true;
  }
  return false;
}

// Taking a lock makes every other reader of the stripe try again, so it is the last resort.
std::optional<bool> ReadPersistently(NodeTables& tables, int owner, const Probe& probe, void* out,
                                     Persist persist) {
  const MapFormat& format = tables.format();
  for (int attempt = 0; attempt < kSpins / 4; ++attempt, RelaxCore()) {
    if (const auto found = TryRead(format, *tables.Of(owner), probe, out)) return found;
  }
  const auto copy = [&](Field held, Field /*nothing*/) {
    if (out != nullptr && format.value.is_string()) {
      static_cast<std::string*>(out)->assign(held);
    } else if (out != nullptr) {
      held.copy(static_cast<char*>(out), held.size());
    }
    return std::optional<Field>();
  };
  const Change read = {Change::IfAbsent::kSkip, Change::IfPresent::kMerge, Change::Merge(copy)};
  const std::optional<Outcome> outcome =
      TableWriter(tables, owner, persist).Apply(format, probe, {}, read, Lease::kIgnore);
  return outcome ? std::optional(outcome->found) : std::nullopt;
}

void TableWriter::Settle(TableControl& control, const Probe& probe, Lease lease, bool found) {
  const std::atomic_ref leases(control.leases);
  if (lease == Lease::kTake || (lease == Lease::kTakeIfFound && found)) {
    leases |= LeaseBit(probe);
    DeferFunctions::CountLeases(1);
  } else if (lease == Lease::kEnd) {
    leases &= ~LeaseBit(probe);
    DeferFunctions::CountLeases(-1);
  }
}

bool TableWriter::Lock(const Probe& probe, uint64_t leases) {
  // Not for a read, which ignores leases: its caller may be walking over its own entries.
  bool may_grow = leases != 0 && tables_.grows() && owner_ != tables_.own_rank();
  return persist_([&] {
    if (may_grow && LoadWord(&tables_.Of(owner_)->control->pins) > 0) {
      may_grow = false;
      GrowOwnIfNearlyFull(tables_);
    }
    return TryLock(probe, leases);
  });
}

std::optional<Outcome> TableWriter::Recover(const Probe& probe, const Change& change,
                                            const Outcome failed, Lease lease) {
  TableControl& control = *tables_.Of(owner_)->control;
  if (failed.shortage == Outcome::Shortage::kOverLimit ||
      (failed.shortage == Outcome::Shortage::kHeap && !tables_.grows())) {
    Settle(control, probe, lease, failed.found);
    return failed;
  }
  AllLocks locks(control);
  Unlock();
  if (!locks.Take(persist_)) return std::nullopt;
  const MapFormat& format = tables_.format();
  const TableRef& table = *tables_.Of(owner_);
  Outcome outcome = Retry(format, table, probe, change, failed);
  if (tables_.grows()) {
    outcome = GrowUntilItFits(format, table, probe, change, outcome, [&](Room room) {
      const absl::Status status = tables_.Replace(owner_, room, /*reorder=*/false);
      if (static constinit std::atomic<bool> warned = false;
          !status.ok() && !warned.exchange(true)) {
        LogWarning(absl::StrCat("a map's table cannot grow: it ", status.message()));
      }
      return status.ok() ? tables_.Of(owner_) : nullptr;
    });
  }
  Settle(control, probe, lease, outcome.found);
  return outcome;
}

}  // namespace garray::internal

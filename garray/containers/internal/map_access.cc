#include "garray/containers/internal/map_access.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/base/internal/memory.h"
#include "garray/base/status_macros.h"
#include "garray/check/internal/watch.h"
#include "garray/containers/internal/block.h"
#include "garray/containers/internal/change.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/geometry.h"
#include "garray/containers/internal/group.h"
#include "garray/containers/internal/map_core.h"
#include "garray/containers/internal/node_tables.h"
#include "garray/containers/internal/owner_lock.h"
#include "garray/containers/internal/pipeline.h"
#include "garray/containers/internal/probe.h"
#include "garray/containers/internal/remote_block.h"
#include "garray/containers/internal/served_map.h"
#include "garray/containers/internal/table.h"
#include "garray/containers/internal/table_ref.h"
#include "garray/containers/internal/table_writer.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/ticket_lock.h"
#include "garray/team/internal/deadlock.h"

namespace garray::internal {
namespace {

// Up to this, the slots of a key's home group are fetched with it, which saves a round trip.
constexpr int64_t kMostPreloadedWords = 512;

bool IsServed(const MapCore& map, int owner) {
  return map.window().served() != nullptr && map.window().Direct(owner) == nullptr;
}

// On the rma transport: calls `body` with the table of `owner`, under its lock.
template <class Body>
absl::Status WithLockedTable(const MapCore& map, int owner, const Probe& probe, LockMode mode,
                             OnDeadlock on_deadlock, Body body) {
  const Geometry& geometry = map.geometry();
  const int64_t home = geometry.Home(probe.hash);
  const OwnerLock lock(map.label(), map.window(), owner, mode, on_deadlock);
  GARRAY_RETURN_IF_ERROR(lock.status());
  if (std::byte* const memory = map.window().Direct(owner)) {
    const DirectBlock block(memory);
    body(Table(map.format(), geometry, block));
    return absl::OkStatus();
  }
  RemoteBlock block(map.window(), owner);
  block.Preload(geometry.GroupAt(home), Group::kWords);
  const int64_t slots = geometry.KeyAt(map.format(), home * Group::kSlots);
  const int64_t words = geometry.KeyAt(map.format(), (home + 1) * Group::kSlots) - slots;
  if (words <= kMostPreloadedWords) block.Preload(slots, words);
  if (mode == LockMode::kExclusive) {
    block.Preload(Geometry::kSize, geometry.groups - Geometry::kSize);
  }
  body(Table(map.format(), geometry, block));
  return absl::OkStatus();
}

[[gnu::noinline]] bool ReadSlowly(const MapCore& map, Field key, void* value) {
  map.label().Require(map.window().CheckOpen());
  const Probe probe = Probe::Of(map.format(), key);
  const int owner = map.Owner(key, probe.hash);
  if (IsServed(map, owner)) return ReadServed(map, owner, key, value);
  bool found = false;
  if (!map.window().locks_on_node()) {
    map.label().Require(
        WithLockedTable(map, owner, probe, LockMode::kShared, OnDeadlock::kEndJob,
                        [&](const auto& table) { found = table.Read(probe, value); }));
    return found;
  }
  // Inside a function of the program's, the lock that it would wait for may be its own.
  const absl::Status may_wait = CheckMayWait(map.label(), map.window(), owner);
  const Holding holding(map.window(), owner);
  const auto persist = [&](absl::FunctionRef<bool()> attempt) {
    map.label().Require(may_wait);
    map.label().Require(AwaitOwner(map.label(), owner, OnDeadlock::kEndJob, attempt));
    return true;
  };
  return ReadPersistently(map.tables(), owner, probe, value, persist).value_or(false);
}

absl::StatusOr<Outcome> WriteOnNode(const MapCore& map, int owner, const Probe& probe, Field value,
                                    const Change& change) {
  GARRAY_RETURN_IF_ERROR(CheckMayWait(map.label(), map.window(), owner));
  const Holding holding(map.window(), owner);
  absl::Status waited;
  const auto persist = [&](absl::FunctionRef<bool()> attempt) {
    return (waited = AwaitOwner(map.label(), owner, OnDeadlock::kReturn, attempt)).ok();
  };
  const std::optional<Outcome> outcome = WithFormat(map.format(), [&](const auto& format) {
    // Prefetches first, so that the lock is not held during the cache misses.
    PrefetchSlot(format, *map.tables().Of(owner), probe.hash, /*inserting=*/true);
    return TableWriter(map.tables(), owner, persist).Apply(format, probe, value, change);
  });
  if (!outcome) return waited;
  return *outcome;
}

void NoteAccess(const MapCore& map, const Probe& probe, size_t value_bytes) {
  const int owner = map.Owner(probe.key, probe.hash);
  map.watch()->Count(owner, 1, static_cast<int64_t>(probe.key.size() + value_bytes));
  if (map.window().NeedsNetwork({.kind = Access::Kind::kAccumulate}, owner))
    map.watch()->CountRoundTrip();
  map.watch()->Acquire(owner, WatchKey(probe.hash));
}

[[gnu::noinline]] bool ReadWatched(const MapCore& map, Field key, void* value) {
  const bool found = ReadSlowly(map, key, value);
  if (map.watch() == nullptr) return found;
  size_t bytes = 0;
  if (const ElementType type = map.format().value; found && value != nullptr) {
    bytes = type.is_string() ? static_cast<std::string*>(value)->size() : type.size;
  }
  NoteAccess(map, Probe::Of(map.format(), key), bytes);
  return found;
}

template <class Format>
[[gnu::noinline]] bool ReadOnNode(const MapCore& map, const Format& format, Field key,
                                  void* value) {
  const Probe probe = Probe::Of(format, key);
  const TableRef* const table = map.tables().Of(map.Owner(key, probe.hash));
  if (table == nullptr) return ReadSlowly(map, key, value);
  // Groups fill from the front, so the key is likely in the first slots. They load beside the
  // group.
  const Geometry& geometry = table->geometry;
  const std::byte* const front =
      table->memory + (8 * geometry.KeyAt(format, geometry.Home(probe.hash) * Group::kSlots));
  PrefetchToRead(front);
  PrefetchToRead(front + kCacheLine);
  const std::optional<bool> found = TryRead(format, *table, probe, value);
  return found ? *found : ReadSlowly(map, key, value);
}

}  // namespace

int OwnerOfKey(const MapCore& map, Field key) {
  return map.Owner(key, Probe::Of(map.format(), key).hash);
}

absl::Status ExplainShortage(const MapCore& map, int owner, Field key, const Outcome& outcome) {
  const size_t bytes = key.size() + outcome.value.size();
  const int64_t capacity = map.geometry().room().entries;
  switch (outcome.shortage) {
    case Outcome::Shortage::kOverLimit:
      if (!map.format().listed) return map.CheckEntry(bytes);
      return absl::ResourceExhaustedError(absl::StrCat(
          "the values of one key would take over the limit of ", kMostListBytes, " bytes"));
    case Outcome::Shortage::kSlots:
      return absl::ResourceExhaustedError(absl::StrCat(
          "rank ", owner, " holds its capacity of ", capacity, " entries: Reserve more than ",
          capacity * map.team().size(), ", or insert collectively, or create it with `grows`"));
    case Outcome::Shortage::kHeap:
      return absl::ResourceExhaustedError(
          absl::StrCat("rank ", owner, " has no room for the strings of an entry of ", bytes,
                       " bytes: Compact, Reserve more string bytes, or insert collectively, or "
                       "create it with `grows`"));
    case Outcome::Shortage::kMemory:
      return absl::ResourceExhaustedError(absl::StrCat(
          "the table of rank ", owner, " lacks the memory to grow; the log on its node says why"));
    default:
      return absl::OkStatus();
  }
}

absl::StatusOr<Outcome> WriteAt(const MapCore& map, int owner, const Probe& probe, Field value,
                                const Change& change) {
  if (IsServed(map, owner)) return WriteServed(map, owner, probe.key, value, change);
  if (map.window().locks_on_node()) return WriteOnNode(map, owner, probe, value, change);
  Outcome outcome = {};
  GARRAY_RETURN_IF_ERROR(
      WithLockedTable(map, owner, probe, LockMode::kExclusive, OnDeadlock::kReturn,
                      [&](const auto& table) { outcome = table.Apply(probe, value, change); }));
  return outcome;
}

std::vector<int> CountKeys(const MapCore& map, const FieldList& keys, const FieldList* values) {
  absl::flat_hash_map<int, std::pair<int64_t, size_t>> totals;
  for (int64_t i = 0; i < keys.size(); ++i) {
    const Field key = keys.Get(i, map.format().key);
    auto& [count, bytes] = totals[OwnerOfKey(map, key)];
    ++count;
    bytes += key.size() + (values == nullptr ? 0 : values->Get(i, map.format().value).size());
  }
  std::vector<int> owners;
  for (const auto& [owner, total] : totals) {
    map.watch()->Count(owner, total.first, static_cast<int64_t>(total.second));
    owners.push_back(owner);
  }
  return owners;
}

bool ReadEntry(const MapCore& map, Field key, void* value) {
  map.window().NoteRead();
  if (!map.plain_reads()) return ReadWatched(map, key, value);
  return WithFormat(map.format(),
                    [&](const auto& format) { return ReadOnNode(map, format, key, value); });
}

absl::StatusOr<bool> WriteEntry(const MapCore& map, Field key, Field value, const Change& change) {
  absl::Status status = map.window().CheckOpen();
  status.Update(map.CheckNotExclusive());
  if (change.has_value()) status.Update(map.CheckEntry(key.size() + value.size()));
  if (!status.ok()) return map.label().Blame(status);
  const Probe probe = Probe::Of(map.format(), key);
  const int owner = map.Owner(key, probe.hash);
  if (map.watch() != nullptr) map.watch()->Release(owner, WatchKey(probe.hash));
  map.window().NoteRead();
  const absl::StatusOr<Outcome> outcome = WriteAt(map, owner, probe, value, change);
  if (!outcome.ok()) return map.label().Blame(outcome.status());
  if (map.watch() != nullptr) NoteAccess(map, probe, value.size());
  if (outcome->shortage == Outcome::Shortage::kNone) return outcome->found;
  return map.label().Blame(ExplainShortage(map, owner, key, *outcome));
}

}  // namespace garray::internal

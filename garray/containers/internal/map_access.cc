#include "garray/containers/internal/map_access.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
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
#include "garray/containers/internal/map_requests.h"
#include "garray/containers/internal/owner_lock.h"
#include "garray/containers/internal/pipeline.h"
#include "garray/containers/internal/probe.h"
#include "garray/containers/internal/remote_block.h"
#include "garray/containers/internal/served_map.h"
#include "garray/containers/internal/table.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/ticket_lock.h"
#include "garray/team/internal/deadlock.h"
#include "garray/team/internal/wait.h"

namespace garray::internal {
namespace {

// Up to this, the slots of a key's home group are fetched with it, which saves a round trip.
constexpr int64_t kMostPreloadedWords = 512;

bool IsServed(const MapCore& map, int owner) {
  return map.window().served() != nullptr && map.window().Direct(owner) == nullptr;
}

// Calls `body` with the table that owns `probe`, under its lock.
template <class Body>
absl::Status WithLockedTable(const MapCore& map, const Probe& probe, LockMode mode,
                             OnDeadlock on_deadlock, Body body) {
  const int owner = probe.Owner(map.team().size());
  const Geometry& geometry = map.geometry();
  const int64_t home = geometry.Home(probe.hash);
  std::byte* memory = map.window().Direct(owner);
  // Prefetches first, so that the lock is not held during the cache misses.
  if (memory != nullptr && map.window().locks_on_node()) {
    PrefetchSlot(map.format(), geometry, memory, probe.hash, mode == LockMode::kExclusive);
  }
  const OwnerLock lock(
      map.label(), map.window(), owner, mode, on_deadlock,
      mode == LockMode::kExclusive && map.window().served() != nullptr ? LeaseBit(probe.hash) : 0);
  GARRAY_RETURN_IF_ERROR(lock.status());
  if (memory != nullptr) {
    const DirectBlock block(memory);
    WithFormat(map.format(), [&](const auto& format) { body(Table(format, geometry, block)); });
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
  const int owner = probe.Owner(map.team().size());
  if (IsServed(map, owner)) return ReadServed(map, owner, key, value);
  // Taking the lock would make every lock-free reader try again, so it is the last resort.
  for (int attempt = 0; map.window().locks_on_node() && attempt < kSpins; ++attempt, RelaxCore()) {
    const UnlockedBlock block(map.window().Direct(owner));
    if (!block.Valid()) continue;
    const bool found = Table(map.format(), map.geometry(), block).Read(probe, value);
    if (block.Valid()) return found;
  }
  bool found = false;
  map.label().Require(
      WithLockedTable(map, probe, LockMode::kShared, OnDeadlock::kEndJob,
                      [&](const auto& table) { found = table.Read(probe, value); }));
  return found;
}

// For checked mode, which orders a call after the earlier writes of its key.
int64_t WatchKey(const Probe& probe) { return static_cast<int64_t>(probe.hash >> 1); }

void NoteAccess(const MapCore& map, const Probe& probe, size_t value_bytes) {
  const int owner = probe.Owner(map.team().size());
  map.watch()->Count(owner, 1, static_cast<int64_t>(probe.key.size() + value_bytes));
  if (map.window().NeedsNetwork({.kind = Access::Kind::kAccumulate}, owner))
    map.watch()->CountRoundTrip();
  map.watch()->Acquire(owner, WatchKey(probe));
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
  const std::byte* const memory = map.window().Direct(probe.Owner(map.team().size()));
  if (memory == nullptr) return ReadSlowly(map, key, value);
  const UnlockedBlock block(memory);
  // Groups fill from the front, so the key is likely in the first slots. They load beside the
  // group.
  const Geometry& geometry = map.geometry();
  const uint64_t* front =
      block.Words(geometry.KeyAt(format, geometry.Home(probe.hash) * Group::kSlots), 0);
  PrefetchToRead(front);
  PrefetchToRead(front + (kCacheLine / 8));
  const bool found = Table(format, geometry, block).Read(probe, value);
  return block.Valid() ? found : ReadSlowly(map, key, value);
}

absl::Status Explain(const MapCore& map, const Probe& probe, const Outcome& outcome) {
  if (outcome.shortage == Outcome::Shortage::kOverLimit) {
    return map.CheckEntry(probe.key.size() + outcome.value.size());
  }
  const int ranks = map.team().size();
  const int64_t capacity = map.geometry().room().entries;
  if (outcome.shortage == Outcome::Shortage::kSlots) {
    return absl::ResourceExhaustedError(
        absl::StrCat("rank ", probe.Owner(ranks), " holds its capacity of ", capacity,
                     " entries: Reserve more than ", capacity * ranks, ", or insert collectively"));
  }
  return absl::ResourceExhaustedError(
      absl::StrCat("rank ", probe.Owner(ranks), " has no room for the strings of an entry of ",
                   probe.key.size() + outcome.value.size(),
                   " bytes: Compact, Reserve more string bytes, or insert collectively"));
}

}  // namespace

int OwnerOfKey(const MapCore& map, Field key) {
  return Probe::Of(map.format(), key).Owner(map.team().size());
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
  if (map.watch() != nullptr) map.watch()->Release(probe.Owner(map.team().size()), WatchKey(probe));
  Outcome outcome = {};
  if (const int owner = probe.Owner(map.team().size()); IsServed(map, owner)) {
    const absl::StatusOr<Outcome> answered = WriteServed(map, owner, key, value, change);
    status = answered.status();
    outcome = answered.value_or(outcome);
  } else {
    status =
        WithLockedTable(map, probe, LockMode::kExclusive, OnDeadlock::kReturn,
                        [&](const auto& table) { outcome = table.Apply(probe, value, change); });
  }
  if (!status.ok()) return map.label().Blame(status);
  if (map.watch() != nullptr) NoteAccess(map, probe, value.size());
  if (outcome.shortage == Outcome::Shortage::kNone) return outcome.found;
  return map.label().Blame(Explain(map, probe, outcome));
}

}  // namespace garray::internal

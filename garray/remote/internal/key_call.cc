#include "garray/remote/internal/key_call.h"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "garray/base/internal/catch.h"
#include "garray/check/internal/watch.h"
#include "garray/containers/internal/block.h"
#include "garray/containers/internal/change.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/map_access.h"
#include "garray/containers/internal/map_core.h"
#include "garray/containers/internal/owner_lock.h"
#include "garray/containers/internal/probe.h"
#include "garray/containers/internal/records.h"
#include "garray/containers/internal/table.h"
#include "garray/containers/internal/table_ref.h"
#include "garray/containers/internal/table_writer.h"
#include "garray/exchange/internal/router.h"
#include "garray/remote/internal/function_core.h"
#include "garray/rma/internal/ticket_lock.h"
#include "garray/team/internal/deadlock.h"

namespace garray::internal {
namespace {

using KeyVisitor = absl::FunctionRef<void(std::optional<std::string>& value)>;

// Calls `visit`, and returns the write that must follow, of `value` if it takes one.
Change Decide(const MapCore& map, Field key, std::optional<std::string>& value, Invocation& call,
              KeyVisitor visit) {
  const absl::Status thrown = Catch([&] {
    visit(value);
    return absl::OkStatus();
  });
  call.status.Update(thrown);
  call.status.Update(Router::CheckFits(std::ssize(call.result), map.team().options().buffer_bytes));
  if (value) call.status.Update(map.CheckEntry(key.size() + value->size()));
  if (!call.status.ok()) return {Change::IfAbsent::kSkip, Change::IfPresent::kKeep};
  return value ? kAssignChange : kEraseChange;
}

// On the rma transport, whose other holders of the lock need nothing of this rank but MPI calls.
void CallUnderLock(const MapCore& map, const Probe& probe, Invocation& call, KeyVisitor visit) {
  const int rank = map.team().rank();
  const OwnerLock lock(map.label(), map.window(), rank, LockMode::kExclusive, OnDeadlock::kReturn);
  call.status = lock.status();
  if (!call.status.ok()) return;
  const DirectBlock block(map.Own().memory);
  const Table table(map.format(), map.geometry(), block);
  std::optional<std::string> value;
  if (const int64_t slot = table.Find(probe); slot != kNoSlot) value = table.Value(slot);
  const Change change = Decide(map, probe.key, value, call, visit);
  const Outcome outcome = table.Apply(probe, value ? Field(*value) : Field(), change);
  call.status.Update(ExplainShortage(map, rank, probe.key, outcome));
}

// It takes the key's lease, and ends that later if the key's stripe is busy.
bool CallUnderLease(const std::shared_ptr<MapCore>& map, const Probe& probe, Invocation& call,
                    KeyVisitor visit) {
  const int rank = map->team().rank();
  std::optional<std::string> value;
  const auto copy = [&](Field held, Field /*nothing*/) {
    value = held;
    return std::optional<Field>();
  };
  std::string key(probe.key);
  if (!TableWriter(map->tables(), rank, PersistBriefly)
           .Apply(map->format(), probe, {},
                  {Change::IfAbsent::kSkip, Change::IfPresent::kMerge, Change::Merge(copy)},
                  Lease::kTake)) {
    return false;
  }
  const Holding holding(map->window(), rank);
  const Change change = Decide(*map, key, value, call, visit);
  call.finish = [map, rank, change, hash = probe.hash, key = std::move(key),
                 value = std::move(value)](Invocation& ending) {
    const std::optional<Outcome> outcome =
        TableWriter(map->tables(), rank, PersistBriefly)
            .Apply(map->format(), {key, hash}, value ? Field(*value) : Field(), change,
                   Lease::kEnd);
    if (outcome) ending.status.Update(ExplainShortage(*map, rank, key, *outcome));
    return outcome.has_value();
  };
  return true;
}

}  // namespace

bool CallOnKey(const std::shared_ptr<MapCore>& map, std::string_view arguments, Invocation& call,
               KeyVisitor visit) {
  call.status = map->window().CheckOpen();
  call.status.Update(map->CheckNotExclusive());
  if (!call.status.ok()) return true;
  const auto* at = reinterpret_cast<const std::byte*>(arguments.data());
  const Probe probe = Probe::Of(map->format(), UnpackField(at, map->format().key));
  if (const Watch* const watch = map->watch()) {
    watch->Acquire(map->team().rank(), WatchKey(probe.hash));
    watch->Release(map->team().rank(), WatchKey(probe.hash));
  }
  if (map->window().locks_on_node()) return CallUnderLease(map, probe, call, visit);
  CallUnderLock(*map, probe, call, visit);
  return true;
}

}  // namespace garray::internal

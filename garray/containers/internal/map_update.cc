#include "garray/containers/internal/map_update.h"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "garray/base/internal/catch.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/containers/internal/block.h"
#include "garray/containers/internal/change.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/geometry.h"
#include "garray/containers/internal/map_access.h"
#include "garray/containers/internal/map_core.h"
#include "garray/containers/internal/map_lists.h"
#include "garray/containers/internal/multi_map_values.h"
#include "garray/containers/internal/node_tables.h"
#include "garray/containers/internal/pipeline.h"
#include "garray/containers/internal/probe.h"
#include "garray/containers/internal/records.h"
#include "garray/containers/internal/table.h"
#include "garray/containers/internal/table_growth.h"
#include "garray/containers/internal/table_ref.h"
#include "garray/exchange/internal/router.h"
#include "garray/team/internal/collective.h"
#include "garray/team/internal/segment.h"

namespace garray::internal {
namespace {

// A full table of 8-byte keys and values takes 26.7 bytes an entry, so a grown one takes 42.7.
constexpr int kFifthsAfterUpdate = 8;

// Applies records to this rank's table. Unless the map grows, a new table needs every rank. So one
// that fills up moves to private memory, and doubles there as often as it must, until the exchange
// is over.
class Applier {
 public:
  Applier(const MapCore& map, const Change& change)
      : map_(map), change_(change), table_(map.Own()) {}

  const TableRef& table() const { return table_; }
  bool moved() const { return private_ != nullptr; }
  // Once this is not OK, later records are dropped.
  const absl::Status& status() const { return status_; }

  void Apply(std::span<const std::byte> records) {
    const std::byte* const end = records.data() + records.size();
    for (const std::byte* at = records.data(); at < end && status_.ok();) {
      status_ = Catch([&] {
        return WithFormat(map_.format(),
                          [&](const auto& format) { return ApplySome(format, at, end); });
      });
    }
  }

 private:
  // Stops after the first record that needs more room, and moves `next` past that.
  template <class Format>
  absl::Status ApplySome(const Format& format, const std::byte*& next, const std::byte* end) {
    const Geometry geometry = table_.geometry;
    const Change change = change_;
    const DirectBlock block(table_.memory);
    const Table table(format, geometry, block);
    const std::byte* at = next;

    absl::Status status;
    RunPipeline(
        format, change.if_absent == Change::IfAbsent::kInsert,
        [&](Search& search) {
          if (at == end) return false;
          search.probe = Probe::Of(format, UnpackField(at, format.key));
          if (change.has_value()) search.value = UnpackField(at, format.value);
          search.number = end - at;
          search.table = &table_;
          return true;
        },
        [&](const Search& search) {
          const Outcome outcome = table.Apply(search.probe, search.value, change);
          if (outcome.shortage == Outcome::Shortage::kNone) [[likely]]
            return true;
          status = GrowFor(search.probe, outcome);
          at = end - search.number;
          return false;
        });
    next = at;
    return status;
  }

  // Moves to a larger table, and makes there the write that had `outcome`.
  [[gnu::noinline]] absl::Status GrowFor(const Probe& probe, Outcome outcome) {
    absl::Status status;
    outcome = GrowUntilItFits(map_.format(), table_, probe, change_, outcome, [&](Room room) {
      status = Move(room);
      return status.ok() ? &table_ : nullptr;
    });
    return status.ok() ? ExplainShortage(map_, map_.team().rank(), probe.key, outcome) : status;
  }

  absl::Status Move(Room room) {
    if (map_.tables().grows()) {
      GARRAY_RETURN_IF_ERROR(map_.tables().Replace(map_.team().rank(), room, /*reorder=*/false));
      table_ = map_.Own();
      return absl::OkStatus();
    }
    TableRef larger = {map_.GeometryFor(room), nullptr};
    auto segment = std::make_unique<Segment>();
    GARRAY_RETURN_IF_ERROR(Segment::CheckRoom(8 * larger.geometry.end, 0));
    GARRAY_RETURN_IF_ERROR(segment->MapPrivate(8 * larger.geometry.end));
    larger.memory = segment->data();
    CopyEntries(map_.format(), table_, larger);
    table_ = larger;
    private_ = std::move(segment);
    return absl::OkStatus();
  }

  const MapCore& map_;
  const Change& change_;
  TableRef table_;
  std::unique_ptr<Segment> private_;
  absl::Status status_;
};

absl::Status Check(const MapCore& map, const Updates& updates) {
  GARRAY_RETURN_IF_ERROR(updates.own);
  return CheckWrites(map, updates.keys, updates.change.has_value() ? &updates.values : nullptr);
}

template <class Format>
void SendAll(const MapCore& map, const Format& format, const Updates& updates, Router& router) {
  const FieldList keys = updates.keys;
  const FieldList values = updates.values;
  const bool has_value = updates.change.has_value();
  const int64_t longest_key = map.format().max_entry_bytes;
  for (int64_t i = 0; i < keys.size(); ++i) {
    const Field key = keys.Get(i, format.key);
    if (std::ssize(key) > longest_key) continue;  // Only an erase allows it. It is absent.
    const Field value = has_value ? values.Get(i, format.value) : Field();
    const int64_t bytes =
        PackedBytes(key, format.key) + (has_value ? PackedBytes(value, format.value) : 0);
    std::byte* at = router.Append(map.Owner(key, Probe::Of(format, key).hash), bytes);
    Pack(at, key, format.key);
    if (has_value) Pack(at, value, format.value);
  }
}

}  // namespace

absl::Status UpdateCollectively(MapCore& map, const Updates& updates) {
  GARRAY_RETURN_IF_ERROR(map.Begin(updates.operation, updates.arguments, Check(map, updates)));
  const Team& team = map.team();
  if (team.options().stats) {
    CountKeys(map, updates.keys, updates.change.has_value() ? &updates.values : nullptr);
  }
  map.tables().DropOld();
  Applier applier(map, updates.change);
  absl::Status status = map.RunExclusively([&] {
    return Router::Run(
        StateOf(team), updates.operation, {.anonymous = true},
        [&](Router& router) {
          WithFormat(map.format(),
                     [&](const auto& format) { SendAll(map, format, updates, router); });
          return absl::OkStatus();
        },
        [&](int /*source*/, std::span<const std::byte> bytes) { applier.Apply(bytes); });
  });
  GARRAY_ASSIGN_OR_RETURN(const bool grown, team.AllReduce(applier.moved(), Op::kOr));
  if (grown) {
    const Room room =
        RoomToGrow(map.format(), Measure(map.format(), applier.table()), kFifthsAfterUpdate);
    status.Update(map.Rebuild(Larger(room, map.geometry().room()), applier.table()));
  }
  return Agree(StateOf(team), "the end of a map's update", {},
               status.ok() ? map.label().Blame(applier.status()) : status);
}

absl::Status AppendCollectively(MapCore& map, absl::string_view operation, const FieldList& keys,
                                const FieldList& values) {
  std::optional<PackedValues> packed;
  const absl::Status own = CatchOutOfMemory(
      [&] { packed.emplace(values, map.format().listed.value_or(map.format().value)); });
  return UpdateCollectively(
      map, {operation, keys, packed ? packed->list() : FieldList(), kAppendChange, {}, own});
}

absl::Status EraseCollectivelyIf(MapCore& map,
                                 absl::FunctionRef<bool(Field key, Field value)> doomed) {
  GARRAY_RETURN_IF_ERROR(map.Begin("HashMap::CollectiveEraseIf"));
  const absl::Status own = map.RunExclusively([&] {
    const DirectBlock block(map.Own().memory);
    const Table table(map.format(), map.geometry(), block);
    table.ForEachTaken([&](int64_t slot) {
      const Field key = table.Key(slot);
      if (doomed(key, table.Value(slot))) table.Erase(slot, Probe::Of(map.format(), key).hash);
    });
    return absl::OkStatus();
  });
  return SyncAndAgree(StateOf(map.team()), "the end of HashMap::CollectiveEraseIf", {},
                      map.label().Blame(own));
}

absl::Status VisitCollectively(MapCore& map,
                               absl::FunctionRef<Field(Field key, Field value)> visit) {
  constexpr const char* kName = "HashMap::CollectiveVisit";
  GARRAY_RETURN_IF_ERROR(map.Begin(kName));
  // The entries whose new value needs a larger heap.
  std::vector<std::string> keys;
  std::vector<std::string> values;
  const absl::Status own = map.RunExclusively([&] {
    const DirectBlock block(map.Own().memory);
    const Table table(map.format(), map.geometry(), block);
    absl::Status status;
    table.ForEachTaken([&](int64_t slot) {
      const Field key = table.Key(slot);
      const Field value = visit(key, table.Value(slot));
      if (std::ssize(key) + std::ssize(value) > map.format().max_entry_bytes) {
        status.Update(map.CheckEntry(key.size() + value.size()));
      } else if (table.Assign(slot, value).shortage != Outcome::Shortage::kNone) {
        keys.emplace_back(key);
        values.emplace_back(value);
      }
    });
    return status;
  });
  GARRAY_RETURN_IF_ERROR(SyncAndAgree(StateOf(map.team()), "the end of HashMap::CollectiveVisit",
                                      {}, map.label().Blame(own)));
  if (!map.format().value.is_string()) return absl::OkStatus();
  return UpdateCollectively(
      map, {kName, {keys.data(), keys.size()}, {values.data(), values.size()}, kAssignChange});
}

}  // namespace garray::internal

#include "garray/containers/internal/map_update.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "garray/base/internal/catch.h"
#include "garray/base/internal/memory.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/containers/internal/block.h"
#include "garray/containers/internal/change.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/geometry.h"
#include "garray/containers/internal/map_access.h"
#include "garray/containers/internal/map_core.h"
#include "garray/containers/internal/pipeline.h"
#include "garray/containers/internal/probe.h"
#include "garray/containers/internal/records.h"
#include "garray/containers/internal/string_heap.h"
#include "garray/containers/internal/table.h"
#include "garray/exchange/internal/router.h"
#include "garray/team/internal/collective.h"
#include "garray/team/internal/segment.h"

namespace garray::internal {
namespace {

// The room for a table that is rebuilt while it holds `held`: `fifths` / 5 times as much.
//
// A rebuild takes time for every entry, even if few have long strings. So the heap also gets a
// spare word for each entry, and it takes a comparable amount of writing to fill it again.
Room RoomToGrow(const MapFormat& format, Room held, int fifths) {
  const int64_t spare_words = format.key.is_string() || format.value.is_string() ? held.entries : 0;
  return {held.entries * fifths / 5, (held.heap_words * fifths / 5) + spare_words};
}

constexpr int kFifthsDuringUpdate = 10;
// A full table of 8-byte keys and values takes 26.7 bytes an entry, so a grown one takes 42.7.
constexpr int kFifthsAfterUpdate = 8;

// Applies records to this rank's table. New windows need every rank, so a table that fills up moves
// to private memory, and doubles there as often as it must, until the exchange is over.
class Applier {
 public:
  Applier(const MapCore& map, const Change& change)
      : map_(map), change_(change), geometry_(map.geometry()), memory_(map.Own().memory) {}

  TableRef table() const { return {geometry_, memory_}; }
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
    const Geometry geometry = geometry_;
    const Change change = change_;
    const DirectBlock block(memory_);
    const Table table(format, geometry, block);
    const std::byte* at = next;

    absl::Status status;
    RunPipeline(
        format, geometry, change.if_absent == Change::IfAbsent::kInsert,
        [&, memory = memory_](Search& search) {
          if (at == end) return false;
          search.probe = Probe::Of(format, UnpackField(at, format.key));
          if (change.has_value()) search.value = UnpackField(at, format.value);
          search.number = end - at;
          search.memory = memory;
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
  [[gnu::noinline]] absl::Status GrowFor(const Probe& probe, const Outcome& outcome) {
    const MapFormat& format = map_.format();
    GARRAY_RETURN_IF_ERROR(map_.CheckEntry(probe.key.size() + outcome.value.size()));
    Room held = map_.Measure(table());
    held.heap_words += HeapWordsFor(format, probe.key, outcome.value);
    const Room room = RoomToGrow(format, held, kFifthsDuringUpdate);
    const Geometry larger =
        map_.GeometryFor({std::max(room.entries, geometry_.room().entries),
                          std::max(room.heap_words, geometry_.room().heap_words)});
    auto segment = std::make_unique<Segment>();
    GARRAY_RETURN_IF_ERROR(Segment::CheckRoom(8 * larger.end, 0));
    GARRAY_RETURN_IF_ERROR(segment->MapPrivate(8 * larger.end));
    map_.CopyEntries(table(), {larger, segment->data()});
    const DirectBlock block(segment->data());
    Table(format, larger, block).Apply(probe, outcome.value, kAssignChange);
    geometry_ = larger;
    memory_ = segment->data();
    private_ = std::move(segment);
    return absl::OkStatus();
  }

  const MapCore& map_;
  const Change& change_;
  Geometry geometry_;
  std::byte* memory_;
  std::unique_ptr<Segment> private_;
  absl::Status status_;
};

absl::Status Check(const MapCore& map, const Updates& updates) {
  GARRAY_RETURN_IF_ERROR(updates.own);
  GARRAY_RETURN_IF_ERROR(map.window().CheckOpen());
  const bool has_value = updates.change.has_value();
  if (has_value && updates.keys.size() != updates.values.size()) {
    return absl::InvalidArgumentError(absl::StrCat("there are ", updates.keys.size(), " keys but ",
                                                   updates.values.size(), " values"));
  }
  const MapFormat& format = map.format();
  if (!format.key.is_string() && !format.value.is_string()) return absl::OkStatus();
  const auto in_map = [own = map.Own()](Field field) {
    return Overlap(field.data(), std::ssize(field), own.memory, 8 * own.geometry.end);
  };
  for (int64_t i = 0; i < updates.keys.size(); ++i) {
    const Field key = updates.keys.Get(i, format.key);
    const Field value = has_value ? updates.values.Get(i, format.value) : Field();
    if (in_map(key) || in_map(value)) {
      return absl::InvalidArgumentError(absl::StrCat(
          "at position ", i, ", a string is a view of the map, which may change: copy it first"));
    }
    if (const absl::Status fits = map.CheckEntry(key.size() + value.size());
        has_value && !fits.ok()) {
      return absl::InvalidArgumentError(absl::StrCat("at position ", i, ", ", fits.message()));
    }
  }
  return absl::OkStatus();
}

template <class Format>
void SendAll(const Format& format, const Updates& updates, int64_t longest_key, Router& router) {
  const FieldList keys = updates.keys;
  const FieldList values = updates.values;
  const bool has_value = updates.change.has_value();
  const int ranks = router.ranks();
  for (int64_t i = 0; i < keys.size(); ++i) {
    const Field key = keys.Get(i, format.key);
    if (std::ssize(key) > longest_key) continue;  // Only an erase allows it. It is absent.
    const Field value = has_value ? values.Get(i, format.value) : Field();
    const int64_t bytes =
        PackedBytes(key, format.key) + (has_value ? PackedBytes(value, format.value) : 0);
    std::byte* at = router.Append(Probe::Of(format, key).Owner(ranks), bytes);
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
  Applier applier(map, updates.change);
  absl::Status status = map.RunExclusively([&] {
    return Router::Run(
        StateOf(team), updates.operation, team.options().buffer_bytes,
        [&](Router& router) {
          WithFormat(map.format(), [&](const auto& format) {
            SendAll(format, updates, map.format().max_entry_bytes, router);
          });
          return absl::OkStatus();
        },
        [&](int /*source*/, std::span<const std::byte> bytes, bool /*alone*/) {
          applier.Apply(bytes);
        });
  });
  GARRAY_ASSIGN_OR_RETURN(const bool grown, team.AllReduce(applier.moved(), Op::kOr));
  if (grown) {
    const Room room = RoomToGrow(map.format(), map.Measure(applier.table()), kFifthsAfterUpdate);
    status.Update(map.Rebuild(room, applier.table()));
  }
  return Agree(StateOf(team), "the end of a map's update", {},
               status.ok() ? map.label().Blame(applier.status()) : status);
}

absl::Status EraseCollectivelyIf(MapCore& map,
                                 absl::FunctionRef<bool(Field key, Field value)> doomed) {
  GARRAY_RETURN_IF_ERROR(map.Begin("HashMap::CollectiveEraseIf"));
  const absl::Status own = map.RunExclusively([&] {
    const DirectBlock block(map.Own().memory);
    const Table table(map.format(), map.geometry(), block);
    for (int64_t slot = table.NextTaken(0); slot < map.geometry().slot_count();
         slot = table.NextTaken(slot + 1)) {
      const Field key = table.Key(slot);
      if (doomed(key, table.Value(slot))) table.Erase(slot, Probe::Of(map.format(), key).hash);
    }
    return absl::OkStatus();
  });
  return SyncAndAgree(StateOf(map.team()), "the end of HashMap::CollectiveEraseIf", {},
                      map.label().Blame(own));
}

}  // namespace garray::internal

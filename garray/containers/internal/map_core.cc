#include "garray/containers/internal/map_core.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "garray/base/internal/catch.h"
#include "garray/base/internal/element.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/check/internal/watch.h"
#include "garray/containers/internal/block.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/geometry.h"
#include "garray/containers/internal/map_requests.h"
#include "garray/containers/internal/owner_lock.h"
#include "garray/containers/internal/pipeline.h"
#include "garray/containers/internal/probe.h"
#include "garray/containers/internal/records.h"
#include "garray/containers/internal/string_heap.h"
#include "garray/containers/internal/table.h"
#include "garray/exchange/exchange.h"
#include "garray/rma/internal/window.h"
#include "garray/team/internal/collective.h"
#include "garray/team/internal/label.h"
#include "garray/team/team.h"

namespace garray::internal {
namespace {

int64_t MaxEntryBytes(const Team& team) { return MaxMessageBytes(team) - kMostRecordOverhead; }

absl::Status EntryTooLong(int64_t bytes, int64_t limit) {
  return absl::InvalidArgumentError(absl::StrCat("a key and its value take ", bytes,
                                                 " bytes, over the limit of ", limit,
                                                 ", which TeamOptions::buffer_bytes sets"));
}

// A hash that differs between processes, as absl::Hash does, would scatter one key over many
// owners.
std::string DescribeHash(const MapFormat& format) {
  if (format.hash == nullptr) return "";
  const std::string zeros(format.key.size, '\0');
  return absl::StrCat(", a hash (which must be the same in every process) that gives ",
                      format.hash(zeros), " for a key of zeros");
}

// The room that each owner needs, for the map to hold `capacity` entries whose keys spread at
// random.
absl::StatusOr<Room> RoomFor(const Team& team, const MapFormat& format, int64_t capacity,
                             int64_t string_bytes) {
  if (capacity < 0 || string_bytes < 0) {
    return absl::InvalidArgumentError(absl::StrCat("a capacity of ", capacity, " with ",
                                                   string_bytes,
                                                   " string bytes: neither may be negative"));
  }
  const double mean = static_cast<double>(capacity) / team.size();
  const double entries = std::min(static_cast<double>(capacity), mean + (7 * std::sqrt(mean)) + 6);
  const int strings = (format.key.is_string() ? 1 : 0) + (format.value.is_string() ? 1 : 0);
  // Each string is rounded up to words, and then by up to a quarter to its size class.
  const double heap_words =
      strings == 0 ? 0 : entries * 1.25 * ((static_cast<double>(string_bytes) / 8) + strings);
  const auto slot_words = static_cast<double>(WordsInSlot(format.key) + WordsInSlot(format.value));
  if (((2 * entries * slot_words) + heap_words) * 8 * team.size() >= 0x1p61) {
    return absl::InvalidArgumentError(
        absl::StrCat("the size in bytes of a capacity of ", capacity, " overflows 61 bits"));
  }
  return Room{static_cast<int64_t>(std::ceil(entries)), static_cast<int64_t>(heap_words)};
}

}  // namespace

MapCore::MapCore(Label label, const MapFormat& format, int64_t string_bytes, Room room)
    : label_(std::move(label)),
      format_(format),
      geometry_(GeometryFor(room)),
      string_bytes_(string_bytes) {
  format_.max_entry_bytes = MaxEntryBytes(team());
}

absl::StatusOr<std::unique_ptr<MapCore>> MapCore::Create(const Team& team, const MapFormat& format,
                                                         const std::string& name, int64_t capacity,
                                                         int64_t string_bytes) {
  const absl::StatusOr<Room> room = RoomFor(team, format, capacity, string_bytes);
  absl::Status own;
  for (const ElementType type : {format.key, format.value}) {
    if (type != kElementType<std::string>) own.Update(CheckFixedSize(type));
  }
  own.Update(room.status());
  if (const int64_t bytes = format.key.size + format.value.size; bytes > MaxEntryBytes(team)) {
    own.Update(EntryTooLong(bytes, MaxEntryBytes(team)));
  }
  GARRAY_ASSIGN_OR_RETURN(
      Label label,
      Label::Agree(team, "HashMap::Create", "map", name,
                   absl::StrCat("from ", format.key.ToString(), " to ", format.value.ToString(),
                                DescribeHash(format), " with capacity ", capacity, " and ",
                                string_bytes, " string bytes"),
                   own));
  std::unique_ptr<MapCore> map(new MapCore(std::move(label), format, string_bytes, *room));
  GARRAY_ASSIGN_OR_RETURN(map->window_, map->Allocate(map->geometry_));
  GARRAY_ASSIGN_OR_RETURN(map->watch_, Watch::Create(map->label_));
  map->on_node_unwatched_ = map->window_->locks_on_node() && map->watch_ == nullptr;
  return map;
}

Geometry MapCore::GeometryFor(Room room) const {
  return {format_, room, static_cast<uint64_t>(label_.serial())};
}

absl::StatusOr<std::shared_ptr<Window>> MapCore::Allocate(const Geometry& geometry) const {
  return Window::Create(
      label_, kElementType<uint64_t>, geometry.end,
      [format = format_, geometry](const Window& window, IncomingRequest& request) {
        return AnswerMapRequest(format, geometry, window, request);
      });
}

absl::Status MapCore::CheckEntry(size_t bytes) const {
  const auto size = static_cast<int64_t>(bytes);
  if (size <= format_.max_entry_bytes) return absl::OkStatus();
  return EntryTooLong(size, format_.max_entry_bytes);
}

absl::Status MapCore::CheckOutsideFunctions() const {
  return label_.Blame(Holding::Any(*window_) ? CalledFromOwnFunction() : CheckNotExclusive());
}

absl::Status MapCore::Begin(absl::string_view operation, absl::string_view arguments,
                            const absl::Status& own) const {
  GARRAY_RETURN_IF_ERROR(CheckOutsideFunctions());
  return label_.Begin(operation, arguments, window_->open() ? own : window_->CheckOpen());
}

absl::Status MapCore::RunExclusively(absl::FunctionRef<absl::Status()> body) {
  exclusive_ = true;
  absl::Status status = Catch(body);
  exclusive_ = false;
  return status;
}

absl::Status MapCore::Free() {
  GARRAY_RETURN_IF_ERROR(CheckOutsideFunctions());
  return Window::FreeAll(label_, {window_.get()}, "HashMap::Free");
}

TableRef MapCore::Own() const {
  if (!window_->open()) label_.Require(window_->CheckOpen());
  return {geometry_, window_->Direct(team().rank())};
}

int64_t MapCore::OwnSize() const {
  const DirectBlock block(Own().memory);
  return Table(format_, geometry_, block).size();
}

int64_t MapCore::NextOwn(int64_t slot) const {
  const DirectBlock block(Own().memory);
  return Table(format_, geometry_, block).NextTaken(slot);
}

std::pair<Field, Field> MapCore::OwnEntry(int64_t slot) const {
  const DirectBlock block(Own().memory);
  const Table table(format_, geometry_, block);
  return {table.Key(slot), table.Value(slot)};
}

absl::StatusOr<int64_t> MapCore::Size() const {
  GARRAY_RETURN_IF_ERROR(Begin("HashMap::CollectiveSize"));
  return team().AllReduce(OwnSize(), Op::kSum);
}

absl::Status MapCore::Reserve(int64_t capacity, std::optional<int64_t> string_bytes) {
  const int64_t bytes = string_bytes.value_or(string_bytes_);
  const absl::StatusOr<Room> room = RoomFor(team(), format_, capacity, bytes);
  GARRAY_RETURN_IF_ERROR(
      Begin("HashMap::Reserve",
            absl::StrCat("capacity ", capacity, " with ", bytes, " string bytes"), room.status()));
  if (const Room now = geometry_.room();
      room->entries > now.entries || room->heap_words > now.heap_words) {
    GARRAY_RETURN_IF_ERROR(Rebuild(*room, Own()));
  }
  string_bytes_ = bytes;
  return absl::OkStatus();
}

absl::Status MapCore::Compact() {
  GARRAY_RETURN_IF_ERROR(Begin("HashMap::Compact"));
  return Rebuild({}, Own());
}

absl::Status MapCore::Rebuild(Room room, TableRef source) {
  std::array most = {std::max(room.entries, geometry_.room().entries),
                     std::max(room.heap_words, geometry_.room().heap_words)};
  GARRAY_RETURN_IF_ERROR(team().AllReduce(most, most, Op::kMax));
  const Geometry geometry = GeometryFor({most[0], most[1]});
  GARRAY_ASSIGN_OR_RETURN(std::shared_ptr<Window> window, Allocate(geometry));
  CopyEntries(source, {geometry, window->Direct(team().rank())});
  geometry_ = geometry;
  window_ = std::move(window);
  // This also frees the old window, which every rank has now released.
  return SyncAndAgree(StateOf(team()), "the end of rebuilding a map");
}

Room MapCore::Measure(TableRef table) const {
  const DirectBlock block(table.memory);
  const Table entries(format_, table.geometry, block);
  Room held = {entries.size(), 0};
  if (!format_.key.is_string() && !format_.value.is_string()) return held;
  for (int64_t slot = entries.NextTaken(0); slot < table.geometry.slot_count();
       slot = entries.NextTaken(slot + 1)) {
    held.heap_words += HeapWordsFor(format_, entries.Key(slot), entries.Value(slot));
  }
  return held;
}

void MapCore::CopyEntries(TableRef source, TableRef empty) const {
  WithFormat(format_, [&](const auto& format) {
    const DirectBlock from_block(source.memory);
    const DirectBlock to_block(empty.memory);
    const Table from(format, source.geometry, from_block);
    const Table to(format, empty.geometry, to_block);
    int64_t slot = -1;
    RunPipeline(
        format, empty.geometry, /*inserting=*/true,
        [&](Search& search) {
          slot = from.NextTaken(slot + 1);
          if (slot == source.geometry.slot_count()) return false;
          search.probe = Probe::Of(format, from.Key(slot));
          search.value = from.Value(slot);
          search.memory = empty.memory;
          return true;
        },
        [&](const Search& search) {
          to.Add(search.probe, search.value);
          return true;
        });
  });
}

}  // namespace garray::internal

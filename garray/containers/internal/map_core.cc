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
#include "garray/containers/internal/node_tables.h"
#include "garray/containers/internal/owner_lock.h"
#include "garray/containers/internal/records.h"
#include "garray/containers/internal/table.h"
#include "garray/containers/internal/table_growth.h"
#include "garray/containers/internal/table_ref.h"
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
  // A list doubles, and leaves gaps as long as itself.
  const double waste = format.listed ? 4 : 1.25;
  const double heap_words =
      strings == 0 ? 0 : entries * waste * ((static_cast<double>(string_bytes) / 8) + strings);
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
      ranks_(label_.team().size()),
      geometry_(GeometryFor(room)),
      string_bytes_(string_bytes) {
  format_.max_entry_bytes = MaxEntryBytes(team());
}

absl::StatusOr<std::unique_ptr<MapCore>> MapCore::Create(const Team& team, const MapFormat& format,
                                                         const HashMapOptions& options,
                                                         Placement placement) {
  const auto& [name, capacity, string_bytes, grows] = options;
  const absl::StatusOr<Room> room = RoomFor(team, format, capacity, string_bytes);
  absl::Status own;
  for (const ElementType type : {format.key, format.listed.value_or(format.value)}) {
    if (type != kElementType<std::string>) own.Update(CheckFixedSize(type));
  }
  own.Update(room.status());
  if (const int64_t bytes = format.key.size + format.value.size; bytes > MaxEntryBytes(team)) {
    own.Update(EntryTooLong(bytes, MaxEntryBytes(team)));
  }
  GARRAY_ASSIGN_OR_RETURN(
      Label label,
      Label::Agree(
          team, "HashMap::Create", "map", name,
          absl::StrCat("from ", format.key.ToString(), format.listed ? " to lists of " : " to ",
                       format.listed.value_or(format.value).ToString(), DescribeHash(format),
                       " with capacity ", capacity, " and ", string_bytes, " string bytes",
                       grows ? ", growing" : "", placement ? ", with a placement" : ""),
          own));
  std::unique_ptr<MapCore> map(new MapCore(std::move(label), format, string_bytes, *room));
  map->placement_ = std::move(placement);
  GARRAY_RETURN_IF_ERROR(map->Allocate(map->geometry_, grows, nullptr));
  GARRAY_ASSIGN_OR_RETURN(map->watch_, Watch::Create(map->label_));
  map->on_node_unwatched_ = map->window_->locks_on_node() && map->watch_ == nullptr;
  return map;
}

Geometry MapCore::GeometryFor(Room room) const {
  return {format_, room, static_cast<uint64_t>(label_.serial())};
}

absl::Status MapCore::Allocate(const Geometry& geometry, bool grows, const TableRef* source) {
  auto tables = std::make_shared<NodeTables>(format_);
  GARRAY_ASSIGN_OR_RETURN(
      std::shared_ptr<Window> window,
      Window::Create(label_, kElementType<uint64_t>, NodeTables::WindowWords(geometry, grows),
                     [tables](const Window& /*window*/, IncomingRequest& request) {
                       return AnswerMapRequest(*tables, request);
                     }));
  window->OnFree([tables] { tables->Close(); });
  if (grows && !window->locks_on_node()) {
    return label_.Blame(absl::FailedPreconditionError(
        "a map cannot grow under one-sided writes on the rma transport: set TeamOptions::transport "
        "to kServed, or GARRAY_TRANSPORT=served, or give it a capacity"));
  }
  GARRAY_RETURN_IF_ERROR(tables->Open(label_, *window, geometry, grows));
  if (source != nullptr) CopyEntries(format_, *source, *tables->Of(team().rank()));
  geometry_ = geometry;
  window_ = std::move(window);
  tables_ = std::move(tables);
  return absl::OkStatus();
}

const Geometry& MapCore::geometry() const {
  return tables_->grows() && window_->open() ? Own().geometry : geometry_;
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

const TableRef& MapCore::Own() const {
  if (!window_->open()) label_.Require(window_->CheckOpen());
  return *tables_->Of(team().rank());
}

int64_t MapCore::OwnSize() const {
  const DirectBlock block(Own().memory);
  return LoadNumber(block, Geometry::kSize);
}

int64_t MapCore::NextOwn(int64_t slot) const {
  const TableRef& own = Own();
  const DirectBlock block(own.memory);
  return Table(format_, own.geometry, block).NextTaken(slot);
}

std::pair<Field, Field> MapCore::OwnEntry(int64_t slot) const {
  const TableRef& own = Own();
  const DirectBlock block(own.memory);
  const Table table(format_, own.geometry, block);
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
  const Room now = geometry().room();
  GARRAY_ASSIGN_OR_RETURN(const bool any_short,
                          team().AllReduce(Larger(*room, now) != now, Op::kOr));
  if (any_short) GARRAY_RETURN_IF_ERROR(Rebuild(Larger(*room, now), Own()));
  string_bytes_ = bytes;
  return absl::OkStatus();
}

absl::Status MapCore::Shrink(int64_t capacity) {
  const absl::StatusOr<Room> room = RoomFor(team(), format_, capacity, string_bytes_);
  GARRAY_RETURN_IF_ERROR(
      Begin("HashMap::Shrink", absl::StrCat("capacity ", capacity), room.status()));
  const Room wanted = Larger(*room, Measure(format_, Own()));
  const Room now = geometry().room();
  return Rebuild(
      {std::min(wanted.entries, now.entries), std::min(wanted.heap_words, now.heap_words)}, Own());
}

absl::Status MapCore::Compact() {
  GARRAY_RETURN_IF_ERROR(Begin("HashMap::Compact"));
  return Rebuild(geometry().room(), Own());
}

absl::Status MapCore::Rebuild(Room room, const TableRef& source) {
  absl::Status own;
  if (tables_->grows()) {
    own = tables_->Replace(team().rank(), room, /*reorder=*/true);
    tables_->DropOld();
  } else {
    std::array most = {room.entries, room.heap_words};
    GARRAY_RETURN_IF_ERROR(team().AllReduce(most, most, Op::kMax));
    GARRAY_RETURN_IF_ERROR(Allocate(GeometryFor({most[0], most[1]}), /*grows=*/false, &source));
  }
  // This also frees an old window, which every rank has now released.
  return SyncAndAgree(StateOf(team()), "the end of rebuilding a map", {}, label_.Blame(own));
}

}  // namespace garray::internal

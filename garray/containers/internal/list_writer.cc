#include "garray/containers/internal/list_writer.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/base/internal/element.h"
#include "garray/check/internal/use.h"
#include "garray/check/internal/watch.h"
#include "garray/containers/internal/change.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/map_access.h"
#include "garray/containers/internal/map_core.h"
#include "garray/containers/internal/map_requests.h"
#include "garray/containers/internal/owner_lock.h"
#include "garray/containers/internal/probe.h"
#include "garray/containers/internal/record_bin.h"
#include "garray/containers/internal/records.h"
#include "garray/containers/internal/table.h"
#include "garray/containers/internal/table_records.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/served_network.h"
#include "garray/serve/internal/frame.h"
#include "garray/serve/internal/round_trip.h"
#include "garray/team/internal/deadlock.h"
#include "garray/team/internal/responder.h"
#include "garray/team/mpi_lock.h"

namespace garray::internal {

ListWriter::ListWriter(const MapCore& map, const Change& change, Detail detail,
                       std::optional<Report> report)
    : map_(map),
      change_(change),
      shape_(change),
      detail_(detail),
      report_(report),
      // A little under a frame of the served transport. So it has under kMostRecordsInRequest.
      bin_bytes_(std::clamp<int64_t>(map.team().options().buffer_bytes / 32 / map.team().size(),
                                     1 << 10, 63 << 10) -
                 128),
      parts_(map.team().size()) {}

void ListWriter::Fail(int64_t position, const absl::Status& error) {
  if (!status_.ok() && position >= failed_position_) return;
  status_ = error;
  failed_position_ = position;
}

ListWriter::Part& ListWriter::MakeRoom(int owner, int64_t bytes) {
  if (parts_[owner] == nullptr) {
    auto part = std::make_unique<Part>(Part{owner});
    used_.push_back(part.get());
    parts_[owner] = std::move(part);
  } else {
    PassOn(*parts_[owner]);
    DrainRequests();  // The others may be sending lists too.
  }
  parts_[owner]->filling.Reset(std::max(bytes, bin_bytes_));
  return *parts_[owner];
}

bool ListWriter::IsRequested(int owner) const {
  return map_.window().served() != nullptr && map_.window().Direct(owner) == nullptr &&
         !(change_.merge && change_.rule == Change::Rule::kFunction);
}

void ListWriter::PassOn(Part& part) {
  if (part.filling.empty()) return;
  Receive(part);
  std::swap(part.filling, part.sent);
  part.filling.Reset(bin_bytes_);
  absl::Status usable = map_.window().CheckOpen();
  usable.Update(map_.CheckNotExclusive());
  if (usable.ok()) usable = CheckMayWait(map_.label(), map_.window(), part.owner);
  if (!usable.ok()) return Fail(part.sent.positions()[0], usable);
  if (map_.watch() != nullptr) NoteReleases(part.owner, part.sent);
  if (IsRequested(part.owner)) return Send(part, /*may_park=*/false);
  if (map_.window().locks_on_node() && map_.window().Direct(part.owner) != nullptr) {
    ApplyOnNode(part.owner, part.sent);
  } else {
    ApplyOneByOne(part.owner, part.sent);
  }
  if (map_.watch() != nullptr) map_.watch()->Acquire(part.owner, kManyKeys);
}

// Requests go first, so that they travel during the work on this node. There each rank starts with
// its own table, so that they seldom meet.
absl::Status ListWriter::Finish() {
  const int ranks = map_.team().size();
  std::ranges::sort(used_, {}, [&](const Part* part) {
    return std::pair(!IsRequested(part->owner), (part->owner + ranks - map_.team().rank()) % ranks);
  });
  for (Part* part : used_) PassOn(*part);
  for (Part* part : used_) Receive(*part);
  map_.window().NoteRead();
  return std::exchange(status_, {});
}

void ListWriter::ApplyOnNode(int owner, const RecordBin& bin) {
  const Holding holding(map_.window(), owner);
  absl::Status waited;
  const auto persist = [&](absl::FunctionRef<bool()> attempt) {
    return (waited = AwaitOwner(map_.label(), owner, OnDeadlock::kReturn, attempt)).ok();
  };
  const Applied applied =
      ApplyToTable(map_.tables(), owner, {bin.bytes(), change_, detail_}, persist,
                   [&](uint32_t index, const Outcome& outcome, Field before) {
                     NoteResult(owner, bin, index, outcome, before);
                     return true;
                   });
  if (!applied.left.empty()) Fail(bin.positions()[applied.left[0]], waited);
}

void ListWriter::ApplyOneByOne(int owner, const RecordBin& bin) {
  std::string before;
  Record record;
  const auto merge = [&](Field held, Field value) -> std::optional<Field> {
    if (detail_ == Detail::kValues) before = held;
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
    if (!shape_.has_expected) return (*change_.merge)(held, value);
    return held == record.expected ? std::optional(value) : std::nullopt;
  };
  Change change = change_;
  if (change.if_present == Change::IfPresent::kMerge) change.merge.emplace(merge);
  const std::byte* at = bin.bytes().data();
  for (uint32_t index = 0; index < bin.count(); ++index) {
    record = shape_.Read(map_.format(), at);
    const absl::StatusOr<Outcome> outcome =
        WriteAt(map_, owner, Probe::Of(map_.format(), record.key), record.value, change);
    if (!outcome.ok()) return Fail(bin.positions()[index], outcome.status());
    NoteResult(owner, bin, index, *outcome, before);
  }
}

// One that is left to travel must not be parked: a Sync completes it, and then a collective may use
// the table with no locks.
void ListWriter::Send(Part& part, bool may_park) {
  ServedNetwork& served = *map_.window().served();
  WriteRequest request = WriteRequest::Of(change_, detail_);
  request.may_park = may_park;
  const MpiLock lock;
  part.call = std::make_unique<RoundTrip>(
      served.client(), served.AddressOf(part.owner, kWriteVerb),
      std::initializer_list<Bytes>{BytesOf(request), part.sent.bytes()});
  served.Track(part.owner, /*borrows=*/false, 0);
}

void ListWriter::Receive(Part& part) {
  while (const std::unique_ptr<RoundTrip> call = std::move(part.call)) {
    const int64_t first = part.sent.positions()[0];
    const absl::Status waited = AwaitParked(map_.label(), part.owner, OnDeadlock::kReturn, *call);
    if (!waited.ok()) return Fail(first, waited);
    const Bytes reply = call->Await();
    const auto left = LoadBytes<uint32_t>(reply.data());
    const std::byte* const end = reply.data() + reply.size() - (left * sizeof(left));
    for (const std::byte* at = reply.data() + sizeof(left); at < end;) {
      const auto [index, found, shortage] = LoadBytes<WriteReply>(at);
      at += sizeof(WriteReply);
      const bool has_value = found && detail_ == Detail::kValues;
      NoteResult(part.owner, part.sent, index, {found, shortage},
                 has_value ? UnpackField(at, map_.format().value) : Field());
    }
    if (const absl::Status open = map_.window().CheckOpen(); !open.ok()) {
      return left > 0 ? Fail(first, open) : void();
    }
    if (map_.watch() != nullptr) map_.watch()->Acquire(part.owner, kManyKeys);
    if (left == 0) return;
    part.sent.Filter(
        [next = end, last = end + (left * sizeof(left))](size_t index) mutable {
          const bool wanted = next < last && LoadBytes<uint32_t>(next) == index;
          if (wanted) next += sizeof(uint32_t);
          return wanted;
        },
        [&](const std::byte*& at) { shape_.Read(map_.format(), at); });
    Send(part, /*may_park=*/true);
  }
}

void ListWriter::NoteResult(int owner, const RecordBin& bin, uint32_t index, Outcome outcome,
                            Field before) {
  const int64_t position = bin.positions()[index];
  if (report_) (*report_)(position, outcome, before);
  if (outcome.shortage == Outcome::Shortage::kNone) return;
  if (!status_.ok() && position >= failed_position_) return;
  Record record;
  const std::byte* at = bin.bytes().data();
  for (uint32_t i = 0; i <= index; ++i) record = shape_.Read(map_.format(), at);
  if (outcome.value.empty()) outcome.value = record.value;
  Fail(position, ExplainShortage(map_, owner, record.key, outcome));
}

void ListWriter::NoteReleases(int owner, const RecordBin& bin) const {
  const Watch& watch = *map_.watch();
  watch.Count(owner, bin.count(), std::ssize(bin.bytes()));
  if (map_.window().NeedsNetwork({.kind = Access::Kind::kAccumulate}, owner))
    watch.CountRoundTrip();
  const std::byte* at = bin.bytes().data();
  for (int64_t i = 0; i < bin.count(); ++i) {
    const Field key = shape_.Read(map_.format(), at).key;
    watch.Release(owner, WatchKey(Probe::Of(map_.format(), key).hash));
  }
}

}  // namespace garray::internal

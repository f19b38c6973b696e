#include "garray/containers/internal/served_map.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/base/internal/element.h"
#include "garray/base/status_macros.h"
#include "garray/containers/internal/change.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/map_core.h"
#include "garray/containers/internal/map_requests.h"
#include "garray/containers/internal/owner_lock.h"
#include "garray/containers/internal/record_bin.h"
#include "garray/containers/internal/records.h"
#include "garray/containers/internal/table.h"
#include "garray/containers/internal/table_records.h"
#include "garray/containers/internal/table_writer.h"
#include "garray/rma/internal/served_network.h"
#include "garray/serve/internal/frame.h"
#include "garray/serve/internal/round_trip.h"
#include "garray/team/internal/deadlock.h"

namespace garray::internal {
namespace {

Bytes BytesOfField(Field field) { return std::as_bytes(std::span(field)); }

// The reply to a write of one record.
struct OneReply {
  uint32_t left;
  WriteReply write;
};

RoundTrip StartWrite(const MapCore& map, int owner, Field key, Field value, const Change& change,
                     Lease lease) {
  const ServedNetwork& served = *map.window().served();
  const RecordShape shape(change);
  const std::array lengths = {static_cast<FieldLength>(key.size()),
                              static_cast<FieldLength>(value.size()),
                              static_cast<FieldLength>(change.expected.size())};
  const auto length = [&](int i, bool sent) { return sent ? BytesOf(lengths[i]) : Bytes(); };
  const bool of_strings = map.format().value.is_string();
  return {
      served.client(),
      served.AddressOf(owner, kWriteVerb),
      {BytesOf(WriteRequest::Of(change, change.merge ? Detail::kValues : Detail::kOutcomes, lease)),
       length(0, map.format().key.is_string()), BytesOfField(key),
       length(1, of_strings && shape.has_value), BytesOfField(value),
       length(2, of_strings && shape.has_expected), BytesOfField(change.expected)}};
}

// The value that the owner held, from the reply to a merge.
Field HeldIn(const MapCore& map, const RoundTrip& write) {
  const std::byte* at = write.Await().data() + sizeof(OneReply);
  return UnpackField(at, map.format().value);
}

// Runs the program's function on the value that `lease` got, and ends the lease however that goes.
Outcome MergeUnderLease(const MapCore& map, int owner, Field key, const RoundTrip& lease,
                        Field value, Change::Merge merge) {
  const auto end_lease = [&](std::optional<Field> stored) {
    const Change change = {Change::IfAbsent::kSkip,
                           stored ? Change::IfPresent::kAssign : Change::IfPresent::kKeep};
    const std::string unused(stored ? 0 : map.format().value.size, '\0');
    RoundTrip call = StartWrite(map, owner, key, stored.value_or(unused), change, Lease::kEnd);
    map.label().Require(AwaitParked(map.label(), owner, OnDeadlock::kEndJob, call));
    return call.Head<OneReply>().write.shortage;
  };
  std::optional<Field> merged;
  try {
    const Holding holding(map.window(), owner);
    merged = merge(HeldIn(map, lease), value);
    if (merged && map.CheckEntry(key.size() + merged->size()).ok()) {
      return {true, end_lease(merged), *merged};
    }
  } catch (...) {
    end_lease(std::nullopt);
    throw;
  }
  end_lease(std::nullopt);
  return merged ? Outcome{true, Outcome::Shortage::kOverLimit, *merged} : Outcome{true};
}

}  // namespace

bool ReadServed(const MapCore& map, int owner, Field key, void* value) {
  map.label().Require(CheckMayWait(map.label(), map.window(), owner));
  const MapFormat& format = map.format();
  if (std::ssize(key) > format.max_entry_bytes) return false;
  const ServedNetwork& served = *map.window().served();
  const auto length = static_cast<FieldLength>(key.size());
  RoundTrip call(served.client(),
                 served.AddressOf(owner, value != nullptr ? kFindVerb : kContainsVerb),
                 {format.key.is_string() ? BytesOf(length) : Bytes(), BytesOfField(key)});
  map.label().Require(AwaitParked(map.label(), owner, OnDeadlock::kEndJob, call));
  const std::byte* reply = call.Await().data();
  if (*reply++ == std::byte{0}) return false;
  if (value == nullptr) return true;
  const Field found = UnpackField(reply, format.value);
  if (format.value.is_string()) {
    static_cast<std::string*>(value)->assign(found);
  } else {
    found.copy(static_cast<char*>(value), found.size());
  }
  return true;
}

absl::StatusOr<Outcome> WriteServed(const MapCore& map, int owner, Field key, Field value,
                                    const Change& change) {
  GARRAY_RETURN_IF_ERROR(CheckMayWait(map.label(), map.window(), owner));
  const int64_t most = map.format().max_entry_bytes;
  if (std::ssize(key) > most) return Outcome{false};  // Only an erase allows it.
  Change sent = change;
  sent.expected = change.expected.substr(0, most + 1);  // Which is still longer than any value.
  const bool leases = change.merge && change.rule == Change::Rule::kFunction;
  RoundTrip call =
      StartWrite(map, owner, key, value, sent, leases ? Lease::kTakeIfFound : Lease::kRespect);
  GARRAY_RETURN_IF_ERROR(AwaitParked(map.label(), owner, OnDeadlock::kReturn, call));
  const auto [index, found, shortage] = call.Head<OneReply>().write;
  if (found && change.merge) {
    if (leases) {
      return MergeUnderLease(map, owner, key, call, value, *change.merge);
    }
    (*change.merge)(HeldIn(map, call),
                    value);  // The owner has done the same. This tells the caller.
  }
  return Outcome{found, shortage, value};
}

ServedFinds::ServedFinds(const MapCore& map, Answer answer)
    : map_(map),
      answer_(answer),
      most_key_bytes_(map.window().served()->longest_payload()),
      filling_(map.team().size()),
      unanswered_(map.team().size()) {
  const ElementType value = map.format().value;
  const int64_t usual_value_bytes = value.is_string() ? map.string_bytes() + 4 : value.size;
  most_keys_ = std::max<int64_t>(most_key_bytes_ / std::max<int64_t>(1 + usual_value_bytes, 8), 1);
  // A part takes a frame's worth each of keys, positions and values.
  most_sent_ = std::clamp<int64_t>(map.team().options().buffer_bytes / 4 / 3 / most_key_bytes_, 1,
                                   int64_t{8} * map.team().size());
}

void ServedFinds::MakeRoom(int owner, int64_t bytes) {
  if (!filling_[owner].empty()) {
    Send(owner, std::exchange(filling_[owner], {}));
    // Each reply may fill a frame, so an owner is asked for no more than may be in flight.
    const int64_t most_at_owner = map_.window().served()->client().most_in_flight();
    while (sent_.size() > most_sent_ || unanswered_[owner] > most_at_owner) ReceiveFirst();
  }
  filling_[owner].Reset(std::max(bytes, most_key_bytes_));
}

void ServedFinds::Send(int owner, RecordBin keys) {
  status_.Update(CheckMayWait(map_.label(), map_.window(), owner));
  if (!status_.ok()) return;
  const ServedNetwork& served = *map_.window().served();
  auto call = std::make_unique<RoundTrip>(served.client(), served.AddressOf(owner, kFindVerb),
                                          std::initializer_list<Bytes>{keys.bytes()});
  ++unanswered_[owner];
  sent_.push_back({owner, std::move(keys), std::move(call)});
}

void ServedFinds::SendAll() {
  for (int owner = 0; owner < std::ssize(filling_); ++owner) {
    if (!filling_[owner].empty()) Send(owner, std::exchange(filling_[owner], {}));
  }
}

void ServedFinds::ReceiveFirst() {
  Part part = std::move(sent_.front());
  sent_.pop_front();
  --unanswered_[part.owner];
  if (status_.ok()) {
    status_ = AwaitParked(map_.label(), part.owner, OnDeadlock::kReturn, *part.call);
  } else {
    part.call->Cancel();
  }
  if (!status_.ok()) return;
  const MapFormat& format = map_.format();
  const Bytes reply = part.call->Await();
  const std::span<const int64_t> positions = part.keys.positions();
  size_t answered = 0;
  for (const std::byte* at = reply.data(); at < reply.data() + reply.size();) {
    const bool found = *at++ != std::byte{0};
    answer_(positions[answered++],
            found ? std::optional(UnpackField(at, format.value)) : std::nullopt);
  }
  if (answered == positions.size()) return;
  // The values were longer than usual, or a writer was in the way. It asks again for the rest.
  part.keys.Filter([&](size_t i) { return i >= answered; },
                   [&](const std::byte*& at) { UnpackField(at, format.key); });
  Send(part.owner, std::move(part.keys));
}

absl::Status ServedFinds::Finish() {
  SendAll();
  while (!sent_.empty()) ReceiveFirst();
  return status_;
}

}  // namespace garray::internal

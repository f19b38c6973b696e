#include "garray/containers/internal/map_requests.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "garray/base/internal/combine.h"
#include "garray/base/internal/element.h"
#include "garray/containers/internal/block.h"
#include "garray/containers/internal/change.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/geometry.h"
#include "garray/containers/internal/owner_lock.h"
#include "garray/containers/internal/pipeline.h"
#include "garray/containers/internal/probe.h"
#include "garray/containers/internal/records.h"
#include "garray/containers/internal/table.h"
#include "garray/rma/internal/window.h"
#include "garray/serve/internal/frame.h"
#include "garray/serve/internal/server.h"
#include "garray/team/internal/team_state.h"
#include "garray/team/internal/wait.h"

namespace garray::internal {
namespace {

// A rank of this node holds the lock only briefly, unless it runs the program's function.
bool TryLockBriefly(std::byte* memory, uint64_t leases) {
  for (int attempt = 0; attempt < kSpins; ++attempt, RelaxCore()) {
    if (TryLockBlock(memory, leases)) return true;
    if ((LeasesOf(memory).load() & leases) != 0) break;
  }
  return false;
}

// As Table::Read, which a writer of this node may hold up. Then it returns nothing.
template <class Format>
std::optional<bool> TryRead(const Format& format, const Geometry& geometry, std::byte* memory,
                            const Probe& probe, void* out) {
  const UnlockedBlock unlocked(memory);
  bool found = Table(format, geometry, unlocked).Read(probe, out);
  if (unlocked.Valid()) [[likely]]
    return found;
  if (!TryLockBriefly(memory, /*leases=*/0)) return std::nullopt;
  const DirectBlock block(memory);
  found = Table(format, geometry, block).Read(probe, out);
  UnlockBlock(memory);
  return found;
}

template <class Format>
bool AnswerFind(const Format& format, const Geometry& geometry, std::byte* memory,
                IncomingRequest& request) {
  const bool wants_values = request.verb() == kFindVerb;
  const int64_t usual_bytes = request.usual_reply_bytes();
  std::string value(format.value.size, '\0');
  void* const out = format.value.is_string() ? static_cast<void*>(&value) : value.data();
  // One for the process, since requests are answered under the MpiLock.
  static auto* const usual = new std::vector<std::byte>;
  if (std::ssize(*usual) < usual_bytes) usual->resize(usual_bytes);
  std::byte* end = usual->data();
  bool is_long = false;
  const std::byte* key = request.payload().data();
  const std::byte* const last = key + request.payload().size();
  RunPipeline(
      format, geometry, /*inserting=*/false,
      [&](Search& search) {
        if (key == last) return false;
        search.probe = Probe::Of(format, UnpackField(key, format.key));
        search.memory = memory;
        return true;
      },
      [&](const Search& search) {
        const std::optional<bool> found =
            TryRead(format, geometry, memory, search.probe, wants_values ? out : nullptr);
        if (!found) return false;
        const bool has_value = *found && wants_values;
        const int64_t bytes = 1 + (has_value ? PackedBytes(value, format.value) : 0);
        if (end - usual->data() + bytes > usual_bytes) {
          is_long = end == usual->data();
          return false;
        }
        *end++ = static_cast<std::byte>(*found);
        if (has_value) Pack(end, value, format.value);
        return true;
      });
  if (!is_long) return end > usual->data() && request.Reply(Bytes(usual->data(), end));
  std::byte* reply = request.Reply(1 + PackedBytes(value, format.value));
  if (reply == nullptr) return false;
  *reply++ = std::byte{1};
  Pack(reply, value, format.value);
  return true;
}

// The caller holds the table's lock.
bool AnswerWrite(const MapFormat& format, const Geometry& geometry, std::byte* memory,
                 const Probe& probe, IncomingRequest& request) {
  const auto write = LoadBytes<WriteRequest>(request.payload().data());
  const Field fields(reinterpret_cast<const char*>(request.payload().data()) + sizeof(write),
                     request.payload().size() - sizeof(write));
  const Field value = fields.substr(write.key_bytes, write.value_bytes);
  const DirectBlock block(memory);
  const Table table(format, geometry, block);
  const int64_t slot = write.if_present == Change::IfPresent::kMerge ? table.Find(probe) : kNoSlot;
  const Field before = slot == kNoSlot ? Field() : table.Value(slot);
  std::byte* const reply = request.Reply(int64_t{sizeof(WriteReply)} + std::ssize(before));
  if (reply == nullptr) return false;
  before.copy(reinterpret_cast<char*>(reply) + sizeof(WriteReply), before.size());

  alignas(16) std::array<std::array<char, 16>, 2> numbers;
  const auto merge = [&](Field held, Field given) -> std::optional<Field> {
    if (write.rule == Change::Rule::kOp) {
      held.copy(numbers[0].data(), held.size());
      given.copy(numbers[1].data(), given.size());
      Combiner(format.value, write.op)(numbers[0].data(), numbers[1].data(), 1);
      return Field(numbers[0].data(), held.size());
    }
    if (write.rule == Change::Rule::kFunction) {
      LeasesOf(memory) |= LeaseBit(probe.hash);
    } else if (held == fields.substr(write.key_bytes + write.value_bytes)) {
      return given;
    }
    return std::nullopt;
  };
  const Outcome outcome =
      table.Apply(probe, value, {write.if_absent, write.if_present, Change::Merge(merge)});
  if (request.verb() == kEndLeaseVerb) LeasesOf(memory) &= ~LeaseBit(probe.hash);
  const WriteReply result = {outcome.found, outcome.shortage};
  std::memcpy(reply, &result, sizeof(result));
  return true;
}

}  // namespace

bool AnswerMapRequest(const MapFormat& format, const Geometry& geometry, const Window& window,
                      IncomingRequest& request) {
  std::byte* const memory = window.Direct(window.team().rank());
  if (request.verb() == kFindVerb || request.verb() == kContainsVerb) {
    return WithFormat(
        format, [&](const auto& known) { return AnswerFind(known, geometry, memory, request); });
  }
  const auto* const payload = reinterpret_cast<const char*>(request.payload().data());
  const Probe probe = Probe::Of(
      format, Field(payload + sizeof(WriteRequest), LoadBytes<WriteRequest>(payload).key_bytes));
  if (!TryLockBriefly(memory, request.verb() == kWriteVerb ? LeaseBit(probe.hash) : 0))
    return false;
  const bool answered = AnswerWrite(format, geometry, memory, probe, request);
  UnlockBlock(memory);
  return answered;
}

}  // namespace garray::internal

#include "garray/containers/internal/map_requests.h"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "garray/base/internal/element.h"
#include "garray/containers/internal/change.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/node_tables.h"
#include "garray/containers/internal/op_change.h"
#include "garray/containers/internal/pipeline.h"
#include "garray/containers/internal/probe.h"
#include "garray/containers/internal/records.h"
#include "garray/containers/internal/table.h"
#include "garray/containers/internal/table_records.h"
#include "garray/containers/internal/table_ref.h"
#include "garray/containers/internal/table_writer.h"
#include "garray/serve/internal/frame.h"
#include "garray/serve/internal/server.h"

namespace garray::internal {
namespace {

// Room for a reply in the making. One serves the process, since handlers run under the MpiLock.
std::byte* ReplyRoom(int64_t bytes) {
  static auto* const room = new std::vector<std::byte>;
  if (std::ssize(*room) < bytes) room->resize(bytes);
  return room->data();
}

template <class Format>
bool AnswerFind(const Format& format, NodeTables& tables, int owner, IncomingRequest& request) {
  const bool wants_values = request.verb() == kFindVerb;
  std::string value(format.value.size, '\0');
  void* out = format.value.is_string() ? static_cast<void*>(&value) : value.data();
  if (!wants_values) out = nullptr;
  std::byte* const first = ReplyRoom(request.usual_reply_bytes());
  const std::byte* const limit = first + request.usual_reply_bytes();
  std::byte* end = first;
  bool is_long = false;
  const std::byte* key = request.payload().data();
  const std::byte* const last = key + request.payload().size();
  const TableRef* table = tables.Of(owner);
  RunPipeline(
      format, /*inserting=*/false,
      [&](Search& search) {
        if (key == last) return false;
        search.probe = Probe::Of(format, UnpackField(key, format.key));
        search.table = table;
        return true;
      },
      [&](const Search& search) {
        std::optional<bool> found = TryRead(format, *table, search.probe, out);
        if (!found) [[unlikely]] {
          found = ReadPersistently(tables, owner, search.probe, out, PersistBriefly);
          table = tables.Of(owner);
        }
        if (!found) return false;
        const bool has_value = *found && wants_values;
        if (limit - end < 1 + (has_value ? PackedBytes(value, format.value) : 0)) {
          is_long = end == first;
          return false;
        }
        *end++ = static_cast<std::byte>(*found);
        if (has_value) Pack(end, value, format.value);
        return true;
      });
  if (!is_long) return end > first && request.Reply(Bytes(first, end));
  std::byte* reply = request.Reply(1 + PackedBytes(value, format.value));
  if (reply == nullptr) return false;
  *reply++ = std::byte{1};
  Pack(reply, value, format.value);
  return true;
}

bool AnswerWrite(NodeTables& tables, int owner, IncomingRequest& request) {
  const auto write = LoadBytes<WriteRequest>(request.payload().data());
  const ElementType type = tables.format().value;
  if (write.detail == Detail::kValues && write.may_park && request.crowded()) return false;
  std::optional<OpChange> by_op;
  if (write.rule == Change::Rule::kOp) by_op.emplace(type, write.op);
  const auto keep = [](Field /*held*/, Field /*value*/) { return std::optional<Field>(); };
  const Change change =
      by_op ? by_op->get() : Change{write.if_absent, write.if_present, keep, write.rule};

  std::string reply(sizeof(uint32_t), '\0');
  const auto report = [&](uint32_t index, const Outcome& outcome, Field before) {
    reply += ToField(WriteReply{static_cast<uint16_t>(index), outcome.found, outcome.shortage});
    if (write.detail == Detail::kValues && outcome.found) AppendPacked(reply, before, type);
    return std::ssize(reply) < request.usual_reply_bytes() / 2;
  };
  const auto [done, left] = ApplyToTable(
      tables, owner, {request.payload().subspan(sizeof(write)), change, write.detail, write.lease},
      PersistBriefly, report);
  if (done == 0 && write.may_park) return false;
  const auto count = static_cast<uint32_t>(left.size());
  std::memcpy(reply.data(), &count, sizeof(count));
  request.ReplyRegardless({std::as_bytes(std::span(reply)), std::as_bytes(std::span(left))});
  return true;
}

}  // namespace

bool AnswerMapRequest(NodeTables& tables, IncomingRequest& request) {
  const int owner = tables.own_rank();
  if (request.verb() == kWriteVerb) return AnswerWrite(tables, owner, request);
  return WithFormat(tables.format(),
                    [&](const auto& format) { return AnswerFind(format, tables, owner, request); });
}

}  // namespace garray::internal

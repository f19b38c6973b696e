#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>

#include "absl/status/status.h"
#include "garray/array/internal/array_core.h"
#include "garray/array/internal/asked_items.h"
#include "garray/array/internal/batch.h"
#include "garray/array/internal/batch_collective.h"
#include "garray/array/internal/packed_offsets.h"
#include "garray/base/internal/catch.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/memory.h"
#include "garray/base/status_macros.h"
#include "garray/exchange/internal/inquiry.h"
#include "garray/exchange/internal/rounds.h"
#include "garray/exchange/internal/router.h"
#include "garray/layout/internal/layout.h"
#include "garray/team/internal/collective.h"
#include "garray/team/team.h"

namespace garray::internal {
namespace {

constexpr const char* kGatherName = "Array::CollectiveGather";

// A question is the offset of an item, and its answer is that item.
absl::Status AskOwners(const ArrayCore& array, const Batch& batch, PackedOffsets offsets,
                       Inquiry& inquiry) {
  using Messages = Inquiry::Messages;
  const int64_t bytes = batch.run() * array.type().size;
  const int64_t pitch = batch.pitch(bytes);
  auto* const results = static_cast<std::byte*>(batch.access.results);

  const auto ask = [&](int64_t first, int64_t count) {
    ForEachLocation(
        array.layout(), batch, first, count,
        [buckets = inquiry.buckets(), width = offsets.bytes()](int64_t position, Location at) {
          PackedOffsets::Write(Inquiry::AskIn(buckets[at.rank], position, width), at.offset);
        });
  };
  const auto answer = [&](Messages questions, Rounds::Bucket& answers) {
    std::byte* const out = answers.Append(std::ssize(questions) / offsets.bytes() * bytes);
    CopyAskedItems(array.OwnBlock(), array.type().size, bytes, offsets, questions,
                   [out](int64_t i, auto size) { return out + (i * size); });
    return questions.size();
  };
  const auto store = [&](Messages answers, Inquiry::Positions positions) {
    const int64_t count = std::ssize(answers) / bytes;
    WithSize(bytes, [=](auto size) {
      for (int64_t i = 0; i < count; ++i) {
        std::memcpy(results + (positions[i] * pitch), &answers[i * size], size);
      }
    });
    return count;
  };
  const auto read_on_node = [&](int owner, Messages questions, Inquiry::Positions positions) {
    CopyAskedItems(array.window().Direct(owner), array.type().size, bytes, offsets, questions,
                   [=](int64_t i, auto /*size*/) { return results + (positions[i] * pitch); });
  };
  return inquiry.Run(batch.size, {ask, answer, store, read_on_node});
}

// The same on a team that routes, where a rank has no bucket for each owner. So the position of an
// item travels with its offset, and comes back with the item.
absl::Status AskThroughGateways(const ArrayCore& array, const Batch& batch) {
  using Messages = std::span<const std::byte>;
  struct Question {
    int64_t position;
    int64_t offset;
  };
  constexpr size_t kPositionBytes = sizeof(Question::position);
  const int64_t size = array.type().size;
  const int64_t bytes = batch.run() * size;
  const auto result = [&](int64_t position) {
    return static_cast<std::byte*>(batch.access.results) + (position * batch.pitch(bytes));
  };
  const auto ask = [&](Router& router) {
    ForEachLocation(array.layout(), batch, 0, batch.size, [&](int64_t position, Location at) {
      if (const std::byte* block = array.window().Direct(at.rank)) {
        std::memcpy(result(position), block + (at.offset * size), bytes);
      } else {
        const Question question = {position, at.offset};
        std::memcpy(router.Append(at.rank, sizeof(question)), &question, sizeof(question));
      }
    });
    return absl::OkStatus();
  };
  const auto answer = [&](int asker, Messages questions, Router& replies) {
    for (size_t at = 0; at < questions.size(); at += sizeof(Question)) {
      const auto [position, offset] = LoadBytes<Question>(&questions[at]);
      std::byte* const reply = replies.Append(asker, int64_t{kPositionBytes} + bytes);
      std::memcpy(reply, &position, kPositionBytes);
      std::memcpy(reply + kPositionBytes, array.OwnBlock() + (offset * size), bytes);
    }
  };
  const auto store = [&](int /*owner*/, Messages replies) {
    for (size_t at = 0; at < replies.size(); at += kPositionBytes + bytes) {
      std::memcpy(result(LoadBytes<int64_t>(&replies[at])), &replies[at + kPositionBytes], bytes);
    }
  };
  return Router::Ask(StateOf(array.team()), kGatherName, ask, answer, store);
}

}  // namespace

absl::Status GatherCollectively(const ArrayCore& array, const Batch& batch) {
  TeamState& team = StateOf(array.team());
  const int64_t bytes = batch.run() * array.type().size;
  const PackedOffsets offsets = array.packed_offsets();
  absl::Status own = CheckBatch(array, batch);
  own.Update(Router::CheckFits(bytes, array.team().options().buffer_bytes / 2));
  std::optional<Inquiry> inquiry;
  if (own.ok() && !array.window().one_node() && !Router::Routes(team)) {
    own = CatchOutOfMemory(
        [&] { inquiry.emplace(team, Inquiry::Lengths{offsets.bytes(), bytes, /*fixed=*/true}); });
  }
  GARRAY_RETURN_IF_ERROR(array.Begin(kGatherName, {}, own));
  CountBatch(array, batch);
  if (Router::Routes(team)) return AskThroughGateways(array, batch);
  if (inquiry) {
    own = AskOwners(array, batch, offsets, *inquiry);
  } else {
    CopyOnNode(array, batch, 0, batch.size, [](int64_t /*position*/) {});
  }
  return SyncAndAgree(team, "the end of a gather", {}, array.Blame(own));
}

}  // namespace garray::internal

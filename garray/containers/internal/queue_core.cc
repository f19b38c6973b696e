#include "garray/containers/internal/queue_core.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/memory.h"
#include "garray/base/status_macros.h"
#include "garray/check/internal/watch.h"
#include "garray/containers/internal/block.h"
#include "garray/containers/internal/owner_lock.h"
#include "garray/containers/internal/remote_block.h"
#include "garray/layout/internal/patch.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/served_network.h"
#include "garray/rma/internal/ticket_lock.h"
#include "garray/rma/internal/window.h"
#include "garray/serve/internal/frame.h"
#include "garray/serve/internal/round_trip.h"
#include "garray/serve/internal/server.h"
#include "garray/team/internal/deadlock.h"
#include "garray/team/internal/label.h"
#include "garray/team/internal/team_state.h"
#include "garray/team/internal/wait.h"
#include "garray/team/team.h"

namespace garray::internal {
namespace {

constexpr int64_t kPopped = 2;
constexpr int64_t kPushed = 3;
constexpr int64_t kHeaderWords = kCacheLine / 8;

template <class Block>
int64_t SizeIn(Block& header) {
  return LoadNumber(header, kPushed) - LoadNumber(header, kPopped);
}

// How many of `count` elements a queue with that `header` can push, or pop.
template <class Block>
int64_t CountMovable(Block& header, int64_t capacity, Access::Kind kind, int64_t count) {
  return std::min(count, kind == Access::Kind::kPut ? capacity - SizeIn(header) : SizeIn(header));
}

// Pushes or pops `count` elements at `rank`, which has them or the room. The caller holds its lock.
template <class Block>
void MoveElements(Block& header, Window& ring, int64_t capacity, int rank, const Access& access,
                  int64_t count) {
  const int64_t counter = access.kind == Access::Kind::kPut ? kPushed : kPopped;
  const int64_t first = LoadNumber(header, counter);
  const int64_t start = first % capacity;
  const int64_t before_wrap = std::min(count, capacity - start);
  ring.Fence();
  ring.Start(access, Patch::Run(rank, start, before_wrap));
  if (count > before_wrap)
    ring.Start(access, Patch::Run(rank, 0, count - before_wrap, before_wrap));
  StoreNumber(header, counter, first + count);
  ring.Flush({&rank, 1});
  ring.Fence();
}

// The payload is a count, and for a push the elements. The reply is how many were moved, the size
// of the queue, and for a pop the elements.
enum QueueVerb : uint8_t { kPushVerb = kFirstContainerVerb, kPopVerb };
using MoveReply = std::array<int64_t, 2>;

bool AnswerQueueRequest(Window& ring, int64_t capacity, const Window& window,
                        IncomingRequest& request) {
  if (request.verb() < kPushVerb) return AnswerLockRequest(window, request);
  const int rank = window.team().rank();
  if (!TryLockVersion(VersionOf(window.Direct(rank)))) return false;
  const DirectBlock header(window.Direct(rank));
  const bool pushing = request.verb() == kPushVerb;
  const Access::Kind kind = pushing ? Access::Kind::kPut : Access::Kind::kGet;
  const std::byte* const payload = request.payload().data();
  const int64_t count = CountMovable(header, capacity, kind, LoadBytes<int64_t>(payload));
  std::byte* const reply =
      request.Reply(int64_t{sizeof(MoveReply)} + (pushing ? 0 : count * ring.type().size));
  if (count > 0) {
    MoveElements(header, ring, capacity, rank,
                 pushing ? Access{kind, payload + sizeof(count)}
                         : Access::Copy(kind, reply + sizeof(MoveReply)),
                 count);
  }
  const MoveReply moved = {count, SizeIn(header)};
  std::memcpy(reply, &moved, sizeof(moved));
  UnlockVersion(VersionOf(window.Direct(rank)));
  return true;
}

}  // namespace

absl::StatusOr<QueueCore> QueueCore::Create(const Team& team, ElementType type, int64_t capacity,
                                            const std::string& name) {
  absl::Status own = CheckFixedSize(type);
  if (own.ok() && (capacity < 1 || capacity > (int64_t{1} << 61) / type.size / team.size())) {
    own = absl::InvalidArgumentError(absl::StrCat(
        "a capacity of ", capacity, capacity < 1 ? " is not positive" : " overflows 61 bits"));
  }
  GARRAY_ASSIGN_OR_RETURN(Label label,
                          Label::Agree(team, "Queue::Create", "queue", name,
                                       absl::StrCat("of ", capacity, " ", type.ToString()), own));
  QueueCore queue(std::move(label), capacity);
  GARRAY_ASSIGN_OR_RETURN(queue.ring_, Window::Create(queue.label_, type, capacity));
  const auto answer = [ring = queue.ring_.get(), capacity](const Window& header,
                                                           IncomingRequest& request) {
    return AnswerQueueRequest(*ring, capacity, header, request);
  };
  GARRAY_ASSIGN_OR_RETURN(
      queue.header_, Window::Create(queue.label_, kElementType<uint64_t>, kHeaderWords, answer));
  GARRAY_ASSIGN_OR_RETURN(queue.watch_, Watch::Create(queue.label_));
  return queue;
}

absl::Status QueueCore::Check(int rank) const {
  GARRAY_RETURN_IF_ERROR(CheckRank(label_.team(), rank));
  return header_->CheckOpen();
}

// So that ranks which poll a full or an empty queue leave its lock to those who can change that.
bool QueueCore::SeemsStuck(int rank, bool pushing) const {
  if (!header_->locks_on_node() || header_->Direct(rank) == nullptr) return false;
  const UnlockedBlock header(header_->Direct(rank), &VersionOf(header_->Direct(rank)));
  return SizeIn(header) == (pushing ? capacity_ : 0) && header.Valid();
}

QueueCore::Moved QueueCore::MoveOrMeasure(int rank, const Access& access, int64_t count) const {
  const bool pushing = access.kind == Access::Kind::kPut;
  const ServedNetwork* const served = header_->served();
  std::byte* const memory = header_->Direct(rank);
  count = std::min(count, capacity_);
  // Checked mode leaves its clock only with a move that succeeds, so it takes the lock.
  if (const int64_t bytes = count * type().size;
      served != nullptr && memory == nullptr && !label_.team().options().check &&
      bytes + int64_t{sizeof(MoveReply)} <= served->longest_payload()) {
    RoundTrip call(
        served->client(), served->AddressOf(rank, pushing ? kPushVerb : kPopVerb),
        {BytesOf(count), Bytes(static_cast<const std::byte*>(access.values), pushing ? bytes : 0)});
    label_.Require(AwaitParked(label_, rank, OnDeadlock::kEndJob, call));
    const Bytes reply = call.Await();
    CopyBytes(reply.subspan(sizeof(MoveReply)), access.results);
    const auto [moved, size] = LoadBytes<MoveReply>(reply.data());
    return {moved, size};
  }
  const auto move = [&](auto& header) {
    const int64_t moved = CountMovable(header, capacity_, access.kind, count);
    if (moved > 0) {
      if (watch_ != nullptr) watch_->Release(rank, 0);
      MoveElements(header, *ring_, capacity_, rank, access, moved);
    }
    return Moved{moved, SizeIn(header)};
  };
  const OwnerLock lock(label_, *header_, rank, count > 0 ? LockMode::kExclusive : LockMode::kShared,
                       OnDeadlock::kEndJob);
  if (memory != nullptr) {
    const DirectBlock header(memory);
    return move(header);
  }
  RemoteBlock header(*header_, rank);
  header.Preload(kPopped, 2);
  return move(header);
}

absl::StatusOr<int64_t> QueueCore::Move(int rank, const Access& access, int64_t count) const {
  GARRAY_RETURN_IF_ERROR(label_.Blame(Check(rank)));
  if (count == 0) return 0;
  const bool pushing = access.kind == Access::Kind::kPut;
  const int64_t moved = SeemsStuck(rank, pushing) ? 0 : MoveOrMeasure(rank, access, count).count;
  NoteAccess(rank, moved);
  // The caller is likely to try again, until some other rank has acted.
  if (moved == 0) ServeOnce(StateOf(label_.team()));
  return moved;
}

bool QueueCore::MoveOne(int rank, const Access& access) const {
  label_.Require(Check(rank));
  return *Move(rank, access, 1) == 1;
}

int64_t QueueCore::Size(int rank) const {
  label_.Require(Check(rank));
  const int64_t size = MoveOrMeasure(rank, {.kind = Access::Kind::kGet}, 0).size;
  NoteAccess(rank, 0);
  return size;
}

void QueueCore::NoteAccess(int rank, int64_t items) const {
  if (watch_ == nullptr) return;
  watch_->Count(rank, 1, items * ring_->type().size);
  if (header_->NeedsNetwork({.kind = Access::Kind::kAccumulate}, rank)) watch_->CountRoundTrip();
  watch_->Acquire(rank, 0);
}

}  // namespace garray::internal

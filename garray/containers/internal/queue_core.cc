#include "garray/containers/internal/queue_core.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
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
#include "garray/rma/internal/ticket_lock.h"
#include "garray/rma/internal/window.h"
#include "garray/team/internal/deadlock.h"
#include "garray/team/internal/label.h"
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

// Calls `body` with the header of `rank`, under its lock.
template <class Body>
int64_t WithHeader(const Label& label, Window& window, int rank, LockMode mode, Body body) {
  const OwnerLock lock(label, window, rank, mode, OnDeadlock::kEndJob);
  if (std::byte* memory = window.Direct(rank)) {
    const DirectBlock header(memory);
    return body(header);
  }
  RemoteBlock header(window, rank);
  header.Preload(kPopped, 2);
  return body(header);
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
  GARRAY_ASSIGN_OR_RETURN(queue.header_,
                          Window::Create(queue.label_, kElementType<uint64_t>, kHeaderWords));
  GARRAY_ASSIGN_OR_RETURN(queue.watch_, Watch::Create(queue.label_));
  return queue;
}

absl::Status QueueCore::Check(int rank) const {
  GARRAY_RETURN_IF_ERROR(CheckRank(label_.team(), rank));
  return header_->CheckOpen();
}

// So that ranks which poll a full or an empty queue leave its lock to those who can change that.
bool QueueCore::SeemsStuck(int rank, bool pushing) const {
  if (!header_->one_node()) return false;
  const UnlockedBlock header(header_->Direct(rank));
  return SizeIn(header) == (pushing ? capacity_ : 0) && header.Valid();
}

absl::StatusOr<int64_t> QueueCore::Move(int rank, const Access& access, int64_t count) const {
  GARRAY_RETURN_IF_ERROR(label_.Blame(Check(rank)));
  if (count == 0) return 0;
  const bool pushing = access.kind == Access::Kind::kPut;
  const auto move = [&](auto& header) {
    const int64_t size = SizeIn(header);
    const int64_t moved = std::min(count, pushing ? capacity_ - size : size);
    if (moved == 0) return moved;
    if (watch_ != nullptr) watch_->Release(rank, 0);
    const int64_t counter = pushing ? kPushed : kPopped;
    const int64_t first = LoadNumber(header, counter);
    const int64_t start = first % capacity_;
    const int64_t before_wrap = std::min(moved, capacity_ - start);
    ring_->Fence();
    ring_->Start(access, Patch::Run(rank, start, before_wrap));
    if (moved > before_wrap) {
      ring_->Start(access, Patch::Run(rank, 0, moved - before_wrap, before_wrap));
    }
    StoreNumber(header, counter, first + moved);
    ring_->Flush({&rank, 1});
    ring_->Fence();
    return moved;
  };
  const int64_t moved = SeemsStuck(rank, pushing)
                            ? 0
                            : WithHeader(label_, *header_, rank, LockMode::kExclusive, move);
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
  const int64_t size = WithHeader(label_, *header_, rank, LockMode::kShared,
                                  [](auto& header) { return SizeIn(header); });
  NoteAccess(rank, 0);
  return size;
}

void QueueCore::NoteAccess(int rank, int64_t items) const {
  if (watch_ == nullptr) return;
  watch_->Count(rank, 1, items * ring_->type().size);
  if (!header_->one_node()) watch_->CountRoundTrip();
  watch_->Acquire(rank, 0);
}

}  // namespace garray::internal

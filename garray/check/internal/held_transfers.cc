#include "garray/check/internal/held_transfers.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/log.h"
#include "garray/check/internal/access_log.h"
#include "garray/check/internal/auditor.h"
#include "garray/check/internal/use.h"
#include "garray/check/internal/watch.h"
#include "garray/layout/internal/patch.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/direct.h"
#include "garray/rma/internal/window.h"
#include "garray/team/internal/clock.h"
#include "garray/team/internal/pending.h"
#include "garray/team/internal/team_state.h"
#include "garray/team/mpi_lock.h"

namespace garray::internal {
namespace {

constexpr int64_t kBytesEach = 1024;  // What a held transfer takes beside the copy of its buffer.
int64_t process_bytes = 0;            // Of all that the process holds. Under the MpiLock.

// `patch`, paired with a buffer that has no gaps.
Patch WithDenseBuffer(Patch patch) {
  patch.buffer_offset = 0;
  for (int64_t d = 0, stride = 1; d < patch.depth; stride *= patch.loops[d++].count) {
    patch.loops[d].buffer_stride = stride;
  }
  return patch;
}

std::vector<std::byte> CopyBuffer(const Access& access, const Patch& patch, ElementType type) {
  Patch in_buffer = patch;
  in_buffer.offset = patch.buffer_offset;
  for (int d = 0; d < patch.depth; ++d) in_buffer.loops[d].stride = patch.loops[d].buffer_stride;
  std::vector<std::byte> copy(patch.size() * type.size);
  void* buffer = access.results != nullptr ? access.results : const_cast<void*>(access.values);
  CopyDirect({.kind = Access::Kind::kGet, .results = copy.data()}, type, WithDenseBuffer(in_buffer),
             static_cast<std::byte*>(buffer));
  return copy;
}

}  // namespace

HeldTransfers::HeldTransfers(Window& window, const Watch& watch, AccessLog& log)
    : Pending(&window.team(), Stage::kHeld), window_(window), watch_(watch), log_(log) {}

bool HeldTransfers::MakeRoom(int64_t bytes, int64_t patches) const {
  const MpiLock lock;
  const int64_t most_bytes = window_.team().options().buffer_bytes;
  bytes += patches * kBytesEach;
  if (process_bytes + bytes <= most_bytes) return true;
  if (static bool warned = false; !std::exchange(warned, true)) {
    LogWarning(absl::StrCat(log_.subject(), ": the async transfers that checked mode holds back ",
                            "overflowed TeamOptions::buffer_bytes, so some complete early"));
  }
  if (bytes > most_bytes) return false;
  FlushStage(nullptr, Stage::kHeld);
  return true;
}

void HeldTransfers::Hold(const Stamp& stamp, const Access& access, const Patch& patch,
                         RequestId request_id, bool borrows) {
  const MpiLock lock;
  std::vector<std::byte> copy = CopyBuffer(access, patch, window_.type());
  if (const auto* scale = static_cast<const std::byte*>(access.scale)) {
    copy.insert(copy.end(), scale, scale + window_.type().size);
  }
  process_bytes += kBytesEach + std::ssize(copy);
  Group& group = groups_[{!access.atomic(), patch.rank}];
  group.first = std::min(group.first, patch.offset);
  group.end = std::max(group.end, patch.end());
  Held& held = group.transfers.emplace_back(Held{stamp, access, patch, {}, std::move(copy)});
  if (borrows) held.loan = loans_.emplace(request_id, &held);
  MarkDirty();
}

void HeldTransfers::Log(Held& held, int64_t done) {
  held.stamp.done = done;
  held.patch.ForEachRun([&](int64_t offset, int64_t /*in_buffer*/) {
    log_.Add(held.stamp, held.patch.rank, offset, held.patch.run());
  });
}

void HeldTransfers::GiveBack(Held& held) {
  if (!held.loan) return;
  loans_.erase(*held.loan);
  held.loan.reset();
  const std::vector<std::byte> now = CopyBuffer(held.access, held.patch, window_.type());
  if (std::memcmp(now.data(), held.copy.data(), now.size()) != 0) {
    watch_.auditor().NoteMistake(
        absl::StrCat(log_.subject(), ": the buffer of rank ", window_.team().rank(), "'s async ",
                     held.stamp.use.Name(), " at ", held.stamp.caller.file(), ":",
                     held.stamp.caller.line(), " changed before it was flushed"));
  }
  if (held.access.kind != Access::Kind::kGet) return;
  window_.Start(held.access, held.patch);
  window_.Flush({&held.patch.rank, 1});
  Log(held, Clock::OfProcess().Tick());
}

void HeldTransfers::GiveBack(Group& group) {
  while (group.returned < group.transfers.size()) GiveBack(group.transfers[group.returned++]);
}

void HeldTransfers::Complete(Groups::iterator group) {
  if (group == groups_.end()) return;
  GiveBack(group->second);
  const auto [plain, rank] = group->first;
  std::deque<Held>& transfers = group->second.transfers;
  const int64_t done = Clock::OfProcess().Tick();
  if (!plain) {
    const bool single = transfers.size() == 1 && transfers[0].patch.size() == 1;
    watch_.Release(rank, single ? transfers[0].patch.offset : kManyKeys);
  }
  for (Held& held : transfers) {
    process_bytes -= kBytesEach + std::ssize(held.copy);
    if (held.access.kind == Access::Kind::kGet) continue;
    held.access.values = held.copy.data();
    if (held.access.scale != nullptr) {
      held.access.scale = &held.copy[held.copy.size() - window_.type().size];
    }
    window_.Start(held.access, WithDenseBuffer(held.patch));
    Log(held, done);
  }
  window_.Flush({&rank, 1});
  groups_.erase(group);
  if (groups_.empty()) MarkClean();
}

void HeldTransfers::FlushAtomics(int rank, int64_t offset, int64_t count) {
  const MpiLock lock;
  const auto group = groups_.find({false, rank});
  if (group != groups_.end() && offset < group->second.end && offset + count > group->second.first)
    Complete(group);
}

void HeldTransfers::Flush(int rank) {
  const MpiLock lock;
  for (const bool plain : {false, true}) Complete(groups_.find({plain, rank}));
}

void HeldTransfers::FlushAll() {
  const MpiLock lock;
  while (!groups_.empty()) Complete(groups_.begin());
}

void HeldTransfers::FlushLocal(std::optional<int> rank) {
  const MpiLock lock;
  for (auto& [key, group] : groups_) {
    if (!rank || key.second == *rank) GiveBack(group);
  }
}

bool HeldTransfers::Test(RequestId request_id) {
  const MpiLock lock;
  for (auto [loan, end] = loans_.equal_range(request_id); loan != end;) GiveBack(*loan++->second);
  return true;
}

}  // namespace garray::internal

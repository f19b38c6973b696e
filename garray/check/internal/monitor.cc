#include "garray/check/internal/monitor.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "garray/base/internal/caller.h"
#include "garray/base/internal/fork.h"
#include "garray/check/internal/access_log.h"
#include "garray/check/internal/auditor.h"
#include "garray/check/internal/held_transfers.h"
#include "garray/check/internal/use.h"
#include "garray/check/internal/watch.h"
#include "garray/layout/internal/layout.h"
#include "garray/layout/internal/patch.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/window.h"
#include "garray/rma/request.h"
#include "garray/team/internal/clock.h"
#include "garray/team/internal/label.h"
#include "garray/team/mpi_lock.h"

namespace garray::internal {

Monitor::Monitor(const Label& label, std::shared_ptr<const Watch> watch, const Layout& layout,
                 Window& window)
    : watch_(std::move(watch)), window_(window), rank_(label.team().rank()) {
  if (!label.team().options().check) return;
  const MpiLock lock;
  log_ = watch_->auditor().NewLog(label.subject(), layout);
  held_ = std::make_shared<HeldTransfers>(window, *watch_, *log_);
}

Monitor::~Monitor() {
  if (InForkedChild()) return;
  Flush(std::nullopt);
  StopChecking();
}

void Monitor::StopChecking() {
  if (log_ == nullptr) return;
  const MpiLock lock;
  log_->Close();
  held_ = nullptr;
  log_ = nullptr;
}

void Monitor::ForbidAccess(bool forbidden) {
  const MpiLock lock;
  forbidden_ = forbidden;
}

void Monitor::NoteIfForbidden(Use use, Caller caller) const {
  if (!forbidden_) return;
  watch_->auditor().NoteMistake(absl::StrCat(
      log_->subject(), ": rank ", rank_, "'s ", use.Name(), " at ", caller.file(), ":",
      caller.line(), " is inside WithoutSyncs, which promises no one-sided call on this array"));
}

void Monitor::Run(const Access& access, std::span<const Patch> patches, const Call& call) const {
  absl::InlinedVector<int, 4> remote;
  for (const Patch& patch : patches) {
    watch_->Count(patch.rank, 1, patch.size() * window_.type().size);
    if (window_.NeedsNetwork(access, patch.rank)) remote.push_back(patch.rank);
  }
  if (call.blocking && !remote.empty()) watch_->CountRoundTrip();
  if (!call.blocking && Checks(call.caller) && Hold(access, patches, call)) return;
  const auto runs = [&](Visit visit) {
    for (const Patch& patch : patches) {
      patch.ForEachRun(
          [&](int64_t offset, int64_t /*in_buffer*/) { visit(patch.rank, offset, patch.run()); });
    }
  };
  Observe(Use::Of(access), access.results != nullptr, call.caller, runs, [&] {
    for (const Patch& patch : patches) window_.Start(access, patch, call.request, call.copy_values);
    if (call.blocking || Checks(call.caller)) window_.Flush(remote);
  });
}

bool Monitor::Hold(const Access& access, std::span<const Patch> patches, const Call& call) const {
  const MpiLock lock;
  NoteIfForbidden(Use::Of(access), call.caller);
  int64_t elements = 0;
  for (const Patch& patch : patches) elements += patch.size();
  if (!held_->MakeRoom(elements * window_.type().size, std::ssize(patches))) return false;
  const Stamp stamp = Stamp::Now(Use::Of(access), call.caller);
  Clock::OfProcess().Tick();
  const Pending::RequestId request_id =
      call.request == nullptr ? 0 : RequestAccess::IdFor(*call.request, held_);
  for (const Patch& patch : patches)
    held_->Hold(stamp, access, patch, request_id, !call.copy_values);
  return true;
}

void Monitor::Observe(Use use, bool fetches, Caller caller, Runs runs,
                      absl::FunctionRef<void()> perform) const {
  if (!Checks(caller)) return perform();
  const MpiLock lock;
  NoteIfForbidden(use, caller);
  // Taken before the Acquire below, or an atomic would seem to follow the very access it races.
  const Stamp stamp = Stamp::Now(use, caller);
  absl::flat_hash_map<int, int64_t> keys;  // By owner.
  runs([&](int owner, int64_t offset, int64_t count) {
    log_->Add(stamp, owner, offset, count);
    if (!use.atomic()) return;
    held_->FlushAtomics(owner, offset, count);
    const auto [key, is_first] = keys.try_emplace(owner, offset);
    if (!is_first || count > 1) key->second = kManyKeys;
  });
  for (const auto& [owner, key] : keys) {
    if (use.writes()) watch_->Release(owner, key);
  }
  perform();
  if (!fetches) return;
  for (const auto& [owner, key] : keys) watch_->Acquire(owner, key);
}

void Monitor::Flush(std::optional<int> rank) const {
  if (held_ != nullptr) rank ? held_->Flush(*rank) : held_->FlushAll();
}

void Monitor::FlushLocal(std::optional<int> rank) const {
  if (held_ != nullptr) held_->FlushLocal(rank);
}

}  // namespace garray::internal

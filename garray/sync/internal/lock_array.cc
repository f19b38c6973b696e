#include "garray/sync/lock_array.h"

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/fork.h"
#include "garray/base/internal/log.h"
#include "garray/base/internal/memory.h"
#include "garray/base/status_macros.h"
#include "garray/check/internal/watch.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/ticket_lock.h"
#include "garray/rma/internal/window.h"
#include "garray/team/internal/collective.h"
#include "garray/team/internal/label.h"
#include "garray/team/internal/meeting.h"
#include "garray/team/internal/wait.h"
#include "garray/team/team.h"

namespace garray {
namespace internal {

// The body of a LockArray: the ticket locks, dealt out to the ranks in turn, and which of them the
// threads of this process hold.
class LockTable {
 public:
  LockTable(Label label, std::shared_ptr<const Watch> watch, std::shared_ptr<Window> window,
            int64_t size)
      : label_(std::move(label)),
        watch_(std::move(watch)),
        window_(std::move(window)),
        size_(size) {
    label_.meeting().set_holdings([this] { return DescribeHeld(); });
  }
  LockTable(const LockTable&) = delete;
  LockTable& operator=(const LockTable&) = delete;
  ~LockTable() {
    if (InForkedChild() || !open()) return;
    for (const auto& [holder, claim] : held_) Release(holder.first, claim.mode);
  }

  const Label& label() const { return label_; }
  int64_t size() const { return size_; }
  bool open() const { return window_->open(); }
  absl::Status Free() { return Window::FreeAll(label_, {window_.get()}, "LockArray::Free"); }

  absl::Status Lock(int64_t index, LockMode mode) {
    GARRAY_RETURN_IF_ERROR(Check(index));
    GARRAY_RETURN_IF_ERROR(label_.meeting().failure());  // An earlier wait gave its ticket up.
    Claim* claim = nullptr;
    {
      const std::scoped_lock lock(mutex_);
      const auto [entry, is_new] = held_.try_emplace(Holder(index), mode);
      if (!is_new) {
        return Misuse(index, " is already held by this thread, which would wait for itself");
      }
      claim = &entry->second;
    }
    if (absl::Status waited = AwaitTurn(index, mode); !waited.ok()) {
      const std::scoped_lock lock(mutex_);
      held_.erase(Holder(index));
      if (absl::IsCancelled(waited)) label_.meeting().Fail(waited);
      return waited;
    }
    claim->granted.store(true, std::memory_order_relaxed);
    if (watch_ != nullptr) {
      watch_->Acquire(Owner(index), ReleaseKey(index, LockMode::kExclusive));
      if (mode == LockMode::kExclusive) {
        watch_->Acquire(Owner(index), ReleaseKey(index, LockMode::kShared));
      }
    }
    return absl::OkStatus();
  }

  absl::Status Unlock(int64_t index, LockMode mode) {
    GARRAY_RETURN_IF_ERROR(Check(index));
    {
      const std::scoped_lock lock(mutex_);
      const auto entry = held_.find(Holder(index));
      if (entry == held_.end() || !entry->second.granted) {
        return Misuse(index, " is not held by this thread");
      }
      if (entry->second.mode != mode) {
        return Misuse(index, mode == LockMode::kShared ? " is held exclusive: call Unlock"
                                                       : " is held shared: call UnlockShared");
      }
      held_.erase(entry);
    }
    Release(index, mode);
    return absl::OkStatus();
  }

 private:
  struct Claim {
    explicit Claim(LockMode wanted) : mode(wanted) {}

    LockMode mode;
    std::atomic<bool> granted = false;
  };

  static std::pair<int64_t, std::thread::id> Holder(int64_t index) {
    return {index, std::this_thread::get_id()};
  }

  // Checked mode keeps the two kinds of release apart, since readers are not ordered.
  static int64_t ReleaseKey(int64_t index, LockMode mode) {
    return (2 * index) + (mode == LockMode::kShared ? 1 : 0);
  }

  int Owner(int64_t index) const { return static_cast<int>(index % label_.team().size()); }
  int64_t Offset(int64_t index) const { return 2 * (index / label_.team().size()); }

  // Adds one atomic on a word to the traffic report.
  void Count(int owner) const {
    if (watch_ == nullptr) return;
    watch_->Count(owner, 1, sizeof(uint64_t));
    if (window_->NeedsNetwork({.kind = Access::Kind::kAccumulate}, owner)) watch_->CountRoundTrip();
  }

  absl::Status AwaitTurn(int64_t index, LockMode mode) {
    const int owner = Owner(index);
    Count(owner);
    Tickets tickets(*window_, {&owner, 1}, Offset(index), mode,
                    /*peek=*/window_->served() != nullptr);
    Tickets::Ranks granted;
    const auto explain = [&] {
      return WaitAccount{.call = mode == LockMode::kShared ? "LockShared" : "Lock",
                         .object = label_.subject(),
                         .detail = absl::StrCat("lock ", index),
                         .needs = {label_.meeting().Blocked()}};
    };
    return WaitFor({.explain = explain,
                    .team = &window_->team(),
                    .polls_memory = true,
                    .flushes = true,
                    .interruptible = true},
                   [&] {
                     if (window_->served() == nullptr) Count(owner);
                     return tickets.Poll(granted);
                   });
  }

  std::string DescribeHeld() {
    const std::scoped_lock lock(mutex_);
    for (const auto& [holder, claim] : held_) {
      if (claim.granted) return absl::StrCat("lock ", holder.first, " of ", label_.subject());
    }
    return "";
  }

  void Release(int64_t index, LockMode mode) {
    const int owner = Owner(index);
    FlushProcess();
    if (watch_ != nullptr) watch_->Release(owner, ReleaseKey(index, mode));
    Count(owner);
    Tickets::Release(*window_, {&owner, 1}, Offset(index), mode);
  }

  absl::Status Check(int64_t index) const {
    if (index < 0 || index >= size_) {
      return label_.Blame(
          absl::OutOfRangeError(absl::StrCat("lock ", index, " is outside [0, ", size_, ")")));
    }
    return open() ? absl::OkStatus() : label_.Blame(window_->CheckOpen());
  }

  absl::Status Misuse(int64_t index, const char* cause) const {
    return label_.Blame(absl::FailedPreconditionError(absl::StrCat("lock ", index, cause)));
  }

  Label label_;                         // Its team outlives `window_`.
  std::shared_ptr<const Watch> watch_;  // Null unless the team checks or counts.
  std::shared_ptr<Window> window_;
  int64_t size_;
  std::mutex mutex_;
  std::map<std::pair<int64_t, std::thread::id>, Claim> held_;
};

}  // namespace internal

using internal::LockMode;

LockGuard::~LockGuard() {
  if (table_ == nullptr || internal::InForkedChild() || !table_->open()) return;
  if (const absl::Status status = table_->Unlock(index_, mode_); !status.ok()) {
    internal::Fatal(status.message());
  }
}

absl::StatusOr<LockArray> LockArray::Create(const Team& team, int64_t size,
                                            const LockArrayOptions& options) {
  absl::Status own;
  if (size < 0 || size >= int64_t{1} << 58) {  // A window holds under 2^62 bytes.
    own = absl::InvalidArgumentError(absl::StrCat("there cannot be ", size, " locks"));
  }
  GARRAY_ASSIGN_OR_RETURN(
      auto label, internal::Label::Agree(team, "LockArray::Create", "lock array", options.name,
                                         absl::StrCat("of size ", size), own));
  GARRAY_ASSIGN_OR_RETURN(auto watch, internal::Watch::Create(label));
  GARRAY_ASSIGN_OR_RETURN(auto window,
                          internal::Window::Create(label, kElementType<uint64_t>,
                                                   2 * internal::DivideUp(size, team.size())));
  return LockArray(std::make_shared<internal::LockTable>(std::move(label), std::move(watch),
                                                         std::move(window), size));
}

absl::Status LockArray::Free() { return table_->Free(); }

const Team& LockArray::team() const { return table_->label().team(); }

const std::string& LockArray::name() const { return table_->label().name(); }

int64_t LockArray::size() const { return table_->size(); }

absl::StatusOr<LockGuard> LockArray::Guard(int64_t index) {
  GARRAY_RETURN_IF_ERROR(Lock(index));
  return LockGuard(table_.pointer(), index, LockMode::kExclusive);
}

absl::StatusOr<LockGuard> LockArray::GuardShared(int64_t index) {
  GARRAY_RETURN_IF_ERROR(LockShared(index));
  return LockGuard(table_.pointer(), index, LockMode::kShared);
}

absl::Status LockArray::Lock(int64_t index) { return table_->Lock(index, LockMode::kExclusive); }

absl::Status LockArray::Unlock(int64_t index) {
  return table_->Unlock(index, LockMode::kExclusive);
}

absl::Status LockArray::LockShared(int64_t index) { return table_->Lock(index, LockMode::kShared); }

absl::Status LockArray::UnlockShared(int64_t index) {
  return table_->Unlock(index, LockMode::kShared);
}

}  // namespace garray

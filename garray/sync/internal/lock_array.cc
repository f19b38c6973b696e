#include "garray/sync/lock_array.h"

#include <atomic>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/array/array.h"
#include "garray/base/internal/fork.h"
#include "garray/base/internal/log.h"
#include "garray/base/status_macros.h"
#include "garray/check/internal/watch.h"
#include "garray/layout/distribution.h"
#include "garray/sync/internal/ticket.h"
#include "garray/team/internal/collective.h"
#include "garray/team/internal/meeting.h"
#include "garray/team/internal/wait.h"
#include "garray/team/team.h"

namespace garray {
namespace internal {

class LockTable {
 public:
  LockTable(Array<uint64_t> words, std::string subject)
      : words_(std::move(words)),
        watch_(ArrayAccess::CoreOf(words_)->watch()),
        meeting_(ArrayAccess::CoreOf(words_)->label().meeting()),
        subject_(std::move(subject)) {
    ArrayAccess::CoreOf(words_)->StopChecking();
    meeting_.set_holdings([this] { return DescribeHeld(); });
  }
  LockTable(const LockTable&) = delete;
  LockTable& operator=(const LockTable&) = delete;
  ~LockTable() {
    if (InForkedChild() || !open()) return;
    for (const auto& [holder, claim] : held_) Release(holder.first, claim.mode);
  }

  Array<uint64_t>& words() { return words_; }
  int64_t size() const { return words_.size() / 2; }
  bool open() const { return ArrayAccess::CoreOf(words_)->CheckOpen().ok(); }

  absl::Status Lock(int64_t index, LockMode mode) {
    GARRAY_RETURN_IF_ERROR(Check(index));
    GARRAY_RETURN_IF_ERROR(meeting_.failure());  // A ticket that was given up blocks its queue.
    if (const std::scoped_lock lock(mutex_); !held_.emplace(Holder(index), Claim{mode}).second) {
      return Misuse(index, " is already held by this thread, which would wait for itself");
    }
    absl::Status waited = AwaitTurn(index, mode);
    {
      const std::scoped_lock lock(mutex_);
      if (!waited.ok()) {
        held_.erase(Holder(index));
        return waited;
      }
      held_.at(Holder(index)).granted = true;
    }
    if (watch_ != nullptr) {
      watch_->Acquire(words_.Owner(2 * index), ReleaseKey(index, LockMode::kExclusive));
      if (mode == LockMode::kExclusive) {
        watch_->Acquire(words_.Owner(2 * index), ReleaseKey(index, LockMode::kShared));
      }
    }
    return absl::OkStatus();
  }

  absl::Status Unlock(int64_t index, LockMode mode) {
    GARRAY_RETURN_IF_ERROR(Check(index));
    {
      const std::scoped_lock lock(mutex_);
      const auto entry = held_.find(Holder(index));
      if (entry == held_.end()) return Misuse(index, " is not held by this thread");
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
    LockMode mode;
    bool granted = false;
  };

  static std::pair<int64_t, std::thread::id> Holder(int64_t index) {
    return {index, std::this_thread::get_id()};
  }

  // Checked mode keeps the two kinds of release apart, since readers are not ordered.
  static int64_t ReleaseKey(int64_t index, LockMode mode) {
    return (2 * index) + (mode == LockMode::kShared ? 1 : 0);
  }

  absl::Status AwaitTurn(int64_t index, LockMode mode) {
    const uint64_t earlier = words_.FetchAdd(2 * index, Ticket(mode));
    const auto explain = [&] {
      return WaitAccount{.call = mode == LockMode::kShared ? "LockShared" : "Lock",
                         .object = subject_,
                         .detail = absl::StrCat("lock ", index),
                         .needs = {meeting_.Blocked()}};
    };
    GARRAY_RETURN_IF_ERROR(
        WaitFor({.explain = explain,
                 .team = &StateOf(words_.team()),
                 .polls_memory = true,
                 .flushes = true},
                [&] { return IsGranted(mode, earlier, words_.Load((2 * index) + 1)); }));
    std::atomic_thread_fence(std::memory_order_acquire);
    return absl::OkStatus();
  }

  std::string DescribeHeld() {
    const std::scoped_lock lock(mutex_);
    for (const auto& [holder, claim] : held_) {
      if (claim.granted) return absl::StrCat("lock ", holder.first, " of ", subject_);
    }
    return "";
  }

  void Release(int64_t index, LockMode mode) {
    FlushProcess();
    if (watch_ != nullptr) watch_->Release(words_.Owner(2 * index), ReleaseKey(index, mode));
    words_.Accumulate((2 * index) + 1, Ticket(mode));
  }

  absl::Status Check(int64_t index) const {
    absl::Status status = ArrayAccess::CoreOf(words_)->CheckOpen();
    if (index < 0 || index >= size()) {
      status = absl::OutOfRangeError(absl::StrCat("lock ", index, " is outside [0, ", size(), ")"));
    }
    return Blame(StateOf(words_.team()), subject_, status);
  }

  absl::Status Misuse(int64_t index, const char* cause) const {
    return Blame(StateOf(words_.team()), subject_,
                 absl::FailedPreconditionError(absl::StrCat("lock ", index, cause)));
  }

  Array<uint64_t> words_;
  const Watch* watch_;
  Meeting& meeting_;  // That of `words_`.
  std::string subject_;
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
  internal::TeamState& state = internal::StateOf(team);
  const std::string subject = internal::Subject("lock array", options.name);
  absl::Status own;
  if (size < 0 || size > std::numeric_limits<int64_t>::max() / 2) {
    own = absl::InvalidArgumentError(absl::StrCat("there cannot be ", size, " locks"));
  }
  GARRAY_RETURN_IF_ERROR(internal::Agree(state, "LockArray::Create",
                                         absl::StrCat(subject, " of size ", size),
                                         internal::Blame(state, subject, own)));
  GARRAY_ASSIGN_OR_RETURN(const auto dealt, Distribution<1>::BlockCyclic(2 * size, 2, team.size()));
  GARRAY_ASSIGN_OR_RETURN(auto words, Array<uint64_t>::Create(team, dealt, {.name = options.name}));
  return LockArray(std::make_shared<internal::LockTable>(std::move(words), subject));
}

absl::Status LockArray::Free() { return table_->words().Free(); }

const Team& LockArray::team() const { return table_->words().team(); }

const std::string& LockArray::name() const { return table_->words().name(); }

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

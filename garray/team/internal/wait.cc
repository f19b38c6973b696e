#include "garray/team/internal/wait.h"

#include <mpi.h>

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <thread>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "garray/base/internal/log.h"
#include "garray/team/internal/collective.h"
#include "garray/team/internal/deadlock.h"
#include "garray/team/internal/deadlock_detector.h"
#include "garray/team/internal/function_scope.h"
#include "garray/team/internal/meeting.h"
#include "garray/team/internal/responder.h"
#include "garray/team/internal/team_state.h"
#include "garray/team/mpi_lock.h"

namespace garray::internal {
namespace {

constexpr int64_t kPollsPerLook = 16;  // Reading the clock costs more than a poll.
constexpr int kFirstLogSeconds = 10;
constexpr int kFirstCheckedLogSeconds = 5;

constinit std::atomic<int> open_ended_teams = 0;
constinit std::atomic<InterruptHook> interrupt_hook = nullptr;
constinit thread_local Service* innermost_service = nullptr;

bool ServeServices() {
  bool served = false;
  for (Service* service = innermost_service; service != nullptr; service = service->outer()) {
    served |= service->Serve();
  }
  return served;
}

std::string Join(const std::string& first, const char* separator, const std::string& second) {
  return absl::StrCat(first, first.empty() || second.empty() ? "" : separator, second);
}

// Follows a wait once it is long: logs it, or takes part in the search for a deadlock.
class LongWait {
 public:
  explicit LongWait(const Wait& wait) : wait_(wait) {}

  // This thread has served something, so the wait counts as new.
  void Restart() { stall_ = 0; }

  // Needs the MpiLock.
  void Look() {
    static constinit int64_t stalls = 0;
    const bool checked = wait_.team != nullptr && wait_.team->options().check;
    const double now = MPI_Wtime();
    if (stall_ == 0 || activity_ != RequestActivity()) {
      stall_ = ++stalls;
      activity_ = RequestActivity();
      start_ = now;
      log_seconds_ = checked ? kFirstCheckedLogSeconds : kFirstLogSeconds;
    }
    DeadlockDetector* detector = DeadlockDetector::OfProcess();
    const bool closing = detector != nullptr && detector->closing();
    if (!closing &&
        (wait_.open_ended || open_ended_teams > 0 || IsAnswering() || InRemoteFunction()))
      detector = nullptr;
    if ((checked || detector == nullptr) && now - start_ >= log_seconds_) Log();
    if (detector != nullptr && (closing || now - start_ >= patience_seconds)) {
      deadlock_.Update(detector->Advance(stall_, [this] { return MakeReport(); }));
    }
  }

  const absl::Status& deadlock() const { return deadlock_; }

 private:
  void Log() {
    const WaitAccount account = wait_.explain();
    const std::string more = Join(account.object, ": ", account.detail);
    LogWarning(absl::StrCat(
        "has waited ", log_seconds_, " s in ", account.call, " for ",
        account.rank ? absl::StrCat("rank ", *account.rank, " of its team") : "another rank",
        more.empty() ? "" : absl::StrCat(" (", more, ")")));
    log_seconds_ *= 2;
  }

  WaitReport MakeReport() const {
    WaitAccount account = wait_.explain();
    WaitReport report = {.place = Join(account.call, " on ", account.object),
                         .detail = std::move(account.detail),
                         .on_deadlock = deadlock_.ok() ? wait_.on_deadlock : OnDeadlock::kEndJob,
                         .needs = std::move(account.needs)};
    for (Service* service = innermost_service; service != nullptr; service = service->outer()) {
      service->Report(wait_.delivers, report.needs);
    }
    std::string held;
    Meeting::ForEach([&](const Meeting& meeting) {
      if (held.empty()) held = meeting.Holdings();
      if (meeting.member() == Meeting::kNoMember) return;
      report.positions.push_back({meeting.id(), meeting.member(), meeting.step()});
    });
    if (!held.empty()) absl::StrAppend(&report.place, " (holding ", held, ")");
    return report;
  }

  const Wait& wait_;
  int64_t stall_ = 0;  // See DeadlockDetector::Advance.
  double start_ = 0;   // Of the stall.
  int64_t activity_ = 0;
  int log_seconds_ = 0;
  absl::Status deadlock_;
};

bool IsInterrupted() {
  const InterruptHook hook = interrupt_hook.load(std::memory_order_relaxed);
  return hook != nullptr && hook();
}

enum class WaitKind : uint8_t { kSpinLock, kToTheEnd, kInterruptible };

// `wait` is null for a transfer or a spin lock.
absl::Status Loop(const Wait* wait, WaitKind kind, absl::FunctionRef<bool()> done) {
  const bool answers_requests = kind != WaitKind::kSpinLock;
  std::optional<LongWait> long_wait;
  for (int64_t polls = 0; !done(); ++polls) {
    const bool spinning = polls < kSpins;
    if (wait != nullptr && wait->delivers) ForbidInRemoteFunction();
    if (answers_requests) ServeRequests();
    if (wait != nullptr && wait->delivers && ServeServices() && long_wait) long_wait->Restart();
    if (wait != nullptr && !spinning) {
      if (wait->flushes) FlushProcess();
      if (wait->polls_memory) wait->team->Progress();
      if (!long_wait) long_wait.emplace(*wait);
      if (polls % kPollsPerLook == 0) IfMpiLockIsFree([&] { long_wait->Look(); });
      if (!long_wait->deadlock().ok() && wait->on_deadlock == OnDeadlock::kReturn) break;
    }
    if (!spinning && answers_requests && IsInterrupted() && kind == WaitKind::kInterruptible) {
      return absl::CancelledError("the wait was interrupted");
    }
    spinning ? RelaxCore() : std::this_thread::yield();
    LetOthersTakeMpiLock();
  }
  return long_wait ? long_wait->deadlock() : absl::OkStatus();
}

}  // namespace

absl::Status WaitFor(const Wait& wait, absl::FunctionRef<bool()> done) {
  return Loop(&wait, wait.interruptible ? WaitKind::kInterruptible : WaitKind::kToTheEnd, done);
}

void WaitForTransfer(absl::FunctionRef<bool()> done) {
  Loop(nullptr, WaitKind::kToTheEnd, done).IgnoreError();
}

absl::Status WaitForTransferOrInterrupt(absl::FunctionRef<bool()> done) {
  return Loop(nullptr, WaitKind::kInterruptible, done);
}

void WaitForSpinLock(absl::FunctionRef<bool()> done) {
  Loop(nullptr, WaitKind::kSpinLock, done).IgnoreError();
}

void SetInterruptHook(InterruptHook hook) { interrupt_hook = hook; }

void ServeOnce(const TeamState& team) {
  if (InRemoteFunction()) return;
  FlushProcess();
  ServeServices();
  team.Progress();
  std::this_thread::yield();
}

void CountOpenEndedTeams(int change) { open_ended_teams += change; }

bool HasOpenEndedTeams() { return open_ended_teams > 0; }

Service::Service() : outer_(std::exchange(innermost_service, this)) {}

Service::~Service() { innermost_service = outer_; }

}  // namespace garray::internal

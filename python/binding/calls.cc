#include "python/binding/calls.h"

#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <utility>

#include "garray/base/internal/fork.h"
#include "garray/base/internal/log.h"
#include "garray/garray.h"
#include "garray/team/internal/root_team.h"
#include "garray/team/internal/wait.h"
#include "python/binding/nanobind.h"

namespace garray::python {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kBetweenLooks(20);
constexpr std::chrono::seconds kLongestAfterInterrupt(5);
constexpr int kLooksBeforeAdvice = 250;
constexpr int kInterruptedStatus = 130;  // As a shell reports Ctrl-C.

constinit std::atomic<bool> threads_allowed = false;
constinit std::atomic<bool> interrupted = false;

constinit std::atomic<uint64_t> signal_thread = 0;
constinit std::atomic<bool> stopping = false;
constinit std::atomic<int> open_scopes = 0;

// Never destroyed: another thread may be in a call as the process ends.
Turns& ProcessTurns() {
  static auto* const mutex = new Turns;
  return *mutex;
}

bool OnMainThread() { return PyThread_get_thread_ident() == signal_thread; }

[[noreturn]] void StopThread() {
  PyErr_SetNone(PyExc_SystemExit);
  throw nb::python_error();
}

struct SignalWatch {
  bool on = false;
  bool in_handler = false;
  Clock::time_point last_look;
  std::exception_ptr raised;  // By a handler, at `last_look`.
};

SignalWatch& OwnWatch() {
  thread_local SignalWatch watch;
  return watch;
}

// The library's InterruptHook.
bool LookForSignals() {
  SignalWatch& watch = OwnWatch();
  if (!watch.on || watch.in_handler) return false;
  if (!OnMainThread()) return stopping;
  const Clock::time_point now = Clock::now();
  if (watch.raised) {
    if (now - watch.last_look < kLongestAfterInterrupt) return true;
    internal::PrintFailure("interrupted in a call that cannot be given up; ending the job");
    std::_Exit(kInterruptedStatus);
  }
  // A wait that has just begun takes the GIL only after a while.
  if (watch.last_look == Clock::time_point()) watch.last_look = now;
  if (now - watch.last_look < kBetweenLooks) return false;
  watch.last_look = now;
  const nb::gil_scoped_acquire held;
  watch.in_handler = true;
  const int collects = PyGC_Disable();  // No array may be destroyed in the middle of a call.
  if (PyErr_CheckSignals() != 0) watch.raised = std::make_exception_ptr(nb::python_error());
  if (collects != 0) PyGC_Enable();
  watch.in_handler = false;
  return watch.raised != nullptr;
}

}  // namespace

void Raise(const absl::Status& error) {
  // A message may quote a file's bytes, which need not be UTF-8.
  const nb::bytes message(error.message().data(), error.message().size());
  const nb::object exception =
      nb::module_::import_("garray._errors")
          .attr("from_status")(absl::StatusCodeToString(error.code()), message);
  PyErr_SetObject(exception.type().ptr(), exception.ptr());
  throw nb::python_error();
}

void AllowThreads() { threads_allowed = true; }

void WatchSignals(uint64_t main_thread) {
  signal_thread = main_thread;
  internal::SetInterruptHook(LookForSignals);
}

void StopOtherThreads() {
  if (internal::InForkedChild()) return;  // It has no other thread.
  stopping = true;
  const nb::gil_scoped_release released;
  while (open_scopes > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

bool IsStoppedThread() { return stopping && !OnMainThread(); }

bool WasInterrupted() { return interrupted; }

CallScope::CallScope(Signals signals) : watched_before_(OwnWatch().on) {
  ++open_scopes;
  python_ = PyEval_SaveThread();
  SignalWatch& watch = OwnWatch();
  watch.on = signals == Signals::kWatched;
  if (watch.on) watch.last_look = {};
  if (threads_allowed || internal::InForkedChild()) return;
  turn_ = {ProcessTurns(), std::try_to_lock};
  for (int looks = 1; may_call_ && !turn_ && !turn_.try_lock_for(kBetweenLooks); ++looks) {
    may_call_ = !LookForSignals();
    if (looks != kLooksBeforeAdvice) continue;
    internal::LogWarning(
        "a thread has waited 5 s for another thread's call to return; to let threads "
        "wait side by side, as for locks, begin with garray.world(threads=True)");
  }
}

CallScope::~CallScope() {
  OwnWatch().on = watched_before_;
  turn_ = {};
  PyEval_RestoreThread(python_);
  --open_scopes;
}

std::unique_lock<Turns> TryTurn() {
  if (internal::InForkedChild() || OwnWatch().in_handler || IsStoppedThread()) return {};
  return {ProcessTurns(), std::try_to_lock};
}

void BeginCall() {
  if (IsStoppedThread()) StopThread();
  if (internal::InForkedChild()) {
    Raise(absl::FailedPreconditionError(
        "this process was forked from a rank, and only the rank itself can call garray"));
  }
  if (OwnWatch().in_handler) {
    Raise(absl::FailedPreconditionError("a signal handler cannot call garray while garray waits"));
  }
}

void EndCall(bool began) {
  if (IsStoppedThread()) StopThread();
  if (!OwnWatch().raised) return;
  const std::exception_ptr raised = std::exchange(OwnWatch().raised, nullptr);
  if (began) {
    interrupted = true;
    // The others cannot know how far this rank has come.
    const CallScope scope(CallScope::Signals::kIgnored);
    internal::LeaveOtherTeams(nullptr);
  }
  std::rethrow_exception(raised);
}

internal::Caller CallerIn(const Team& team) {
  if (!team.options().check) return {};
  // A Caller's file lasts as long as the process. The GIL guards these.
  static auto* const files = new std::set<std::string>;
  const auto [file, line] = nb::cast<std::pair<std::string, int>>(
      nb::module_::import_("garray._errors").attr("line_of_program")());
  return internal::Caller::At(files->insert(file).first->c_str(), line);
}

}  // namespace garray::python

// The one loop in which garray waits. No MPI shows here.
#ifndef GARRAY_TEAM_INTERNAL_WAIT_H_
#define GARRAY_TEAM_INTERNAL_WAIT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "garray/team/internal/deadlock.h"
#include "garray/team/internal/meeting.h"

namespace garray::internal {

class TeamState;

// What a wait is for. It is asked for only once the wait has been long.
struct WaitAccount {
  std::string call;         // As in "Team::Sync".
  std::string object;       // As in `array "grid"`, if any.
  std::string detail = {};  // As in "round 10", if any.
  std::vector<Need> needs = {};
  std::optional<int> rank = {};  // One of the team's that it waits for, if that is known.
};

// How to wait for something that other ranks have yet to do.
struct Wait {
  absl::FunctionRef<WaitAccount()> explain;
  OnDeadlock on_deadlock = OnDeadlock::kReturn;
  // The team, if any. In checked mode a long wait is logged.
  const TeamState* team = nullptr;
  // A poll makes no MPI call that would serve other ranks' operations, so the loop adds one.
  bool polls_memory = false;
  // Completes this process's async operations early on, since the answer may depend on them.
  bool flushes = false;
  // Runs the handlers of the exchanges that this thread is in.
  bool delivers = true;
  // Something that the deadlock detector cannot see may end the wait, such as the program's
  // predicate. So it is only logged.
  bool open_ended = false;
  // The caller can give up at any moment, and so the InterruptHook may end the wait.
  bool interruptible = false;
};

// Polls `done` until it holds, and serves other ranks meanwhile. It drops the MpiLock between
// polls. Returns FailedPrecondition if the whole job is deadlocked; see OnDeadlock.
// Returns Cancelled if it is interrupted.
absl::Status WaitFor(const Wait& wait, absl::FunctionRef<bool()> done);

// The same for what ends by itself, such as a transfer that both sides have begun. It answers
// requests but runs no code of the program's, and is never part of a deadlock.
void WaitForTransfer(absl::FunctionRef<bool()> done);
// The same for a transfer that may be left unfinished. Returns Cancelled if it is interrupted.
absl::Status WaitForTransferOrInterrupt(absl::FunctionRef<bool()> done);
// The same for a spin lock. It answers no request, which might need a lock that this thread holds.
void WaitForSpinLock(absl::FunctionRef<bool()> done);

// For a language that handles signals between its statements. Every wait but a spin lock's calls
// the hook between polls, on the waiting thread, and gives up if it can once that returns true.
using InterruptHook = bool (*)();
void SetInterruptHook(InterruptHook hook);

// What one poll of a wait does for the other ranks, for a call that a program repeats until another
// rank has acted.
void ServeOnce(const TeamState& team);

// A wait that has lasted this long with nothing to serve joins the search for a deadlock. Tests
// shrink it.
inline double patience_seconds = 6;

// Counts this process's teams with TeamOptions::threads, or with processes from outside the job.
// While there are any, every wait is open-ended.
void CountOpenEndedTeams(int change);
bool HasOpenEndedTeams();

// Messages that a thread must keep receiving while it waits, since their senders may be waiting for
// that. It is served from its construction to its destruction, by the thread that made it.
class Service {
 public:
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;

  // Returns whether anything happened.
  virtual bool Serve() = 0;
  // For the deadlock detector: adds what its sent messages need. `served` says whether the
  // present wait calls Serve.
  virtual void Report(bool served, std::vector<Need>& needs) = 0;

  Service* outer() const { return outer_; }

 protected:
  Service();
  ~Service();

 private:
  Service* outer_;
};

// Tells the processor that this thread is spinning.
inline void RelaxCore() {
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

// How often a wait polls before it gives up its core between polls.
inline constexpr int kSpins = 32;

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_WAIT_H_

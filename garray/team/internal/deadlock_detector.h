#ifndef GARRAY_TEAM_INTERNAL_DEADLOCK_DETECTOR_H_
#define GARRAY_TEAM_INTERNAL_DEADLOCK_DETECTOR_H_

#include <mpi.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "garray/team/internal/deadlock.h"

namespace garray::internal {

// Finds out whether all processes of the job are deadlocked. Only a process in a long wait takes
// part, so one that computes, or is in an MPI call of its own, delays the search and pays nothing.
//
// A search is three non-blocking collectives. A process may leave its wait between them, and takes
// up the same search in its next long wait.
//  1. Sizing: each makes its report, and they agree on the longest. So all have now reported.
//  2. Gathering: process 0 receives the reports, and looks for a message that is on its way.
//  3. Confirming: each says whether it is still in the same wait, with nothing served, though it
//     has polled since the sizing. If all are, and no message is on its way, nothing can change.
//
// An unfinished operation, or the reply to a request, might still end a wait. Waiting for those
// could block on a process that has left garray. So only a search that finds all processes stuck
// has them do that, and the next search decides.
//
// Every call needs the MpiLock.
class DeadlockDetector {
 public:
  // Null until Start.
  static DeadlockDetector* OfProcess();
  // Collective over `job`, which has the processes of MPI_COMM_WORLD. Does nothing the second time.
  static void Start(MPI_Comm job);

  // Takes at most one step, and is called after a poll. `stall` is a number that changes whenever
  // this process serves something or begins another wait. On a deadlock it ends the job, or fails
  // the meetings that were waited at and returns the error. All processes learn of it in one step.
  absl::Status Advance(int64_t stall, absl::FunctionRef<WaitReport()> report);

  // Before MPI ends, when no search may be left half done: each process calls Close, and then
  // Advance until all have, when OfProcess is null again.
  void Close() { closing_ = true; }
  bool closing() const { return closing_; }

 private:
  enum class Stage : uint8_t { kIdle, kSizing, kGathering, kConfirming, kClosed };
  enum Verdict : uint8_t { kMoving, kUnsettled, kDeadlocked };

  explicit DeadlockDetector(MPI_Comm job);

  void StartSizing(int64_t stall, const WaitReport& report);
  void StartGathering();
  void StartConfirming(int64_t stall);
  absl::Status Announce();

  MPI_Comm comm_ = MPI_COMM_NULL;
  int process_;
  int processes_;
  bool closing_ = false;

  Stage stage_ = Stage::kIdle;
  double next_start_ = 0;  // By MPI_Wtime.
  MPI_Request request_ = MPI_REQUEST_NULL;
  int64_t stall_ = 0;                     // That of the report.
  std::optional<int64_t> settled_stall_;  // The same, if the last search ended as kUnsettled.
  std::string report_;
  // Reduced in step 1: the bytes of the longest report, and 1 unless all processes are closing.
  std::array<int64_t, 2> most_ = {};
  int64_t verdict_ = kMoving;  // The least of all processes', after step 3.

  // On process 0.
  std::string reports_;
  std::optional<Deadlock> deadlock_;
};

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_DEADLOCK_DETECTOR_H_

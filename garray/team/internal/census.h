#ifndef GARRAY_TEAM_INTERNAL_CENSUS_H_
#define GARRAY_TEAM_INTERNAL_CENSUS_H_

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
// part, so one that computes, or is in an MPI call of its own, holds a census up and pays nothing.
//
// A census is three non-blocking collectives. A process may leave its wait between them, and takes
// up the same census in its next long wait.
//  1. Sizing: each makes its report, and they agree on the longest. So all have now reported.
//  2. Gathering: process 0 receives the reports, and looks for a message that is on its way.
//  3. Voting: each says whether it is still in the same wait, with nothing served, though it has
//     polled since the sizing. If all are, and no message is on its way, nothing can change.
//
// Every call needs the MpiLock.
class Census {
 public:
  // Null until Start.
  static Census* OfProcess();
  // Collective over `job`, which has the processes of MPI_COMM_WORLD. Does nothing the second time.
  static void Start(MPI_Comm job);

  // Takes at most one step, and is called after a poll. `spell` numbers a stretch of one wait in
  // which nothing has happened. On a deadlock it ends the job, or fails the meetings that were
  // waited at and returns the error. All processes learn of it in the same step.
  absl::Status Advance(int64_t spell, absl::FunctionRef<WaitReport()> report);

  // Before MPI ends, when no census may be left half done: each process calls Close, and then
  // Advance until all have, when OfProcess is null again.
  void Close() { closing_ = true; }
  bool closing() const { return closing_; }

 private:
  enum class Stage : uint8_t { kIdle, kSizing, kGathering, kVoting, kClosed };

  explicit Census(MPI_Comm job);

  void StartSizing(int64_t spell, const WaitReport& report);
  void StartGathering();
  void StartVoting(int64_t spell);
  absl::Status Announce();

  MPI_Comm comm_ = MPI_COMM_NULL;
  int process_ = 0;
  int processes_ = 0;
  bool closing_ = false;

  Stage stage_ = Stage::kIdle;
  double next_start_ = 0;  // By MPI_Wtime.
  MPI_Request request_ = MPI_REQUEST_NULL;
  std::optional<int64_t> spell_;  // That of the report, while it holds.
  std::string report_;
  std::array<int64_t, 2> most_ = {};  // Of a report's bytes, and of whether a process goes on.
  int64_t deadlocked_ = 0;            // The vote.

  // On process 0.
  std::string reports_;
  std::optional<Deadlock> deadlock_;
};

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_CENSUS_H_

// Decides, from what each waiting process reports, whether the job is deadlocked. No MPI.
#ifndef GARRAY_TEAM_INTERNAL_DEADLOCK_H_
#define GARRAY_TEAM_INTERNAL_DEADLOCK_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "garray/team/internal/meeting.h"

namespace garray::internal {

// What a wait does once the job is known to be deadlocked.
enum class OnDeadlock : uint8_t {
  kReturn,  // Gives up, and returns the error.
  kEndJob,  // For a call that returns no status.
  // For a wait that cannot be given up. It goes on, since the ranks that did give up will come to
  // it, and then returns the error, which they have too. A second deadlock ends the job.
  kOutlast,
};

// Where one process waits, and for what.
struct WaitReport {
  // How far it has come in one meeting.
  struct Position {
    uint64_t meeting;
    int64_t member;
    int64_t step;
  };

  std::string Encode() const;
  static WaitReport Decode(absl::string_view bytes);  // Which may be padded.

  std::string place;   // Processes with the same place share a line of the message.
  std::string detail;  // What differs between them.
  OnDeadlock on_deadlock = OnDeadlock::kReturn;
  std::vector<Need> needs;
  std::vector<Position> positions;
};

struct Deadlock {
  std::string message;  // Who waits for what, in at most a dozen lines.
  bool ends_job = false;
  std::vector<uint64_t> meetings;  // Those that some process waits at, ascending.
};

// `reports` has one for each process of the job. Returns nothing if some need is met: a message is
// then on its way, however long that takes.
std::optional<Deadlock> FindDeadlock(std::span<const WaitReport> reports);

// Whether `status` has a deadlock's message, which names the ranks and the objects by itself.
bool IsDeadlock(const absl::Status& status);

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_DEADLOCK_H_

#include "garray/team/run.h"

#include <mpi.h>

#include <chrono>
#include <cstdlib>
#include <functional>
#include <future>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/base/internal/catch.h"
#include "garray/base/internal/log.h"
#include "garray/team/internal/deadlock.h"
#include "garray/team/internal/meeting.h"
#include "garray/team/internal/mpi_faults.h"
#include "garray/team/internal/mpi_util.h"
#include "garray/team/internal/root_team.h"
#include "garray/team/internal/team_state.h"
#include "garray/team/internal/wait.h"
#include "garray/team/mpi_lock.h"
#include "garray/team/team.h"
#include "garray/team/team_options.h"

namespace garray {
namespace {

std::string Explain(const absl::Status& status) {
  return status.message().empty() ? status.ToString() : std::string(status.message());
}

// Ends the job with this rank's `failure` unless it is destroyed within a few seconds.
class Watchdog {
 public:
  explicit Watchdog(const absl::Status& failure)
      : thread_([failure, cancelled = cancel_.get_future()] {
          if (cancelled.wait_for(std::chrono::seconds(5)) == std::future_status::ready) return;
          internal::PrintFailure(Explain(failure) + "; ending the job, as other ranks go on");
          std::_Exit(EXIT_FAILURE);
        }) {}
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog() { cancel_.set_value(); }

 private:
  std::promise<void> cancel_;
  std::jthread thread_;
};

// Where the ranks end together, whatever has become of their teams.
class Ending {
 public:
  Ending()
      : meeting_(internal::MeetingId(0, internal::Purpose::kCollectives),
                 internal::RankIn(MPI_COMM_WORLD)) {
    MPI_Comm_dup(MPI_COMM_WORLD, &comm_);
  }

  // Collective, once. Prints each distinct failure from the lowest rank that has it, up to a few.
  // Returns the exit code.
  int Report(absl::Status status) {
    constexpr int kMostMessages = 4;
    const int rank = meeting_.member();
    int printed = 0;
    for (; printed < kMostMessages; ++printed) {
      const std::optional<int> failed = FirstFailed(status);
      if (!failed) break;
      if (rank == *failed) internal::PrintFailure(Explain(status));
      if (internal::BroadcastText(Explain(status), *failed, comm_) == Explain(status) ||
          rank == *failed) {
        status = absl::OkStatus();
      }
    }
    const MpiLock lock;
    MPI_Comm_free(&comm_);
    return printed > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
  }

 private:
  std::optional<int> FirstFailed(const absl::Status& status) {
    constexpr int kNone = std::numeric_limits<int>::max();
    int first = status.ok() ? kNone : meeting_.member();
    meeting_.set_step(meeting_.step() + 1);
    MPI_Request request = MPI_REQUEST_NULL;
    {
      const MpiLock lock;
      MPI_Iallreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm_, &request);
    }
    const auto explain = [&] {
      return internal::WaitAccount{.call = "the end of garray::Run",
                                   .needs = {meeting_.Awaiting()}};
    };
    internal::WaitFor({.explain = explain, .on_deadlock = internal::OnDeadlock::kOutlast}, [&] {
      return internal::Test(request);
    }).IgnoreError();
    return first == kNone ? std::nullopt : std::optional(first);
  }

  MPI_Comm comm_ = MPI_COMM_NULL;
  internal::Meeting meeting_;
};

int RunInsideMpi(const std::function<absl::Status(Team&)>& body, const TeamOptions& options) {
  Ending ending;
  const absl::StatusOr<Team> team = internal::MakeRootTeam(MPI_COMM_WORLD, options);
  if (!team.ok()) return ending.Report(team.status());
  internal::TagDefaultLogger(team->rank());

  absl::Status status = internal::Catch([&] {
    Team copy = *team;
    return body(copy);
  });
  std::optional<Watchdog> watchdog;
  if (!status.ok()) watchdog.emplace(status);
  internal::TeamState& state = internal::StateOf(*team);
  internal::LeaveOtherTeams(&state);
  if (state.comm() != MPI_COMM_NULL) status.Update(state.Close("the end of garray::Run", status));
  if (internal::TeamState::FoundMistakeWhileFreeing()) {
    status.Update(absl::AbortedError("checked mode found a mistake in a team as it was freed"));
  }
  if (!status.ok() && !watchdog) watchdog.emplace(status);
  return ending.Report(status);
}

}  // namespace

int Run(int argc, char** argv, const std::function<absl::Status(Team&)>& body,
        const TeamOptions& options) {
  int started = 0;
  MPI_Initialized(&started);
  absl::Status ready = internal::CheckLinkedMpi();
  if (started != 0) {
    ready = absl::FailedPreconditionError(
        "garray::Run starts MPI, which has been started: use TeamFromCommunicator");
  }
  if (!ready.ok()) {
    internal::PrintFailure(ready.message());
    return EXIT_FAILURE;
  }
  const TeamOptions resolved = internal::ResolveOptions(options).value_or(options);
  internal::StartMpi(argc, argv, resolved.ranks_per_node > 0,
                     resolved.transport == Transport::kServed);
  const int code = RunInsideMpi(body, options);
  const MpiLock lock;
  MPI_Finalize();
  return code;
}

void Abort(std::string_view message) { internal::Fatal({message.data(), message.size()}); }

}  // namespace garray

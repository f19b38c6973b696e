#include "garray/team/internal/deadlock_detector.h"

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "garray/base/internal/log.h"
#include "garray/team/internal/deadlock.h"
#include "garray/team/internal/meeting.h"
#include "garray/team/internal/mpi_util.h"
#include "garray/team/internal/pending.h"
#include "garray/team/internal/responder.h"
#include "garray/team/internal/wait.h"

namespace garray::internal {
namespace {

// Never destroyed: MPI may end in an exit handler.
constinit DeadlockDetector* detector_of_process = nullptr;

}  // namespace

DeadlockDetector* DeadlockDetector::OfProcess() {
  const bool open = detector_of_process != nullptr && detector_of_process->stage_ != Stage::kClosed;
  return open ? detector_of_process : nullptr;
}

void DeadlockDetector::Start(MPI_Comm job) {
  if (detector_of_process == nullptr) detector_of_process = new DeadlockDetector(job);
}

DeadlockDetector::DeadlockDetector(MPI_Comm job)
    : process_(RankIn(MPI_COMM_WORLD)), processes_(SizeOf(MPI_COMM_WORLD)) {
  MPI_Comm_split(job, 0, process_, &comm_);
}

absl::Status DeadlockDetector::Advance(int64_t stall, absl::FunctionRef<WaitReport()> report) {
  if (!Test(request_)) return absl::OkStatus();
  switch (stage_) {
    case Stage::kIdle:
      if (closing_ || MPI_Wtime() >= next_start_) StartSizing(stall, report());
      break;
    case Stage::kSizing:
      if (most_[1] != 0) {
        StartGathering();
      } else {
        MPI_Comm_free(&comm_);
        stage_ = Stage::kClosed;
      }
      break;
    case Stage::kGathering:
      StartConfirming(stall);
      break;
    case Stage::kConfirming:
      stage_ = Stage::kIdle;
      next_start_ = MPI_Wtime() + (patience_seconds / 8);
      if (verdict_ == kDeadlocked) return Announce();
      settled_stall_ = verdict_ == kUnsettled ? std::optional(stall_) : std::nullopt;
      if (verdict_ == kUnsettled) {
        Pending::FlushTeam(nullptr);
        SettleRequests();  // A reply that this brings in ends the stall.
      }
      break;
    case Stage::kClosed:
      break;
  }
  return absl::OkStatus();
}

void DeadlockDetector::StartSizing(int64_t stall, const WaitReport& report) {
  stall_ = stall;
  report_ = report.Encode();
  most_ = {std::ssize(report_), closing_ ? 0 : 1};
  MPI_Iallreduce(MPI_IN_PLACE, most_.data(), 2, MPI_INT64_T, MPI_MAX, comm_, &request_);
  stage_ = Stage::kSizing;
}

void DeadlockDetector::StartGathering() {
  const auto bytes = static_cast<int>(most_[0]);
  report_.resize(bytes);
  if (process_ == 0) reports_.resize(report_.size() * processes_);
  MPI_Igather(report_.data(), bytes, MPI_BYTE, reports_.data(), bytes, MPI_BYTE, 0, comm_,
              &request_);
  stage_ = Stage::kGathering;
}

void DeadlockDetector::StartConfirming(int64_t stall) {
  bool stuck = stall_ == stall;
  if (process_ == 0) {
    const std::string bytes = std::exchange(reports_, {});
    std::vector<WaitReport> reports(processes_);
    for (int process = 0; process < processes_; ++process) {
      reports[process] =
          WaitReport::Decode(absl::string_view(bytes).substr(report_.size() * process));
    }
    deadlock_ = FindDeadlock(reports);
    stuck &= deadlock_.has_value();
  }
  const bool settled = !Pending::Any() && (!IsServing() || settled_stall_ == stall);
  verdict_ = kMoving;
  if (stuck) verdict_ = settled ? kDeadlocked : kUnsettled;
  MPI_Iallreduce(MPI_IN_PLACE, &verdict_, 1, MPI_INT64_T, MPI_MIN, comm_, &request_);
  stage_ = Stage::kConfirming;
}

// No process can leave its wait, so all come here, and blocking calls are safe.
absl::Status DeadlockDetector::Announce() {
  MPI_Barrier(comm_);  // One that went on sooner could end the wait of one that is not yet here.
  Deadlock deadlock = deadlock_.value_or(Deadlock());
  std::array<int, 2> head = {deadlock.ends_job ? 1 : 0, static_cast<int>(deadlock.meetings.size())};
  MPI_Bcast(head.data(), 2, MPI_INT, 0, comm_);
  if (head[0] != 0) {
    if (process_ == 0) PrintFailure(deadlock.message + "\nending the job");
    std::fflush(nullptr);
    MPI_Barrier(comm_);  // The launcher kills the others once one has ended.
    std::_Exit(EXIT_FAILURE);
  }
  DropParkedRequests();
  deadlock.meetings.resize(head[1]);
  MPI_Bcast(deadlock.meetings.data(), head[1], MPI_UINT64_T, 0, comm_);
  absl::Status error = absl::FailedPreconditionError(BroadcastText(deadlock.message, 0, comm_));
  Meeting::ForEach([&](Meeting& meeting) {
    if (std::ranges::binary_search(deadlock.meetings, meeting.id())) meeting.Fail(error);
  });
  return error;
}

}  // namespace garray::internal

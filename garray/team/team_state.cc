#include "garray/team/team_state.h"

#include <mpi.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "garray/base/log.h"
#include "garray/team/ballot.h"
#include "garray/team/clock.h"
#include "garray/team/lockstep.h"
#include "garray/team/long_wait.h"
#include "garray/team/mpi_lock.h"
#include "garray/team/mpi_util.h"
#include "garray/team/observer.h"
#include "garray/team/pending.h"
#include "garray/team/team_options.h"
#include "garray/team/topology.h"

namespace garray::internal {
namespace {

constinit std::atomic<bool> found_mistake_while_freeing = false;

void JoinClocks(const TeamState& team) {
  const MpiLock lock;
  Clock::Times times = Clock::OfProcess().Publish();
  lockstep::Max(team, times);
  Clock::OfProcess().Merge(times);
}

}  // namespace

std::unique_ptr<Observer>& ObserverOf(TeamState& team) { return team.observer(); }

bool TeamState::FoundMistakeWhileFreeing() { return found_mistake_while_freeing; }

TeamState::TeamState(MPI_Comm comm, Topology topology, const TeamOptions& options)
    : comm_(comm), topology_(std::move(topology)), options_(options), ballots_(comm, topology_) {
  const MpiLock lock;
  CountContexts(1);
  // Arguments are checked before they reach MPI, so an MPI error means that the job is broken.
  MPI_Comm_set_errhandler(comm_, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_rank(comm_, &rank_);
  MPI_Comm_size(comm_, &size_);
  if (rank_ == 0) {
    std::random_device random;
    nonce_ = std::uniform_int_distribution<uint64_t>()(random);
  }
  MPI_Bcast(&nonce_, 1, MPI_UINT64_T, 0, comm_);
  LogDebug(absl::StrCat("new team: rank ", rank_, " of ", size_, ", with ",
                        topology_.node_ranks.size(), " on this node"));
}

absl::Status TeamState::Agree(absl::string_view operation, absl::string_view arguments,
                              const absl::Status& own) {
  if (!ended_.ok()) return ended_;
  if (exchanging_) {
    return absl::FailedPreconditionError(
        absl::StrCat(operation, " is collective, and was called inside an exchange"));
  }
  ballots_.Cast({.rank = rank_,
                 .operation = operation,
                 .arguments = arguments,
                 .failed = !own.ok(),
                 .has_releases = resources_.has_releases(),
                 .has_new_releases = resources_.has_new_releases()});
  AwaitCount(operation);
  absl::Status verdict = Judge(operation, arguments, own);
  if (ended_.ok() && options_.check) JoinClocks(*this);
  if (ended_.ok() && ballots_.outcome().should_sweep()) resources_.Sweep(comm_);
  return verdict;
}

void TeamState::AwaitCount(absl::string_view operation) {
  LongWait wait(options_.check, operation);
  for (Backoff backoff; !ballots_.Count(); backoff.Pause()) {
    // The other ranks may be held up by an operation on this one, in a larger team.
    if (ballots_.in_memory() && !backoff.spinning()) Progress();
    wait.Note(ballots_.awaited());
  }
}

absl::Status TeamState::Judge(absl::string_view operation, absl::string_view arguments,
                              const absl::Status& own) {
  const Ballot& outcome = ballots_.outcome();
  if (const std::optional<int> rank = outcome.first_leaving()) {
    ended_ = absl::FailedPreconditionError(
        absl::StrCat("rank ", *rank, " of the team destroyed it or returned early, while others ",
                     "entered ", operation));
    return ended_;
  }
  // From here on every rank is present, so blocking calls are safe.
  const std::optional<int> failed = outcome.first_failed();
  absl::Status failure = failed ? BroadcastStatus(own, *failed, comm_) : absl::OkStatus();
  const auto contrast = [&](const std::pair<int, int>& ranks, const char* verb,
                            absl::string_view text) {
    const std::string first = BroadcastText(std::string(text), ranks.first, comm_);
    const std::string second = BroadcastText(std::string(text), ranks.second, comm_);
    return absl::StrCat("rank ", ranks.first, verb, first, " but rank ", ranks.second, verb,
                        second);
  };
  if (const Ballot::Dissent ranks = outcome.operation_dissent()) {
    ended_ = absl::FailedPreconditionError(absl::StrCat(
        "ranks entered different collectives: ", contrast(*ranks, " is in ", operation),
        failed ? absl::StrCat("; rank ", *failed, " failed with: ", failure.message()) : ""));
    return ended_;
  }
  if (const Ballot::Dissent ranks = outcome.argument_dissent(); ranks && !failed) {
    return absl::InvalidArgumentError(absl::StrCat("ranks passed different arguments to ",
                                                   operation, ": ",
                                                   contrast(*ranks, " passed ", arguments)));
  }
  return failure;
}

absl::Status TeamState::Close(absl::string_view operation, const absl::Status& own) {
  {
    const MpiLock lock;
    progress_thread_.reset();
    Pending::FlushTeam(this);
    resources_.LeaveAll();  // Frees ranks that wait for this one in a sub-team.
  }
  absl::Status verdict = Agree(operation, {}, own);
  if (ended_.ok() && !exchanging_) {
    verdict.Update(Audit());
    ended_ = absl::FailedPreconditionError("the team is closed");
    Free();
  }
  return verdict;
}

void TeamState::Progress() const {
  constexpr int kUnusedTag = 0;  // A probe that finds a message need not make progress.
  const MpiLock lock;
  int found = 0;
  // Not for any source, for which Open MPI would search a list of each rank's.
  if (comm_ != MPI_COMM_NULL) MPI_Iprobe(rank_, kUnusedTag, comm_, &found, MPI_STATUS_IGNORE);
}

void TeamState::StartProgressThread() {
  progress_thread_.emplace([this] { Progress(); });
}

void TeamState::Leave() {
  const MpiLock lock;
  progress_thread_.reset();
  resources_.LeaveAll();
  if (!ended_.ok()) return;
  ended_ = absl::FailedPreconditionError("the team is closed");
  // Meets the next ballot of each other rank, whether that is a collective's or its own leaving.
  ballots_.Cast({.rank = rank_, .leaving = true});
}

void TeamState::FinishObserving() {
  const MpiLock lock;
  Pending::FlushTeam(this);
  if (const absl::Status audit = Audit(); !audit.ok()) {
    found_mistake_while_freeing = true;
    if (rank_ == 0) PrintFailure(audit.message());
  }
  observer_->Finish();
}

void TeamState::Free() {
  if (comm_ == MPI_COMM_NULL) return;

  Leave();
  AwaitCount("the freeing of a team");
  ballots_.Free();
  if (observer_) FinishObserving();
  resources_.FreeAll();
  const MpiLock lock;
  MPI_Comm_free(&comm_);
  CountContexts(-1);
}

}  // namespace garray::internal

#include "garray/team/internal/team_state.h"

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
#include "garray/base/internal/log.h"
#include "garray/team/internal/ballot.h"
#include "garray/team/internal/clock.h"
#include "garray/team/internal/deadlock.h"
#include "garray/team/internal/lockstep.h"
#include "garray/team/internal/meeting.h"
#include "garray/team/internal/mpi_util.h"
#include "garray/team/internal/observer.h"
#include "garray/team/internal/pending.h"
#include "garray/team/internal/topology.h"
#include "garray/team/internal/wait.h"
#include "garray/team/mpi_lock.h"
#include "garray/team/team_options.h"

namespace garray::internal {
namespace {

constinit std::atomic<bool> found_mistake_while_freeing = false;
constinit std::atomic<int> multi_node_teams = 0;

// Collective: the `value` of rank 0.
uint64_t FromFirstRank(uint64_t value, MPI_Comm comm) {
  MPI_Bcast(&value, 1, MPI_UINT64_T, 0, comm);
  return value;
}

uint64_t RandomWord() {
  std::random_device random;
  return std::uniform_int_distribution<uint64_t>()(random);
}

absl::Status InsideExchange(absl::string_view operation) {
  return absl::FailedPreconditionError(
      absl::StrCat(operation, " is collective, and was called inside an exchange"));
}

void JoinClocks(const TeamState& team) {
  const MpiLock lock;
  Clock::Times times = Clock::OfProcess().Publish();
  lockstep::Max(team, times);
  Clock::OfProcess().Merge(times);
}

}  // namespace

std::unique_ptr<Observer>& ObserverOf(TeamState& team) { return team.observer(); }

bool TeamState::FoundMistakeWhileFreeing() { return found_mistake_while_freeing; }

bool TeamState::ProcessServesOtherNodes() { return multi_node_teams > 0; }

TeamState::TeamState(MPI_Comm comm, Topology topology, const TeamOptions& options,
                     TeamState* parent)
    : comm_(comm),
      rank_(RankIn(comm)),
      size_(SizeOf(comm)),
      topology_(std::move(topology)),
      options_(options),
      parent_(parent),
      nonce_(FromFirstRank(RandomWord(), comm)),
      open_ended_(options.threads),
      ballots_(comm, topology_),
      collectives_(MeetingId(nonce_, Purpose::kCollectives), rank_) {
  static constinit uint64_t root_teams = 0;
  name_ = parent != nullptr ? absl::StrCat("split ", ++parent->splits_, " of ", parent->name_)
                            : absl::StrCat("team ", FromFirstRank(++root_teams, comm));
  CountContexts(1);
  if (open_ended_) CountOpenEndedTeams(1);
  if (!one_node()) ++multi_node_teams;
  // Arguments are checked before they reach MPI, so an MPI error means that the job is broken.
  MPI_Comm_set_errhandler(comm_, MPI_ERRORS_ARE_FATAL);
  LogDebug(absl::StrCat("new team: rank ", rank_, " of ", size_, ", with ",
                        topology_.node_ranks.size(), " on this node"));
}

bool TeamState::IsWithin(const TeamState& team) const {
  return this == &team || (parent_ != nullptr && parent_->IsWithin(team));
}

bool TeamState::MayServeOtherNodes() const {
  if (parent_ != nullptr) return parent_->MayServeOtherNodes();
  const MpiLock lock;
  return ProcessServesOtherNodes() || size_ < SizeOf(MPI_COMM_WORLD);
}

void TeamState::SetExchanging(bool exchanging) {
  exchanging_ = exchanging;
  for (TeamState* team = this; team != nullptr; team = team->parent_) {
    team->exchanges_within_ += exchanging ? 1 : -1;
  }
}

void TeamState::NoteOutsiders() {
  if (!std::exchange(open_ended_, true)) CountOpenEndedTeams(1);
}

absl::Status TeamState::Agree(absl::string_view operation, absl::string_view arguments,
                              const absl::Status& own) {
  if (!ended_.ok()) return ended_;
  if (exchanging_) return InsideExchange(operation);
  // The ranks that gave up have cast one ballot more than this one, which now casts its last.
  if (!collectives_.failure().ok()) {
    Cast({.rank = rank_, .leaving = true});
    return ended_ = collectives_.failure();
  }
  Cast({.rank = rank_,
        .operation = operation,
        .arguments = arguments,
        .failed = !own.ok(),
        .has_releases = resources_.has_releases(),
        .has_new_releases = resources_.has_new_releases()});
  if (absl::Status waited = AwaitCount(operation, own, OnDeadlock::kReturn); !waited.ok()) {
    return ended_ = waited;
  }
  absl::Status verdict = Judge(operation, arguments, own);
  if (ended_.ok() && options_.check) JoinClocks(*this);
  if (ended_.ok() && ballots_.outcome().should_sweep()) resources_.Sweep(comm_);
  return verdict;
}

void TeamState::Cast(const Ballot::Vote& vote) {
  collectives_.set_step(collectives_.step() + 1);
  ballots_.Cast(vote);
}

absl::Status TeamState::AwaitCount(absl::string_view operation, const absl::Status& own,
                                   OnDeadlock on_deadlock) {
  const auto explain = [&] {
    return WaitAccount{.call = absl::StrCat(operation, own.ok() ? "" : " (having failed)"),
                       .object = name_,
                       .detail = std::string(own.message()),
                       .needs = {collectives_.Awaiting()},
                       .rank = ballots_.awaited()};
  };
  return WaitFor({.explain = explain,
                  .on_deadlock = on_deadlock,
                  .team = this,
                  .polls_memory = ballots_.in_memory()},
                 [&] { return ballots_.Count(); });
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
  if (exchanges_within_ > 0) return InsideExchange(operation);
  {
    const MpiLock lock;
    progress_thread_.reset();
    Pending::FlushTeam(this);
    resources_.LeaveAll();  // Frees ranks that wait for this one in a sub-team.
  }
  absl::Status verdict = Agree(operation, {}, own);
  if (ended_.ok()) {
    verdict.Update(Audit());
    ended_ = absl::FailedPreconditionError("the team is closed");
    Free();
  }
  return verdict;
}

void TeamState::Progress() const {
  const MpiLock lock;
  if (comm_ != MPI_COMM_NULL) MakeProgress(comm_, rank_, size_);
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
  Cast({.rank = rank_, .leaving = true});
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
  // The ranks that it waits for report a deadlock.
  AwaitCount("the freeing of a team", absl::OkStatus(), OnDeadlock::kOutlast).IgnoreError();
  ballots_.Free();
  if (observer_) FinishObserving();
  resources_.FreeAll();
  const MpiLock lock;
  MPI_Comm_free(&comm_);
  CountContexts(-1);
  if (open_ended_) CountOpenEndedTeams(-1);
  if (!one_node()) --multi_node_teams;
}

}  // namespace garray::internal

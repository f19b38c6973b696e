#include "garray/team/internal/team_state.h"

#include <mpi.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <span>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "garray/base/internal/hash.h"
#include "garray/base/internal/log.h"
#include "garray/base/status_macros.h"
#include "garray/team/internal/clock.h"
#include "garray/team/internal/function_scope.h"
#include "garray/team/internal/lockstep.h"
#include "garray/team/internal/members.h"
#include "garray/team/internal/mpi_faults.h"
#include "garray/team/internal/mpi_util.h"
#include "garray/team/internal/pending.h"
#include "garray/team/internal/wait.h"
#include "garray/team/mpi_lock.h"
#include "garray/team/team_options.h"

namespace garray::internal {
namespace {

constinit std::atomic<bool> found_mistake_while_freeing = false;

absl::Status InsideExchange(absl::string_view operation) {
  return absl::FailedPreconditionError(
      absl::StrCat(operation, " is collective, and was called inside an exchange"));
}

// In checked mode, a collective orders all that its ranks did before it.
void JoinClocks(const TeamState& team) {
  const MpiLock lock;
  Clock::Times times = Clock::OfProcess().Publish();
  lockstep::Max(team, times);
  Clock::OfProcess().Merge(times);
}

}  // namespace

bool TeamState::FoundMistakeWhileFreeing() { return found_mistake_while_freeing; }

TeamState::TeamState(MPI_Comm comm, Topology topology, const TeamOptions& options,
                     TeamState* parent)
    : members_(
          Members::Of(comm, std::move(topology), parent != nullptr ? &parent->members_ : nullptr)),
      options_(options),
      parent_(parent),
      agreement_(members_, *this),
      poller_(members_),
      transport_(options.transport) {
  CountContexts(1);
  if (options.threads) MarkOpenEnded();
  // Arguments are checked before they reach MPI, so an MPI error means that the job is broken.
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL);
  if (parent != nullptr) ranks_in_root_ = TranslateRanks(comm, root().comm());
  LogDebug(absl::StrCat("new team: rank ", rank(), " of ", size(), ", with ",
                        members_.topology.node_ranks.size(), " on this node"));
}

bool TeamState::IsWithin(const TeamState& team) const {
  return this == &team || (parent_ != nullptr && parent_->IsWithin(team));
}

void TeamState::SetExchanging(bool exchanging) {
  exchanging_ = exchanging;
  for (TeamState* team = this; team != nullptr; team = team->parent_) {
    team->exchanges_within_ += exchanging ? 1 : -1;
  }
}

void TeamState::MarkOpenEnded() {
  if (!std::exchange(open_ended_, true)) CountOpenEndedTeams(1);
}

void TeamState::NoteUnsyncedCall(const void* bytes, size_t size) {
  unsynced_ = StableHash(bytes, size, unsynced_);
}

absl::Status TeamState::Agree(absl::string_view operation, absl::string_view arguments,
                              const absl::Status& own, std::span<Total> totals) {
  GARRAY_RETURN_IF_ERROR(CheckOutsideRemoteFunction());
  if (exchanging_ && agreement_.open()) return InsideExchange(operation);
  absl::Status failure = std::exchange(deferred_, absl::OkStatus());
  failure.Update(own);
  const Vote vote = {.operation = operation,
                     .arguments = arguments,
                     .failed = !failure.ok(),
                     .has_releases = resources_.has_releases(),
                     .has_new_releases = resources_.has_new_releases(),
                     .unsynced = std::exchange(unsynced_, 0),
                     .totals = totals};
  absl::Status verdict = agreement_.Reach(vote, failure);
  if (!agreement_.open()) return verdict;
  if (verdict.ok()) std::ranges::copy(agreement_.tally().totals(), totals.begin());
  if (options_.check) JoinClocks(*this);
  if (agreement_.tally().may_free()) {
    const BlockingLock lock(*this);
    resources_.FreeReleased(comm());
  }
  return verdict;
}

absl::Status TeamState::Close(absl::string_view operation, const absl::Status& own) {
  GARRAY_RETURN_IF_ERROR(CheckOutsideRemoteFunction());
  if (exchanges_within_ > 0) return InsideExchange(operation);
  {
    const MpiLock lock;
    poller_.StopThread();
    Pending::FlushTeam(this);
    resources_.LeaveAll();  // Ends the waits of other ranks for this one in a sub-team.
  }
  absl::Status verdict = Agree(operation, {}, own);
  if (agreement_.open()) {
    verdict.Update(Audit());
    agreement_.Close();
    Free();
  }
  return verdict;
}

void TeamState::Leave() {
  const MpiLock lock;
  poller_.StopThread();
  resources_.LeaveAll();
  agreement_.Leave();
}

void TeamState::Free() {
  if (comm() == MPI_COMM_NULL) return;
  Leave();
  agreement_.Free();
  const BlockingLock lock(*this);
  if (auditor_) {
    Pending::FlushTeam(this);
    Barrier(comm());  // The others may still be flushing, and need this rank to answer.
    if (const absl::Status audit = Audit(); !audit.ok()) {
      found_mistake_while_freeing = true;
      if (rank() == 0) PrintFailure(audit.message());
    }
    auditor_->Finish();
  }
  resources_.FreeAll();
  poller_.Free();
  responder_ = nullptr;
  MPI_Comm_free(&members_.comm);
  CountContexts(-1);
  if (open_ended_) CountOpenEndedTeams(-1);
}

}  // namespace garray::internal

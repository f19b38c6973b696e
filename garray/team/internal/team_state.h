#ifndef GARRAY_TEAM_INTERNAL_TEAM_STATE_H_
#define GARRAY_TEAM_INTERNAL_TEAM_STATE_H_

#include <mpi.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "garray/team/internal/ballot.h"
#include "garray/team/internal/ballot_box.h"
#include "garray/team/internal/deadlock.h"
#include "garray/team/internal/meeting.h"
#include "garray/team/internal/observer.h"
#include "garray/team/internal/progress_thread.h"
#include "garray/team/internal/resource.h"
#include "garray/team/internal/resource_list.h"
#include "garray/team/internal/topology.h"
#include "garray/team/team_options.h"

namespace garray::internal {

// What the copies of a Team share: the communicator, and all that must be freed with it.
//
// It is open, then perhaps ended, then freed. An ended team refuses collectives at once: its ranks
// entered different ones, one of them left, or one was deadlocked in a collective. A freed team
// holds nothing of MPI's.
class TeamState final : public Resource {
 public:
  // Collective, under the MpiLock. Takes over `comm`. A sub-team's `parent` outlives its use.
  TeamState(MPI_Comm comm, Topology topology, const TeamOptions& options,
            TeamState* parent = nullptr);

  // Whether this process is in a team of several nodes, whose other ranks it has to serve.
  static bool ProcessServesOtherNodes();

  MPI_Comm comm() const { return comm_; }
  int rank() const { return rank_; }
  int size() const { return size_; }
  const Topology& topology() const { return topology_; }
  const TeamOptions& options() const { return options_; }
  bool one_node() const { return static_cast<int>(topology_.node_ranks.size()) == size_; }
  // For messages, as in "team 1" or "split 2 of team 1".
  const std::string& name() const { return name_; }
  // Whether this is `team`, or was split from it at any depth.
  bool IsWithin(const TeamState& team) const;
  // Whether this process serves other nodes, or might come to in a team that is yet to be made.
  bool MayServeOtherNodes() const;
  ResourceList& resources() { return resources_; }
  std::unique_ptr<Observer>& observer() { return observer_; }

  // Counts up, in step on every rank, to tell the team's objects apart.
  int64_t NextSerial() { return ++serial_; }
  // Random, and the same on every rank: it tells this team from others.
  uint64_t nonce() const { return nonce_; }
  // How many agreements it has begun.
  int64_t agreements() const { return collectives_.step(); }

  // See collective.h.
  absl::Status Agree(absl::string_view operation, absl::string_view arguments,
                     const absl::Status& own);

  // Collective: agrees, and then frees the team unless it has ended.
  absl::Status Close(absl::string_view operation, const absl::Status& own);

  // In lockstep, after a sync: what checked mode finds.
  absl::Status Audit() const { return observer_ ? observer_->Audit() : absl::OkStatus(); }
  // Whether checked mode found a mistake as it freed some team, when no call could return it.
  static bool FoundMistakeWhileFreeing();

  // Lets MPI serve other ranks' operations.
  void Progress() const;

  // Runs until this rank closes or leaves the team.
  void StartProgressThread();

  // While an exchange runs the program's code, collectives are refused, and so is closing any team
  // that this one is within.
  void SetExchanging(bool exchanging);

  // Notes that the team has processes from outside MPI_COMM_WORLD, whose waits no census sees.
  void NoteOutsiders();

  void Free() override;
  void Leave() override;

 private:
  void Cast(const Ballot::Vote& vote);
  absl::Status AwaitCount(absl::string_view operation, const absl::Status& own,
                          OnDeadlock on_deadlock);
  void FinishObserving();
  absl::Status Judge(absl::string_view operation, absl::string_view arguments,
                     const absl::Status& own);

  MPI_Comm comm_;
  int rank_;
  int size_;
  Topology topology_;
  TeamOptions options_;
  TeamState* parent_;
  uint64_t nonce_;
  std::string name_;
  int splits_ = 0;
  bool open_ended_ = false;  // See CountOpenEndedTeams.
  int64_t serial_ = 0;
  ResourceList resources_;
  std::unique_ptr<Observer> observer_;  // Holds a resource.

  absl::Status ended_;  // Why, if it has.
  BallotBox ballots_;
  Meeting collectives_;  // Its step counts the ballots cast.
  bool exchanging_ = false;
  int exchanges_within_ = 0;  // On this team and its sub-teams.
  std::optional<ProgressThread> progress_thread_;
};

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_TEAM_STATE_H_

#ifndef GARRAY_TEAM_INTERNAL_TEAM_STATE_H_
#define GARRAY_TEAM_INTERNAL_TEAM_STATE_H_

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "garray/team/internal/agreement.h"
#include "garray/team/internal/members.h"
#include "garray/team/internal/poller.h"
#include "garray/team/internal/resource.h"
#include "garray/team/internal/resource_list.h"
#include "garray/team/internal/responder.h"
#include "garray/team/internal/total.h"
#include "garray/team/team_options.h"

namespace garray::internal {

// What a team asks of checked mode and the traffic report. All ranks make each call together.
class TeamAuditor {
 public:
  virtual ~TeamAuditor() = default;

  // After each sync: returns the mistakes made since the one before.
  virtual absl::Status Audit() = 0;
  // Before the team is freed.
  virtual void Finish() = 0;
};

// What the copies of a Team share. It owns the team's parts, and decides when they end.
class TeamState final : public Resource {
 public:
  // Collective, under the MpiLock. Takes over `comm`. A sub-team's `parent` outlives its use.
  TeamState(MPI_Comm comm, Topology topology, const TeamOptions& options,
            TeamState* parent = nullptr);

  MPI_Comm comm() const { return members_.comm; }
  int rank() const { return members_.rank; }
  int size() const { return members_.size; }
  const Topology& topology() const { return members_.topology; }
  bool one_node() const { return members_.one_node(); }
  const std::string& name() const { return members_.name; }
  uint64_t nonce() const { return members_.nonce; }
  const TeamOptions& options() const { return options_; }
  int64_t agreements() const { return agreement_.votes_cast(); }

  ResourceList& resources() { return resources_; }
  Poller& poller() { return poller_; }
  // Null until the first object of a team that checks or counts sets it.
  std::unique_ptr<TeamAuditor>& auditor() { return auditor_; }

  // The team that this one was split from at the last remove, or this one. Its sub-teams share its
  // means of serving requests.
  TeamState& root() { return parent_ != nullptr ? parent_->root() : *this; }
  int RankInRoot(int rank) const { return parent_ != nullptr ? ranks_in_root_[rank] : rank; }
  // Of a root: null until its first object that answers requests sets it.
  std::unique_ptr<Responder>& responder() { return responder_; }

  // TeamOptions::transport, until the team's first window has settled kAuto.
  Transport transport() const { return transport_; }
  void set_transport(Transport transport) { transport_ = transport; }
  // As of the last agreement. See BlockingLock.
  bool any_serves_with_threads() const { return agreement_.tally().any_serves_with_threads(); }

  // Whether this is `team`, or was split from it at any depth.
  bool IsWithin(const TeamState& team) const;

  // Counts up, alike on every rank.
  int64_t NextWindow() { return ++windows_; }

  // See collective.h.
  int64_t NextSerial() { return ++serial_; }
  absl::Status Agree(absl::string_view operation, absl::string_view arguments,
                     const absl::Status& own, std::span<Total> totals = {});
  void NoteUnsyncedCall(const void* bytes, size_t size);
  void DeferFailure(const absl::Status& own) { deferred_.Update(own); }

  void Progress() const { poller_.Poll(); }

  // On all ranks, just after a sync: what checked mode finds.
  absl::Status Audit() const { return auditor_ ? auditor_->Audit() : absl::OkStatus(); }
  // Whether checked mode found a mistake as it freed some team, when no call could return it.
  static bool FoundMistakeWhileFreeing();

  // While an exchange runs the program's code, collectives are refused, and so is closing any team
  // that this one is within.
  void SetExchanging(bool exchanging);

  // Notes that the deadlock detector cannot see all that may end a wait: see CountOpenEndedTeams.
  void MarkOpenEnded();

  // Collective: agrees, and then frees the team unless its agreement has ended.
  absl::Status Close(absl::string_view operation, const absl::Status& own);
  void Free() override;
  void Leave() override;

 private:
  Members members_;
  TeamOptions options_;
  TeamState* parent_;
  Agreement agreement_;
  ResourceList resources_;
  std::unique_ptr<TeamAuditor> auditor_;  // Holds a resource.
  Poller poller_;

  Transport transport_;
  std::vector<int> ranks_in_root_;
  std::unique_ptr<Responder> responder_;

  int64_t windows_ = 0;
  int64_t serial_ = 0;
  uint64_t unsynced_ = 0;  // A hash of the calls that were noted since the last agreement.
  absl::Status deferred_;  // The first failure among them.
  bool open_ended_ = false;
  bool exchanging_ = false;
  int exchanges_within_ = 0;  // On this team and its sub-teams.
};

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_TEAM_STATE_H_

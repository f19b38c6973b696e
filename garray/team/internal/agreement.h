#ifndef GARRAY_TEAM_INTERNAL_AGREEMENT_H_
#define GARRAY_TEAM_INTERNAL_AGREEMENT_H_

#include <cstdint>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "garray/team/internal/deadlock.h"
#include "garray/team/internal/meeting.h"
#include "garray/team/internal/members.h"
#include "garray/team/internal/votes.h"

namespace garray::internal {

class TeamState;

// Turns the ranks' votes at the start of each collective into one status for all.
//
// It is open until the ranks enter different collectives, one of them leaves, one is deadlocked or
// interrupted in a collective, or the team is closed. From then on Reach returns that reason at
// once.
class Agreement {
 public:
  // Collective. Its waits are those of `team`.
  Agreement(const Members& members, const TeamState& team);

  bool open() const { return ended_.ok(); }
  // How many votes this rank has cast.
  int64_t votes_cast() const { return meeting_.step(); }
  // Of the last agreement.
  const Tally& tally() const { return votes_.tally(); }

  // Collective: see Agree in collective.h. `own` is why the `vote` has failed, if it has.
  absl::Status Reach(const Vote& vote, const absl::Status& own);

  // Just after an agreement, on all ranks.
  void Close() { ended_ = absl::FailedPreconditionError("the team is closed"); }
  // On this rank alone, without waiting. The others get an error from their next agreement.
  void Leave();
  // After either: waits until all ranks have closed or left.
  void Free();

 private:
  void Cast(Vote vote);
  absl::Status AwaitVotes(absl::string_view operation, const absl::Status& own,
                          OnDeadlock on_deadlock);
  absl::Status Judge(const Vote& vote, const absl::Status& own);

  const Members& members_;
  const TeamState& team_;
  VoteCounter votes_;
  Meeting meeting_;
  absl::Status ended_;  // Why, if it has.
};

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_AGREEMENT_H_

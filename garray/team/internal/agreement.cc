#include "garray/team/internal/agreement.h"

#include <mpi.h>

#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "garray/team/internal/deadlock.h"
#include "garray/team/internal/lockstep.h"
#include "garray/team/internal/meeting.h"
#include "garray/team/internal/members.h"
#include "garray/team/internal/mpi_util.h"
#include "garray/team/internal/responder.h"
#include "garray/team/internal/votes.h"
#include "garray/team/internal/wait.h"

namespace garray::internal {

Agreement::Agreement(const Members& members, const TeamState& team)
    : members_(members),
      team_(team),
      votes_(members),
      meeting_(MeetingId(members.nonce, Purpose::kCollectives), members.rank) {}

absl::Status Agreement::Reach(const Vote& vote, const absl::Status& own) {
  if (!open()) return ended_;
  // Others gave up in a deadlock, with one vote more cast than this rank, which now casts its last.
  if (!meeting_.failure().ok()) {
    Leave();
    return ended_ = meeting_.failure();
  }
  Cast(vote);
  ended_ = AwaitVotes(vote.operation, own, OnDeadlock::kReturn);
  return open() ? Judge(vote, own) : ended_;
}

void Agreement::Leave() {
  if (!open()) return;
  Close();
  // Meets the next vote of each other rank, whether that is a collective's or its own leaving.
  Cast({.leaving = true});
}

void Agreement::Free() {
  const auto await = [&] {
    AwaitVotes("the freeing of a team", absl::OkStatus(), OnDeadlock::kOutlast).IgnoreError();
  };
  await();
  // The others may have passed the vote that this rank stopped waiting for. They cast another.
  if (absl::IsCancelled(ended_) && !tally().first_leaving() && !tally().operation_mismatch()) {
    Close();
    Cast({.leaving = true});
    await();
  }
  votes_.Free();
}

void Agreement::Cast(Vote vote) {
  vote.serves_with_threads = IsServing() && HasOpenEndedTeams();
  meeting_.set_step(meeting_.step() + 1);
  votes_.Cast(vote);
}

absl::Status Agreement::AwaitVotes(absl::string_view operation, const absl::Status& own,
                                   OnDeadlock on_deadlock) {
  const auto explain = [&] {
    return WaitAccount{.call = absl::StrCat(operation, own.ok() ? "" : " (having failed)"),
                       .object = members_.name,
                       .detail = std::string(own.message()),
                       .needs = {meeting_.Awaiting()},
                       .rank = votes_.awaited()};
  };
  return WaitFor({.explain = explain,
                  .on_deadlock = on_deadlock,
                  .team = &team_,
                  .polls_memory = votes_.in_memory(),
                  .interruptible = on_deadlock == OnDeadlock::kReturn},
                 [&] { return votes_.Count(); });
}

absl::Status Agreement::Judge(const Vote& vote, const absl::Status& own) {
  if (const std::optional<int> rank = tally().first_leaving()) {
    return ended_ = absl::FailedPreconditionError(
               absl::StrCat("rank ", *rank, " of the team destroyed it or returned early, while ",
                            "others entered ", vote.operation));
  }
  // From here on every rank is present, so blocking calls are safe.
  const std::optional<int> failed = tally().first_failed();
  std::optional<BlockingLock> lock;
  if (failed || tally().operation_mismatch() || tally().argument_mismatch()) lock.emplace(team_);
  absl::Status failure;
  if (failed) {
    int code = own.raw_code();
    MPI_Bcast(&code, 1, MPI_INT, *failed, members_.comm);
    failure = {static_cast<absl::StatusCode>(code),
               BroadcastText(std::string(own.message()), *failed, members_.comm)};
  }
  const auto contrast = [&](const std::pair<int, int>& ranks, const char* verb,
                            absl::string_view text) {
    const std::string first = BroadcastText(std::string(text), ranks.first, members_.comm);
    const std::string second = BroadcastText(std::string(text), ranks.second, members_.comm);
    return absl::StrCat("rank ", ranks.first, verb, first, " but rank ", ranks.second, verb,
                        second);
  };
  if (const Tally::Mismatch ranks = tally().operation_mismatch()) {
    ended_ = absl::FailedPreconditionError(absl::StrCat(
        "ranks entered different collectives: ", contrast(*ranks, " is in ", vote.operation),
        failed ? absl::StrCat("; rank ", *failed, " failed with: ", failure.message()) : ""));
    return ended_;
  }
  if (const Tally::Mismatch ranks = tally().argument_mismatch(); ranks && !failed) {
    std::string arguments(vote.arguments);
    if (vote.unsynced != 0) {
      absl::StrAppend(&arguments, arguments.empty() ? "" : " and ",
                      "arguments, here or in the latest calls in WithoutSyncs, that hash to ",
                      absl::Hex(vote.unsynced));
    }
    return absl::InvalidArgumentError(absl::StrCat("ranks passed different arguments to ",
                                                   vote.operation, ": ",
                                                   contrast(*ranks, " passed ", arguments)));
  }
  return failure;
}

}  // namespace garray::internal

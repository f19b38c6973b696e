#include "garray/team/team.h"

#include <mpi.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/base/internal/fork.h"
#include "garray/base/status_macros.h"
#include "garray/team/internal/collective.h"
#include "garray/team/internal/lockstep.h"
#include "garray/team/internal/mpi_faults.h"
#include "garray/team/internal/pending.h"
#include "garray/team/internal/responder.h"
#include "garray/team/internal/segment.h"
#include "garray/team/internal/team_state.h"
#include "garray/team/team_options.h"

namespace garray {

Team internal::MakeTeam(const std::shared_ptr<TeamState>& state,
                        const std::optional<Team>& parent) {
  return Team(std::shared_ptr<TeamState>(state.get(), [state, parent](TeamState* /*same*/) {
    if (InForkedChild()) return;
    state->Leave();
    if (parent) {
      StateOf(*parent).resources().Release(*state);
    } else {
      state->MarkReleased();
    }
  }));
}

Team::Team(std::shared_ptr<internal::TeamState> state)
    : state_(std::move(state)), rank_(state_->rank()), size_(state_->size()) {}

const TeamOptions& Team::options() const { return state_->options(); }

std::span<const int> Team::node_ranks() const { return state_->topology().node_ranks; }

absl::Status Team::Sync() const { return internal::SyncAndAgree(*state_, "Team::Sync"); }

void Team::FlushAll() const {
  if (!state_->one_node() || options().check || internal::IsServing()) {
    internal::Pending::FlushTeam(&*state_);
  }
  std::atomic_thread_fence(std::memory_order_acq_rel);
}

void Team::Progress() const { state_->Progress(); }

absl::Status Team::Agree(const absl::Status& status) const {
  return state_->Agree("Team::Agree", {}, status);
}

absl::Status Team::Agree(std::string_view operation, std::string_view arguments,
                         const absl::Status& status) const {
  return state_->Agree({operation.data(), operation.size()}, {arguments.data(), arguments.size()},
                       status);
}

absl::Status Team::CheckMemory(std::string_view purpose, int64_t bytes) const {
  constexpr int64_t kUnchecked = 1 << 20;  // The check takes longer than using this much.
  GARRAY_ASSIGN_OR_RETURN(const std::vector<int64_t> needs, AllGather(std::max<int64_t>(bytes, 0)));
  int64_t on_host = 0;
  for (const int rank : state_->topology().host_ranks) {
    on_host += std::min(needs[rank], std::numeric_limits<int64_t>::max() - on_host);
  }
  absl::Status own;
  if (on_host > kUnchecked) {
    own = internal::Segment::CheckRoom(on_host, 0);
    own.Update(internal::Segment::CheckAddressRoom(bytes));
  }
  return Agree(internal::Blame(*state_, {purpose.data(), purpose.size()}, own));
}

absl::StatusOr<Team> Team::Split(int color, int key) const {
  GARRAY_ASSIGN_OR_RETURN(std::optional<Team> part, SplitIf(/*joins=*/true, color, key));
  return std::move(part).value();  // NOLINT(bugprone-unchecked-optional-access): it has joined.
}

absl::StatusOr<std::optional<Team>> Team::SplitIf(bool joins, int color, int key) const {
  // Sub-teams that this agreement frees are still counted, so the check errs on the safe side.
  absl::Status own = internal::CheckContextStock();
  if (joins && color < 0) {
    own = absl::InvalidArgumentError(
        absl::StrCat("color ", color, " is negative: to leave a rank out, use SplitIf"));
  }
  GARRAY_RETURN_IF_ERROR(
      state_->Agree("Team::Split", {}, internal::Blame(*state_, "Team::Split", own)));
  const internal::BlockingLock lock(*state_);
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_split(state_->comm(), joins ? color : MPI_UNDEFINED, key, &comm);
  // Every rank lists the same resources, so one that is left out has a team of its own, unused.
  if (!joins) MPI_Comm_dup(MPI_COMM_SELF, &comm);
  const auto child = std::make_shared<internal::TeamState>(comm, state_->topology().Restrict(comm),
                                                           options(), &*state_);
  state_->resources().Add(child);
  Team part = internal::MakeTeam(child, *this);
  return joins ? std::optional(std::move(part)) : std::nullopt;
}

absl::Status Team::Close() const { return state_->Close("Team::Close", absl::OkStatus()); }

}  // namespace garray

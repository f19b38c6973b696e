#include "garray/team/internal/root_team.h"

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "garray/base/internal/fork.h"
#include "garray/base/internal/hash.h"
#include "garray/base/internal/log.h"
#include "garray/base/status_macros.h"
#include "garray/team/internal/deadlock.h"
#include "garray/team/internal/deadlock_detector.h"
#include "garray/team/internal/meeting.h"
#include "garray/team/internal/members.h"
#include "garray/team/internal/mpi_faults.h"
#include "garray/team/internal/mpi_util.h"
#include "garray/team/internal/team_state.h"
#include "garray/team/internal/votes.h"
#include "garray/team/internal/wait.h"
#include "garray/team/mpi_lock.h"
#include "garray/team/team.h"
#include "garray/team/team_options.h"

namespace garray::internal {
namespace {

// In the order of their creation, so ranks that share two teams free them in the same order.
std::vector<std::shared_ptr<TeamState>>& RootTeams() {
  static auto* const teams = new std::vector<std::shared_ptr<TeamState>>;
  return *teams;
}

void CloseDeadlockDetector() {
  const auto closed = [] {
    const MpiLock lock;
    DeadlockDetector* detector = DeadlockDetector::OfProcess();
    if (detector != nullptr) detector->Close();
    return detector == nullptr;
  };
  const auto explain = [] { return WaitAccount{.call = "MPI_Finalize"}; };
  WaitFor({.explain = explain, .on_deadlock = OnDeadlock::kOutlast}, closed).IgnoreError();
}

int FreeRootTeams(MPI_Comm /*comm*/, int /*key*/, void* /*value*/, void* /*context*/) {
  if (InForkedChild()) return MPI_SUCCESS;
  LeaveOtherTeams(nullptr);
  CloseDeadlockDetector();  // First: no deadlock is seen while freeing a team blocks in MPI.
  for (const auto& team : RootTeams()) team->Free();
  RootTeams().clear();
  return MPI_SUCCESS;
}

// MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF, while all of MPI still works.
void FreeRootTeamsAtFinalize() {
  static int key = MPI_KEYVAL_INVALID;
  if (key != MPI_KEYVAL_INVALID) return;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, FreeRootTeams, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
}

// Collective: frees each earlier team whose ranks are all in `team`, and have all destroyed it.
absl::Status FreeDestroyedTeams(const Team& team) {
  std::vector<uint64_t> own;
  for (const auto& old : RootTeams()) {
    if (old->released()) own.push_back(old->nonce());
  }
  GARRAY_ASSIGN_OR_RETURN(const std::vector<uint64_t> all, team.AllGather(own));
  for (const auto& old : RootTeams()) {
    if (std::ranges::count(all, old->nonce()) == old->size()) old->Free();
  }
  return absl::OkStatus();
}

absl::Status CheckCommunicator(MPI_Comm comm) {
  const MpiLock lock;
  GARRAY_RETURN_IF_ERROR(CheckLinkedMpi());
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (started == 0 || ended != 0) {
    return absl::FailedPreconditionError("a team needs MPI running: call MPI_Init, or garray::Run");
  }
  if (comm == MPI_COMM_NULL || comm == MPI_Comm{}) {
    return absl::InvalidArgumentError("the communicator is MPI_COMM_NULL, or was never set");
  }
  int inter = 0;
  MPI_Comm_test_inter(comm, &inter);
  if (inter != 0)
    return absl::InvalidArgumentError("a team cannot be made of an intercommunicator");
  if (const int size = SizeOf(comm); size >= 1 << Tally::kRankBits) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the communicator has ", size, " ranks, and a team has fewer than 2^", Tally::kRankBits));
  }
  return absl::OkStatus();
}

bool HasOutsiders(const std::vector<int>& world_ranks) {
  return std::ranges::count(world_ranks, MPI_UNDEFINED) > 0;
}

// Returns once all `members` of `comm` are here. Other threads keep the use of MPI until then.
absl::Status AwaitMembers(MPI_Comm comm, const std::vector<int>& members, int world_rank) {
  const Meeting meeting(StableHash(members.data(), members.size() * sizeof(int)), world_rank);
  MPI_Request request = MPI_REQUEST_NULL;
  {
    const MpiLock lock;
    MPI_Ibarrier(comm, &request);
  }
  const auto explain = [&] {
    return WaitAccount{.call = absl::StrCat("the creation of a team of ", members.size()),
                       .needs = {{.meeting = meeting.id(), .quorum = std::ssize(members)}}};
  };
  // To give up would leave the barrier on the program's communicator, to meet its next collective.
  return WaitFor(
      {.explain = explain, .on_deadlock = OnDeadlock::kEndJob, .open_ended = HasOutsiders(members)},
      [&] { return Test(request); });
}

absl::Status CheckNeeds(const TeamOptions& options, const TeamState& team) {
  int provided = 0;
  MPI_Query_thread(&provided);
  if ((options.threads || options.progress_thread) && provided < MPI_THREAD_SERIALIZED) {
    return absl::FailedPreconditionError(
        "a team with threads needs MPI_Init_thread with MPI_THREAD_SERIALIZED");
  }
  const int64_t least = int64_t{1024} * std::max(team.topology().most_peers, 64);
  if (options.buffer_bytes >= least) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("TeamOptions::buffer_bytes is ",
                                                 options.buffer_bytes, ", and ", team.size(),
                                                 " ranks need at least ", least));
}

constexpr std::array<absl::string_view, 3> kTransportNames = {"auto", "rma", "served"};

std::string Describe(const TeamOptions& options) {
  return absl::StrCat("ranks_per_node ", options.ranks_per_node, ", buffer_bytes ",
                      options.buffer_bytes, options.threads ? ", threads" : "",
                      options.progress_thread ? ", progress_thread" : "", ", transport ",
                      kTransportNames[static_cast<size_t>(options.transport)]);
}

absl::Status ReadSwitch(const char* name, bool& on) {
  const char* setting = std::getenv(name);
  bool value = false;
  if (setting != nullptr && *setting != '\0' && !absl::SimpleAtob(setting, &value)) {
    return absl::InvalidArgumentError(absl::StrCat(name, " is \"", setting, "\": use 1 or 0"));
  }
  on |= value;
  return absl::OkStatus();
}

absl::Status ReadTransport(Transport& transport) {
  if (static_cast<size_t>(transport) >= kTransportNames.size()) {
    return absl::InvalidArgumentError(
        absl::StrCat(static_cast<int>(transport), " is no transport"));
  }
  const char* setting = std::getenv("GARRAY_TRANSPORT");
  if (setting == nullptr || *setting == '\0') return absl::OkStatus();
  const auto* const found = std::ranges::find(
      kTransportNames, absl::AsciiStrToLower(absl::StripAsciiWhitespace(setting)));
  if (found == kTransportNames.end()) {
    return absl::InvalidArgumentError(
        absl::StrCat("GARRAY_TRANSPORT is \"", setting, "\": use auto, rma or served"));
  }
  if (transport == Transport::kAuto) {
    transport = static_cast<Transport>(found - kTransportNames.begin());
  }
  return absl::OkStatus();
}

// Collective. A launcher may pass a variable to the ranks of its own host alone.
void SpreadSwitches(TeamOptions& options, MPI_Comm comm) {
  std::array on = {options.check ? 1 : 0, options.stats ? 1 : 0,
                   static_cast<int>(options.transport)};
  MPI_Allreduce(MPI_IN_PLACE, on.data(), on.size(), MPI_INT, MPI_MAX, comm);
  options.check = on[0] != 0;
  options.stats = on[1] != 0;
  options.transport = static_cast<Transport>(on[2]);
}

}  // namespace

absl::StatusOr<TeamOptions> ResolveOptions(TeamOptions options) {
  const char* setting = std::getenv("GARRAY_RANKS_PER_NODE");
  if (options.ranks_per_node == 0 && setting != nullptr && *setting != '\0' &&
      !absl::SimpleAtoi(setting, &options.ranks_per_node)) {
    return absl::InvalidArgumentError(
        absl::StrCat("GARRAY_RANKS_PER_NODE is \"", setting, "\", which is not a number of ranks"));
  }
  if (options.ranks_per_node < 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("the number of ranks per node is negative: ", options.ranks_per_node));
  }
  GARRAY_RETURN_IF_ERROR(ReadSwitch("GARRAY_CHECK", options.check));
  GARRAY_RETURN_IF_ERROR(ReadSwitch("GARRAY_STATS", options.stats));
  GARRAY_RETURN_IF_ERROR(ReadTransport(options.transport));
  return options;
}

absl::StatusOr<Team> MakeRootTeam(MPI_Comm comm, const TeamOptions& options) {
  GARRAY_RETURN_IF_ERROR(CheckCommunicator(comm));
  const int world_rank = RankIn(MPI_COMM_WORLD);
  const std::vector<int> members = TranslateRanks(comm, MPI_COMM_WORLD);
  NoticeForks();
  GARRAY_RETURN_IF_ERROR(AwaitMembers(comm, members, world_rank));

  const MpiLock lock;
  Barrier(comm);  // As a BlockingLock does.
  MPI_Comm own_comm = MPI_COMM_NULL;
  if (const int error = MPI_Comm_dup(comm, &own_comm); error != MPI_SUCCESS) {
    return absl::InternalError("cannot duplicate the communicator: " + MpiErrorText(error));
  }
  const absl::StatusOr<TeamOptions> resolved = ResolveOptions(options);
  TeamOptions chosen = resolved.value_or(TeamOptions());
  const Transport asked = chosen.transport;
  SpreadSwitches(chosen, own_comm);
  absl::Status own = StartLog(world_rank);
  own.Update(resolved.status());
  if (asked != Transport::kAuto && asked != chosen.transport) {
    own.Update(
        absl::InvalidArgumentError("some ranks ask for the rma transport, and some for served"));
  }
  own.Update(CheckContextStock());
  const auto state = std::make_shared<TeamState>(
      own_comm, Topology::Discover(own_comm, chosen.ranks_per_node), chosen);
  if (HasOutsiders(members)) state->MarkOpenEnded();
  own.Update(CheckNeeds(chosen, *state));
  absl::Status verdict = state->Agree("the creation of a team", Describe(chosen), own);
  if (!verdict.ok()) {
    state->Free();
    return verdict;
  }
  if (chosen.progress_thread && !state->one_node()) state->poller().StartThread();
  FreeRootTeamsAtFinalize();
  if (state->size() == SizeOf(MPI_COMM_WORLD) && !HasOutsiders(members))
    DeadlockDetector::Start(own_comm);
  std::erase_if(RootTeams(), [](const auto& team) { return team->comm() == MPI_COMM_NULL; });
  RootTeams().push_back(state);
  Team team = MakeTeam(state, std::nullopt);
  GARRAY_RETURN_IF_ERROR(FreeDestroyedTeams(team));
  return team;
}

void LeaveOtherTeams(const TeamState* kept) {
  const MpiLock lock;
  for (const auto& team : RootTeams()) {
    if (team.get() != kept) team->Leave();
  }
}

}  // namespace garray::internal

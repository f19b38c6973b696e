// The C API of teams and locks.
#include <mpi.h>

#include <cstdint>
#include <cstdlib>
#include <utility>

#include "absl/status/status.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/log.h"
#include "garray/base/status_macros.h"
#include "garray/c/internal/handles.h"
#include "garray/sync/lock_array.h"
#include "garray/team/internal/collective.h"
#include "garray/team/internal/root_team.h"
#include "garray/team/run.h"
#include "garray/team/team.h"
#include "garray/team/team_options.h"

namespace garray::internal::c {
namespace {

TeamOptions ToOptions(const garray_team_options* given) {
  if (given == nullptr) return {};
  return {
      .ranks_per_node = given->ranks_per_node,
      .threads = given->threads,
      .progress_thread = given->progress_thread,
      .buffer_bytes = given->buffer_bytes != 0 ? given->buffer_bytes : TeamOptions().buffer_bytes,
      .check = given->check,
      .stats = given->stats};
}

}  // namespace

extern "C" {

int garray_run(int argc, char** argv, garray_code (*body)(garray_team*, void*), void* context,
               const garray_team_options* options) {
  const auto run_body = [&](const Team& team) {
    if (body == nullptr) return absl::InvalidArgumentError("garray_run: body is NULL");
    garray_team handle = {team, /*lent=*/true};
    return ToStatus(body(&handle, context));
  };
  int exit_code = EXIT_FAILURE;
  const auto run = [&] {
    exit_code = Run(argc, argv, run_body, ToOptions(options));
    return absl::OkStatus();
  };
  if (Call(__func__, {{"argv", argv, argc}}, run) != GARRAY_OK)
    PrintFailure(garray_error_message());
  return exit_code;
}

garray_code garray_team_from_communicator(MPI_Comm comm, const garray_team_options* options,
                                          garray_team** team) {
  const absl::Status own = Check(__func__, {{"team", team}});
  return Call(__func__, {}, [&] {
    GARRAY_ASSIGN_OR_RETURN(Team made, MakeRootTeam(comm, ToOptions(options)));
    GARRAY_RETURN_IF_ERROR(made.Agree(own));
    *team = new garray_team{std::move(made)};
    return absl::OkStatus();
  });
}

garray_code garray_team_split(const garray_team* team, int color, int key, garray_team** part) {
  const char* const name = __func__;
  return Call(name, {{"team", team}}, [&] {
    GARRAY_RETURN_IF_ERROR(team->team.Agree(name, "", Check(name, {{"part", part}})));
    GARRAY_ASSIGN_OR_RETURN(Team made, team->team.Split(color, key));
    *part = new garray_team{std::move(made)};
    return absl::OkStatus();
  });
}

garray_code garray_team_close(const garray_team* team) {
  return Call(__func__, {{"team", team}}, [&] { return team->team.Close(); });
}

void garray_team_destroy(garray_team* team) {
  if (team != nullptr && !team->lent) delete team;
}

int garray_team_rank(const garray_team* team) { return team == nullptr ? -1 : team->team.rank(); }

int garray_team_size(const garray_team* team) { return team == nullptr ? -1 : team->team.size(); }

garray_code garray_team_flush_all(const garray_team* team) {
  return Call(__func__, {{"team", team}}, [&] {
    team->team.FlushAll();
    return absl::OkStatus();
  });
}

garray_code garray_team_progress(const garray_team* team) {
  return Call(__func__, {{"team", team}}, [&] {
    team->team.Progress();
    return absl::OkStatus();
  });
}

garray_code garray_team_sync(const garray_team* team) {
  return Call(__func__, {{"team", team}}, [&] { return team->team.Sync(); });
}

garray_code garray_team_agree(const garray_team* team, garray_code own) {
  return Call(__func__, {{"team", team}}, [&] { return team->team.Agree(ToStatus(own)); });
}

garray_code garray_team_broadcast(const garray_team* team, void* bytes, int64_t count, int root) {
  const char* const name = __func__;
  return Call(name, {{"team", team}}, [&] {
    GARRAY_RETURN_IF_ERROR(team->team.Agree(name, "", Check(name, {{"bytes", bytes, count}})));
    return Broadcast(StateOf(team->team), {kElementType<uint8_t>, bytes, count}, root);
  });
}

garray_code garray_team_all_reduce(const garray_team* team, garray_type type, void* values,
                                   int64_t count, garray_op op) {
  const char* const name = __func__;
  return Call(name, {{"team", team}}, [&] {
    const auto element = ToType(type, type == GARRAY_OPAQUE ? 1 : 0);
    absl::Status own = Check(name, {{"values", values, count}});
    own.Update(element.status());
    own.Update(ToOp(op).status());
    GARRAY_RETURN_IF_ERROR(team->team.Agree(name, "", own));
    const Elements elements = {*element, values, count};
    return Reduce(StateOf(team->team), Reduction::kToAll, elements, elements, *ToOp(op));
  });
}

garray_code garray_locks_create(const garray_team* team, int64_t size,
                                const garray_locks_options* options, garray_locks** locks) {
  const char* const function = __func__;
  return Call(function, {{"team", team}}, [&] {
    GARRAY_RETURN_IF_ERROR(team->team.Agree(function, "", Check(function, {{"locks", locks}})));
    const char* const name = options == nullptr ? nullptr : options->name;
    GARRAY_ASSIGN_OR_RETURN(auto made, LockArray::Create(team->team, size, {NameOrNone(name)}));
    *locks = new garray_locks{std::move(made)};
    return absl::OkStatus();
  });
}

garray_code garray_locks_free(garray_locks* locks) {
  return Call(__func__, {{"locks", locks}}, [&] { return locks->locks.Free(); });
}

void garray_locks_destroy(garray_locks* locks) { delete locks; }

garray_code garray_locks_lock(garray_locks* locks, int64_t index) {
  return Call(__func__, {{"locks", locks}}, [&] { return locks->locks.Lock(index); });
}

garray_code garray_locks_unlock(garray_locks* locks, int64_t index) {
  return Call(__func__, {{"locks", locks}}, [&] { return locks->locks.Unlock(index); });
}

garray_code garray_locks_lock_shared(garray_locks* locks, int64_t index) {
  return Call(__func__, {{"locks", locks}}, [&] { return locks->locks.LockShared(index); });
}

garray_code garray_locks_unlock_shared(garray_locks* locks, int64_t index) {
  return Call(__func__, {{"locks", locks}}, [&] { return locks->locks.UnlockShared(index); });
}

}  // extern "C"
}  // namespace garray::internal::c

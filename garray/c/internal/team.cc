// The C API of teams.
#include <mpi.h>

#include <cstdint>
#include <cstdlib>
#include <optional>
#include <span>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/base/element_type.h"
#include "garray/base/internal/log.h"
#include "garray/base/status_macros.h"
#include "garray/c/internal/calls.h"
#include "garray/c/internal/conversions.h"
#include "garray/c/internal/handles.h"
#include "garray/mpi_interop.h"
#include "garray/team/internal/collective.h"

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
      .stats = given->stats,
      .transport = static_cast<Transport>(given->transport)};
}

garray_code MakeFromCommunicator(const char* function, MPI_Comm comm,
                                 const garray_team_options* options, garray_team** team) {
  return Call(function, {}, [&] {
    GARRAY_ASSIGN_OR_RETURN(Team made, TeamFromCommunicator(comm, ToOptions(options)));
    GARRAY_RETURN_IF_ERROR(made.Agree(Check(function, {{"team", team}})));
    *team = new garray_team{std::move(made)};
    return absl::OkStatus();
  });
}

// MPI may convert a handle only while it runs. If it does not, making the team will say so.
MPI_Comm FromFortran(MPI_Fint comm) {
  const MpiLock lock;
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0 ? MPI_Comm_f2c(comm) : MPI_COMM_NULL;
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
  return MakeFromCommunicator(__func__, comm, options, team);
}

garray_code garray_team_from_fortran_communicator(MPI_Fint comm, const garray_team_options* options,
                                                  garray_team** team) {
  return MakeFromCommunicator(__func__, FromFortran(comm), options, team);
}

garray_code garray_team_split(const garray_team* team, int color, int key, garray_team** part) {
  return Collective(__func__, "team", team, {{"part", part}},
                    [&] { return SetHandle(team->body.Split(color, key), part); });
}

garray_code garray_team_split_if(const garray_team* team, bool joins, int color, int key,
                                 garray_team** part) {
  return Collective(__func__, "team", team, {{"part", part}}, [&] {
    GARRAY_ASSIGN_OR_RETURN(const std::optional<Team> made, team->body.SplitIf(joins, color, key));
    *part = made ? new garray_team{*made} : nullptr;
    return absl::OkStatus();
  });
}

garray_code garray_team_close(const garray_team* team) {
  return Call(__func__, {{"team", team}}, [&] { return team->body.Close(); });
}

void garray_team_destroy(garray_team* team) {
  if (team != nullptr && !team->lent) delete team;
}

int garray_team_rank(const garray_team* team) { return team == nullptr ? -1 : team->body.rank(); }

int garray_team_size(const garray_team* team) { return team == nullptr ? -1 : team->body.size(); }

garray_code garray_team_flush_all(const garray_team* team) {
  return Call(__func__, {{"team", team}}, [&] {
    team->body.FlushAll();
    return absl::OkStatus();
  });
}

garray_code garray_team_progress(const garray_team* team) {
  return Call(__func__, {{"team", team}}, [&] {
    team->body.Progress();
    return absl::OkStatus();
  });
}

garray_code garray_team_sync(const garray_team* team) {
  return Call(__func__, {{"team", team}}, [&] { return team->body.Sync(); });
}

garray_code garray_team_agree(const garray_team* team, garray_code own) {
  return Call(__func__, {{"team", team}}, [&] { return team->body.Agree(ToStatus(own)); });
}

garray_code garray_team_broadcast(const garray_team* team, void* bytes, int64_t count, int root) {
  return Collective(__func__, "team", team, {{"bytes", bytes, count}}, [&] {
    return team->body.Broadcast(std::span(static_cast<uint8_t*>(bytes), count), root);
  });
}

garray_code garray_team_all_reduce(const garray_team* team, garray_type type, void* values,
                                   int64_t count, garray_op op) {
  const absl::StatusOr<ElementType> element = ToType(type, type == GARRAY_OPAQUE ? 1 : 0);
  return Collective(
      __func__, "team", team, {{"values", values, count}},
      [&] {
        const Elements elements = {*element, values, count};
        return Reduce(StateOf(team->body), Reduction::kToAll, elements, elements, *ToOp(op));
      },
      element.ok() ? ToOp(op).status() : element.status());
}

}  // extern "C"
}  // namespace garray::internal::c

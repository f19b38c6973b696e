// The module's teams and locks.
#include <mpi.h>

#include <cstdint>
#include <memory>
#include <utility>

#include "absl/status/status.h"
#include "garray/base/internal/element.h"
#include "garray/base/status_macros.h"
#include "garray/c/internal/conversions.h"
#include "garray/fortran/internal/argument.h"
#include "garray/fortran/internal/calls.h"

namespace garray::internal::fortran {

using HeldLocks = Held<garray_locks>;

namespace {

absl::Status WithLock(const HeldLocks& locks, int index,
                      garray_code (*call)(garray_locks*, int64_t)) {
  GARRAY_ASSIGN_OR_RETURN(garray_locks* const handle, locks.Get("locks"));
  if (index >= 1 && index <= handle->body.size()) return Did(call(handle, index - 1));
  return absl::OutOfRangeError(absl::StrCat("lock ", index, " is outside 1:", handle->body.size()));
}

// RunTogether, for a collective that replaces `values`, unless `check` has found fault with them.
void RunInPlace(const char* function, int* stat, const HeldTeam& team, const char* operation,
                const Argument& values, const absl::Status& check,
                absl::FunctionRef<garray_code(void*)> call) {
  std::unique_ptr<DenseElements> dense;
  const auto read = [&] {
    if (check.ok()) dense = std::make_unique<DenseElements>(values);
    return check;
  };
  RunTogether(function, stat, team, operation, read, [&] {
    GARRAY_RETURN_IF_ERROR(Did(call(dense->data())));
    dense->WriteBack();
    return absl::OkStatus();
  });
}

}  // namespace

extern "C" {

int garray_fortran_rank(const HeldTeam* team) { return garray_team_rank(team->handle); }

int garray_fortran_size(const HeldTeam* team) { return garray_team_size(team->handle); }

// The communicator of mpi_f08 is a type that holds that of mpi, and nothing else.
void garray_fortran_team_create(const Descriptor* comm, HeldTeam* team, const int* transport,
                                int* stat) {
  *team = {};
  Run(__func__, stat, [&] {
    const Argument given("comm", comm);
    if (given.size() != 1 || given.type().size != sizeof(MPI_Fint) ||
        given.type() == kElementType<float>)
      return given.Mistake("is no communicator");
    const garray_team_options options = {.transport = Or<int>(transport, GARRAY_TRANSPORT_AUTO)};
    return Did(garray_team_from_fortran_communicator(LoadBytes<MPI_Fint>(given.data()), &options,
                                                     &team->handle));
  });
}

void garray_fortran_team_split(const HeldTeam* team, const int* color, HeldTeam* part,
                               const int* key, const Descriptor* joins, int* stat) {
  *part = {};
  bool joined = true;
  RunTogether(
      __func__, stat, *team, "garray_team_split_if",
      [&] { return Take(Argument("joins", joins).Flag(true), joined); },
      [&] {
        return Did(garray_team_split_if(team->handle, joined, *color, Or(key, 0), &part->handle));
      });
}

void garray_fortran_team_close(const HeldTeam* team, int* stat) {
  RunTogether(__func__, stat, *team, "", Nothing,
              [&] { return Did(garray_team_close(team->handle)); });
}

void garray_fortran_destroy_team(HeldTeam* team) {
  garray_team_destroy(std::exchange(team->handle, nullptr));
}

void garray_fortran_sync(const HeldTeam* team, int* stat) {
  RunTogether(__func__, stat, *team, "", Nothing,
              [&] { return Did(garray_team_sync(team->handle)); });
}

void garray_fortran_flush(const HeldTeam* team, int* stat) {
  Run(__func__, stat, [&] {
    GARRAY_ASSIGN_OR_RETURN(const garray_team* handle, team->Get("team"));
    return Did(garray_team_flush_all(handle));
  });
}

void garray_fortran_broadcast(const HeldTeam* team, const Descriptor* values, const int* root,
                              int* stat) {
  const Argument given("values", values);
  RunInPlace(__func__, stat, *team, "garray_team_broadcast", given, given.CheckSizeKnown(),
             [&](void* data) {
               return garray_team_broadcast(team->handle, data, given.size() * given.type().size,
                                            *root);
             });
}

void garray_fortran_all_reduce(const HeldTeam* team, const Descriptor* values, const int* op,
                               int* stat) {
  const Argument given("values", values);
  RunInPlace(__func__, stat, *team, "garray_team_all_reduce", given,
             given.type().is_number() ? given.CheckSizeKnown() : given.Mistake("is not a number"),
             [&](void* data) {
               return garray_team_all_reduce(team->handle, c::FromType(given.type()), data,
                                             given.size(), Or<int>(op, GARRAY_SUM));
             });
}

void garray_fortran_locks_create(const HeldTeam* team, const int* count, HeldLocks* locks,
                                 int* stat) {
  *locks = {};
  RunTogether(__func__, stat, *team, "", Nothing, [&] {
    return Did(garray_locks_create(team->handle, *count, nullptr, &locks->handle));
  });
}

void garray_fortran_lock(const HeldLocks* locks, const int* index, int* stat) {
  Run(__func__, stat, [&] { return WithLock(*locks, *index, garray_locks_lock); });
}

void garray_fortran_unlock(const HeldLocks* locks, const int* index, int* stat) {
  Run(__func__, stat, [&] { return WithLock(*locks, *index, garray_locks_unlock); });
}

void garray_fortran_destroy_locks(HeldLocks* locks) {
  garray_locks_destroy(std::exchange(locks->handle, nullptr));
}

}  // extern "C"
}  // namespace garray::internal::fortran

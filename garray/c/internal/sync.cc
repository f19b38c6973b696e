// The C API of locks, the task counter, signals and syncs among neighbours.
#include <mpi.h>

#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/c/internal/calls.h"
#include "garray/c/internal/conversions.h"
#include "garray/c/internal/handles.h"
#include "garray/team/internal/team_state.h"

namespace garray::internal::c {

extern "C" {

garray_code garray_locks_create(const garray_team* team, int64_t size,
                                const garray_locks_options* options, garray_locks** locks) {
  return Collective(__func__, "team", team, {{"locks", locks}}, [&] {
    return SetHandle(LockArray::Create(team->body, size, {NameOrNone(OrZeros(options).name)}),
                     locks);
  });
}

garray_code garray_locks_free(garray_locks* locks) {
  return Call(__func__, {{"locks", locks}}, [&] { return locks->body.Free(); });
}

void garray_locks_destroy(garray_locks* locks) { delete locks; }

garray_code garray_locks_lock(garray_locks* locks, int64_t index) {
  return Call(__func__, {{"locks", locks}}, [&] { return locks->body.Lock(index); });
}

garray_code garray_locks_unlock(garray_locks* locks, int64_t index) {
  return Call(__func__, {{"locks", locks}}, [&] { return locks->body.Unlock(index); });
}

garray_code garray_locks_lock_shared(garray_locks* locks, int64_t index) {
  return Call(__func__, {{"locks", locks}}, [&] { return locks->body.LockShared(index); });
}

garray_code garray_locks_unlock_shared(garray_locks* locks, int64_t index) {
  return Call(__func__, {{"locks", locks}}, [&] { return locks->body.UnlockShared(index); });
}

garray_code garray_task_counter_create(const garray_team* team, int64_t size,
                                       const garray_task_counter_options* options,
                                       garray_task_counter** counter) {
  return Collective(__func__, "team", team, {{"counter", counter}}, [&] {
    const auto [chunk, guided] = OrZeros(options);
    return SetHandle(TaskCounter::Create(team->body, size, {chunk == 0 ? 1 : chunk, guided}),
                     counter);
  });
}

garray_code garray_task_counter_reset(garray_task_counter* counter, int64_t size) {
  return Call(__func__, {{"counter", counter}}, [&] { return counter->body.Reset(size); });
}

void garray_task_counter_destroy(garray_task_counter* counter) { delete counter; }

garray_code garray_task_counter_next(garray_task_counter* counter, int64_t* first, int64_t* end) {
  return Call(__func__, {{"counter", counter}, {"first", first}, {"end", end}}, [&] {
    if (StateOf(counter->body.team()).comm() == MPI_COMM_NULL) {
      return absl::FailedPreconditionError("task counter: used after its team was closed");
    }
    const Box<1> chunk = counter->body.Next();
    *first = chunk.lo();
    *end = chunk.hi();
    return absl::OkStatus();
  });
}

garray_code garray_put_with_signal(garray_array* array, const garray_box* box, const void* values,
                                   int64_t count, const int64_t* strides, garray_array* signals,
                                   const int64_t* index, const void* signal, garray_op op) {
  const Caller caller = TakeCaller();
  return Call(__func__,
              {{"array", array},
               {"box", box},
               {"values", values, count},
               {"signals", signals},
               {"index", index},
               {"signal", signal}},
              [&] {
                GARRAY_ASSIGN_OR_RETURN(const Op how, ToOp(op));
                return PutWithSignal(array->body, ToBox(array, box),
                                     ToValues(array, values, count, strides), signals->body,
                                     ToIndex(index, signals->body.dims()),
                                     ToValue(signals->body.type(), signal), how, caller);
              });
}

garray_code garray_wait_until(const garray_array* signals, const int64_t* index, const void* value,
                              void* seen) {
  const Caller caller = TakeCaller();
  return Call(__func__, {{"signals", signals}, {"index", index}, {"value", value}}, [&] {
    return SetBytes(WaitUntil(signals->body, ToIndex(index, signals->body.dims()),
                              ToValue(signals->body.type(), value), caller),
                    seen);
  });
}

garray_code garray_neighbor_sync_create(const garray_team* team, const int* neighbors,
                                        int64_t count, garray_neighbor_sync** sync) {
  return Collective(__func__, "team", team, {{"neighbors", neighbors, count}, {"sync", sync}}, [&] {
    return SetHandle(NeighborSync::Create(team->body, std::span(neighbors, count)), sync);
  });
}

void garray_neighbor_sync_destroy(garray_neighbor_sync* sync) { delete sync; }

garray_code garray_neighbor_sync_start(garray_neighbor_sync* sync) {
  return Call(__func__, {{"sync", sync}}, [&] { return sync->body.Start(); });
}

garray_code garray_neighbor_sync_wait(garray_neighbor_sync* sync) {
  return Call(__func__, {{"sync", sync}}, [&] { return sync->body.Wait(); });
}

garray_code garray_neighbor_sync_sync(garray_neighbor_sync* sync) {
  return Call(__func__, {{"sync", sync}}, [&] { return sync->body.Sync(); });
}

}  // extern "C"
}  // namespace garray::internal::c

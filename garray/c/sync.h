// The C API of locks, the task counter, signals and syncs among neighbours.
#ifndef GARRAY_C_SYNC_H_
#define GARRAY_C_SYNC_H_

#include <stdbool.h>
#include <stdint.h>

#include "garray/c/array.h"
#include "garray/c/base.h"
#include "garray/c/team.h"

#ifdef __cplusplus
extern "C" {
#endif
// NOLINTBEGIN(readability-identifier-naming)

// ---- Locks. ----

typedef struct garray_locks garray_locks;

typedef struct garray_locks_options {
  const char* name;
} garray_locks_options;

// Collective.
garray_code garray_locks_create(const garray_team* team, int64_t size,
                                const garray_locks_options* options, garray_locks** locks);
garray_code garray_locks_free(garray_locks* locks);
// Not collective.
void garray_locks_destroy(garray_locks* locks);

garray_code garray_locks_lock(garray_locks* locks, int64_t index);
garray_code garray_locks_unlock(garray_locks* locks, int64_t index);
garray_code garray_locks_lock_shared(garray_locks* locks, int64_t index);
garray_code garray_locks_unlock_shared(garray_locks* locks, int64_t index);

// ---- A counter that hands out the tasks 0 to size - 1, each once. ----

typedef struct garray_task_counter garray_task_counter;

typedef struct garray_task_counter_options {
  int64_t chunk;  // How many tasks a rank claims at a time; by default 1.
  bool guided;    // Start with large chunks, and shrink them to `chunk` as tasks run out.
} garray_task_counter_options;

// Collective.
garray_code garray_task_counter_create(const garray_team* team, int64_t size,
                                       const garray_task_counter_options* options,
                                       garray_task_counter** counter);
garray_code garray_task_counter_reset(garray_task_counter* counter, int64_t size);
// Not collective.
void garray_task_counter_destroy(garray_task_counter* counter);

// Claims the tasks from `first` up to but not including `end`. The two are equal once none is left.
garray_code garray_task_counter_next(garray_task_counter* counter, int64_t* first, int64_t* end);

// ---- Signals. ----

// As garray_array_put. Once the values are done at their owners, it combines `signal` into the
// element of `signals` at `index`, atomically. A rank that sees the signal sees the values.
garray_code garray_put_with_signal(garray_array* array, const garray_box* box, const void* values,
                                   int64_t count, const int64_t* strides, garray_array* signals,
                                   const int64_t* index, const void* signal, garray_op op);

// Waits until the element is at least `value`, and stores it in `seen` unless that is NULL.
garray_code garray_wait_until(const garray_array* signals, const int64_t* index, const void* value,
                              void* seen);

// ---- A sync in which a rank waits only for the ranks that it chose, and for those that chose it.
// ----

typedef struct garray_neighbor_sync garray_neighbor_sync;

// Collective.
garray_code garray_neighbor_sync_create(const garray_team* team, const int* neighbors,
                                        int64_t count, garray_neighbor_sync** sync);
// Not collective.
void garray_neighbor_sync_destroy(garray_neighbor_sync* sync);

// Neighbours make the same number of these. A sync is a start and a wait.
garray_code garray_neighbor_sync_start(garray_neighbor_sync* sync);
garray_code garray_neighbor_sync_wait(garray_neighbor_sync* sync);
garray_code garray_neighbor_sync_sync(garray_neighbor_sync* sync);

// Not for programs: these tell checked mode the line of each access.
#ifndef GARRAY_INTERNAL_DEFINING_C_API
#define garray_put_with_signal(...) GARRAY_INTERNAL_AT(garray_put_with_signal(__VA_ARGS__))
#define garray_wait_until(...) GARRAY_INTERNAL_AT(garray_wait_until(__VA_ARGS__))
#endif

// NOLINTEND(readability-identifier-naming)
#ifdef __cplusplus
}  // extern "C"
#endif

#endif  // GARRAY_C_SYNC_H_

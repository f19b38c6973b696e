// What the C API's handles hold.
#ifndef GARRAY_C_INTERNAL_HANDLES_H_
#define GARRAY_C_INTERNAL_HANDLES_H_

#define GARRAY_INTERNAL_DEFINING_C_API

#include "garray/c/garray.h"
#include "garray/garray.h"

// NOLINTBEGIN(readability-identifier-naming)
struct garray_team {
  garray::Team body;
  bool lent = false;  // By garray_run.
};
struct garray_array {
  garray::AnyArray body;
};
struct garray_halo {
  garray::Halo body;
};
struct garray_request {
  garray::Request body;
};
struct garray_index_plan {
  garray::AnyIndexPlan body;
};
struct garray_update_buffer {
  garray::AnyUpdateBuffer body;
};
struct garray_locks {
  garray::LockArray body;
};
struct garray_task_counter {
  garray::TaskCounter body;
};
struct garray_neighbor_sync {
  garray::NeighborSync body;
};
struct garray_map {
  garray::AnyHashMap body;
};
struct garray_queue {
  garray::AnyQueue body;
};
// NOLINTEND(readability-identifier-naming)

#endif  // GARRAY_C_INTERNAL_HANDLES_H_

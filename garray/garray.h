// The core of garray. Graphs, checkpoints and garray/mpi_interop.h are included on their own.
#ifndef GARRAY_GARRAY_H_
#define GARRAY_GARRAY_H_

// IWYU pragma: begin_exports
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/algorithms/any_algorithms.h"
#include "garray/algorithms/copy.h"
#include "garray/algorithms/elementwise.h"
#include "garray/algorithms/reduce.h"
#include "garray/algorithms/scan.h"
#include "garray/algorithms/sort.h"
#include "garray/array/any_array.h"
#include "garray/array/any_index_plan.h"
#include "garray/array/any_update_buffer.h"
#include "garray/array/array.h"
#include "garray/array/index_plan.h"
#include "garray/array/update_buffer.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/containers/any_hash_map.h"
#include "garray/containers/any_queue.h"
#include "garray/containers/hash_map.h"
#include "garray/containers/queue.h"
#include "garray/exchange/exchange.h"
#include "garray/exchange/neighbor_exchange.h"
#include "garray/halo/halo.h"
#include "garray/layout/box.h"
#include "garray/layout/distribution.h"
#include "garray/sync/any_wait.h"
#include "garray/sync/lock_array.h"
#include "garray/sync/neighbor_sync.h"
#include "garray/sync/task_counter.h"
#include "garray/sync/wait.h"
#include "garray/team/mpi_lock.h"
#include "garray/team/run.h"
#include "garray/team/team.h"
#include "spdlog/spdlog.h"
// IWYU pragma: end_exports

#endif  // GARRAY_GARRAY_H_

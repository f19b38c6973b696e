// The C API of queues.
#include <cstdint>

#include "absl/status/statusor.h"
#include "garray/base/element_type.h"
#include "garray/c/internal/calls.h"
#include "garray/c/internal/conversions.h"
#include "garray/c/internal/handles.h"

namespace garray::internal::c {

extern "C" {

garray_code garray_queue_create(const garray_team* team, garray_type type,
                                int64_t capacity_per_rank, const garray_queue_options* options,
                                garray_queue** queue) {
  const absl::StatusOr<ElementType> element = ToType(type, OrZeros(options).element_bytes);
  return Collective(
      __func__, "team", team, {{"queue", queue}},
      [&] {
        return SetHandle(AnyQueue::Create(team->body, *element, capacity_per_rank,
                                          {NameOrNone(OrZeros(options).name)}),
                         queue);
      },
      element.status());
}

garray_code garray_queue_free(garray_queue* queue) {
  return Call(__func__, {{"queue", queue}}, [&] { return queue->body.Free(); });
}

void garray_queue_destroy(garray_queue* queue) { delete queue; }

garray_code garray_queue_push(garray_queue* queue, int rank, const void* values, int64_t count,
                              int64_t* moved) {
  return Call(__func__, {{"queue", queue}, {"values", values, count}, {"moved", moved}}, [&] {
    return SetResult(queue->body.Push(rank, {queue->body.type(), values, count}), moved);
  });
}

garray_code garray_queue_pop(garray_queue* queue, int rank, void* results, int64_t count,
                             int64_t* moved) {
  return Call(__func__, {{"queue", queue}, {"results", results, count}, {"moved", moved}}, [&] {
    return SetResult(queue->body.Pop(rank, {queue->body.type(), results, count}), moved);
  });
}

garray_code garray_queue_local_size(const garray_queue* queue, int rank, int64_t* size) {
  return Call(__func__, {{"queue", queue}, {"size", size}},
              [&] { return SetResult(queue->body.LocalSize(rank), size); });
}

}  // extern "C"
}  // namespace garray::internal::c

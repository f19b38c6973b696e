// The C API of access to an array's elements.
#ifndef GARRAY_C_TRANSFERS_H_
#define GARRAY_C_TRANSFERS_H_

#include <stdbool.h>
#include <stdint.h>

#include "garray/c/array.h"
#include "garray/c/base.h"

#ifdef __cplusplus
extern "C" {
#endif
// NOLINTBEGIN(readability-identifier-naming)

// One element. The first two are not atomic. `before` gets the element from before.
garray_code garray_array_get_element(const garray_array* array, const int64_t* index, void* result);
garray_code garray_array_put_element(garray_array* array, const int64_t* index, const void* value);
garray_code garray_array_load_element(const garray_array* array, const int64_t* index,
                                      void* result);
garray_code garray_array_accumulate_element(garray_array* array, const int64_t* index,
                                            const void* value, garray_op op);
garray_code garray_array_fetch_op_element(garray_array* array, const int64_t* index,
                                          const void* value, void* before, garray_op op);
garray_code garray_array_compare_exchange_element(garray_array* array, const int64_t* index,
                                                  const void* expected, const void* desired,
                                                  void* before);

// A box, and a buffer of `count` elements. `strides` count elements, one for each dimension, or are
// NULL for a buffer with no gaps, which those of fetch_op are. Along an extent of 1 any stride will
// do.
garray_code garray_array_get(const garray_array* array, const garray_box* box, void* results,
                             int64_t count, const int64_t* strides);
garray_code garray_array_put(garray_array* array, const garray_box* box, const void* values,
                             int64_t count, const int64_t* strides);
garray_code garray_array_load(const garray_array* array, const garray_box* box, void* results,
                              int64_t count, const int64_t* strides);
garray_code garray_array_accumulate(garray_array* array, const garray_box* box, const void* values,
                                    int64_t count, const int64_t* strides, garray_op op);
garray_code garray_array_fetch_op(garray_array* array, const garray_box* box, const void* values,
                                  void* results, int64_t count, garray_op op);

// Adds `scale`, which is one element, times the values.
garray_code garray_array_accumulate_scaled(garray_array* array, const garray_box* box,
                                           const void* values, int64_t count,
                                           const int64_t* strides, const void* scale);

// The box may leave the array along its periodic dimensions, and wraps round.
garray_code garray_array_get_periodic(const garray_array* array, const garray_box* box,
                                      void* results, int64_t count, const int64_t* strides);
garray_code garray_array_put_periodic(garray_array* array, const garray_box* box,
                                      const void* values, int64_t count, const int64_t* strides);
garray_code garray_array_accumulate_periodic(garray_array* array, const garray_box* box,
                                             const void* values, int64_t count,
                                             const int64_t* strides, garray_op op);

// Done after a flush. The buffer stays borrowed until a flush of either kind.
garray_code garray_array_get_async(const garray_array* array, const garray_box* box, void* results,
                                   int64_t count, const int64_t* strides);
garray_code garray_array_put_async(garray_array* array, const garray_box* box, const void* values,
                                   int64_t count, const int64_t* strides);
garray_code garray_array_accumulate_async(garray_array* array, const garray_box* box,
                                          const void* values, int64_t count, const int64_t* strides,
                                          garray_op op);
garray_code garray_array_accumulate_scaled_async(garray_array* array, const garray_box* box,
                                                 const void* values, int64_t count,
                                                 const int64_t* strides, const void* scale);
// These copy `value`, and borrow nothing.
garray_code garray_array_put_element_async(garray_array* array, const int64_t* index,
                                           const void* value);
garray_code garray_array_accumulate_element_async(garray_array* array, const int64_t* index,
                                                  const void* value, garray_op op);

// A request tracks any number of async transfers, until they are done with their buffers. It can
// then be used again. Destroying it waits.
typedef struct garray_request garray_request;

garray_code garray_request_create(garray_request** request);
void garray_request_destroy(garray_request* request);
garray_code garray_request_wait(garray_request* request);
garray_code garray_request_test(garray_request* request, bool* done);

// The async transfers, tracked by `request`.
garray_code garray_array_get_with_request(const garray_array* array, const garray_box* box,
                                          void* results, int64_t count, const int64_t* strides,
                                          garray_request* request);
garray_code garray_array_put_with_request(garray_array* array, const garray_box* box,
                                          const void* values, int64_t count, const int64_t* strides,
                                          garray_request* request);
garray_code garray_array_accumulate_with_request(garray_array* array, const garray_box* box,
                                                 const void* values, int64_t count,
                                                 const int64_t* strides, garray_op op,
                                                 garray_request* request);
garray_code garray_array_accumulate_scaled_with_request(garray_array* array, const garray_box* box,
                                                        const void* values, int64_t count,
                                                        const int64_t* strides, const void* scale,
                                                        garray_request* request);

garray_code garray_array_flush(const garray_array* array, int rank);
garray_code garray_array_flush_all(const garray_array* array);
garray_code garray_array_flush_local(const garray_array* array, int rank);
garray_code garray_array_flush_local_all(const garray_array* array);

// A list of `count` indices, end to end, with an element for each.
garray_code garray_array_gather(const garray_array* array, const int64_t* indices, void* results,
                                int64_t count);
garray_code garray_array_scatter(garray_array* array, const int64_t* indices, const void* values,
                                 int64_t count);
garray_code garray_array_scatter_accumulate(garray_array* array, const int64_t* indices,
                                            const void* values, int64_t count, garray_op op);
garray_code garray_array_scatter_fetch_op(garray_array* array, const int64_t* indices,
                                          const void* values, void* results, int64_t count,
                                          garray_op op);
// Collective, and much faster on the rma transport. GARRAY_REPLACE scatters.
garray_code garray_array_collective_gather(const garray_array* array, const int64_t* indices,
                                           void* results, int64_t count);
garray_code garray_array_collective_scatter_accumulate(garray_array* array, const int64_t* indices,
                                                       const void* values, int64_t count,
                                                       garray_op op);

// A list of whole rows, which are slices along the first dimension, with `count` elements in all.
garray_code garray_array_gather_rows(const garray_array* array, const int64_t* rows,
                                     int64_t row_count, void* results, int64_t count);
garray_code garray_array_scatter_rows(garray_array* array, const int64_t* rows, int64_t row_count,
                                      const void* values, int64_t count);
garray_code garray_array_scatter_accumulate_rows(garray_array* array, const int64_t* rows,
                                                 int64_t row_count, const void* values,
                                                 int64_t count, garray_op op);
garray_code garray_array_collective_gather_rows(const garray_array* array, const int64_t* rows,
                                                int64_t row_count, void* results, int64_t count);
garray_code garray_array_collective_scatter_accumulate_rows(garray_array* array,
                                                            const int64_t* rows, int64_t row_count,
                                                            const void* values, int64_t count,
                                                            garray_op op);

// The lists, done after a flush. Only the results stay borrowed. `request` may be NULL.
garray_code garray_array_gather_async(const garray_array* array, const int64_t* indices,
                                      void* results, int64_t count, garray_request* request);
garray_code garray_array_scatter_async(garray_array* array, const int64_t* indices,
                                       const void* values, int64_t count, garray_request* request);
garray_code garray_array_scatter_accumulate_async(garray_array* array, const int64_t* indices,
                                                  const void* values, int64_t count, garray_op op,
                                                  garray_request* request);
garray_code garray_array_gather_rows_async(const garray_array* array, const int64_t* rows,
                                           int64_t row_count, void* results, int64_t count,
                                           garray_request* request);
garray_code garray_array_scatter_rows_async(garray_array* array, const int64_t* rows,
                                            int64_t row_count, const void* values, int64_t count,
                                            garray_request* request);
garray_code garray_array_scatter_accumulate_rows_async(garray_array* array, const int64_t* rows,
                                                       int64_t row_count, const void* values,
                                                       int64_t count, garray_op op,
                                                       garray_request* request);

// ---- A list of indices that is routed once, for collectives that use it again and again. ----

typedef struct garray_index_plan garray_index_plan;

// Collective. The last two take any array with the distribution of the first, and `count` is as
// there.
garray_code garray_index_plan_create(const garray_array* array, const int64_t* indices,
                                     int64_t count, garray_index_plan** plan);
garray_code garray_index_plan_collective_gather(const garray_index_plan* plan,
                                                const garray_array* array, void* results,
                                                int64_t count);
garray_code garray_index_plan_collective_scatter_accumulate(const garray_index_plan* plan,
                                                            garray_array* array, const void* values,
                                                            int64_t count, garray_op op);
// Not collective.
void garray_index_plan_destroy(garray_index_plan* plan);

// ---- Updates that are taken one at a time, and applied in batches. ----

typedef struct garray_update_buffer garray_update_buffer;

garray_code garray_update_buffer_create(garray_array* array, garray_op op,
                                        garray_update_buffer** buffer);
garray_code garray_update_buffer_push(garray_update_buffer* buffer, const int64_t* index,
                                      const void* value);
garray_code garray_update_buffer_flush(garray_update_buffer* buffer);
// It flushes, and if that fails it ends the job: to see the error, flush first.
void garray_update_buffer_destroy(garray_update_buffer* buffer);

// Not for programs: these tell checked mode the line of each access.
#ifndef GARRAY_INTERNAL_DEFINING_C_API
#define garray_array_get_element(...) GARRAY_INTERNAL_AT(garray_array_get_element(__VA_ARGS__))
#define garray_array_put_element(...) GARRAY_INTERNAL_AT(garray_array_put_element(__VA_ARGS__))
#define garray_array_load_element(...) GARRAY_INTERNAL_AT(garray_array_load_element(__VA_ARGS__))
#define garray_array_accumulate_element(...) \
  GARRAY_INTERNAL_AT(garray_array_accumulate_element(__VA_ARGS__))
#define garray_array_fetch_op_element(...) \
  GARRAY_INTERNAL_AT(garray_array_fetch_op_element(__VA_ARGS__))
#define garray_array_compare_exchange_element(...) \
  GARRAY_INTERNAL_AT(garray_array_compare_exchange_element(__VA_ARGS__))
#define garray_array_get(...) GARRAY_INTERNAL_AT(garray_array_get(__VA_ARGS__))
#define garray_array_put(...) GARRAY_INTERNAL_AT(garray_array_put(__VA_ARGS__))
#define garray_array_load(...) GARRAY_INTERNAL_AT(garray_array_load(__VA_ARGS__))
#define garray_array_accumulate(...) GARRAY_INTERNAL_AT(garray_array_accumulate(__VA_ARGS__))
#define garray_array_fetch_op(...) GARRAY_INTERNAL_AT(garray_array_fetch_op(__VA_ARGS__))
#define garray_array_accumulate_scaled(...) \
  GARRAY_INTERNAL_AT(garray_array_accumulate_scaled(__VA_ARGS__))
#define garray_array_get_periodic(...) GARRAY_INTERNAL_AT(garray_array_get_periodic(__VA_ARGS__))
#define garray_array_put_periodic(...) GARRAY_INTERNAL_AT(garray_array_put_periodic(__VA_ARGS__))
#define garray_array_accumulate_periodic(...) \
  GARRAY_INTERNAL_AT(garray_array_accumulate_periodic(__VA_ARGS__))
#define garray_array_get_async(...) GARRAY_INTERNAL_AT(garray_array_get_async(__VA_ARGS__))
#define garray_array_put_async(...) GARRAY_INTERNAL_AT(garray_array_put_async(__VA_ARGS__))
#define garray_array_accumulate_async(...) \
  GARRAY_INTERNAL_AT(garray_array_accumulate_async(__VA_ARGS__))
#define garray_array_accumulate_scaled_async(...) \
  GARRAY_INTERNAL_AT(garray_array_accumulate_scaled_async(__VA_ARGS__))
#define garray_array_put_element_async(...) \
  GARRAY_INTERNAL_AT(garray_array_put_element_async(__VA_ARGS__))
#define garray_array_accumulate_element_async(...) \
  GARRAY_INTERNAL_AT(garray_array_accumulate_element_async(__VA_ARGS__))
#define garray_array_get_with_request(...) \
  GARRAY_INTERNAL_AT(garray_array_get_with_request(__VA_ARGS__))
#define garray_array_put_with_request(...) \
  GARRAY_INTERNAL_AT(garray_array_put_with_request(__VA_ARGS__))
#define garray_array_accumulate_with_request(...) \
  GARRAY_INTERNAL_AT(garray_array_accumulate_with_request(__VA_ARGS__))
#define garray_array_accumulate_scaled_with_request(...) \
  GARRAY_INTERNAL_AT(garray_array_accumulate_scaled_with_request(__VA_ARGS__))
#define garray_array_gather(...) GARRAY_INTERNAL_AT(garray_array_gather(__VA_ARGS__))
#define garray_array_scatter(...) GARRAY_INTERNAL_AT(garray_array_scatter(__VA_ARGS__))
#define garray_array_scatter_accumulate(...) \
  GARRAY_INTERNAL_AT(garray_array_scatter_accumulate(__VA_ARGS__))
#define garray_array_scatter_fetch_op(...) \
  GARRAY_INTERNAL_AT(garray_array_scatter_fetch_op(__VA_ARGS__))
#define garray_array_gather_rows(...) GARRAY_INTERNAL_AT(garray_array_gather_rows(__VA_ARGS__))
#define garray_array_scatter_rows(...) GARRAY_INTERNAL_AT(garray_array_scatter_rows(__VA_ARGS__))
#define garray_array_scatter_accumulate_rows(...) \
  GARRAY_INTERNAL_AT(garray_array_scatter_accumulate_rows(__VA_ARGS__))
#define garray_array_gather_async(...) GARRAY_INTERNAL_AT(garray_array_gather_async(__VA_ARGS__))
#define garray_array_scatter_async(...) GARRAY_INTERNAL_AT(garray_array_scatter_async(__VA_ARGS__))
#define garray_array_scatter_accumulate_async(...) \
  GARRAY_INTERNAL_AT(garray_array_scatter_accumulate_async(__VA_ARGS__))
#define garray_array_gather_rows_async(...) \
  GARRAY_INTERNAL_AT(garray_array_gather_rows_async(__VA_ARGS__))
#define garray_array_scatter_rows_async(...) \
  GARRAY_INTERNAL_AT(garray_array_scatter_rows_async(__VA_ARGS__))
#define garray_array_scatter_accumulate_rows_async(...) \
  GARRAY_INTERNAL_AT(garray_array_scatter_accumulate_rows_async(__VA_ARGS__))
#define garray_update_buffer_create(...) \
  GARRAY_INTERNAL_AT(garray_update_buffer_create(__VA_ARGS__))
#endif

// NOLINTEND(readability-identifier-naming)
#ifdef __cplusplus
}  // extern "C"
#endif

#endif  // GARRAY_C_TRANSFERS_H_

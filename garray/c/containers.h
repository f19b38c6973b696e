// The C API of hash maps and queues.
#ifndef GARRAY_C_CONTAINERS_H_
#define GARRAY_C_CONTAINERS_H_

#include <stdbool.h>
#include <stdint.h>

#include "garray/c/base.h"
#include "garray/c/team.h"

#ifdef __cplusplus
extern "C" {
#endif
// NOLINTBEGIN(readability-identifier-naming)

// ---- A hash map. Its keys and its values are byte strings, or of any one type. ----

typedef struct garray_map garray_map;

// A key or a value. Unless that is a string, its size is that of its type.
typedef struct garray_bytes {
  const void* data;
  int64_t size;
} garray_bytes;

// The bytes of a variable.
#define GARRAY_BYTES_OF(variable) ((garray_bytes){&(variable), sizeof(variable)})

typedef struct garray_map_options {
  const char* name;
  int64_t capacity;
  int64_t string_bytes;
  garray_type key_type;  // By default GARRAY_STRING, as is the next.
  garray_type value_type;
  int64_t key_bytes;  // For GARRAY_OPAQUE, as is the next.
  int64_t value_bytes;
} garray_map_options;

// Collective.
garray_code garray_map_create(const garray_team* team, const garray_map_options* options,
                              garray_map** map);
garray_code garray_map_free(garray_map* map);
// Not collective.
void garray_map_destroy(garray_map* map);

// They return 0 for NULL.
garray_type garray_map_key_type(const garray_map* map);
garray_type garray_map_value_type(const garray_map* map);

// Sets `size` to the length of the key's value, or to -1 if it is absent, and copies as much of it
// as fits `capacity`.
garray_code garray_map_find(const garray_map* map, garray_bytes key, void* value, int64_t capacity,
                            int64_t* size);

// The flag, which may be NULL, tells whether the key is new, or was there.
garray_code garray_map_insert(garray_map* map, garray_bytes key, garray_bytes value, bool* is_new);
garray_code garray_map_insert_or_assign(garray_map* map, garray_bytes key, garray_bytes value,
                                        bool* is_new);
garray_code garray_map_erase(garray_map* map, garray_bytes key, bool* erased);
// Stores `desired` if the key's value is `expected`. Either way it gives the value from before, as
// garray_map_find does.
garray_code garray_map_compare_exchange(garray_map* map, garray_bytes key, garray_bytes expected,
                                        garray_bytes desired, void* before, int64_t capacity,
                                        int64_t* size);

// For values that are numbers: combines `value` into the key's, or inserts it. The second also
// gives the value from before, or 0, and unless `found` is NULL whether there was one.
garray_code garray_map_accumulate(garray_map* map, garray_bytes key, const void* value,
                                  garray_op op);
garray_code garray_map_fetch_op(garray_map* map, garray_bytes key, const void* value, void* before,
                                bool* found, garray_op op);

// Visits this rank's entries. From a sync until it returns, no rank writes to the map.
garray_code garray_map_for_each_local(const garray_map* map,
                                      void (*visit)(garray_bytes key, garray_bytes value,
                                                    void* context),
                                      void* context);

// Collective. The first three are for maps of strings, and the inserts grow the map as needed. A
// `string_bytes` of 0 is as last given.
garray_code garray_map_collective_insert(garray_map* map, const garray_bytes* keys,
                                         const garray_bytes* values, int64_t count);
garray_code garray_map_collective_insert_or_assign(garray_map* map, const garray_bytes* keys,
                                                   const garray_bytes* values, int64_t count);
garray_code garray_map_collective_erase(garray_map* map, const garray_bytes* keys, int64_t count);
garray_code garray_map_collective_size(const garray_map* map, int64_t* size);
garray_code garray_map_reserve(garray_map* map, int64_t capacity, int64_t string_bytes);
garray_code garray_map_compact(garray_map* map);

// For maps of any types. A packed list is a plain C array of the keys' or the values' type, which
// for strings is garray_bytes. The finds are for values that are no strings, and leave that of a
// key which is not `found` as it was.
garray_code garray_map_find_packed(const garray_map* map, const void* keys, void* values,
                                   bool* found, int64_t count);
// Collective, and much faster across nodes.
garray_code garray_map_collective_find_packed(const garray_map* map, const void* keys, void* values,
                                              bool* found, int64_t count);
garray_code garray_map_collective_insert_packed(garray_map* map, const void* keys,
                                                const void* values, int64_t count);
garray_code garray_map_collective_insert_or_assign_packed(garray_map* map, const void* keys,
                                                          const void* values, int64_t count);
garray_code garray_map_collective_accumulate_packed(garray_map* map, const void* keys,
                                                    const void* values, int64_t count,
                                                    garray_op op);
garray_code garray_map_collective_erase_packed(garray_map* map, const void* keys, int64_t count);

// ---- A bounded queue on each rank. Any rank pushes to and pops from any of them. ----

typedef struct garray_queue garray_queue;

typedef struct garray_queue_options {
  const char* name;
  int64_t element_bytes;  // For GARRAY_OPAQUE.
} garray_queue_options;

// Collective.
garray_code garray_queue_create(const garray_team* team, garray_type type,
                                int64_t capacity_per_rank, const garray_queue_options* options,
                                garray_queue** queue);
garray_code garray_queue_free(garray_queue* queue);
// Not collective.
void garray_queue_destroy(garray_queue* queue);

// They move as many of `count` elements as they can without waiting, and set `moved` to that
// number.
garray_code garray_queue_push(garray_queue* queue, int rank, const void* values, int64_t count,
                              int64_t* moved);
garray_code garray_queue_pop(garray_queue* queue, int rank, void* results, int64_t count,
                             int64_t* moved);
garray_code garray_queue_local_size(const garray_queue* queue, int rank, int64_t* size);

// NOLINTEND(readability-identifier-naming)
#ifdef __cplusplus
}  // extern "C"
#endif

#endif  // GARRAY_C_CONTAINERS_H_

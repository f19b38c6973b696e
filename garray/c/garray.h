// garray for C11. garray_CLASS_METHOD does what that C++ call does; docs/c.md has the rules.
//
// Calls are one-sided unless they say that they are collective. All that can fail return a code,
// and set their outputs only with GARRAY_OK. A pointer may be NULL only where that is said, or if
// its count is 0. A bad argument is an error, on every rank of a collective, and no exception
// leaves. Two mistakes are beyond that: using a destroyed handle is undefined, and a rank that
// passes a NULL handle or communicator to a collective cannot reach the others, which wait.

#ifndef GARRAY_C_GARRAY_H_
#define GARRAY_C_GARRAY_H_

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(readability-identifier-naming)

// ---- Errors. ----

// The values of absl::StatusCode. Any other number that you pass in counts as GARRAY_UNKNOWN.
typedef int garray_code;
enum {
  GARRAY_OK = 0,
  GARRAY_UNKNOWN = 2,
  GARRAY_INVALID_ARGUMENT = 3,
  GARRAY_NOT_FOUND = 5,
  GARRAY_RESOURCE_EXHAUSTED = 8,
  GARRAY_FAILED_PRECONDITION = 9,
  GARRAY_ABORTED = 10,  // Checked mode found a mistake.
  GARRAY_OUT_OF_RANGE = 11,
  GARRAY_UNIMPLEMENTED = 12,
  GARRAY_INTERNAL = 13,
  GARRAY_UNAVAILABLE = 14,
  GARRAY_DATA_LOSS = 15,
};

// The message of this thread's last error, or "". It lasts until the next one.
const char* garray_error_message(void);
// Makes `message` that, and returns `code`: for errors of your own. Like every error, it first
// completes this rank's async operations, so that an early return frees no borrowed buffer.
garray_code garray_fail(garray_code code, const char* message);

// Returns the code of the expression from the calling function unless it is GARRAY_OK.
#define GARRAY_TRY(...)                                 \
  do {                                                  \
    const garray_code garray_tried = (__VA_ARGS__);     \
    if (garray_tried != GARRAY_OK) return garray_tried; \
  } while (0)

// ---- Types and operations. ----

// A garray_type or a garray_op is an int, so that a wrong one can be refused.
typedef int garray_type;
enum {
  GARRAY_INT8 = 1,
  GARRAY_INT16,
  GARRAY_INT32,
  GARRAY_INT64,
  GARRAY_UINT8,
  GARRAY_UINT16,
  GARRAY_UINT32,
  GARRAY_UINT64,
  GARRAY_FLOAT,
  GARRAY_DOUBLE,
  GARRAY_COMPLEX_FLOAT,
  GARRAY_COMPLEX_DOUBLE,
  GARRAY_OPAQUE,  // Any bytes, with GARRAY_REPLACE alone.
};

typedef int garray_op;
enum {
  GARRAY_SUM,
  GARRAY_PRODUCT,
  GARRAY_MIN,
  GARRAY_MAX,
  GARRAY_AND,
  GARRAY_OR,
  GARRAY_XOR,
  GARRAY_REPLACE
};

// ---- Teams. ----

typedef struct garray_team garray_team;

// As garray::TeamOptions. In every struct of options, zero is the default, and so is a NULL struct.
typedef struct garray_team_options {
  int ranks_per_node;
  bool threads;
  bool progress_thread;
  int64_t buffer_bytes;
  bool check;
  bool stats;
} garray_team_options;

// Starts MPI, calls `body` with the team of all ranks, destroys that, and ends MPI. Returns the
// exit code for main, and prints the message of any error that `body` returns.
int garray_run(int argc, char** argv, garray_code (*body)(garray_team* team, void* context),
               void* context, const garray_team_options* options);

// Collective. They make a handle that the caller destroys.
garray_code garray_team_from_communicator(MPI_Comm comm, const garray_team_options* options,
                                          garray_team** team);
garray_code garray_team_split(const garray_team* team, int color, int key, garray_team** part);

// Collective. Frees the team and all it holds. Their handles are still to be destroyed.
garray_code garray_team_close(const garray_team* team);
// Every destroy waits for nobody, and takes NULL.
void garray_team_destroy(garray_team* team);

// They return -1 for NULL.
int garray_team_rank(const garray_team* team);
int garray_team_size(const garray_team* team);

garray_code garray_team_flush_all(const garray_team* team);
garray_code garray_team_progress(const garray_team* team);

// Collective. The last two work in place.
garray_code garray_team_sync(const garray_team* team);
garray_code garray_team_agree(const garray_team* team, garray_code own);
garray_code garray_team_broadcast(const garray_team* team, void* bytes, int64_t count, int root);
garray_code garray_team_all_reduce(const garray_team* team, garray_type type, void* values,
                                   int64_t count, garray_op op);

// ---- Arrays. An index is one int64_t for each dimension. ----

#define GARRAY_MAX_DIMENSIONS 7

typedef struct garray_array garray_array;

typedef struct garray_array_options {
  const char* name;
  const void* fill;       // One element.
  int64_t element_bytes;  // For GARRAY_OPAQUE, from 1 to 2^24.
  // Without these three, each rank has one block, on a grid that fits the shape.
  const int64_t* grid;               // The ranks along each dimension.
  const int64_t* block;              // The shape of blocks that are dealt round.
  const int64_t* const* boundaries;  // With `grid`: for each dimension d, grid[d] + 1 cuts.
} garray_array_options;

// Collective.
garray_code garray_array_create(const garray_team* team, garray_type type, int dims,
                                const int64_t* shape, const garray_array_options* options,
                                garray_array** array);
garray_code garray_array_free(garray_array* array);
// Not collective.
void garray_array_destroy(garray_array* array);

// From `lo` up to but not including `hi`. A step of 0 means 1.
typedef struct garray_box {
  int64_t lo[GARRAY_MAX_DIMENSIONS];
  int64_t hi[GARRAY_MAX_DIMENSIONS];
  int64_t step[GARRAY_MAX_DIMENSIONS];
} garray_box;

// The distribution. `shape` and `index` have room for the dimensions, of which NULL has -1.
int garray_array_dims(const garray_array* array);
garray_code garray_array_shape(const garray_array* array, int64_t* shape);
garray_code garray_array_locate(const garray_array* array, const int64_t* index, int* rank,
                                int64_t* offset);
garray_code garray_array_global_index(const garray_array* array, int rank, int64_t offset,
                                      int64_t* index);
garray_code garray_array_local_shape(const garray_array* array, int rank, int64_t* shape);
// Sets `count` to the number of boxes that `rank` owns, and stores the first `capacity` of them.
garray_code garray_array_owned(const garray_array* array, int rank, garray_box* boxes,
                               int64_t capacity, int64_t* count);

// This rank's `count` elements, in place and in row-major order.
garray_code garray_array_local(garray_array* array, void** elements, int64_t* count);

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
// NULL for a buffer with no gaps, which those of fetch_op are.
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

// The same, done after a flush. The buffer stays borrowed until a flush of either kind.
garray_code garray_array_get_async(const garray_array* array, const garray_box* box, void* results,
                                   int64_t count, const int64_t* strides);
garray_code garray_array_put_async(garray_array* array, const garray_box* box, const void* values,
                                   int64_t count, const int64_t* strides);
garray_code garray_array_accumulate_async(garray_array* array, const garray_box* box,
                                          const void* values, int64_t count, const int64_t* strides,
                                          garray_op op);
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
// Collective, and much faster across nodes. GARRAY_REPLACE scatters.
garray_code garray_array_collective_gather(const garray_array* array, const int64_t* indices,
                                           void* results, int64_t count);
garray_code garray_array_collective_scatter_accumulate(garray_array* array, const int64_t* indices,
                                                       const void* values, int64_t count,
                                                       garray_op op);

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

// ---- A hash map from byte strings to byte strings. ----

typedef struct garray_map garray_map;

typedef struct garray_bytes {
  const void* data;
  int64_t size;
} garray_bytes;

typedef struct garray_map_options {
  const char* name;
  int64_t capacity;
  int64_t string_bytes;
} garray_map_options;

// Collective.
garray_code garray_map_create(const garray_team* team, const garray_map_options* options,
                              garray_map** map);
garray_code garray_map_free(garray_map* map);
// Not collective.
void garray_map_destroy(garray_map* map);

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

// Visits this rank's entries. From a sync until it returns, no rank writes to the map.
garray_code garray_map_for_each_local(const garray_map* map,
                                      void (*visit)(garray_bytes key, garray_bytes value,
                                                    void* context),
                                      void* context);

// Collective. The inserts grow the map as needed. A `string_bytes` of 0 is as last given.
garray_code garray_map_collective_insert(garray_map* map, const garray_bytes* keys,
                                         const garray_bytes* values, int64_t count);
garray_code garray_map_collective_insert_or_assign(garray_map* map, const garray_bytes* keys,
                                                   const garray_bytes* values, int64_t count);
garray_code garray_map_collective_erase(garray_map* map, const garray_bytes* keys, int64_t count);
garray_code garray_map_collective_size(const garray_map* map, int64_t* size);
garray_code garray_map_reserve(garray_map* map, int64_t capacity, int64_t string_bytes);
garray_code garray_map_compact(garray_map* map);

// ---- Not for programs: these tell checked mode the line of each access. ----

void garray_internal_note_line(const char* file, int line);

#ifndef GARRAY_INTERNAL_DEFINING_C_API
#define GARRAY_INTERNAL_AT(call) (garray_internal_note_line(__FILE__, __LINE__), call)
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
#define garray_array_get_async(...) GARRAY_INTERNAL_AT(garray_array_get_async(__VA_ARGS__))
#define garray_array_put_async(...) GARRAY_INTERNAL_AT(garray_array_put_async(__VA_ARGS__))
#define garray_array_accumulate_async(...) \
  GARRAY_INTERNAL_AT(garray_array_accumulate_async(__VA_ARGS__))
#define garray_array_gather(...) GARRAY_INTERNAL_AT(garray_array_gather(__VA_ARGS__))
#define garray_array_scatter(...) GARRAY_INTERNAL_AT(garray_array_scatter(__VA_ARGS__))
#define garray_array_scatter_accumulate(...) \
  GARRAY_INTERNAL_AT(garray_array_scatter_accumulate(__VA_ARGS__))
#endif

// NOLINTEND(readability-identifier-naming)

#ifdef __cplusplus
}  // extern "C"
#endif

#endif  // GARRAY_C_GARRAY_H_

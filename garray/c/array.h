// The C API of arrays: their creation, their distribution and their ghost cells. An index is one
// int64_t for each dimension.
#ifndef GARRAY_C_ARRAY_H_
#define GARRAY_C_ARRAY_H_

#include <stdbool.h>
#include <stdint.h>

#include "garray/c/base.h"
#include "garray/c/team.h"

#ifdef __cplusplus
extern "C" {
#endif
// NOLINTBEGIN(readability-identifier-naming)

#define GARRAY_MAX_DIMENSIONS 7

typedef struct garray_array garray_array;

typedef struct garray_array_options {
  const char* name;
  const void* fill;       // One element.
  int64_t element_bytes;  // For GARRAY_OPAQUE, from 1 to 2^24.
  // Without these three, each rank has one block, on a grid that fits the shape.
  const int64_t* grid;               // The ranks along each dimension: all, or the first few.
  const int64_t* block;              // The shape of blocks that are dealt round.
  const int64_t* const* boundaries;  // With `grid`: for each dimension d, grid[d] + 1 cuts.
  const int64_t* ghosts;  // For each dimension: the ghost cells on either side of a block.
  const bool* periodic;   // For each dimension: whether it wraps round.
} garray_array_options;

// Collective.
garray_code garray_array_create(const garray_team* team, garray_type type, int dims,
                                const int64_t* shape, const garray_array_options* options,
                                garray_array** array);
// With the team, the distribution, the ghost cells and the periodic dimensions of `other`. Of the
// `options`, only the name, the fill and the element's bytes count.
garray_code garray_array_create_like(const garray_array* other, garray_type type,
                                     const garray_array_options* options, garray_array** array);
garray_code garray_array_free(garray_array* array);
// Not collective.
void garray_array_destroy(garray_array* array);

// From `lo` up to but not including `hi`. A step of 0 means 1.
typedef struct garray_box {
  int64_t lo[GARRAY_MAX_DIMENSIONS];
  int64_t hi[GARRAY_MAX_DIMENSIONS];
  int64_t step[GARRAY_MAX_DIMENSIONS];
} garray_box;

// For NULL they return 0, -1, -1 and "".
garray_type garray_array_type(const garray_array* array);
int64_t garray_array_element_bytes(const garray_array* array);
int64_t garray_array_size(const garray_array* array);
const char* garray_array_name(const garray_array* array);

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

// This rank's `count` elements, in place and in row-major order. Returns
// GARRAY_FAILED_PRECONDITION if ghost cells lie between the rows.
garray_code garray_array_local(garray_array* array, void** elements, int64_t* count);

// This rank's block, in place. Local element (i, j) lies i * strides[0] + j * strides[1] elements
// from `data`. Along dimension d the ghost cells are those below 0 and from shape[d] on.
typedef struct garray_local_view {
  void* data;
  int64_t shape[GARRAY_MAX_DIMENSIONS];
  int64_t strides[GARRAY_MAX_DIMENSIONS];
  int64_t ghosts[GARRAY_MAX_DIMENSIONS];
  int64_t first[GARRAY_MAX_DIMENSIONS];  // The global index of local element (0, ...).
} garray_local_view;

garray_code garray_array_local_view(garray_array* array, garray_local_view* view);

// ---- Ghost cells, as garray::Halo fills them. ----

typedef struct garray_halo garray_halo;

typedef struct garray_halo_options {
  bool faces_only;  // Leaves out edges and corners, which a five- or seven-point stencil does not
                    // read.
} garray_halo_options;

// Collective.
garray_code garray_halo_create(garray_array* array, const garray_halo_options* options,
                               garray_halo** halo);
// Not collective.
void garray_halo_destroy(garray_halo* halo);

// Every rank makes them, but waits only for its neighbours. An update is a start and a wait.
garray_code garray_halo_start(garray_halo* halo);
garray_code garray_halo_wait(garray_halo* halo);
garray_code garray_halo_update(garray_halo* halo);

// NOLINTEND(readability-identifier-naming)
#ifdef __cplusplus
}  // extern "C"
#endif

#endif  // GARRAY_C_ARRAY_H_

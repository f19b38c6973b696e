// The C API of checkpoints, which docs/checkpoints.md describes. It needs HDF5, so garray.h leaves
// it out. Bazel: //garray/c:checkpoint. pkg-config: garray-io.
#ifndef GARRAY_C_CHECKPOINT_H_
#define GARRAY_C_CHECKPOINT_H_

#include <stdint.h>

#include "garray/c/garray.h"

#ifdef __cplusplus
extern "C" {
#endif
// NOLINTBEGIN(readability-identifier-naming)

// Something to save. Set one of `array`, `map` and `value`.
typedef struct garray_checkpoint_item {
  const char* name;
  const garray_array* array;
  const garray_map* map;
  // An attribute of `type`: an integer, a real number, a bool, or for GARRAY_STRING a C string.
  const void* value;
  garray_type type;
} garray_checkpoint_item;

// Collective. Replaces the file at `path`, all or nothing.
garray_code garray_save_checkpoint(const garray_team* team, const char* path,
                                   const garray_checkpoint_item* items, int64_t count);

// An open checkpoint, or any HDF5 file.
typedef struct garray_checkpoint garray_checkpoint;

// Collective.
garray_code garray_checkpoint_open(const garray_team* team, const char* path,
                                   garray_checkpoint** checkpoint);
// Not collective.
void garray_checkpoint_destroy(garray_checkpoint* checkpoint);

typedef int garray_entry_kind;
enum { GARRAY_ENTRY_ARRAY, GARRAY_ENTRY_MAP, GARRAY_ENTRY_ATTRIBUTE };

// Something that a checkpoint holds.
typedef struct garray_checkpoint_entry {
  garray_entry_kind kind;
  const char* name;
  const char* error;     // Why it cannot be loaded, or NULL. If it cannot, the rest is zero.
  garray_type type;      // Of the elements, the values or the attribute.
  garray_type key_type;  // Of a map.
  int64_t type_bytes;    // The sizes of those two; for a string, 1.
  int64_t key_type_bytes;
  int dims;  // 1 for a map, whose shape is its number of entries, and 0 for an attribute.
  int64_t shape[GARRAY_MAX_DIMENSIONS];
} garray_checkpoint_entry;

// The arrays and maps, and then the attributes, each sorted by name. They last as long as the
// handle.
garray_code garray_checkpoint_list(garray_checkpoint* checkpoint,
                                   const garray_checkpoint_entry** entries, int64_t* count);

// Collective. The new array or map has the types that the file has, so those in `options` are
// ignored. A fill value, which only ghost cells keep, must be of that type.
garray_code garray_checkpoint_load_array(const garray_checkpoint* checkpoint, const char* name,
                                         const garray_array_options* options, garray_array** array);
garray_code garray_checkpoint_load_map(const garray_checkpoint* checkpoint, const char* name,
                                       const garray_map_options* options, garray_map** map);

// Stores a number as `type`. Returns GARRAY_OUT_OF_RANGE if an integer does not fit that.
garray_code garray_checkpoint_attribute(const garray_checkpoint* checkpoint, const char* name,
                                        garray_type type, void* value);
// Sets `length` to that of a text, and stores as much as fits `capacity` with a closing zero byte.
garray_code garray_checkpoint_text_attribute(const garray_checkpoint* checkpoint, const char* name,
                                             char* text, int64_t capacity, int64_t* length);

// NOLINTEND(readability-identifier-naming)
#ifdef __cplusplus
}  // extern "C"
#endif

#endif  // GARRAY_C_CHECKPOINT_H_

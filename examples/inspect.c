// Prints what a checkpoint, or any HDF5 file, holds: each array's type, shape and sum, and the maps
// and attributes. It knows no type in advance.
//
//   mpicc inspect.c $(pkg-config --cflags --libs garray-io-shared) -o inspect
//   mpirun -n 4 ./inspect run.h5
#include <inttypes.h>
#include <stdio.h>

#include "garray/c/checkpoint.h"
#include "garray/c/garray.h"

enum { kLine = 256 };

// garray_sum wraps round in the array's own type, so short integers are summed here, in 64 bits.
static garray_code sum_short_integers(garray_team* team, garray_array* array, char* text) {
  void* block = NULL;
  int64_t count = 0;
  int64_t sum = 0;
  GARRAY_TRY(garray_array_local(array, &block, &count));
#define ADD_ALL(type) \
  for (int64_t i = 0; i < count; ++i) sum += ((const type*)block)[i]
  const garray_type type = garray_array_type(array);
  if (type == GARRAY_INT8) ADD_ALL(int8_t);
  if (type == GARRAY_INT16) ADD_ALL(int16_t);
  if (type == GARRAY_INT32) ADD_ALL(int32_t);
  if (type == GARRAY_UINT8 || type == GARRAY_BOOL) ADD_ALL(uint8_t);
  if (type == GARRAY_UINT16) ADD_ALL(uint16_t);
  if (type == GARRAY_UINT32) ADD_ALL(uint32_t);
  GARRAY_TRY(garray_team_all_reduce(team, GARRAY_INT64, &sum, 1, GARRAY_SUM));
  snprintf(text, kLine, "sum %" PRId64, sum);
  return GARRAY_OK;
}

static garray_code describe_sum(garray_team* team, garray_array* array, char* text) {
  union {
    int64_t whole;
    uint64_t natural;
    float floats[2];  // A complex number is two reals.
    double doubles[2];
  } sum;
  const garray_type type = garray_array_type(array);
  if (type == GARRAY_INT64 || type == GARRAY_UINT64) {
    GARRAY_TRY(garray_sum(array, NULL, &sum));
  } else if (type >= GARRAY_FLOAT && type <= GARRAY_COMPLEX_DOUBLE) {
    GARRAY_TRY(garray_reproducible_sum(array, NULL, &sum));  // The same on any number of ranks.
  } else {
    return sum_short_integers(team, array, text);
  }
  if (type == GARRAY_INT64) snprintf(text, kLine, "sum %" PRId64, sum.whole);
  if (type == GARRAY_UINT64) snprintf(text, kLine, "sum %" PRIu64, sum.natural);
  if (type == GARRAY_FLOAT) snprintf(text, kLine, "sum %.9g", sum.floats[0]);
  if (type == GARRAY_DOUBLE) snprintf(text, kLine, "sum %.17g", sum.doubles[0]);
  if (type == GARRAY_COMPLEX_FLOAT)
    snprintf(text, kLine, "sum %.9g%+.9gi", sum.floats[0], sum.floats[1]);
  if (type == GARRAY_COMPLEX_DOUBLE)
    snprintf(text, kLine, "sum %.17g%+.17gi", sum.doubles[0], sum.doubles[1]);
  return GARRAY_OK;
}

// Collective. Sets `text` to what follows the entry's type and shape.
static garray_code describe(garray_team* team, const garray_checkpoint* file,
                            const garray_checkpoint_entry* entry, char* text) {
  if (entry->kind != GARRAY_ENTRY_ARRAY) return GARRAY_OK;
  if (entry->type == GARRAY_OPAQUE) {
    snprintf(text, kLine, "%" PRId64 " bytes each, no sum", entry->type_bytes);
    return GARRAY_OK;
  }
  garray_array* array = NULL;
  GARRAY_TRY(garray_checkpoint_load_array(file, entry->name, NULL, &array));
  garray_code code = describe_sum(team, array, text);
  if (code == GARRAY_OK)
    code = garray_array_free(array);  // So that one array at a time takes memory.
  garray_array_destroy(array);
  return code;
}

static void print(const garray_checkpoint_entry* entry, const char* text) {
  static const char* const kinds[] = {"array", "map", "attribute"};
  printf("%s %s: ", kinds[entry->kind], entry->name);
  if (entry->error != NULL) {
    printf("cannot be loaded: %s\n", entry->error);
    return;
  }
  if (entry->kind == GARRAY_ENTRY_MAP) printf("%s to ", garray_type_name(entry->key_type));
  printf("%s", garray_type_name(entry->type));
  for (int d = 0; d < entry->dims; ++d) printf("%s%" PRId64, d == 0 ? " [" : ", ", entry->shape[d]);
  printf("%s%s%s\n", entry->dims > 0 ? "]" : "", text[0] != '\0' ? ", " : "", text);
}

static garray_code print_all(garray_team* team, garray_checkpoint* file) {
  const garray_checkpoint_entry* entries = NULL;
  int64_t count = 0;
  int64_t failures = 0;  // An array that is damaged, or too large, does not hide the others.
  GARRAY_TRY(garray_team_agree(team, garray_checkpoint_list(file, &entries, &count)));
  for (int64_t i = 0; i < count; ++i) {
    char text[kLine] = "";
    const bool failed =
        entries[i].error == NULL && describe(team, file, &entries[i], text) != GARRAY_OK;
    failures += failed;
    if (garray_team_rank(team) == 0) print(&entries[i], failed ? garray_error_message() : text);
  }
  return failures == 0 ? GARRAY_OK : garray_fail(GARRAY_UNKNOWN, "some arrays could not be read");
}

static garray_code inspect(garray_team* team, void* path) {
  if (path == NULL) return garray_fail(GARRAY_INVALID_ARGUMENT, "usage: inspect FILE");
  garray_checkpoint* file = NULL;
  GARRAY_TRY(garray_checkpoint_open(team, path, &file));
  const garray_code code = print_all(team, file);
  garray_checkpoint_destroy(file);
  return code;
}

int main(int argc, char** argv) {
  const garray_team_options options = {.transport = GARRAY_TRANSPORT_SERVED};
  return garray_run(argc, argv, inspect, argc == 2 ? argv[1] : NULL, &options);
}

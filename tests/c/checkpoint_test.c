// The C API of checkpoints, from C11.
#include "garray/c/checkpoint.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "garray/c/garray.h"
#include "tests/c/expect.h"

static char path[1024];

static void save(void) {
  garray_array* grid = NULL;
  garray_map* map = NULL;
  OK(garray_array_create(team, GARRAY_DOUBLE, 2, AT(3, 5),
                         &(garray_array_options){.fill = &(double){2}}, &grid));
  OK(garray_map_create(team, &(garray_map_options){.value_type = GARRAY_INT64}, &map));
  OK(garray_map_accumulate(map, text("ranks"), AT(1), GARRAY_SUM));
  garray_checkpoint_item items[] = {{"grid", .array = grid},
                                    {"counts", .map = map},
                                    {"step", .value = &(int16_t){300}, .type = GARRAY_INT16},
                                    {"title", .value = "heat", .type = GARRAY_STRING}};
  OK(garray_save_checkpoint(team, path, items, 4));
  if (rank == ranks - 1) items[0].map = map;
  INVALID(garray_save_checkpoint(team, path, items, 4), "\"grid\" needs exactly one");
  INVALID(garray_save_checkpoint(team, rank == 0 ? NULL : path, NULL, 0), "path is NULL");
  garray_array_destroy(grid);
  garray_map_destroy(map);
}

static void test_round_trip(void) {
  save();
  garray_checkpoint* file = NULL;
  EXPECT(garray_checkpoint_open(team, "absent.h5", &file) == GARRAY_NOT_FOUND);
  OK(garray_checkpoint_open(team, path, &file));
  const garray_checkpoint_entry* entries = NULL;
  int64_t count = 0;
  OK(garray_checkpoint_list(file, &entries, &count));
  EXPECT(count == 4 && entries[0].kind == GARRAY_ENTRY_MAP &&
         entries[0].key_type == GARRAY_STRING && entries[0].shape[0] == 1);
  EXPECT(strcmp(entries[1].name, "grid") == 0 && entries[1].error == NULL &&
         entries[1].type == GARRAY_DOUBLE && entries[1].dims == 2 && entries[1].shape[1] == 5);
  EXPECT(entries[3].kind == GARRAY_ENTRY_ATTRIBUTE && entries[3].type == GARRAY_STRING);

  garray_array* grid = NULL;
  const garray_array_options options = {
      .fill = &(double){-1}, .grid = AT(1, ranks), .ghosts = AT(1, 0)};
  OK(garray_checkpoint_load_array(file, "grid", &options, &grid));
  garray_local_view view;
  double sum = 0;
  OK(garray_array_local_view(grid, &view));
  OK(garray_reproducible_sum(grid, NULL, &sum));
  EXPECT(sum == 30 && view.shape[0] == 3 && ((double*)view.data)[-1] == -1);
  garray_array_destroy(grid);
  EXPECT(fails(garray_checkpoint_load_array(file, "heat", NULL, &grid), GARRAY_NOT_FOUND,
               "holds counts, grid"));

  garray_map* map = NULL;
  int64_t value = 0;
  OK(garray_checkpoint_load_map(file, "counts", NULL, &map));
  EXPECT(garray_map_find(map, text("ranks"), &value, 8, &count) == GARRAY_OK && value == ranks);
  garray_map_destroy(map);

  char title[4];
  EXPECT(garray_checkpoint_attribute(file, "step", GARRAY_INT64, &value) == GARRAY_OK &&
         value == 300);
  OUTSIDE(garray_checkpoint_attribute(file, "step", GARRAY_INT8, &value), "300 does not fit int8");
  OK(garray_checkpoint_text_attribute(file, "title", title, sizeof(title), &count));
  EXPECT(count == 4 && strcmp(title, "hea") == 0);
  garray_checkpoint_destroy(file);
}

static garray_code run(garray_team* all, void* context) {
  (void)context;
  snprintf(path, sizeof(path), "%s/from_c.h5", getenv("TEST_TMPDIR"));
  on_all_node_layouts(all, test_round_trip);
  return GARRAY_OK;
}

int main(int argc, char** argv) { return garray_run(argc, argv, run, NULL, NULL); }

// The C API of teams, transfers, locks and maps of strings, from C11.
#include <complex.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

#include "garray/c/garray.h"
#include "tests/c/expect.h"

static void test_teams(void) {
  garray_team* half = NULL;
  OK(garray_team_split(team, rank % 2, 0, &half));
  EXPECT(garray_team_rank(half) == rank / 2 &&
         garray_team_size(half) == (ranks + 1 - (rank % 2)) / 2);
  OK(garray_team_close(half));
  EXPECT(fails(garray_team_sync(half), GARRAY_FAILED_PRECONDITION, "closed"));
  garray_team_destroy(half);

  double sums[2] = {1, rank};
  OK(garray_team_all_reduce(team, GARRAY_DOUBLE, sums, 2, GARRAY_SUM));
  EXPECT(sums[0] == ranks && 2 * sums[1] == ranks * (ranks - 1));
  int last = rank;
  OK(garray_team_broadcast(team, &last, sizeof(last), ranks - 1));
  EXPECT(last == ranks - 1);
  EXPECT(fails(
      garray_team_agree(team, rank == last ? garray_fail(GARRAY_NOT_FOUND, "mine") : GARRAY_OK),
      GARRAY_NOT_FOUND, "mine"));
  EXPECT(garray_team_agree(team, GARRAY_DATA_LOSS) == GARRAY_DATA_LOSS &&
         strstr(garray_error_message(), "mine") == NULL);
  EXPECT(garray_team_agree(team, rank == last ? -1 : GARRAY_OK) == GARRAY_UNKNOWN);
  EXPECT(garray_team_agree(team, 6) == GARRAY_UNKNOWN);
  EXPECT(fails(garray_fail(99, "odd"), GARRAY_UNKNOWN, "odd"));
  EXPECT(fails(garray_team_agree(team, 99), GARRAY_UNKNOWN, "odd"));
  EXPECT(
      fails(garray_team_broadcast(team, &last, sizeof(last), ranks), GARRAY_OUT_OF_RANGE, "root"));
  OK(garray_team_progress(team));
}

// Owners fill a 5 x 7 array with 10 i + j, and everyone reads it.
static void test_distribution(const garray_array_options* options) {
  garray_array* array = NULL;
  OK(garray_array_create(team, GARRAY_INT32, 2, AT(5, 7), options, &array));
  int64_t shape[2];
  OK(garray_array_shape(array, shape));
  EXPECT(garray_array_dims(array) == 2 && shape[0] == 5 && shape[1] == 7);
  void* block = NULL;
  int64_t count = 0;
  OK(garray_array_local(array, &block, &count));
  OK(garray_array_local_shape(array, rank, shape));
  EXPECT(shape[0] * shape[1] == count);
  for (int64_t offset = 0; offset < count; ++offset) {
    int64_t index[2];
    int64_t found = -1;
    int owner = -1;
    OK(garray_array_global_index(array, rank, offset, index));
    OK(garray_array_locate(array, index, &owner, &found));
    EXPECT(owner == rank && found == offset);
    ((int32_t*)block)[offset] = (int32_t)((10 * index[0]) + index[1]);
  }
  garray_box boxes[35];
  int64_t owned = 0;
  OK(garray_array_owned(array, rank, boxes, 35, &owned));
  for (int64_t i = 0; i < owned; ++i)
    count -= (boxes[i].hi[0] - boxes[i].lo[0]) * (boxes[i].hi[1] - boxes[i].lo[1]);
  EXPECT(count == 0);
  OK(garray_team_sync(team));

  int32_t rows[4][5] = {{0}};
  OK(garray_array_get(array, &(garray_box){.lo = {1, 0}, .hi = {5, 7}, .step = {0, 2}}, rows, 20,
                      AT(5, 1)));
  for (int i = 0; i < 20; ++i)
    EXPECT(rows[i / 5][i % 5] == (i % 5 == 4 ? 0 : (10 * (1 + (i / 5))) + (2 * (i % 5))));
  int32_t pair[2];
  OK(garray_array_gather(array, AT(4, 6, 0, 1), pair, 2));
  EXPECT(pair[0] == 46 && pair[1] == 1);
  OK(garray_array_collective_gather(array, AT(2, 3, 3, 2), pair, 2));
  EXPECT(pair[0] == 23 && pair[1] == 32);
  OK(garray_array_free(array));
  EXPECT(fails(garray_array_local(array, &block, &count), GARRAY_FAILED_PRECONDITION, "freed"));
  EXPECT(
      fails(garray_array_get_element(array, AT(0, 0), pair), GARRAY_FAILED_PRECONDITION, "freed"));
  garray_array_destroy(array);
}

static void test_distributions(void) {
  int64_t cuts[64] = {0};  // The last rank owns all.
  cuts[ranks] = 5;
  test_distribution(NULL);
  test_distribution(&(garray_array_options){.grid = AT(1, ranks)});
  test_distribution(&(garray_array_options){.block = AT(2, 1)});
  test_distribution(&(garray_array_options){.grid = AT(ranks, 1),
                                            .boundaries = (const int64_t*[]){cuts, AT(0, 7)}});
}

static void test_completion(void) {
  garray_array* array = vector(GARRAY_DOUBLE, ranks);
  const int next = (rank + 1) % ranks;
  const garray_box box = {.lo = {next}, .hi = {next + 1}};
  for (int form = 0; form < 5; ++form) {
    double value = form + 1;
    OK(garray_array_put_async(array, &box, &value, 1, NULL));
    if (form == 3) OK(garray_array_flush_local(array, next));
    if (form == 4) OK(garray_array_flush_local_all(array));
    if (form >= 3) value = -1;
    OK(form == 0   ? garray_array_flush(array, next)
       : form == 1 ? garray_array_flush_all(array)
                   : garray_team_flush_all(team));
    OK(garray_array_accumulate_async(array, &box, &(double){10}, 1, NULL, GARRAY_PRODUCT));
    OK(garray_array_flush(array, next));
    OK(garray_array_get_async(array, &box, &value, 1, NULL));
    OK(garray_array_flush_local(array, next));
    EXPECT(value == 10 * (form + 1));
  }
  garray_array_destroy(array);
}

static void test_atomics(void) {
  garray_array* array = vector(GARRAY_INT64, 7);
  const int64_t ones[2] = {1, 1};
  int64_t seen[7] = {1};
  OK(garray_array_fetch_op_element(array, AT(0), seen, seen, GARRAY_SUM));
  OK(garray_team_all_reduce(team, GARRAY_INT64, seen, 1, GARRAY_SUM));
  EXPECT(2 * seen[0] == (int64_t)ranks * (ranks - 1));
  OK(garray_array_accumulate_element(array, AT(1), ones, GARRAY_SUM));
  OK(garray_array_accumulate(array, &(garray_box){.lo = {2}, .hi = {3}}, ones, 1, NULL,
                             GARRAY_SUM));
  OK(garray_array_fetch_op(array, &(garray_box){.lo = {3}, .hi = {4}}, ones, seen, 1, GARRAY_SUM));
  OK(garray_team_all_reduce(team, GARRAY_INT64, seen, 1, GARRAY_SUM));
  EXPECT(2 * seen[0] == (int64_t)ranks * (ranks - 1));
  OK(garray_array_scatter_accumulate(array, AT(4), ones, 1, GARRAY_SUM));
  OK(garray_array_collective_scatter_accumulate(array, AT(5), ones, 1, GARRAY_SUM));
  for (int64_t expected = -1, before = 0; before != expected;) {
    expected = before;
    OK(garray_array_compare_exchange_element(array, AT(6), &expected, AT(expected + 1), &before));
  }
  OK(garray_team_sync(team));
  OK(garray_array_load(array, &(garray_box){.hi = {7}}, seen, 7, NULL));
  for (int i = 0; i < 7; ++i) EXPECT(seen[i] == ranks);
  seen[0] = seen[1] = -1;
  OK(garray_array_load_element(array, AT(6), seen));
  EXPECT(seen[0] == ranks);
  // Any error gives back the buffers that are borrowed.
  OK(garray_array_get_async(array, &(garray_box){.hi = {1}}, &seen[1], 1, NULL));
  OUTSIDE(garray_array_get_element(array, AT(7), seen), "outside");
  EXPECT(seen[1] == ranks);
  garray_array_destroy(array);

  array = vector(GARRAY_COMPLEX_DOUBLE, 1);
  double complex number = 1 + (2 * I);
  OK(garray_array_accumulate_element(array, AT(0), &number, GARRAY_SUM));
  OK(garray_team_sync(team));
  OK(garray_array_get_element(array, AT(0), &number));
  EXPECT(creal(number) == ranks && cimag(number) == 2 * ranks);
  garray_array_destroy(array);
}

static void test_opaque_elements(void) {
  garray_array* array = NULL;
  OK(garray_array_create(team, GARRAY_OPAQUE, 1, AT(5),
                         &(garray_array_options){.fill = "-----", .element_bytes = 5}, &array));
  if (rank == ranks - 1) {
    OK(garray_array_put_element(array, AT(0), "first"));
    OK(garray_array_scatter(array, AT(1), "other", 1));
    OK(garray_array_put(array, &(garray_box){.lo = {2}, .hi = {3}}, "third", 1, NULL));
  }
  OK(garray_array_collective_scatter_accumulate(array, AT(4), "fifth", rank == 0 ? 1 : 0,
                                                GARRAY_REPLACE));
  char all[26] = "";
  OK(garray_array_get(array, &(garray_box){.hi = {5}}, all, 5, NULL));
  EXPECT(strcmp(all, "firstotherthird-----fifth") == 0);
  INVALID(garray_array_accumulate_element(array, AT(0), all, GARRAY_SUM), "no operation \"sum\"");
  INVALID(garray_array_collective_scatter_accumulate(array, AT(0), all, 1, GARRAY_SUM),
          "no operation");
  INVALID(garray_array_compare_exchange_element(array, AT(0), all, all, all),
          "no compare-exchange");
  garray_array_destroy(array);
}

static void test_locks(void) {
  garray_locks* locks = NULL;
  garray_array* total = vector(GARRAY_INT32, 1);
  OK(garray_locks_create(team, 2, &(garray_locks_options){.name = "guards"}, &locks));
  int32_t value = 0;
  for (int i = 0; i < 20; ++i) {
    OK(garray_locks_lock(locks, 1));
    OK(garray_array_get_element(total, AT(0), &value));
    OK(garray_array_put_element(total, AT(0), &(int32_t){value + 1}));
    OK(garray_locks_unlock(locks, 1));
  }
  OK(garray_team_sync(team));
  OK(garray_locks_lock_shared(locks, 1));
  OK(garray_array_get_element(total, AT(0), &value));
  OK(garray_locks_unlock_shared(locks, 1));
  EXPECT(value == 20 * ranks);
  EXPECT(fails(garray_locks_unlock(locks, 0), GARRAY_FAILED_PRECONDITION, "not held"));
  OUTSIDE(garray_locks_lock(locks, 2), "\"guards\": lock 2");
  OK(garray_locks_free(locks));
  EXPECT(fails(garray_locks_lock(locks, 0), GARRAY_FAILED_PRECONDITION, "freed"));
  garray_locks_destroy(locks);
  garray_array_destroy(total);
}

static void add_value_size(garray_bytes key, garray_bytes value, void* total) {
  *(int64_t*)total += key.size + value.size;
}

static void test_map(void) {
  garray_map* map = NULL;
  OK(garray_map_create(team, &(garray_map_options){.name = "words"}, &map));
  const garray_bytes own = {&rank, sizeof(rank)};
  const garray_bytes none = {NULL, 0};
  bool flag = false;
  char value[4] = "";
  int64_t size = 0;
  EXPECT(garray_map_insert(map, own, text("one"), &flag) == GARRAY_OK && flag);
  EXPECT(garray_map_insert(map, own, text("two"), &flag) == GARRAY_OK && !flag);
  EXPECT(garray_map_compare_exchange(map, own, text("two"), none, NULL, 0, &size) == GARRAY_OK &&
         size == 3);
  EXPECT(garray_map_compare_exchange(map, own, text("one"), text("three"), value, 3, &size) ==
             GARRAY_OK &&
         strcmp(value, "one") == 0);
  OK(garray_map_find(map, own, value, 3, &size));
  EXPECT(size == 5 && strcmp(value, "thr") == 0);
  OK(garray_map_insert_or_assign(map, own, none, NULL));
  EXPECT(garray_map_find(map, own, NULL, 0, &size) == GARRAY_OK && size == 0);
  EXPECT(garray_map_erase(map, own, &flag) == GARRAY_OK && flag);
  EXPECT(garray_map_find(map, own, value, 3, &size) == GARRAY_OK && size == -1);

  const garray_bytes keys[3] = {own, none, text("gone")};
  OK(garray_map_collective_insert(map, keys, keys, 3));
  OK(garray_map_collective_insert_or_assign(map, &none, (garray_bytes[]){text("seven b")}, 1));
  OK(garray_map_collective_erase(map, &keys[2], 1));
  OK(garray_map_reserve(map, 5000, 20));
  OK(garray_map_compact(map));
  EXPECT(garray_map_collective_size(map, &size) == GARRAY_OK && size == ranks + 1);
  size = 0;
  OK(garray_map_for_each_local(map, add_value_size, &size));
  OK(garray_team_all_reduce(team, GARRAY_INT64, &size, 1, GARRAY_SUM));
  EXPECT(size == (2 * own.size * ranks) + 7);

  INVALID(garray_map_insert(map, (garray_bytes){NULL, 1}, own, NULL), "key is NULL");
  INVALID(garray_map_erase(map, (garray_bytes){"", -1}, NULL), "count of key is -1");
  INVALID(garray_map_collective_insert(map, keys, rank == 0 ? NULL : keys, 1), "values is NULL");
  OK(garray_map_free(map));
  EXPECT(fails(garray_map_find(map, own, NULL, 0, &size), GARRAY_FAILED_PRECONDITION, "freed"));
  garray_map_destroy(map);
}

// In a collective, one rank's mistake is everyone's error.
static void test_bad_arguments(void) {
  const bool culprit = rank == ranks - 1;
  garray_array* array = NULL;
  INVALID(garray_array_create(team, culprit ? 0 : GARRAY_INT8, 1, AT(1), NULL, &array),
          "0 is no garray_type");
  INVALID(garray_array_create(team, GARRAY_INT8, culprit ? 8 : 1, AT(1), NULL, &array), "not 8");
  INVALID(garray_array_create(team, GARRAY_INT8, 1, culprit ? NULL : AT(1), NULL, &array),
          "shape is NULL");
  INVALID(garray_array_create(team, GARRAY_INT8, 1, AT(1), NULL, culprit ? NULL : &array),
          "array is NULL");
  INVALID(garray_array_create(team, GARRAY_OPAQUE, 1, AT(1), NULL, &array), "element_bytes is 0");
  INVALID(garray_array_create(team, GARRAY_INT8, 1, AT(-1), NULL, &array), "below 0");
  INVALID(garray_team_split(team, 0, 0, NULL), "part is NULL");
  INVALID(garray_team_all_reduce(team, GARRAY_INT32, &rank, 1, culprit ? 99 : GARRAY_SUM),
          "99 is no garray_op");
  INVALID(garray_team_sync(NULL), "garray_team_sync: team is NULL");
  EXPECT(array == NULL && garray_team_rank(NULL) == -1 && garray_array_dims(NULL) == -1);
  garray_array_destroy(NULL);

  array = vector(GARRAY_INT64, 3);
  int64_t values[4];
  OUTSIDE(garray_array_get_element(array, AT(3), values), "index [3] is outside shape [3]");
  OUTSIDE(garray_array_get(array, &(garray_box){.hi = {4}}, values, 4, NULL), "[0, 4)");
  OUTSIDE(garray_array_flush(array, ranks), "outside a team");
  OUTSIDE(garray_array_local_shape(array, -1, values), "rank -1 is outside");
  OUTSIDE(garray_array_global_index(array, 0, 3, values), "offset 3");
  OUTSIDE(garray_array_collective_gather(array, AT(culprit ? -1 : 0), values, 1), "position 0");
  INVALID(garray_array_collective_gather(array, AT(0), values, culprit ? -1 : 1), "is -1");
  INVALID(garray_array_get(array, &(garray_box){.hi = {3}}, values, 2, NULL), "the buffer has 2");
  INVALID(garray_array_put(array, &(garray_box){.hi = {3}}, NULL, 3, NULL), "values is NULL");
  INVALID(garray_array_fetch_op_element(array, AT(0), NULL, values, GARRAY_SUM), "is NULL");
  INVALID(garray_array_scatter_accumulate(array, AT(0), AT(1), 1, -1), "-1 is no garray_op");
  OK(garray_array_gather(array, NULL, NULL, 0));
  garray_array_destroy(array);
}

static void test_checked_mode(void) {
  garray_team* usual = team;
  OK(garray_team_from_communicator(MPI_COMM_WORLD, &(garray_team_options){.check = true}, &team));
  garray_array* array = vector(GARRAY_INT32, 1);
  char place[40];
  snprintf(place, sizeof(place), "basics_test.c:%d", __LINE__ + 1);
  OK(garray_array_put_element(array, AT(0), &rank));
  EXPECT(fails(garray_team_sync(team), GARRAY_ABORTED, place));
  garray_array_destroy(array);
  OK(garray_team_close(team));
  garray_team_destroy(team);
  team = usual;
}

static void test_all(void) {
  test_teams();
  test_distributions();
  test_completion();
  test_atomics();
  test_opaque_elements();
  test_locks();
  test_map();
  test_bad_arguments();
}

static garray_code run(garray_team* all, void* context) {
  EXPECT(context == &rank);
  on_all_node_layouts(all, test_all);
  if (ranks > 1) test_checked_mode();
  return GARRAY_OK;
}

int main(int argc, char** argv) { return garray_run(argc, argv, run, &rank, NULL); }

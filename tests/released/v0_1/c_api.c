// Part of the record of release 0.1, commit a83b8e2. Never edit it to follow a change: see BUILD.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "garray/c/garray.h"

static void require(bool holds, int line, const char* text) {
  if (holds) return;
  fprintf(stderr, "%s:%d: %s (last error: %s)\n", __FILE__, line, text, garray_error_message());
  abort();
}

#define REQUIRE(...) require((__VA_ARGS__), __LINE__, #__VA_ARGS__)
#define OK(...) require((__VA_ARGS__) == GARRAY_OK, __LINE__, #__VA_ARGS__)

// A binding for another language holds these as numbers.
_Static_assert(GARRAY_OK == 0 && GARRAY_UNKNOWN == 2 && GARRAY_INVALID_ARGUMENT == 3 &&
                   GARRAY_NOT_FOUND == 5 && GARRAY_RESOURCE_EXHAUSTED == 8 &&
                   GARRAY_FAILED_PRECONDITION == 9 && GARRAY_ABORTED == 10 &&
                   GARRAY_OUT_OF_RANGE == 11 && GARRAY_UNIMPLEMENTED == 12 &&
                   GARRAY_INTERNAL == 13 && GARRAY_UNAVAILABLE == 14 && GARRAY_DATA_LOSS == 15,
               "codes");
_Static_assert(GARRAY_INT8 == 1 && GARRAY_INT16 == 2 && GARRAY_INT32 == 3 && GARRAY_INT64 == 4 &&
                   GARRAY_UINT8 == 5 && GARRAY_UINT16 == 6 && GARRAY_UINT32 == 7 &&
                   GARRAY_UINT64 == 8 && GARRAY_FLOAT == 9 && GARRAY_DOUBLE == 10 &&
                   GARRAY_COMPLEX_FLOAT == 11 && GARRAY_COMPLEX_DOUBLE == 12 && GARRAY_OPAQUE == 13,
               "types");
_Static_assert(GARRAY_SUM == 0 && GARRAY_PRODUCT == 1 && GARRAY_MIN == 2 && GARRAY_MAX == 3 &&
                   GARRAY_AND == 4 && GARRAY_OR == 5 && GARRAY_XOR == 6 && GARRAY_REPLACE == 7,
               "operations");
_Static_assert(GARRAY_MAX_DIMENSIONS == 7, "the size of a garray_box");

static int64_t next_rank(const garray_team* team) {
  return (garray_team_rank(team) + 1) % garray_team_size(team);
}

static garray_code pass_on(garray_code code) {
  GARRAY_TRY(code);
  return GARRAY_UNKNOWN;
}

static void use_teams(const garray_team* team) {
  const int rank = garray_team_rank(team);
  const int size = garray_team_size(team);
  REQUIRE(pass_on(garray_fail(GARRAY_DATA_LOSS, "lost")) == GARRAY_DATA_LOSS);
  REQUIRE(strcmp(garray_error_message(), "lost") == 0 && pass_on(GARRAY_OK) == GARRAY_UNKNOWN);
  REQUIRE(garray_team_agree(team, rank == 0 ? GARRAY_NOT_FOUND : GARRAY_OK) == GARRAY_NOT_FOUND);
  int32_t word = rank + 5;
  OK(garray_team_broadcast(team, &word, sizeof(word), 0));
  const garray_type type = GARRAY_INT32;
  const garray_op op = GARRAY_SUM;
  OK(garray_team_all_reduce(team, type, &word, 1, op));
  REQUIRE(word == 5 * size);
  garray_team* reversed = NULL;
  OK(garray_team_split(team, 0, -rank, &reversed));
  REQUIRE(garray_team_rank(reversed) == size - 1 - rank);
  OK(garray_team_progress(reversed));
  OK(garray_team_close(reversed));
  REQUIRE(garray_team_sync(reversed) != GARRAY_OK);
  garray_team_destroy(reversed);
}

static void use_types(const garray_team* team) {
  const size_t sizes[] = {1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 8, 16, 3};
  const char fill[] = "0123456789abcdef";
  const int64_t one = 1, index = 0;
  for (garray_type type = GARRAY_INT8; type <= GARRAY_OPAQUE; ++type) {
    const garray_array_options options = {
        .name = "typed", .fill = fill, .element_bytes = type == GARRAY_OPAQUE ? 3 : 0};
    garray_array* array = NULL;
    char element[sizeof(fill)] = "";
    OK(garray_array_create(team, type, 1, &one, &options, &array));
    OK(garray_array_get_element(array, &index, element));
    REQUIRE(strlen(element) == sizes[type - 1] && memcmp(element, fill, sizes[type - 1]) == 0);
    OK(garray_array_free(array));
    garray_array_destroy(array);
  }
}

static void use_distributions(const garray_team* team) {
  const int rank = garray_team_rank(team);
  const int64_t size = garray_team_size(team);
  const int64_t shape[] = {2 * size, 3}, grid[] = {size, 1}, block[] = {1, 3};
  const garray_array_options cyclic = {"cyclic", NULL, 0, grid, block, NULL};
  REQUIRE(cyclic.grid == grid && cyclic.block == block);
  garray_array* array = NULL;
  OK(garray_array_create(team, GARRAY_INT64, 2, shape, &cyclic, &array));
  int64_t pair[2], offset = 0, count = 0;
  int owner = 0;
  OK(garray_array_shape(array, pair));
  REQUIRE(garray_array_dims(array) == 2 && pair[0] == 2 * size && pair[1] == 3);
  OK(garray_array_local_shape(array, rank, pair));
  REQUIRE(pair[0] == 2 && pair[1] == 3);
  OK(garray_array_global_index(array, rank, 4, pair));
  OK(garray_array_locate(array, pair, &owner, &offset));
  REQUIRE(pair[0] == size + rank && pair[1] == 1 && owner == rank && offset == 4);
  void* elements = NULL;
  OK(garray_array_local(array, &elements, &count));
  OK(garray_array_put_element(array, pair, &size));
  REQUIRE(count == 6 && ((int64_t*)elements)[4] == size);
  garray_array_destroy(array);

  // The last rank owns everything.
  int64_t cuts[16] = {0};
  REQUIRE(size < 16);
  cuts[size] = shape[0];
  const int64_t* const boundaries[] = {cuts};
  const struct garray_array_options irregular = {.grid = grid, .boundaries = boundaries};
  OK(garray_array_create(team, GARRAY_INT64, 1, shape, &irregular, &array));
  garray_box box;
  OK(garray_array_owned(array, (int)size - 1, &box, 1, &count));
  REQUIRE(count == 1 && box.lo[0] == 0 && box.hi[0] == shape[0] && box.step[0] <= 1);
  garray_array_destroy(array);
}

// In these, each rank works on the four elements of the next, from `first` on.
static void use_elements(garray_array* array, int64_t first) {
  const int64_t two = 2, five = 5, outside = -1;
  int64_t result = 0;
  OK(garray_array_put_element(array, &first, &two));
  OK(garray_array_accumulate_element(array, &first, &five, GARRAY_PRODUCT));
  OK(garray_array_fetch_op_element(array, &first, &five, &result, GARRAY_MIN));
  REQUIRE(result == 10);
  OK(garray_array_compare_exchange_element(array, &first, &five, &two, &result));
  REQUIRE(result == 5);
  OK(garray_array_load_element(array, &first, &result));
  REQUIRE(result == 2 && garray_array_get_element(array, &outside, &result) == GARRAY_OUT_OF_RANGE);
}

static void use_boxes(const garray_team* team, garray_array* array, int64_t first) {
  const garray_box box = {{first}, {first + 4}, {2}};
  const int owner = (int)next_rank(team);
  const int64_t values[] = {2, 3}, stride = 2;
  int64_t results[3] = {0};
  OK(garray_array_put(array, &box, values, 2, NULL));
  OK(garray_array_accumulate(array, &box, values, 2, NULL, GARRAY_PRODUCT));
  OK(garray_array_fetch_op(array, &box, values, results, 2, GARRAY_SUM));
  REQUIRE(results[0] == 4 && results[1] == 9);
  OK(garray_array_load(array, &box, results, 2, NULL));
  REQUIRE(results[0] == 6 && results[1] == 12);
  OK(garray_array_get(array, &box, results, 3, &stride));
  REQUIRE(results[2] == 12);

  OK(garray_array_put_async(array, &box, values, 2, NULL));
  OK(garray_array_flush(array, owner));
  OK(garray_array_accumulate_async(array, &box, values, 2, NULL, GARRAY_SUM));
  OK(garray_array_flush_all(array));
  OK(garray_array_get_async(array, &box, results, 2, NULL));
  OK(garray_array_flush_local(array, owner));
  REQUIRE(results[0] == 4 && results[1] == 6);
  OK(garray_array_accumulate_async(array, &box, values, 2, NULL, GARRAY_SUM));
  OK(garray_team_flush_all(team));
  OK(garray_array_get_async(array, &box, results, 2, NULL));
  OK(garray_array_flush_local_all(array));
  REQUIRE(results[0] == 6 && results[1] == 9);
}

static void use_lists(garray_array* array, int64_t first) {
  const int64_t indices[] = {first + 3, first}, values[] = {2, 3};
  int64_t results[2] = {0};
  OK(garray_array_scatter(array, indices, values, 2));
  OK(garray_array_scatter_accumulate(array, indices, values, 2, GARRAY_PRODUCT));
  OK(garray_array_gather(array, indices, results, 2));
  REQUIRE(results[0] == 4 && results[1] == 9);
  OK(garray_array_collective_scatter_accumulate(array, indices, values, 2, GARRAY_SUM));
  OK(garray_array_collective_gather(array, indices, results, 2));
  REQUIRE(results[0] == 6 && results[1] == 12);
  // In parentheses it is the function, as a binding calls it, and not the macro.
  OK((garray_array_get_element)(array, &first, results));
  REQUIRE(results[0] == 12);
}

static void use_transfers(const garray_team* team) {
  const int64_t size = 4 * (int64_t)garray_team_size(team);
  garray_array* array = NULL;
  OK(garray_array_create(team, GARRAY_INT64, 1, &size, NULL, &array));
  use_elements(array, 4 * next_rank(team));
  use_boxes(team, array, 4 * next_rank(team));
  use_lists(array, 4 * next_rank(team));
  OK(garray_team_sync(team));
  garray_array_destroy(array);
}

static void use_locks(const garray_team* team) {
  const struct garray_locks_options named = {.name = "locks"};
  const garray_locks_options options = named;
  const int64_t one = 1, index = 0;
  garray_locks* locks = NULL;
  garray_array* array = NULL;
  int64_t count = 0;
  OK(garray_locks_create(team, 2, &options, &locks));
  OK(garray_array_create(team, GARRAY_INT64, 1, &one, NULL, &array));
  OK(garray_locks_lock(locks, 1));
  OK(garray_array_get_element(array, &index, &count));
  ++count;
  OK(garray_array_put_element(array, &index, &count));
  OK(garray_locks_unlock(locks, 1));
  OK(garray_team_sync(team));
  OK(garray_locks_lock_shared(locks, 1));
  OK(garray_array_get_element(array, &index, &count));
  OK(garray_locks_unlock_shared(locks, 1));
  REQUIRE(count == garray_team_size(team));
  REQUIRE(garray_locks_unlock(locks, 1) == GARRAY_FAILED_PRECONDITION);
  OK(garray_locks_free(locks));
  garray_locks_destroy(locks);
  garray_array_destroy(array);
}

static void add_sizes(garray_bytes key, garray_bytes value, void* sum) {
  *(int64_t*)sum += key.size + value.size;
}

static void use_maps(const garray_team* team) {
  const struct garray_map_options in_order = {"map", 100, 16};
  const garray_map_options options = in_order;
  REQUIRE(strcmp(options.name, "map") == 0 && options.capacity == 100 &&
          options.string_bytes == 16);
  const int32_t rank = garray_team_rank(team);
  const int64_t ranks = garray_team_size(team);
  const garray_bytes key = {.data = &rank, .size = sizeof(rank)}, one = {"1", 1}, two = {"22", 2};
  garray_map* map = NULL;
  bool flag = false;
  char text[2];
  int64_t size = 0;
  OK(garray_map_create(team, &options, &map));
  OK(garray_map_insert(map, key, one, &flag));
  REQUIRE(flag);
  OK(garray_map_insert_or_assign(map, key, two, &flag));
  OK(garray_map_compare_exchange(map, key, two, one, text, sizeof(text), &size));
  REQUIRE(!flag && size == 2 && text[1] == '2');
  OK(garray_map_find(map, key, text, sizeof(text), &size));
  REQUIRE(size == 1 && text[0] == '1');
  OK(garray_map_erase(map, key, &flag));
  OK(garray_map_find(map, key, text, sizeof(text), &size));
  REQUIRE(flag && size == -1);

  OK(garray_map_collective_insert(map, &key, &one, 1));
  OK(garray_map_collective_size(map, &size));
  REQUIRE(size == ranks);
  OK(garray_map_collective_insert_or_assign(map, &key, &two, 1));
  OK(garray_map_reserve(map, 1000, 0));
  OK(garray_map_compact(map));
  OK(garray_team_sync(team));
  int64_t bytes = 0;
  OK(garray_map_for_each_local(map, add_sizes, &bytes));
  OK(garray_team_all_reduce(team, GARRAY_INT64, &bytes, 1, GARRAY_SUM));
  OK(garray_map_collective_erase(map, &key, 1));
  OK(garray_map_collective_size(map, &size));
  REQUIRE(bytes == 6 * ranks && size == 0);
  OK(garray_map_free(map));
  garray_map_destroy(map);
}

static void use_all(const garray_team* team) {
  use_teams(team);
  use_types(team);
  use_distributions(team);
  use_transfers(team);
  use_locks(team);
  use_maps(team);
}

static garray_code body(garray_team* team, void* finished) {
  use_all(team);
  const garray_team_options in_order = {2, true, false, 1 << 20, true, false};
  REQUIRE(in_order.ranks_per_node == 2 && in_order.threads && !in_order.progress_thread);
  REQUIRE(in_order.buffer_bytes == 1 << 20 && in_order.check && !in_order.stats);

  // Again, on ranks that share no memory.
  const struct garray_team_options options = {.ranks_per_node = 1};
  garray_team* apart = NULL;
  GARRAY_TRY(garray_team_from_communicator(MPI_COMM_WORLD, &options, &apart));
  use_all(apart);
  GARRAY_TRY(garray_team_close(apart));
  garray_team_destroy(apart);
  *(bool*)finished = true;
  return GARRAY_OK;
}

int main(int argc, char** argv) {
  bool finished = false;
  const int code = garray_run(argc, argv, body, &finished, NULL);
  return finished ? code : EXIT_FAILURE;
}

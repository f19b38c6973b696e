// The C API of requests, ghost cells, algorithms, coordination and typed containers, from C11.
#include <mpi.h>
#include <string.h>

#include "garray/c/garray.h"
#include "tests/c/expect.h"

#define INTS(...) ((const int[]){__VA_ARGS__})
#define RANGE(first, end) (&(garray_box){.lo = {first}, .hi = {end}})

static garray_array* filled(int dims, const int64_t* shape, const int* values) {
  garray_array* array = NULL;
  OK(garray_array_create(team, GARRAY_INT32, dims, shape, NULL, &array));
  garray_box all = {.lo = {0}};
  OK(garray_array_shape(array, all.hi));
  if (rank == 0) OK(garray_array_put(array, &all, values, garray_array_size(array), NULL));
  OK(garray_team_sync(team));
  return array;
}

static bool holds(const garray_array* array, const int* values) {
  int seen[16];
  garray_box all = {.lo = {0}};
  OK(garray_array_shape(array, all.hi));
  OK(garray_array_get(array, &all, seen, garray_array_size(array), NULL));
  OK(garray_team_sync(team));
  return memcmp(seen, values, (size_t)garray_array_size(array) * sizeof(int)) == 0;
}

static void test_fortran_communicator(void) {
  garray_team* made = NULL;
  OK(garray_team_from_fortran_communicator(MPI_Comm_c2f(MPI_COMM_WORLD), NULL, &made));
  EXPECT(garray_team_rank(made) == rank && garray_team_size(made) == ranks);
  garray_task_counter* counter = NULL;
  int64_t task = 0;
  OK(garray_task_counter_create(made, 1, NULL, &counter));
  OK(garray_team_close(made));
  EXPECT(
      fails(garray_task_counter_next(counter, &task, &task), GARRAY_FAILED_PRECONDITION, "closed"));
  garray_task_counter_destroy(counter);
  garray_team_destroy(made);
  INVALID(garray_team_from_fortran_communicator(MPI_Comm_c2f(MPI_COMM_NULL), NULL, &made),
          "MPI_COMM_NULL");
}

static void test_requests_scales_and_wrapping(void) {
  garray_array* array = NULL;
  const garray_array_options options = {
      .name = "rows", .grid = AT(ranks, 1), .periodic = (const bool[]){false, true}};
  OK(garray_array_create(team, GARRAY_INT32, 2, AT(ranks, 2), &options, &array));
  EXPECT(garray_array_type(array) == GARRAY_INT32 && garray_array_element_bytes(array) == 4 &&
         strcmp(garray_array_name(array), "rows") == 0);
  const int next = (rank + 1) % ranks;
  const garray_box row = {.lo = {next, 0}, .hi = {next + 1, 2}};
  const int values[3] = {1, 0, 2};
  const int64_t* const strides = AT(0, 2);  // The 0 is along an extent of 1.
  garray_request* request = NULL;
  OK(garray_request_create(&request));
  OK(garray_array_put_with_request(array, &row, values, 3, strides, request));
  OK(garray_request_wait(request));
  OK(garray_array_flush(array, next));
  OK(garray_array_accumulate_with_request(array, &row, values, 3, strides, GARRAY_SUM, request));
  OK(garray_array_accumulate_scaled_with_request(array, &row, values, 3, strides, INTS(10),
                                                 request));
  OK(garray_array_accumulate_scaled_async(array, &row, values, 3, strides, INTS(100)));
  OK(garray_array_accumulate_scaled(array, &row, values, 3, strides, INTS(1000)));
  OK(garray_array_accumulate_element_async(array, AT(next, 0), INTS(1), GARRAY_SUM));
  OK(garray_array_flush_all(array));
  int seen[3] = {0};
  OK(garray_array_get_with_request(array, &row, seen, 2, NULL, request));
  for (bool done = false; !done;) OK(garray_request_test(request, &done));
  EXPECT(seen[0] == 1113 && seen[1] == 2224);
  INVALID(garray_array_get_with_request(array, &row, seen, 2, NULL, NULL), "request is NULL");
  garray_request_destroy(request);

  const garray_box wrapped = {.lo = {next, 1}, .hi = {next + 1, 3}};
  OK(garray_array_put_periodic(array, &wrapped, INTS(5, 6), 2, NULL));
  OK(garray_array_accumulate_periodic(array, &wrapped, INTS(1, 2), 2, NULL, GARRAY_SUM));
  OK(garray_array_get_periodic(array, &(garray_box){.lo = {next, -1}, .hi = {next + 1, 2}}, seen, 3,
                               NULL));
  EXPECT(seen[0] == 6 && seen[1] == 8 && seen[2] == 6);
  OK(garray_array_put_element_async(array, AT(next, 0), INTS(20)));
  OK(garray_array_flush_all(array));
  OK(garray_array_scatter_fetch_op(array, AT(next, 0, next, 0), INTS(1, 1), seen, 2, GARRAY_SUM));
  EXPECT(seen[0] == 20 && seen[1] == 21);
  garray_array_destroy(array);
}

static void test_ghost_cells(void) {
  garray_array* grid = NULL;
  const garray_array_options options = {
      .fill = INTS(-1), .ghosts = AT(1, 1), .periodic = (const bool[]){true, true}};
  OK(garray_array_create(team, GARRAY_INT32, 2, AT(5, 7), &options, &grid));
  garray_local_view view;
  OK(garray_array_local_view(grid, &view));
  int* const cells = view.data;
  for (int64_t i = 0; i < view.shape[0]; ++i) {
    for (int64_t j = 0; j < view.shape[1]; ++j) {
      cells[(i * view.strides[0]) + j] = (int)((10 * (view.first[0] + i)) + view.first[1] + j);
    }
  }
  const int64_t above = 10 * ((view.first[0] + 4) % 5);
  garray_halo* halo = NULL;
  OK(garray_halo_create(grid, &(garray_halo_options){.faces_only = true}, &halo));
  OK(garray_halo_start(halo));
  OK(garray_halo_wait(halo));
  EXPECT(view.ghosts[1] == 1 && cells[-view.strides[0]] == above + view.first[1] &&
         cells[-view.strides[0] - 1] == -1);
  garray_halo_destroy(halo);
  OK(garray_halo_create(grid, NULL, &halo));
  OK(garray_halo_update(halo));
  EXPECT(cells[-view.strides[0] - 1] == above + ((view.first[1] + 6) % 7));
  garray_halo_destroy(halo);
  int64_t count = 0;
  EXPECT(fails(garray_array_local(grid, &view.data, &count), GARRAY_FAILED_PRECONDITION,
               "garray_array_local_view"));
  INVALID(garray_halo_create(grid, NULL, rank == 0 ? NULL : &halo), "halo is NULL");
  garray_array_destroy(grid);
}

static void test_algorithms(void) {
  garray_array* x = filled(1, AT(4), INTS(3, -4, 0, 2));
  garray_array* y = vector(GARRAY_INT32, 4);
  OK(garray_fill(y, RANGE(1, 4), INTS(1)));
  OK(garray_scale(y, NULL, INTS(5)));
  OK(garray_axpy(INTS(2), x, NULL, y, NULL));
  EXPECT(holds(y, INTS(6, -3, 5, 9)));
  int value = 0;
  int64_t index = -1;
  double norm = 0;
  EXPECT(garray_sum(y, NULL, &value) == GARRAY_OK && value == 17);
  EXPECT(garray_dot(x, RANGE(0, 2), y, RANGE(2, 4), &value) == GARRAY_OK && value == -21);
  EXPECT(garray_min(x, NULL, &value, &index) == GARRAY_OK && value == -4 && index == 1);
  EXPECT(garray_max(y, NULL, NULL, &index) == GARRAY_OK && index == 3);
  EXPECT(garray_norm1(x, NULL, &norm) == GARRAY_OK && norm == 9);
  EXPECT(garray_norm2(x, RANGE(0, 2), &norm) == GARRAY_OK && norm == 5);
  EXPECT(garray_norm_inf(x, NULL, &norm) == GARRAY_OK && norm == 4);
  OK(garray_sort_by_key(x, NULL, y, NULL));
  EXPECT(holds(x, INTS(-4, 0, 2, 3)) && holds(y, INTS(-3, 5, 9, 6)));
  OK(garray_sort(y, NULL));
  OK(garray_inclusive_scan(y, NULL, x, NULL, GARRAY_SUM));
  EXPECT(holds(x, INTS(-3, 2, 8, 17)));
  OK(garray_exclusive_scan(y, NULL, x, NULL, GARRAY_SUM));
  OK(garray_copy(x, RANGE(2, 4), y, RANGE(0, 2)));
  EXPECT(holds(y, INTS(2, 8, 6, 9)));

  INVALID(garray_fill(x, NULL, rank == 0 ? NULL : INTS(1)), "a value is missing");
  INVALID(garray_reproducible_sum(x, NULL, &value), "does not take the int32");
  INVALID(garray_inclusive_scan(x, NULL, y, NULL, rank == 0 ? 99 : GARRAY_SUM),
          "99 is no garray_op");
  OUTSIDE(garray_sum(x, RANGE(0, rank == 0 ? 5 : 4), &value), "[0, 5)");

  garray_team* alone = NULL;
  garray_array* own = NULL;
  OK(garray_team_split(team, rank, 0, &alone));
  if (rank == ranks - 1) OK(garray_array_create(alone, GARRAY_INT32, 1, AT(2), NULL, &own));
  OK(garray_copy_to_sub_team(y, RANGE(2, 4), own, NULL));
  OK(garray_copy_from_sub_team(own, NULL, y, RANGE(0, 2)));
  EXPECT(holds(y, INTS(6, 9, 6, 9)));
  garray_array_destroy(own);
  garray_team_destroy(alone);
  garray_array_destroy(x);
  garray_array_destroy(y);

  x = filled(2, AT(2, 2), INTS(1, 2, 3, 4));
  y = filled(2, AT(2, 2), INTS(0, 0, 0, 0));
  OK(garray_transpose(x, NULL, y, NULL));
  EXPECT(holds(y, INTS(1, 3, 2, 4)));
  OK(garray_permute(y, NULL, x, NULL, AT(0, 1)));
  EXPECT(holds(x, INTS(1, 3, 2, 4)));
  garray_array_destroy(x);
  garray_array_destroy(y);
}

static void test_plans_and_buffers(void) {
  garray_array* array = vector(GARRAY_INT32, 3);
  garray_update_buffer* buffer = NULL;
  OK(garray_update_buffer_create(array, GARRAY_SUM, &buffer));
  OK(garray_update_buffer_push(buffer, AT(0), INTS(1)));
  OUTSIDE(garray_update_buffer_push(buffer, AT(3), INTS(1)), "index [3]");
  OK(garray_update_buffer_flush(buffer));
  OK(garray_update_buffer_push(buffer, AT(1), INTS(2)));
  garray_update_buffer_destroy(buffer);
  garray_index_plan* plan = NULL;
  int seen[3];
  OK(garray_index_plan_create(array, AT(2, 0, 2), 3, &plan));
  OK(garray_index_plan_collective_scatter_accumulate(plan, array, INTS(1, 0, 2), 3, GARRAY_SUM));
  OK(garray_index_plan_collective_gather(plan, array, seen, 3));
  EXPECT(seen[1] == ranks && seen[2] == 3 * ranks &&
         holds(array, INTS(ranks, 2 * ranks, 3 * ranks)));
  garray_index_plan_destroy(plan);
  garray_array_destroy(array);
}

static void test_rows_and_async_lists(void) {
  garray_array* table = NULL;
  garray_request* request = NULL;
  int seen[4];
  OK(garray_array_create(team, GARRAY_INT32, 2, AT(3, 2), NULL, &table));
  OK(garray_request_create(&request));
  if (rank == 0) {
    OK(garray_array_scatter_rows(table, AT(2), 1, INTS(5, 6), 2));
    OK(garray_array_scatter_rows_async(table, AT(0), 1, INTS(1, 2), 2, request));
    OK(garray_array_scatter_async(table, AT(1, 0, 1, 1), INTS(3, 4), 2, NULL));
  }
  OK(garray_team_sync(team));
  EXPECT(holds(table, INTS(1, 2, 3, 4, 5, 6)));
  OK(garray_array_gather_rows(table, AT(2, 0), 2, seen, 4));
  EXPECT(seen[0] == 5 && seen[3] == 2);
  OK(garray_array_gather_rows_async(table, AT(1), 1, seen, 2, request));
  OK(garray_array_gather_async(table, AT(2, 1), seen + 2, 1, request));
  OK(garray_request_wait(request));
  EXPECT(seen[0] == 3 && seen[1] == 4 && seen[2] == 6);
  OK(garray_array_collective_gather_rows(table, AT(0, 1), 2, seen, 4));
  EXPECT(seen[0] == 1 && seen[3] == 4);

  OK(garray_array_scatter_accumulate_rows(table, AT(0), 1, INTS(1, 0), 2, GARRAY_SUM));
  OK(garray_array_scatter_accumulate_rows_async(table, AT(1), 1, INTS(1, 0), 2, GARRAY_SUM, NULL));
  OK(garray_array_scatter_accumulate_async(table, AT(0, 1), INTS(1), 1, GARRAY_SUM, NULL));
  OK(garray_array_collective_scatter_accumulate_rows(table, AT(2), 1, INTS(0, 1), 2, GARRAY_SUM));
  EXPECT(holds(table, INTS(1 + ranks, 2 + ranks, 3 + ranks, 4, 5, 6 + ranks)));
  OUTSIDE(garray_array_gather_rows(table, AT(3), 1, seen, 2), "row 3");
  INVALID(garray_array_collective_gather_rows(table, AT(0), 1, rank == 0 ? NULL : seen, 2), "NULL");
  garray_request_destroy(request);
  garray_array_destroy(table);

  garray_team* none = NULL;
  INVALID(
      garray_team_from_communicator(MPI_COMM_WORLD, &(garray_team_options){.transport = 7}, &none),
      "7 is no transport");
}

static void test_coordination(void) {
  garray_task_counter* counter = NULL;
  OK(garray_task_counter_create(team, 0, &(garray_task_counter_options){.chunk = 3, .guided = true},
                                &counter));
  OK(garray_task_counter_reset(counter, 100));
  int64_t sum = 0;
  for (int64_t first = 0, end = 1; first < end;) {
    OK(garray_task_counter_next(counter, &first, &end));
    for (int64_t task = first; task < end; ++task) sum += task;
  }
  OK(garray_team_all_reduce(team, GARRAY_INT64, &sum, 1, GARRAY_SUM));
  EXPECT(sum == 4950);
  garray_task_counter_destroy(counter);

  const int next = (rank + 1) % ranks;
  const int previous = (rank + ranks - 1) % ranks;
  garray_array* inboxes = vector(GARRAY_INT32, ranks);
  garray_array* signals = vector(GARRAY_INT64, ranks);
  int64_t signal = 0;
  int seen = -1;
  OK(garray_put_with_signal(inboxes, RANGE(next, next + 1), &rank, 1, NULL, signals, AT(next),
                            AT(7), GARRAY_REPLACE));
  OK(garray_wait_until(signals, AT(rank), AT(1), &signal));
  OK(garray_array_get_element(inboxes, AT(rank), &seen));
  EXPECT(signal == 7 && seen == previous);
  OUTSIDE(garray_wait_until(signals, AT(ranks), AT(1), NULL), "outside");

  garray_neighbor_sync* sync = NULL;
  OK(garray_neighbor_sync_create(team, &next, 1, &sync));
  OK(garray_neighbor_sync_sync(sync));
  OK(garray_array_put_element_async(inboxes, AT(next), INTS(100 + rank)));
  OK(garray_neighbor_sync_start(sync));
  OK(garray_neighbor_sync_wait(sync));
  OK(garray_array_get_element(inboxes, AT(rank), &seen));
  EXPECT(seen == 100 + previous);
  garray_neighbor_sync_destroy(sync);
  garray_array_destroy(inboxes);
  garray_array_destroy(signals);

  garray_queue* queue = NULL;
  int64_t count = 0;
  char words[3][3] = {""};
  OK(garray_queue_create(team, GARRAY_OPAQUE, 2, &(garray_queue_options){.element_bytes = 3},
                         &queue));
  EXPECT(garray_queue_push(queue, next, "ab\0cd\0ef", 3, &count) == GARRAY_OK && count == 2);
  OK(garray_team_sync(team));
  EXPECT(garray_queue_local_size(queue, rank, &count) == GARRAY_OK && count == 2);
  EXPECT(garray_queue_pop(queue, rank, words, 3, &count) == GARRAY_OK && count == 2 &&
         strcmp(words[1], "cd") == 0);
  OUTSIDE(garray_queue_pop(queue, ranks, words, 1, &count), "outside a team");
  OK(garray_queue_free(queue));
  garray_queue_destroy(queue);
}

static void test_maps_of_numbers(void) {
  garray_map* map = NULL;
  OK(garray_map_create(
      team, &(garray_map_options){.key_type = GARRAY_INT64, .value_type = GARRAY_INT32}, &map));
  EXPECT(garray_map_key_type(map) == GARRAY_INT64 && garray_map_value_type(map) == GARRAY_INT32);
  const int64_t key = 100 + rank;
  int values[3] = {-1, -1, -1};
  bool found[3] = {true};
  int64_t size = 0;
  OK(garray_map_fetch_op(map, GARRAY_BYTES_OF(key), INTS(4), values, found, GARRAY_SUM));
  EXPECT(values[0] == 0 && !found[0]);
  OK(garray_map_accumulate(map, GARRAY_BYTES_OF(key), INTS(3), GARRAY_PRODUCT));
  OK(garray_map_find(map, GARRAY_BYTES_OF(key), values, sizeof(int), &size));
  EXPECT(size == 4 && values[0] == 12);
  INVALID(garray_map_erase(map, GARRAY_BYTES_OF(rank), NULL),
          "the key has 4 bytes, but the map's int64 keys have 8");

  OK(garray_map_collective_insert_packed(map, AT(1, 2, 3), INTS(10, 20, 30), 3));
  OK(garray_map_collective_insert_or_assign_packed(map, AT(1), INTS(5), 1));
  OK(garray_map_collective_accumulate_packed(map, AT(2, 2), INTS(1, 1), 2, GARRAY_SUM));
  OK(garray_map_collective_erase_packed(map, AT(3), 1));
  OK(garray_map_collective_find_packed(map, AT(1, 2, 3), values, found, 3));
  EXPECT(values[0] == 5 && values[1] == 20 + (2 * ranks) && values[2] == -1 && found[1] &&
         !found[2]);
  INVALID(garray_map_collective_erase(map, (garray_bytes[]){text("a")}, 1),
          "is string, but it holds int64");
  INVALID(garray_map_collective_find_packed(map, AT(1), values, rank == 0 ? NULL : found, 1),
          "found is NULL");
  garray_map_destroy(map);

  OK(garray_map_create(team, &(garray_map_options){.value_type = GARRAY_INT32}, &map));
  const garray_bytes words[3] = {text("to"), text("be"), text("to")};
  OK(garray_map_collective_accumulate_packed(map, words, INTS(1, 1, 1), 3, GARRAY_SUM));
  OK(garray_map_find_packed(map, words, values, found, 2));
  EXPECT(values[0] == 2 * ranks && values[1] == ranks);
  garray_map_destroy(map);
  EXPECT(strcmp(garray_type_name(GARRAY_COMPLEX_FLOAT), "complex<float>") == 0 &&
         strcmp(garray_type_name(256 + GARRAY_INT8), "unknown") == 0);
}

static void test_all(void) {
  test_requests_scales_and_wrapping();
  test_ghost_cells();
  test_algorithms();
  test_plans_and_buffers();
  test_rows_and_async_lists();
  test_coordination();
  test_maps_of_numbers();
}

static garray_code run(garray_team* all, void* context) {
  (void)context;
  on_all_node_layouts(all, test_all);
  test_fortran_communicator();
  return GARRAY_OK;
}

int main(int argc, char** argv) { return garray_run(argc, argv, run, NULL, NULL); }

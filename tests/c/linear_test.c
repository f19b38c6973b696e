// Dense products, and the algorithms that solvers and programs of Global Arrays need.
#include "garray/c/linear.h"

#include "tests/c/expect.h"

static bool holds(const garray_array* array, const double* wanted) {
  double found[8];
  garray_box all = {0};
  OK(garray_array_shape(array, all.hi));
  const int64_t size = garray_array_size(array);
  OK(garray_array_get(array, &all, found, size, NULL));
  OK(garray_team_sync(team));
  for (int i = 0; i < size; ++i) {
    if (found[i] != wanted[i]) return false;
  }
  return true;
}
#define HOLDS(array, ...) EXPECT(holds(array, (const double[]){__VA_ARGS__}))

// 1 to 6.
static garray_array* counting(void) {
  garray_array* line = vector(GARRAY_DOUBLE, 6);
  OK(garray_fill(line, NULL, &(double){1}));
  OK(garray_inclusive_scan(line, NULL, line, NULL, GARRAY_SUM));
  return line;
}

static void test_products(void) {
  garray_array* line = counting();
  garray_array* a = NULL;
  garray_array* c = NULL;
  OK(garray_array_create(team, GARRAY_DOUBLE, 2, AT(2, 3),
                         &(garray_array_options){.grid = AT(1, 1)}, &a));
  OK(garray_array_create(team, GARRAY_DOUBLE, 2, AT(2, 2), NULL, &c));
  OK(garray_copy(line, NULL, a, NULL));
  OK(garray_multiply(a, NULL, a, NULL, c, NULL,
                     &(garray_multiply_options){.op_b = GARRAY_TRANSPOSE}));
  HOLDS(c, 14, 32, 32, 77);
  OK(garray_multiply(a, NULL, line, &(garray_box){.hi = {3}}, line,
                     &(garray_box){.lo = {4}, .hi = {6}},
                     &(garray_multiply_options){.alpha = &(double){2}, .beta = &(double){-1}}));
  HOLDS(line, 1, 2, 3, 4, 23, 58);
  INVALID(garray_multiply(a, NULL, a, NULL, c, NULL, NULL), "the shapes do not match");
  INVALID(garray_multiply(a, NULL, a, NULL, c, NULL,
                          &(garray_multiply_options){.op_b = rank == 0 ? 257 : 1}),
          "op");
  int descriptor[9];
  OK(garray_describe_for_scalapack(a, 4, descriptor));
  EXPECT(descriptor[1] == 4 && descriptor[2] == 3 && descriptor[3] == 2);
  garray_array_destroy(line);
  garray_array_destroy(a);
  garray_array_destroy(c);
}

static garray_code double_it(void* line) { return garray_scale(line, NULL, &(double){2}); }

static void test_masks_and_scopes(void) {
  garray_array* line = counting();
  garray_array* mask = NULL;
  OK(garray_array_create_like(line, GARRAY_INT8, NULL, &mask));
  OK(garray_fill(mask, &(garray_box){.lo = {1}, .hi = {6}, .step = {3}}, &(int8_t){1}));
  OK(garray_segmented_inclusive_scan(line, NULL, mask, NULL, line, NULL, GARRAY_SUM));
  HOLDS(line, 1, 2, 5, 9, 5, 11);
  OK(garray_segmented_exclusive_scan(line, NULL, mask, NULL, line, NULL, GARRAY_PRODUCT));
  HOLDS(line, 1, 1, 2, 10, 1, 5);
  int64_t count = 0;
  OK(garray_unpack(line, &(garray_box){.lo = {2}, .hi = {4}}, mask, NULL, line, NULL, &count));
  OK(garray_pack(line, NULL, mask, NULL, line, NULL, NULL));
  EXPECT(count == 2);
  OK(garray_without_syncs(team, (const garray_array*[]){line}, 1, double_it, line));
  HOLDS(line, 4, 20, 4, 20, 20, 10);
  INVALID(garray_without_syncs(team, (const garray_array*[]){rank == 0 ? NULL : line}, 1, double_it,
                               line),
          "NULL");
  garray_array_destroy(line);
  garray_array_destroy(mask);

  garray_array* numbers = vector(GARRAY_COMPLEX_DOUBLE, 3);
  double dot[2];
  OK(garray_fill(numbers, NULL, (const double[]){3, 4}));
  OK(garray_conjugated_dot(numbers, NULL, numbers, NULL, dot));
  EXPECT(dot[0] == 75 && dot[1] == 0);
  garray_array_destroy(numbers);

  garray_team* part = team;
  OK(garray_team_split_if(team, rank > 0, 0, 0, &part));
  EXPECT(garray_team_rank(part) == rank - 1);
  garray_team_destroy(part);
}

static void test_all(void) {
  test_products();
  test_masks_and_scopes();
}

static garray_code run(garray_team* all, void* context) {
  (void)context;
  on_all_node_layouts(all, test_all);
  return GARRAY_OK;
}

int main(int argc, char** argv) { return garray_run(argc, argv, run, NULL, NULL); }

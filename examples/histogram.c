// garray from C: every rank throws two dice many times, and all count the sums in one array.
//
//   mpirun -n 4 bazel-bin/examples/histogram
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "garray/c/garray.h"

enum { kThrows = 3600, kSums = 13 };

static garray_code count_throws(const garray_team* team, garray_array* counts) {
  int64_t sums[kThrows];
  int64_t ones[kThrows];
  srand(1U + (unsigned)garray_team_rank(team));
  for (int i = 0; i < kThrows; ++i) {
    sums[i] = 2 + (rand() % 6) + (rand() % 6);
    ones[i] = 1;
  }
  GARRAY_TRY(garray_array_scatter_accumulate(counts, sums, ones, kThrows, GARRAY_SUM));
  GARRAY_TRY(garray_team_sync(team));
  if (garray_team_rank(team) != 0) return GARRAY_OK;

  int64_t all[kSums];
  int64_t missing = (int64_t)kThrows * garray_team_size(team);
  GARRAY_TRY(garray_array_get(counts, &(garray_box){.hi = {kSums}}, all, kSums, NULL));
  for (int sum = 2; sum < kSums; ++sum) {
    printf("%2d: %" PRId64 "\n", sum, all[sum]);
    missing -= all[sum];
  }
  if (missing != 0) return garray_fail(GARRAY_DATA_LOSS, "the counts do not add up");
  puts("verified");
  return GARRAY_OK;
}

static garray_code run(garray_team* team, void* context) {
  (void)context;
  garray_array* counts = NULL;
  GARRAY_TRY(garray_array_create(team, GARRAY_INT64, 1, (int64_t[]){kSums},
                                 &(garray_array_options){.name = "counts"}, &counts));
  const garray_code code = count_throws(team, counts);
  garray_array_destroy(counts);
  return code;
}

int main(int argc, char** argv) {
  const garray_team_options options = {.transport = GARRAY_TRANSPORT_SERVED};
  return garray_run(argc, argv, run, NULL, &options);
}

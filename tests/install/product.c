// Uses the component linear of an installed garray.
#include <stdio.h>

#include "garray/c/linear.h"

static garray_code square(garray_team* team, void* context) {
  (void)context;
  const int64_t shape[] = {5, 5};
  double value = 2;
  garray_array* a = NULL;
  garray_array* c = NULL;
  GARRAY_TRY(garray_array_create(team, GARRAY_DOUBLE, 2, shape,
                                 &(garray_array_options){.fill = &value}, &a));
  GARRAY_TRY(garray_array_create_like(a, GARRAY_DOUBLE, NULL, &c));
  GARRAY_TRY(garray_multiply(a, NULL, a, NULL, c, NULL, NULL));
  GARRAY_TRY(garray_sum(c, NULL, &value));
  garray_array_destroy(a);
  garray_array_destroy(c);
  if (value != 500) return garray_fail(GARRAY_DATA_LOSS, "the product is wrong");
  puts("verified");
  return GARRAY_OK;
}

int main(int argc, char** argv) { return garray_run(argc, argv, square, NULL, NULL); }

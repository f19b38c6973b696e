// What the tests of the C API share. Each is one source file.
#ifndef TESTS_C_EXPECT_H_
#define TESTS_C_EXPECT_H_

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "garray/c/garray.h"

static garray_team* team;
static int rank;
static int ranks;

static inline void expect(bool holds, int line) {
  if (holds) return;
  fprintf(stderr, "FAILED on rank %d, line %d; last error: %s\n", rank, line,
          garray_error_message());
  exit(EXIT_FAILURE);
}

static inline bool fails(garray_code code, garray_code wanted, const char* text) {
  return code == wanted && strstr(garray_error_message(), text) != NULL;
}

#define EXPECT(...) expect((__VA_ARGS__), __LINE__)
#define OK(...) EXPECT((__VA_ARGS__) == GARRAY_OK)
#define INVALID(call, text) EXPECT(fails(call, GARRAY_INVALID_ARGUMENT, text))
#define OUTSIDE(call, text) EXPECT(fails(call, GARRAY_OUT_OF_RANGE, text))
#define AT(...) ((const int64_t[]){__VA_ARGS__})

static inline garray_array* vector(garray_type type, int64_t size) {
  garray_array* array = NULL;
  OK(garray_array_create(team, type, 1, &size, NULL, &array));
  return array;
}

static inline garray_bytes text(const char* string) {
  return (garray_bytes){string, (int64_t)strlen(string)};
}

// Calls `tests` with a new `team` for each layout of nodes. The last comes again, served.
static inline void on_all_node_layouts(const garray_team* all, void (*tests)(void)) {
  rank = garray_team_rank(all);
  ranks = garray_team_size(all);
  const int most_per_node = ranks > 2 ? 2 : ranks - 1;
  for (int layout = 0; layout <= most_per_node + (ranks > 1); ++layout) {
    const garray_team_options options = {
        .ranks_per_node = layout > most_per_node ? most_per_node : layout,
        .transport = layout > most_per_node ? GARRAY_TRANSPORT_SERVED : GARRAY_TRANSPORT_AUTO};
    OK(garray_team_from_communicator(MPI_COMM_WORLD, &options, &team));
    tests();
    OK(garray_team_close(team));
    garray_team_destroy(team);
  }
}

#endif  // TESTS_C_EXPECT_H_

#!/usr/bin/env bash
# Runs module_checks on each path, and sees that an error without `stat` ends the job.
# shellcheck source=tests/expect.sh
source tests/expect.sh
export OPENBLAS_NUM_THREADS=1
program=tests/fortran/module_checks

expect 0 1 verified tools/mpi-test 3 60 "$program"
if [[ ${GARRAY_TEST_HOSTS:-} != 1 ]]; then
  expect 0 1 verified tools/mpi-test 1 60 "$program"
  for transport in rma served; do
    GARRAY_TRANSPORT=$transport GARRAY_RANKS_PER_NODE=2 expect 0 1 verified tools/mpi-test 4 60 "$program"
  done
  expect 1 1 'garray_get: (2:7, 1:5) is outside the bounds (1:6, 1:5) of array "numbers"' \
    tools/mpi-test 2 60 "$program" fail
fi
exit "$failures"

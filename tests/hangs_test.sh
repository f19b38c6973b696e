#!/usr/bin/env bash
# A job that would hang ends with a message, and one that garray cannot judge logs its wait.
# shellcheck disable=SC2317 # `expect` calls the functions.
set -uo pipefail
# shellcheck source=tests/expect.sh
source tests/expect.sh

if [[ ${GARRAY_TEST_HOSTS:-} == 1 ]]; then
  job() { tools/mpirun --timeout 40 --hosts 3 -n 3 tests/hangs "$@"; }
else
  job() { tools/mpirun --timeout 40 -n 3 tests/hangs "$@"; }
  # This one has the usual patience, and must end by itself before it is stopped.
  expect 1 1 'rank 1 waits in a halo update on array "grid" for rank 2 (round 10)' \
    tools/mpirun --timeout 15 -n 3 tests/hangs uneven-halo
  GARRAY_CHECK=1 expect 1 1 "rank 2 waits in MPI_Finalize" job sender-finalizes 0.1
  expect 0 2 "has waited 10 s in " job open-ended 0.1
  expect 0 1 "has waited 10 s in Team::Sync for rank 1" job no-team-spans 0.1
  export GARRAY_RANKS_PER_NODE=2
fi
expect 1 1 "rank 2 waits in the end of garray::Run" job sender-returns 0.1
expect 1 1 'ranks 0-1 wait in WaitUntil on array "flags" (rank 0: element [0] is 0)' \
  job sender-returns 0.1
expect 1 1 "rank 2 waits in the creation of a team" job make-team-alone 0.1
expect 1 1 "deadlock: " job uneven-halo 0.1
expect fails 1 'map "index": called from inside a function' job find-inside-function
GARRAY_CHECK=0 expect 0 0 "garray" job spin-on-get
GARRAY_CHECK=1 expect 1 1 "race on element [0]" job spin-on-get
exit "$failures"

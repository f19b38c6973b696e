#!/usr/bin/env bash
# Whole jobs that go wrong must end promptly, say why, and leave no shared memory behind.
# shellcheck disable=SC2317 # `expect` calls the functions.
set -uo pipefail
# shellcheck source=tests/expect.sh
source tests/expect.sh

job() { tools/mpirun --timeout 90 -n 3 "$@"; }
hosts() { tools/mpirun --timeout 90 --hosts 2 -n 4 "$@"; }
segments() { find /dev/shm -mindepth 1 -user "$(id -u)" | sort; }

if [[ ${GARRAY_TEST_HOSTS:-} == 1 ]]; then
  expect 0 0 "garray" hosts tests/faults succeed
  expect 1 1 "--mca osc sm,pt2pt" hosts --mca osc sm,rdma -x GARRAY_TRANSPORT=rma tests/faults succeed
  expect 0 1 "using the served transport" hosts --mca osc sm,rdma -x GARRAY_TRANSPORT=auto tests/faults succeed
  expect 1 1 "[error] no such input" hosts tests/faults fail-early
  SHM_SIZE=64m expect 1 1 'array "third": needs 46.0 MiB of shared memory on host1' \
    hosts tests/faults fill-shared-memory
  exit "$failures"
fi

before=$(segments)
for path in 0,auto 2,served 2,rma; do
  export GARRAY_RANKS_PER_NODE=${path%,*} GARRAY_TRANSPORT=${path#*,}
  expect 0 0 "garray" job tests/faults succeed
  expect 1 1 "rank 2 is in the end of garray::Run" job tests/faults return-early
  expect 1 1 "[rank 2] [error] no such input" job tests/faults fail-early
  expect 1 1 "rank 2 of the team destroyed it or returned early" job tests/faults leave-sub-team
  expect fails 1 'array "values": index [100000] is outside shape [100000] (rank 2)' \
    job tests/faults bad-index
  expect fails 1 'double elements have no operation "xor"' job tests/faults bad-op
  expect fails + "used after it was freed" job tests/faults use-after-free
  expect 0 0 "error" job tests/faults fork-and-exit
  expect fails + "signal 9" job tests/faults killed
done
if [[ $("${MPIRUN:-mpirun}" --version) == *") 4."* ]]; then # Open MPI 4.
  GARRAY_TRANSPORT=rma expect 1 1 "unsafe between pretend nodes" job --mca osc sm,rdma tests/faults succeed
  GARRAY_TRANSPORT=auto expect 0 1 "using the served transport" job --mca osc sm,rdma tests/faults succeed
  GARRAY_TRANSPORT=auto expect 0 1 "for rank 2 to answer a request" job --mca osc sm,rdma tests/faults stay-away
fi
GARRAY_TRANSPORT=served expect 0 0 "to answer a request" job tests/faults stay-away # A thread stands by.
unset GARRAY_RANKS_PER_NODE GARRAY_TRANSPORT
expect 1 + "uncaught exception: out of ideas" job tests/faults throw
expect fails 1 "no such input; ending the job" job tests/faults fail-while-others-wait
expect fails + "1 buffered updates are lost" job tests/faults free-under-updates
expect fails 1 "index [-1] is outside" job tests/faults bad-push
expect fails 1 'cannot flush: array "values": rank -1' job tests/faults bad-flush
expect fails 1 "position 2 is outside its 1 neighbours" job tests/faults bad-outbox
for kind in team array map queue locks tasks halo updates sync rounds; do
  expect fails 1 "used after it was moved from" tools/mpirun --timeout 90 -n 1 tests/faults "moved-$kind"
done
expect 0 0 "/dev/shm" comm -13 <(echo "$before") <(segments)

GARRAY_CHECK=1 expect 1 1 "race on element [0]" job tests/faults race
GARRAY_CHECK=1 expect 1 1 "race on element [0]" job tests/faults race-in-sub-team
GARRAY_CHECK=1 expect fails 1 "takes no global index or vertex number" job tests/faults global-as-local
GARRAY_CHECK=1 expect 0 2 "has waited 5 s in Team::Sync for rank 2" job tests/faults come-late
GARRAY_CHECK=maybe expect 1 1 'GARRAY_CHECK is "maybe"' job tests/faults succeed
expect 0 1 "busiest owner" tools/mpirun --timeout 90 -n 1 tests/faults succeed : \
  -n 1 env GARRAY_STATS=1 tests/faults succeed
GARRAY_LOG_LEVEL=debug expect 0 1 "[rank 1] [debug] new team" job tests/faults succeed
GARRAY_LOG_LEVEL=loud expect 1 1 'GARRAY_LOG_LEVEL is "loud"' job tests/faults succeed
GARRAY_TRANSPORT=fast expect 1 1 'GARRAY_TRANSPORT is "fast": use auto, rma or served' job tests/faults succeed
expect 1 1 "some ranks ask for the rma transport, and some for served" tools/mpirun --timeout 90 \
  -n 1 env GARRAY_TRANSPORT=rma tests/faults succeed : -n 1 env GARRAY_TRANSPORT=served tests/faults succeed
GARRAY_RANKS_PER_NODE=two expect 1 1 'GARRAY_RANKS_PER_NODE is "two"' job tests/faults succeed

expect 1 1 "FAILED on rank 2" job tests/broken_tests --gtest_filter='*LastRank*'
expect 124 1 "timed out" tools/mpirun --timeout 1 -n 2 tests/broken_tests --gtest_filter='*Hangs*'
exit "$failures"

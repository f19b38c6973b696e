#!/usr/bin/env bash
# garray-doctor passes a sound MPI on each path, and fails one that broken_mpi.c has spoiled.
# shellcheck disable=SC2317 # `expect` calls the function.
set -uo pipefail
# shellcheck source=tests/expect.sh
source tests/expect.sh

doctor() { tools/mpi-test "$1" 100 "${@:2}" garray/doctor/garray-doctor; }
spoiled=(env "LD_PRELOAD=$PWD/tests/broken_mpi.so")

if [[ ${GARRAY_TEST_HOSTS:-} == 1 ]]; then
  expect 0 1 "a busy target is not served" doctor 2
  exit "$failures"
fi
expect 0 1 "no fault found" doctor 1
expect 0 1 "a busy target is served" doctor 2
expect 0 1 "Usage" garray/doctor/garray-doctor --help
export GARRAY_RANKS_PER_NODE=1
expect 0 2 "656 checks right, 0 wrong" doctor 2
expect 0 1 "times as fast" doctor 2
if [[ $("${MPIRUN:-mpirun}" --version) == *") 4."* ]]; then # Open MPI 4.
  expect 0 1 "the only one here" tools/mpirun --timeout 100 -n 2 --mca osc sm garray/doctor/garray-doctor
fi
SPOIL=or expect 1 1 "FAULT: wrong results for uint64 or (one element); uint64 or (short box)" doctor 2 "${spoiled[@]}"
SPOIL=fetch expect 1 1 "min (box, fetched). Remedy" doctor 2 "${spoiled[@]}"
SPOIL=request expect 1 1 "wrong results for put with a request (one element)" doctor 2 "${spoiled[@]}"
SPOIL='get' expect 1 1 "wrong results for get blocking (short, gaps at the target)" doctor 2 "${spoiled[@]}"
SPOIL=window expect fails + "since other ranks hold that window" doctor 2 "${spoiled[@]}"
SPOIL=crash expect fails + "crashed in the atomics of uint64. Remedy" doctor 2 "${spoiled[@]}"
exit "$failures"

#!/usr/bin/env bash
# Runs an example that checks its own result and prints "verified": verified_test.sh NAME [ARG...]
set -euo pipefail
command=("examples/$1" "${@:2}") output=$TEST_TMPDIR/output

# check RANKS
check() {
  if ! tools/mpi-test "$1" 60 "${command[@]}" >"$output" 2>&1 </dev/null ||
    [[ $(grep -cx verified "$output") != 1 ]]; then
    echo "FAILED on $1 ranks, ${GARRAY_RANKS_PER_NODE:-all} to a node: ${command[*]}"
    cat "$output"
    exit 1
  fi
}

check 3
if [[ ${GARRAY_TEST_HOSTS:-} != 1 ]]; then
  check 1
  GARRAY_RANKS_PER_NODE=1 check 3
  GARRAY_RANKS_PER_NODE=2 check 3
fi

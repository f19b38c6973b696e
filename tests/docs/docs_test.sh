#!/usr/bin/env bash
# The whole programs of the manual print what it says.
# shellcheck disable=SC2317 # `expect` calls the function.
set -uo pipefail
# shellcheck source=tests/expect.sh
source tests/expect.sh

run() { GARRAY_CHECK=1 tools/mpi-test 2 60 "tests/docs/$1" "${@:2}"; }

expect 0 1 "[info] 2" run cxx_blocks README.md:1
expect 0 1 "rank 1 of 2 got 0" run cxx_blocks tutorial.md:1
expect 0 1 "remainder 0 came up 286 times" run cxx_blocks tutorial.md:2
expect 0 1 "vertex 99 is 99 steps away" run cxx_blocks tutorial.md:3
expect 0 1 "the scores add up to 1.000000" run cxx_blocks tutorial.md:4
expect 0 1 "the largest label is 5" run cxx_blocks graph-kernels.md:1
expect 0 1 "guest number 2" run cxx_blocks remote-calls.md:1
expect 0 1 "2 ranks" run c_blocks

# The benchmark times the tutorial's own kernels.
kernels() { sed -n '/^absl::StatusOr</,/^}/p' "$1"; }
expect 0 2 "ToArray()" kernels docs/tutorial.md
expect 0 0 "<" diff <(kernels docs/tutorial.md) <(kernels benchmarks/tutorial_kernels.h)
exit "$failures"

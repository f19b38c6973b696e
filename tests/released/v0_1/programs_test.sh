#!/usr/bin/env bash
# Part of the record of release 0.1, commit a83b8e2. Never edit it to follow a change: see BUILD.
#
# Runs each program with each of its flags: programs_test.sh checkpoints|core|graphs
set -euo pipefail
unset TEST_PREMATURE_EXIT_FILE XML_OUTPUT_FILE
export OMPI_MCA_odls_base_sigkill_timeout=0 # Or mpirun lingers for seconds after a failure.
here=tests/released/v0_1 file=$TEST_TMPDIR/file

# run STATUS TEXT PROGRAM [ARG...]: STATUS is a pattern, and TEXT is in the output.
run() {
  local output status=0
  output=$(tools/mpi-test "${ranks:-2}" 60 "${@:3}" 2>&1 </dev/null) || status=$?
  # shellcheck disable=SC2053 # The pattern is meant.
  [[ $status == $1 && $status != 124 && $output == *"$2"* ]] && return
  printf 'FAILED: %s\nstatus %s, and "%s" was expected in:\n%s\n' "${*:3}" "$status" "$2" "$output"
  exit 1
}

case $1 in
  checkpoints)
    run 0 verified examples/stencil --size=9 --steps=2 --picture="$file.picture" --save="$file"
    test -s "$file.picture"
    run 0 verified examples/stencil --steps=2 --load="$file"
    run 0 verified examples/kvstore --records=77 --operations=9 --mix=A --keys=uniform --save="$file"
    run 0 "77 records" examples/kvstore --operations=9 --mix=B --keys=zipfian --load="$file"
    run 0 verified examples/kvstore --records=9 --operations=9 --mix=C
    run 0 verified examples/kvstore --records=9 --operations=9 --mix=all
    ;;
  core)
    for target in :garray /c:c /doctor:garray-doctor /graph:graph /graph/files:files /io:io; do
      grep -qxF "//garray$target" "$here/public_targets" || { echo "//garray$target is not public" && exit 1; }
    done

    ranks=1 run 1 "failed on purpose" "$here/cxx_test_bin" fail
    ranks=1 run '[1-9]*' "aborted on purpose" "$here/cxx_test_bin" abort
    run 0 "no fault found" garray/doctor/garray-doctor
    run 0 Usage garray/doctor/garray-doctor --help
    run 0 verified examples/gups --log-size=8 --batch=100 --collective
    run 0 verified examples/tasks --order=8 --tile=4
    for completion in fence flush flush-all flush-local; do
      run 0 verified examples/transpose --order=8 --iterations=2 --tile=2 --completion=$completion --puts=2
    done
    echo "to be or not to go" >"$file"
    run 0 "2 to" examples/wordcount "$file" --top=1
    ;;
  graphs)
    run 0 "[info] 2" examples/hello
    run 0 verified examples/histogram
    printf '%s\n' '1 2 4' '2 3 5' '1 3 20' >"$file"
    run 0 "2 (vertex 3)" examples/degrees "$file" --top=1
    run 0 "3 9" examples/graph sssp "$file" --format=edges --source=1 --output=- --verify --trials=2
    run 0 "1 1" examples/graph sssp "$file" --undirected --unweighted --source=3 --output=-
    run 0 verified examples/graph pagerank --kronecker=4 --seed=2 --iterations=3 --damping=0.5 --tolerance=1e-9 --verify
    printf '%s\n' '%%MatrixMarket matrix coordinate pattern general' '3 3 2' '1 2' '2 3' >"$file"
    run 0 "3 2" examples/graph bfs "$file" --format=mtx --output=-
    printf '%s\n' '3 2' 2 '1 3' 2 >"$file"
    run 0 "3 1" examples/graph components "$file" --format=metis --output=-
    printf '%s\n' 'p sp 3 2' 'a 1 2 4' 'a 2 3 5' >"$file"
    run 0 "3 9" examples/graph sssp "$file" --format=dimacs --output=-
    ;;
  *) exit 2 ;;
esac

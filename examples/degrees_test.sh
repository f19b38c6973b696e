#!/usr/bin/env bash
# Runs examples/degrees as a user would: degrees_test.sh RANKS...
set -euo pipefail
graph=$TEST_TMPDIR/graph.txt output=$TEST_TMPDIR/output errors=$TEST_TMPDIR/errors

degrees() { tools/mpi-test "$ranks" 60 examples/degrees "$@" >"$output" 2>"$errors"; }

fail() {
  echo "FAILED on $ranks ranks, ${GARRAY_RANKS_PER_NODE:-all} to a node: $1"
  cat "$output" "$errors"
  exit 1
}

# expect_output ARG... <EXPECTED
expect_output() {
  degrees "$@" </dev/null || fail "degrees $*"
  diff - "$output" || fail "wrong output from degrees $*"
}

# expect_error TEXT ARG...: the job fails by itself, prints no result, and says TEXT once.
expect_error() {
  local status=0
  degrees "${@:2}" || status=$?
  [[ $status == 1 && ! -s $output ]] || fail "degrees ${*:2} exited with $status"
  [[ $(grep -cF -- "$1" "$errors") == 1 ]] || fail "expected '$1' once"
}

check_degrees() {
  printf '%s\n' 'from,to' 9,0 9,4 9,4 2,4 2,9 7,7 7,0 5,9 >"$graph"
  expect_output "$graph" <<END
edges: 8
largest in-degrees:
  3 (vertex 4)
  2 (vertex 0)
  2 (vertex 9)
largest out-degrees:
  3 (vertex 9)
  2 (vertex 2)
  2 (vertex 7)
END
}

for ranks; do
  check_degrees
  if [[ ${GARRAY_TEST_HOSTS:-} != 1 ]]; then
    ((ranks <= 1)) || GARRAY_RANKS_PER_NODE=1 check_degrees
    ((ranks <= 2)) || GARRAY_RANKS_PER_NODE=2 check_degrees
  fi
done

ranks=3
echo "1 0" >"$graph" # Fewer vertices than ranks, and than were asked for.
expect_output --top=5 "$graph" <<END
edges: 1
largest in-degrees:
  1 (vertex 0)
largest out-degrees:
  1 (vertex 1)
END

printf '%s\n' 'ann bob 7' '0 1 7' >"$graph" # The file is read twice, and the warning comes once.
expect_output --source-column=2 --target-column=1 "$graph" <<END
edges: 1
largest in-degrees:
  1 (vertex 0)
largest out-degrees:
  1 (vertex 1)
END
[[ $(grep -c 'graph.txt:1: .*--header-lines=1' "$errors") == 1 ]] || fail "expected one warning"

degrees --help || fail "--help"
[[ $(grep -c Usage: "$output") == 1 ]] || fail "expected the help once"
expect_error "FILE is required"
expect_error "--top" --top=0 "$graph"
expect_error "absent.txt: No such file" absent.txt
printf '%s\n' '1 2' '3 4' '5 6' '7 x' '8 9' '-1 0' >"$graph"
expect_error "graph.txt:4: a vertex id is not a whole number" "$graph"
echo "0 9223372036854775807" >"$graph"
expect_error "9223372036854775807" "$graph"
echo "0 1000000000000000" >"$graph"
expect_error "1000000000000000" "$graph"

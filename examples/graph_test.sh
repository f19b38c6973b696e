#!/usr/bin/env bash
# Runs examples/graph and garray-graph as a user would: graph_test.sh results|command|misuse
set -euo pipefail
folder=$TEST_TMPDIR/files output=$TEST_TMPDIR/output errors=$TEST_TMPDIR/errors
edges=$folder/edges.csv values=$folder/values.txt
mkdir "$folder"
program=examples/graph

# On 0 ranks means without a launcher, which takes a second or two to end a job that fails.
graph() {
  local launch=(tools/mpi-test "$ranks" 60)
  ((ranks > 0)) || launch=(timeout 60 env OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_pml=ob1)
  "${launch[@]}" "$program" "$@" </dev/null >"$output" 2>"$errors"
}

fail() {
  echo "FAILED on $ranks ranks: $1"
  cat "$output" "$errors"
  exit 1
}

# expect_summary_only ARG... <EXPECTED
expect_summary_only() {
  graph "$@" || fail "graph $*"
  diff - "$output" || fail "wrong summary from graph $*"
}

# expect_summary KERNEL ARG... <EXPECTED: also, standard error has the two times and nothing else.
expect_summary() {
  expect_summary_only "$@"
  [[ $(<"$errors") =~ ^load:\ [0-9.]+\ s$'\n'$1:\ [0-9.]+\ s$ ]] || fail "wrong times from graph $*"
}

# expect_lines FILE LINE...
expect_lines() { printf '%s\n' "${@:2}" | diff - "$1" || fail "wrong lines in $1"; }

# expect_error TEXT ARG...: the job fails by itself, prints no result, and says TEXT once.
expect_error() {
  local status=0
  graph "${@:2}" || status=$?
  [[ $status == 1 && ! -s $output ]] || fail "graph ${*:2} exited with $status"
  [[ $(grep -cF -- "$1" "$errors") == 1 ]] || fail "expected '$1' once"
}

big=9000000000000000000 never=9223372036854775807
printf '%s\n' from,to,length 10,20,0.1 20,30,0.2 10,30,5 10,30,4 30,3,1 3000,$big,2 >"$edges"

check_kernels() {
  expect_summary bfs "$edges" --verify --trials=3 --output="$values" <<END
vertices: 6
arcs: 5 (directed)
source: 10 (the smallest id with an outgoing arc)
reached: 4
depth: 2
sum of depths: 4
verified
END
  expect_lines "$values" '3 2' '10 0' '20 1' '30 1' "3000 $never" "$big $never"

  expect_summary sssp "$edges" --undirected --source=010 --verify --output="$values" <<END
vertices: 6
arcs: 10 (undirected, counted both ways)
source: 10
reached: 4
greatest distance: 1.3
sum of distances: 1.7
verified
END
  expect_lines "$values" '3 1.3' '10 0' '20 0.1' '30 0.30000000000000004' '3000 Infinity' \
    "$big Infinity"

  expect_summary components "$edges" --output="$values" <<END
vertices: 6
arcs: 5 (directed)
components: 2
vertices in the largest: 4 (label 3)
END
  expect_lines "$values" '3 3' '10 3' '20 3' '30 3' '3000 3000' "$big 3000"

  printf '%s\n' 'p sp 2 1' 'a 1 2 7' >"$folder/pair" # Fewer vertices than ranks.
  expect_summary pagerank "$folder/pair" --format=dimacs --damping=0.5 --iterations=1 \
    --tolerance=0.01 --verify --output="$values" <<END
vertices: 2
arcs: 1 (directed)
iterations: 1
last change: 0.25 (still above the tolerance)
top PageRanks:
  6.250000e-01 (vertex 2)
  3.750000e-01 (vertex 1)
verified
END
  expect_lines "$values" '1 0.375' '2 0.625'
}

check_results() {
  for ranks in 1 3; do check_kernels; done

  # More lines than are streamed at once, and the same ones from any number of ranks.
  ranks=1
  graph components --kronecker=17 --seed=5 --output="$values" || fail "--kronecker"
  ranks=2
  graph components --kronecker=17 --seed=5 --output=/dev/stdout || fail "/dev/stdout"
  cmp "$values" "$output" || fail "a stream and a file differ"
  grep -q '^components: [0-9]*$' "$errors" || fail "expected the summary on standard error"

  # A guess is reported once, and not at all if options settle it.
  local table=$folder/table.txt
  printf '%s\n' '3 2' '1 2 7 0.5' '2 3 7 0.25' >"$table"
  graph sssp "$table" || fail "a count line"
  [[ $(grep -c 'table.txt:1: .*--header-lines=1' "$errors") == 1 ]] || fail "expected one warning"
  expect_summary sssp "$table" --header-lines=1 --source-column=2 --target-column=1 \
    --weight-column=4 --source=3 <<END
vertices: 3
arcs: 2 (directed)
source: 3
reached: 3
greatest distance: 0.75
sum of distances: 1
END

  graph components "$edges" --output="$folder/plain.csv" || fail "a name that ends in .csv"
  [[ $(head -n 1 "$folder/plain.csv") == '3 3' ]] || fail "expected plain lines under any name"

  chmod 600 "$values"
  ln -s values.txt "$folder/link"
  graph sssp "$edges" --unweighted --source=3000 --output="$folder/link" || fail "a link"
  [[ $(tail -n 1 "$values") == "$big 1" ]] || fail "expected the link to be followed"
  [[ $(stat -c %a "$values") == 600 ]] || fail "expected the permissions to stay"
}

# says TEXT ARG...: the job succeeds, and its summary has a line TEXT.
says() {
  graph "${@:2}" || fail "garray-graph ${*:2}"
  grep -qxF -- "$1" "$output" || fail "expected the line '$1'"
}

# spoil PYTHON: changes the group `g` of a copy of the checkpoint, as another program might.
spoil() {
  cp "$saved" "$folder/spoilt.h5"
  /usr/bin/python3 -c "
import h5py
with h5py.File('$folder/spoilt.h5', 'r+') as file:
    g = file['graph']
    for data in g.values(): del data.attrs['garray_checksum']
    $1"
}

check_command() {
  program=examples/garray-graph ranks=3
  local people=$folder/people.csv table=$folder/table.csv copy
  saved=$folder/people.h5
  printf '%s\r\n' source,target,weight '"Lee, Ann",bob,1' 'bob,=1+1,2' '=1+1,"Lee, Ann",3' \
    '=1+1,007,1' '=1+1,007,4' >"$people"
  says 'triangles: 1' triangles "$people" --names --verify --placement=scattered --output="$table"
  expect_lines "$table" name,triangles '"007",0' "\"'=1+1\",1" '"Lee, Ann",1' bob,1
  says 'strong components: 2' strong-components "$people" --names --verify --output="$values"
  expect_lines "$values" '007 007' '=1+1 =1+1' '"Lee, Ann" =1+1' 'bob =1+1'

  # Each form that convert writes holds the same graph.
  for copy in "$saved" "$folder"/copy.{csv,tsv,txt}; do
    ranks=3
    says 'vertices: 4' convert "$people" "$copy" --names --repeats=sum
    ranks=2
    says 'source: "Lee, Ann"' sssp "$copy" --names --source='Lee, Ann' --output="$values"
    expect_lines "$values" '007 8' '=1+1 3' '"Lee, Ann" 0' 'bob 1'
  done
  says 'greatest distance: 2' sssp "$saved" --undirected --unweighted --source=bob
  says 'sum of betweenness: 6' betweenness "$saved" --samples=9 --verify

  ranks=0
  expect_summary_only stats "$saved" --undirected <<END
vertices: 4
arcs: 8 (undirected, counted both ways)
self-loops: 0
isolated vertices: 0
weights: 1 to 5
least degree: 1
mean degree: 2
largest degrees:
  3 (vertex =1+1)
  2 (vertex "Lee, Ann")
  2 (vertex bob)
  1 (vertex 007)
END
  says 'greatest core: 2' cores "$saved" --verify --output="$folder/cores.h5"
  says 'mean clustering: 0.291667' clustering "$folder/cores.h5" --verify
  printf '%s\n' '1 2 0.5' '3 2 4' >"$edges"
  for copy in "$folder"/small.{mtx,csv,txt}; do
    says 'vertices: 3' convert "$edges" "$copy" --undirected
    says 'greatest distance: 4.5' sssp "$copy"
  done
  says 'communities: 2' communities "$copy" --iterations=1 --verify --output="$table"
  expect_lines "$table" id,community 1,2 2,1 3,2

  expect_error "use --names" pagerank "$people"
  expect_error 'no vertex is named "Bob"' bfs "$saved" --source=Bob
  expect_error "numbers the vertices from 1 to 4" convert "$saved" "$folder/people.mtx"
  expect_error "does not write .gz files" cores "$saved" --output="$values.gz"
  expect_error "would overwrite the input" convert "$saved" "$saved"
  expect_error 'there is none of that name' stats "$saved" --graph=web
  spoil "g['targets'][0] = 9"
  expect_error "its targets are out of order, or no vertices" stats "$folder/spoilt.h5"
  spoil "g['targets'][-1] = 0"
  expect_error "its arcs are not all listed at both their ends" stats "$folder/spoilt.h5"
  spoil "g['target_ends'][0] = 3"
  expect_error "its target_ends are negative or fall" stats "$folder/spoilt.h5"
  spoil "g['ids'][3] = 4"
  expect_error "its ids do not all have a name" stats "$folder/spoilt.h5"
  spoil "g.attrs['garray_graph'] = 2"
  expect_error "the layout of version 2" stats "$folder/spoilt.h5"
  spoil "wide = g.pop('targets')[...].astype('i8'); g['targets'] = wide"
  says 'triangles: 1' triangles "$folder/spoilt.h5"
}

check_misuse() {
  ranks=3
  graph --help || fail "--help"
  [[ $(grep -c Usage: "$output") == 1 ]] || fail "expected the help once"
  expect_error "--source is for bfs, sssp and betweenness, not pagerank" pagerank "$edges" --source=10
  expect_error "absent/values: No such file" bfs --kronecker=40 --output="$folder/absent/values"
  echo old >"$values"
  expect_error "no vertex with id 11" bfs "$edges" --source=11 --output="$values"
  expect_lines "$values" old

  ranks=0
  expect_error "KERNEL is required"
  expect_error "dfs" dfs "$edges"
  expect_error "give a FILE or --kronecker=SCALE" bfs
  expect_error "supposing that half of its 1099511627776 ids have an edge" bfs --kronecker=40
  expect_error "not both" bfs "$edges" --kronecker=4
  expect_error "--weight-column is for a FILE" sssp --kronecker=4 --weight-column=3
  expect_error "--seed is for --kronecker" bfs "$edges" --seed=4
  expect_error "--iterations is for pagerank and communities, not sssp" sssp "$edges" --iterations=2
  expect_error '"nan" is not a number from 0 to 1' pagerank "$edges" --damping=nan
  expect_error "is not a whole number" bfs "$edges" --source=9223372036854775808
  expect_error "would overwrite the input" bfs "$edges" --output="$folder/./edges.csv"
  expect_error "--output= has no value" bfs --output= "$values" "$edges"
  expect_error "--output: the value is missing" bfs "$edges" --output --verify
  expect_error "it is a folder" bfs "$edges" --output="$folder"
  expect_error "No space left" bfs "$edges" --output=/dev/full
  expect_error "absent.txt" bfs absent.txt
  printf '%s\n' '1 2 3' '2 3 -1' >"$edges"
  expect_error "edges.csv:2:" sssp "$edges"
  graph bfs "$edges" || fail "a search minds a negative weight"
  printf '%s\n' '1 2 3' '2 3 heavy' >"$edges"
  expect_error "edges.csv:2:" bfs "$edges"
  graph bfs "$edges" --unweighted || fail "--unweighted minds the third column"
  : >"$edges"
  expect_error "edges.csv" components "$edges"
}

"check_$1"
[[ -z $(find "$folder" -name '*.part') ]] || fail "a temporary file was left"

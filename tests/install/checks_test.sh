#!/usr/bin/env bash
# Gives check-headers and check-boundary a small tree that is right, and then one mistake at a time.
set -euo pipefail
tools=$PWD/tools
cd "$TEST_TMPDIR"
export MPICC=cc MPICXX=c++

mkdir -p right/{garray/{c,team/internal,graph/{internal/kernels,files}},examples}
echo '#include "garray/team/internal/state.h"' >right/garray/team/team.h
echo '#include "garray/team/team.h"' >right/garray/garray.h
echo '#include "garray/garray.h"' >right/garray/graph/bfs.h
echo 'struct State;' >right/garray/team/internal/state.h
echo '#include "garray/graph/internal/part.h"  // Not internal::State.' >right/garray/graph/graph.h
echo 'namespace graph_internal {}' >right/garray/graph/internal/part.h
echo 'int garray_rank(void);' >right/garray/c/garray.h
echo '#include "garray/graph/graph.h"' >right/examples/hello.cc
"$tools/check-headers" right -Iright
"$tools/check-boundary" right

# refuses CHECK FILE LINE: with LINE added to FILE, the check fails and names that file.
refuses() {
  rm -rf wrong && cp -r right wrong
  echo "$3" >>"wrong/$2"
  local output
  if output=$("$tools/$1" wrong -Iwrong 2>&1) || [[ $output != *"$2"* ]]; then
    echo "$1 did not refuse '$3' in $2: $output" >&2 && exit 1
  fi
}

refuses check-headers garray/graph/graph.h 'State* Declared();'
refuses check-headers garray/team/team.h 'std::vector<int> Ranks();'
refuses check-headers garray/team/team.h '#include "garray/team/internal/absent.h"'
refuses check-headers garray/graph/bfs.h 'Undeclared Call();' # After a precompiled header.
refuses check-headers garray/team/internal/unused.h 'struct Unused;'
refuses check-headers garray/c/garray.h 'bool garray_ready(void);'
refuses check-boundary garray/graph/graph.h '#include "garray/team/internal/state.h"'
refuses check-boundary garray/graph/files/read.cc 'garray::internal::LogWarning(text);'
refuses check-boundary garray/graph/internal/part.h 'using namespace internal;'
refuses check-boundary garray/graph/internal/kernels/bfs.cc 'const auto& part = PartOf(graph);'
refuses check-boundary garray/graph/internal/kernels/bfs.cc '#include "garray/graph/internal/bits.h"'
refuses check-boundary examples/hello.cc '#include <garray/graph/internal/part.h>'
refuses check-boundary examples/hello.cc 'garray::graph_internal::PartOf(graph);'
refuses check-boundary examples/histogram.c 'garray_internal_note_line(0, 0);'

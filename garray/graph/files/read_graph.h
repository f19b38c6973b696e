#ifndef GARRAY_GRAPH_FILES_READ_GRAPH_H_
#define GARRAY_GRAPH_FILES_READ_GRAPH_H_

#include <cstdint>
#include <string>

#include "absl/functional/function_ref.h"
#include "garray/garray.h"
#include "garray/graph/files/options.h"  // IWYU pragma: export
#include "garray/graph/graph.h"

namespace garray {

// Collective. Reads a graph file that every rank can open; docs/graph-files.md has the formats.
// Returns one error on all ranks, with the file, the line and the cause; it is ResourceExhausted
// if a rank runs out of memory or file descriptors. Where it has to guess, it warns: see `warn`.
absl::StatusOr<Graph> ReadGraph(const Team& team, const std::string& path,
                                const ReadGraphOptions& options = {});

// Collective. Calls `visit` on one rank for each arc of the file, holding only a buffer in memory.
// An undirected edge is two arcs, or one if it is a self-loop. Repeated arcs are all visited, and
// vertices without arcs are not. `visit` makes no collective call. A malformed file fails as in
// ReadGraph, perhaps after some visits. It refuses `options.names`.
absl::Status ReadArcs(
    const Team& team, const std::string& path, const ReadGraphOptions& options,
    absl::FunctionRef<void(int64_t source_id, int64_t target_id, double weight)> visit);

}  // namespace garray

#endif  // GARRAY_GRAPH_FILES_READ_GRAPH_H_

// A Matrix Market file as a matrix, for garray/linear.
#ifndef GARRAY_GRAPH_FILES_INTERNAL_READ_ENTRIES_H_
#define GARRAY_GRAPH_FILES_INTERNAL_READ_ENTRIES_H_

#include <span>
#include <string>

#include "absl/functional/function_ref.h"
#include "garray/garray.h"
#include "garray/graph/files/internal/parser.h"
#include "garray/graph/files/internal/value_range.h"

namespace garray::graph_internal {

// Collective. Calls `visit` on one rank for each entry, and for its mirror image if the file has a
// symmetry. Indices start at 1. Returns the shape. It fails as ReadGraph does, and for a value
// outside `range`.
absl::StatusOr<Index<2>> ReadEntries(const Team& team, const std::string& path, ValueRange range,
                                     absl::FunctionRef<void(std::span<const FileEdge>)> visit);

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_FILES_INTERNAL_READ_ENTRIES_H_

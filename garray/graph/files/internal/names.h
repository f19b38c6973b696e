// What the name of a graph file says. Case and a final .gz do not matter.
#ifndef GARRAY_GRAPH_FILES_INTERNAL_NAMES_H_
#define GARRAY_GRAPH_FILES_INTERNAL_NAMES_H_

#include <string>

#include "absl/status/statusor.h"
#include "garray/graph/files/options.h"

namespace garray::graph_internal {

// In lower case, with its dot.
std::string Extension(const std::string& path);

GraphFormat FormatOfName(const std::string& path);

struct GraphPaths {
  std::string edges;
  std::string vertices;  // Empty unless the graph is a Graphalytics pair.
};

// Given either file of a Graphalytics pair, NAME.e and NAME.v, finds the other.
absl::StatusOr<GraphPaths> FindGraphPaths(const std::string& path);

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_FILES_INTERNAL_NAMES_H_

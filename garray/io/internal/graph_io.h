// A graph's group in a file. The graph package says which arrays it holds.
#ifndef GARRAY_IO_INTERNAL_GRAPH_IO_H_
#define GARRAY_IO_INTERNAL_GRAPH_IO_H_

#include <hdf5.h>

#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/array/any_array.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/stored_graph.h"

namespace garray::internal {

// The arrays of a graph, each with its name in the group.
using GraphArrays = std::vector<std::pair<std::string, AnyArray>>;

// Collective.
absl::Status WriteGraph(const Graph& graph, const std::string& name, const GraphArrays& arrays,
                        hid_t file);

// Whether `name`, which exists, is the group of a graph.
bool IsGraph(hid_t file, const std::string& name);
// Returns InvalidArgument if it is not, and Unimplemented for a later version.
absl::StatusOr<graph_internal::GraphFlags> ReadGraphFlags(hid_t file, const std::string& name);

}  // namespace garray::internal

#endif  // GARRAY_IO_INTERNAL_GRAPH_IO_H_

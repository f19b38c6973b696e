#ifndef GARRAY_GRAPH_FILES_OPTIONS_H_
#define GARRAY_GRAPH_FILES_OPTIONS_H_

#include <cstdint>
#include <functional>
#include <optional>

namespace garray {

enum class GraphFormat : uint8_t { kEdgeList, kMatrixMarket, kMetis, kDimacs };

// The same on every rank.
struct ReadGraphOptions {
  std::optional<GraphFormat> format = {};  // By default, from the file's banner or name.
  // True leaves each to the file. False makes the graph undirected; or ignores weights, and an edge
  // list's third column.
  bool directed = true;
  bool weighted = true;

  bool discard_weights = false;          // Checks them, but keeps none.
  bool refuse_negative_weights = false;  // So that the error names the line.
  // Called now and then with the fraction of this rank's share that has been read.
  std::function<void(double fraction)> progress = {};
};

}  // namespace garray

#endif  // GARRAY_GRAPH_FILES_OPTIONS_H_

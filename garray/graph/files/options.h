#ifndef GARRAY_GRAPH_FILES_OPTIONS_H_
#define GARRAY_GRAPH_FILES_OPTIONS_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "garray/graph/graph_options.h"  // IWYU pragma: export

namespace garray {

enum class GraphFormat : uint8_t { kEdgeList, kMatrixMarket, kMetis, kDimacs, kAdjacencyList };

// The same on every rank.
struct ReadGraphOptions {
  std::optional<GraphFormat> format = {};  // By default, from the file's banner or name.
  // True leaves each to the file. False makes the graph undirected; or ignores weights, whatever
  // their column holds.
  bool directed = true;
  bool weighted = true;

  bool discard_weights = false;          // Checks them, but keeps none.
  bool refuse_negative_weights = false;  // So that the error names the line.
  // Called now and then with the fraction of this rank's share that has been read.
  std::function<void(double fraction)> progress = {};

  // An edge list's columns, each as a name in its header row, in any case, or as a number from 1:
  // "cost" or "4". The weight's may also name one of NetworkX's attributes. One that is left empty
  // comes from the header row, or else the order is source, target, weight.
  std::string source_column = {};
  std::string target_column = {};
  std::string weight_column = {};
  // How many lines at the top of an edge list are no edges, comments and blank lines included. By
  // default, those before the first line that has a number for its source; or with `names`, up to a
  // first line that names the columns.
  std::optional<int64_t> header_lines = {};

  // Called on rank 0 alone, once for each guess that a successful read had to make. The message has
  // the file, the line and the option that settles the guess. By default it goes to garray's log.
  std::function<void(const std::string& message)> warn = {};

  // The vertices of an edge list or an adjacency list are names, and not ids; see VertexNames.
  bool names = false;
  // As in GraphOptions. With `discard_weights`, `repeats` has no effect.
  RepeatedArcs repeats = RepeatedArcs::kLeast;
  VertexPlacement placement = VertexPlacement::kById;
  std::string name = {};
};

}  // namespace garray

#endif  // GARRAY_GRAPH_FILES_OPTIONS_H_

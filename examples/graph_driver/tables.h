// A graph, or a value for each of its vertices, as text.
#ifndef EXAMPLES_GRAPH_DRIVER_TABLES_H_
#define EXAMPLES_GRAPH_DRIVER_TABLES_H_

#include <cstdint>
#include <string>

#include "garray/garray.h"
#include "garray/graph/graph.h"

namespace garray::examples {

enum class TableStyle : uint8_t {
  kPlain,         // Fields apart by a blank, as in LDBC Graphalytics.
  kCsv,           // RFC 4180, with a header row and LF for line ends.
  kTsv,           // The same with tabs.
  kMatrixMarket,  // Only for arcs.
};

// What a kernel gives each vertex.
struct Column {
  const char* name;
  bool holds_ids = false;  // They are written as names, if the vertices have those.
};

// One-sided. The id, or the name as a plain table has it.
absl::StatusOr<std::string> DescribeVertex(const Graph& graph, int64_t id);

// Collective. This rank's part of a table with a row for each vertex, by ascending id. T is int64_t
// or double; a double has the fewest digits that read back as the same number.
template <class T>
absl::StatusOr<std::string> VertexTable(const Graph& graph, const Array<T>& values, Column column,
                                        TableStyle style);

// Collective. The same with a row for each arc, or undirected edge, which ReadGraph reads back. For
// Matrix Market it returns InvalidArgument unless the ids are 1 to the number of vertices.
absl::StatusOr<std::string> ArcTable(const Graph& graph, TableStyle style);

}  // namespace garray::examples

#endif  // EXAMPLES_GRAPH_DRIVER_TABLES_H_

// Reads a text edge list in parts, so that each rank parses only its own share of the bytes.
//
// A line holds a source id and a target id, both non-negative integers, apart by blanks, a comma
// or a semicolon, and quoted or not. Further columns are ignored. So are blank lines, comments
// that begin with '#' or '%', a byte-order mark, and lines before the first edge that do not begin
// with a number. Lines end in LF, CRLF or CR. After KONECT's header "% sym", a line stands for an
// edge in each direction.

#ifndef EXAMPLES_EDGE_LIST_H_
#define EXAMPLES_EDGE_LIST_H_

#include <cstdint>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace garray::examples {

struct Edge {
  int64_t source = 0;
  int64_t target = 0;

  friend bool operator==(const Edge&, const Edge&) = default;
};

// Calls `visit` for each edge in part `part` of `parts` of the file, holding only a buffer in
// memory. Parts 0 to `parts` - 1 in turn give every edge once, in the file's order.
//
// Stops at the first bad line, with a message that names the file, the line and the cause. The
// lowest part that fails has the same message for any `parts`. A file that cannot be read, is not
// text or has no edge fails in every part.
absl::Status ReadEdgeList(const std::string& path, int part, int parts,
                          absl::FunctionRef<void(Edge)> visit);

}  // namespace garray::examples

#endif  // EXAMPLES_EDGE_LIST_H_

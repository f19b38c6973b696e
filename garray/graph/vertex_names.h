#ifndef GARRAY_GRAPH_VERTEX_NAMES_H_
#define GARRAY_GRAPH_VERTEX_NAMES_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "garray/garray.h"

namespace garray {
namespace graph_internal {
struct GraphAccess;
}  // namespace graph_internal

// The names of a graph's vertices, if it was built from names. A vertex's id is then the position
// of its name among all in bytewise order, so the smallest id has the first name. A graph that is
// made from another keeps its ids and names. The calls are one-sided.
class VertexNames {
 public:
  int64_t size() const { return ends_.size(); }

  // Return OutOfRange for an id that is negative, or not below size().
  absl::StatusOr<std::string> Name(int64_t id) const;
  absl::StatusOr<std::vector<std::string>> Names(std::span<const int64_t> ids) const;

  // Return NotFound for a name that no vertex has. They take two round trips for each bit of
  // size().
  absl::StatusOr<int64_t> Id(std::string_view name) const;
  absl::StatusOr<std::vector<int64_t>> Ids(std::span<const std::string> names) const;

 private:
  friend struct graph_internal::GraphAccess;

  VertexNames(Array<int64_t> ends, Array<uint8_t> bytes)
      : ends_(std::move(ends)), bytes_(std::move(bytes)) {}

  Array<int64_t> ends_;  // By id: where its name ends in `bytes_`.
  Array<uint8_t> bytes_;
};

}  // namespace garray

#endif  // GARRAY_GRAPH_VERTEX_NAMES_H_

#ifndef GARRAY_GRAPH_INTERNAL_GRAPH_ACCESS_H_
#define GARRAY_GRAPH_INTERNAL_GRAPH_ACCESS_H_

#include <cstdint>
#include <memory>
#include <utility>

#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/part.h"
#include "garray/graph/vertex_names.h"

namespace garray::graph_internal {

// The way in for the code that makes, saves and loads graphs.
struct GraphAccess {
  static Graph Make(Array<int64_t> ids, const Distribution<1>& arc_distribution,
                    std::shared_ptr<Part> part) {
    return {std::move(ids), arc_distribution, std::move(part)};
  }

  static void SetNames(Graph& graph, Array<int64_t> ends, Array<uint8_t> bytes) {
    graph.names_ =
        std::make_shared<const VertexNames>(VertexNames(std::move(ends), std::move(bytes)));
  }
  static void ShareNames(const Graph& from, Graph& to) { to.names_ = from.names_; }
  static const Array<int64_t>& EndsOf(const VertexNames& names) { return names.ends_; }
  static const Array<uint8_t>& BytesOf(const VertexNames& names) { return names.bytes_; }
};

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_GRAPH_ACCESS_H_

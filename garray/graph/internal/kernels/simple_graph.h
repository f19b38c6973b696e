// The *simple* graph has one undirected edge between two vertices that share any arc, and no
// self-loop. Triangles, clustering and cores are defined on it.
#ifndef GARRAY_GRAPH_INTERNAL_KERNELS_SIMPLE_GRAPH_H_
#define GARRAY_GRAPH_INTERNAL_KERNELS_SIMPLE_GRAPH_H_

#include <algorithm>
#include <cstdint>
#include <span>

#include "garray/graph/local_graph.h"
#include "garray/graph/local_vertex.h"

namespace garray::graph_internal {

// Calls `visit(far, arcs)` for each neighbour of an own `vertex` there, ascending. `arcs` is how
// many arcs join the two: 1 or 2, and always 2 in an undirected graph.
template <class Visit>
void ForEachSimpleNeighbor(const LocalGraph& local, LocalVertex vertex, Visit visit) {
  const std::span<const LocalVertex> out = local.Neighbors(vertex);
  const auto offer = [&](LocalVertex far, uint32_t arcs) {
    if (far != vertex) visit(far, arcs);
  };
  if (!local.directed()) {
    for (const LocalVertex far : out) offer(far, 2);
    return;
  }
  auto next = out.begin();
  for (const LocalVertex source : local.InNeighbors(vertex)) {
    while (next != out.end() && *next < source) offer(*next++, 1);
    const bool mutual = next != out.end() && *next == source;
    offer(source, mutual ? 2 : 1);
    if (mutual) ++next;
  }
  while (next != out.end()) offer(*next++, 1);
}

inline uint32_t SimpleDegree(const LocalGraph& local, LocalVertex vertex) {
  if (!local.directed()) {
    return local.Degree(vertex) -
           (std::ranges::binary_search(local.Neighbors(vertex), vertex) ? 1 : 0);
  }
  uint32_t degree = 0;
  ForEachSimpleNeighbor(local, vertex, [&](LocalVertex /*far*/, uint32_t /*arcs*/) { ++degree; });
  return degree;
}

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_KERNELS_SIMPLE_GRAPH_H_

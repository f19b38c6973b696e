#ifndef GARRAY_GRAPH_INTERNAL_FRONTIER_SIZE_H_
#define GARRAY_GRAPH_INTERNAL_FRONTIER_SIZE_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "garray/garray.h"
#include "garray/graph/internal/courier.h"
#include "garray/graph/internal/part.h"
#include "garray/graph/local_vertex.h"

namespace garray::graph_internal {

// The size of a set of vertices, by which a step chooses to push or to pull.
struct FrontierSize {
  void Add(const Part& part, LocalVertex vertex) {
    ++vertices;
    arcs += part.degrees[vertex.index()];
  }
  friend FrontierSize operator+(const FrontierSize& a, const FrontierSize& b) {
    return {a.vertices + b.vertices, a.arcs + b.arcs};
  }

  int64_t vertices = 0;
  int64_t arcs = 0;  // Those out of them.
};

inline FrontierSize SizeOf(const Part& part, std::span<const LocalVertex> vertices) {
  FrontierSize size;
  for (const LocalVertex vertex : vertices) size.Add(part, vertex);
  return size;
}

// The same for own vertices. It reads where their rows are, which a push from them does next.
inline FrontierSize SizeOfOwn(const Part& part, std::span<const LocalVertex> vertices) {
  int64_t arcs = 0;
  for (const LocalVertex vertex : vertices) arcs += std::ssize(part.out.Row(part.OffsetOf(vertex)));
  return {std::ssize(vertices), arcs};
}

// Collective. The size of all ranks' own `vertices`.
inline absl::StatusOr<FrontierSize> CountFrontier(Courier& courier,
                                                  std::span<const LocalVertex> vertices) {
  return courier.Round(
      Courier::Purpose::kCount, [&] { return SizeOfOwn(courier.part(), vertices); }, std::plus<>());
}

// Starts to load the rows of the own vertices that come some way after vertices[i].
// It must be inlined: GCC drops a call that only prefetches.
[[gnu::always_inline]] inline void PrefetchRows(const Part& part, const Rows& rows,
                                                std::span<const LocalVertex> vertices, size_t i) {
  const size_t last = vertices.size() - 1;
  __builtin_prefetch(&rows.starts[part.OffsetOf(vertices[std::min(i + 24, last)])]);
  __builtin_prefetch(rows.Row(part.OffsetOf(vertices[std::min(i + 12, last)])).data());
}

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_FRONTIER_SIZE_H_

#ifndef GARRAY_GRAPH_INTERNAL_KERNELS_PROPERTIES_H_
#define GARRAY_GRAPH_INTERNAL_KERNELS_PROPERTIES_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/key_indexer.h"
#include "garray/graph/internal/large_vector.h"

namespace garray::graph_internal {

// Collective, and an AgreeOnMemory. A new property of the vertices.
template <class T>
absl::StatusOr<Array<T>> NewProperty(const Graph& graph, const ArrayOptions<T>& options) {
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(graph.team()));
  return Array<T>::Create(graph.team(), graph.distribution(), options);
}

// Collective, and a Sync. Each vertex's label is the number of some vertex that stands for its
// group. This replaces it by the group's smallest id.
inline absl::Status LabelBySmallestId(const Graph& graph, Array<int64_t>& labels) {
  const std::span<int64_t> own = labels.Local().span();
  const std::span<const int64_t> ids = graph.ids().Local().span();
  KeyIndexer indexer;
  std::vector<int64_t> leaders;
  std::vector<int64_t> smallest;
  LargeVector<uint32_t> groups(own.size());
  for (size_t i = 0; i < own.size(); ++i) {
    groups[i] = i > 0 && own[i] == own[i - 1] ? groups[i - 1] : indexer.IndexOf(own[i]);
    if (groups[i] == leaders.size()) {
      leaders.push_back(own[i]);
      smallest.push_back(ids[i]);
    }
    smallest[groups[i]] = std::min(smallest[groups[i]], ids[i]);
  }
  std::ranges::copy(ids, own.begin());
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(graph.team()));
  GARRAY_RETURN_IF_ERROR(labels.CollectiveScatterAccumulate(leaders, smallest, Op::kMin));
  GARRAY_RETURN_IF_ERROR(labels.CollectiveGather(leaders, smallest));
  std::ranges::transform(groups, own.begin(), [&](uint32_t group) { return smallest[group]; });
  return graph.team().Sync();
}

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_KERNELS_PROPERTIES_H_

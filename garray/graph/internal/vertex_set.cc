#include "garray/graph/vertex_set.h"

#include <algorithm>
#include <cstdint>

#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/bits.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/part.h"
#include "garray/graph/local_vertex.h"

namespace garray {

absl::StatusOr<VertexSet> VertexSet::Create(const Graph& graph) {
  VertexSet set(graph);
  GARRAY_RETURN_IF_ERROR(graph_internal::AllocateTogether(graph, "VertexSet::Create", "", [&] {
    set.bits_ = graph_internal::Bits(set.part().local_count());
    set.members_.resize(set.part().local_count());
  }));
  return set;
}

void VertexSet::AddOwn() {
  const graph_internal::Part& own = part();
  for (graph_internal::Offset offset = 0; offset < own.own; ++offset) Add(own.Own(offset));
}

void VertexSet::Clear() {
  // Clearing a member's bit takes about as long as clearing four words in a row.
  if (4 * size() < bits_.word_count()) {
    for (const LocalVertex vertex : *this) bits_.Remove(vertex);
  } else {
    bits_.Clear();
  }
  size_ = 0;
}

absl::StatusOr<int64_t> VertexSet::CollectiveSize() const {
  const graph_internal::Part& own = part();
  GARRAY_RETURN_IF_ERROR(own.CheckOpen());
  const int64_t count = std::ranges::count_if(*this, [&](LocalVertex v) { return own.IsOwn(v); });
  return team_.AllReduce(count, Op::kSum);
}

const graph_internal::Part& VertexSet::part() const {
  if (part_ == nullptr) Abort("a VertexSet was used after it was moved from");
  return *part_;
}

void VertexSet::RemoveGhosts() {
  RemoveIf([&own = part()](LocalVertex vertex) { return !own.IsOwn(vertex); });
}

}  // namespace garray

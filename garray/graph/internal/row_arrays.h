// Copies of a graph's rows as global arrays, which any rank may read after a Sync. All are
// collective, and `rows` is Part::out or Part::in().
#ifndef GARRAY_GRAPH_INTERNAL_ROW_ARRAYS_H_
#define GARRAY_GRAPH_INTERNAL_ROW_ARRAYS_H_

#include <algorithm>
#include <cstdint>
#include <functional>
#include <iterator>
#include <span>

#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/part.h"
#include "garray/graph/local_vertex.h"

namespace garray::graph_internal {

// By vertex: where its row ends among all ranks' rows.
inline absl::StatusOr<Array<int64_t>> RowEnds(const Graph& graph, const Rows& rows) {
  const Team& team = graph.team();
  GARRAY_ASSIGN_OR_RETURN(const int64_t before,
                          team.ExclusiveScan(std::ssize(rows.ends), Op::kSum));
  GARRAY_ASSIGN_OR_RETURN(auto ends,
                          Array<int64_t>::Create(team, graph.distribution(), {.name = "row ends"}));
  std::ranges::transform(std::span(rows.starts).subspan(1), ends.Local().begin(),
                         [&](int64_t end) { return before + end; });
  return ends;
}

// The `value_of` each of the ranks' `elements`, in their order.
template <class T, class Element, class ValueOf = std::identity>
absl::StatusOr<Array<T>> JoinRanks(const Team& team, const char* name,
                                   std::span<const Element> elements, ValueOf value_of = {}) {
  GARRAY_ASSIGN_OR_RETURN(const Distribution<1> distribution, ByCounts(team, std::ssize(elements)));
  GARRAY_ASSIGN_OR_RETURN(auto array, Array<T>::Create(team, distribution, {.name = name}));
  std::ranges::transform(elements, array.Local().begin(), value_of);
  return array;
}

// By arc: the number of its far end.
template <class Number>
absl::StatusOr<Array<Number>> FarEnds(const Graph& graph, const Rows& rows) {
  return JoinRanks<Number, LocalVertex>(graph.team(), "neighbors", rows.ends,
                                        [numbers = PartOf(graph).numbers.data()](LocalVertex far) {
                                          return static_cast<Number>(numbers[far.index()]);
                                        });
}

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_ROW_ARRAYS_H_

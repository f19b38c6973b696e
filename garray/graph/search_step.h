#ifndef GARRAY_GRAPH_SEARCH_STEP_H_
#define GARRAY_GRAPH_SEARCH_STEP_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/bits.h"
#include "garray/graph/internal/courier.h"
#include "garray/graph/internal/frontier_size.h"
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/internal/part.h"
#include "garray/graph/local_vertex.h"
#include "garray/graph/vertex_set.h"

namespace garray {

// The step of a search: from a frontier to the vertices that it reaches for the first time.
//
//   for (int64_t depth = 1, more = 1; more; ++depth) {
//     GARRAY_ASSIGN_OR_RETURN(more, search.Advance(frontier, [&](LocalVertex, LocalVertex to) {
//       depths[to] = depth;
//     }));
//   }
//
// A small frontier *pushes* along its arcs. When it has a large part of the arcs that are left,
// each unreached vertex *pulls* instead: it looks for one neighbour in the frontier, beginning with
// that of greatest degree (Beamer, Asanović and Patterson, SC 2012).
class SearchStep {
 public:
  // Collective.
  static absl::StatusOr<SearchStep> Create(const Graph& graph,
                                           ArcDirection direction = ArcDirection::kOut);

  // Collective. The own vertices of `frontier` count as reached, and its ghosts are ignored. They
  // are replaced by the unreached vertices that their arcs lead to. The owner of each of those
  // calls `visit(from, to)` once, where `from` is one of its neighbours in the frontier, and may be
  // a ghost. `visit` does not communicate, throw or use `frontier`; between steps you may change
  // it.
  //
  // Returns false once the new frontier is known to be empty on every rank, at most a step late.
  template <std::invocable<LocalVertex, LocalVertex> Visit>
  absl::StatusOr<bool> Advance(VertexSet& frontier, Visit visit) {
    GARRAY_ASSIGN_OR_RETURN(const bool more, Move(frontier));
    const LocalVertex* from = sources_.data();
    for (const LocalVertex to : frontier) visit(*from++, to);
    return more;
  }

  // Forgets what has been reached, for another search. Every rank calls it.
  void Reset();

 private:
  SearchStep(const Graph& graph, ArcDirection direction, graph_internal::Courier courier);

  // Advance, which leaves in `sources_` where each vertex of the new frontier was reached from.
  absl::StatusOr<bool> Move(VertexSet& frontier);
  bool ShouldPull() const;

  // These fill `found_`, and return the size of all ranks' finds.
  absl::StatusOr<graph_internal::FrontierSize> Push(const VertexSet& frontier);
  absl::StatusOr<graph_internal::FrontierSize> Pull(VertexSet& frontier);

  // Returns the size of the ghosts that it reaches.
  graph_internal::FrontierSize FollowArcs(const graph_internal::Rows& rows,
                                          std::span<const LocalVertex> frontier);
  absl::Status ShareFrontier(graph_internal::Bits& frontier);
  // Lists in `room` the own vertices that are unreached, and that their hub does not reach.
  std::span<LocalVertex> TryHubs(const graph_internal::Bits& frontier, LocalVertex* room);
  // Returns those of the `unreached` whose row has no vertex of the frontier.
  std::span<LocalVertex> SearchRows(const graph_internal::Rows& rows,
                                    const graph_internal::Bits& frontier,
                                    std::span<LocalVertex> unreached);

  void Find(LocalVertex from, LocalVertex to) {
    sources_[found_count_] = from;
    found_[found_count_++] = to;
  }

  graph_internal::Courier courier_;
  std::vector<const graph_internal::Rows*> along_;
  std::vector<const graph_internal::Rows*> against_;
  int64_t vertex_count_;

  graph_internal::Bits reached_;  // A ghost is in it once this rank knows that it is reached.
  graph_internal::LargeVector<LocalVertex> found_;  // It trades places with the frontier's list.
  graph_internal::LargeVector<LocalVertex> sources_;
  size_t found_count_ = 0;

  // The same on every rank.
  graph_internal::FrontierSize size_;  // Of the last step's result, or a bound on it.
  int64_t pulled_from_ = 0;            // If that step pulled, the vertices of its frontier.
  int64_t arcs_passed_ = 0;            // Out of all earlier frontiers.
};

}  // namespace garray

#endif  // GARRAY_GRAPH_SEARCH_STEP_H_

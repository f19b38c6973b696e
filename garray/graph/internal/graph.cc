#include "garray/graph/graph.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>

#include "absl/strings/str_cat.h"
#include "garray/garray.h"
#include "garray/graph/internal/part.h"

namespace garray {

absl::StatusOr<int64_t> Graph::CollectiveFindVertex(int64_t id) const {
  GARRAY_RETURN_IF_ERROR(
      graph_internal::Begin(*this, "Graph::CollectiveFindVertex", absl::StrCat("id ", id)));
  const std::span<const int64_t> own = ids_.Local().span();
  const auto at = std::ranges::lower_bound(own, id);
  const int64_t here = at != own.end() && *at == id ? part_->first + (at - own.begin()) : -1;
  GARRAY_ASSIGN_OR_RETURN(const int64_t vertex, team().AllReduce(here, Op::kMax));
  if (vertex >= 0) return vertex;
  return absl::NotFoundError(absl::StrCat("the graph has no vertex with id ", id));
}

graph_internal::Slot Graph::Offset(int64_t vertex) const {
  if (vertex < part_->first || vertex >= part_->first + part_->own) {
    Abort(absl::StrCat("graph: vertex ", vertex, " is not among this rank's, [", part_->first, ", ",
                       part_->first + part_->own, ")"));
  }
  return static_cast<graph_internal::Slot>(vertex - part_->first);
}

absl::Status graph_internal::Begin(const Graph& graph, const char* kernel,
                                   const std::string& arguments, const absl::Status& own) {
  return graph.team().Agree(
      kernel,
      absl::StrCat("graph ", PartOf(graph).serial, " of ", graph.vertex_count(), " vertices and ",
                   graph.arc_count(), " arcs", arguments.empty() ? "" : ", ", arguments),
      own);
}

}  // namespace garray

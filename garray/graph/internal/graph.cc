#include "garray/graph/graph.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>

#include "absl/strings/str_cat.h"
#include "garray/garray.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/part.h"

namespace garray {

absl::StatusOr<int64_t> Graph::CollectiveFindVertex(int64_t id) const {
  GARRAY_RETURN_IF_ERROR(
      graph_internal::AgreeOnGraph(*this, "Graph::CollectiveFindVertex", absl::StrCat("id ", id)));
  const std::span<const int64_t> own = ids_.Local().span();
  const auto at = std::ranges::lower_bound(own, id);
  const int64_t here = at != own.end() && *at == id ? part().first + (at - own.begin()) : -1;
  GARRAY_ASSIGN_OR_RETURN(const int64_t vertex, team().AllReduce(here, Op::kMax));
  if (vertex >= 0) return vertex;
  return absl::NotFoundError(absl::StrCat("the graph has no vertex with id ", id));
}

graph_internal::Offset Graph::OffsetOf(int64_t vertex) const {
  if (!part().OwnsNumber(vertex)) {
    Abort(absl::StrCat("graph: vertex ", vertex, " is not among this rank's, [", part().first, ", ",
                       part().first + part().own, ")"));
  }
  return static_cast<graph_internal::Offset>(vertex - part().first);
}

absl::Status graph_internal::TooManyVertices(const char* who_has) {
  return absl::ResourceExhaustedError(
      absl::StrCat(who_has, " over ", kMostLocalVertices, " vertices: use more ranks"));
}

absl::Status graph_internal::AgreeOnGraph(const Graph& graph, const char* operation,
                                          const std::string& arguments,
                                          const absl::Status& status) {
  return graph.team().Agree(
      operation,
      absl::StrCat("graph ", PartOf(graph).serial, " of ", graph.vertex_count(), " vertices and ",
                   graph.arc_count(), " arcs", arguments.empty() ? "" : ", ", arguments),
      status);
}

}  // namespace garray

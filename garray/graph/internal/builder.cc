#include "garray/graph/builder.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <utility>

#include "absl/strings/str_cat.h"
#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/assembly.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/edge_store.h"
#include "garray/graph/internal/part.h"
#include "garray/graph/internal/placement.h"

namespace garray {

absl::StatusOr<Graph> GraphBuilder::Build(const Team& team, const GraphOptions& options) {
  static std::atomic<int64_t> builds = 0;
  return graph_internal::UnlessOutOfMemory(
      team, "GraphBuilder::Build", [&]() -> absl::StatusOr<Graph> {
        graph_internal::EdgeStore store = std::exchange(edges_, {});
        GARRAY_RETURN_IF_ERROR(team.Agree("GraphBuilder::Build",
                                          options.directed ? "directed" : "undirected",
                                          store.Finish(team.rank())));
        graph_internal::Part part = {.serial = ++builds, .directed = options.directed};
        GARRAY_RETURN_IF_ERROR(team.Broadcast(part.serial, 0));
        GARRAY_ASSIGN_OR_RETURN(part.weighted, team.AllReduce(store.weighted(), Op::kOr));

        GARRAY_ASSIGN_OR_RETURN(auto placement, graph_internal::PlaceVertices(team, store));
        GARRAY_ASSIGN_OR_RETURN(const auto distribution,
                                Distribution<1>::Irregular(placement.firsts));
        GARRAY_ASSIGN_OR_RETURN(auto ids,
                                Array<int64_t>::Create(team, distribution, {.name = "ids"}));
        std::ranges::copy(std::exchange(placement.ids, {}), ids.Local().begin());
        GARRAY_RETURN_IF_ERROR(graph_internal::Assemble(team, store, std::move(placement), part));
        GARRAY_RETURN_IF_ERROR(team.Sync());
        return Graph(std::move(ids), std::move(part));
      });
}

absl::Status GraphBuilder::CheckMemory(const Team& team, int64_t vertices, int64_t edges,
                                       bool weighted) {
  // The least that building takes: an edge is stored, and then is in two rows.
  constexpr double kVertexBytes = 80;
  const double edge_bytes = weighted ? 32 : 16;
  const double bytes =
      (static_cast<double>(vertices) * kVertexBytes) + (static_cast<double>(edges) * edge_bytes);
  return team.CheckMemory(absl::StrCat("a graph of ", vertices, " vertices and ", edges, " edges"),
                          static_cast<int64_t>(std::clamp(bytes / team.size(), 0.0, 0x1p62)));
}

}  // namespace garray

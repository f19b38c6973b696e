#include "garray/graph/builder.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/assembly.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/completion.h"
#include "garray/graph/internal/edge_store.h"
#include "garray/graph/internal/graph_access.h"
#include "garray/graph/internal/id_order.h"
#include "garray/graph/internal/key_indexer.h"
#include "garray/graph/internal/naming.h"
#include "garray/graph/internal/part.h"
#include "garray/graph/internal/placement.h"

namespace garray {
namespace graph_internal {
namespace {

// Collective.
absl::Status AgreeOnOptions(const Team& team, const GraphOptions& options, absl::Status own) {
  const auto repeats = static_cast<int>(options.repeats);
  const auto placement = static_cast<int>(options.placement);
  own.Update(CheckArgument(options.repeats <= RepeatedArcs::kSum, "GraphOptions::repeats", repeats,
                           "a RepeatedArcs"));
  own.Update(CheckArgument(options.placement <= VertexPlacement::kScattered,
                           "GraphOptions::placement", placement, "a VertexPlacement"));
  return team.Agree(
      "GraphBuilder::Build",
      absl::StrCat(options.directed ? "directed" : "undirected", ", repeats ", repeats,
                   ", placement ", placement, ", name \"", options.name, "\""),
      own);
}

absl::StatusOr<Graph> BuildGraph(const Team& team, EdgeStore store, const GraphOptions& options) {
  GARRAY_RETURN_IF_ERROR(AgreeOnOptions(team, options, store.Finish(team.rank())));
  std::array<int, 3> any = {store.weighted(), store.has_ids(), store.names().size() > 0};
  GARRAY_RETURN_IF_ERROR(team.AllReduce(any, any, Op::kOr));
  const auto [has_weights, has_ids, has_names] = any;
  if (has_ids != 0 && has_names != 0) return MixedVertices();
  std::optional<Naming> naming;
  if (has_names != 0) {
    GARRAY_ASSIGN_OR_RETURN(naming, NumberNames(team, std::exchange(store.names(), {})));
  }

  GARRAY_ASSIGN_OR_RETURN(
      Placement placement, PlaceVertices(team, store, [&](KeyIndexer::Entry entry) {
        return KeyOfId(options.placement, naming ? naming->ids[entry.index()] : entry.key());
      }));
  if (naming) naming->ids = LargeVector<int64_t>();
  GARRAY_ASSIGN_OR_RETURN(const auto distribution, Distribution<1>::Irregular(placement.firsts));
  GARRAY_ASSIGN_OR_RETURN(auto ids, Array<int64_t>::Create(team, distribution, {.name = "ids"}));
  std::ranges::transform(std::exchange(placement.keys, {}), ids.Local().begin(),
                         [&](int64_t key) { return IdOfKey(options.placement, key); });

  auto part = std::make_shared<Part>(
      Part{.name = options.name,
           .directed = options.directed,
           .weighted = has_weights != 0 || options.repeats == RepeatedArcs::kSum,
           .placement = options.placement});
  GARRAY_RETURN_IF_ERROR(Assemble(team, store, std::move(placement), options.repeats, *part));
  GARRAY_ASSIGN_OR_RETURN(Graph graph, CompleteGraph(std::move(ids), std::move(part)));
  if (naming) GraphAccess::SetNames(graph, std::move(naming->ends), std::move(naming->bytes));
  return graph;
}

}  // namespace
}  // namespace graph_internal

absl::StatusOr<Graph> GraphBuilder::Build(const Team& team, const GraphOptions& options) {
  return graph_internal::UnlessOutOfMemory(team, "GraphBuilder::Build", [&] {
    return graph_internal::BuildGraph(team, std::exchange(edges_, {}), options);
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

// For each edge, sends the list of its lower end to the owner of its higher, who merges it with
// that end's own. Lists hold only the neighbours of higher degree, so that a star is not quadratic.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/kernels/corners.h"
#include "garray/graph/internal/kernels/properties.h"
#include "garray/graph/internal/kernels/verify.h"
#include "garray/graph/internal/key_indexer.h"

namespace garray::graph_internal {
namespace {

struct Neighbor {
  int64_t vertex;
  int64_t worth;  // To the corner that is opposite this edge.
};

using NeighborList = std::vector<Neighbor>;

// Collective. For each own vertex, its neighbours that come after it by degree and then by number.
absl::StatusOr<std::vector<NeighborList>> ListHigher(const Graph& graph, Worth worth) {
  struct Sender {
    int64_t degree;
    int64_t vertex;
  };
  const auto degree = [&](int64_t vertex) {
    return std::ssize(graph.Neighbors(vertex)) + std::ssize(graph.InNeighbors(vertex));
  };
  std::vector<NeighborList> lists(graph.LocalVertices().size());
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(graph.team()));
  GARRAY_RETURN_IF_ERROR(SendAlongArcs(
      graph, graph.LocalVertices(),
      [&](int64_t vertex, double /*weight*/) {
        return Sender{static_cast<int64_t>(degree(vertex)), vertex};
      },
      [&](int64_t vertex, Sender far) {
        if (std::pair(far.degree, far.vertex) < std::pair<int64_t, int64_t>(degree(vertex), vertex))
          return;
        const bool twice = worth == Worth::kOppositeArcs &&
                           std::ranges::binary_search(graph.Neighbors(vertex), far.vertex) &&
                           std::ranges::binary_search(graph.InNeighbors(vertex), far.vertex);
        lists[vertex - FirstVertex(graph)].push_back({far.vertex, twice ? 2 : 1});
      },
      Ways::kSimple));
  for (NeighborList& list : lists) std::ranges::sort(list, {}, &Neighbor::vertex);
  return lists;
}

}  // namespace

absl::StatusOr<std::vector<int64_t>> RecountCorners(const Graph& graph, Worth worth) {
  using Message = Packet<int64_t, Neighbor>;
  const Team& team = graph.team();
  const int64_t first = FirstVertex(graph);
  GARRAY_ASSIGN_OR_RETURN(const std::vector<NeighborList> lists, ListHigher(graph, worth));
  // What this rank finds for the own vertices, and for their neighbours.
  KeyIndexer places;
  std::vector<int64_t> vertices;
  std::vector<int64_t> found;
  const auto credit = [&](int64_t vertex, int64_t amount) {
    if (amount == 0) return;
    const uint32_t place = places.IndexOf(vertex);
    if (place == vertices.size()) {
      vertices.push_back(vertex);
      found.push_back(0);
    }
    found[place] += amount;
  };
  const auto produce = [&](Outbox<Message>& outbox) {
    for (const int64_t low : graph.LocalVertices()) {
      for (int last = -1; const Neighbor& middle : lists[low - first]) {
        const int owner = graph.Owner(middle.vertex);
        if (std::exchange(last, owner) != owner) outbox.Send(owner, {low, lists[low - first]});
      }
    }
  };
  const auto intersect = [&](int /*source*/, const Message& message) {
    const std::span<const Neighbor> of_low = message.values;
    std::vector<int64_t> at_others(of_low.size(), 0);
    int64_t at_low = 0;
    for (size_t middle = 0; middle < of_low.size(); ++middle) {
      if (!Owns(graph, of_low[middle].vertex)) continue;
      size_t high = 0;
      for (const Neighbor& edge : lists[of_low[middle].vertex - first]) {
        while (high < of_low.size() && of_low[high].vertex < edge.vertex) ++high;
        if (high == of_low.size()) break;
        if (of_low[high].vertex != edge.vertex) continue;
        at_low += edge.worth;
        at_others[middle] += of_low[high].worth;
        at_others[high] += of_low[middle].worth;
      }
    }
    credit(message.head, at_low);
    for (size_t i = 0; i < of_low.size(); ++i) credit(of_low[i].vertex, at_others[i]);
  };
  GARRAY_RETURN_IF_ERROR(Exchange<Message>(team, produce, intersect));
  GARRAY_ASSIGN_OR_RETURN(auto counts, NewProperty<int64_t>(graph, {.name = "corners"}));
  GARRAY_RETURN_IF_ERROR(counts.CollectiveScatterAccumulate(vertices, found));
  return std::vector<int64_t>(counts.Local().begin(), counts.Local().end());
}

}  // namespace garray::graph_internal

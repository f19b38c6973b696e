// Each edge points from its end of lower degree to that of higher, so no vertex has over the root
// of twice the edges *above* it, and a triangle has one lowest corner (Chiba and Nishizeki, 1985).
// The owner of that corner sends its list to the owners of the vertices in it. They mark the list
// in a table, and look up the vertices above their own: each hit is a triangle.
//
// The lists stream through an Exchange, so no rank holds more than its own.
#include "garray/graph/internal/kernels/corners.h"

#include <array>
#include <bit>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/kernels/simple_graph.h"
#include "garray/graph/internal/key_indexer.h"
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/local_graph.h"
#include "garray/graph/local_vertex.h"
#include "garray/graph/vertex_values.h"

namespace garray::graph_internal {
namespace {

// A local vertex's position when those of high degree come first. Nearly all lookups are of those,
// which then share few cache lines.
using Place = uint32_t;

// An edge towards a vertex above. Only kOppositeArcs on a directed graph needs the second kind.
struct PlainEdge {
  static PlainEdge To(Place far, uint32_t /*arcs*/) { return {far}; }
  static constexpr uint32_t arcs = 1;  // NOLINT(readability-identifier-naming): as in CountedEdge.

  Place far;
};
struct CountedEdge {
  static CountedEdge To(Place far, uint32_t arcs) { return {far, arcs}; }

  Place far;
  uint32_t arcs;
};

// The local vertices by place. Only the highest bit of a degree counts.
LargeVector<LocalVertex> SortByDegree(const LocalGraph& local,
                                      const VertexValues<uint32_t>& degrees) {
  const auto bucket = [&](LocalVertex vertex) { return std::countl_zero(degrees[vertex]); };
  std::array<Place, 33> starts = {};
  for (const LocalVertex vertex : local.All()) ++starts[bucket(vertex)];
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), Place{0});
  LargeVector<LocalVertex> vertices(local.size());
  for (const LocalVertex vertex : local.All()) vertices[starts[bucket(vertex)]++] = vertex;
  return vertices;
}

// The ends of edges at the own vertices.
int64_t SumOfDegrees(const LocalGraph& local, const VertexValues<uint32_t>& degrees) {
  int64_t sum = 0;
  for (const LocalVertex vertex : local.Own()) sum += degrees[vertex];
  return sum;
}

template <class Edge>
class CornerCounter {
 public:
  // `degrees` are those of the simple graph, with their copies.
  CornerCounter(const Graph& graph, const VertexValues<uint32_t>& degrees)
      : team_(graph.team()),
        local_(graph.Local()),
        vertices_(SortByDegree(local_, degrees)),
        lists_(local_.size(), std::span<const Edge>()),
        slots_(local_.size(), 0),
        corners_(local_.size(), 0) {
    edges_.resize(SumOfDegrees(local_, degrees) + 1);  // What is never used is never touched.
    struct Far {
      uint32_t degree;
      Place place;
    };
    LargeVector<Far> fars(local_.size());
    for (const LocalVertex vertex : vertices_) {
      fars[vertex.index()] = {degrees[vertex], places_.IndexOf(local_.Number(vertex))};
    }
    const auto height = [&](LocalVertex v) {
      return (uint64_t{fars[v.index()].degree} << 32) | v.index();
    };
    Edge* next = edges_.data();
    for (Place place = 0; place < vertices_.size(); ++place) {
      if (!local_.IsOwn(vertices_[place])) continue;
      const Edge* const first = next;
      const uint64_t own = height(vertices_[place]);
      ForEachSimpleNeighbor(local_, vertices_[place], [&](LocalVertex far, uint32_t arcs) {
        *next = Edge::To(fars[far.index()].place, arcs);
        next += height(far) > own ? 1 : 0;
      });
      lists_[place] = {first, next};
    }
  }

  absl::Status Run(VertexValues<int64_t>& counts) {
    GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team_));
    GARRAY_RETURN_IF_ERROR(Exchange<Message>(
        team_, [&](Outbox<Message>& outbox) { Produce(outbox); },
        [&](int /*source*/, const Message& message) { Receive(message); }));
    for (Place place = 0; place < vertices_.size(); ++place)
      counts[vertices_[place]] = corners_[place];
    return counts.Reduce<Op::kSum>();
  }

 private:
  // The number of a lowest corner, and its list: twice each number, plus its arcs less one.
  using Message = Packet<int64_t, int64_t>;

  // A slot's low bits are the arcs from the lowest corner, and the rest is the worth of its hits.
  static constexpr uint32_t kMarkBits = 2;
  static constexpr uint32_t kMark = (1 << kMarkBits) - 1;

  void Produce(Outbox<Message>& outbox) {
    std::vector<int64_t> numbers;
    for (Place low = 0; low < lists_.size(); ++low) {
      const std::span<const Edge> above = lists_[low];
      if (above.size() < 2) continue;
      Count(low, above);
      numbers.clear();
      for (int last = team_.rank(); const Edge& edge : above) {
        const int owner = local_.Owner(vertices_[edge.far]);
        if (owner == team_.rank() || std::exchange(last, owner) == owner) continue;
        if (numbers.empty()) {
          for (const Edge& each : above) {
            numbers.push_back((2 * local_.Number(vertices_[each.far])) + each.arcs - 1);
          }
        }
        outbox.Send(owner, {local_.Number(vertices_[low]), numbers});
      }
    }
  }

  // A vertex that is not local here is above none of the own ones.
  void Receive(const Message& message) {
    received_.clear();
    for (const int64_t entry : message.values) places_.Prefetch(entry / 2);
    for (const int64_t entry : message.values) {
      if (const std::optional<Place> far = places_.Lookup(entry / 2)) {
        received_.push_back(Edge::To(*far, entry % 2 == 0 ? 1 : 2));
      }
    }
    if (const std::optional<Place> low = places_.Lookup(message.head)) Count(*low, received_);
  }

  // Counts the triangles of which `low` is the lowest corner, and an own vertex the middle one.
  void Count(Place low, std::span<const Edge> above) {
    uint32_t* const slots = slots_.data();
    for (const Edge& edge : above) {
      slots[edge.far] = edge.arcs;
      __builtin_prefetch(lists_[edge.far].data());
    }
    int64_t at_low = 0;
    for (const Edge& middle : above) {
      int64_t at_middle = 0;
#pragma GCC unroll 4
      for (const Edge& high : lists_[middle.far]) {
        const uint32_t slot = slots[high.far];
        const uint32_t mark = slot & kMark;
        const uint32_t hit = std::is_same_v<Edge, PlainEdge> ? mark : (mark + 1) / 2;
        slots[high.far] = slot + ((hit * middle.arcs) << kMarkBits);
        at_middle += mark;
        if constexpr (!std::is_same_v<Edge, PlainEdge>) at_low += int64_t{hit} * high.arcs;
      }
      corners_[middle.far] += at_middle;
      if constexpr (std::is_same_v<Edge, PlainEdge>) at_low += at_middle;
    }
    corners_[low] += at_low;
    for (const Edge& edge : above)
      corners_[edge.far] += std::exchange(slots[edge.far], 0) >> kMarkBits;
  }

  const Team& team_;
  const LocalGraph local_;
  KeyIndexer places_;  // Of the local vertices' numbers.

  // By place.
  const LargeVector<LocalVertex> vertices_;
  LargeVector<std::span<const Edge>> lists_;  // Of `edges_`; a ghost's is empty.
  LargeVector<uint32_t> slots_;               // All are 0 between two calls of Count.
  LargeVector<int64_t> corners_;

  LargeVector<Edge> edges_;
  std::vector<Edge> received_;
};

template <class Edge>
absl::Status CountWith(const Graph& graph, const VertexValues<uint32_t>& degrees,
                       VertexValues<int64_t>& counts) {
  // An edge is kept at one of its two ends.
  GARRAY_RETURN_IF_ERROR(graph.team().CheckMemory(
      "counting triangles", SumOfDegrees(graph.Local(), degrees) / 2 * int64_t{sizeof(Edge)}));
  return CornerCounter<Edge>(graph, degrees).Run(counts);
}

}  // namespace

absl::StatusOr<VertexValues<int64_t>> CountCorners(const Graph& graph, Worth worth) {
  const LocalGraph local = graph.Local();
  GARRAY_ASSIGN_OR_RETURN(auto degrees, VertexValues<uint32_t>::Create(graph));
  GARRAY_ASSIGN_OR_RETURN(auto counts, VertexValues<int64_t>::Create(graph));
  for (const LocalVertex vertex : local.Own()) degrees[vertex] = SimpleDegree(local, vertex);
  GARRAY_RETURN_IF_ERROR(degrees.Refresh());
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(graph.team()));
  if (worth == Worth::kOppositeArcs && graph.directed()) {
    GARRAY_RETURN_IF_ERROR(CountWith<CountedEdge>(graph, degrees, counts));
    return counts;
  }
  GARRAY_RETURN_IF_ERROR(CountWith<PlainEdge>(graph, degrees, counts));
  if (worth == Worth::kOppositeArcs) {
    for (const LocalVertex vertex : local.Own()) counts[vertex] *= 2;
  }
  return counts;
}

}  // namespace garray::graph_internal

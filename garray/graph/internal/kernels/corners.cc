// Each edge points from its end of lower degree to that of higher, so no vertex has over the root
// of twice the edges *above* it, and a triangle has one lowest corner (Chiba and Nishizeki, 1985).
// The owner of that corner sends its list to the owners of the vertices in it. They mark the list
// in a table, and look up the vertices above their own: each hit is a triangle.
//
// The lists stream through an Exchange, so no rank holds more than its own.
#include "garray/graph/internal/kernels/corners.h"

#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/kernels/simple_graph.h"
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/local_graph.h"
#include "garray/graph/local_vertex.h"
#include "garray/graph/vertex_values.h"

namespace garray::graph_internal {
namespace {

// An edge towards a vertex above. Only kOppositeArcs on a directed graph needs the second kind.
struct PlainEdge {
  static PlainEdge To(LocalVertex far, uint32_t /*arcs*/) { return {far}; }
  static constexpr uint32_t arcs = 1;  // NOLINT(readability-identifier-naming): as in CountedEdge.

  LocalVertex far;
};
struct CountedEdge {
  static CountedEdge To(LocalVertex far, uint32_t arcs) { return {far, arcs}; }

  LocalVertex far;
  uint32_t arcs;
};

template <class Edge>
class CornerCounter {
 public:
  // `degrees` are those of the simple graph, with their copies.
  CornerCounter(const Graph& graph, const VertexValues<uint32_t>& degrees,
                VertexValues<int64_t>& counts)
      : team_(graph.team()), local_(graph.Local()), counts_(counts), slots_(local_.size(), 0) {
    starts_.reserve(local_.Own().size() + 1);
    starts_.push_back(0);
    // Room that is never used is never touched.
    edges_.resize(MostEdges(local_, degrees) + 1);
    Edge* next = edges_.data();
    for (const LocalVertex vertex : local_.Own()) {
      const auto height = [&](LocalVertex v) { return (uint64_t{degrees[v]} << 32) | v.index(); };
      const uint64_t own = height(vertex);
      ForEachSimpleNeighbor(local_, vertex, [&](LocalVertex far, uint32_t arcs) {
        *next = Edge::To(far, arcs);
        next += height(far) > own ? 1 : 0;
      });
      starts_.push_back(next - edges_.data());
    }
  }

  static int64_t MostEdges(const LocalGraph& local, const VertexValues<uint32_t>& degrees) {
    int64_t edges = 0;
    for (const LocalVertex vertex : local.Own()) edges += degrees[vertex];
    return edges;
  }

  absl::Status Run() {
    GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team_));
    GARRAY_RETURN_IF_ERROR(Exchange<Message>(
        team_, [&](Outbox<Message>& outbox) { Produce(outbox); },
        [&](int /*source*/, const Message& message) { Receive(message); }));
    return counts_.Reduce<Op::kSum>();
  }

 private:
  // The number of a lowest corner, and its list: twice each number, plus its arcs less one.
  using Message = Packet<int64_t, int64_t>;

  // A slot's low bits are the arcs from the lowest corner, and the rest is the worth of its hits.
  static constexpr uint32_t kMarkBits = 2;
  static constexpr uint32_t kMark = (1 << kMarkBits) - 1;

  std::span<const Edge> Above(LocalVertex vertex) const {
    const uint32_t position = local_.Position(vertex);
    return {edges_.data() + starts_[position], edges_.data() + starts_[position + 1]};
  }

  void Produce(Outbox<Message>& outbox) {
    std::vector<int64_t> numbers;
    for (const LocalVertex low : local_.Own()) {
      const std::span<const Edge> above = Above(low);
      if (above.size() < 2) continue;
      Count(low, above);
      numbers.clear();
      for (int last = team_.rank(); const Edge& edge : above) {
        const int owner = local_.Owner(edge.far);
        if (owner == team_.rank() || std::exchange(last, owner) == owner) continue;
        if (numbers.empty()) {
          for (const Edge& each : above)
            numbers.push_back((2 * local_.Number(each.far)) + each.arcs - 1);
        }
        outbox.Send(owner, {local_.Number(low), numbers});
      }
    }
  }

  // A vertex that is not local here is above none of the own ones.
  void Receive(const Message& message) {
    received_.clear();
    for (const int64_t entry : message.values) {
      if (const std::optional<LocalVertex> far = local_.Find(entry / 2)) {
        received_.push_back(Edge::To(*far, entry % 2 == 0 ? 1 : 2));
      }
    }
    if (const std::optional<LocalVertex> low = local_.Find(message.head)) Count(*low, received_);
  }

  // Counts the triangles of which `low` is the lowest corner, and an own vertex the middle one.
  void Count(LocalVertex low, std::span<const Edge> above) {
    uint32_t* const slots = slots_.data();
    for (const Edge& edge : above) slots[edge.far.index()] = edge.arcs;
    int64_t at_low = 0;
    for (const Edge& middle : above) {
      if (!local_.IsOwn(middle.far)) continue;
      int64_t at_middle = 0;
      for (const Edge& high : Above(middle.far)) {
        const uint32_t slot = slots[high.far.index()];
        const uint32_t mark = slot & kMark;
        const uint32_t hit = std::is_same_v<Edge, PlainEdge> ? mark : (mark + 1) / 2;
        slots[high.far.index()] = slot + ((hit * middle.arcs) << kMarkBits);
        at_middle += mark;
        if constexpr (!std::is_same_v<Edge, PlainEdge>) at_low += int64_t{hit} * high.arcs;
      }
      counts_[middle.far] += at_middle;
      if constexpr (std::is_same_v<Edge, PlainEdge>) at_low += at_middle;
    }
    counts_[low] += at_low;
    for (const Edge& edge : above) {
      counts_[edge.far] += std::exchange(slots[edge.far.index()], 0) >> kMarkBits;
    }
  }

  const Team& team_;
  const LocalGraph local_;
  VertexValues<int64_t>& counts_;
  LargeVector<int64_t> starts_;  // By position: where an own vertex's edges begin.
  LargeVector<Edge> edges_;
  LargeVector<uint32_t> slots_;  // By local vertex. All are 0 between two calls of Count.
  std::vector<Edge> received_;
};

template <class Edge>
absl::Status CountWith(const Graph& graph, const VertexValues<uint32_t>& degrees,
                       VertexValues<int64_t>& counts) {
  // An edge is kept at one of its two ends.
  GARRAY_RETURN_IF_ERROR(graph.team().CheckMemory(
      "counting triangles",
      CornerCounter<Edge>::MostEdges(graph.Local(), degrees) / 2 * int64_t{sizeof(Edge)}));
  return CornerCounter<Edge>(graph, degrees, counts).Run();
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

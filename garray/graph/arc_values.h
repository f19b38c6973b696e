#ifndef GARRAY_GRAPH_ARC_VALUES_H_
#define GARRAY_GRAPH_ARC_VALUES_H_

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/internal/part.h"
#include "garray/graph/local_graph.h"
#include "garray/graph/local_vertex.h"

namespace garray {

// A value for each arc, kept by the owner of its source, with a copy at the owner of its target.
//
//   GARRAY_ASSIGN_OR_RETURN(auto flows, garray::ArcValues<float>::Create(graph));
//   for (const garray::LocalVertex vertex : local.Own()) std::ranges::fill(flows.Out(vertex), 0.5);
//   GARRAY_RETURN_IF_ERROR(flows.Refresh());  // Now flows.In(vertex) has them too.
//
// The two arcs of an undirected edge have a value each. The calls that return a status are
// collective. It is valid as long as the graph, and to pass it a ghost ends the job.
template <class T>
class ArcValues {
  static_assert(!std::same_as<T, bool>, "a vector of bool is no span: use uint8_t");

 public:
  // `options` are those of the array that holds the values.
  static absl::StatusOr<ArcValues> Create(const Graph& graph, const ArrayOptions<T>& options = {}) {
    GARRAY_RETURN_IF_ERROR(graph_internal::AgreeOnGraph(graph, "ArcValues::Create", ""));
    GARRAY_ASSIGN_OR_RETURN(auto array,
                            Array<T>::Create(graph.team(), graph.arc_distribution(), options));
    return ArcValues(graph, std::move(array));
  }
  // Takes over an array, such as one from a checkpoint. It begins with a Sync, and returns
  // InvalidArgument unless `array` has the graph's arc_distribution().
  static absl::StatusOr<ArcValues> FromArray(const Graph& graph, Array<T> array) {
    GARRAY_RETURN_IF_ERROR(graph_internal::AgreeOnGraph(graph, "ArcValues::FromArray", ""));
    GARRAY_RETURN_IF_ERROR(graph_internal::AgreeOnLayout(
        graph.team(), array, graph.arc_distribution(), "arc_distribution"));
    return ArcValues(graph, std::move(array));
  }

  // The values, in place: for the algorithms, or to save them.
  Array<T>& array() { return array_; }
  const Array<T>& array() const { return array_; }

  // The values of the arcs to LocalGraph::Neighbors(vertex), in that order.
  std::span<T> Out(LocalVertex vertex) { return Of(part_->out, out_, vertex); }
  std::span<const T> Out(LocalVertex vertex) const { return Of(part_->out, out_, vertex); }
  // Those of the arcs from InNeighbors(vertex), as of the last Refresh. Before one it ends the job.
  std::span<const T> In(LocalVertex vertex) const {
    if (!refreshed_) Abort("ArcValues::In was called before Refresh");
    return Of(part_->in(), in_.data(), vertex);
  }

  // Copies each value to the owner of its arc's target. It begins and ends with a Sync.
  absl::Status Refresh() {
    const Team& team = array_.team();
    GARRAY_RETURN_IF_ERROR(part_->CheckOpen());
    GARRAY_RETURN_IF_ERROR(graph_internal::UnlessOutOfMemory(team, "ArcValues::Refresh", [&] {
      in_.resize(part_->in().ends.size());
      return graph_internal::AgreeOnMemory(team);
    }));
    GARRAY_RETURN_IF_ERROR(Exchange<Copy>(
        team, [&](Outbox<Copy>& outbox) { SendCopies(outbox); },
        [&](int source, const Copy& copy) {
          const graph_internal::Peer& peer =
              *std::ranges::lower_bound(part_->peers, source, {}, &graph_internal::Peer::rank);
          Keep(peer.Ghost(copy.from), peer.boundary[copy.to], copy.value);
        }));
    refreshed_ = true;
    return absl::OkStatus();
  }

 private:
  struct Copy {
    uint32_t from;  // Positions, as in a graph_internal::Link.
    uint32_t to;
    T value;
  };

  ArcValues(const Graph& graph, Array<T> array)
      : local_(graph.Local()),
        part_(graph_internal::SharedPartOf(graph)),
        array_(std::move(array)),
        out_(array_.Local().data()) {}

  template <class Value>
  std::span<Value> Of(const graph_internal::Rows& rows, Value* values, LocalVertex vertex) const {
    if (part_ == nullptr || part_->freed) Abort("an ArcValues was moved from, or its graph freed");
    const uint32_t offset = local_.Position(vertex);
    return {values + rows.starts[offset], values + rows.starts[offset + 1]};
  }

  void SendCopies(Outbox<Copy>& outbox) {
    const T* value = out_;
    for (const LocalVertex from : local_.Own()) {
      for (const LocalVertex to : local_.Neighbors(from)) {
        if (local_.IsOwn(to)) {
          Keep(from, to, *value++);
          continue;
        }
        const graph_internal::Link link = part_->LinkOfGhost(to);
        outbox.Send(part_->peers[link.peer].rank,
                    {part_->PositionAt(link.peer, local_.Position(from)), link.position, *value++});
      }
    }
  }

  void Keep(LocalVertex from, LocalVertex to, const T& value) {
    const std::span<const LocalVertex> row = local_.InNeighbors(to);
    in_[&*std::ranges::lower_bound(row, from) - part_->in().ends.data()] = value;
  }

  LocalGraph local_;
  std::shared_ptr<const graph_internal::Part> part_;
  Array<T> array_;
  T* out_;
  graph_internal::LargeVector<T> in_;
  bool refreshed_ = false;
};

// Collective. A refreshed copy of the graph's weights, whose In(vertex) has those of the arcs in.
absl::StatusOr<ArcValues<double>> ArcWeights(const Graph& graph);

}  // namespace garray

#endif  // GARRAY_GRAPH_ARC_VALUES_H_

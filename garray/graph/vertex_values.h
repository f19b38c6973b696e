#ifndef GARRAY_GRAPH_VERTEX_VALUES_H_
#define GARRAY_GRAPH_VERTEX_VALUES_H_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <type_traits>
#include <utility>

#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/courier.h"
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/internal/part.h"
#include "garray/graph/internal/reduction.h"
#include "garray/graph/local_vertex.h"
#include "garray/graph/vertex_set.h"

namespace garray {

// A value for each of this rank's local vertices: the own ones, and copies for the ghosts. A kernel
// reads and writes them with plain loads and stores, and then brings the copies and their owners
// together in one round of messages.
//
//   GARRAY_ASSIGN_OR_RETURN(auto arcs_in, garray::VertexValues<int64_t>::Create(graph));
//   for (const garray::LocalVertex vertex : local.Own())
//     for (const garray::LocalVertex neighbor : local.Neighbors(vertex)) ++arcs_in[neighbor];
//   GARRAY_RETURN_IF_ERROR(arcs_in.Reduce<garray::Op::kSum>());
//
// The calls that return a status are collective. They complete no operation on an array. A vertex
// that the graph lacks, or a set of another graph, ends the job.
template <class T>
class VertexValues {
  static_assert(std::is_trivially_copyable_v<T> && std::is_default_constructible_v<T>,
                "a vertex's value must be trivially copyable, and have a default constructor");

  using Courier = graph_internal::Courier;
  using Flow = Courier::Flow;
  using Purpose = Courier::Purpose;

 public:
  // Every value and every copy is `fill`.
  static absl::StatusOr<VertexValues> Create(const Graph& graph, const T& fill = {}) {
    Cells cells;
    GARRAY_RETURN_IF_ERROR(graph_internal::AllocateTogether(
        graph, "VertexValues::Create", kElementType<T>.ToString(),
        [&] { cells.assign(graph_internal::PartOf(graph).local_count(), {fill}); }));
    GARRAY_ASSIGN_OR_RETURN(
        Courier courier,
        Courier::Create(graph.team(), graph_internal::SharedPartOf(graph), "VertexValues"));
    return VertexValues(graph.distribution(), std::move(courier), std::move(cells));
  }
  // The values of a property, with the copies refreshed. It begins with a Sync, and returns
  // InvalidArgument unless `property` has the graph's distribution.
  static absl::StatusOr<VertexValues> FromArray(const Graph& graph, const Array<T>& property) {
    GARRAY_ASSIGN_OR_RETURN(VertexValues values, Create(graph));
    GARRAY_RETURN_IF_ERROR(
        graph_internal::AgreeOnLayout(graph.team(), property, graph.distribution()));
    for (Cell* cell = values.cells_.data() + values.part().first_own;
         const T& value : property.Local()) {
      cell++->value = value;
    }
    GARRAY_RETURN_IF_ERROR(values.Refresh());
    return values;
  }
  // The own values as a new property, which any rank may read. It ends with a Sync.
  absl::StatusOr<Array<T>> ToArray(const std::string& name = {}) const {
    GARRAY_RETURN_IF_ERROR(part().CheckOpen());
    GARRAY_ASSIGN_OR_RETURN(auto property,
                            Array<T>::Create(courier_.team(), distribution_, {.name = name}));
    for (const Cell* cell = cells_.data() + part().first_own; T & value : property.Local()) {
      value = cell++->value;
    }
    GARRAY_RETURN_IF_ERROR(courier_.team().Sync());
    return property;
  }

  T& operator[](LocalVertex vertex) { return cells_[Checked(vertex)].value; }
  const T& operator[](LocalVertex vertex) const { return cells_[Checked(vertex)].value; }
  // Sets every value and every copy.
  void Fill(const T& value) { std::ranges::fill(cells_, Cell{value}); }

  // ---- From the owners to the copies. ----

  absl::Status Refresh() {
    GARRAY_RETURN_IF_ERROR(courier_.Round(Purpose::kRefresh, [&] {
      courier_.PackAll<Flow::kToGhosts>([&](LocalVertex vertex) { return At(vertex); });
    }));
    courier_.UnpackAll<Flow::kToGhosts, T>(
        [&](LocalVertex ghost, const T& value) { At(ghost) = value; });
    return absl::OkStatus();
  }
  // The same for the own vertices in `changed` alone. Their ghosts then join the other ranks' sets.
  absl::Status Refresh(VertexSet& changed) {
    courier_.RequireSamePart(changed.part_.get());
    GARRAY_RETURN_IF_ERROR(courier_.Round(Purpose::kRefreshChanged, [&] {
      for (const LocalVertex vertex : changed) {
        if (part().IsOwn(vertex)) courier_.PackOne(vertex, At(vertex));
      }
    }));
    courier_.UnpackSome<Flow::kToGhosts, T>([&](LocalVertex ghost, const T& value) {
      At(ghost) = value;
      changed.Add(ghost);
    });
    return absl::OkStatus();
  }

  // ---- From the copies to the owners. ----
  //
  // Each copy is combined into its owner's value by `kOp`, which for a struct means its operator +
  // or <. After kMin, kMax, kAnd and kOr a copy keeps its value. For kSum, kProduct and kXor it
  // holds a contribution, and is reset to 0 or 1, so that each counts once.

  template <Op kOp>
  absl::Status Reduce() {
    GARRAY_RETURN_IF_ERROR(courier_.Round(Purpose::kReduce, [&] {
      courier_.PackAll<Flow::kToOwners>([&](LocalVertex ghost) { return Give<kOp>(ghost); });
    }));
    courier_.UnpackAll<Flow::kToOwners, T>([&](LocalVertex vertex, const T& value) {
      At(vertex) = graph_internal::Reduction<T, kOp>::Combine(At(vertex), value);
    });
    return absl::OkStatus();
  }
  // The same for the ghosts in `changed` alone. They leave the set, and the own vertices whose
  // values they change join it. Returns false if every rank's set was empty.
  template <Op kOp>
  absl::StatusOr<bool> Reduce(VertexSet& changed) {
    return Reduce<kOp>(changed, !changed.empty(), std::logical_or<>());
  }
  // The same, and Team::AllReduce(total, join) in the same round.
  template <Op kOp, class Total, class Join>
  absl::StatusOr<Total> Reduce(VertexSet& changed, const Total& total, Join join) {
    return ReduceSome<kOp, !graph_internal::Reduction<T, kOp>::kIdempotent>(changed, total, join);
  }

 private:
  template <class, Op>
  friend class SpreadStep;

  struct Cell {  // Since a vector of bool has no references.
    T value;
  };
  using Cells = graph_internal::LargeVector<Cell>;

  VertexValues(const Distribution<1>& distribution, Courier courier, Cells cells)
      : distribution_(distribution), courier_(std::move(courier)), cells_(std::move(cells)) {}

  const graph_internal::Part& part() const { return courier_.part(); }
  uint32_t Checked(LocalVertex vertex) const {
    if (vertex.index() >= cells_.size()) [[unlikely]] {
      graph_internal::RefuseVertex("VertexValues", vertex, cells_.size());
    }
    return vertex.index();
  }
  T& At(LocalVertex vertex) { return cells_[vertex.index()].value; }

  // The copy to send, which becomes the identity of `kOp` if `kResets`.
  template <Op kOp, bool kResets = !graph_internal::Reduction<T, kOp>::kIdempotent>
  T Give(LocalVertex ghost) {
    if constexpr (kResets) {
      return std::exchange(At(ghost), graph_internal::Reduction<T, kOp>::Identity());
    } else {
      return At(ghost);
    }
  }

  template <Op kOp, bool kResets, class Total, class Join>
  absl::StatusOr<Total> ReduceSome(VertexSet& changed, const Total& total, Join join) {
    courier_.RequireSamePart(changed.part_.get());
    const auto pack = [&] {
      for (const LocalVertex vertex : changed) {
        if (!part().IsOwn(vertex)) courier_.PackOne(vertex, Give<kOp, kResets>(vertex));
      }
      changed.RemoveGhosts();
      return total;
    };
    GARRAY_ASSIGN_OR_RETURN(const Total all, courier_.Round(Purpose::kReduceChanged, pack, join));
    courier_.UnpackSome<Flow::kToOwners, T>([&](LocalVertex vertex, const T& value) {
      const T combined = graph_internal::Reduction<T, kOp>::Combine(At(vertex), value);
      if (std::exchange(At(vertex), combined) != combined) changed.Add(vertex);
    });
    return all;
  }

  Distribution<1> distribution_;
  Courier courier_;
  Cells cells_;  // By local vertex.
};

}  // namespace garray

#endif  // GARRAY_GRAPH_VERTEX_VALUES_H_

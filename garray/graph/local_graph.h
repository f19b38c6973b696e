#ifndef GARRAY_GRAPH_LOCAL_GRAPH_H_
#define GARRAY_GRAPH_LOCAL_GRAPH_H_

#include <cstdint>
#include <optional>
#include <ranges>
#include <span>

#include "garray/graph/internal/part.h"
#include "garray/graph/local_vertex.h"

namespace garray {

// This rank's part of a graph, in place, by local vertex. Kernels are written on it. It is valid as
// long as the graph, and no call communicates.
//
//   const garray::LocalGraph local = graph.Local();
//   for (const garray::LocalVertex vertex : local.Own())
//     for (const garray::LocalVertex neighbor : local.Neighbors(vertex)) ...
//
// To pass a ghost where an own vertex is needed is a bug, and ends the job.
class LocalGraph {
  static auto Range(uint32_t first, uint32_t count) {
    return std::views::iota(first, first + count) |
           std::views::transform([](uint32_t index) { return LocalVertex(index); });
  }

 public:
  // The own vertices, and those with the ghosts: sized, random-access ranges, ascending.
  auto Own() const { return Range(first_own_, own_); }
  auto All() const { return Range(0, size()); }
  uint32_t size() const { return part_->local_count(); }
  bool directed() const { return part_->directed; }

  // The own vertex or ghost with that number, if there is one. A ghost takes a binary search.
  std::optional<LocalVertex> Find(int64_t number) const;

  // ---- For an own vertex or a ghost. ----

  bool IsOwn(LocalVertex vertex) const { return vertex.index() - first_own_ < own_; }
  int64_t Number(LocalVertex vertex) const {
    // The own vertices' numbers follow from the first, which spares a cache miss.
    const uint32_t step = IsOwn(vertex) ? vertex.index() - first_own_ : 0;
    return part_->numbers[Checked(vertex) - step] + step;
  }
  int Owner(LocalVertex vertex) const {
    Checked(vertex);
    return IsOwn(vertex) ? rank_ : part_->peers[part_->LinkOfGhost(vertex).peer].rank;
  }
  // How many arcs leave it.
  uint32_t Degree(LocalVertex vertex) const { return part_->degrees[Checked(vertex)]; }

  // ---- For an own vertex. ----

  int64_t Id(LocalVertex vertex) const { return ids_[Position(vertex)]; }
  // Its index in Own(), and in the local block of an array with the graph's distribution.
  uint32_t Position(LocalVertex vertex) const {
    if (!IsOwn(vertex)) [[unlikely]]
      RefuseGhost(*part_, vertex);
    return vertex.index() - first_own_;
  }

  // The vertices that its arcs lead to, or that arcs to it come from, ascending.
  std::span<const LocalVertex> Neighbors(LocalVertex vertex) const {
    return part_->out.Row(Position(vertex));
  }
  std::span<const LocalVertex> InNeighbors(LocalVertex vertex) const {
    return in_->Row(Position(vertex));
  }
  // The weight of the arc to each of Neighbors(vertex). ArcWeights has those of the arcs in.
  std::span<const double> Weights(LocalVertex vertex) const {
    return part_->Weights(Position(vertex));
  }

 private:
  friend class Graph;

  LocalGraph(const graph_internal::Part& part, const int64_t* ids, int rank)
      : part_(&part),
        in_(&part.in()),
        ids_(ids),
        first_own_(part.first_own),
        own_(part.own),
        rank_(rank) {}

  uint32_t Checked(LocalVertex vertex) const {
    if (vertex.index() >= size()) [[unlikely]]
      RefuseGhost(*part_, vertex);
    return vertex.index();
  }
  [[noreturn, gnu::cold]] static void RefuseGhost(const graph_internal::Part& part,
                                                  LocalVertex vertex);

  const graph_internal::Part* part_;
  const graph_internal::Rows* in_;
  const int64_t* ids_;
  uint32_t first_own_;
  uint32_t own_;
  int rank_;
};

}  // namespace garray

#endif  // GARRAY_GRAPH_LOCAL_GRAPH_H_

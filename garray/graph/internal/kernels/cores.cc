// Core numbers by peeling (Matula and Beck, 1983). For each least degree k in turn, the vertices
// with at most k neighbours left are removed until there is none. A rank follows the removals among
// its own vertices to their end, and a round then tells the ghosts' owners what they have lost.
//
// A vertex is looked at once for each k up to its own, so the work is linear in the arcs.
#include "garray/graph/cores.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/kernels/properties.h"
#include "garray/graph/internal/kernels/simple_graph.h"
#include "garray/graph/internal/kernels/verify.h"
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/local_graph.h"
#include "garray/graph/local_vertex.h"
#include "garray/graph/vertex_set.h"
#include "garray/graph/vertex_values.h"

namespace garray {
namespace graph_internal {
namespace {

class Peeler {
 public:
  static constexpr int64_t kUnpeeled = -1;

  // All `cores` are kUnpeeled.
  Peeler(const Graph& graph, VertexValues<int64_t> degrees, VertexSet changed, int64_t* cores)
      : team_(graph.team()),
        local_(graph.Local()),
        degrees_(std::move(degrees)),
        changed_(std::move(changed)),
        cores_(cores) {
    left_.reserve(local_.Own().size());
    peeled_.reserve(local_.Own().size());
    for (const LocalVertex vertex : local_.Own()) {
      degrees_[vertex] = SimpleDegree(local_, vertex);
      left_.push_back(vertex);
    }
  }

  absl::Status Run() {
    constexpr int64_t kNone = std::numeric_limits<int64_t>::max();
    while (true) {
      int64_t least = kNone;
      std::erase_if(left_, [&](LocalVertex vertex) { return IsPeeled(vertex); });
      for (const LocalVertex vertex : left_) least = std::min(least, degrees_[vertex]);
      GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team_));
      GARRAY_ASSIGN_OR_RETURN(core_, team_.AllReduce(least, Op::kMin));
      if (core_ == kNone) return absl::OkStatus();
      for (const LocalVertex vertex : left_) PeelIfLow(vertex);
      for (bool more = true; more;) {
        FollowRemovals();
        GARRAY_ASSIGN_OR_RETURN(more, degrees_.Reduce<Op::kSum>(changed_));
        for (const LocalVertex vertex : changed_) PeelIfLow(vertex);
        changed_.Clear();
      }
    }
  }

 private:
  bool IsPeeled(LocalVertex vertex) const { return cores_[local_.Position(vertex)] != kUnpeeled; }

  void PeelIfLow(LocalVertex vertex) {
    if (degrees_[vertex] > core_ || IsPeeled(vertex)) return;
    cores_[local_.Position(vertex)] = core_;
    peeled_.push_back(vertex);
  }

  void FollowRemovals() {
    for (; followed_ < peeled_.size(); ++followed_) {
      __builtin_prefetch(
          local_.Neighbors(peeled_[std::min(followed_ + 4, peeled_.size() - 1)]).data());
      ForEachSimpleNeighbor(local_, peeled_[followed_], [&](LocalVertex far, uint32_t /*arcs*/) {
        // An own vertex is peeled when its degree falls to k. A ghost is noted at its first loss.
        const int64_t degree = --degrees_[far];
        if (degree == core_) PeelIfLow(far);
        if (degree == -1 && !local_.IsOwn(far)) changed_.Add(far);
      });
    }
  }

  const Team& team_;
  const LocalGraph local_;
  VertexValues<int64_t> degrees_;  // The neighbours left; for a ghost, minus those lost this round.
  VertexSet changed_;
  int64_t* cores_;
  int64_t core_ = 0;  // The current k.
  LargeVector<LocalVertex> left_;
  LargeVector<LocalVertex> peeled_;
  size_t followed_ = 0;  // The neighbours of so many of those have had their loss.
};

absl::StatusOr<Array<int64_t>> FindCores(const Graph& graph) {
  GARRAY_ASSIGN_OR_RETURN(
      auto cores, NewProperty<int64_t>(graph, {.name = "cores", .fill = Peeler::kUnpeeled}));
  GARRAY_ASSIGN_OR_RETURN(auto degrees, VertexValues<int64_t>::Create(graph));
  GARRAY_ASSIGN_OR_RETURN(VertexSet changed, VertexSet::Create(graph));
  GARRAY_RETURN_IF_ERROR(
      Peeler(graph, std::move(degrees), std::move(changed), cores.Local().data()).Run());
  GARRAY_RETURN_IF_ERROR(graph.team().Sync());
  return cores;
}

// No number is too large if each vertex has that many neighbours whose numbers are no smaller. None
// is too small if the vertices of each number k can be removed one by one, each with at most k
// neighbours left among those of k or more.
absl::Status CheckCores(const Graph& graph, const Array<int64_t>& result) {
  GARRAY_ASSIGN_OR_RETURN(const auto cores, OwnValues<int64_t>::Of(graph, result));
  Verdict verdict(graph, "CoreNumbers");
  const int64_t first = FirstVertex(graph);
  const auto offer = [&](int64_t vertex, double /*weight*/) { return cores[vertex]; };
  std::vector<int64_t> support(graph.LocalVertices().size(), 0);
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(graph.team()));
  GARRAY_RETURN_IF_ERROR(SendAlongArcs(
      graph, graph.LocalVertices(), offer,
      [&](int64_t vertex, int64_t core) {
        support[vertex - first] += core >= cores[vertex] ? 1 : 0;
      },
      Ways::kSimple));
  std::vector<int64_t> seeds;
  for (const int64_t vertex : graph.LocalVertices()) {
    verdict.Require(support[vertex - first] >= cores[vertex], vertex, " has core number ",
                    cores[vertex], ", but only ", support[vertex - first],
                    " neighbours in that core");
    if (support[vertex - first] <= cores[vertex]) seeds.push_back(vertex);
  }
  GARRAY_ASSIGN_OR_RETURN(const std::vector<char> removed,
                          Flood(
                              graph, seeds, offer,
                              [&](int64_t vertex, int64_t core) {
                                return core == cores[vertex] && --support[vertex - first] <= core;
                              },
                              Ways::kSimple));
  for (const int64_t vertex : graph.LocalVertices()) {
    verdict.Require(removed[vertex - first] != 0, vertex, " has core number ", cores[vertex],
                    ", but lies in a higher core");
  }
  return verdict.Agree();
}

}  // namespace
}  // namespace graph_internal

absl::StatusOr<Array<int64_t>> CoreNumbers(const Graph& graph) {
  return graph_internal::RunKernel(graph, "CoreNumbers",
                                   [&] { return graph_internal::FindCores(graph); });
}

absl::Status VerifyCoreNumbers(const Graph& graph, const Array<int64_t>& cores) {
  return graph_internal::RunKernel(graph, "VerifyCoreNumbers",
                                   [&] { return graph_internal::CheckCores(graph, cores); });
}

}  // namespace garray

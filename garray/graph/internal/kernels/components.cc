// Weakly connected components by union-find with sampling (Afforest: Sutton, Ben-Nun and Barak,
// IPDPS 2018). Two arcs of each vertex usually find most of the largest component, and then only
// the vertices outside it need their other arcs read.
//
// Each rank joins its local vertices by itself. The ranks' trees then meet in a global forest,
// where roots hook onto smaller roots and pointers double (Shiloach and Vishkin, 1982), so the
// number of steps depends on the logarithm of the graph's size and not on its diameter.
#include "garray/graph/components.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/graph_options.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/kernels/global_forest.h"
#include "garray/graph/internal/kernels/properties.h"
#include "garray/graph/internal/kernels/verify.h"
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/local_graph.h"
#include "garray/graph/local_vertex.h"

namespace garray {
namespace graph_internal {
namespace {

constexpr size_t kSampledArcs = 2;

// Trees of one rank's local vertices, by their indices. A parent is smaller than its child.
class LocalForest {
 public:
  explicit LocalForest(uint32_t size) : parents_(size) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  LocalVertex parent(LocalVertex vertex) const { return LocalVertex(parents_[vertex.index()]); }

  void Join(LocalVertex one, LocalVertex other) {
    // Rem's algorithm: climbs from the larger parent, and moves what it passes to the smaller.
    for (uint32_t a = one.index(), b = other.index(); parents_[a] != parents_[b];) {
      if (parents_[a] < parents_[b]) std::swap(a, b);
      const uint32_t above = std::exchange(parents_[a], parents_[b]);
      if (above == a) return;
      a = above;
    }
  }

  // Makes every parent a root.
  void Flatten() {
    for (uint32_t& parent : parents_) parent = parents_[parent];
  }

 private:
  LargeVector<uint32_t> parents_;
};

// Collective. Sets `forest` to the union of all ranks' `trees`.
absl::Status MergeTrees(const LocalGraph& local, LocalForest& trees, Array<int64_t>& forest) {
  trees.Flatten();
  int64_t* const own = forest.Local().data();
  std::vector<int64_t> pairs;
  for (const LocalVertex vertex : local.All()) {
    const LocalVertex root = trees.parent(vertex);
    if (local.IsOwn(vertex)) {
      own[local.Position(vertex)] = local.Number(root);
    } else if (root != vertex) {
      pairs.push_back(local.Number(vertex));
      pairs.push_back(local.Number(root));
    }
  }
  return JoinTrees(forest, std::move(pairs));
}

// The distinct local roots of the own vertices.
struct Roots {
  Roots(const LocalGraph& local, const LocalForest& trees) : positions(local.size(), kAbsent) {
    for (const LocalVertex vertex : local.Own()) {
      uint32_t& position = positions[trees.parent(vertex).index()];
      if (position != kAbsent) continue;
      position = static_cast<uint32_t>(values.size());
      values.push_back(local.Number(trees.parent(vertex)));
    }
  }
  int64_t ValueOf(LocalVertex root) const { return values[positions[root.index()]]; }

  static constexpr uint32_t kAbsent = ~uint32_t{0};
  LargeVector<uint32_t> positions;  // In `values`, by local vertex.
  std::vector<int64_t> values;      // The roots' numbers, until the caller replaces them.
};

// Collective. The commonest root among a sample of every rank's vertices.
absl::StatusOr<int64_t> CommonestRoot(const Team& team, const LocalGraph& local, const Roots& roots,
                                      const LocalForest& trees) {
  constexpr int64_t kNoSample = -1;
  const int64_t share = std::max(1024 / team.size(), 4);
  std::vector<int64_t> samples(share * team.size(), kNoSample);
  auto next = samples.begin() + (share * team.rank());
  const auto own = local.Own();
  for (int64_t at = 0, count = std::ssize(own); at < count; at += (count / share) + 1) {
    *next++ = roots.ValueOf(trees.parent(own[at]));
  }
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team));
  GARRAY_RETURN_IF_ERROR(team.AllReduce(samples, samples, Op::kMax));
  absl::flat_hash_map<int64_t, int> counts;
  std::pair<int, int64_t> best = {0, kNoSample};
  for (const int64_t sample : samples) {
    if (sample != kNoSample) best = std::max(best, {++counts[sample], sample});
  }
  return best.second;
}

void JoinSampled(const LocalGraph& local, LocalForest& trees) {
  for (const LocalVertex vertex : local.Own()) {
    if (const LocalVertex ahead(vertex.index() + 24); local.IsOwn(ahead)) {
      __builtin_prefetch(local.Neighbors(ahead).data());
    }
    const std::span<const LocalVertex> row = local.Neighbors(vertex);
    for (const LocalVertex far : row.first(std::min(row.size(), kSampledArcs)))
      trees.Join(vertex, far);
  }
}

// An arc with one end outside the `largest` component is joined by the owner of that end.
void JoinRest(const LocalGraph& local, const Roots& roots, int64_t largest, LocalForest& trees) {
  std::vector<LocalVertex> outside;
  for (const LocalVertex vertex : local.Own()) {
    if (roots.ValueOf(trees.parent(vertex)) != largest) outside.push_back(vertex);
  }
  for (const LocalVertex vertex : outside) {
    for (const LocalVertex far : local.Neighbors(vertex)) trees.Join(vertex, far);
    if (!local.directed()) continue;
    for (const LocalVertex far : local.InNeighbors(vertex)) trees.Join(vertex, far);
  }
}

absl::StatusOr<Array<int64_t>> FindLabels(const Graph& graph) {
  // Until the end, it holds the parents of the global forest.
  GARRAY_ASSIGN_OR_RETURN(auto labels, NewProperty<int64_t>(graph, {.name = "labels"}));
  const LocalGraph local = graph.Local();
  LocalForest trees(local.size());
  JoinSampled(local, trees);
  GARRAY_RETURN_IF_ERROR(MergeTrees(local, trees, labels));
  {
    Roots roots(local, trees);
    GARRAY_RETURN_IF_ERROR(FindRoots(labels, roots.values));
    GARRAY_ASSIGN_OR_RETURN(const int64_t largest,
                            CommonestRoot(graph.team(), local, roots, trees));
    JoinRest(local, roots, largest, trees);
  }
  GARRAY_RETURN_IF_ERROR(MergeTrees(local, trees, labels));
  Roots roots(local, trees);
  GARRAY_RETURN_IF_ERROR(FindRoots(labels, roots.values));
  // A root has its tree's smallest number, and so its smallest id if numbers ascend with ids.
  const bool by_id = graph.placement() == VertexPlacement::kById;
  if (by_id) GARRAY_RETURN_IF_ERROR(graph.ids().CollectiveGather(roots.values, roots.values));
  for (int64_t* label = labels.Local().data(); const LocalVertex vertex : local.Own()) {
    *label++ = roots.ValueOf(trees.parent(vertex));
  }
  GARRAY_RETURN_IF_ERROR(by_id ? graph.team().Sync() : LabelBySmallestId(graph, labels));
  return labels;
}

// Verifies that no label is above its id, an arc's ends have one label, and the vertex that a label
// names is connected to all that bear it.
absl::Status CheckLabels(const Graph& graph, const Array<int64_t>& labels) {
  GARRAY_ASSIGN_OR_RETURN(const auto own, OwnValues<int64_t>::Of(graph, labels));
  Verdict verdict(graph, "ConnectedComponents");
  std::vector<int64_t> seeds;
  for (const int64_t vertex : graph.LocalVertices()) {
    const int64_t id = verdict.IdOf(vertex);
    verdict.Require(own[vertex] <= id, vertex, " has the larger label ", own[vertex]);
    if (own[vertex] == id) seeds.push_back(vertex);
  }
  GARRAY_ASSIGN_OR_RETURN(
      const std::vector<char> flooded,
      Flood(
          graph, seeds, [&](int64_t vertex, double /*weight*/) { return own[vertex]; },
          [&](int64_t vertex, int64_t label) {
            verdict.Require(own[vertex] == label, vertex, " has label ", own[vertex],
                            ", but a neighbour with label ", label);
            return true;
          },
          Ways::kBoth));
  for (auto found = flooded.begin(); const int64_t vertex : graph.LocalVertices()) {
    verdict.Require(*found++ != 0, vertex, " is not connected to its label, ", own[vertex]);
  }
  return verdict.Agree();
}

}  // namespace
}  // namespace graph_internal

absl::StatusOr<Array<int64_t>> ConnectedComponents(const Graph& graph) {
  return graph_internal::RunKernel(graph, "ConnectedComponents",
                                   [&] { return graph_internal::FindLabels(graph); });
}

absl::Status VerifyConnectedComponents(const Graph& graph, const Array<int64_t>& labels) {
  return graph_internal::RunKernel(graph, "VerifyConnectedComponents",
                                   [&] { return graph_internal::CheckLabels(graph, labels); });
}

}  // namespace garray

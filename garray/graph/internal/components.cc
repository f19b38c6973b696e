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
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/global_forest.h"
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/internal/part.h"
#include "garray/graph/internal/verify.h"

namespace garray {
namespace graph_internal {
namespace {

constexpr size_t kSampledArcs = 2;

// Trees of one rank's local vertices. A parent is smaller than its child.
class LocalForest {
 public:
  explicit LocalForest(uint32_t size) : parents_(size) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  LocalVertex parent(LocalVertex vertex) const { return parents_[vertex]; }

  void Join(LocalVertex a, LocalVertex b) {
    // Rem's algorithm: climbs from the larger parent, and moves what it passes to the smaller.
    while (parents_[a] != parents_[b]) {
      if (parents_[a] < parents_[b]) std::swap(a, b);
      const LocalVertex above = std::exchange(parents_[a], parents_[b]);
      if (above == a) return;
      a = above;
    }
  }

  // Makes every parent a root.
  void Flatten() {
    for (LocalVertex& parent : parents_) parent = parents_[parent];
  }

 private:
  LargeVector<LocalVertex> parents_;
};

// Collective. Sets `forest` to the union of all ranks' `local`.
absl::Status Merge(const Part& part, LocalForest& local, Array<int64_t>& forest) {
  local.Flatten();
  const std::span<int64_t> own = forest.Local().span();
  std::vector<int64_t> pairs;
  for (LocalVertex vertex = 0; vertex < part.local_count(); ++vertex) {
    const LocalVertex root = local.parent(vertex);
    if (part.IsOwn(vertex)) {
      own[vertex - part.first_own] = part.numbers[root];
    } else if (root != vertex) {
      pairs.push_back(part.numbers[vertex]);
      pairs.push_back(part.numbers[root]);
    }
  }
  return JoinTrees(forest, std::move(pairs));
}

// The distinct local roots of the own vertices.
struct Roots {
  Roots(const Part& part, const LocalForest& local) : positions(part.local_count(), kAbsent) {
    for (LocalVertex vertex = part.first_own; vertex < part.first_own + part.own; ++vertex) {
      uint32_t& position = positions[local.parent(vertex)];
      if (position != kAbsent) continue;
      position = static_cast<uint32_t>(values.size());
      values.push_back(part.numbers[local.parent(vertex)]);
    }
  }
  int64_t ValueOf(LocalVertex root) const { return values[positions[root]]; }

  static constexpr uint32_t kAbsent = ~uint32_t{0};
  LargeVector<uint32_t> positions;  // In `values`, by local vertex.
  std::vector<int64_t> values;      // The roots' numbers, until the caller replaces them.
};

// Collective. The commonest root among a sample of every rank's vertices.
absl::StatusOr<int64_t> CommonestRoot(const Team& team, const Part& part, const Roots& roots,
                                      const LocalForest& local) {
  constexpr int64_t kNoSample = -1;
  const int64_t share = std::max(1024 / team.size(), 4);
  std::vector<int64_t> samples(share * team.size(), kNoSample);
  auto own = samples.begin() + (share * team.rank());
  for (int64_t offset = 0; offset < part.own; offset += (part.own / share) + 1) {
    *own++ = roots.ValueOf(local.parent(part.first_own + static_cast<Offset>(offset)));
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

void JoinSampled(const Part& part, LocalForest& local) {
  for (Offset offset = 0; offset < part.own; ++offset) {
    __builtin_prefetch(part.out.Row(std::min(offset + 24, part.own - 1)).data());
    const std::span<const LocalVertex> row = part.out.Row(offset);
    for (const LocalVertex vertex : row.first(std::min(row.size(), kSampledArcs))) {
      local.Join(part.first_own + offset, vertex);
    }
  }
}

// An arc with one end outside the `largest` component is joined by the owner of that end.
void JoinRest(const Part& part, const Roots& roots, int64_t largest, LocalForest& local) {
  std::vector<Offset> outside;
  for (Offset offset = 0; offset < part.own; ++offset) {
    if (roots.ValueOf(local.parent(part.first_own + offset)) != largest) outside.push_back(offset);
  }
  for (const Offset offset : outside) {
    for (const LocalVertex vertex : part.out.Row(offset))
      local.Join(part.first_own + offset, vertex);
    if (!part.directed) continue;
    for (const LocalVertex vertex : part.reversed.Row(offset))
      local.Join(part.first_own + offset, vertex);
  }
}

absl::StatusOr<Array<int64_t>> FindLabels(const Graph& graph) {
  // Until the end, it holds the parents of the global forest.
  GARRAY_ASSIGN_OR_RETURN(
      auto labels, Array<int64_t>::Create(graph.team(), graph.distribution(), {.name = "labels"}));
  const Part& part = PartOf(graph);
  LocalForest local(part.local_count());
  JoinSampled(part, local);
  GARRAY_RETURN_IF_ERROR(Merge(part, local, labels));
  {
    Roots roots(part, local);
    GARRAY_RETURN_IF_ERROR(FindRoots(labels, roots.values));
    GARRAY_ASSIGN_OR_RETURN(const int64_t largest, CommonestRoot(graph.team(), part, roots, local));
    JoinRest(part, roots, largest, local);
  }
  GARRAY_RETURN_IF_ERROR(Merge(part, local, labels));
  Roots roots(part, local);
  GARRAY_RETURN_IF_ERROR(FindRoots(labels, roots.values));
  GARRAY_RETURN_IF_ERROR(graph.ids().CollectiveGather(roots.values, roots.values));
  for (LocalVertex vertex = part.first_own; int64_t& label : labels.Local()) {
    label = roots.ValueOf(local.parent(vertex++));
  }
  GARRAY_RETURN_IF_ERROR(graph.team().Sync());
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

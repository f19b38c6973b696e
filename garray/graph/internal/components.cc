// Weakly connected components by union-find with sampling (Afforest: Sutton, Ben-Nun and Barak,
// IPDPS 2018). Two arcs of each vertex usually find most of the largest component, and then only
// the vertices outside it need their other arcs read.
//
// Each rank joins its slots by itself. The ranks' trees then meet in a global forest, where roots
// hook onto smaller roots and pointers double (Shiloach and Vishkin, 1982), so the number of steps
// depends on the logarithm of the graph's size and not on its diameter.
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
#include "garray/graph/internal/global_forest.h"
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/internal/out_of_memory.h"
#include "garray/graph/internal/part.h"

namespace garray {
namespace graph_internal {
namespace {

constexpr size_t kSampledArcs = 2;

// Trees of one rank's slots. A parent is smaller than its child.
class LocalForest {
 public:
  explicit LocalForest(Slot size) : parents_(size) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  Slot parent(Slot slot) const { return parents_[slot]; }

  void Join(Slot a, Slot b) {
    // Rem's algorithm: climbs from the larger parent, and moves what it passes to the smaller.
    while (parents_[a] != parents_[b]) {
      if (parents_[a] < parents_[b]) std::swap(a, b);
      const Slot above = std::exchange(parents_[a], parents_[b]);
      if (above == a) return;
      a = above;
    }
  }

  // Makes every parent a root.
  void Flatten() {
    for (Slot& parent : parents_) parent = parents_[parent];
  }

 private:
  LargeVector<Slot> parents_;
};

// Collective. Sets `forest` to the union of all ranks' `local`.
absl::Status Merge(const Part& part, LocalForest& local, GlobalForest& forest) {
  local.Flatten();
  const std::span<int64_t> own = forest.own_parents();
  std::vector<int64_t> pairs;
  for (Slot slot = 0; slot < part.slot_count(); ++slot) {
    const Slot root = local.parent(slot);
    if (part.IsOwn(slot)) {
      own[slot - part.first_slot] = part.numbers[root];
    } else if (root != slot) {
      pairs.push_back(part.numbers[slot]);
      pairs.push_back(part.numbers[root]);
    }
  }
  return forest.Join(std::move(pairs));
}

// The distinct local roots of the own vertices.
struct Roots {
  Roots(const Part& part, const LocalForest& local) : positions(part.slot_count(), kAbsent) {
    for (Slot slot = part.first_slot; slot < part.first_slot + part.own; ++slot) {
      Slot& position = positions[local.parent(slot)];
      if (position != kAbsent) continue;
      position = static_cast<Slot>(values.size());
      values.push_back(part.numbers[local.parent(slot)]);
    }
  }
  int64_t ValueOf(Slot root) const { return values[positions[root]]; }

  static constexpr Slot kAbsent = ~Slot{0};
  LargeVector<Slot> positions;  // In `values`, by slot.
  std::vector<int64_t> values;  // At first their numbers.
};

// Collective. The commonest root among a sample of every rank's vertices.
absl::StatusOr<int64_t> CommonestRoot(const Team& team, const Part& part, const Roots& roots,
                                      const LocalForest& local) {
  constexpr int64_t kNoSample = -1;
  const int64_t share = std::max(1024 / team.size(), 4);
  std::vector<int64_t> samples(share * team.size(), kNoSample);
  auto own = samples.begin() + (share * team.rank());
  for (int64_t offset = 0; offset < part.own; offset += (part.own / share) + 1) {
    *own++ = roots.ValueOf(local.parent(part.first_slot + static_cast<Slot>(offset)));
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
  for (Slot offset = 0; offset < part.own; ++offset) {
    __builtin_prefetch(part.out.Row(std::min(offset + 24, part.own - 1)).data());
    const std::span<const Slot> row = part.out.Row(offset);
    for (const Slot slot : row.first(std::min(row.size(), kSampledArcs))) {
      local.Join(part.first_slot + offset, slot);
    }
  }
}

// An arc with one end outside the `largest` component is joined by the owner of that end.
void JoinRest(const Part& part, const Roots& roots, int64_t largest, LocalForest& local) {
  std::vector<Slot> outside;
  for (Slot offset = 0; offset < part.own; ++offset) {
    if (roots.ValueOf(local.parent(part.first_slot + offset)) != largest) outside.push_back(offset);
  }
  for (const Slot offset : outside) {
    for (const Slot slot : part.out.Row(offset)) local.Join(part.first_slot + offset, slot);
    if (!part.directed) continue;
    for (const Slot slot : part.reversed.Row(offset)) local.Join(part.first_slot + offset, slot);
  }
}

absl::Status Label(const Graph& graph, Array<int64_t>& labels) {
  const Part& part = PartOf(graph);
  LocalForest local(part.slot_count());
  GlobalForest forest(labels);
  JoinSampled(part, local);
  GARRAY_RETURN_IF_ERROR(Merge(part, local, forest));
  {
    Roots roots(part, local);
    GARRAY_RETURN_IF_ERROR(forest.FindRoots(roots.values));
    GARRAY_ASSIGN_OR_RETURN(const int64_t largest, CommonestRoot(graph.team(), part, roots, local));
    JoinRest(part, roots, largest, local);
  }
  GARRAY_RETURN_IF_ERROR(Merge(part, local, forest));
  Roots roots(part, local);
  GARRAY_RETURN_IF_ERROR(forest.FindRoots(roots.values));
  GARRAY_RETURN_IF_ERROR(graph.ids().CollectiveGather(roots.values, roots.values));
  for (Slot slot = part.first_slot; int64_t& label : labels.Local()) {
    label = roots.ValueOf(local.parent(slot++));
  }
  return graph.team().Sync();
}

}  // namespace
}  // namespace graph_internal

absl::StatusOr<Array<int64_t>> ConnectedComponents(const Graph& graph) {
  GARRAY_RETURN_IF_ERROR(graph_internal::Begin(graph, "ConnectedComponents"));
  GARRAY_ASSIGN_OR_RETURN(
      auto labels, Array<int64_t>::Create(graph.team(), graph.distribution(), {.name = "labels"}));
  GARRAY_RETURN_IF_ERROR(graph_internal::CatchOutOfMemory(
      graph.team(), "ConnectedComponents", [&] { return graph_internal::Label(graph, labels); }));
  return labels;
}

}  // namespace garray

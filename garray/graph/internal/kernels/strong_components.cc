// Strong components by divide and conquer (Fleischer, Hendrickson and Pınar, 2000), with all parts
// split at once. Each vertex has a random priority. A pass finds, within each vertex's *group*, the
// least priority that reaches it and the least that it reaches. Where the two agree, the vertex is
// in that priority's component. The others form new groups by those two priorities, which no
// component straddles.
//
// As in quicksort, the random order makes a logarithmic number of passes likely on any graph, also
// on a path or a chain of cycles. The result does not depend on it.
#include "garray/graph/strong_components.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <random>
#include <span>
#include <utility>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/components.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/kernels/properties.h"
#include "garray/graph/internal/kernels/verify.h"
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/local_graph.h"
#include "garray/graph/local_vertex.h"
#include "garray/graph/vertex_set.h"
#include "garray/graph/vertex_values.h"

namespace garray {
namespace graph_internal {
namespace {

constexpr int64_t kNoPriority = std::numeric_limits<int64_t>::max();

// A group, as the two priorities that the last pass found for its vertices.
struct Group {
  bool IsComponent() const { return above == below; }
  bool operator==(const Group&) const = default;

  int64_t above = 0;  // The least that reaches them.
  int64_t below = 1;  // The least that they reach.
};

class Splitter {
 public:
  Splitter(const Graph& graph, VertexValues<Group> groups, VertexValues<int64_t> least,
           VertexSet changed)
      : team_(graph.team()),
        local_(graph.Local()),
        number_mask_((int64_t{1} << std::bit_width(static_cast<uint64_t>(graph.vertex_count()))) -
                     1),
        groups_(std::move(groups)),
        least_(std::move(least)),
        changed_(std::move(changed)) {
    // A priority ends in its vertex's number, so all differ.
    std::mt19937_64 random(team_.rank());
    open_.reserve(local_.Own().size());
    for (const LocalVertex vertex : local_.Own()) {
      const auto drawn = static_cast<int64_t>(random() >> 2);
      open_.emplace_back((drawn & ~number_mask_) | local_.Number(vertex), vertex);
    }
    std::ranges::sort(open_);
    above_.resize(open_.size());
    offers_.reserve(open_.size());
    queue_.reserve(open_.size());
  }

  // Sets each own vertex's label to the number of a vertex that stands for its component.
  absl::Status Run(std::span<int64_t> labels) {
    while (true) {
      GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team_));
      GARRAY_ASSIGN_OR_RETURN(const bool any, team_.AllReduce(!open_.empty(), Op::kOr));
      if (!any) return absl::OkStatus();
      GARRAY_RETURN_IF_ERROR(Spread<&LocalGraph::Neighbors>());
      for (size_t i = 0; i < open_.size(); ++i) above_[i] = least_[open_[i].second];
      GARRAY_RETURN_IF_ERROR(Spread<&LocalGraph::InNeighbors>());
      for (size_t i = 0; i < open_.size(); ++i) {
        const LocalVertex vertex = open_[i].second;
        groups_[vertex] = {above_[i], least_[vertex]};
        labels[local_.Position(vertex)] = above_[i] & number_mask_;
        changed_.Add(vertex);
      }
      GARRAY_RETURN_IF_ERROR(groups_.Refresh(changed_));
      changed_.Clear();
      std::erase_if(open_, [&](const Offer& each) { return groups_[each.second].IsComponent(); });
    }
  }

 private:
  using Offer = std::pair<int64_t, LocalVertex>;  // A priority, and an own vertex that has it.

  // Collective. Sets `least_` for the open vertices, along the arcs of `kRow`.
  template <auto kRow>
  absl::Status Spread() {
    least_.Fill(kNoPriority);
    for (const auto& [priority, vertex] : open_) least_[vertex] = priority;
    offers_.assign(open_.begin(), open_.end());
    for (bool more = true; more;) {
      // The least first, so that a vertex changes once in a round.
      for (const auto& [priority, vertex] : offers_) {
        if (least_[vertex] == priority) SpreadFrom<kRow>(vertex);
      }
      GARRAY_ASSIGN_OR_RETURN(more, least_.Reduce<Op::kMin>(changed_));
      offers_.clear();
      for (const LocalVertex vertex : changed_) offers_.emplace_back(least_[vertex], vertex);
      changed_.Clear();
      std::ranges::sort(offers_);
    }
    return absl::OkStatus();
  }

  template <auto kRow>
  void SpreadFrom(LocalVertex start) {
    const int64_t priority = least_[start];
    const Group group = groups_[start];
    queue_.assign(1, start);
    for (size_t i = 0; i < queue_.size(); ++i) {
      __builtin_prefetch((local_.*kRow)(queue_[std::min(i + 8, queue_.size() - 1)]).data());
      for (const LocalVertex far : (local_.*kRow)(queue_[i])) {
        if (least_[far] <= priority || groups_[far] != group) continue;
        least_[far] = priority;
        if (local_.IsOwn(far)) {
          queue_.push_back(far);
        } else {
          changed_.Add(far);
        }
      }
    }
  }

  const Team& team_;
  const LocalGraph local_;
  const int64_t number_mask_;
  VertexValues<Group> groups_;
  VertexValues<int64_t> least_;
  VertexSet changed_;
  LargeVector<Offer> open_;     // The own vertices that are in no component yet, by priority.
  LargeVector<int64_t> above_;  // For each of those.
  LargeVector<Offer> offers_;
  LargeVector<LocalVertex> queue_;
};

absl::StatusOr<Array<int64_t>> FindStrongLabels(const Graph& graph) {
  if (!graph.directed()) return ConnectedComponents(graph);
  GARRAY_ASSIGN_OR_RETURN(auto labels, NewProperty<int64_t>(graph, {.name = "labels"}));
  GARRAY_ASSIGN_OR_RETURN(auto groups, VertexValues<Group>::Create(graph));
  GARRAY_ASSIGN_OR_RETURN(auto least, VertexValues<int64_t>::Create(graph));
  GARRAY_ASSIGN_OR_RETURN(VertexSet changed, VertexSet::Create(graph));
  GARRAY_RETURN_IF_ERROR(Splitter(graph, std::move(groups), std::move(least), std::move(changed))
                             .Run(labels.Local().span()));
  GARRAY_RETURN_IF_ERROR(LabelBySmallestId(graph, labels));
  return labels;
}

// Collective. Verifies that no label is above its id, and that the vertex that a label names
// reaches all that bear it, and is reached by them, through no others.
absl::Status CheckEachLabel(const Graph& graph, const OwnValues<int64_t>& labels,
                            Verdict& verdict) {
  std::vector<int64_t> seeds;
  for (const int64_t vertex : graph.LocalVertices()) {
    const int64_t id = verdict.IdOf(vertex);
    verdict.Require(labels[vertex] <= id, vertex, " has the larger label ", labels[vertex]);
    if (labels[vertex] == id) seeds.push_back(vertex);
  }
  for (const Ways ways : {Ways::kForward, Ways::kBackward}) {
    GARRAY_ASSIGN_OR_RETURN(
        const std::vector<char> flooded,
        Flood(
            graph, seeds, [&](int64_t vertex, double /*weight*/) { return labels[vertex]; },
            [&](int64_t vertex, int64_t label) { return labels[vertex] == label; }, ways));
    for (auto found = flooded.begin(); const int64_t vertex : graph.LocalVertices()) {
      verdict.Require(*found++ != 0, vertex, " is on no cycle with its label, ", labels[vertex]);
    }
  }
  return verdict.Agree();
}

// Collective. Verifies that no cycle joins two labels: those that no arc enters are taken away with
// their arcs, until none is left (Kahn, 1962). A label's arcs are kept at the vertex that it names.
absl::Status CheckNoCycle(const Graph& graph, const Array<int64_t>& labels, Verdict& verdict) {
  GARRAY_ASSIGN_OR_RETURN(const std::vector<int64_t> own_leaders,
                          graph.CollectiveFindVertices(labels.Local().span()));
  const OwnValues<int64_t> leaders(graph, own_leaders);
  const Team& team = graph.team();
  const int64_t first = FirstVertex(graph);
  using Arc = std::pair<int64_t, int64_t>;
  std::vector<Arc> arcs;
  GARRAY_RETURN_IF_ERROR(SendAlongArcs(
      graph, graph.LocalVertices(),
      [&](int64_t vertex, double /*weight*/) { return leaders[vertex]; },
      [&](int64_t vertex, int64_t from) {
        if (from != leaders[vertex]) arcs.emplace_back(from, leaders[vertex]);
      }));
  std::vector<std::vector<int64_t>> targets(own_leaders.size());
  std::vector<int64_t> entering(own_leaders.size(), 0);
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team));
  GARRAY_RETURN_IF_ERROR(Exchange<Arc>(
      team,
      [&](Outbox<Arc>& outbox) {
        for (const Arc& arc : std::exchange(arcs, {})) {
          outbox.Send(graph.Owner(arc.first), arc);
          if (graph.Owner(arc.second) != graph.Owner(arc.first))
            outbox.Send(graph.Owner(arc.second), arc);
        }
      },
      [&](int /*source*/, const Arc& arc) {
        if (Owns(graph, arc.first)) targets[arc.first - first].push_back(arc.second);
        if (Owns(graph, arc.second)) ++entering[arc.second - first];
      }));
  const auto take_away = [&](size_t position, Outbox<int64_t>& outbox) {
    for (const int64_t target : std::exchange(targets[position], {})) {
      outbox.Send(graph.Owner(target), target);
    }
  };
  GARRAY_RETURN_IF_ERROR(Exchange<int64_t>(
      team,
      [&](Outbox<int64_t>& outbox) {
        for (size_t i = 0; i < entering.size(); ++i) {
          if (entering[i] == 0) take_away(i, outbox);
        }
      },
      [&](int /*source*/, int64_t leader, Outbox<int64_t>& outbox) {
        if (--entering[leader - first] == 0) take_away(leader - first, outbox);
      },
      {.queue_bytes = int64_t{1} << 40}));
  for (const int64_t vertex : graph.LocalVertices()) {
    verdict.Require(entering[vertex - first] == 0, vertex,
                    " is on a cycle through several labels, or is reached from one");
  }
  return verdict.Agree();
}

absl::Status CheckStrongLabels(const Graph& graph, const Array<int64_t>& labels) {
  GARRAY_ASSIGN_OR_RETURN(const auto own, OwnValues<int64_t>::Of(graph, labels));
  Verdict verdict(graph, "StrongComponents");
  GARRAY_RETURN_IF_ERROR(CheckEachLabel(graph, own, verdict));
  return CheckNoCycle(graph, labels, verdict);
}

}  // namespace
}  // namespace graph_internal

absl::StatusOr<Array<int64_t>> StrongComponents(const Graph& graph) {
  return graph_internal::RunKernel(graph, "StrongComponents",
                                   [&] { return graph_internal::FindStrongLabels(graph); });
}

absl::Status VerifyStrongComponents(const Graph& graph, const Array<int64_t>& labels) {
  return graph_internal::RunKernel(graph, "VerifyStrongComponents", [&] {
    return graph_internal::CheckStrongLabels(graph, labels);
  });
}

}  // namespace garray

// Label propagation (Raghavan, Albert and Kumara, 2007) in the deterministic form of LDBC
// Graphalytics' CDLP. An iteration first numbers the labels that this rank sees, so that a vertex's
// votes are counted in a plain table, in time for its own arcs alone.
#include "garray/graph/communities.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/kernels/verify.h"
#include "garray/graph/internal/key_indexer.h"
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/local_graph.h"
#include "garray/graph/local_vertex.h"
#include "garray/graph/vertex_values.h"

namespace garray {
namespace graph_internal {
namespace {

class Election {
 public:
  explicit Election(const LocalGraph& local) : local_(local), candidates_(local.size()) {}

  // Gives each own vertex its next label. Returns whether any has changed.
  bool Hold(VertexValues<int64_t>& labels) {
    KeyIndexer indexer;
    labels_.clear();
    for (const LocalVertex vertex : local_.All()) {
      candidates_[vertex.index()] = indexer.IndexOf(labels[vertex]);
      if (indexer.size() > std::ssize(labels_)) labels_.push_back(labels[vertex]);
    }
    votes_.assign(labels_.size(), 0);
    bool changed = false;
    for (const LocalVertex vertex : local_.Own()) {
      const int64_t winner = Elect(vertex, labels[vertex]);
      changed |= std::exchange(labels[vertex], winner) != winner;
    }
    return changed;
  }

 private:
  // `label` stays if there is no vote.
  int64_t Elect(LocalVertex vertex, int64_t label) {
    const std::span<const LocalVertex> out = local_.Neighbors(vertex);
    const auto in = local_.directed() ? local_.InNeighbors(vertex) : std::span<const LocalVertex>();
    if (named_.size() <= out.size() + in.size()) named_.resize(out.size() + in.size() + 1);
    uint32_t* end = named_.data();
    for (const std::span<const LocalVertex> row : {out, in}) {
      for (const LocalVertex far : row) {
        if (far == vertex) continue;
        const uint32_t candidate = *end = candidates_[far.index()];
        end += votes_[candidate]++ == 0 ? 1 : 0;
      }
    }
    int64_t most = 0;
    for (const uint32_t candidate : std::span(named_.data(), end)) {
      const int64_t votes = std::exchange(votes_[candidate], 0);
      if (votes < most) continue;
      label = votes > most ? labels_[candidate] : std::min(label, labels_[candidate]);
      most = votes;
    }
    return label;
  }

  const LocalGraph local_;
  LargeVector<uint32_t> candidates_;  // By local vertex: the index of its label.
  LargeVector<int64_t> labels_;       // By that index.
  LargeVector<int64_t> votes_;        // Likewise. All are 0 between two vertices.
  LargeVector<uint32_t> named_;       // The indices that have a vote.
};

absl::StatusOr<Array<int64_t>> FindCommunities(const Graph& graph, int64_t iterations) {
  GARRAY_ASSIGN_OR_RETURN(auto labels, VertexValues<int64_t>::FromArray(graph, graph.ids()));
  Election election(graph.Local());
  bool changed = true;
  for (int64_t left = iterations; left > 0 && changed; --left) {
    changed = election.Hold(labels);
    GARRAY_RETURN_IF_ERROR(AgreeOnMemory(graph.team()));
    GARRAY_ASSIGN_OR_RETURN(changed, graph.team().AllReduce(changed, Op::kOr));
    if (left > 1) GARRAY_RETURN_IF_ERROR(labels.Refresh());
  }
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(graph.team()));
  return labels.ToArray("communities");
}

// The commonest of `votes`, which it sorts, and of several the smallest.
int64_t Commonest(std::span<int64_t> votes) {
  std::ranges::sort(votes);
  int64_t best = votes[0];
  size_t most = 0;
  for (size_t first = 0, end = 0; first < votes.size(); first = end) {
    while (end < votes.size() && votes[end] == votes[first]) ++end;
    if (end - first > most) best = votes[first];
    most = std::max(most, end - first);
  }
  return best;
}

absl::Status CheckCommunities(const Graph& graph, int64_t iterations,
                              const Array<int64_t>& result) {
  struct Vote {
    int64_t voter;
    int64_t label;
  };
  GARRAY_ASSIGN_OR_RETURN(const auto claimed, OwnValues<int64_t>::Of(graph, result));
  const int64_t first = FirstVertex(graph);
  std::vector<int64_t> labels(graph.ids().Local().begin(), graph.ids().Local().end());
  std::vector<std::vector<int64_t>> votes(labels.size());
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(graph.team()));
  bool changed = true;
  for (int64_t left = iterations; left > 0 && changed; --left) {
    GARRAY_RETURN_IF_ERROR(SendAlongArcs(
        graph, graph.LocalVertices(),
        [&](int64_t vertex, double /*weight*/) { return Vote{vertex, labels[vertex - first]}; },
        [&](int64_t vertex, Vote vote) {
          if (vote.voter != vertex) votes[vertex - first].push_back(vote.label);
        },
        Ways::kBoth));
    changed = false;
    for (size_t i = 0; i < labels.size(); ++i) {
      if (votes[i].empty()) continue;
      const int64_t label = Commonest(votes[i]);
      changed |= std::exchange(labels[i], label) != label;
      votes[i].clear();
    }
    GARRAY_ASSIGN_OR_RETURN(changed, graph.team().AllReduce(changed, Op::kOr));
  }
  Verdict verdict(graph, "Communities");
  for (const int64_t vertex : graph.LocalVertices()) {
    verdict.RequireValue(vertex, "label", claimed[vertex], labels[vertex - first]);
  }
  return verdict.Agree();
}

// Collective. RunKernel, in which the ranks agree on valid `options`.
auto RunWithOptions(const Graph& graph, const char* operation, const CommunitiesOptions& options,
                    auto body) {
  return RunKernel(graph, operation, body, absl::StrCat("iterations ", options.iterations),
                   CheckArgument(options.iterations >= 0, "Communities: iterations",
                                 options.iterations, "0 or more"));
}

}  // namespace
}  // namespace graph_internal

absl::StatusOr<Array<int64_t>> Communities(const Graph& graph, const CommunitiesOptions& options) {
  return graph_internal::RunWithOptions(graph, "Communities", options, [&] {
    return graph_internal::FindCommunities(graph, options.iterations);
  });
}

absl::Status VerifyCommunities(const Graph& graph, const CommunitiesOptions& options,
                               const Array<int64_t>& labels) {
  return graph_internal::RunWithOptions(graph, "VerifyCommunities", options, [&] {
    return graph_internal::CheckCommunities(graph, options.iterations, labels);
  });
}

}  // namespace garray

// Direction-optimising breadth-first search (Beamer, Asanović and Patterson, SC 2012). A small
// frontier follows its arcs, top-down. When it has a large part of the arcs that are left, each
// unreached vertex looks for a reached neighbour instead, bottom-up, and stops at the first. It
// tries its likely parent first, which spares most vertices the cache miss of reading their row.
//
// A level is one round. Top-down, a rank sends each ghost that it reaches, with the parent, to the
// owner. Bottom-up, it sends one bit for each own vertex that a peer has as a ghost.
#include "garray/graph/bfs.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/bits.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/internal/part.h"
#include "garray/graph/internal/verify.h"

namespace garray {
namespace graph_internal {
namespace {

// The paper's thresholds, for turning bottom-up and for turning back.
constexpr int64_t kAlpha = 15;
constexpr int64_t kBeta = 18;

// The size of a frontier. Top-down it is an upper bound, since several ranks may reach one vertex.
struct Level {
  int64_t vertices = 0;
  int64_t arcs = 0;
};

Level Join(const Level& a, const Level& b) { return {a.vertices + b.vertices, a.arcs + b.arcs}; }

class Search {
 public:
  Search(const Graph& graph, NeighborExchange<uint64_t> exchange, SearchTree& tree)
      : team_(graph.team()),
        part_(PartOf(graph)),
        exchange_(std::move(exchange)),
        depths_(tree.depths.Local().data()),
        parents_(tree.parents.Local().data()),
        reached_(part_.local_count()) {
    // With this room, only the outboxes grow during the search.
    frontier_.reserve(part_.own + 1);
    next_.reserve(part_.own + 1);
  }

  absl::Status Run(int64_t source, int64_t vertex_count) {
    Level own;
    if (part_.OwnsNumber(source)) {
      const auto offset = static_cast<Offset>(source - part_.first);
      reached_.Add(part_.first_own + offset);
      Settle(offset, source);
      own = {1, part_.degrees[part_.first_own + offset]};
    }
    GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team_));
    GARRAY_ASSIGN_OR_RETURN(Level level, RoundAfter(team_, exchange_, [&] { return own; }, Join));
    int64_t arcs_left = part_.arc_count;
    while (level.vertices > 0) {
      // A bottom-up step visits every vertex, which the last levels of a long graph cannot repay.
      if (level.arcs <= std::max(arcs_left, vertex_count) / kAlpha) {
        arcs_left -= level.arcs;
        GARRAY_ASSIGN_OR_RETURN(level, TopDown());
        continue;
      }
      GARRAY_RETURN_IF_ERROR(ShareReached({}).status());
      int64_t earlier = 0;
      do {
        earlier = level.vertices;
        arcs_left -= level.arcs;
        GARRAY_ASSIGN_OR_RETURN(level, ShareReached(BottomUp()));
      } while (level.vertices > vertex_count / kBeta || level.vertices > 2 * earlier);
    }
    return AgreeOnMemory(team_);  // A neighbour may have had no room for the last round.
  }

 private:
  void Record(Offset offset, int64_t parent) {
    depths_[offset] = depth_;
    parents_[offset] = parent;
  }
  void Settle(Offset offset, int64_t parent) {
    Record(offset, parent);
    next_.push_back(offset);
  }

  void Descend() {
    ++depth_;
    frontier_.swap(next_);
    next_.clear();
  }

  Level FollowArcs() {
    Level level;
    for (size_t i = 0; i < frontier_.size(); ++i) {
      const Offset from = frontier_[i];
      Prefetch(i);
      for (const LocalVertex far : part_.out.Row(from)) {
        if (reached_.Has(far)) continue;
        reached_.Add(far);
        level = Join(level, {1, part_.degrees[far]});
        if (part_.IsOwn(far)) {
          Settle(far - part_.first_own, part_.first + from);
        } else {
          const size_t peer = part_.PeerOf(far);
          const uint64_t ghost = far - part_.peers[peer].first_ghost;
          exchange_.outbox(peer).push_back((ghost << 32) | from);
        }
      }
    }
    return level;
  }

  absl::StatusOr<Level> TopDown() {
    Descend();
    GARRAY_ASSIGN_OR_RETURN(const Level level,
                            RoundAfter(team_, exchange_, [&] { return FollowArcs(); }, Join));
    for (size_t i = 0; i < part_.peers.size(); ++i) {
      const Peer& peer = part_.peers[i];
      for (const uint64_t claim : exchange_.inbox(i)) {
        const Offset offset = peer.boundary[claim >> 32];
        if (reached_.Has(part_.first_own + offset)) continue;
        reached_.Add(part_.first_own + offset);
        Settle(offset, peer.first + static_cast<Offset>(claim));
      }
    }
    return level;
  }

  // It must be inlined: GCC drops a call that only prefetches.
  [[gnu::always_inline]] void Prefetch(size_t i) const {
    const size_t last = frontier_.size() - 1;
    __builtin_prefetch(&part_.out.starts[frontier_[std::min(i + 16, last)]]);
    __builtin_prefetch(part_.out.Row(frontier_[std::min(i + 8, last)]).data());
  }

  // Any reached neighbour of an unreached vertex is in the frontier, so testing `reached_` will do.
  Level BottomUp() {
    Descend();
    const LocalVertex* const likely_parents = part_.likely_parents.data();
    next_.resize(part_.own + 1);
    frontier_.resize(part_.own + 1);  // Reused for the vertices whose likely parent is unreached.
    Offset* found = next_.data();
    Offset* left = frontier_.data();
    for (Offset first = 0; first < part_.own; first += 64) {
      uint64_t unreached = ~reached_.WordAt(part_.first_own + first);
      if (part_.own - first < 64) unreached &= (uint64_t{1} << (part_.own - first)) - 1;
      ForEachBit(unreached, first, [&](Offset offset) {
        const int hit = reached_.Has(likely_parents[offset]) ? 1 : 0;  // Too random for a branch.
        *found = *left = offset;
        found += hit;
        left += 1 - hit;
      });
    }
    next_.resize(found - next_.data());
    frontier_.resize(left - frontier_.data());
    for (const Offset offset : next_) Record(offset, part_.numbers[likely_parents[offset]]);
    SearchRows();
    Level level;
    for (const Offset offset : next_) {
      reached_.Add(part_.first_own + offset);
      level = Join(level, {1, part_.degrees[part_.first_own + offset]});
    }
    return level;
  }

  void SearchRows() {
    const Rows& rows = part_.in();
    for (size_t i = 0; i < frontier_.size(); ++i) {
      __builtin_prefetch(rows.Row(frontier_[std::min(i + 16, frontier_.size() - 1)]).data());
      for (const LocalVertex far : rows.Row(frontier_[i])) {
        if (!reached_.Has(far)) continue;
        Settle(frontier_[i], part_.numbers[far]);
        break;
      }
    }
  }

  void PackReached() {
    for (size_t i = 0; i < part_.peers.size(); ++i) {
      const std::span<const Offset> boundary = part_.peers[i].boundary;
      for (size_t first = 0; first < boundary.size(); first += 64) {
        uint64_t word = 0;
        for (size_t at = std::min(first + 64, boundary.size()); at-- > first;) {
          word = (2 * word) + (reached_.Has(part_.first_own + boundary[at]) ? 1 : 0);
        }
        exchange_.outbox(i).push_back(word);
      }
    }
  }

  absl::StatusOr<Level> ShareReached(Level own) {
    const auto step = [&] {
      PackReached();
      return own;
    };
    GARRAY_ASSIGN_OR_RETURN(const Level level, RoundAfter(team_, exchange_, step, Join));
    for (size_t i = 0; i < part_.peers.size(); ++i) {
      reached_.AddWords(part_.peers[i].first_ghost, exchange_.inbox(i));
    }
    return level;
  }

  const Team& team_;
  const Part& part_;
  NeighborExchange<uint64_t> exchange_;
  int64_t* depths_;
  int64_t* parents_;
  int64_t depth_ = 0;  // Of `next_`.
  Bits reached_;       // A ghost is in it once this rank knows that it is reached.
  LargeVector<Offset> frontier_;
  LargeVector<Offset> next_;
};

absl::StatusOr<SearchTree> GrowTree(const Graph& graph, int64_t source_id) {
  const Team& team = graph.team();
  GARRAY_ASSIGN_OR_RETURN(const int64_t source, graph.CollectiveFindVertex(source_id));
  GARRAY_ASSIGN_OR_RETURN(
      auto depths, Array<int64_t>::Create(team, graph.distribution(),
                                          {.name = "depths", .fill = SearchTree::kUnreachable}));
  GARRAY_ASSIGN_OR_RETURN(
      auto parents, Array<int64_t>::Create(team, graph.distribution(),
                                           {.name = "parents", .fill = SearchTree::kNoParent}));
  GARRAY_ASSIGN_OR_RETURN(auto exchange,
                          NeighborExchange<uint64_t>::Create(team, PartOf(graph).PeerRanks()));
  SearchTree tree = {std::move(depths), std::move(parents)};
  GARRAY_RETURN_IF_ERROR(
      Search(graph, std::move(exchange), tree).Run(source, graph.vertex_count()));
  GARRAY_RETURN_IF_ERROR(team.Sync());
  return tree;
}

// Verifies that no arc skips a depth, and that an arc leads to each vertex from its parent above.
absl::Status CheckTree(const Graph& graph, int64_t source_id, const SearchTree& tree) {
  struct Origin {
    int64_t vertex;
    int64_t depth;
  };
  GARRAY_ASSIGN_OR_RETURN(const int64_t source, graph.CollectiveFindVertex(source_id));
  GARRAY_ASSIGN_OR_RETURN(const auto depths, OwnValues<int64_t>::Of(graph, tree.depths));
  GARRAY_ASSIGN_OR_RETURN(const auto parents, OwnValues<int64_t>::Of(graph, tree.parents));
  Verdict verdict(graph, "BreadthFirstSearch");
  const int64_t first = PartOf(graph).first;
  std::vector<bool> parented(graph.LocalVertices().size());
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(graph.team()));
  GARRAY_RETURN_IF_ERROR(SendAlongArcs(
      graph, graph.LocalVertices(),
      [&](int64_t vertex, double /*weight*/) { return Origin{vertex, depths[vertex]}; },
      [&](int64_t vertex, Origin from) {
        if (from.depth == SearchTree::kUnreachable) return;
        verdict.Require(depths[vertex] <= from.depth + 1, vertex, " has depth ", depths[vertex],
                        ", but an arc from depth ", from.depth);
        if (from.vertex == parents[vertex] && from.depth + 1 == depths[vertex]) {
          parented[vertex - first] = true;
        }
      }));
  for (const int64_t vertex : graph.LocalVertices()) {
    if (vertex == source) {
      verdict.Require(depths[vertex] == 0 && parents[vertex] == vertex, vertex,
                      " is the source, but is not its own parent at depth 0");
    } else if (depths[vertex] == SearchTree::kUnreachable) {
      verdict.Require(parents[vertex] == SearchTree::kNoParent, vertex,
                      " is unreached, but has a parent");
    } else {
      verdict.Require(parented[vertex - first], vertex, " has depth ", depths[vertex],
                      ", but no arc from its parent one depth up");
    }
  }
  return verdict.Agree();
}

}  // namespace
}  // namespace graph_internal

absl::StatusOr<SearchTree> BreadthFirstSearch(const Graph& graph, int64_t source_id) {
  return graph_internal::RunKernel(graph, "BreadthFirstSearch",
                                   [&] { return graph_internal::GrowTree(graph, source_id); });
}

absl::Status VerifyBreadthFirstSearch(const Graph& graph, int64_t source_id,
                                      const SearchTree& tree) {
  return graph_internal::RunKernel(graph, "VerifyBreadthFirstSearch", [&] {
    return graph_internal::CheckTree(graph, source_id, tree);
  });
}

}  // namespace garray

// Direction-optimising breadth-first search (Beamer, Asanović and Patterson, SC 2012). A small
// frontier follows its arcs, top-down. When it has a large part of the arcs that are left, each
// unreached vertex looks for a reached neighbour instead, bottom-up, and stops at the first. It
// tries its hub before its row, which spares most vertices the cache miss of reading that.
//
// A level is one round. Top-down, ranks send claims on their ghosts; bottom-up, they send one bit
// for each vertex that a peer has as a ghost.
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
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/internal/out_of_memory.h"
#include "garray/graph/internal/part.h"

namespace garray {
namespace graph_internal {
namespace {

// The paper's thresholds, for turning bottom-up and for turning back.
constexpr int64_t kAlpha = 15;
constexpr int64_t kBeta = 18;

// The size of a frontier. Top-down it is an upper bound, since several ranks may claim one vertex.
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
        reached_(part_.slot_count()) {
    // Then only the outboxes grow during the search.
    frontier_.reserve(part_.own + 1);
    next_.reserve(part_.own + 1);
  }

  absl::Status Run(int64_t source, int64_t vertex_count) {
    Level own;
    if (source >= part_.first && source < part_.first + part_.own) {
      const auto offset = static_cast<Slot>(source - part_.first);
      reached_.Add(part_.first_slot + offset);
      Settle(offset, source);
      own = {1, part_.degrees[part_.first_slot + offset]};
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
  void Record(Slot offset, int64_t parent) {
    depths_[offset] = depth_;
    parents_[offset] = parent;
  }
  void Settle(Slot offset, int64_t parent) {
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
      const Slot from = frontier_[i];
      Prefetch(i);
      for (const Slot slot : part_.out.Row(from)) {
        if (reached_.Has(slot)) continue;
        reached_.Add(slot);
        level = Join(level, {1, part_.degrees[slot]});
        if (part_.IsOwn(slot)) {
          Settle(slot - part_.first_slot, part_.first + from);
        } else {
          const size_t peer = part_.PeerOf(slot);
          const uint64_t ghost = slot - part_.peers[peer].first_ghost;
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
        const Slot offset = peer.shown[claim >> 32];
        if (reached_.Has(part_.first_slot + offset)) continue;
        reached_.Add(part_.first_slot + offset);
        Settle(offset, peer.first + static_cast<Slot>(claim));
      }
    }
    return level;
  }

  // GCC drops a call that only prefetches.
  [[gnu::always_inline]] void Prefetch(size_t i) const {
    const size_t last = frontier_.size() - 1;
    __builtin_prefetch(&part_.out.starts[frontier_[std::min(i + 16, last)]]);
    __builtin_prefetch(part_.out.Row(frontier_[std::min(i + 8, last)]).data());
  }

  // Any reached neighbour of an unreached vertex is in the frontier, so one set serves for both.
  Level BottomUp() {
    Descend();
    const Slot* const hubs = part_.hubs.data();
    next_.resize(part_.own + 1);
    frontier_.resize(part_.own + 1);  // Now the unreached vertices whose hubs are unreached too.
    Slot* found = next_.data();
    Slot* left = frontier_.data();
    for (Slot first = 0; first < part_.own; first += 64) {
      uint64_t unreached = ~reached_.WordAt(part_.first_slot + first);
      if (part_.own - first < 64) unreached &= (uint64_t{1} << (part_.own - first)) - 1;
      ForEachBit(unreached, first, [&](Slot offset) {
        const int hit = reached_.Has(hubs[offset]) ? 1 : 0;  // Too random for a branch.
        *found = *left = offset;
        found += hit;
        left += 1 - hit;
      });
    }
    next_.resize(found - next_.data());
    frontier_.resize(left - frontier_.data());
    for (const Slot offset : next_) Record(offset, part_.numbers[hubs[offset]]);
    SearchRows();
    Level level;
    for (const Slot offset : next_) {
      reached_.Add(part_.first_slot + offset);
      level = Join(level, {1, part_.degrees[part_.first_slot + offset]});
    }
    return level;
  }

  void SearchRows() {
    const Rows& rows = part_.in();
    for (size_t i = 0; i < frontier_.size(); ++i) {
      __builtin_prefetch(rows.Row(frontier_[std::min(i + 16, frontier_.size() - 1)]).data());
      for (const Slot slot : rows.Row(frontier_[i])) {
        if (!reached_.Has(slot)) continue;
        Settle(frontier_[i], part_.numbers[slot]);
        break;
      }
    }
  }

  void PackReached() {
    for (size_t i = 0; i < part_.peers.size(); ++i) {
      const std::span<const Slot> shown = part_.peers[i].shown;
      for (size_t first = 0; first < shown.size(); first += 64) {
        uint64_t word = 0;
        for (size_t at = std::min(first + 64, shown.size()); at-- > first;) {
          word = (2 * word) + (reached_.Has(part_.first_slot + shown[at]) ? 1 : 0);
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
  Bits reached_;       // Of a ghost: known to be reached.
  LargeVector<Slot> frontier_;
  LargeVector<Slot> next_;
};

absl::StatusOr<SearchTree> GrowTree(const Graph& graph, int64_t source) {
  const Team& team = graph.team();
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

}  // namespace
}  // namespace graph_internal

absl::StatusOr<SearchTree> BreadthFirstSearch(const Graph& graph, int64_t source_id) {
  GARRAY_RETURN_IF_ERROR(graph_internal::Begin(graph, "BreadthFirstSearch"));
  GARRAY_ASSIGN_OR_RETURN(const int64_t source, graph.CollectiveFindVertex(source_id));
  return graph_internal::CatchOutOfMemory(graph.team(), "BreadthFirstSearch",
                                          [&] { return graph_internal::GrowTree(graph, source); });
}

}  // namespace garray

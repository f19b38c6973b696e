#include "garray/graph/search_step.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/bits.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/courier.h"
#include "garray/graph/internal/frontier_size.h"
#include "garray/graph/internal/part.h"
#include "garray/graph/local_vertex.h"
#include "garray/graph/vertex_set.h"

namespace garray {

using graph_internal::Bits;
using graph_internal::Courier;
using graph_internal::FrontierSize;
using graph_internal::Link;
using graph_internal::Offset;
using graph_internal::Part;
using graph_internal::Peer;
using graph_internal::Rows;

namespace {

// Beamer's thresholds, for turning to pull and for turning back.
constexpr int64_t kAlpha = 15;
constexpr int64_t kBeta = 18;

// Tells a ghost's owner that an arc reaches it. Both ends are positions, as in a Link.
struct Claim {
  uint32_t from;
  uint32_t to;
};

}  // namespace

SearchStep::SearchStep(const Graph& graph, ArcDirection direction, Courier courier)
    : courier_(std::move(courier)),
      along_(courier_.part().RowsAlong(direction)),
      against_(courier_.part().RowsAgainst(direction)),
      vertex_count_(graph.vertex_count()) {}

absl::StatusOr<SearchStep> SearchStep::Create(const Graph& graph, ArcDirection direction) {
  GARRAY_RETURN_IF_ERROR(graph_internal::AgreeOnMemory(graph.team()));
  GARRAY_ASSIGN_OR_RETURN(
      Courier courier,
      Courier::Create(graph.team(), graph_internal::SharedPartOf(graph), "SearchStep"));
  SearchStep step(graph, direction, std::move(courier));
  GARRAY_RETURN_IF_ERROR(graph_internal::AllocateTogether(
      graph, "SearchStep::Create", absl::StrCat("direction ", static_cast<int>(direction)), [&] {
        const Part& part = step.courier_.part();
        step.reached_ = Bits(part.local_count());
        step.found_.resize(part.local_count());
        step.sources_.resize(part.own);
      }));
  return step;
}

void SearchStep::Reset() {
  reached_.Clear();
  size_ = {};
  pulled_from_ = arcs_passed_ = 0;
}

absl::StatusOr<bool> SearchStep::Move(VertexSet& frontier) {
  courier_.RequireSamePart(frontier.part_.get());
  frontier.RemoveIf([this, &part = courier_.part()](LocalVertex vertex) {
    if (part.IsOwn(vertex)) reached_.Add(vertex);
    return !part.IsOwn(vertex);
  });
  if (size_.vertices == 0) {
    GARRAY_ASSIGN_OR_RETURN(size_, CountFrontier(courier_, frontier));
    if (size_.vertices == 0) return false;
  }
  const bool pulls = ShouldPull();
  pulled_from_ = pulls ? size_.vertices : 0;
  arcs_passed_ += size_.arcs;
  found_count_ = 0;
  GARRAY_ASSIGN_OR_RETURN(size_, pulls ? Pull(frontier) : Push(frontier));
  frontier.Clear();
  frontier.members_.swap(found_);
  frontier.size_ = found_count_;
  for (const LocalVertex vertex : frontier) frontier.bits_.Add(vertex);
  // A push marks what it finds, and a pull leaves that to here.
  if (pulls) reached_.AddAll(frontier.bits_);
  return size_.vertices > 0;
}

bool SearchStep::ShouldPull() const {
  if (pulled_from_ > 0 && size_.vertices > std::min(vertex_count_ / kBeta, 2 * pulled_from_)) {
    return true;
  }
  // A pull visits every vertex, which the last levels of a long graph cannot repay.
  return size_.arcs > std::max(courier_.part().arc_count - arcs_passed_, vertex_count_) / kAlpha;
}

absl::StatusOr<FrontierSize> SearchStep::Push(const VertexSet& frontier) {
  const auto follow = [&] {
    FrontierSize size;  // Several ranks may count one vertex.
    for (const Rows* rows : along_) size = size + FollowArcs(*rows, frontier);
    return size + SizeOfOwn(courier_.part(), std::span(found_).first(found_count_));
  };
  GARRAY_ASSIGN_OR_RETURN(const FrontierSize size,
                          courier_.Round(Courier::Purpose::kPush, follow, std::plus<>()));
  for (size_t i = 0; const Peer& peer : courier_.part().peers) {
    courier_.ForEachRecord<Claim>(i++, [&](Claim claim) {
      const LocalVertex to = peer.boundary[claim.to];
      if (reached_.Has(to)) return;
      reached_.Add(to);
      Find(peer.Ghost(claim.from), to);
    });
  }
  return size;
}

FrontierSize SearchStep::FollowArcs(const Rows& rows, std::span<const LocalVertex> frontier) {
  const Part& part = courier_.part();
  FrontierSize size;
  for (size_t i = 0; i < frontier.size(); ++i) {
    PrefetchRows(part, rows, frontier, i);
    const Offset from = part.OffsetOf(frontier[i]);
    for (const LocalVertex to : rows.Row(from)) {
      if (reached_.Has(to)) continue;
      reached_.Add(to);
      if (part.IsOwn(to)) {
        Find(frontier[i], to);
      } else {
        size.Add(part, to);
        const Link link = part.LinkOfGhost(to);
        courier_.Append(link.peer, Claim{part.PositionAt(link.peer, from), link.position});
      }
    }
  }
  return size;
}

absl::StatusOr<FrontierSize> SearchStep::Pull(VertexSet& frontier) {
  // Only the bitmap learns of the ghosts, so it is cleared as a whole.
  const absl::Cleanup clear = [&] {
    frontier.bits_.Clear();
    frontier.size_ = 0;
  };
  GARRAY_RETURN_IF_ERROR(ShareFrontier(frontier.bits_));
  reached_.AddAll(frontier.bits_);
  std::span<LocalVertex> unreached = TryHubs(frontier.bits_, frontier.members_.data());
  for (const Rows* rows : against_) unreached = SearchRows(*rows, frontier.bits_, unreached);
  return CountFrontier(courier_, std::span(found_).first(found_count_));
}

absl::Status SearchStep::ShareFrontier(Bits& frontier) {
  const std::span<const Peer> peers = courier_.part().peers;
  GARRAY_RETURN_IF_ERROR(courier_.Round(Courier::Purpose::kPull, [&] {
    for (size_t i = 0; i < peers.size(); ++i) {
      const std::span<const LocalVertex> boundary = peers[i].boundary;
      for (size_t first = 0; first < boundary.size(); first += 64) {
        uint64_t word = 0;
        for (size_t at = std::min(first + 64, boundary.size()); at-- > first;) {
          word = (2 * word) + (frontier.Has(boundary[at]) ? 1 : 0);
        }
        courier_.Append(i, word);
      }
    }
  }));
  for (size_t i = 0; i < peers.size(); ++i) {
    uint32_t first = peers[i].first_ghost;
    courier_.ForEachRecord<uint64_t>(
        i, [&](uint64_t word) { frontier.AddWord(std::exchange(first, first + 64), word); });
  }
  return absl::OkStatus();
}

std::span<LocalVertex> SearchStep::TryHubs(const Bits& frontier, LocalVertex* room) {
  const Part& part = courier_.part();
  const LocalVertex* const hubs = part.hubs.data();
  const uint32_t first_own = part.first_own;
  // A hub is an in-neighbour, and so is of no use to a search against the arcs.
  const int usable = along_.front() == &part.out ? 1 : 0;
  LocalVertex* found = found_.data();
  LocalVertex* source = sources_.data();
  LocalVertex* left = room;
  for (Offset first = 0; first < part.own; first += 64) {
    uint64_t word = ~reached_.WordAt(first_own + first);
    if (part.own - first < 64) word &= (uint64_t{1} << (part.own - first)) - 1;
    graph_internal::ForEachBit(word, first, [&](Offset offset) {
      const LocalVertex hub = hubs[offset];
      const int hit = static_cast<int>(frontier.Has(hub)) & usable;  // Too random for a branch.
      *found = *left = LocalVertex(first_own + offset);
      *source = hub;
      found += hit;
      source += hit;
      left += 1 - hit;
    });
  }
  found_count_ = found - found_.data();
  return {room, left};
}

std::span<LocalVertex> SearchStep::SearchRows(const Rows& rows, const Bits& frontier,
                                              std::span<LocalVertex> unreached) {
  const Part& part = courier_.part();
  size_t left = 0;
  for (size_t i = 0; i < unreached.size(); ++i) {
    PrefetchRows(part, rows, unreached, i);
    const LocalVertex to = unreached[i];
    const std::span<const LocalVertex> row = rows.Row(part.OffsetOf(to));
    auto from = row.begin();
    while (from != row.end() && !frontier.Has(*from)) ++from;
    if (from != row.end()) {
      Find(*from, to);
    } else {
      unreached[left++] = to;
    }
  }
  return unreached.first(left);
}

}  // namespace garray

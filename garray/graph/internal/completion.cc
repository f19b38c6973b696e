#include "garray/graph/internal/completion.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <memory>
#include <numeric>
#include <span>
#include <utility>

#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/courier.h"
#include "garray/graph/internal/graph_access.h"
#include "garray/graph/internal/key_indexer.h"
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/internal/part.h"
#include "garray/graph/local_vertex.h"

namespace garray::graph_internal {
namespace {

// Returns the local vertex for each provisional name.
LargeVector<LocalVertex> AssignLocalVertices(std::span<const KeyIndexer::Entry> ghosts,
                                             std::span<const int64_t> firsts, Part& part) {
  LargeVector<LocalVertex> renamed(part.own + ghosts.size());
  part.numbers.reserve(renamed.size());
  const auto add_ghosts = [&](std::span<const KeyIndexer::Entry> some) {
    for (const KeyIndexer::Entry ghost : some) {
      if (part.peers.empty() || ghost.key() >= firsts[part.peers.back().rank + 1]) {
        const auto first = std::ranges::upper_bound(firsts, ghost.key()) - 1;
        part.peers.push_back(
            {static_cast<int>(first - firsts.begin()), *first, part.local_count()});
      }
      ++part.peers.back().ghosts;
      renamed[part.own + ghost.index()] = LocalVertex(part.local_count());
      part.numbers.push_back(ghost.key());
    }
  };
  part.first_own = static_cast<uint32_t>(
      std::ranges::lower_bound(ghosts, part.first, {}, &KeyIndexer::Entry::key) - ghosts.begin());
  add_ghosts(ghosts.first(part.first_own));
  for (Offset offset = 0; offset < part.own; ++offset) {
    renamed[offset] = LocalVertex(part.local_count());
    part.numbers.push_back(part.first + offset);
  }
  add_ghosts(ghosts.subspan(part.first_own));
  return renamed;
}

// Collective. Tells each peer which of its vertices are ghosts here, and learns their degrees.
absl::Status MeetPeers(const Team& team, const std::shared_ptr<Part>& shared) {
  Part& part = *shared;
  GARRAY_ASSIGN_OR_RETURN(Courier courier, Courier::Create(team, shared, "GraphBuilder"));
  GARRAY_RETURN_IF_ERROR(courier.Round(Courier::Purpose::kReduce, [&] {
    for (size_t i = 0; i < part.peers.size(); ++i) {
      const Peer& peer = part.peers[i];
      for (const int64_t vertex : std::span(part.numbers).subspan(peer.first_ghost, peer.ghosts)) {
        courier.Append(i, static_cast<Offset>(vertex - peer.first));
      }
    }
  }));
  GARRAY_RETURN_IF_ERROR(courier.Round(Courier::Purpose::kRefresh, [&] {
    for (size_t i = 0; i < part.peers.size(); ++i) {
      courier.ForEachRecord<Offset>(
          i, [&](Offset offset) { part.peers[i].boundary.push_back(part.Own(offset)); });
    }
    part.degrees.resize(part.local_count());
    for (Offset offset = 0; offset < part.own; ++offset) {
      part.degrees[part.first_own + offset] = static_cast<uint32_t>(part.out.Row(offset).size());
    }
    courier.PackAll<Courier::Flow::kToGhosts>(
        [&](LocalVertex vertex) { return part.degrees[vertex.index()]; });
  }));
  courier.UnpackAll<Courier::Flow::kToGhosts, uint32_t>(
      [&](LocalVertex ghost, uint32_t degree) { part.degrees[ghost.index()] = degree; });
  return absl::OkStatus();
}

void FindLinks(Part& part) {
  // Each list's start is first its end, from which it is filled backwards.
  LargeVector<int64_t>& starts = part.links.starts;
  starts.assign(part.own + size_t{1}, 0);
  for (const Peer& peer : part.peers) {
    for (const LocalVertex vertex : peer.boundary) ++starts[part.OffsetOf(vertex)];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  part.links.ends.resize(starts.back());
  for (auto peer = static_cast<uint32_t>(part.peers.size()); peer-- > 0;) {
    for (uint32_t position = 0; const LocalVertex vertex : part.peers[peer].boundary) {
      part.links.ends[--starts[part.OffsetOf(vertex)]] = {peer, position++};
    }
  }
}

void FindHubs(Part& part) {
  part.hubs.resize(part.own);
  const Rows& in = part.in();
  for (Offset offset = 0; offset < part.own; ++offset) {
    uint64_t best = part.first_own + offset;  // A degree in the high half, its vertex in the low.
    for (const LocalVertex far : in.Row(offset)) {
      best = std::max(best, (uint64_t{part.degrees[far.index()]} << 32) | far.index());
    }
    part.hubs[offset] = LocalVertex(static_cast<uint32_t>(best));
  }
}

// Collective.
absl::Status FindWeightRange(const Team& team, Part& part) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (!part.weighted || part.arc_count == 0) return absl::OkStatus();
  std::array extremes = {-kInfinity, -kInfinity};  // The least is negated, so that kMax finds both.
  for (const double weight : part.weights) {
    extremes = {std::max(extremes[0], -weight), std::max(extremes[1], weight)};
  }
  GARRAY_RETURN_IF_ERROR(team.AllReduce(extremes, extremes, Op::kMax));
  part.least_weight = -extremes[0];
  part.greatest_weight = extremes[1];
  if (std::isfinite(extremes[0]) && std::isfinite(extremes[1])) return absl::OkStatus();
  return absl::OutOfRangeError(
      part.Describe() + ": the weights of a repeated arc add up beyond the range of a double");
}

}  // namespace

absl::Status NameLocalVertices(const Team& team, KeyIndexer ghosts, std::span<const int64_t> firsts,
                               Part& part) {
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team));
  GARRAY_ASSIGN_OR_RETURN(const int64_t most, team.AllReduce(part.own + ghosts.size(), Op::kMax));
  if (most > kMostLocalVertices) return TooManyVertices("one rank's arcs touch");
  LargeVector<KeyIndexer::Entry> entries = ghosts.Take();
  KeyIndexer::SortByKey(entries);
  const LargeVector<LocalVertex> renamed = AssignLocalVertices(entries, firsts, part);
  for (Rows* rows : {&part.out, &part.reversed}) {
    for (LocalVertex& far : rows->ends) far = renamed[far.index()];
  }
  return absl::OkStatus();
}

absl::StatusOr<Graph> CompleteGraph(Array<int64_t> ids, std::shared_ptr<Part> part) {
  static std::atomic<int64_t> graphs = 0;
  const Team team = ids.team();
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team));
  part->serial = ++graphs;
  GARRAY_RETURN_IF_ERROR(team.Broadcast(part->serial, 0));
  GARRAY_ASSIGN_OR_RETURN(const Distribution<1> arcs, ByCounts(team, std::ssize(part->out.ends)));
  part->arc_count = arcs.size();
  GARRAY_RETURN_IF_ERROR(FindWeightRange(team, *part));
  GARRAY_RETURN_IF_ERROR(MeetPeers(team, part));
  FindLinks(*part);
  FindHubs(*part);
  if (!part->weighted && part->own > 0) {
    part->ones.assign(
        std::ranges::max(std::span(part->degrees).subspan(part->first_own, part->own)), 1);
  }
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team));
  GARRAY_RETURN_IF_ERROR(team.Sync());
  return GraphAccess::Make(std::move(ids), arcs, std::move(part));
}

}  // namespace garray::graph_internal

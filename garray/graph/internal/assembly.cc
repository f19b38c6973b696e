#include "garray/graph/internal/assembly.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "garray/garray.h"
#include "garray/graph/internal/edge_store.h"
#include "garray/graph/internal/ghosts.h"
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/internal/numbering.h"
#include "garray/graph/internal/out_of_memory.h"
#include "garray/graph/internal/part.h"
#include "garray/graph/internal/placement.h"
#include "garray/graph/internal/tidy_rows.h"

namespace garray::graph_internal {
namespace {

struct Arc {
  Slot row;
  uint32_t reversed : 1;
  uint32_t far_rank : 31;
  Slot far_offset;
};

#pragma pack(push, 4)
struct WeightedArc : Arc {
  double weight;
};
#pragma pack(pop)

// Fills rows whose lengths are known. Until all have come, a far end is its offset if it is an own
// vertex, and otherwise follows those in the order in which the ghosts first appear.
class RowFiller {
 public:
  RowFiller(const Team& team, std::span<const int64_t> firsts, Part& part)
      : rank_(team.rank()), firsts_(firsts), part_(part) {}

  void Add(const WeightedArc& arc) {
    queue_[queued_++] = arc;
    if (queued_ == queue_.size()) Drain();
  }
  void Add(const Arc& arc) { Add(WeightedArc{arc, 1}); }

  // In stages, so that the cache misses of each overlap.
  void Drain() {
    const std::span<const WeightedArc> arcs(queue_.data(), std::exchange(queued_, 0));
    std::array<int64_t, kQueue> places;
    for (const Arc& arc : arcs) {
      __builtin_prefetch(&RowsOf(arc).starts[arc.row]);
      ghosts_.Prefetch(FarNumber(arc));
    }
    for (size_t i = 0; i < arcs.size(); ++i) {
      Rows& rows = RowsOf(arcs[i]);
      places[i] = --rows.starts[arcs[i].row];
      __builtin_prefetch(&rows.slots[places[i]]);
      if (Weighs(arcs[i])) __builtin_prefetch(&part_.weights[places[i]]);
    }
    for (size_t i = 0; i < arcs.size(); ++i) {
      const WeightedArc& arc = arcs[i];
      RowsOf(arc).slots[places[i]] = static_cast<int>(arc.far_rank) == rank_
                                         ? arc.far_offset
                                         : part_.own + ghosts_.NumberOf(FarNumber(arc));
      if (Weighs(arc)) part_.weights[places[i]] = arc.weight;
    }
  }

  Numbering& ghosts() { return ghosts_; }

 private:
  static constexpr size_t kQueue = 64;

  Rows& RowsOf(const Arc& arc) { return arc.reversed != 0 ? part_.reversed : part_.out; }
  bool Weighs(const Arc& arc) const { return part_.weighted && arc.reversed == 0; }
  int64_t FarNumber(const Arc& arc) const { return firsts_[arc.far_rank] + arc.far_offset; }

  int rank_;
  std::span<const int64_t> firsts_;
  Part& part_;
  Numbering ghosts_;
  std::array<WeightedArc, kQueue> queue_;
  size_t queued_ = 0;
};

// Sets each row's start to its end, from which it is filled backwards.
absl::Status AllocateRows(const Team& team, std::span<const Tally> tallies, Part& part) {
  Tally total = {0, 0};
  part.out.starts.reserve(tallies.size() + 1);
  if (part.directed) part.reversed.starts.reserve(tallies.size() + 1);
  for (const Tally& tally : tallies) {
    part.out.starts.push_back(total.out += tally.out + (part.directed ? 0 : tally.in));
    if (part.directed) part.reversed.starts.push_back(total.in += tally.in);
  }
  part.out.starts.push_back(total.out);
  if (part.directed) part.reversed.starts.push_back(total.in);
  const int64_t weights = part.weighted ? total.out : 0;
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team));
  GARRAY_RETURN_IF_ERROR(team.CheckMemory(
      "the arcs of a graph",
      static_cast<int64_t>(((total.out + total.in) * sizeof(Slot)) + (weights * sizeof(double)))));
  part.out.slots.resize(total.out);
  part.reversed.slots.resize(total.in);
  part.weights.resize(weights);
  return AgreeOnMemory(team);
}

template <class Message>
absl::Status SendArcs(const Team& team, EdgeStore& store, std::span<const Address> addresses,
                      bool directed, RowFiller& filler) {
  const auto produce = [&](Outbox<Message>& outbox) {
    const auto send = [&](Address near, Address far, bool reversed, double weight) {
      const Arc arc = {near.offset, reversed, static_cast<uint32_t>(far.rank) & 0x7fffffff,
                       far.offset};
      outbox.Send(near.rank, static_cast<Message>(WeightedArc{arc, weight}));
    };
    for (EdgeStore::Chunk& stored : store.chunks()) {
      const auto [edges, weights] = std::exchange(stored, {});
      for (size_t i = 0; i < edges.size(); ++i) {
        const EdgeStore::Ends ahead = edges[std::min(i + 16, edges.size() - 1)];
        __builtin_prefetch(&addresses[ahead.source]);
        __builtin_prefetch(&addresses[ahead.target]);
        const Address source = addresses[edges[i].source];
        const Address target = addresses[edges[i].target];
        const double weight = i < weights.size() ? weights[i] : 1;
        send(source, target, false, weight);
        send(target, source, directed, weight);
      }
    }
  };
  GARRAY_RETURN_IF_ERROR(Exchange<Message>(
      team, produce, [&](int /*source*/, const Message& arc) { filler.Add(arc); }));
  filler.Drain();
  return AgreeOnMemory(team);
}

// Gives out the slots, and finds the peers. Returns the slot for each of RowFiller's far ends.
LargeVector<Slot> AssignSlots(std::span<const Numbering::Entry> ghosts,
                              std::span<const int64_t> firsts, Part& part) {
  LargeVector<Slot> slots(part.own + ghosts.size());
  part.numbers.reserve(slots.size());
  const auto add_ghosts = [&](std::span<const Numbering::Entry> some) {
    for (const auto [vertex, appearance] : some) {
      if (part.peers.empty() || vertex >= firsts[part.peers.back().rank + 1]) {
        const auto first = std::ranges::upper_bound(firsts, vertex) - 1;
        part.peers.push_back({static_cast<int>(first - firsts.begin()), *first, part.slot_count()});
      }
      ++part.peers.back().ghosts;
      slots[part.own + appearance] = part.slot_count();
      part.numbers.push_back(vertex);
    }
  };
  part.first_slot = static_cast<Slot>(
      std::ranges::lower_bound(ghosts, part.first, {}, &Numbering::Entry::key) - ghosts.begin());
  add_ghosts(ghosts.first(part.first_slot));
  for (Slot offset = 0; offset < part.own; ++offset) {
    slots[offset] = part.slot_count();
    part.numbers.push_back(part.first + offset);
  }
  add_ghosts(ghosts.subspan(part.first_slot));
  return slots;
}

// Tells each peer which of its vertices are ghosts here, and learns their degrees.
absl::Status MeetPeers(const Team& team, Part& part) {
  GARRAY_ASSIGN_OR_RETURN(auto exchange, NeighborExchange<Slot>::Create(team, part.PeerRanks()));
  // These rounds carry no value.
  const auto round_after = [&](auto pack) {
    const auto step = [&] {
      pack();
      return false;
    };
    return RoundAfter(team, exchange, step, std::logical_or<>()).status();
  };
  const auto pack_ghosts = [&] {
    for (size_t i = 0; i < part.peers.size(); ++i) {
      const Peer& peer = part.peers[i];
      for (const int64_t vertex : std::span(part.numbers).subspan(peer.first_ghost, peer.ghosts)) {
        exchange.outbox(i).push_back(static_cast<Slot>(vertex - peer.first));
      }
    }
  };
  GARRAY_RETURN_IF_ERROR(round_after(pack_ghosts));
  const auto pack_degrees = [&] {
    for (size_t i = 0; i < part.peers.size(); ++i) {
      part.peers[i].shown.assign(exchange.inbox(i).begin(), exchange.inbox(i).end());
    }
    part.degrees.resize(part.slot_count());
    for (Slot offset = 0; offset < part.own; ++offset) {
      part.degrees[part.first_slot + offset] = static_cast<Slot>(part.out.Row(offset).size());
    }
    PackShown<Slot>(part, part.degrees, exchange);
  };
  GARRAY_RETURN_IF_ERROR(round_after(pack_degrees));
  UnpackGhosts<Slot>(part, exchange, part.degrees);
  return absl::OkStatus();
}

void FindHubs(Part& part) {
  part.hubs.resize(part.own);
  for (Slot offset = 0; offset < part.own; ++offset) {
    uint64_t best = part.first_slot + offset;  // The degree, and below it the slot.
    for (const Slot slot : part.in().Row(offset)) {
      best = std::max(best, (uint64_t{part.degrees[slot]} << 32) | slot);
    }
    part.hubs[offset] = static_cast<Slot>(best);
  }
}

}  // namespace

absl::Status Assemble(const Team& team, EdgeStore& store, Placement placement, Part& part) {
  part.first = placement.firsts[team.rank()];
  part.own = static_cast<Slot>(placement.tallies.size());
  GARRAY_RETURN_IF_ERROR(AllocateRows(team, std::exchange(placement.tallies, {}), part));

  RowFiller filler(team, placement.firsts, part);
  const auto send = part.weighted ? SendArcs<WeightedArc> : SendArcs<Arc>;
  GARRAY_RETURN_IF_ERROR(
      send(team, store, std::exchange(placement.addresses, {}), part.directed, filler));
  GARRAY_ASSIGN_OR_RETURN(const int64_t most,
                          team.AllReduce(part.own + filler.ghosts().size(), Op::kMax));
  if (most > kMostSlots) {
    return absl::ResourceExhaustedError(
        absl::StrCat("one rank's arcs touch over ", kMostSlots, " vertices: use more ranks"));
  }
  {
    const LargeVector<Slot> slots =
        AssignSlots(filler.ghosts().TakeSorted(), placement.firsts, part);
    TidyRows(slots, part.out, part.weighted ? &part.weights : nullptr);
    if (part.directed) TidyRows(slots, part.reversed, nullptr);
  }
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team));

  GARRAY_ASSIGN_OR_RETURN(part.arc_count, team.AllReduce(std::ssize(part.out.slots), Op::kSum));
  std::array<double, 2> most_either_way = {-1, 1};
  for (const double weight : part.weights) {
    most_either_way = {std::max(most_either_way[0], -weight), std::max(most_either_way[1], weight)};
  }
  GARRAY_RETURN_IF_ERROR(team.AllReduce(most_either_way, most_either_way, Op::kMax));
  part.least_weight = -most_either_way[0];
  part.greatest_weight = most_either_way[1];
  GARRAY_RETURN_IF_ERROR(MeetPeers(team, part));
  FindHubs(part);
  return AgreeOnMemory(team);
}

}  // namespace garray::graph_internal

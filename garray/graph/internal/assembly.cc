#include "garray/graph/internal/assembly.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "garray/garray.h"
#include "garray/graph/graph_options.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/completion.h"
#include "garray/graph/internal/edge_store.h"
#include "garray/graph/internal/key_indexer.h"
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/internal/part.h"
#include "garray/graph/internal/placement.h"
#include "garray/graph/internal/tidy_rows.h"

namespace garray::graph_internal {
namespace {

// An arc on its way to the owner of its near end.
struct Arc {
  Offset row;
  uint32_t reversed : 1;  // It belongs in Part::reversed.
  uint32_t far_rank : 31;
  Offset far_offset;
};

#pragma pack(push, 4)
struct WeightedArc : Arc {
  double weight;
};
#pragma pack(pop)

// Fills rows whose lengths are known, with provisional names.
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
      __builtin_prefetch(&rows.ends[places[i]]);
      if (Weighs(arcs[i])) __builtin_prefetch(&part_.weights[places[i]]);
    }
    for (size_t i = 0; i < arcs.size(); ++i) {
      const WeightedArc& arc = arcs[i];
      RowsOf(arc).ends[places[i]] = LocalVertex(static_cast<int>(arc.far_rank) == rank_
                                                    ? arc.far_offset
                                                    : part_.own + ghosts_.IndexOf(FarNumber(arc)));
      if (Weighs(arc)) part_.weights[places[i]] = arc.weight;
    }
  }

  KeyIndexer& ghosts() { return ghosts_; }

 private:
  static constexpr size_t kQueue = 64;

  Rows& RowsOf(const Arc& arc) { return arc.reversed != 0 ? part_.reversed : part_.out; }
  bool Weighs(const Arc& arc) const { return part_.weighted && arc.reversed == 0; }
  int64_t FarNumber(const Arc& arc) const { return firsts_[arc.far_rank] + arc.far_offset; }

  int rank_;
  std::span<const int64_t> firsts_;
  Part& part_;
  KeyIndexer ghosts_;
  std::array<WeightedArc, kQueue> queue_;
  size_t queued_ = 0;
};

// Sets each row's start to its end, from which it is filled backwards.
absl::Status AllocateRows(const Team& team, std::span<const Degrees> degrees, Part& part) {
  Degrees total = {0, 0};
  part.out.starts.reserve(degrees.size() + 1);
  if (part.directed) part.reversed.starts.reserve(degrees.size() + 1);
  for (const Degrees& degree : degrees) {
    part.out.starts.push_back(total.out += degree.out + (part.directed ? 0 : degree.in));
    if (part.directed) part.reversed.starts.push_back(total.in += degree.in);
  }
  part.out.starts.push_back(total.out);
  if (part.directed) part.reversed.starts.push_back(total.in);
  const int64_t weights = part.weighted ? total.out : 0;
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team));
  GARRAY_RETURN_IF_ERROR(team.CheckMemory(
      "the arcs of a graph", static_cast<int64_t>(((total.out + total.in) * sizeof(LocalVertex)) +
                                                  (weights * sizeof(double)))));
  part.out.ends.resize(total.out);
  part.reversed.ends.resize(total.in);
  part.weights.resize(weights);
  return AgreeOnMemory(team);
}

template <class Message>
absl::Status SendArcs(const Team& team, EdgeStore& store, std::span<const Address> addresses,
                      bool directed, RepeatedArcs repeats, RowFiller& filler) {
  // An undirected self-loop is sent from both its ends, and counts once in a sum.
  const bool loops_count_twice = !directed && repeats == RepeatedArcs::kSum;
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
        send(target, source, directed,
             loops_count_twice && edges[i].source == edges[i].target ? 0 : weight);
      }
    }
  };
  GARRAY_RETURN_IF_ERROR(Exchange<Message>(
      team, produce, [&](int /*source*/, const Message& arc) { filler.Add(arc); }));
  filler.Drain();
  return absl::OkStatus();
}

}  // namespace

absl::Status Assemble(const Team& team, EdgeStore& store, Placement placement, RepeatedArcs repeats,
                      Part& part) {
  part.first = placement.firsts[team.rank()];
  part.own = static_cast<uint32_t>(placement.degrees.size());
  GARRAY_RETURN_IF_ERROR(AllocateRows(team, std::exchange(placement.degrees, {}), part));

  RowFiller filler(team, placement.firsts, part);
  const auto send = part.weighted ? SendArcs<WeightedArc> : SendArcs<Arc>;
  GARRAY_RETURN_IF_ERROR(
      send(team, store, std::exchange(placement.addresses, {}), part.directed, repeats, filler));
  GARRAY_RETURN_IF_ERROR(
      NameLocalVertices(team, std::move(filler.ghosts()), placement.firsts, part));
  TidyRows(part.local_count(), part.out, part.weighted ? &part.weights : nullptr, repeats);
  if (part.directed) TidyRows(part.local_count(), part.reversed, nullptr, repeats);
  return absl::OkStatus();
}

}  // namespace garray::graph_internal

// Delta-stepping (Meyer and Sanders, 2003). Vertices wait in bins by distance, the paper's buckets,
// and all ranks relax the arcs of the nearest bin together. A rank goes on by itself while that bin
// refills with a few of its own vertices (the fusion of Zhang et al., CGO 2020), which spares a
// long graph most of its rounds.
//
// Within a bin this is Bellman and Ford's algorithm, which is quadratic if long paths of light
// arcs fit there. So when a bin's work is mostly repeats, the ranks finish that bin in order
// of distance, as Dijkstra does. Whatever the weights and delta, the work is then at most a
// constant for each arc and each round.
//
// A rank remembers the best distance that it has offered each ghost, and sends only better ones.
#include "garray/graph/internal/delta_stepping.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/distance_bins.h"
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/internal/part.h"

namespace garray::graph_internal {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr size_t kMostFused = 1000;  // A rank goes on alone while its bin holds fewer vertices.
constexpr int64_t kStretch = 64;     // How many arcs are tested before any is acted on.
constexpr int64_t kAhead = 128;      // How many arcs are prefetched.

// A bin may repeat each relaxation so often on average, and so many more in all.
constexpr int64_t kMostRepeats = 4;
constexpr int64_t kFreeRepeats = 256;
// The credit that each round adds; see StepInOrder. So much work takes about as long as a round.
constexpr int64_t kLeastCredit = 32;

// Relaxing a vertex is a unit of work, and so is each of its arcs.
struct Work {
  bool Wasteful() const { return repeated > (kMostRepeats * (all - repeated)) + kFreeRepeats; }

  int64_t all = 0;
  int64_t repeated = 0;  // On vertices that had been relaxed before.
};

// Where a rank, or the team, stands after a step.
struct StepResult {
  static StepResult Combine(const StepResult& a, const StepResult& b) {
    return {std::min(a.bin, b.bin), {a.work.all + b.work.all, a.work.repeated + b.work.repeated}};
  }

  int64_t bin = 0;  // The nearest in which a vertex waits.
  Work work;        // In the current bin.
};

// A shorter distance for a ghost, for its owner to take or leave.
struct Offer {
  uint64_t ghost;  // In a message, its position in the owner's Peer::boundary.
  double distance;
};

// A weight divided by the degree at its arc's far end estimates the lightest arc there. A bin a few
// times that wide holds many vertices, but few paths of several arcs. The median of a sample keeps
// a few huge weights from deciding it.
absl::StatusOr<double> ChooseDelta(const Graph& graph) {
  const Part& part = PartOf(graph);
  if (!part.weighted) return 1;
  std::vector<double> widths;
  const size_t arcs = part.weights.size();
  for (size_t arc = 0; arc < arcs; arc += (arcs / 256) + 1) {
    const double degree = part.degrees[part.out.ends[arc]];
    if (part.weights[arc] > 0) widths.push_back(part.weights[arc] / (degree + 1));
  }
  std::ranges::sort(widths);
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(graph.team()));
  GARRAY_ASSIGN_OR_RETURN(widths, graph.team().AllGather(std::span(widths).subspan(
                                      widths.size() / 2, widths.empty() ? 0 : 1)));
  std::ranges::sort(widths);
  return widths.empty() ? 1 : 8 * widths[widths.size() / 2];
}

class Stepper {
 public:
  Stepper(const Graph& graph, NeighborExchange<Offer> exchange, double delta, double* relaxed)
      : team_(graph.team()),
        part_(PartOf(graph)),
        exchange_(std::move(exchange)),
        bins_(delta),
        best_(part_.local_count(), kInfinity),
        relaxed_(relaxed) {}

  absl::StatusOr<int64_t> Run(int64_t source) {
    if (part_.OwnsNumber(source)) {
      Improve(part_.first_own + static_cast<Offset>(source - part_.first), 0);
    }
    GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team_));
    int64_t total = 0;
    for (int64_t bin = 0; bin != DistanceBins::kNone;) {
      GARRAY_ASSIGN_OR_RETURN(
          const StepResult result,
          RoundAfter(team_, exchange_, [&] { return Step(bin); }, StepResult::Combine));
      if (result.bin == bin) {
        if (!result.work.Wasteful()) continue;
        GARRAY_RETURN_IF_ERROR(FinishInOrder(bin));
      }
      bin = result.bin;
      total += std::exchange(work_, {}).all;
    }
    return total;
  }

 private:
  int64_t BinOf(double distance) const {
    return distance < kInfinity ? bins_.BinOf(distance) : DistanceBins::kNone;
  }
  int64_t WorkOf(Offset offset) const { return 1 + std::ssize(part_.out.Row(offset)); }

  StepResult Step(int64_t bin) {
    TakeOffers();
    bins_.AdvanceTo(bin);
    do {
      bins_.Take(batch_);
      Relax();
    } while (bins_.waiting() > 0 && bins_.waiting() < kMostFused && !work_.Wasteful());
    return {std::min(BinOf(SendOffers()), bins_.Nearest()), work_};
  }

  absl::Status FinishInOrder(int64_t bin) {
    for (double nearest = 0; BinOf(nearest) <= bin;) {
      GARRAY_ASSIGN_OR_RETURN(
          nearest,
          RoundAfter(team_, exchange_, [&] { return StepInOrder(nearest); }, std::ranges::min));
    }
    return absl::OkStatus();
  }

  // No vertex waits on any rank below `nearest`, so distances up to that are final. Relaxing only
  // those would take a round for each vertex, so a rank also relaxes farther ones, which it may
  // have to repeat. `credit_` bounds that risk: such work is paid from it, and work whose distance
  // proves final is paid back twice. Returns the least distance that this rank leaves waiting.
  double StepInOrder(double nearest) {
    TakeOffers();
    credit_ += kLeastCredit;
    for (; !risked_.empty() && risked_.top().first <= nearest; risked_.pop()) {
      const auto [distance, offset] = risked_.top();
      if (distance == best_[part_.first_own + offset]) credit_ += 2 * WorkOf(offset);
    }
    while (FindWaiting()) {
      const auto [distance, offset] = waiting_.top();
      if (distance > nearest) {
        if (WorkOf(offset) > credit_) return std::min(SendOffers(), distance);
        credit_ -= WorkOf(offset);
        risked_.emplace(distance, offset);
      }
      waiting_.pop();
      batch_.assign(1, offset);
      Relax();
    }
    return SendOffers();
  }

  // Moves the current bin into `waiting_`, and drops outdated entries from its top. Returns
  // whether any remains.
  bool FindWaiting() {
    bins_.Take(batch_);
    for (const Offset offset : batch_) waiting_.emplace(best_[part_.first_own + offset], offset);
    while (!waiting_.empty() && waiting_.top().first >= relaxed_[waiting_.top().second]) {
      waiting_.pop();
    }
    return !waiting_.empty();
  }

  void Relax() { part_.weighted ? RelaxBatch<true>() : RelaxBatch<false>(); }

  void Improve(LocalVertex vertex, double distance) {
    best_[vertex] = distance;
    if (part_.IsOwn(vertex)) {
      bins_.Add(vertex - part_.first_own, distance);
    } else {
      offered_.push_back({vertex, distance});
    }
  }

  template <bool kWeighted>
  void RelaxBatch() {
    // A vertex is in a bin once for each improvement, and only one of those is work.
    std::erase_if(batch_, [&](Offset offset) {
      const double distance = best_[part_.first_own + offset];
      const double before = std::exchange(relaxed_[offset], distance);
      if (before != distance && before != kInfinity) work_.repeated += WorkOf(offset);
      return before == distance;
    });
    const int64_t* const starts = part_.out.starts.data();
    const LocalVertex* const ends = part_.out.ends.data();
    const double* const weights = part_.weights.data();
    const double* const best = best_.data();
    const auto weight = [&](int64_t arc) { return kWeighted ? weights[arc] : 1; };
    const auto fetch = [&](int64_t arc) __attribute__((always_inline)) {
      __builtin_prefetch(ends + arc);
      if (kWeighted) __builtin_prefetch(weights + arc);
    };
    for (size_t i = 0; i < batch_.size(); ++i) {
      __builtin_prefetch(&starts[batch_[std::min(i + 12, batch_.size() - 1)]]);
      const Offset upcoming = batch_[std::min(i + 3, batch_.size() - 1)];
      const int64_t fetched = std::min(starts[upcoming + 1], starts[upcoming] + kAhead);
      for (int64_t arc = starts[upcoming]; arc < fetched + 7; arc += 8) fetch(arc);
      const Offset offset = batch_[i];
      const double from = relaxed_[offset] = best[part_.first_own + offset];
      work_.all += WorkOf(offset);
      for (int64_t arc = starts[offset], end = starts[offset + 1]; arc < end;) {
        // Without a branch, so that the misses of a stretch of arcs overlap.
        std::array<int64_t, kStretch> better;
        size_t count = 0;
        const int64_t stop = std::min(arc + kStretch, end);
        for (int64_t at = arc + kAhead; at < std::min(stop + kAhead, end); at += 8) fetch(at);
        for (; arc < stop; ++arc) {
          better[count] = arc;
          count += from + weight(arc) < best[ends[arc]] ? 1 : 0;
        }
        for (const int64_t at : std::span(better).first(count))
          Improve(ends[at], from + weight(at));
      }
    }
  }

  // Puts the best offer for each ghost in an outbox. Returns the least distance among them.
  double SendOffers() {
    double least = kInfinity;
    for (const auto [vertex, distance] : offered_) {
      if (distance > best_[vertex]) continue;
      const size_t peer = part_.PeerOf(static_cast<LocalVertex>(vertex));
      exchange_.outbox(peer).push_back({vertex - part_.peers[peer].first_ghost, distance});
      least = std::min(least, distance);
    }
    offered_.clear();
    return least;
  }

  void TakeOffers() {
    for (size_t i = 0; i < part_.peers.size(); ++i) {
      for (const auto [ghost, distance] : exchange_.inbox(i)) {
        const LocalVertex vertex = part_.first_own + part_.peers[i].boundary[ghost];
        if (distance < best_[vertex]) Improve(vertex, distance);
      }
    }
  }

  const Team& team_;
  const Part& part_;
  NeighborExchange<Offer> exchange_;
  DistanceBins bins_;
  LargeVector<double> best_;  // By local vertex.
  double* relaxed_;           // By offset: the distance at which its arcs were last relaxed.
  std::vector<Offset> batch_;
  std::vector<Offer> offered_;  // Since the last round. Each `ghost` is a local vertex.
  Work work_;                   // In the current bin.

  // For a bin that is finished in order.
  VertexHeap<double> waiting_;
  VertexHeap<double> risked_;  // Relaxed at a distance that may not be final.
  int64_t credit_ = 0;
};

}  // namespace

absl::StatusOr<int64_t> DeltaStep(const Graph& graph, int64_t source, std::optional<double> delta,
                                  Array<double>& distances) {
  if (!delta) {
    GARRAY_ASSIGN_OR_RETURN(delta, ChooseDelta(graph));
  }
  GARRAY_ASSIGN_OR_RETURN(auto exchange,
                          NeighborExchange<Offer>::Create(graph.team(), PartOf(graph).PeerRanks()));
  return Stepper(graph, std::move(exchange), *delta, distances.Local().data()).Run(source);
}

}  // namespace garray::graph_internal

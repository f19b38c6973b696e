// Delta-stepping (Meyer and Sanders, 2003). Vertices wait in buckets by distance, and all ranks
// relax the arcs of the nearest bucket together. A rank goes on by itself while that bucket refills
// with a few of its own vertices (the bucket fusion of Zhang et al., CGO 2020), which spares a long
// graph most of its rounds.
//
// A rank remembers the best distance that it has offered each ghost, and sends only better ones.
#include "garray/graph/shortest_paths.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "garray/garray.h"
#include "garray/graph/buckets.h"
#include "garray/graph/graph.h"
#include "garray/graph/large_vector.h"
#include "garray/graph/part.h"

namespace garray {
namespace graph_internal {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr size_t kMostFused = 1000;
constexpr int64_t kStretch = 64;
constexpr int64_t kAhead = 128;  // How many arcs are prefetched.

struct Offer {
  uint64_t ghost;  // Its offset.
  double distance;
};

// About the least weight at the far end of a typical arc: a bucket so wide holds many vertices, but
// few paths of several arcs. The median keeps a few huge weights from deciding it.
absl::StatusOr<double> ChooseDelta(const Graph& graph) {
  const Part& part = PartOf(graph);
  if (!part.weighted) return 1;
  std::vector<double> widths;
  const size_t arcs = part.weights.size();
  for (size_t arc = 0; arc < arcs; arc += (arcs / 256) + 1) {
    const double degree = part.degrees[part.out.slots[arc]];
    if (part.weights[arc] > 0) widths.push_back(part.weights[arc] / (degree + 1));
  }
  std::ranges::sort(widths);
  GARRAY_ASSIGN_OR_RETURN(widths, graph.team().AllGather(std::span(widths).subspan(
                                      widths.size() / 2, widths.empty() ? 0 : 1)));
  std::ranges::sort(widths);
  return widths.empty() ? 1 : 8 * widths[widths.size() / 2];
}

class Stepper {
 public:
  Stepper(const Part& part, NeighborExchange<Offer> exchange, double delta, double* relaxed)
      : part_(part),
        exchange_(std::move(exchange)),
        buckets_(delta),
        best_(part.slot_count(), kInfinity),
        relaxed_(relaxed) {}

  absl::Status Run(int64_t source) {
    if (source >= part_.first && source < part_.first + part_.own) {
      Improve(part_.first_slot + static_cast<Slot>(source - part_.first), 0);
    }
    for (int64_t bucket = 0; bucket != Buckets::kNone;) {
      buckets_.AdvanceTo(bucket);
      do {
        buckets_.Take(batch_);
        part_.weighted ? RelaxBatch<true>() : RelaxBatch<false>();
      } while (buckets_.waiting() > 0 && buckets_.waiting() < kMostFused);
      const int64_t nearest = std::min(SendOffers(), buckets_.Nearest());
      GARRAY_ASSIGN_OR_RETURN(bucket, exchange_.CollectiveRound(nearest, [](int64_t a, int64_t b) {
        return std::min(a, b);
      }));
      TakeOffers();
    }
    return absl::OkStatus();
  }

 private:
  void Improve(Slot slot, double distance) {
    best_[slot] = distance;
    if (part_.IsOwn(slot)) {
      buckets_.Add(slot - part_.first_slot, distance);
    } else {
      offered_.push_back({slot, distance});
    }
  }

  template <bool kWeighted>
  void RelaxBatch() {
    // A vertex is in a bucket once for each improvement, and only one of those is work.
    std::erase_if(batch_, [&](Slot offset) {
      const double distance = best_[part_.first_slot + offset];
      return std::exchange(relaxed_[offset], distance) == distance;
    });
    const int64_t* const starts = part_.out.starts.data();
    const Slot* const slots = part_.out.slots.data();
    const double* const weights = part_.weights.data();
    const double* const best = best_.data();
    const auto weight = [&](int64_t arc) { return kWeighted ? weights[arc] : 1; };
    const auto fetch = [&](int64_t arc) __attribute__((always_inline)) {
      __builtin_prefetch(slots + arc);
      if (kWeighted) __builtin_prefetch(weights + arc);
    };
    for (size_t i = 0; i < batch_.size(); ++i) {
      __builtin_prefetch(&starts[batch_[std::min(i + 12, batch_.size() - 1)]]);
      const Slot upcoming = batch_[std::min(i + 3, batch_.size() - 1)];
      const int64_t fetched = std::min(starts[upcoming + 1], starts[upcoming] + kAhead);
      for (int64_t arc = starts[upcoming]; arc < fetched + 7; arc += 8) fetch(arc);
      const Slot offset = batch_[i];
      const double from = relaxed_[offset] = best[part_.first_slot + offset];
      for (int64_t arc = starts[offset], end = starts[offset + 1]; arc < end;) {
        // Without a branch, so that the misses of a stretch of arcs overlap.
        std::array<int64_t, kStretch> better;
        size_t count = 0;
        const int64_t stop = std::min(arc + kStretch, end);
        for (int64_t at = arc + kAhead; at < std::min(stop + kAhead, end); at += 8) fetch(at);
        for (; arc < stop; ++arc) {
          better[count] = arc;
          count += from + weight(arc) < best[slots[arc]] ? 1 : 0;
        }
        for (const int64_t at : std::span(better).first(count))
          Improve(slots[at], from + weight(at));
      }
    }
  }

  // Returns the nearest bucket among them.
  int64_t SendOffers() {
    double least = kInfinity;
    for (const auto [slot, distance] : offered_) {
      if (distance > best_[slot]) continue;
      const size_t peer = part_.PeerOf(static_cast<Slot>(slot));
      exchange_.outbox(peer).push_back({slot - part_.peers[peer].first_ghost, distance});
      least = std::min(least, distance);
    }
    offered_.clear();
    return least < kInfinity ? buckets_.BucketOf(least) : Buckets::kNone;
  }

  void TakeOffers() {
    for (size_t i = 0; i < part_.peers.size(); ++i) {
      for (const auto [ghost, distance] : exchange_.inbox(i)) {
        const Slot slot = part_.first_slot + part_.peers[i].shown[ghost];
        if (distance < best_[slot]) Improve(slot, distance);
      }
    }
  }

  const Part& part_;
  NeighborExchange<Offer> exchange_;
  Buckets buckets_;
  LargeVector<double> best_;  // By slot.
  double* relaxed_;           // By offset: the distance at which its arcs were last relaxed.
  std::vector<Slot> batch_;
  std::vector<Offer> offered_;  // Since the last round, by slot.
};

// A sum that overflowed improved nothing, and would pass for "no path".
absl::Status CheckNoOverflow(const Graph& graph, const Array<double>& distances) {
  const Part& part = PartOf(graph);
  const std::span<const double> own = distances.Local().span();
  std::vector<int64_t> suspects;
  for (Slot offset = 0; offset < part.own; ++offset) {
    if (own[offset] == kInfinity || own[offset] + part.greatest_weight < kInfinity) continue;
    for (int64_t arc = part.out.starts[offset]; arc < part.out.starts[offset + 1]; ++arc) {
      if (own[offset] + part.weights[arc] == kInfinity) {
        suspects.push_back(part.numbers[part.out.slots[arc]]);
      }
    }
  }
  std::vector<double> found(suspects.size());
  GARRAY_RETURN_IF_ERROR(distances.CollectiveGather(suspects, found));
  return graph.team().Agree(
      std::ranges::count(found, kInfinity) == 0
          ? absl::OkStatus()
          : absl::OutOfRangeError(
                "ShortestPaths: a distance is too large for a double: scale the weights down"));
}

}  // namespace
}  // namespace graph_internal

absl::StatusOr<Array<double>> ShortestPaths(const Graph& graph, int64_t source_id,
                                            const ShortestPathsOptions& options) {
  using graph_internal::kInfinity;
  const Team& team = graph.team();
  const graph_internal::Part& part = graph_internal::PartOf(graph);
  double delta = options.delta.value_or(0);
  absl::Status own;
  if (part.least_weight < 0) {
    own = absl::InvalidArgumentError(
        absl::StrCat("ShortestPaths: the graph has the negative weight ", part.least_weight));
  } else if (options.delta && !(delta > 0)) {
    own = absl::InvalidArgumentError(
        absl::StrCat("ShortestPaths: delta is ", delta, ", and must be positive"));
  }
  GARRAY_RETURN_IF_ERROR(
      graph_internal::Begin(graph, "ShortestPaths", absl::StrFormat("delta %.17g", delta), own));
  GARRAY_ASSIGN_OR_RETURN(const int64_t source, graph.CollectiveFindVertex(source_id));
  if (!options.delta) {
    GARRAY_ASSIGN_OR_RETURN(delta, graph_internal::ChooseDelta(graph));
  }
  GARRAY_ASSIGN_OR_RETURN(
      auto distances,
      Array<double>::Create(team, graph.distribution(), {.name = "distances", .fill = kInfinity}));
  GARRAY_ASSIGN_OR_RETURN(auto exchange,
                          NeighborExchange<graph_internal::Offer>::Create(team, part.PeerRanks()));
  GARRAY_RETURN_IF_ERROR(
      graph_internal::Stepper(part, std::move(exchange), delta, distances.Local().data())
          .Run(source));
  if (2 * part.greatest_weight * static_cast<double>(graph.vertex_count()) == kInfinity) {
    GARRAY_RETURN_IF_ERROR(graph_internal::CheckNoOverflow(graph, distances));
  }
  GARRAY_RETURN_IF_ERROR(team.Sync());
  return distances;
}

}  // namespace garray

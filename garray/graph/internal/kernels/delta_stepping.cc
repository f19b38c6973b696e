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
#include "garray/graph/internal/kernels/delta_stepping.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <new>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/kernels/distance_bins.h"
#include "garray/graph/local_graph.h"
#include "garray/graph/local_vertex.h"
#include "garray/graph/vertex_set.h"
#include "garray/graph/vertex_values.h"

namespace garray::graph_internal {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr size_t kMostFused = 1000;  // A rank goes on alone while its bin holds fewer vertices.
constexpr size_t kStretch = 64;      // How many arcs are tested before any is acted on.
constexpr size_t kAhead = 128;       // How many arcs are prefetched.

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

// A weight divided by the degree at its arc's far end estimates the lightest arc there. A bin a few
// times that wide holds many vertices, but few paths of several arcs. The median of a sample keeps
// a few huge weights from deciding it.
absl::StatusOr<double> ChooseDelta(const Graph& graph) {
  if (!graph.weighted()) return 1;
  const LocalGraph local = graph.Local();
  const int64_t stride = (graph.arc_distribution().LocalSize(graph.team().rank()) / 256) + 1;
  std::vector<double> widths;
  for (int64_t next = 0; const LocalVertex vertex : local.Own()) {
    for (; next < local.Degree(vertex); next += stride) {
      const double weight = local.Weights(vertex)[next];
      if (weight > 0)
        widths.push_back(weight / (local.Degree(local.Neighbors(vertex)[next]) + 1.0));
    }
    next -= local.Degree(vertex);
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
  Stepper(const Graph& graph, VertexValues<double> best, VertexSet changed, double delta,
          double* relaxed)
      : team_(graph.team()),
        local_(graph.Local()),
        bins_(delta),
        best_(std::move(best)),
        changed_(std::move(changed)),
        relaxed_(relaxed) {}

  absl::StatusOr<int64_t> Run(int64_t source) {
    if (const auto root = local_.Find(source); root && local_.IsOwn(*root)) Improve(*root, 0);
    GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team_));
    int64_t total = 0;
    for (int64_t bin = 0; bin != DistanceBins::kNone;) {
      GARRAY_ASSIGN_OR_RETURN(const StepResult result,
                              RoundAfter([&] { return Step(bin); }, StepResult::Combine));
      if (result.bin == bin) {
        if (!result.work.Wasteful()) continue;
        GARRAY_RETURN_IF_ERROR(FinishInOrder(bin));
      }
      bin = result.bin;
      total += std::exchange(work_, {}).all;
    }
    GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team_));
    return total;
  }

 private:
  int64_t BinOf(double distance) const {
    return distance < kInfinity ? bins_.BinOf(distance) : DistanceBins::kNone;
  }
  int64_t WorkOf(LocalVertex vertex) const { return 1 + std::ssize(local_.Neighbors(vertex)); }
  // The distance at which an own vertex's arcs were last relaxed.
  double& RelaxedAt(LocalVertex vertex) { return relaxed_[local_.Position(vertex)]; }

  // Collective. Calls `step`, sends the ghosts' better distances to their owners, and returns all
  // ranks' results combined. The round also says whether a step ran out of memory.
  template <class Function, class Combine, class T = std::invoke_result_t<Function>>
  absl::StatusOr<T> RoundAfter(Function step, Combine combine) {
    struct Outcome {
      T value;
      bool failed;
    };
    Outcome own = {};
    try {
      for (const LocalVertex vertex : changed_) bins_.Add(vertex, best_[vertex]);
      changed_.Clear();
      own.value = step();
    } catch (const std::bad_alloc&) {
      own.failed = true;
    }
    GARRAY_ASSIGN_OR_RETURN(
        const Outcome all,
        best_.Reduce<Op::kMin>(changed_, own, [&](const Outcome& a, const Outcome& b) {
          return Outcome{combine(a.value, b.value), a.failed || b.failed};
        }));
    if (own.failed) throw std::bad_alloc();
    if (all.failed) return AgreeOnMemory(team_);
    return all.value;
  }

  StepResult Step(int64_t bin) {
    bins_.AdvanceTo(bin);
    do {
      bins_.Take(batch_);
      Relax();
    } while (bins_.waiting() > 0 && bins_.waiting() < kMostFused && !work_.Wasteful());
    return {std::min(BinOf(LeastOffer()), bins_.Nearest()), work_};
  }

  absl::Status FinishInOrder(int64_t bin) {
    for (double nearest = 0; BinOf(nearest) <= bin;) {
      GARRAY_ASSIGN_OR_RETURN(nearest,
                              RoundAfter([&] { return StepInOrder(nearest); }, std::ranges::min));
    }
    return absl::OkStatus();
  }

  // No vertex waits on any rank below `nearest`, so distances up to that are final. Relaxing only
  // those would take a round for each vertex, so a rank also relaxes farther ones, which it may
  // have to repeat. `credit_` bounds that risk: such work is paid from it, and work whose distance
  // proves final is paid back twice. Returns the least distance that this rank leaves waiting.
  double StepInOrder(double nearest) {
    credit_ += kLeastCredit;
    for (; !risked_.empty() && risked_.top().first <= nearest; risked_.pop()) {
      const auto [distance, vertex] = risked_.top();
      if (distance == best_[vertex]) credit_ += 2 * WorkOf(vertex);
    }
    while (FindWaiting()) {
      const auto [distance, vertex] = waiting_.top();
      if (distance > nearest) {
        if (WorkOf(vertex) > credit_) return std::min(LeastOffer(), distance);
        credit_ -= WorkOf(vertex);
        risked_.emplace(distance, vertex);
      }
      waiting_.pop();
      batch_.assign(1, vertex);
      Relax();
    }
    return LeastOffer();
  }

  // Moves the current bin into `waiting_`, and drops outdated entries from its top. Returns
  // whether any remains.
  bool FindWaiting() {
    bins_.Take(batch_);
    for (const LocalVertex vertex : batch_) waiting_.emplace(best_[vertex], vertex);
    while (!waiting_.empty() && waiting_.top().first >= RelaxedAt(waiting_.top().second)) {
      waiting_.pop();
    }
    return !waiting_.empty();
  }

  void Improve(LocalVertex vertex, double distance) {
    best_[vertex] = distance;
    if (local_.IsOwn(vertex)) {
      bins_.Add(vertex, distance);
    } else {
      changed_.Add(vertex);
    }
  }

  void Relax() {
    // A vertex is in a bin once for each improvement, and only one of those is work.
    size_t kept = 0;
    for (const LocalVertex vertex : batch_) {
      const double distance = best_[vertex];
      const double before = std::exchange(RelaxedAt(vertex), distance);
      const bool repeats = (before != distance) & (before != kInfinity);
      work_.repeated += WorkOf(vertex) * int64_t{repeats};
      batch_[kept] = vertex;
      kept += before != distance ? 1 : 0;
    }
    batch_.resize(kept);
    for (size_t i = 0; i < batch_.size(); ++i) {
      const LocalVertex upcoming = batch_[std::min(i + 6, batch_.size() - 1)];
      Prefetch(local_.Neighbors(upcoming), local_.Weights(upcoming).data(), 0, kAhead);
      RelaxArcs(batch_[i]);
    }
  }

  // Starts to load a row's arcs from `first` to `end`, as far as its last cache line.
  [[gnu::always_inline]] static void Prefetch(std::span<const LocalVertex> ends,
                                              const double* weights, size_t first, size_t end) {
    for (size_t arc = first; arc < std::min(end, ends.size() + 7); arc += 8) {
      __builtin_prefetch(ends.data() + arc);
      __builtin_prefetch(weights + arc);
    }
  }

  [[gnu::always_inline]] void RelaxArcs(LocalVertex vertex) {
    const std::span<const LocalVertex> ends = local_.Neighbors(vertex);
    const double* const weights = local_.Weights(vertex).data();
    const double from = RelaxedAt(vertex) = best_[vertex];
    work_.all += 1 + std::ssize(ends);
    for (size_t arc = 0; arc < ends.size();) {
      // Without a branch, so that the misses of a stretch of arcs overlap.
      std::array<size_t, kStretch> better;
      size_t count = 0;
      const size_t stop = std::min(arc + kStretch, ends.size());
      Prefetch(ends, weights, arc + kAhead, stop + kAhead);
      for (; arc < stop; ++arc) {
        better[count] = arc;
        count += from + weights[arc] < best_[ends[arc]] ? 1 : 0;
      }
      for (const size_t at : std::span(better).first(count)) Improve(ends[at], from + weights[at]);
    }
  }

  // The least distance that is about to be offered to a ghost's owner.
  double LeastOffer() const {
    double least = kInfinity;
    for (const LocalVertex ghost : changed_) least = std::min(least, best_[ghost]);
    return least;
  }

  const Team& team_;
  const LocalGraph local_;
  DistanceBins bins_;
  VertexValues<double> best_;
  // In a step, the ghosts that got better. After its round, the own vertices that others bettered.
  VertexSet changed_;
  double* relaxed_;
  std::vector<LocalVertex> batch_;
  Work work_;  // In the current bin.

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
  GARRAY_ASSIGN_OR_RETURN(auto best, VertexValues<double>::Create(graph, kInfinity));
  GARRAY_ASSIGN_OR_RETURN(VertexSet changed, VertexSet::Create(graph));
  return Stepper(graph, std::move(best), std::move(changed), *delta, distances.Local().data())
      .Run(source);
}

}  // namespace garray::graph_internal

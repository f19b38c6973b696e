#ifndef GARRAY_GRAPH_SPREAD_STEP_H_
#define GARRAY_GRAPH_SPREAD_STEP_H_

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/frontier_size.h"
#include "garray/graph/internal/part.h"
#include "garray/graph/internal/reduction.h"
#include "garray/graph/internal/tiles.h"
#include "garray/graph/local_vertex.h"
#include "garray/graph/vertex_set.h"
#include "garray/graph/vertex_values.h"

namespace garray {

// The step of an iteration: vertices offer a T along their arcs, the offers that meet at a vertex
// are combined by `kOp`, and that vertex takes the result. This is one iteration of PageRank:
//
//   step.AdvanceAll([&](LocalVertex from) { return scores[from] / local.Degree(from); },
//                   [&](LocalVertex to, double sum) { scores[to] = base + (damping * sum); });
//
// `offer(from)` runs once at the owner of each vertex that has an arc to offer along. `take(to,
// result)` runs at the owner of `to`, after all offers. So they need no ghosts, and `take` may
// change what `offer` reads. Neither communicates or throws. T is as in VertexValues::Reduce.
//
// Few vertices *push* their offers along their arcs. When they have over a quarter of all arcs,
// every vertex *pulls* instead, from a copy of the arcs that is arranged for the cache. The first
// pull makes that copy, at 2 to 4 bytes an arc, and the step keeps it.
//
// An `offer(from, weight)` runs for each arc, and always pushes. A directed graph keeps its weights
// at the sources, so there such an offer needs ArcDirection::kOut.
template <class T, Op kOp = Op::kSum>
class SpreadStep {
  using Reduction = graph_internal::Reduction<T, kOp>;
  using FrontierSize = graph_internal::FrontierSize;
  using Rows = graph_internal::Rows;

  template <class Offer>
  static constexpr bool kWeighs = !std::invocable<Offer, LocalVertex>;

 public:
  // Collective, as are the other calls.
  static absl::StatusOr<SpreadStep> Create(const Graph& graph,
                                           ArcDirection direction = ArcDirection::kOut) {
    GARRAY_ASSIGN_OR_RETURN(auto values, VertexValues<T>::Create(graph, Reduction::Identity()));
    GARRAY_ASSIGN_OR_RETURN(VertexSet offered, VertexSet::Create(graph));
    GARRAY_RETURN_IF_ERROR(graph_internal::AgreeOnGraph(
        graph, "SpreadStep::Create",
        absl::StrCat("op ", static_cast<int>(kOp), ", direction ", static_cast<int>(direction))));
    return SpreadStep(direction, std::move(values), std::move(offered));
  }

  // Every vertex offers, and every vertex takes. One with no offer takes the identity of `kOp`,
  // such as 0 for a sum.
  template <class Offer, std::invocable<LocalVertex, T> Take>
  absl::Status AdvanceAll(Offer offer, Take take) {
    const graph_internal::Part& part = values_.part();
    GARRAY_RETURN_IF_ERROR(CheckOffer<Offer>());
    if constexpr (kWeighs<Offer>) {
      values_.Fill(Reduction::Identity());
      is_clear_ = false;
      for (graph_internal::Offset offset = 0; offset < part.own; ++offset) {
        PushFrom(part.Own(offset), offer, [](LocalVertex /*to*/) {});
      }
      GARRAY_RETURN_IF_ERROR(values_.template Reduce<kOp>());
      for (graph_internal::Offset offset = 0; offset < part.own; ++offset) {
        take(part.Own(offset), values_.At(part.Own(offset)));
      }
      return absl::OkStatus();
    } else {
      for (graph_internal::Offset offset = 0; offset < part.own; ++offset) {
        Post(part.Own(offset), offer);
      }
      return Pull(take);
    }
  }

  // The own vertices of `frontier` offer, and its ghosts are ignored. A vertex takes unless its
  // result is the identity of `kOp`. Those for which `take` returns true are the new frontier.
  // Neither function uses `frontier`; between steps you may change it.
  //
  // Returns false once the new frontier is known to be empty on every rank, at most a step late.
  template <class Offer, std::predicate<LocalVertex, T> Take>
  absl::StatusOr<bool> Advance(VertexSet& frontier, Offer offer, Take take) {
    values_.courier_.RequireSamePart(frontier.part_.get());
    GARRAY_RETURN_IF_ERROR(CheckOffer<Offer>());
    frontier.RemoveGhosts();
    if (!std::exchange(is_clear_, true)) values_.Fill(Reduction::Identity());
    offered_.Clear();
    const auto admit = [&](LocalVertex to, const T& result) {
      if (result != Reduction::Identity() && take(to, result)) frontier.Add(to);
    };
    if constexpr (!kWeighs<Offer>) {
      // Counting takes a round, which a frontier that is known to be small is spared.
      if (bound_.vertices == 0 || IsLarge(bound_)) {
        GARRAY_ASSIGN_OR_RETURN(bound_, CountFrontier(values_.courier_, frontier));
        if (bound_.vertices == 0) return false;
      }
      if (IsLarge(bound_)) {
        for (const LocalVertex from : frontier) Post(from, offer);
        frontier.Clear();
        GARRAY_RETURN_IF_ERROR(Pull(admit));
        return true;
      }
    }
    is_clear_ = false;
    GARRAY_RETURN_IF_ERROR(Push(frontier, offer));
    frontier.Clear();
    for (const LocalVertex to : offered_) {
      admit(to, std::exchange(values_.At(to), Reduction::Identity()));
    }
    is_clear_ = true;
    return bound_.vertices > 0;
  }

 private:
  SpreadStep(ArcDirection direction, VertexValues<T> values, VertexSet offered)
      : direction_(direction),
        values_(std::move(values)),
        offered_(std::move(offered)),
        along_(values_.part().RowsAlong(direction)) {}

  template <class Offer>
  absl::Status CheckOffer() const {
    static_assert(std::invocable<Offer, LocalVertex> || std::invocable<Offer, LocalVertex, double>,
                  "an offer takes a LocalVertex, and perhaps a weight");
    if (kWeighs<Offer> && values_.part().directed && direction_ != ArcDirection::kOut) {
      return absl::InvalidArgumentError(
          "SpreadStep: an offer that takes a weight goes along the arcs out: step on "
          "Reverse(graph), "
          "or read the weights from ArcWeights");
    }
    return values_.part().CheckOpen();
  }

  bool IsLarge(FrontierSize size) const { return size.arcs > values_.part().arc_count / 4; }

  bool HasArcs(LocalVertex from) const {
    const graph_internal::Offset offset = values_.part().OffsetOf(from);
    return !along_.front()->Row(offset).empty() || !along_.back()->Row(offset).empty();
  }

  // Leaves an offer where the neighbours will pull it.
  template <class Offer>
  void Post(LocalVertex from, Offer& offer) {
    if (HasArcs(from)) values_.At(from) = static_cast<T>(offer(from));
  }

  template <class Take>
  absl::Status Pull(Take& take) {
    const graph_internal::Part& part = values_.part();
    is_clear_ = false;
    if (!tiles_) GARRAY_RETURN_IF_ERROR(MakeTiles());
    GARRAY_RETURN_IF_ERROR(values_.Refresh());
    tiles_->template Reduce<Reduction>(
        values_.cells_.data(), band_.data(),
        [&take, first = part.first_own](graph_internal::Offset offset, const T& result) {
          take(LocalVertex(first + offset), result);
        });
    return absl::OkStatus();
  }

  absl::Status MakeTiles() {
    const graph_internal::Part& part = values_.part();
    const Team& team = values_.courier_.team();
    const std::vector<const Rows*> rows = part.RowsAgainst(direction_);
    GARRAY_RETURN_IF_ERROR(
        team.CheckMemory("a copy of a graph's arcs", graph_internal::Tiles::MostBytes(rows)));
    absl::Status status = graph_internal::UnlessOutOfMemory(team, "SpreadStep", [&] {
      band_.resize(std::min(part.own, graph_internal::Tiles::kBandRows));
      tiles_ = std::make_unique<const graph_internal::Tiles>(rows, part.local_count(), sizeof(T));
      return graph_internal::AgreeOnMemory(team);
    });
    if (!status.ok()) tiles_.reset();
    return status;
  }

  // Leaves the results in `values_`, and their own vertices in `offered_`.
  template <class Offer>
  absl::Status Push(std::span<const LocalVertex> frontier, Offer& offer) {
    const graph_internal::Part& part = values_.part();
    for (size_t i = 0; i < frontier.size(); ++i) {
      PrefetchRows(part, *along_.front(), frontier, i);
      PushFrom(frontier[i], offer, [&](LocalVertex to) { offered_.Add(to); });
    }
    const FrontierSize own = SizeOf(part, offered_);
    GARRAY_ASSIGN_OR_RETURN(
        bound_, values_.template ReduceSome<kOp, /*kResets=*/true>(offered_, own, std::plus<>()));
    return absl::OkStatus();
  }

  template <class Offer, class Note>
  void PushFrom(LocalVertex from, Offer& offer, Note note) {
    const graph_internal::Part& part = values_.part();
    const graph_internal::Offset offset = part.OffsetOf(from);
    const auto add = [&](LocalVertex to, const T& value) {
      values_.At(to) = Reduction::Combine(values_.At(to), value);
      note(to);
    };
    if constexpr (kWeighs<Offer>) {
      for (const double* weight = part.Weights(offset).data();
           const LocalVertex to : part.out.Row(offset)) {
        add(to, static_cast<T>(offer(from, *weight++)));
      }
    } else if (HasArcs(from)) {
      const auto value = static_cast<T>(offer(from));
      for (const Rows* rows : along_) {
        for (const LocalVertex to : rows->Row(offset)) add(to, value);
      }
    }
  }

  ArcDirection direction_;
  VertexValues<T> values_;  // The offers in a pull, and the results in a push.
  bool is_clear_ = true;    // They are all the identity.
  VertexSet offered_;
  std::vector<const Rows*> along_;
  FrontierSize bound_;  // On the size of the last new frontier; the same on every rank.

  std::unique_ptr<const graph_internal::Tiles> tiles_;
  typename VertexValues<T>::Cells band_;
};

}  // namespace garray

#endif  // GARRAY_GRAPH_SPREAD_STEP_H_

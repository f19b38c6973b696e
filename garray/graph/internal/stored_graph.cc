#include "garray/graph/internal/stored_graph.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <iterator>
#include <limits>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "garray/garray.h"
#include "garray/graph/graph.h"
#include "garray/graph/graph_options.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/completion.h"
#include "garray/graph/internal/graph_access.h"
#include "garray/graph/internal/id_order.h"
#include "garray/graph/internal/key_indexer.h"
#include "garray/graph/internal/part.h"
#include "garray/graph/internal/row_arrays.h"
#include "garray/graph/internal/scramble.h"
#include "garray/graph/local_vertex.h"
#include "garray/graph/vertex_names.h"

namespace garray::graph_internal {
namespace {

// The names of the arrays of one set of rows.
struct RowNames {
  const char* ends;
  const char* far;
};
constexpr RowNames kOutNames = {"target_ends", "targets"};
constexpr RowNames kInNames = {"source_ends", "sources"};

using NamedArrays = std::vector<std::pair<std::string, AnyArray>>;

absl::Status StoreRows(const Graph& graph, const Rows& rows, RowNames names, NamedArrays& arrays) {
  const auto add = [&](const char* name, auto array) {
    if (!array.ok()) return array.status();
    arrays.emplace_back(name, *std::move(array));
    return absl::OkStatus();
  };
  GARRAY_RETURN_IF_ERROR(add(names.ends, RowEnds(graph, rows)));
  return graph.vertex_count() <= std::numeric_limits<uint32_t>::max()
             ? add(names.far, FarEnds<uint32_t>(graph, rows))
             : add(names.far, FarEnds<int64_t>(graph, rows));
}

absl::Status Demand(bool holds, const char* array, const char* otherwise) {
  return holds ? absl::OkStatus()
               : absl::DataLossError(absl::StrCat("its ", array, " ", otherwise));
}

// Collective. Whether all ranks' `values`, in their order, have keys that ascend from 0 or more.
template <class Less, class KeyOf = std::identity>
absl::StatusOr<bool> Ascend(const Team& team, std::span<const int64_t> values, Less less,
                            KeyOf key_of = {}) {
  GARRAY_ASSIGN_OR_RETURN(
      const int64_t before,
      team.ExclusiveScan(values.empty() ? -1 : key_of(values.back()), Op::kMax));
  int64_t last = std::max<int64_t>(before, -1);
  const bool here = std::ranges::all_of(values, [&](int64_t value) {
    return value >= 0 && less(std::exchange(last, key_of(value)), key_of(value));
  });
  return team.AllReduce(here, Op::kAnd);
}

class Restorer {
 public:
  Restorer(const Team& team, const std::string& name, GraphFlags flags, ArrayLoader load)
      : team_(team),
        flags_(flags),
        load_(load),
        part_(std::make_shared<Part>(Part{
            .name = name,
            .directed = flags.directed,
            .weighted = flags.weighted,
            .placement = flags.scattered ? VertexPlacement::kScattered : VertexPlacement::kById})) {
  }

  absl::StatusOr<Graph> Run() {
    GARRAY_RETURN_IF_ERROR(ChooseRanges());
    GARRAY_ASSIGN_OR_RETURN(const auto distribution, Distribution<1>::Irregular(firsts_));
    GARRAY_ASSIGN_OR_RETURN(auto ids, Load<int64_t>("ids", distribution));
    GARRAY_ASSIGN_OR_RETURN(const bool ordered,
                            Ascend(team_, ids.Local().span(), std::less<>(),
                                   [&](int64_t id) { return KeyOfId(part_->placement, id); }));
    GARRAY_RETURN_IF_ERROR(Demand(ordered, "ids", "are negative or out of order"));

    GARRAY_RETURN_IF_ERROR(LoadRows(kOutNames, distribution, part_->out));
    if (flags_.directed) GARRAY_RETURN_IF_ERROR(LoadRows(kInNames, distribution, part_->reversed));
    GARRAY_ASSIGN_OR_RETURN(const uint64_t imbalance,
                            team_.AllReduce(imbalance_, std::plus<uint64_t>()));
    GARRAY_RETURN_IF_ERROR(Demand(imbalance == 0, "arcs", "are not all listed at both their ends"));
    if (flags_.weighted) GARRAY_RETURN_IF_ERROR(LoadWeights());
    GARRAY_RETURN_IF_ERROR(NameLocalVertices(team_, std::move(ghosts_), firsts_, *part_));
    GARRAY_ASSIGN_OR_RETURN(Graph graph, CompleteGraph(std::move(ids), part_));
    if (flags_.named) GARRAY_RETURN_IF_ERROR(LoadNames(graph));
    return graph;
  }

 private:
  template <class T>
  absl::StatusOr<Array<T>> Load(const char* name,
                                const std::optional<Distribution<1>>& distribution = {}) const {
    GARRAY_ASSIGN_OR_RETURN(const AnyArray array, load_(name, distribution));
    return array.As<T>();
  }

  // Loads where lists end, which never falls.
  absl::StatusOr<Array<int64_t>> LoadEnds(
      const char* name, const std::optional<Distribution<1>>& distribution = {}) const {
    GARRAY_ASSIGN_OR_RETURN(auto ends, Load<int64_t>(name, distribution));
    GARRAY_ASSIGN_OR_RETURN(const bool ordered,
                            Ascend(team_, ends.Local().span(), std::less_equal<>()));
    GARRAY_RETURN_IF_ERROR(Demand(ordered, name, "are negative or fall"));
    return ends;
  }

  // Cuts the vertices into ranges of equal load. A vertex and each end of an arc count one.
  absl::Status ChooseRanges() {
    GARRAY_ASSIGN_OR_RETURN(const auto out, LoadEnds(kOutNames.ends));
    std::optional<Array<int64_t>> in;
    if (flags_.directed) {
      GARRAY_ASSIGN_OR_RETURN(in, LoadEnds(kInNames.ends, out.distribution()));
    }
    const auto outs = out.Local();
    const auto ins = (in ? *in : out).Local();
    // The load up to the i-th vertex of this rank's block.
    const auto load = [&](int64_t i) {
      return static_cast<double>(outs(i)) + static_cast<double>(ins(i)) +
             static_cast<double>(outs.GlobalIndex(0, i) + 1);
    };
    GARRAY_ASSIGN_OR_RETURN(const double total,
                            team_.AllReduce(outs.empty() ? 0 : load(outs.size() - 1), Op::kMax));
    const auto block = std::views::iota(int64_t{0}, outs.size());
    for (int rank = 0; rank < team_.size(); ++rank) {
      const auto cut = std::ranges::upper_bound(block, total * rank / team_.size(), {}, load);
      firsts_.push_back(static_cast<int64_t>(cut - block.begin()));
    }
    firsts_.push_back(outs.size());
    GARRAY_RETURN_IF_ERROR(team_.AllReduce(firsts_, firsts_, Op::kSum));
    for (int rank = 0; rank < team_.size(); ++rank) {
      if (firsts_[rank + 1] - firsts_[rank] > kMostLocalVertices) {
        return TooManyVertices("one rank would own");
      }
    }
    part_->first = firsts_[team_.rank()];
    part_->own = static_cast<uint32_t>(firsts_[team_.rank() + 1] - part_->first);
    return absl::OkStatus();
  }

  absl::Status LoadRows(RowNames names, const Distribution<1>& of_vertices, Rows& rows) {
    GARRAY_ASSIGN_OR_RETURN(auto ends, LoadEnds(names.ends, of_vertices));
    const std::span<const int64_t> own = ends.Local().span();
    GARRAY_ASSIGN_OR_RETURN(int64_t before,
                            team_.ExclusiveScan(own.empty() ? 0 : own.back(), Op::kMax));
    before = std::max<int64_t>(before, 0);
    rows.starts.resize(own.size() + 1, 0);
    std::ranges::transform(own, rows.starts.begin() + 1, [&](int64_t end) { return end - before; });
    GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team_));
    GARRAY_RETURN_IF_ERROR(ends.Free());
    GARRAY_ASSIGN_OR_RETURN(const Distribution<1> of_arcs, ByCounts(team_, rows.starts.back()));
    GARRAY_ASSIGN_OR_RETURN(AnyArray far, load_(names.far, of_arcs));
    GARRAY_RETURN_IF_ERROR(team_.CheckMemory("the arcs of a graph", 4 * rows.starts.back()));
    GARRAY_RETURN_IF_ERROR(team_.Agree(far.type() == kElementType<uint32_t>
                                           ? FillRows<uint32_t>(names, far, rows)
                                           : FillRows<int64_t>(names, far, rows)));
    return far.Free();
  }

  // Gives the far ends their provisional names.
  template <class Number>
  absl::Status FillRows(RowNames names, const AnyArray& stored, Rows& rows) {
    constexpr int64_t kAhead = 24;
    GARRAY_ASSIGN_OR_RETURN(const Array<Number> array, stored.As<Number>());
    const std::span<const Number> numbers = array.Local().span();
    rows.ends.resize(numbers.size());
    const Part& part = *part_;
    const int64_t count = std::ssize(numbers);
    for (Offset offset = 0; offset < part.own; ++offset) {
      int64_t last = -1;
      Marks sum = {};
      for (int64_t arc = rows.starts[offset], end = rows.starts[offset + 1]; arc < end; ++arc) {
        const int64_t far = numbers[arc];
        if (far <= std::exchange(last, far) || far >= firsts_.back()) {
          return Demand(false, names.far, "are out of order, or no vertices");
        }
        sum += Marks::Of(far);
        const int64_t ahead = numbers[std::min(arc + kAhead, count - 1)];
        if (!part.OwnsNumber(ahead)) ghosts_.Prefetch(ahead);
        rows.ends[arc] = LocalVertex(part.OwnsNumber(far) ? static_cast<Offset>(far - part.first)
                                                          : part.own + ghosts_.IndexOf(far));
      }
      if (part.own + ghosts_.size() > kMostLocalVertices)
        return TooManyVertices("one rank's arcs touch");
      const Marks near = Marks::Of(part.first + offset);
      if (&rows == &part.out) imbalance_ += near.source * sum.target;
      if (&rows == &part.in()) imbalance_ -= sum.source * near.target;
    }
    return absl::OkStatus();
  }

  absl::Status LoadWeights() {
    const int64_t arcs = std::ssize(part_->out.ends);
    GARRAY_ASSIGN_OR_RETURN(const Distribution<1> of_arcs, ByCounts(team_, arcs));
    GARRAY_ASSIGN_OR_RETURN(auto weights, Load<double>("weights", of_arcs));
    GARRAY_RETURN_IF_ERROR(team_.CheckMemory("the weights of a graph", 8 * arcs));
    part_->weights.resize(arcs);
    std::ranges::copy(weights.Local(), part_->weights.begin());
    const bool finite =
        std::ranges::all_of(part_->weights, [](double w) { return std::isfinite(w); });
    GARRAY_RETURN_IF_ERROR(team_.Agree(Demand(finite, "weights", "are not all finite")));
    return weights.Free();
  }

  absl::Status LoadNames(Graph& graph) const {
    GARRAY_ASSIGN_OR_RETURN(auto ends, LoadEnds("name_ends"));
    GARRAY_ASSIGN_OR_RETURN(auto bytes, Load<uint8_t>("names"));
    const auto below = [](int64_t limit) { return [=](int64_t value) { return value < limit; }; };
    absl::Status own = Demand(std::ranges::all_of(ends.Local(), below(bytes.size() + 1)),
                              "name_ends", "lie beyond its names");
    own.Update(Demand(std::ranges::all_of(graph.ids().Local(), below(ends.size())), "ids",
                      "do not all have a name"));
    GARRAY_RETURN_IF_ERROR(team_.Agree(own));
    GraphAccess::SetNames(graph, std::move(ends), std::move(bytes));
    return absl::OkStatus();
  }

  // Two hashes of a vertex. An arc's checksum is the product of one from each of its ends.
  struct Marks {
    static Marks Of(int64_t vertex) {
      const uint64_t hash = Scramble(static_cast<uint64_t>(vertex));
      return {hash | 1, std::rotl(hash, 32) | 1};
    }
    void operator+=(Marks other) {
      source += other.source;
      target += other.target;
    }

    uint64_t source;
    uint64_t target;
  };

  const Team& team_;
  GraphFlags flags_;
  ArrayLoader load_;
  std::shared_ptr<Part> part_;
  std::vector<int64_t> firsts_;
  KeyIndexer ghosts_;
  uint64_t imbalance_ = 0;  // The arcs' checksums at their sources, less those at their targets.
};

}  // namespace

absl::StatusOr<NamedArrays> StoreGraph(const Graph& graph) {
  return RunKernel(graph, "SaveCheckpoint", [&]() -> absl::StatusOr<NamedArrays> {
    const Part& part = PartOf(graph);
    // An AnyArray could change the array that it shares, but a checkpoint only reads.
    const auto share = []<class T>(const Array<T>& array) {
      return AnyArray(const_cast<Array<T>&>(array));
    };
    NamedArrays arrays = {{"ids", share(graph.ids())}};
    GARRAY_RETURN_IF_ERROR(StoreRows(graph, part.out, kOutNames, arrays));
    if (part.directed) GARRAY_RETURN_IF_ERROR(StoreRows(graph, part.reversed, kInNames, arrays));
    if (part.weighted) {
      GARRAY_ASSIGN_OR_RETURN(auto weights,
                              JoinRanks<double, double>(graph.team(), "weights", part.weights));
      arrays.emplace_back("weights", weights);
    }
    if (const VertexNames* names = graph.vertex_names()) {
      arrays.emplace_back("name_ends", share(GraphAccess::EndsOf(*names)));
      arrays.emplace_back("names", share(GraphAccess::BytesOf(*names)));
    }
    GARRAY_RETURN_IF_ERROR(graph.team().Sync());
    return arrays;
  });
}

absl::StatusOr<Graph> RestoreGraph(const Team& team, const std::string& name, GraphFlags flags,
                                   ArrayLoader load) {
  return UnlessOutOfMemory(team, "CheckpointReader::LoadGraph",
                           [&] { return Restorer(team, name, flags, load).Run(); });
}

}  // namespace garray::graph_internal

#include "garray/linear/internal/sparse_core.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/base/any_value.h"
#include "garray/base/element_type.h"
#include "garray/base/internal/catch.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/graph/graph.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/courier.h"
#include "garray/graph/internal/part.h"
#include "garray/layout/distribution.h"
#include "garray/linear/internal/value_range.h"
#include "garray/linear/sparse_matrix.h"
#include "garray/team/internal/label.h"
#include "garray/team/internal/segment.h"

namespace garray {
namespace internal {
namespace {

void FindBands(SparseCore& core) {
  constexpr int64_t kBandRows = 64;
  constexpr uint32_t kRangeColumns = 64;
  const graph_internal::Part& part = *core.part;
  const SparseRows rows = core.OwnRows();
  std::vector<bool> bordering((part.own / kRangeColumns) + 1);
  for (int64_t first = 0; first < rows.count; first += kBandRows) {
    const int64_t end = std::min(first + kBandRows, rows.count);
    const std::span columns(rows.columns + rows.starts[first], rows.columns + rows.starts[end]);
    const bool inner = std::ranges::all_of(columns, [&](LocalVertex c) { return part.IsOwn(c); });
    if (core.bands.empty() || core.bands.back().inner != inner)
      core.bands.push_back({first, end, inner});
    core.bands.back().end = end;
    for (const LocalVertex column : inner ? columns.first(0) : columns) {
      if (part.IsOwn(column)) bordering[part.OffsetOf(column) / kRangeColumns] = true;
    }
  }
  for (uint32_t range = 0; range < bordering.size(); ++range) {
    if (!bordering[range]) continue;
    const uint32_t first = range * kRangeColumns;
    if (range == 0 || !bordering[range - 1]) core.bordering.push_back({part.first_own + first, 0});
    core.bordering.back().count += std::min(kRangeColumns, part.own - first);
  }
}

// Sets the values to the graph's weights.
absl::Status ConvertWeights(SparseCore& core) {
  const graph_internal::Part& part = *core.part;
  if (part.weighted && core.type == kElementType<double>) return absl::OkStatus();
  const graph_internal::ValueRange range = RangeOf(core.type);
  const auto wrong = std::ranges::find_if(part.weights, [&](double w) { return !range.Holds(w); });
  if (wrong != part.weights.end()) {
    return absl::InvalidArgumentError(absl::StrCat(core.type.ToString(), " cannot hold the weight ",
                                                   AnyValue(*wrong).ToString()));
  }
  return CatchOutOfMemory([&] {
    core.values.resize(part.out.ends.size() * core.type.size);
    WithNumberType(core.type.kind, [&]<class T>(T /*zero*/) {
      auto* values = reinterpret_cast<T*>(core.values.data());
      for (size_t i = 0; i < part.out.ends.size(); ++i)
        values[i] = FromParts<T>(part.weighted ? part.weights[i] : 1, 0);
    });
  });
}

}  // namespace

int64_t FirstIndexOf(const Distribution<1>& distribution, int rank) {
  const Axis& axis = DistributionAccess::LayoutOf(distribution).axis(0);
  return axis.Global(std::min(rank, axis.parts()), 0);
}

absl::StatusOr<AnySparseMatrix> SparseCore::Complete(std::shared_ptr<SparseCore> core) {
  const Team& team = core->team();
  GARRAY_RETURN_IF_ERROR(
      team.Agree(core->label.Blame(CatchOutOfMemory([&] { FindBands(*core); }))));
  GARRAY_ASSIGN_OR_RETURN(core->entry_count,
                          team.AllReduce(int64_t{std::ssize(core->part->out.ends)}, Op::kSum));
  GARRAY_ASSIGN_OR_RETURN(auto courier,
                          graph_internal::Courier::Create(team, core->part, "SparseMatrix"));
  core->courier = std::make_shared<graph_internal::Courier>(std::move(courier));
  return SparseAccess::Wrap(std::move(core));
}

absl::Status SparseCore::CheckOpen() const {
  if (part == nullptr) return absl::FailedPreconditionError(label.subject() + " has been freed");
  if (!part->freed) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(label.subject(), " shares the arcs of the ",
                                                    part->Describe(), ", which has been freed"));
}

SparseRows SparseCore::OwnRows() const {
  return {.first = FirstIndexOf(rows, team().rank()),
          .count = std::ssize(part->out.starts) - 1,
          .starts = part->out.starts.data(),
          .columns = part->out.ends.data(),
          .values = values.empty() ? static_cast<const void*>(part->weights.data()) : values.data(),
          .global_columns = part->numbers.data()};
}

absl::Status SparseCore::MakeTiles() {
  if (tiles != nullptr) return absl::OkStatus();
  const std::array all = {&part->out};
  const SparseRows own = OwnRows();
  const int64_t bytes = own.starts[own.count] * type.size;
  GARRAY_RETURN_IF_ERROR(Segment::CheckRoom(bytes + graph_internal::Tiles::MostBytes(all), 0));
  return CatchOutOfMemory([&] {
    tiled_values.resize(bytes);
    const auto move = [&](std::span<const LocalVertex> ends, size_t position) {
      std::copy_n(
          static_cast<const std::byte*>(own.values) + ((ends.data() - own.columns) * type.size),
          ends.size() * type.size, &tiled_values[position * type.size]);
    };
    tiles = std::make_shared<graph_internal::Tiles>(
        all, part->local_count(), type.size,
        graph_internal::Tiles::Cuts{part->first_own, part->first_own + part->own}, move);
  });
}

absl::StatusOr<SparseRows> SparseAccess::RowsOf(const AnySparseMatrix& matrix) {
  const SparseCore& core = CoreOf(matrix);
  GARRAY_RETURN_IF_ERROR(core.CheckOpen());
  return core.OwnRows();
}

}  // namespace internal

absl::StatusOr<AnySparseMatrix> AnySparseMatrix::FromGraph(const Graph& graph, ElementType type) {
  constexpr const char* kName = "SparseMatrix::FromGraph";
  const Team& team = graph.team();
  GARRAY_RETURN_IF_ERROR(graph_internal::AgreeOnGraph(graph, kName, ""));
  GARRAY_ASSIGN_OR_RETURN(internal::Label label,
                          internal::Label::Agree(team, kName, "sparse matrix", graph.name(),
                                                 type.ToString(), internal::CheckEntryType(type)));
  auto core = std::make_shared<internal::SparseCore>(
      internal::SparseCore{std::move(label), type, graph.distribution(), graph.distribution(),
                           graph_internal::SharedPartOf(graph)});
  GARRAY_RETURN_IF_ERROR(team.Agree(core->label.Blame(internal::ConvertWeights(*core))));
  return internal::SparseCore::Complete(std::move(core));
}

absl::Status AnySparseMatrix::CheckHolds(ElementType asked) const {
  if (asked == type()) return absl::OkStatus();
  return core_->label.Blame(absl::InvalidArgumentError(
      absl::StrCat("it holds ", type().ToString(), ", not ", asked.ToString())));
}

absl::Status AnySparseMatrix::Free() {
  internal::SparseCore& core = *core_;
  GARRAY_RETURN_IF_ERROR(core.label.Begin("SparseMatrix::Free", {}, absl::OkStatus()));
  core = {.label = core.label,
          .type = core.type,
          .rows = core.rows,
          .columns = core.columns,
          .entry_count = core.entry_count};
  return absl::OkStatus();
}

const Team& AnySparseMatrix::team() const { return core_->team(); }

const std::string& AnySparseMatrix::name() const { return core_->label.name(); }

ElementType AnySparseMatrix::type() const { return core_->type; }

int64_t AnySparseMatrix::entry_count() const { return core_->entry_count; }

const Distribution<1>& AnySparseMatrix::row_distribution() const { return core_->rows; }

const Distribution<1>& AnySparseMatrix::column_distribution() const { return core_->columns; }

}  // namespace garray

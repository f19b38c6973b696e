// AnySparseMatrix::FromTriples. Each entry goes to the owner of its row, which sorts them into rows
// and then names its columns as a graph's assembly does its vertices.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <deque>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/array/any_buffer.h"
#include "garray/base/internal/combine.h"
#include "garray/base/internal/memory.h"
#include "garray/base/status_macros.h"
#include "garray/garray.h"
#include "garray/graph/internal/collective.h"
#include "garray/graph/internal/completion.h"
#include "garray/graph/internal/key_indexer.h"
#include "garray/graph/internal/part.h"
#include "garray/linear/internal/sparse_core.h"
#include "garray/linear/internal/value_range.h"
#include "garray/linear/sparse_matrix.h"
#include "garray/team/internal/label.h"

namespace garray {
namespace internal {
namespace {

using graph_internal::AgreeOnMemory;
using graph_internal::kMostLocalVertices;
using graph_internal::Offset;
using graph_internal::Part;

struct Triples {
  std::span<const int64_t> rows;
  std::span<const int64_t> columns;
  const AnyBuffer<const void>& values;
};

// Room for a value of up to so many words.
template <size_t kWords>
using ValueWords = std::array<uint64_t, kWords>;

absl::StatusOr<Distribution<1>> ChooseDistribution(const Team& team, const char* what,
                                                   int64_t extent,
                                                   const std::optional<Distribution<1>>& given) {
  if (extent < 0) {
    return absl::InvalidArgumentError(absl::StrCat("the number of ", what, " is ", extent));
  }
  GARRAY_ASSIGN_OR_RETURN(const Distribution<1> chosen,
                          given ? *given : Distribution<1>::Block(extent, team.size()));
  const Layout& layout = DistributionAccess::LayoutOf(chosen);
  if (chosen.size() != extent || !layout.contiguous() || layout.grid_ranks() > team.size()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "its ", extent, " ", what, " need a block or irregular distribution over at most ",
        team.size(), " ranks, and not ", chosen.ToString()));
  }
  const Layout on_team = layout.OnTeam(team.size());
  if (on_team.LocalSize(team.rank()) > kMostLocalVertices) {
    return absl::ResourceExhaustedError(absl::StrCat("one rank would own over ", kMostLocalVertices,
                                                     " ", what, ": use more ranks"));
  }
  return DistributionAccess::Wrap<1>(on_team);
}

absl::Status CheckTriples(const Index<2>& shape, const Triples& triples) {
  const auto& [rows, columns, values] = triples;
  GARRAY_RETURN_IF_ERROR(CheckEntryType(values.type()));
  GARRAY_RETURN_IF_ERROR(CheckDense(values.type(), "the values", values));
  if (rows.size() != columns.size() || std::ssize(rows) != values.size()) {
    return absl::InvalidArgumentError(absl::StrCat("there are ", rows.size(), " rows, ",
                                                   columns.size(), " columns and ", values.size(),
                                                   " values"));
  }
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rows[i] >= 0 && rows[i] < shape[0] && columns[i] >= 0 && columns[i] < shape[1]) continue;
    return absl::OutOfRangeError(absl::StrCat("at position ", i, ", entry [", rows[i], ", ",
                                              columns[i], "] is outside shape ",
                                              FormatIndex(shape)));
  }
  return absl::OkStatus();
}

// Collective. Fills the rows, with provisional names for their columns: see completion.h.
template <size_t kWords>
absl::Status FillRows(const Triples& triples, SparseCore& core, Part& part,
                      graph_internal::KeyIndexer& ghosts) {
  struct Sent {
    int64_t column;
    ValueWords<kWords> value;
    Offset row;
  };
  struct Kept {
    ValueWords<kWords> value;
    Offset row;
    uint32_t column;
  };
  const int64_t size = core.type.size;
  auto& starts = part.out.starts;
  std::deque<Kept> kept;  // It grows without a copy, and shrinks as it is read.
  GARRAY_RETURN_IF_ERROR(Exchange<Sent>(
      core.team(),
      [&](Outbox<Sent>& outbox) {
        const auto* values = static_cast<const std::byte*>(triples.values.data());
        for (size_t i = 0; i < triples.rows.size(); ++i) {
          const Location row = core.rows.Locate(triples.rows[i]);
          Sent entry = {triples.columns[i], {}, static_cast<Offset>(row.offset)};
          std::memcpy(entry.value.data(), values + (i * size), size);
          outbox.Send(row.rank, entry);
        }
      },
      [&](int /*source*/, const Sent& entry) {
        if (part.own + ghosts.size() > kMostLocalVertices) return;  // Naming them will fail.
        kept.push_back({entry.value, entry.row,
                        part.OwnsNumber(entry.column)
                            ? static_cast<Offset>(entry.column - part.first)
                            : part.own + ghosts.IndexOf(entry.column)});
        ++starts[entry.row];
      }));
  GARRAY_RETURN_IF_ERROR(core.team().CheckMemory(
      "the entries of a sparse matrix", std::ssize(kept) * (size + int64_t{sizeof(LocalVertex)})));
  // Each row's start is first its end, from which it is filled backwards.
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  part.out.ends.resize(kept.size());
  core.values.resize(kept.size() * size);
  WithSize(size, [&](auto bytes) {
    for (; !kept.empty(); kept.pop_back()) {
      const Kept& entry = kept.back();
      const int64_t at = --starts[entry.row];
      part.out.ends[at] = LocalVertex(entry.column);
      std::memcpy(&core.values[at * bytes], entry.value.data(),
                  std::min<size_t>(bytes, sizeof(entry.value)));
    }
  });
  return absl::OkStatus();
}

// Sorts each row, and sums repeats: in the order of their bytes, so that the sum is the same
// whichever ranks added them.
template <size_t kWords>
void SortAndSum(SparseCore& core, graph_internal::Rows& rows) {
  const int64_t size = core.type.size;
  const Combiner add(core.type, Op::kSum);
  std::vector<std::pair<LocalVertex, ValueWords<kWords>>> row;
  int64_t kept = 0;
  for (size_t offset = 0; offset + 1 < rows.starts.size(); ++offset) {
    const int64_t start = std::exchange(rows.starts[offset], kept);
    row.assign(rows.starts[offset + 1] - start, {});
    for (int64_t at = start; auto& [column, value] : row) {
      column = rows.ends[at];
      std::memcpy(value.data(), &core.values[at++ * size], size);
    }
    std::ranges::sort(row);
    for (const auto& [column, value] : row) {
      if (kept > rows.starts[offset] && rows.ends[kept - 1] == column) {
        alignas(16) std::array<std::byte, sizeof(value)> addend;
        std::memcpy(addend.data(), value.data(), addend.size());
        add(&core.values[(kept - 1) * size], addend.data(), 1);
      } else {
        rows.ends[kept] = column;
        std::memcpy(&core.values[kept++ * size], value.data(), size);
      }
    }
  }
  const bool wasteful = kept < rows.starts.back() / 4 * 3;
  rows.starts.back() = kept;
  rows.ends.resize(kept);
  core.values.resize(kept * size);
  if (!wasteful) return;
  rows.ends.shrink_to_fit();
  core.values.shrink_to_fit();
}

// Collective. Tells each peer which of its columns are ghosts here. Unlike in a graph, it may have
// none of this rank's, and so be no peer of its own accord.
absl::Status FindBoundaries(const Team& team, std::span<const int64_t> firsts, Part& part) {
  std::map<int, graph_internal::Peer> peers;
  for (const graph_internal::Peer& peer : part.peers) peers[peer.rank] = peer;
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team));
  GARRAY_RETURN_IF_ERROR(Exchange<Offset>(
      team,
      [&](Outbox<Offset>& outbox) {
        for (const graph_internal::Peer& peer : part.peers) {
          for (const int64_t column :
               std::span(part.numbers).subspan(peer.first_ghost, peer.ghosts))
            outbox.Send(peer.rank, static_cast<Offset>(column - peer.first));
        }
      },
      [&](int source, Offset column) {
        const auto peer =
            peers.try_emplace(source, graph_internal::Peer{source, firsts[source], 0});
        peer.first->second.boundary.push_back(part.Own(column));
      }));
  part.peers.clear();
  for (auto& [rank, peer] : peers) part.peers.push_back(std::move(peer));
  return AgreeOnMemory(team);
}

// Collective, inside UnlessOutOfMemory.
absl::Status AssembleMatrix(const Triples& triples, SparseCore& core) {
  constexpr int64_t kBytesPerColumn = 12;
  const Team& team = core.team();
  const int64_t row_count = core.rows.LocalSize(team.rank());
  const int64_t column_count = core.columns.LocalSize(team.rank());
  GARRAY_RETURN_IF_ERROR(
      team.CheckMemory("the rows and columns of a sparse matrix",
                       (row_count * int64_t{sizeof(int64_t)}) + (column_count * kBytesPerColumn)));
  std::vector<int64_t> firsts(team.size() + 1);
  for (int rank = 0; rank <= team.size(); ++rank) firsts[rank] = FirstIndexOf(core.columns, rank);
  const auto part = std::make_shared<Part>();
  part->first = firsts[team.rank()];
  part->own = static_cast<uint32_t>(column_count);
  part->out.starts.assign(row_count + 1, 0);
  graph_internal::KeyIndexer ghosts;
  GARRAY_RETURN_IF_ERROR(AgreeOnMemory(team));

  const bool wide = core.type.size > 8;
  GARRAY_RETURN_IF_ERROR((wide ? FillRows<2> : FillRows<1>)(triples, core, *part, ghosts));
  GARRAY_RETURN_IF_ERROR(graph_internal::NameLocalVertices(team, std::move(ghosts), firsts, *part));
  (wide ? SortAndSum<2> : SortAndSum<1>)(core, part->out);
  core.part = part;
  return FindBoundaries(team, firsts, *part);
}

}  // namespace
}  // namespace internal

absl::StatusOr<AnySparseMatrix> AnySparseMatrix::FromTriples(const Team& team,
                                                             const Index<2>& shape,
                                                             std::span<const int64_t> rows,
                                                             std::span<const int64_t> columns,
                                                             const AnyBuffer<const void>& values,
                                                             const SparseMatrixOptions& options) {
  constexpr const char* kName = "SparseMatrix::FromTriples";
  const internal::Triples triples = {rows, columns, values};
  const bool as_rows = shape[0] == shape[1] && !options.column_distribution;
  const auto of_rows =
      internal::ChooseDistribution(team, "rows", shape[0], options.row_distribution);
  const auto of_columns = internal::ChooseDistribution(
      team, "columns", shape[1], as_rows ? options.row_distribution : options.column_distribution);
  absl::Status own = of_rows.ok() ? of_columns.status() : of_rows.status();
  own.Update(internal::CheckTriples(shape, triples));
  const std::string arguments =
      own.ok() ? absl::StrCat(values.type().ToString(), " entries in rows of ", of_rows->ToString(),
                              " and columns of ", of_columns->ToString())
               : "";
  GARRAY_ASSIGN_OR_RETURN(
      internal::Label label,
      internal::Label::Agree(team, kName, "sparse matrix", options.name, arguments, own));
  auto core = std::make_shared<internal::SparseCore>(
      internal::SparseCore{std::move(label), values.type(), *of_rows, *of_columns});
  GARRAY_RETURN_IF_ERROR(graph_internal::UnlessOutOfMemory(
      team, kName, [&] { return internal::AssembleMatrix(triples, *core); }));
  return internal::SparseCore::Complete(std::move(core));
}

}  // namespace garray

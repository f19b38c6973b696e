#include "garray/linear/internal/stored_matrix.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/base/internal/catch.h"
#include "garray/base/status_macros.h"
#include "garray/garray.h"
#include "garray/graph/internal/collective.h"
#include "garray/linear/internal/sparse_core.h"
#include "garray/linear/sparse_matrix.h"

namespace garray::internal {
namespace {

// Collective. Sets `rows` to the row of each of this rank's `entries`.
absl::Status FindRowsOfEntries(const Array<int64_t>& starts, const Distribution<1>& entries,
                               std::vector<int64_t>& rows) {
  struct RowRun {
    int64_t row;
    int64_t offset;
    int64_t count;
  };
  const Team& team = starts.team();
  const std::span<const int64_t> own = starts.Local().span();
  const int64_t first = FirstIndexOf(starts.distribution(), team.rank());
  const int64_t last = starts.size() - 1;
  const auto tell_owners = [&](Outbox<RowRun>& outbox) {
    for (int64_t i = 0; i < std::ssize(own); ++i) {
      const int64_t row = first + i;
      const int64_t end = row == last               ? entries.size()
                          : i + 1 < std::ssize(own) ? own[i + 1]
                                                    : starts.Get(row + 1);
      if (own[i] < 0 || own[i] > end || end > entries.size() || (row == 0 && own[i] != 0) ||
          (row == last && own[i] != end)) {
        return absl::DataLossError(
            "the starts of its rows do not rise from 0 to the number of entries");
      }
      for (int64_t at = own[i]; at < end;) {
        const Location place = entries.Locate(at);
        const int64_t count = std::min(end - at, entries.LocalSize(place.rank) - place.offset);
        outbox.Send(place.rank, {row, place.offset, count});
        at += count;
      }
    }
    return absl::OkStatus();
  };
  GARRAY_RETURN_IF_ERROR(team.Agree(Blame(StateOf(team), "its rows", CatchOutOfMemory([&] {
                                            rows.resize(entries.LocalSize(team.rank()));
                                          }))));
  return Exchange<RowRun>(team, tell_owners, [&](int /*source*/, const RowRun& run) {
    std::fill_n(rows.begin() + run.offset, run.count, run.row);
  });
}

}  // namespace

absl::StatusOr<StoredMatrix> StoreMatrix(const AnySparseMatrix& matrix) {
  const Team& team = matrix.team();
  GARRAY_ASSIGN_OR_RETURN(const SparseRows rows, SparseAccess::RowsOf(matrix));
  const int64_t count = rows.starts[rows.count];
  const int64_t start_count = rows.count + (team.rank() == team.size() - 1 ? 1 : 0);
  GARRAY_ASSIGN_OR_RETURN(const auto of_starts, graph_internal::ByCounts(team, start_count));
  GARRAY_ASSIGN_OR_RETURN(const auto of_entries, graph_internal::ByCounts(team, count));
  GARRAY_ASSIGN_OR_RETURN(auto starts, Array<int64_t>::Create(team, of_starts));
  GARRAY_ASSIGN_OR_RETURN(auto columns, Array<int64_t>::Create(team, of_entries));
  GARRAY_ASSIGN_OR_RETURN(const AnyArray values, AnyArray::Create(team, matrix.type(), of_entries));
  const int64_t before = FirstIndexOf(of_entries, team.rank());
  std::transform(rows.starts, rows.starts + start_count, starts.Local().data(),
                 [&](int64_t start) { return before + start; });
  std::transform(rows.columns, rows.columns + count, columns.Local().data(),
                 [&](LocalVertex column) { return rows.global_columns[column.index()]; });
  GARRAY_ASSIGN_OR_RETURN(const AnyLocalView block, values.Local());
  std::copy_n(static_cast<const std::byte*>(rows.values), count * matrix.type().size,
              static_cast<std::byte*>(block.data()));
  GARRAY_RETURN_IF_ERROR(team.Sync());
  return StoredMatrix{starts, columns, values};
}

absl::StatusOr<AnySparseMatrix> RestoreMatrix(const StoredMatrix& stored, const Index<2>& shape,
                                              const SparseMatrixOptions& options) {
  const absl::StatusOr<Array<int64_t>> starts = stored.starts.As<int64_t>();
  const absl::StatusOr<Array<int64_t>> columns = stored.columns.As<int64_t>();
  if (!starts.ok() || !columns.ok() || shape[0] < 0 || shape[1] < 0 ||
      starts->size() - 1 != shape[0] || stored.values.shape() != stored.columns.shape() ||
      !stored.values.type().is_number()) {
    return absl::DataLossError("its arrays do not have the types and the sizes of a sparse matrix");
  }
  std::vector<int64_t> rows;
  GARRAY_RETURN_IF_ERROR(FindRowsOfEntries(*starts, columns->distribution(), rows));
  GARRAY_ASSIGN_OR_RETURN(const AnyLocalView values, stored.values.Local());
  absl::StatusOr<AnySparseMatrix> matrix =
      AnySparseMatrix::FromTriples(starts->team(), shape, rows, columns->Local().span(),
                                   {values.type(), values.data(), values.size()}, options);
  if (absl::IsOutOfRange(matrix.status())) return absl::DataLossError(matrix.status().message());
  return matrix;
}

}  // namespace garray::internal

// Sparse matrices. sparse_multiply.h has their products, and docs/matrices.md is the manual.
// Bazel: //garray/linear:sparse.
#ifndef GARRAY_LINEAR_SPARSE_MATRIX_H_
#define GARRAY_LINEAR_SPARSE_MATRIX_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/array/any_buffer.h"
#include "garray/base/element_type.h"
#include "garray/base/internal/catch.h"
#include "garray/base/internal/handle.h"
#include "garray/base/status_macros.h"
#include "garray/layout/box.h"
#include "garray/layout/distribution.h"
#include "garray/linear/internal/sparse_rows.h"
#include "garray/team/team.h"

namespace garray {

class Graph;
template <class T>
class SparseMatrix;

namespace internal {
struct SparseAccess;
struct SparseCore;
}  // namespace internal

// The same on every rank.
struct SparseMatrixOptions {
  std::string name = {};  // For messages.
  // Which rank owns each row, and each element of the vectors that the matrix multiplies. Each is a
  // block or irregular distribution; by default, blocks. For a square matrix, the rows' serves
  // both.
  std::optional<Distribution<1>> row_distribution = {};
  std::optional<Distribution<1>> column_distribution = {};
};

// A matrix of numbers whose type is a run-time value. Only its entries are stored, and each rank
// has those of one range of rows. It does not change, and copies refer to the same matrix. Calls
// are local unless they say that they are collective. A collective one returns ResourceExhausted on
// every rank if one runs out of memory.
class AnySparseMatrix {
 public:
  // Collective. The matrix with `values[i]` at (`rows[i]`, `columns[i]`), from the lists of all the
  // ranks, which may be empty. It has the type of `values`. Repeats are summed, and a zero stays an
  // entry. Returns OutOfRange for an entry outside `shape`.
  static absl::StatusOr<AnySparseMatrix> FromTriples(const Team& team, const Index<2>& shape,
                                                     std::span<const int64_t> rows,
                                                     std::span<const int64_t> columns,
                                                     const AnyBuffer<const void>& values,
                                                     const SparseMatrixOptions& options = {});

  // Collective. The matrix with the weight of each arc from vertex number i to number j at (i, j),
  // and the graph's distribution. It shares the graph's arcs, so Graph::Free ends it too. Returns
  // InvalidArgument for a weight that `type` cannot hold.
  static absl::StatusOr<AnySparseMatrix> FromGraph(const Graph& graph, ElementType type);

  // Returns InvalidArgument, naming both types, unless it holds T.
  template <class T>
  absl::StatusOr<SparseMatrix<T>> As() const {
    GARRAY_RETURN_IF_ERROR(CheckHolds(kElementType<T>));
    return SparseMatrix<T>(*this);
  }

  // Collective. Frees the memory now, for every copy. A product then returns FailedPrecondition.
  absl::Status Free();

  const Team& team() const;
  const std::string& name() const;
  ElementType type() const;
  Index<2> shape() const { return {row_distribution().size(), column_distribution().size()}; }
  int64_t extent(int d) const { return shape()[d]; }
  // Over all ranks.
  int64_t entry_count() const;

  // Those of y and of x in y = A x. A product is fastest on arrays that have them.
  const Distribution<1>& row_distribution() const;
  const Distribution<1>& column_distribution() const;

 private:
  friend struct internal::SparseAccess;

  explicit AnySparseMatrix(std::shared_ptr<internal::SparseCore> core) : core_(std::move(core)) {}

  absl::Status CheckHolds(ElementType asked) const;

  internal::Handle<std::shared_ptr<internal::SparseCore>> core_;
};

// The way in for the library's other parts.
struct internal::SparseAccess {
  static SparseCore& CoreOf(const AnySparseMatrix& matrix) { return *matrix.core_; }
  static AnySparseMatrix Wrap(std::shared_ptr<SparseCore> core) {
    return AnySparseMatrix(std::move(core));
  }
  static absl::StatusOr<SparseRows> RowsOf(const AnySparseMatrix& matrix);
};

// A sparse matrix of T, which is an integer, real or complex type. SparseMatrixBuilder, FromGraph,
// ReadMatrix and CheckpointReader::LoadSparseMatrix make one.
template <class T>
class SparseMatrix : public AnySparseMatrix {
  static_assert(internal::Number<T>, "a sparse matrix holds integers, real or complex numbers");

 public:
  using value_type = T;

  static absl::StatusOr<SparseMatrix> FromGraph(const Graph& graph) {
    GARRAY_ASSIGN_OR_RETURN(const AnySparseMatrix any,
                            AnySparseMatrix::FromGraph(graph, kElementType<T>));
    return SparseMatrix(any);
  }

  // Calls `visit(row, column, value)` for each entry of this rank's rows, in row-major order.
  // Returns FailedPrecondition if the matrix has been freed.
  template <class Visit>
  absl::Status ForEachLocalEntry(Visit visit) const {
    GARRAY_ASSIGN_OR_RETURN(const internal::SparseRows rows, internal::SparseAccess::RowsOf(*this));
    const auto* values = static_cast<const T*>(rows.values);
    for (int64_t row = 0; row < rows.count; ++row) {
      for (int64_t at = rows.starts[row]; at < rows.starts[row + 1]; ++at)
        visit(rows.first + row, rows.global_columns[rows.columns[at].index()], values[at]);
    }
    return absl::OkStatus();
  }

 private:
  friend class AnySparseMatrix;

  explicit SparseMatrix(const AnySparseMatrix& any) : AnySparseMatrix(any) {}
};

// Collects a rank's entries for a matrix. Any rank may add any entry.
//
//   garray::SparseMatrixBuilder<double> builder;
//   builder.Add(row, column, value);
//   GARRAY_ASSIGN_OR_RETURN(const auto matrix, builder.Build(team, {rows, columns}));
template <class T>
class SparseMatrixBuilder {
 public:
  // Build reports an entry that is outside the matrix, or that did not fit the memory.
  void Add(int64_t row, int64_t column, T value) {
    if (!memory_.ok()) return;
    memory_ = internal::CatchOutOfMemory([&] {
      rows_.push_back(row);
      columns_.push_back(column);
      values_.push_back(value);
    });
  }

  // Collective. As AnySparseMatrix::FromTriples. On success the builder is empty again.
  absl::StatusOr<SparseMatrix<T>> Build(const Team& team, const Index<2>& shape,
                                        const SparseMatrixOptions& options = {}) {
    GARRAY_RETURN_IF_ERROR(
        team.Agree(internal::Blame(internal::StateOf(team), "SparseMatrixBuilder::Add", memory_)));
    GARRAY_ASSIGN_OR_RETURN(
        const AnySparseMatrix any,
        AnySparseMatrix::FromTriples(team, shape, rows_, columns_, values_, options));
    *this = {};
    return any.As<T>();
  }

 private:
  std::vector<int64_t> rows_;
  std::vector<int64_t> columns_;
  std::vector<T> values_;
  absl::Status memory_;
};

}  // namespace garray

#endif  // GARRAY_LINEAR_SPARSE_MATRIX_H_

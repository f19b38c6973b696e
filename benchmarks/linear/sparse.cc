// A sparse matrix times a vector, beside PETSc's MatMult with the same rows on each rank.
#include <petscmat.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "benchmarks/huge_pages.h"
#include "benchmarks/linear/workloads.h"
#include "benchmarks/measure.h"
#include "garray/garray.h"
#include "garray/graph/kronecker.h"
#include "garray/linear/sparse_multiply.h"

namespace garray::bench {
namespace {

void RequirePetsc(PetscErrorCode code) {
  if (code != 0) Abort(absl::InternalError(absl::StrCat("PETSc's error ", code)));
}

// Small integers, so that every sum is exact.
double ElementOfX(int64_t index) { return static_cast<double>(index % 17) - 8; }

// One rank's entries in its own columns, or in the others.
struct CompressedRows {
  HugeVector<PetscInt> starts;
  HugeVector<PetscInt> columns;
  HugeVector<double> values;
};

// PETSc's copy of a matrix and its two vectors, all in huge pages as garray's are.
class PetscProduct {
 public:
  PetscProduct(const Job& job, const SparseMatrix<double>& matrix) {
    const auto count = static_cast<PetscInt>(matrix.row_distribution().LocalSize(job.rank()));
    const int64_t first = matrix.row_distribution().Owned(job.rank())[0].lo();
    own_.starts.assign(count + 1, 0);
    others_.starts.assign(count + 1, 0);
    Require(matrix.ForEachLocalEntry([&](int64_t row, int64_t column, double value) {
      const bool own = column >= first && column < first + count;
      CompressedRows& rows = own ? own_ : others_;
      ++rows.starts[row - first + 1];
      rows.columns.push_back(static_cast<PetscInt>(own ? column - first : column));
      rows.values.push_back(value);
    }));
    for (CompressedRows* rows : {&own_, &others_})
      std::partial_sum(rows->starts.begin(), rows->starts.end(), rows->starts.begin());
    RequirePetsc(MatCreateMPIAIJWithSplitArrays(
        job.comm, count, count, PETSC_DETERMINE, PETSC_DETERMINE, own_.starts.data(),
        own_.columns.data(), own_.values.data(), others_.starts.data(), others_.columns.data(),
        others_.values.data(), &a_));
    for (int64_t i = 0; i < count; ++i) x_values_.push_back(ElementOfX(first + i));
    y_values_.resize(count);
    RequirePetsc(VecCreateMPIWithArray(job.comm, 1, count, PETSC_DETERMINE, x_values_.data(), &x_));
    RequirePetsc(VecCreateMPIWithArray(job.comm, 1, count, PETSC_DETERMINE, y_values_.data(), &y_));
  }
  PetscProduct(const PetscProduct&) = delete;
  PetscProduct& operator=(const PetscProduct&) = delete;
  ~PetscProduct() {
    RequirePetsc(VecDestroy(&x_));
    RequirePetsc(VecDestroy(&y_));
    RequirePetsc(MatDestroy(&a_));
  }

  void Run() { RequirePetsc(MatMult(a_, x_, y_)); }
  HugeVector<double>& y() { return y_values_; }

 private:
  CompressedRows own_;
  CompressedRows others_;
  HugeVector<double> x_values_;
  HugeVector<double> y_values_;
  Mat a_ = nullptr;
  Vec x_ = nullptr;
  Vec y_ = nullptr;
};

absl::Status MeasureSparseProduct(const Job& job, const std::string& name,
                                  const SparseMatrix<double>& a) {
  GARRAY_ASSIGN_OR_RETURN(auto x, Array<double>::Create(job.team, a.column_distribution()));
  GARRAY_ASSIGN_OR_RETURN(auto y, Array<double>::Create(job.team, a.row_distribution()));
  GARRAY_RETURN_IF_ERROR(Generate(x, ElementOfX));
  std::vector<double> right(y.Local().size());
  GARRAY_RETURN_IF_ERROR(a.ForEachLocalEntry(
      [&, first = y.Local().GlobalIndex(0, 0)](int64_t row, int64_t column, double value) {
        right[row - first] += value * ElementOfX(column);
      }));
  PetscProduct petsc(job, a);
  Measure(job, {.name = name, .contender_seconds = 2},
          {{"garray", [&] { Require(Fill(y, 1)); },
            [&](int64_t repeats) {
              for (int64_t i = 0; i < repeats; ++i) Require(Multiply(a, x, y));
            },
            [&](int64_t /*repeats*/) { return std::ranges::equal(y.Local(), right); }},
           {"petsc", [&] { std::ranges::fill(petsc.y(), 1); },
            [&](int64_t repeats) {
              for (int64_t i = 0; i < repeats; ++i) petsc.Run();
            },
            [&](int64_t /*repeats*/) { return std::ranges::equal(petsc.y(), right); }}});
  return absl::OkStatus();
}

absl::StatusOr<SparseMatrix<double>> FivePointMatrix(const Team& team, int64_t side) {
  SparseMatrixBuilder<double> builder;
  for (int64_t i = side * team.rank() / team.size(); i < side * (team.rank() + 1) / team.size();
       ++i) {
    for (int64_t j = 0; j < side; ++j) {
      const int64_t cell = (i * side) + j;
      builder.Add(cell, cell, 4);
      if (i > 0) builder.Add(cell, cell - side, -1);
      if (j > 0) builder.Add(cell, cell - 1, -1);
      if (j + 1 < side) builder.Add(cell, cell + 1, -1);
      if (i + 1 < side) builder.Add(cell, cell + side, -1);
    }
  }
  return builder.Build(team, {side * side, side * side});
}

absl::Status MeasureBothMatrices(const Job& job) {
  {
    GARRAY_ASSIGN_OR_RETURN(const auto grid, FivePointMatrix(job.team, 2000));
    GARRAY_RETURN_IF_ERROR(MeasureSparseProduct(job, "spmv_grid", grid));
  }
  GARRAY_ASSIGN_OR_RETURN(const Graph graph, KroneckerGraph(job.team, 20, {.weighted = true}));
  GARRAY_ASSIGN_OR_RETURN(const auto kronecker, SparseMatrix<double>::FromGraph(graph));
  return MeasureSparseProduct(job, "spmv_kronecker", kronecker);
}

}  // namespace

absl::Status MeasureSparseProducts(const Job& job) {
  RequirePetsc(PetscInitializeNoArguments());
  GARRAY_RETURN_IF_ERROR(MeasureBothMatrices(job));
  RequirePetsc(PetscFinalize());
  return absl::OkStatus();
}

}  // namespace garray::bench

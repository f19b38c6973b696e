// The solver of examples/cg, beside one in plain MPI whose loops are fused and vectorised by hand.
#include "examples/conjugate_gradients.h"

#include <mpi.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "absl/strings/str_cat.h"
#include "benchmarks/huge_pages.h"
#include "benchmarks/linear/workloads.h"
#include "benchmarks/measure.h"
#include "garray/garray.h"

namespace garray::bench {
namespace {

// A repeat is a solve of so many, which is too few to converge.
constexpr int64_t kIterations = 50;

double RightHandSide(const Index<2>& cell) { return std::sin(static_cast<double>((3 * cell[0]) + (cell[1] * cell[1]))); }

// Each rank has a band of rows, with a border of one cell.
class MpiSolver {
 public:
  MpiSolver(const Job& job, int64_t side)
      : comm_(job.comm), other_(1 - job.rank()), rows_(side / kRanks), side_(side), stride_(side + 2) {
    for (HugeVector<double>* each : {&b_, &x_, &r_, &p_, &q_}) each->assign((rows_ + 2) * stride_, 0);
    for (int64_t i = 0; i < rows_; ++i) {
      for (int64_t j = 0; j < side; ++j) Row(b_, i)[j] = RightHandSide({(job.rank() * rows_) + i, j});
    }
  }

  void Solve() {
    std::ranges::fill(x_, 0);
    r_ = p_ = b_;
    double rr = 0;
    for (const double r : r_) rr += r * r;
    rr = Total(rr);
    for (int64_t iteration = 0; iteration < kIterations; ++iteration) {
      const auto count = static_cast<int>(side_);
      MPI_Sendrecv(Row(p_, other_ == 1 ? rows_ - 1 : 0), count, MPI_DOUBLE, other_, 0,
                   Row(p_, other_ == 1 ? rows_ : -1), count, MPI_DOUBLE, other_, 0, comm_, MPI_STATUS_IGNORE);
      const double alpha = rr / Total(ApplyAndDot());
      const double next = Total(StepAndDot(alpha));
      Turn(next / std::exchange(rr, next));
    }
  }

  double x(int64_t i, int64_t j) { return Row(x_, i)[j]; }
  void Clear() { std::ranges::fill(x_, 0); }

 private:
  double* Row(HugeVector<double>& cells, int64_t i) const { return &cells[((i + 1) * stride_) + 1]; }

  double Total(double own) const {
    MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_DOUBLE, MPI_SUM, comm_);
    return own;
  }

  double ApplyAndDot() {
    double pq = 0;
    for (int64_t i = 0; i < rows_; ++i) {
      const double* p = Row(p_, i);
      double* q = Row(q_, i);
#pragma omp simd reduction(+ : pq)
      for (int64_t j = 0; j < side_; ++j) {
        q[j] = (4 * p[j]) - p[j - stride_] - p[j + stride_] - p[j - 1] - p[j + 1];
        pq += p[j] * q[j];
      }
    }
    return pq;
  }

  double StepAndDot(double alpha) {
    double rr = 0;
    for (int64_t i = 0; i < rows_; ++i) {
      const double* p = Row(p_, i);
      const double* q = Row(q_, i);
      double* x = Row(x_, i);
      double* r = Row(r_, i);
#pragma omp simd reduction(+ : rr)
      for (int64_t j = 0; j < side_; ++j) {
        x[j] += alpha * p[j];
        r[j] -= alpha * q[j];
        rr += r[j] * r[j];
      }
    }
    return rr;
  }

  void Turn(double beta) {
    for (int64_t i = 0; i < rows_; ++i) {
      const double* r = Row(r_, i);
      double* p = Row(p_, i);
#pragma omp simd
      for (int64_t j = 0; j < side_; ++j) p[j] = r[j] + (beta * p[j]);
    }
  }

  MPI_Comm comm_;
  int other_;
  int64_t rows_;
  int64_t side_;
  int64_t stride_;
  HugeVector<double> b_;
  HugeVector<double> x_;
  HugeVector<double> r_;
  HugeVector<double> p_;
  HugeVector<double> q_;
};

absl::Status MeasureSolvers(const Job& job, int64_t side) {
  using Grid = Array<double, 2>;
  GARRAY_ASSIGN_OR_RETURN(Grid b, Grid::Create(job.team, {side, side}, {.ghosts = {1, 1}}));
  GARRAY_ASSIGN_OR_RETURN(Grid x, Grid::CreateLike(b));
  GARRAY_RETURN_IF_ERROR(Generate(b, RightHandSide));
  GARRAY_ASSIGN_OR_RETURN(auto solver, examples::ConjugateGradients::Create(b));
  MpiSolver mpi(job, side);
  // Each is right if it agrees with what the other finds.
  const auto agree = [&] {
    bool close = true;
    const auto block = x.Local();
    block.bounds().ForEach([&](const Index<2>& at) { close &= std::abs(block[at] - mpi.x(at[0], at[1])) < 1e-8; });
    return close;
  };
  const auto solve = [&] { Require(solver.Solve(b, x, 0, kIterations).status()); };
  Measure(job, {.name = absl::StrCat("cg", side), .operations = kIterations},
          {{"garray", [&] { Require(Fill(x, 0)); },
            [&](int64_t repeats) {
              for (int64_t i = 0; i < repeats; ++i) solve();
            },
            [&](int64_t /*repeats*/) { return mpi.Solve(), agree(); }},
           {"mpi", [&] { mpi.Clear(); },
            [&](int64_t repeats) {
              for (int64_t i = 0; i < repeats; ++i) mpi.Solve();
            },
            [&](int64_t /*repeats*/) { return solve(), agree(); }}});
  return absl::OkStatus();
}

}  // namespace

absl::Status MeasureConjugateGradients(const Job& job) {
  GARRAY_RETURN_IF_ERROR(MeasureSolvers(job, 40));
  return MeasureSolvers(job, 200);
}

}  // namespace garray::bench

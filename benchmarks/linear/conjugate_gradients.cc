// The solver of examples/cg, beside one in plain MPI whose loops are fused and vectorised by hand.
// To tell the loops' share from the communication's, MPI also runs with the example's six passes,
// and garray with the fused loops.
#include "examples/conjugate_gradients.h"

#include <mpi.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "benchmarks/huge_pages.h"
#include "benchmarks/linear/workloads.h"
#include "benchmarks/measure.h"
#include "garray/garray.h"

namespace garray::bench {
namespace {

// A repeat is a solve of so many, which is too few to converge.
constexpr int64_t kIterations = 50;

double RightHandSide(const Index<2>& cell) {
  return std::sin(static_cast<double>((3 * cell[0]) + (cell[1] * cell[1])));
}

// A rank's band of rows, in five vectors that each have a border of one cell.
struct Band {
  // `swap_borders()` updates the border of p, and `total(own)` sums over the ranks.
  template <bool kFused, class Swap, class Total>
  void Solve(Swap swap_borders, Total total) const {
    for (int64_t first = 0; first < rows * stride; first += stride) {
      std::fill_n(x + first, side, 0);
      std::copy_n(b + first, side, r + first);
      std::copy_n(b + first, side, p + first);
    }
    double rr = total(Dot(r, r));
    for (int64_t iteration = 0; iteration < kIterations; ++iteration) {
      swap_borders();
      const double alpha = rr / total(Apply<kFused>());
      const double next =
          total(kFused ? FusedStep(alpha) : (Axpy(alpha, p, x), Axpy(-alpha, q, r), Dot(r, r)));
      Turn(next / std::exchange(rr, next));
    }
  }

  // q = Laplacian(p). Returns this rank's share of p . q.
  template <bool kFused>
  [[gnu::noinline]] double Apply() const {
    double pq = 0;
    for (int64_t first = 0; first < rows * stride; first += stride) {
      const double* from = p + first;
      const double* above = from - stride;
      const double* below = from + stride;
      double* to = q + first;
#pragma omp simd reduction(+ : pq)
      for (int64_t j = 0; j < side; ++j) {
        const double value = (4 * from[j]) - above[j] - below[j] - from[j - 1] - from[j + 1];
        to[j] = value;
        if (kFused) pq += from[j] * value;
      }
    }
    return kFused ? pq : Dot(p, q);
  }

  // Returns this rank's share of the new r . r.
  [[gnu::noinline]] double FusedStep(double alpha) const {
    double rr = 0;
    for (int64_t first = 0; first < rows * stride; first += stride) {
      const double* p_row = p + first;
      const double* q_row = q + first;
      double* x_row = x + first;
      double* r_row = r + first;
#pragma omp simd reduction(+ : rr)
      for (int64_t j = 0; j < side; ++j) {
        x_row[j] += alpha * p_row[j];
        const double value = r_row[j] - (alpha * q_row[j]);
        r_row[j] = value;
        rr += value * value;
      }
    }
    return rr;
  }

  [[gnu::noinline]] void Turn(double beta) const {
    for (int64_t first = 0; first < rows * stride; first += stride) {
      const double* r_row = r + first;
      double* p_row = p + first;
#pragma omp simd
      for (int64_t j = 0; j < side; ++j) p_row[j] = r_row[j] + (beta * p_row[j]);
    }
  }

  [[gnu::noinline]] void Axpy(double alpha, const double* from, double* to) const {
    for (int64_t row = 0; row < rows; ++row, from += stride, to += stride) {
#pragma omp simd
      for (int64_t j = 0; j < side; ++j) to[j] += alpha * from[j];
    }
  }

  [[gnu::noinline]] double Dot(const double* u, const double* v) const {
    double sum = 0;
    for (int64_t row = 0; row < rows; ++row, u += stride, v += stride) {
#pragma omp simd reduction(+ : sum)
      for (int64_t j = 0; j < side; ++j) sum += u[j] * v[j];
    }
    return sum;
  }

  int64_t rows;
  int64_t side;
  int64_t stride;
  // Each points to the first cell within the border.
  const double* b;
  double* x;
  double* r;
  double* p;
  double* q;
};

using Grid = Array<double, 2>;

}  // namespace

absl::Status MeasureConjugateGradients(const Job& job, int64_t side) {
  const Team& team = job.team;
  GARRAY_ASSIGN_OR_RETURN(Grid b, Grid::Create(team, {side, side}, {.ghosts = {1, 1}}));
  GARRAY_ASSIGN_OR_RETURN(Grid x, Grid::CreateLike(b));
  GARRAY_RETURN_IF_ERROR(Generate(b, RightHandSide));
  GARRAY_ASSIGN_OR_RETURN(auto solver, examples::ConjugateGradients::Create(b));

  // The loops by hand work on garray's blocks, or for MPI on plain memory.
  GARRAY_ASSIGN_OR_RETURN(Grid r, Grid::CreateLike(b));
  GARRAY_ASSIGN_OR_RETURN(Grid p, Grid::CreateLike(b));
  GARRAY_ASSIGN_OR_RETURN(Grid q, Grid::CreateLike(b));
  GARRAY_ASSIGN_OR_RETURN(Halo halo, Halo::Create(p, {.corners = false}));
  const int64_t rows = side / kRanks;
  const int64_t stride = side + 2;
  const Band blocks = {rows,
                       side,
                       stride,
                       b.Local().data(),
                       x.Local().data(),
                       r.Local().data(),
                       p.Local().data(),
                       q.Local().data()};
  const int64_t cells = (rows + 2) * stride;
  HugeVector<double> memory(std::max<int64_t>(5 * cells, 1 << 19), 0.0);
  const auto vector = [&](int64_t number) { return &memory[(number * cells) + stride + 1]; };
  const Band plain = {rows, side, stride, vector(0), vector(1), vector(2), vector(3), vector(4)};
  std::copy_n(blocks.b, cells - stride - 1, vector(0));

  const int other = 1 - job.rank();
  const auto send_and_receive = [&] {
    const auto count = static_cast<int>(side);
    MPI_Sendrecv(plain.p + (other == 1 ? (rows - 1) * stride : 0), count, MPI_DOUBLE, other, 0,
                 plain.p + (other == 1 ? rows * stride : -stride), count, MPI_DOUBLE, other, 0,
                 job.comm, MPI_STATUS_IGNORE);
  };
  const auto all_reduce = [&](double own) {
    MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_DOUBLE, MPI_SUM, job.comm);
    return own;
  };
  const auto update_halo = [&] { Require(halo.Update()); };
  const auto team_sum = [&](double own) { return team.AllReduce(own, Op::kSum).value(); };

  plain.Solve</*kFused=*/false>(send_and_receive, all_reduce);
  const std::vector<double> right(plain.x, plain.x + (rows * stride));
  const auto contender = [&](const char* system, double* result, auto solve) {
    return Contender{system, [&right, result] { std::fill_n(result, right.size(), 0); },
                     [solve](int64_t repeats) {
                       for (int64_t i = 0; i < repeats; ++i) solve();
                     },
                     [&right, result](int64_t /*repeats*/) {
                       return std::equal(right.begin(), right.end(), result,
                                         [](double a, double c) { return std::abs(a - c) < 1e-8; });
                     }};
  };
  std::vector<Contender> contenders = {
      contender("garray", blocks.x, [&] { Require(solver.Solve(b, x, 0, kIterations).status()); }),
      contender("mpi_unfused", plain.x, [&] { plain.Solve<false>(send_and_receive, all_reduce); }),
      contender("garray", blocks.x, [&] { blocks.Solve<true>(update_halo, team_sum); }),
      contender("mpi", plain.x, [&] { plain.Solve<true>(send_and_receive, all_reduce); })};
  contenders[2].forms = {"_own_loops"};
  contenders[3].forms = {"", "_own_loops"};
  Measure(job, {.name = absl::StrCat("cg", side), .operations = kIterations}, contenders);
  return absl::OkStatus();
}

}  // namespace garray::bench

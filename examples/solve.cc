// Solves a dense system A x = b with ScaLAPACK, which works on garray's arrays in place.
//
//   mpirun -n 4 bazel-bin/examples/solve [--order=N] [--block=B]
//
// The right-hand side is made from a known solution, against which the result is checked.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iostream>
#include <vector>

#include "absl/strings/str_cat.h"
#include "examples/command_line.h"
#include "examples/team_options.h"
#include "garray/garray.h"
#include "garray/linear/multiply.h"
#include "garray/linear/scalapack.h"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" void pdgetrf_(const int* m, const int* n, double* a, const int* a_row,
                         const int* a_column, const int* a_descriptor, int* pivots, int* info);
extern "C" void pdgetrs_(const char* op, const int* n, const int* sides, const double* a,
                         const int* a_row, const int* a_column, const int* a_descriptor,
                         const int* pivots, double* b, const int* b_row, const int* b_column,
                         const int* b_descriptor, int* info, size_t op_length);
// NOLINTEND(readability-identifier-naming)

namespace {

using Matrix = garray::Array<double, 2>;

// Collective. Overwrites `a` with its factors, and `b`, whose rows are right-hand sides, with the
// solutions. They are block-cyclic, with square blocks of this size on one grid.
absl::Status SolveInPlace(Matrix& a, Matrix& b, int64_t block) {
  const garray::Team& team = a.team();
  GARRAY_ASSIGN_OR_RETURN(const auto grid,
                          garray::ScalapackGrid::Create(team, a.distribution().grid()));
  GARRAY_ASSIGN_OR_RETURN(const auto a_descriptor, grid.Describe(a));
  GARRAY_ASSIGN_OR_RETURN(const auto b_descriptor, grid.Describe(b));
  const auto order = static_cast<int>(a.extent(0));
  const auto sides = static_cast<int>(b.extent(0));
  const int one = 1;
  int info = 0;
  std::vector<int> pivots(a.Local().extent(1) + block);

  GARRAY_RETURN_IF_ERROR(team.Sync());
  pdgetrf_(&order, &order, a.Local().data(), &one, &one, a_descriptor.data(), pivots.data(), &info);
  if (info == 0) {
    // ScaLAPACK has factored the transpose, since it reads rows as columns.
    pdgetrs_("T", &order, &sides, a.Local().data(), &one, &one, a_descriptor.data(), pivots.data(),
             b.Local().data(), &one, &one, b_descriptor.data(), &info, 1);
  }
  GARRAY_RETURN_IF_ERROR(team.Agree(
      info == 0 ? absl::OkStatus()
                : absl::InvalidArgumentError(absl::StrCat("ScaLAPACK's info is ", info))));
  return team.Sync();
}

absl::Status SolveAndVerify(const garray::Team& team, int64_t order, int64_t block) {
  using Distribution = garray::Distribution<2>;
  GARRAY_ASSIGN_OR_RETURN(const auto square,
                          Distribution::BlockCyclic({order, order}, {block, block}, team.size()));
  GARRAY_ASSIGN_OR_RETURN(
      const auto row, Distribution::BlockCyclicOnGrid({1, order}, {block, block}, square.grid()));
  GARRAY_ASSIGN_OR_RETURN(Matrix a, Matrix::Create(team, square, {.name = "a"}));
  GARRAY_ASSIGN_OR_RETURN(Matrix b, Matrix::Create(team, row, {.name = "b"}));
  GARRAY_ASSIGN_OR_RETURN(Matrix exact, Matrix::CreateLike(b, "exact"));

  // Each row has one element that outweighs the rest. It lies off the diagonal, so that pivots
  // matter.
  GARRAY_RETURN_IF_ERROR(garray::Generate(a, [&](const garray::Index<2>& at) {
    const bool heavy = at[1] == (at[0] + 1) % order;
    return heavy ? 2.0 * static_cast<double>(order)
                 : std::sin(static_cast<double>((at[0] * at[0]) + at[1]));
  }));
  GARRAY_RETURN_IF_ERROR(
      garray::Generate(exact, [](const garray::Index<2>& at) { return std::cos(at[1]); }));
  GARRAY_RETURN_IF_ERROR(garray::Multiply(exact, a, b, {.op_b = garray::MatrixOp::kTranspose}));

  GARRAY_RETURN_IF_ERROR(SolveInPlace(a, b, block));

  GARRAY_RETURN_IF_ERROR(garray::Axpy(-1.0, exact, b));
  GARRAY_ASSIGN_OR_RETURN(const double error, garray::NormInf(b));
  if (!(error < 1e-12)) return absl::DataLossError(absl::StrCat("the solution is off by ", error));
  if (team.rank() == 0)
    std::cout << order << " unknowns, off by at most " << error << "\nverified\n";
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  const auto body = [&](garray::Team& team) -> absl::Status {
    int64_t order = 1000;
    int64_t block = 64;
    garray::examples::CommandLine command_line("Solves a dense system, and verifies the result.");
    command_line.AddOption("--order", order, "Unknowns", 1, 1'000'000);
    command_line.AddOption("--block", block, "The side of the blocks that are dealt round", 1,
                           4096);
    GARRAY_ASSIGN_OR_RETURN(const bool proceed, command_line.Parse(argc, argv, team.rank()));
    return proceed ? SolveAndVerify(team, order, block) : absl::OkStatus();
  };
  return garray::Run(argc, argv, body, garray::examples::PreferServed());
}

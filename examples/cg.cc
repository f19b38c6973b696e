// Solves Poisson's equation on a square by conjugate gradients, with a five-point stencil.
//
//   mpirun -n 4 bazel-bin/examples/cg [--size=N]
//
// The right-hand side is made from a known solution, against which the result is checked.

#include <chrono>
#include <cmath>
#include <cstdint>
#include <iostream>

#include "absl/strings/str_cat.h"
#include "examples/command_line.h"
#include "examples/conjugate_gradients.h"
#include "examples/team_options.h"
#include "garray/garray.h"

namespace {

using Grid = garray::Array<double, 2>;

absl::Status SolvePoisson(const garray::Team& team, int64_t size) {
  constexpr double kTolerance = 1e-12;
  // Ghost cells beyond the square stay zero, which is the boundary condition.
  GARRAY_ASSIGN_OR_RETURN(Grid exact,
                          Grid::Create(team, {size, size}, {.name = "exact", .ghosts = {1, 1}}));
  GARRAY_ASSIGN_OR_RETURN(Grid b, Grid::CreateLike(exact, "b"));
  GARRAY_ASSIGN_OR_RETURN(Grid x, Grid::CreateLike(exact, "x"));
  GARRAY_RETURN_IF_ERROR(garray::Generate(exact, [](const garray::Index<2>& cell) {
    return std::sin(static_cast<double>((3 * cell[0]) + (cell[1] * cell[1])));
  }));
  GARRAY_ASSIGN_OR_RETURN(auto halo, garray::Halo::Create(exact, {.corners = false}));
  GARRAY_RETURN_IF_ERROR(halo.Update());
  garray::examples::ApplyLaplacian(exact.Local(), b.Local());

  GARRAY_ASSIGN_OR_RETURN(auto solver, garray::examples::ConjugateGradients::Create(b));
  const auto start = std::chrono::steady_clock::now();
  GARRAY_ASSIGN_OR_RETURN(const int64_t iterations, solver.Solve(b, x, kTolerance, 20 * size));
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

  // Two norms in one collective.
  double error = 0;
  double norm = 0;
  GARRAY_RETURN_IF_ERROR(garray::Axpy(-1.0, exact, x));
  garray::ReductionBatch batch(team);
  batch.Norm2(x, &error);
  batch.Norm2(exact, &norm);
  GARRAY_RETURN_IF_ERROR(batch.Run());
  const auto condition = static_cast<double>((size + 1) * (size + 1));
  if (!(error <= kTolerance * condition * norm))
    return absl::DataLossError(absl::StrCat("the solution is off by ", error / norm));
  if (team.rank() == 0) {
    std::cout << iterations << " iterations on " << size << " x " << size << " cells in "
              << time.count() << " s\nverified\n";
  }
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  const auto body = [&](garray::Team& team) -> absl::Status {
    int64_t size = 200;
    garray::examples::CommandLine command_line(
        "Solves Poisson's equation, and verifies the result.");
    command_line.AddOption("--size", size, "Cells along a side of the square", 2, 100'000);
    GARRAY_ASSIGN_OR_RETURN(const bool proceed, command_line.Parse(argc, argv, team.rank()));
    return proceed ? SolvePoisson(team, size) : absl::OkStatus();
  };
  return garray::Run(argc, argv, body, garray::examples::PreferServed());
}

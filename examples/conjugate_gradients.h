// The solver of cg.cc. The benchmarks time this same code.
#ifndef EXAMPLES_CONJUGATE_GRADIENTS_H_
#define EXAMPLES_CONJUGATE_GRADIENTS_H_

#include <cstdint>
#include <utility>

#include "garray/garray.h"

namespace garray::examples {

// to = the five-point Laplacian of `from`, whose ghost cells are up to date.
inline void ApplyLaplacian(LocalView<double, 2> from, LocalView<double, 2> to) {
  for (int64_t i = 0; i < from.extent(0); ++i) {
    for (int64_t j = 0; j < from.extent(1); ++j) {
      to(i, j) =
          (4 * from(i, j)) - from(i - 1, j) - from(i + 1, j) - from(i, j - 1) - from(i, j + 1);
    }
  }
}

// An iteration communicates three times, as one in plain MPI does: a halo update and two sums.
class ConjugateGradients {
  using Grid = Array<double, 2>;

 public:
  // Collective. For arrays like `model`, which has ghost cells.
  static absl::StatusOr<ConjugateGradients> Create(const Grid& model) {
    GARRAY_ASSIGN_OR_RETURN(Grid r, Grid::CreateLike(model, "residual"));
    GARRAY_ASSIGN_OR_RETURN(Grid p, Grid::CreateLike(model, "direction"));
    GARRAY_ASSIGN_OR_RETURN(Grid q, Grid::CreateLike(model, "its Laplacian"));
    GARRAY_ASSIGN_OR_RETURN(Halo halo, Halo::Create(p, {.corners = false}));
    return ConjugateGradients(std::move(r), std::move(p), std::move(q), std::move(halo));
  }

  // Collective. Solves Laplacian(x) = b, until the residual is `tolerance` times b or for `most`
  // iterations. Returns how many it took.
  absl::StatusOr<int64_t> Solve(const Grid& b, Grid& x, double tolerance, int64_t most) {
    int64_t iterations = 0;
    GARRAY_RETURN_IF_ERROR(WithoutSyncs(b.team(), {b, x, r_, p_, q_}, [&]() -> absl::Status {
      GARRAY_RETURN_IF_ERROR(Fill(x, 0));
      GARRAY_RETURN_IF_ERROR(Copy(b, r_));
      GARRAY_RETURN_IF_ERROR(Copy(b, p_));
      GARRAY_ASSIGN_OR_RETURN(double rr, Dot(r_, r_));
      for (const double goal = tolerance * tolerance * rr; rr > goal && iterations < most;
           ++iterations) {
        GARRAY_RETURN_IF_ERROR(halo_.Update());
        ApplyLaplacian(p_.Local(), q_.Local());
        GARRAY_ASSIGN_OR_RETURN(const double pq, Dot(p_, q_));
        GARRAY_RETURN_IF_ERROR(Axpy(rr / pq, p_, x));
        GARRAY_RETURN_IF_ERROR(Axpy(-rr / pq, q_, r_));
        GARRAY_ASSIGN_OR_RETURN(const double next, Dot(r_, r_));
        const double beta = next / std::exchange(rr, next);
        GARRAY_RETURN_IF_ERROR(
            Transform(r_, p_, p_, [beta](double r, double p) { return r + (beta * p); }));
      }
      return absl::OkStatus();
    }));
    return iterations;
  }

 private:
  ConjugateGradients(Grid r, Grid p, Grid q, Halo halo)
      : r_(std::move(r)), p_(std::move(p)), q_(std::move(q)), halo_(std::move(halo)) {}

  Grid r_;
  Grid p_;
  Grid q_;
  Halo halo_;  // Of p_.
};

}  // namespace garray::examples

#endif  // EXAMPLES_CONJUGATE_GRADIENTS_H_

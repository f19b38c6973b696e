// The dense product, beside one core's BLAS and ScaLAPACK at its best grid and block size.
#include <mpi.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <utility>

#include "benchmarks/linear/workloads.h"
#include "benchmarks/measure.h"
#include "garray/garray.h"
#include "garray/linear/multiply.h"
#include "garray/linear/scalapack.h"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" void dgemm_(const char* op_a, const char* op_b, const int* m, const int* n, const int* k,
                       const void* alpha, const void* a, const int* a_stride, const void* b,
                       const int* b_stride, const void* beta, void* c, const int* c_stride, size_t,
                       size_t);
extern "C" void pdgemm_(const char* op_a, const char* op_b, const int* m, const int* n,
                        const int* k, const double* alpha, const double* a, const int* a_row,
                        const int* a_column, const int* a_descriptor, const double* b,
                        const int* b_row, const int* b_column, const int* b_descriptor,
                        const double* beta, double* c, const int* c_row, const int* c_column,
                        const int* c_descriptor);
// NOLINTEND(readability-identifier-naming)

namespace garray::bench {
namespace {

using DenseMatrix = Array<double, 2>;

constexpr int kOrder = 2048;
constexpr int kFirst = 1;
constexpr double kUnit = 1;
constexpr double kNothing = 0;

// Small integers, so that every sum is exact.
double ElementOfA(const Index<2>& at) {
  return static_cast<double>(((at[0] * 7) + (at[1] * 3)) % 11) - 5;
}
double ElementOfB(const Index<2>& at) {
  return static_cast<double>(((at[0] * 5) + at[1]) % 13) - 6;
}

double ElementOfProduct(const Index<2>& at) {
  double sum = 0;
  for (int64_t k = 0; k < kOrder; ++k) sum += ElementOfA({at[0], k}) * ElementOfB({k, at[1]});
  return sum;
}

struct DenseOperands {
  static absl::StatusOr<std::shared_ptr<DenseOperands>> Create(const Team& team,
                                                               const Distribution<2>& layout) {
    GARRAY_ASSIGN_OR_RETURN(auto a, DenseMatrix::Create(team, layout));
    GARRAY_ASSIGN_OR_RETURN(auto b, DenseMatrix::CreateLike(a));
    GARRAY_ASSIGN_OR_RETURN(auto c, DenseMatrix::CreateLike(a));
    GARRAY_RETURN_IF_ERROR(Generate(a, ElementOfA));
    GARRAY_RETURN_IF_ERROR(Generate(b, ElementOfB));
    return std::make_shared<DenseOperands>(DenseOperands{std::move(a), std::move(b), std::move(c)});
  }

  // It looks at an element of each local row.
  bool IsRight() const {
    const auto block = c.Local();
    for (int64_t i = 0; i < block.extent(0) && !block.empty(); ++i) {
      const int64_t j = i * 37 % block.extent(1);
      if (block(i, j) != ElementOfProduct(block.GlobalIndex({i, j}))) return false;
    }
    return true;
  }

  DenseMatrix a;
  DenseMatrix b;
  DenseMatrix c;
};

template <class Run>
Contender DenseContender(const char* system, const std::shared_ptr<DenseOperands>& operands,
                         const Run& run) {
  return {system, [operands] { Require(Fill(operands->c, 0)); },
          [operands, run](int64_t repeats) {
            for (int64_t i = 0; i < repeats; ++i) run(*operands);
          },
          [operands](int64_t /*repeats*/) { return operands->IsRight(); }};
}

// It sees the transposes, so it multiplies b by a.
absl::StatusOr<Contender> ScalapackContender(const Team& team, const Index<2>& shape,
                                             int64_t block) {
  GARRAY_ASSIGN_OR_RETURN(const auto layout, Distribution<2>::BlockCyclicOnGrid(
                                                 {kOrder, kOrder}, {block, block}, shape));
  GARRAY_ASSIGN_OR_RETURN(const auto operands, DenseOperands::Create(team, layout));
  GARRAY_ASSIGN_OR_RETURN(const auto grid, ScalapackGrid::Create(team, shape));
  GARRAY_ASSIGN_OR_RETURN(const auto descriptor, grid.Describe(operands->a));
  return DenseContender("scalapack", operands, [grid, descriptor](DenseOperands& of) {
    pdgemm_("N", "N", &kOrder, &kOrder, &kOrder, &kUnit, of.b.Local().data(), &kFirst, &kFirst,
            descriptor.data(), of.a.Local().data(), &kFirst, &kFirst, descriptor.data(), &kNothing,
            of.c.Local().data(), &kFirst, &kFirst, descriptor.data());
  });
}

absl::StatusOr<Contender> BestScalapack(const Team& team) {
  constexpr int kTries = 3;
  Contender best;
  double best_seconds = std::numeric_limits<double>::infinity();
  for (const Index<2>& shape : {Index<2>{kRanks, 1}, Index<2>{1, kRanks}}) {
    for (int64_t block = 32; block <= kOrder / kRanks; block *= 2) {
      GARRAY_ASSIGN_OR_RETURN(const Contender contender, ScalapackContender(team, shape, block));
      for (int attempt = 0; attempt < kTries; ++attempt) {
        GARRAY_RETURN_IF_ERROR(team.Sync());
        const double start = MPI_Wtime();
        contender.run(1);
        GARRAY_ASSIGN_OR_RETURN(const double seconds,
                                team.AllReduce(MPI_Wtime() - start, Op::kMax));
        if (seconds < best_seconds) best = contender;
        best_seconds = std::min(best_seconds, seconds);
      }
    }
  }
  return best;
}

}  // namespace

absl::Status MeasureDenseProduct(const Job& job) {
  const Team& team = job.team;
  GARRAY_ASSIGN_OR_RETURN(const auto blocks, Distribution<2>::Block({kOrder, kOrder}, team.size()));
  GARRAY_ASSIGN_OR_RETURN(const auto on_one, Distribution<2>::Block({kOrder, kOrder}, 1));
  GARRAY_ASSIGN_OR_RETURN(const auto ours, DenseOperands::Create(team, blocks));
  GARRAY_ASSIGN_OR_RETURN(const auto alone, DenseOperands::Create(team, on_one));
  GARRAY_ASSIGN_OR_RETURN(const Contender scalapack, BestScalapack(team));
  const auto serial = [](DenseOperands& of) {
    if (of.c.Local().empty()) return;
    dgemm_("N", "N", &kOrder, &kOrder, &kOrder, &kUnit, of.b.Local().data(), &kOrder,
           of.a.Local().data(), &kOrder, &kNothing, of.c.Local().data(), &kOrder, 1, 1);
  };
  Measure(job, {.name = "multiply", .long_running = true, .contender_seconds = 3},
          {DenseContender("garray", ours,
                          [](DenseOperands& of) { Require(Multiply(of.a, of.b, of.c)); }),
           DenseContender("serial", alone, serial), scalapack});
  return absl::OkStatus();
}

}  // namespace garray::bench

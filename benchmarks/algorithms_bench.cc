// The group `algorithms`. Times are per element of the whole array.
//
//   transpose2048   Of 2048 x 2048 doubles into a second array, in the default distributions.
//   sort            2^24 random 64-bit keys, on a node only. `serial` is std::sort on one core.
//   stencil         A five-point sweep of 2048 x 2048 doubles, in blocks of rows. Both systems
//                   sweep the interior while the halo travels, with the same kernel.
#include <ga.h>
#include <mpi.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numbers>
#include <random>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "benchmarks/baselines.h"
#include "benchmarks/harness.h"
#include "benchmarks/huge_pages.h"
#include "benchmarks/measure.h"
#include "garray/garray.h"

namespace garray::bench {
namespace {

using Matrix = Array<double, 2>;

constexpr int64_t kOrder = 2048;
constexpr int64_t kRows = kOrder / kRanks;  // Of a rank, in the stencil.
constexpr int64_t kKeys = 1 << 24;
constexpr double kDiffusion = 0.2;

// A rank's block of some system's matrix.
struct Block {
  double* data;
  int64_t stride;
  Box<2> box;  // In global indices.

  template <class Value>
  void Set(Value value) const {
    box.ForEach([&](const Index<2>& cell) { At(cell) = value(cell[0], cell[1]); });
  }
  template <class Value>
  bool Holds(Value value, double tolerance = 0) const {
    bool right = true;
    box.ForEach([&](const Index<2>& cell) {
      right &= std::abs(At(cell) - value(cell[0], cell[1])) <= tolerance;
    });
    return right;
  }
  double& At(const Index<2>& cell) const {
    return data[((cell[0] - box.lo(0)) * stride) + cell[1] - box.lo(1)];
  }
  double* Row(int64_t local) const { return data + (local * stride); }
};

Block BlockOf(Matrix& matrix) {
  return {matrix.Local().data(), matrix.Local().stride(0),
          matrix.distribution().Owned(matrix.team().rank()).front()};
}

Block BlockOf(const GaArray& matrix) {
  Index<2> first;
  Index<2> last;
  NGA_Distribution64(matrix.handle(), GA_Nodeid(), first.data(), last.data());
  const GaArray::Place place = matrix.Locate({first[0], first[1]});
  return {static_cast<double*>(place.address), place.row_stride,
          Box<2>(first, {last[0] + 1, last[1] + 1})};
}

double Zero(int64_t /*i*/, int64_t /*j*/) { return 0; }
double Numbered(int64_t i, int64_t j) { return static_cast<double>((i * kOrder) + j + 1); }

Contender Transposer(const char* system, const Block& from, const Block& to,
                     const std::function<void()>& sync, const std::function<void()>& transpose) {
  return {
      .system = system,
      .reset =
          [=] {
            from.Set(Numbered);
            to.Set(Zero);
            sync();
          },
      .run =
          [=](int64_t repeats) {
            for (int64_t i = 0; i < repeats; ++i) transpose();
          },
      .check =
          [=](int64_t) { return to.Holds([](int64_t i, int64_t j) { return Numbered(j, i); }); }};
}

absl::Status MeasureTranspose(const Job& job) {
  GARRAY_ASSIGN_OR_RETURN(Matrix a, Matrix::Create(job.team, {kOrder, kOrder}));
  GARRAY_ASSIGN_OR_RETURN(Matrix b, Matrix::Create(job.team, {kOrder, kOrder}));
  const GaArray ga_a(C_DBL, {kOrder, kOrder});
  const GaArray ga_b(C_DBL, {kOrder, kOrder});
  Measure(job, {.name = "transpose2048", .operations = kOrder * kOrder, .long_running = true},
          {Transposer(
               "garray", BlockOf(a), BlockOf(b), [&] { Require(job.team.Sync()); },
               [&] { Require(Transpose(a, b)); }),
           Transposer("ga", BlockOf(ga_a), BlockOf(ga_b), GA_Sync,
                      [&] { GA_Transpose(ga_a.handle(), ga_b.handle()); })});
  return absl::OkStatus();
}

absl::Status MeasureSort(const Job& job) {
  std::vector<uint64_t> keys(kKeys);
  std::ranges::generate(keys, std::mt19937_64(1));
  std::vector<uint64_t> sorted = keys;
  std::ranges::sort(sorted);

  GARRAY_ASSIGN_OR_RETURN(auto array, Array<uint64_t>::Create(job.team, kKeys));
  HugeVector<uint64_t> serial(job.rank() == 0 ? kKeys : 0);
  // The contender whose `own` keys are those from position `first` on.
  const auto by = [&](const char* system, std::span<uint64_t> own, int64_t first,
                      const std::function<void(int64_t)>& sort) -> Contender {
    return {.system = system,
            .reset = [=, &keys] { std::copy_n(keys.begin() + first, own.size(), own.begin()); },
            .run = sort,
            .check = [=, &sorted](
                         int64_t) { return std::equal(own.begin(), own.end(), &sorted[first]); }};
  };
  Measure(job, {.name = "sort", .operations = kKeys, .consumes_input = true},
          {by("garray", array.Local().span(), array.Local().GlobalIndex(0),
              [&](int64_t) { Require(Sort(array)); }),
           by("serial", serial, 0, [&](int64_t) { std::sort(serial.begin(), serial.end()); })});
  return absl::OkStatus();
}

// Sweeps the local rows from `begin` up to `end`.
[[gnu::noinline]] void Sweep(const Block& from, const Block& to, int64_t begin, int64_t end) {
  for (int64_t i = begin; i < end; ++i) {
    const double* const above = from.Row(i - 1);
    const double* const row = from.Row(i);
    const double* const below = from.Row(i + 1);
    double* const out = to.Row(i);
#pragma GCC ivdep
    for (int64_t j = 0; j < kOrder; ++j) {
      const double around = above[j] + below[j] + row[j - 1] + row[j + 1];
      out[j] = row[j] + (kDiffusion * (around - (4 * row[j])));
    }
  }
}

// A sine mode after so many `sweeps`, each of which scales it by the same factor.
auto Mode(int64_t sweeps) {
  constexpr double kDown = 37 * std::numbers::pi / (kOrder + 1);
  constexpr double kAcross = 20 * std::numbers::pi / (kOrder + 1);
  const double decay = 1 - (2 * kDiffusion * (2 - std::cos(kDown) - std::cos(kAcross)));
  return [scale = std::pow(decay, sweeps)](int64_t i, int64_t j) {
    return scale * std::sin(kDown * static_cast<double>(i + 1)) *
           std::sin(kAcross * static_cast<double>(j + 1));
  };
}

// A repeat is two sweeps, from the first field to the second and back. `start` and `wait` refresh
// the ghost rows of the field with the given number.
Contender Sweeper(const char* system, const std::array<Block, 2>& fields,
                  const std::function<void(int)>& start, const std::function<void(int)>& wait) {
  return {.system = system,
          .reset =
              [=] {
                fields[0].Set(Mode(0));
                fields[1].Set(Zero);
              },
          .run =
              [=](int64_t repeats) {
                for (int64_t sweep = 0; sweep < 2 * repeats; ++sweep) {
                  const int from = static_cast<int>(sweep % 2);
                  start(from);
                  Sweep(fields[from], fields[1 - from], 1, kRows - 1);
                  wait(from);
                  Sweep(fields[from], fields[1 - from], 0, 1);
                  Sweep(fields[from], fields[1 - from], kRows - 1, kRows);
                }
              },
          .check = [=](int64_t repeats) { return fields[0].Holds(Mode(2 * repeats), 1e-11); }};
}

absl::Status MeasureStencil(const Job& job) {
  GARRAY_ASSIGN_OR_RETURN(const auto rows,
                          Distribution<2>::BlockOnGrid({kOrder, kOrder}, {kRanks, 1}));
  GARRAY_ASSIGN_OR_RETURN(Matrix a, Matrix::Create(job.team, rows, {.ghosts = {1, 1}}));
  GARRAY_ASSIGN_OR_RETURN(Matrix b, Matrix::Create(job.team, rows, {.ghosts = {1, 1}}));
  GARRAY_ASSIGN_OR_RETURN(Halo halo_a, Halo::Create(a, {.corners = false}));
  GARRAY_ASSIGN_OR_RETURN(Halo halo_b, Halo::Create(b, {.corners = false}));
  const std::array halos = {&halo_a, &halo_b};

  constexpr int64_t kStride = kOrder + 2;
  HugeVector<double> plain_a((kRows + 2) * kStride, 0);
  HugeVector<double> plain_b((kRows + 2) * kStride, 0);
  const Box<2> own = BlockOf(a).box;
  const std::array plain = {Block{&plain_a[kStride + 1], kStride, own},
                            Block{&plain_b[kStride + 1], kStride, own}};
  const int up = job.rank() > 0 ? job.rank() - 1 : MPI_PROC_NULL;
  const int down = job.rank() < kRanks - 1 ? job.rank() + 1 : MPI_PROC_NULL;
  std::array<MPI_Request, 4> requests = {};
  const auto start = [&](int field) {
    const Block& block = plain[field];
    MPI_Irecv(block.Row(-1), kOrder, MPI_DOUBLE, up, 0, job.comm, &requests[0]);
    MPI_Irecv(block.Row(kRows), kOrder, MPI_DOUBLE, down, 0, job.comm, &requests[1]);
    MPI_Isend(block.Row(0), kOrder, MPI_DOUBLE, up, 0, job.comm, &requests[2]);
    MPI_Isend(block.Row(kRows - 1), kOrder, MPI_DOUBLE, down, 0, job.comm, &requests[3]);
  };
  const auto wait = [&](int) {
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  };

  Measure(
      job, {.name = "stencil", .operations = 2 * kOrder * kOrder},
      {Sweeper(
           "garray", {BlockOf(a), BlockOf(b)}, [&](int field) { Require(halos[field]->Start()); },
           [&](int field) { Require(halos[field]->Wait()); }),
       Sweeper("mpi", plain, start, wait)});
  return absl::OkStatus();
}

absl::Status MeasureAlgorithms(const Job& job) {
  GARRAY_RETURN_IF_ERROR(MeasureTranspose(job));
  if (job.one_node) GARRAY_RETURN_IF_ERROR(MeasureSort(job));
  return MeasureStencil(job);
}

}  // namespace
}  // namespace garray::bench

int main(int argc, char** argv) {
  return garray::bench::RunGroup(argc, argv, garray::bench::MeasureAlgorithms);
}

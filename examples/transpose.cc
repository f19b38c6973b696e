// The transpose of the Parallel Research Kernels: each iteration adds the transpose of A to B, and
// then one to every element of A.
//
//   mpirun -n 4 bazel-bin/examples/transpose [--order=N] [--iterations=K] [--tile=N]
//       [--completion=fence|flush|flush-local|flush-all] [--puts=K]
//
// Each rank owns whole rows. It transposes its tiles into a staging buffer and puts them into the
// owners' part of an inbox, which they add to B after a Sync. An async put borrows its buffer, so
// the sooner puts are completed, the less of the staging buffer is used:
//
//   fence         By the Sync alone.
//   flush         At their target, after that target's last tile.
//   flush-local   Likewise, but only until the buffer is free.
//   flush-all     At all targets, after every --puts tiles.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <iostream>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "examples/command_line.h"
#include "examples/team_options.h"
#include "garray/garray.h"

namespace {

using Matrix = garray::Array<double, 2>;
using Box = garray::Box<2>;
using Clock = std::chrono::steady_clock;

// B holds exact whole numbers up to this order and number of iterations.
constexpr int64_t kLimit = 100'000;

struct Settings {
  int64_t order = 2000;
  int64_t iterations = 10;
  int64_t tile = 64;
  std::string completion = "fence";
  int64_t puts = 16;
};

// Copies a tile of `block` into `out`, transposed, and adds one to the tile.
void TakeTile(const garray::LocalView<double, 2>& block, const Box& tile, std::span<double> out) {
  const int64_t rows = tile.extent(0);
  for (int64_t i = 0; i < rows; ++i) {
    double* const row = &block(tile.lo(0) + i, tile.lo(1));
    for (int64_t j = 0, end = tile.extent(1); j < end; ++j) out[(j * rows) + i] = row[j]++;
  }
}

// Starts the puts of this rank's rows of `a` into the same columns of `inbox`.
absl::Status PutTiles(Matrix& a, Matrix& inbox, std::span<double> staging,
                      const Settings& settings) {
  const auto block = a.Local();
  const int ranks = a.team().size();
  std::span<double> unused = staging;
  int64_t puts = 0;
  for (int phase = 0; phase < ranks; ++phase) {
    const int target = (a.team().rank() + phase) % ranks;  // No two ranks start at the same one.
    for (const Box& theirs : inbox.distribution().Owned(target)) {
      for (int64_t i = 0; i < block.extent(0); i += settings.tile) {
        for (int64_t j = theirs.lo(0); j < theirs.hi(0); j += settings.tile) {
          const int64_t rows = std::min(settings.tile, block.extent(0) - i);
          const int64_t columns = std::min(settings.tile, theirs.hi(0) - j);
          const std::span<double> values = unused.first(rows * columns);
          unused = unused.subspan(values.size());
          TakeTile(block, Box({i, j}, {i + rows, j + columns}), values);

          const int64_t row = block.GlobalIndex(0, i);
          GARRAY_RETURN_IF_ERROR(inbox.PutAsync(Box({j, row}, {j + columns, row + rows}), values));
          if (settings.completion == "flush-all" && ++puts % settings.puts == 0) {
            inbox.FlushAll();
            unused = staging;
          }
        }
      }
    }
    if (settings.completion == "flush") {
      inbox.Flush(target);
      unused = staging;
    } else if (settings.completion == "flush-local") {
      inbox.FlushLocal(target);
      unused = staging;
    }
  }
  return absl::OkStatus();
}

// Collective. Compares every element with its closed form after so many `iterations`.
absl::StatusOr<int64_t> CountErrors(const Matrix& b, int64_t iterations) {
  const auto block = b.Local();
  int64_t errors = 0;
  block.bounds().ForEach([&](const garray::Index<2>& local) {
    const auto [i, j] = block.GlobalIndex(local);
    const int64_t sum =
        (((j * b.extent(0)) + i) * iterations) + (iterations * (iterations - 1) / 2);
    if (block[local] != static_cast<double>(sum)) ++errors;
  });
  return b.team().AllReduce(errors, garray::Op::kSum);
}

absl::Status RunKernel(const garray::Team& team, const Settings& settings) {
  const int64_t order = settings.order;
  GARRAY_ASSIGN_OR_RETURN(const auto rows,
                          garray::Distribution<2>::BlockOnGrid({order, order}, {team.size(), 1}));
  GARRAY_ASSIGN_OR_RETURN(Matrix a, Matrix::Create(team, rows, {.name = "A"}));
  GARRAY_ASSIGN_OR_RETURN(Matrix b, Matrix::Create(team, rows, {.name = "B"}));
  GARRAY_ASSIGN_OR_RETURN(Matrix inbox, Matrix::Create(team, rows, {.name = "inbox"}));
  const auto block = a.Local();
  block.bounds().ForEach([&](const garray::Index<2>& local) {
    const auto [i, j] = block.GlobalIndex(local);
    block[local] = static_cast<double>((i * order) + j);
  });
  std::vector<double> staging(block.size());
  const std::span<double> sums = b.Local().span();
  const std::span<const double> arrived = inbox.Local().span();

  Clock::time_point start;
  for (int64_t iteration = 0; iteration <= settings.iterations; ++iteration) {
    if (iteration == 1) start = Clock::now();  // The first one warms up.
    GARRAY_RETURN_IF_ERROR(PutTiles(a, inbox, staging, settings));
    GARRAY_RETURN_IF_ERROR(team.Sync());  // Every tile has arrived.
    for (int64_t k = 0; k < std::ssize(sums); ++k) sums[k] += arrived[k];
    GARRAY_RETURN_IF_ERROR(team.Sync());  // Every inbox may be overwritten.
  }
  const std::chrono::duration<double> time = (Clock::now() - start) / settings.iterations;

  GARRAY_ASSIGN_OR_RETURN(const int64_t errors, CountErrors(b, settings.iterations + 1));
  if (errors > 0) return absl::DataLossError(absl::StrCat(errors, " elements are wrong"));
  if (team.rank() == 0) {
    // By the kernels' convention, an iteration reads one matrix and writes one.
    const double megabytes = 2e-6 * sizeof(double) * static_cast<double>(a.size());
    std::cout << "order " << order << ", " << settings.completion << ": "
              << megabytes / time.count() << " MB/s, " << time.count()
              << " s an iteration\nverified\n";
  }
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  const auto body = [&](garray::Team& team) -> absl::Status {
    Settings settings;
    garray::examples::CommandLine command_line("Transposes a matrix, and verifies the result.");
    command_line.AddOption("--order", settings.order, "Rows and columns of a matrix", 1, kLimit);
    command_line.AddOption("--iterations", settings.iterations, "Timed iterations", 1, kLimit);
    command_line.AddOption("--tile", settings.tile, "Rows and columns of a tile", 1, kLimit);
    command_line.AddChoice("--completion", settings.completion, "How puts are completed",
                           {"fence", "flush", "flush-local", "flush-all"});
    command_line.AddOption("--puts", settings.puts, "Puts for each flush-all", 1, kLimit);
    GARRAY_ASSIGN_OR_RETURN(const bool proceed, command_line.Parse(argc, argv, team.rank()));
    return proceed ? RunKernel(team, settings) : absl::OkStatus();
  };
  return garray::Run(argc, argv, body, garray::examples::PreferServed());
}

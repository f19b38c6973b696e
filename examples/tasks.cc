// A blocked matrix product, C = A B, balanced by a task counter.
//
//   mpirun -n 4 bazel-bin/examples/tasks [--order=N] [--tile=N]
//
// A task is one product of two tiles. Whichever rank claims it gets the tiles, multiplies them and
// accumulates the result into C. No rank needs to know who owns a tile or who else adds to it, and
// a faster rank claims more tasks.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <iostream>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "examples/command_line.h"
#include "examples/team_options.h"
#include "garray/garray.h"

namespace {

using Matrix = garray::Array<double, 2>;

// The matrices hold whole numbers whose sums are exact up to this order, however they are added.
constexpr int64_t kMaxOrder = 100'000;

int64_t ElementOfA(int64_t i, int64_t k) { return i + k; }
int64_t ElementOfB(int64_t k, int64_t j) { return k - j; }
// The sum of (i + k)(k - j) over k from 0 to n - 1.
int64_t ElementOfC(int64_t i, int64_t j, int64_t n) {
  return ((n - 1) * n * (2 * n - 1) / 6) + ((i - j) * (n - 1) * n / 2) - (n * i * j);
}

void Fill(Matrix& matrix, int64_t (*element)(int64_t, int64_t)) {
  const auto block = matrix.Local();
  block.bounds().ForEach([&](const garray::Index<2>& local) {
    const auto [i, j] = block.GlobalIndex(local);
    block[local] = static_cast<double>(element(i, j));
  });
}

// Sets `c` to the product of `a`, which has `inner` columns, and `b`. All are row-major.
void MultiplyTiles(const std::vector<double>& a, const std::vector<double>& b, int64_t inner,
                   std::vector<double>& c) {
  const int64_t rows = std::ssize(a) / inner;
  const int64_t columns = std::ssize(b) / inner;
  c.assign(rows * columns, 0);
  for (int64_t i = 0; i < rows; ++i) {
    for (int64_t k = 0; k < inner; ++k) {
      const double factor = a[(i * inner) + k];
      for (int64_t j = 0; j < columns; ++j) c[(i * columns) + j] += factor * b[(k * columns) + j];
    }
  }
}

// Collective. Adds A B to C, and returns how many tasks this rank did.
absl::StatusOr<int64_t> Multiply(const Matrix& a, const Matrix& b, Matrix& c, int64_t tile) {
  const int64_t order = c.extent(0);
  const int64_t tiles = (order + tile - 1) / tile;  // Along a side. The last may be narrower.
  const auto tile_at = [&](int64_t row, int64_t column) {
    return garray::Box<2>({row * tile, column * tile}, {std::min((row + 1) * tile, order),
                                                        std::min((column + 1) * tile, order)});
  };

  GARRAY_ASSIGN_OR_RETURN(auto tasks, garray::TaskCounter::Create(c.team(), tiles * tiles * tiles));
  std::vector<double> left;
  std::vector<double> right;
  std::vector<double> product;
  int64_t done = 0;
  for (const int64_t task : tasks) {
    // Neighbouring tasks, which run at the same time, add to different tiles.
    const int64_t j = task % tiles;
    const int64_t i = task / tiles % tiles;
    const int64_t k = task / tiles / tiles;
    left.resize(tile_at(i, k).size());
    right.resize(tile_at(k, j).size());
    GARRAY_RETURN_IF_ERROR(a.Get(tile_at(i, k), left));
    GARRAY_RETURN_IF_ERROR(b.Get(tile_at(k, j), right));
    MultiplyTiles(left, right, tile_at(i, k).extent(1), product);
    GARRAY_RETURN_IF_ERROR(c.Accumulate(tile_at(i, j), product));
    ++done;
  }
  GARRAY_RETURN_IF_ERROR(c.team().Sync());
  return done;
}

// Collective. Compares every element with its closed form.
absl::StatusOr<int64_t> CountErrors(const Matrix& c) {
  const auto block = c.Local();
  int64_t errors = 0;
  block.bounds().ForEach([&](const garray::Index<2>& local) {
    const auto [i, j] = block.GlobalIndex(local);
    if (block[local] != static_cast<double>(ElementOfC(i, j, c.extent(0)))) ++errors;
  });
  return c.team().AllReduce(errors, garray::Op::kSum);
}

absl::Status MatrixProduct(const garray::Team& team, int64_t order, int64_t tile) {
  GARRAY_ASSIGN_OR_RETURN(Matrix a, Matrix::Create(team, {order, order}, {.name = "A"}));
  GARRAY_ASSIGN_OR_RETURN(Matrix b, Matrix::Create(team, {order, order}, {.name = "B"}));
  GARRAY_ASSIGN_OR_RETURN(Matrix c, Matrix::Create(team, {order, order}, {.name = "C"}));
  Fill(a, ElementOfA);
  Fill(b, ElementOfB);
  GARRAY_RETURN_IF_ERROR(team.Sync());

  const auto start = std::chrono::steady_clock::now();
  GARRAY_ASSIGN_OR_RETURN(const int64_t done, Multiply(a, b, c, tile));
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

  GARRAY_ASSIGN_OR_RETURN(const int64_t errors, CountErrors(c));
  if (errors > 0) return absl::DataLossError(absl::StrCat(errors, " elements are wrong"));
  GARRAY_ASSIGN_OR_RETURN(const std::vector<int64_t> done_by_rank, team.AllGather(done));
  if (team.rank() == 0) {
    std::cout << "order " << order << " in " << time.count() << " s\n"
              << "tasks by rank: " << absl::StrJoin(done_by_rank, " ") << "\nverified\n";
  }
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  const auto body = [&](garray::Team& team) -> absl::Status {
    int64_t order = 1000;
    int64_t tile = 128;
    garray::examples::CommandLine command_line("Multiplies two matrices, and verifies the result.");
    command_line.AddOption("--order", order, "Rows and columns of a matrix", 1, kMaxOrder);
    command_line.AddOption("--tile", tile, "Rows and columns of a tile", 1, kMaxOrder);
    GARRAY_ASSIGN_OR_RETURN(const bool proceed, command_line.Parse(argc, argv, team.rank()));
    return proceed ? MatrixProduct(team, order, tile) : absl::OkStatus();
  };
  return garray::Run(argc, argv, body, garray::examples::PreferServed());
}

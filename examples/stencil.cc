// Heat diffusion on a square plate whose edges are held at zero, by a five-point stencil.
//
//   mpirun -n 4 bazel-bin/examples/stencil [--size=N] [--steps=K] [--picture=FILE]
//       [--save=FILE] [--load=FILE]
//
// Each step starts the halo update, sweeps the cells that need no ghost cell, waits, and sweeps the
// rim of the block. The field starts as a sum of sine modes. A step scales each by a known factor,
// so the result is checked against the exact solution.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <numbers>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "examples/command_line.h"
#include "examples/team_options.h"
#include "garray/garray.h"
#include "garray/io/checkpoint.h"

namespace {

using Field = garray::Array<double, 2>;
using Block = garray::LocalView<double, 2>;
using Box = garray::Box<2>;

constexpr double kDiffusion = 0.2;  // Stable up to 0.25.
constexpr int64_t kLimit = 1'000'000;

// The temperature of a cell after so many `steps`. It lies between -1 and 1.
double Exact(const garray::Index<2>& cell, int64_t size, int64_t steps) {
  const double angle = std::numbers::pi / static_cast<double>(size + 1);
  const auto mode = [&](double down, double across) {
    const double decay =
        1 - (2 * kDiffusion * (2 - std::cos(down * angle) - std::cos(across * angle)));
    return std::pow(decay, steps) * std::sin(down * angle * static_cast<double>(cell[0] + 1)) *
           std::sin(across * angle * static_cast<double>(cell[1] + 1));
  };
  return (0.6 * mode(1, 1)) + (0.4 * mode(4, 7));
}

void Sweep(const Block& from, const Block& to, const Box& cells) {
  for (int64_t i = cells.lo(0); i < cells.hi(0); ++i) {
    for (int64_t j = cells.lo(1); j < cells.hi(1); ++j) {
      const double around = from(i - 1, j) + from(i + 1, j) + from(i, j - 1) + from(i, j + 1);
      to(i, j) = from(i, j) + (kDiffusion * (around - (4 * from(i, j))));
    }
  }
}

// Advances `from`, whose ghost cells `halo` refreshes, by one step into `to`.
absl::Status Step(garray::Halo& halo, const Block& from, const Block& to) {
  const int64_t rows = from.extent(0);
  const int64_t columns = from.extent(1);
  GARRAY_RETURN_IF_ERROR(halo.Start());
  Sweep(from, to, Box({1, 1}, {rows - 1, columns - 1}));
  GARRAY_RETURN_IF_ERROR(halo.Wait());
  if (from.empty()) return absl::OkStatus();
  Sweep(from, to, Box({0, 0}, {1, columns}));
  Sweep(from, to, Box({rows - 1, 0}, {rows, columns}));
  Sweep(from, to, Box({1, 0}, {rows - 1, 1}));
  Sweep(from, to, Box({1, columns - 1}, {rows - 1, columns}));
  return absl::OkStatus();
}

// Collective. Counts the cells that differ from the exact solution by more than rounding can.
absl::StatusOr<int64_t> CountErrors(const Field& field, int64_t steps) {
  const double tolerance = 1e-14 * static_cast<double>(steps + 1);
  const auto block = field.Local();
  int64_t errors = 0;
  block.bounds().ForEach([&](const garray::Index<2>& local) {
    const double exact = Exact(block.GlobalIndex(local), field.extent(0), steps);
    if (!(std::abs(block[local] - exact) <= tolerance)) ++errors;
  });
  return field.team().AllReduce(errors, garray::Op::kSum);
}

// One-sided. Writes a PPM picture: red above zero, white at zero and blue below.
absl::Status WritePicture(const Field& field, const std::string& path) {
  const int64_t size = field.extent(0);
  std::ofstream file(path, std::ios::binary);
  file << "P6\n" << size << " " << size << "\n255\n";
  std::vector<double> row(size);
  for (int64_t i = 0; i < size && file; ++i) {
    GARRAY_RETURN_IF_ERROR(field.Get(Box({i, 0}, {i + 1, size}), row));
    for (const double heat : row) {
      for (const double shade : {1 + heat, 1 - std::abs(heat), 1 - heat}) {
        file.put(static_cast<char>(std::lround(255 * std::clamp(shade, 0.0, 1.0))));
      }
    }
  }
  file.close();
  return file ? absl::OkStatus() : absl::UnavailableError(absl::StrCat("cannot write ", path));
}

struct Flags {
  std::optional<int64_t> size;
  int64_t steps = 1000;
  std::string picture;
  std::string save;
  std::string load;
};

// Ghost cells beyond the plate keep their first value, which is zero.
Field::Options FieldOptions() { return {.name = "temperature", .ghosts = {1, 1}}; }

// Collective. The field to go on from, and the steps that led to it.
absl::StatusOr<std::pair<Field, int64_t>> Begin(const garray::Team& team, const Flags& flags) {
  if (flags.load.empty()) {
    const int64_t size = flags.size.value_or(512);
    GARRAY_ASSIGN_OR_RETURN(Field field, Field::Create(team, {size, size}, FieldOptions()));
    GARRAY_RETURN_IF_ERROR(garray::Generate(
        field, [&](const garray::Index<2>& cell) { return Exact(cell, size, 0); }));
    return std::pair(std::move(field), 0);
  }
  GARRAY_ASSIGN_OR_RETURN(const auto reader, garray::CheckpointReader::Open(team, flags.load));
  GARRAY_ASSIGN_OR_RETURN(Field field, reader.LoadArray("grid", FieldOptions()));
  GARRAY_ASSIGN_OR_RETURN(const uint32_t step, reader.Attribute<uint32_t>("step"));
  if (const int64_t size = flags.size.value_or(field.extent(0));
      field.extent(0) != size || field.extent(1) != size) {
    return absl::InvalidArgumentError(absl::StrCat(flags.load, " holds ", field.extent(0), " x ",
                                                   field.extent(1), " cells, not ", size, " x ",
                                                   size));
  }
  return std::pair(std::move(field), step);
}

absl::Status Diffuse(const garray::Team& team, const Flags& flags) {
  GARRAY_ASSIGN_OR_RETURN(auto beginning, Begin(team, flags));
  auto& [field, earlier_steps] = beginning;
  const int64_t size = field.extent(0);
  const int64_t steps = flags.steps;
  GARRAY_ASSIGN_OR_RETURN(Field next, Field::Create(team, field.distribution(), FieldOptions()));
  GARRAY_ASSIGN_OR_RETURN(auto halo, garray::Halo::Create(field, {.corners = false}));
  GARRAY_ASSIGN_OR_RETURN(auto next_halo, garray::Halo::Create(next, {.corners = false}));

  const auto start = std::chrono::steady_clock::now();
  for (int64_t step = 0; step < steps; ++step) {
    GARRAY_RETURN_IF_ERROR(Step(halo, field.Local(), next.Local()));
    std::swap(field, next);
    std::swap(halo, next_halo);
  }
  GARRAY_RETURN_IF_ERROR(team.Sync());
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

  GARRAY_ASSIGN_OR_RETURN(const int64_t errors, CountErrors(field, earlier_steps + steps));
  if (errors > 0) return absl::DataLossError(absl::StrCat(errors, " cells are wrong"));
  if (!flags.save.empty()) {
    GARRAY_RETURN_IF_ERROR(garray::SaveCheckpoint(
        team, flags.save, {{"grid", field}, {"step", earlier_steps + steps}}));
  }
  const bool draws = team.rank() == 0 && !flags.picture.empty();
  GARRAY_RETURN_IF_ERROR(team.Agree(draws ? WritePicture(field, flags.picture) : absl::OkStatus()));
  if (team.rank() == 0) {
    std::cout << steps << " steps of " << size << " x " << size << " cells in " << time.count()
              << " s\nverified\n";
  }
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  const auto body = [&](garray::Team& team) -> absl::Status {
    Flags flags;
    garray::examples::CommandLine command_line("Diffuses heat, and verifies the result.");
    command_line.AddOption("--size", flags.size,
                           "Cells along a side of the plate: 512, or as loaded", 1, kLimit);
    command_line.AddOption("--steps", flags.steps, "Time steps", 0, kLimit);
    command_line.AddFile("--picture", flags.picture,
                         "Where to write the last field, as a PPM picture");
    command_line.AddFile("--save", flags.save, "Where to write a checkpoint at the end");
    command_line.AddFile("--load", flags.load, "A checkpoint to go on from");
    GARRAY_ASSIGN_OR_RETURN(const bool proceed, command_line.Parse(argc, argv, team.rank()));
    return proceed ? Diffuse(team, flags) : absl::OkStatus();
  };
  return garray::Run(argc, argv, body, garray::examples::PreferServed());
}

// Random updates of a table, by the rule of the HPC Challenge benchmark RandomAccess.
//
//   mpirun -n 4 bazel-bin/examples/gups [--log-size=N] [--batch=N] [--collective]
//
// Each number `ran` of a fixed stream does table[ran & (size - 1)] ^= ran, 4 x size times in all.
// Every rank jumps ahead to its own share of the stream, and applies it in batches. The official
// rules let a rank look only 1,024 updates ahead: batches exceed that unless --batch limits them.
// They also allow 1% of the table to be wrong, whereas here any error is a failure.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <iostream>
#include <vector>

#include "absl/strings/str_cat.h"
#include "examples/command_line.h"
#include "examples/team_options.h"
#include "garray/garray.h"

namespace {

using Table = garray::Array<uint64_t>;

constexpr int64_t kUpdatesPerElement = 4;

struct Options {
  int64_t log_size = 22;
  int64_t batch = 1 << 16;
  bool collective = false;
};

// The stream is the powers of x modulo x^64 + x^2 + x + 1, over GF(2). This multiplies by x.
uint64_t Next(uint64_t ran) { return (ran << 1) ^ ((ran >> 63) * 7); }

uint64_t Multiply(uint64_t a, uint64_t b) {
  uint64_t product = 0;
  for (int bit = 63; bit >= 0; --bit) product = Next(product) ^ (((b >> bit) & 1) * a);
  return product;
}

// The stream's state after `steps` steps, by repeated squaring.
uint64_t JumpAhead(int64_t steps) {
  uint64_t ran = 1;
  for (uint64_t square = 2; steps > 0; steps /= 2, square = Multiply(square, square)) {
    if (steps % 2 == 1) ran = Multiply(ran, square);
  }
  return ran;
}

// Collective. Applies this rank's share of the stream, and waits for the others'.
absl::Status Update(Table& table, const Options& options) {
  const garray::Team& team = table.team();
  const int64_t updates = kUpdatesPerElement * table.size();
  const int64_t share = (updates + team.size() - 1) / team.size();
  const int64_t first = std::min(updates, share * team.rank());
  const int64_t own = std::min(share, updates - first);
  const uint64_t mask = table.size() - 1;

  uint64_t ran = JumpAhead(first);
  std::vector<int64_t> indices;
  std::vector<uint64_t> values;
  // All ranks make equally many calls, as collectives require. The last lists may be empty.
  for (int64_t done = 0; done < share; done += options.batch) {
    const int64_t count = std::clamp<int64_t>(own - done, 0, options.batch);
    indices.resize(count);
    values.resize(count);
    for (int64_t k = 0; k < count; ++k) {
      ran = Next(ran);
      indices[k] = static_cast<int64_t>(ran & mask);
      values[k] = ran;
    }
    GARRAY_RETURN_IF_ERROR(
        options.collective ? table.CollectiveScatterAccumulate(indices, values, garray::Op::kXor)
                           : table.ScatterAccumulate(indices, values, garray::Op::kXor));
  }
  return team.Sync();
}

// Collective. With neither jumps nor communication, each rank walks the whole stream and undoes the
// updates of its own block. Returns how many elements then differ from their first value.
absl::StatusOr<int64_t> CountErrors(Table& table) {
  const auto block = table.Local();
  const int64_t first = block.empty() ? 0 : block.GlobalIndex(0, 0);
  const uint64_t mask = table.size() - 1;
  uint64_t ran = 1;
  for (int64_t left = kUpdatesPerElement * table.size(); left > 0; --left) {
    ran = Next(ran);
    const int64_t i = static_cast<int64_t>(ran & mask) - first;
    if (i >= 0 && i < block.size()) block(i) ^= ran;
  }
  int64_t errors = 0;
  for (int64_t i = 0; i < block.size(); ++i) {
    if (block(i) != static_cast<uint64_t>(first + i)) ++errors;
  }
  return table.team().AllReduce(errors, garray::Op::kSum);
}

absl::Status RandomAccess(const garray::Team& team, const Options& options) {
  const int64_t size = int64_t{1} << options.log_size;
  GARRAY_ASSIGN_OR_RETURN(Table table, Table::Create(team, size, {.name = "table"}));
  const auto block = table.Local();
  for (int64_t i = 0; i < block.size(); ++i) block(i) = block.GlobalIndex(0, i);
  GARRAY_RETURN_IF_ERROR(team.Sync());

  const auto start = std::chrono::steady_clock::now();
  GARRAY_RETURN_IF_ERROR(Update(table, options));
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

  GARRAY_ASSIGN_OR_RETURN(const int64_t errors, CountErrors(table));
  if (errors > 0) return absl::DataLossError(absl::StrCat(errors, " elements are wrong"));
  if (team.rank() == 0) {
    const int64_t updates = kUpdatesPerElement * size;
    std::cout << updates << " updates in " << time.count()
              << " s: " << static_cast<double>(updates) / time.count() / 1e9
              << " GUP/s\nverified\n";
  }
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  const auto body = [&](garray::Team& team) -> absl::Status {
    Options options;
    garray::examples::CommandLine command_line("Measures and verifies random updates of a table.");
    command_line.AddOption("--log-size", options.log_size, "The table has 2^N elements", 0, 40);
    command_line.AddOption("--batch", options.batch,
                           "Updates in one call; the official rules allow 1024", 1, 1 << 26);
    command_line.AddFlag("--collective", options.collective, "Have the owners apply the updates");
    GARRAY_ASSIGN_OR_RETURN(const bool proceed, command_line.Parse(argc, argv, team.rank()));
    return proceed ? RandomAccess(team, options) : absl::OkStatus();
  };
  return garray::Run(argc, argv, body, garray::examples::PreferServed());
}

// The toposort problem of the bale suite: a sparse upper triangular matrix with ones on its
// diagonal has had its rows and its columns shuffled. Find orders that make it triangular again.
//
//   mpirun -n 4 bazel-bin/examples/toposort [--rows=N] [--per-row=N]
//
// A row with one nonzero left goes last among those that remain, and so does the column of that
// nonzero. Removing the column leaves other rows with one. All of that is one exchange, whose
// handlers send. A row keeps only the count and the sum of its columns: the sum of one is that one.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <iostream>
#include <numeric>
#include <random>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "examples/command_line.h"
#include "examples/team_options.h"
#include "garray/garray.h"

namespace {

using Numbers = garray::Array<int64_t>;

struct Nonzero {
  int64_t row;
  int64_t column;
};

// Collective. This rank's share of the nonzeros.
std::vector<Nonzero> ShuffledMatrix(const garray::Team& team, int64_t rows, int64_t per_row) {
  const auto shuffle = [rows](int64_t factor) {
    while (std::gcd(factor, rows) != 1) ++factor;
    return [=](int64_t i) { return ((i * factor) + 7) % rows; };
  };
  const auto row_of = shuffle(1'000'003);
  const auto column_of = shuffle(777'767);
  std::vector<Nonzero> nonzeros;
  for (int64_t i = team.rank(); i < rows; i += team.size()) {
    std::minstd_rand random(static_cast<uint32_t>((i * 2'654'435'761 % 2'147'483'646) + 1));
    std::vector<int64_t> columns = {i};
    for (int64_t n = 1; n < per_row; ++n)
      columns.push_back(i + static_cast<int64_t>(random() % (rows - i)));
    std::ranges::sort(columns);
    columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
    for (const int64_t j : columns) nonzeros.push_back({row_of(i), column_of(j)});
  }
  return nonzeros;
}

// Collective. Sets the column that each row pairs with, and its level: the length of the longest
// chain of rows that must go after it.
absl::Status Peel(const std::vector<Nonzero>& nonzeros, Numbers& pivots, Numbers& levels) {
  const garray::Team& team = pivots.team();
  const auto sums = pivots.Local();
  const auto own_levels = levels.Local();
  const int64_t first = sums.size() > 0 ? sums.GlobalIndex(0) : 0;
  std::vector<int64_t> counts(sums.size());
  std::vector<std::vector<int64_t>> rows_of_column(sums.size());
  const auto to_owners = [&](int64_t Nonzero::* side, auto take) {
    return garray::Exchange<Nonzero>(
        team,
        [&](garray::Outbox<Nonzero>& outbox) {
          for (const Nonzero& nonzero : nonzeros) outbox.Send(pivots.Owner(nonzero.*side), nonzero);
        },
        [&](int /*source*/, const Nonzero& nonzero) { take(nonzero.*side - first, nonzero); });
  };
  GARRAY_RETURN_IF_ERROR(to_owners(&Nonzero::row, [&](int64_t at, const Nonzero& nonzero) {
    ++counts[at];
    sums[at] += nonzero.column;
  }));
  GARRAY_RETURN_IF_ERROR(to_owners(&Nonzero::column, [&](int64_t at, const Nonzero& nonzero) {
    rows_of_column[at].push_back(nonzero.row);
  }));

  // It goes from the row that removes a column to the column's owner, and on to its other rows.
  struct Removal {
    int64_t row;
    int64_t column;
    int32_t level;
    bool for_column;
  };
  const auto remove = [&](int64_t at, garray::Outbox<Removal>& outbox) {
    outbox.Send(pivots.Owner(sums[at]),
                {first + at, sums[at], static_cast<int32_t>(own_levels[at]), true});
  };
  // Found first, since a handler may run inside any Send.
  std::vector<int64_t> ready;
  for (int64_t at = 0; at < std::ssize(counts); ++at) {
    if (counts[at] == 1) ready.push_back(at);
  }
  return garray::Exchange<Removal>(
      team,
      [&](garray::Outbox<Removal>& outbox) {
        for (const int64_t at : ready) remove(at, outbox);
      },
      [&](int /*source*/, const Removal& removal, garray::Outbox<Removal>& outbox) {
        if (removal.for_column) {
          for (const int64_t row : rows_of_column[removal.column - first]) {
            if (row != removal.row)
              outbox.Send(pivots.Owner(row), {row, removal.column, removal.level, false});
          }
          return;
        }
        const int64_t at = removal.row - first;
        sums[at] -= removal.column;
        own_levels[at] = std::max<int64_t>(own_levels[at], removal.level + 1);
        if (--counts[at] == 1) remove(at, outbox);
      });
}

// Collective. Sets each of `places` to the position of its index in `order`, counted from the end.
absl::Status Invert(const Numbers& order, Numbers& places) {
  const auto own = order.Local();
  std::vector<int64_t> positions(own.size());
  for (int64_t at = 0; at < std::ssize(positions); ++at)
    positions[at] = order.size() - 1 - own.GlobalIndex(at);
  return places.CollectiveScatter(own.span(), positions);
}

// Collective. All places are set, so each order is a permutation, and no nonzero is below the
// diagonal.
absl::Status Verify(const std::vector<Nonzero>& nonzeros, const Numbers& row_places,
                    const Numbers& column_places) {
  std::vector<int64_t> rows;
  std::vector<int64_t> columns;
  for (const auto& [row, column] : nonzeros) {
    rows.push_back(row);
    columns.push_back(column);
  }
  std::vector<int64_t> new_rows(rows.size());
  std::vector<int64_t> new_columns(rows.size());
  GARRAY_RETURN_IF_ERROR(row_places.CollectiveGather(rows, new_rows));
  GARRAY_RETURN_IF_ERROR(column_places.CollectiveGather(columns, new_columns));
  int64_t wrong = 0;
  for (size_t i = 0; i < rows.size(); ++i)
    wrong += new_rows[i] < 0 || new_rows[i] > new_columns[i] ? 1 : 0;
  GARRAY_ASSIGN_OR_RETURN(wrong, row_places.team().AllReduce(wrong, garray::Op::kSum));
  return wrong == 0 ? absl::OkStatus()
                    : absl::DataLossError(absl::StrCat(wrong, " nonzeros are misplaced"));
}

absl::Status Toposort(const garray::Team& team, int64_t rows, int64_t per_row) {
  const std::vector<Nonzero> nonzeros = ShuffledMatrix(team, rows, per_row);
  GARRAY_ASSIGN_OR_RETURN(Numbers pivots, Numbers::Create(team, rows));
  GARRAY_ASSIGN_OR_RETURN(Numbers levels, Numbers::Create(team, rows));
  GARRAY_ASSIGN_OR_RETURN(Numbers order, Numbers::Create(team, rows));
  GARRAY_ASSIGN_OR_RETURN(Numbers row_places, Numbers::Create(team, rows, {.fill = -1}));
  GARRAY_ASSIGN_OR_RETURN(Numbers column_places, Numbers::Create(team, rows, {.fill = -1}));

  const auto start = std::chrono::steady_clock::now();
  GARRAY_RETURN_IF_ERROR(Peel(nonzeros, pivots, levels));
  GARRAY_RETURN_IF_ERROR(garray::Generate(order, [](int64_t row) { return row; }));
  GARRAY_RETURN_IF_ERROR(garray::SortByKey(levels, order));
  GARRAY_RETURN_IF_ERROR(Invert(order, row_places));
  GARRAY_RETURN_IF_ERROR(
      column_places.CollectiveScatter(pivots.Local().span(), row_places.Local().span()));
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

  GARRAY_RETURN_IF_ERROR(Verify(nonzeros, row_places, column_places));
  if (team.rank() == 0) {
    std::cout << rows << " rows in " << levels.Get(rows - 1) + 1 << " levels, in " << time.count()
              << " s\nverified\n";
  }
  return team.Sync();
}

}  // namespace

int main(int argc, char** argv) {
  const auto body = [&](garray::Team& team) -> absl::Status {
    int64_t rows = 1'000'000;
    int64_t per_row = 10;
    garray::examples::CommandLine command_line(
        "Makes a shuffled matrix triangular, and verifies it.");
    command_line.AddOption("--rows", rows, "Rows and columns of the matrix", 1, 2'000'000'000);
    command_line.AddOption("--per-row", per_row, "The most nonzeros in a row", 1, 1000);
    GARRAY_ASSIGN_OR_RETURN(const bool proceed, command_line.Parse(argc, argv, team.rank()));
    return proceed ? Toposort(team, rows, per_row) : absl::OkStatus();
  };
  return garray::Run(argc, argv, body, garray::examples::PreferServed());
}

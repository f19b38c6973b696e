// Part of the record of release 0.1, commit a83b8e2. Never edit it to follow a change: see BUILD.
#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "garray/garray.h"
#include "tests/released/v0_1/require.h"

namespace released {
namespace {

using garray::Array;
using garray::Box;
using garray::Index;
using garray::Op;
using Grid = Array<int64_t, 2>;

static_assert(std::is_same_v<Array<int64_t>, Array<int64_t, 1>> &&
              std::is_same_v<Grid::value_type, int64_t> &&
              std::is_same_v<Grid::Options, garray::ArrayOptions<int64_t, 2>> &&
              std::is_same_v<Grid::Indices, std::span<const Index<2>>>);

void ShapesAndViews(const garray::Team& team) {
  const garray::ArrayOptions<int64_t> usual;
  REQUIRE(usual.name.empty() && !usual.fill && usual.ghosts == 0 && !usual.periodic[0]);
  const Grid::Options in_order = {"grid", 7, {1, 0}, {true, false}};
  REQUIRE(in_order.ghosts == Index<2>(1, 0) && in_order.periodic[0]);

  const int64_t rows = 2 * int64_t{team.size()};
  const auto by_rows = Ok(garray::Distribution<2>::BlockOnGrid({rows, 3}, {team.size(), 1}));
  Grid made = Ok(Grid::Create(team, by_rows, in_order));
  Grid grid = std::move(made);
  REQUIRE(grid.team().size() == team.size() && grid.name() == "grid");
  REQUIRE(grid.shape() == Index<2>(rows, 3) && grid.extent(1) == 3 && grid.size() == 3 * rows);
  REQUIRE(grid.bounds() == by_rows.bounds() && grid.distribution().grid() == by_rows.grid());
  REQUIRE(grid.Owner({rows - 1, 0}) == team.size() - 1);

  const garray::LocalView<int64_t, 2> block = grid.Local();
  REQUIRE(block.extent(0) == 2 && block.ghosts(0) == 1 && block.size() == 6 && !block.empty());
  REQUIRE(block.bounds() == Box<2>({0, 0}, {2, 3}));
  const int64_t row = block.GlobalIndex(0, 1);
  REQUIRE(row == (2 * team.rank()) + 1 && block.GlobalIndex({1, 2}) == Index<2>(row, 2));
  block(1, 2) = 8;
  block[{0, 0}] = 6;
  REQUIRE(block.data()[block.stride(0) + (2 * block.stride(1))] == 8 && grid.Get({row, 2}) == 8);
  const garray::LocalView<const int64_t, 2> read_only = std::as_const(grid).Local();
  REQUIRE(Holds(read_only.span(), {6, 7, 7, 7, 7, 8}) && read_only.end() - read_only.begin() == 6);
  Ok(grid.Free());
  grid = Ok(Grid::Create(team, {1, 1}));
  REQUIRE(Holds(All(grid), {0}));
  REQUIRE(absl::IsInvalidArgument(Grid::Create(team, {-1, 1}).status()));
}

void OneElement(const garray::Team& team) {
  auto array = Ok(Array<int64_t>::Create(team, team.size()));
  const int at = Next(team);
  array.Put(at, 1);
  REQUIRE(array.Get(at) == 1);
  array.Store(at, 2);
  array.Accumulate(at, 3);
  array.Accumulate(at, 4, Op::kProduct);
  REQUIRE(array.Load(at) == 20 && array.FetchAdd(at, 1) == 20);
  REQUIRE(array.CompareExchange(at, 0, 5) == 21 && array.CompareExchange(at, 21, 12) == 21);
  int64_t expected = 12;
  for (const auto& [op, after] : {std::pair(Op::kAnd, 4),
                                  {Op::kOr, 6},
                                  {Op::kXor, 0},
                                  {Op::kMax, 6},
                                  {Op::kSum, 12},
                                  {Op::kMin, 6},
                                  {Op::kProduct, 36},
                                  {Op::kReplace, 6}}) {
    REQUIRE(array.FetchOp(at, 6, op) == std::exchange(expected, after));
  }
  REQUIRE(array.Load(at) == expected);
  array.PutAsync(at, 30);
  array.Flush(array.Owner(at));
  array.AccumulateAsync(at, 3);
  array.FlushAll();
  array.AccumulateAsync(at, 2, Op::kProduct);
  team.FlushAll();
  REQUIRE(array.Get(at) == 66);
  Ok(team.Sync());
}

void Boxes(const garray::Team& team) {
  Grid grid =
      Ok(Grid::Create(team, {team.size(), 3},
                      {.name = "rows", .fill = 0, .ghosts = {}, .periodic = {false, true}}));
  const int row = Next(team);
  const Box<2> box({row, 0}, {row + 1, 3});
  const Numbers values = {1, 2, 3};
  Numbers results(3);
  Ok(grid.Put(box, values));
  Ok(grid.Accumulate(box, {values.data(), values.size()}));
  Ok(grid.Accumulate(box, values, Op::kProduct));
  Ok(grid.AccumulateScaled(box, values, 10));
  Ok(grid.FetchOp(box, values, results, Op::kSum));
  REQUIRE(Holds(results, {12, 28, 48}));
  Ok(grid.Load(box, results));
  REQUIRE(Holds(results, {13, 30, 51}));
  Numbers spread(6);
  const garray::Buffer<int64_t, 2> with_gaps(spread, {6, 2});
  REQUIRE(with_gaps.data() == spread.data() && with_gaps.size() == 6 &&
          with_gaps.strides()[1] == 2);
  Ok(grid.Get(box, with_gaps));
  REQUIRE(Holds(spread, {13, 0, 30, 0, 51, 0}));
  REQUIRE(absl::IsInvalidArgument(grid.Get(box, spread)));

  const Box<2> wrapped({row, -1}, {row + 1, 2});
  REQUIRE(absl::IsOutOfRange(grid.Get(wrapped, results)));
  Ok(grid.PutPeriodic(wrapped, values));
  Ok(grid.AccumulatePeriodic(wrapped, values));
  Ok(grid.AccumulatePeriodic(box, values, Op::kProduct));
  Ok(grid.GetPeriodic(wrapped, results));
  REQUIRE(Holds(results, {6, 4, 12}));
  Ok(team.Sync());
}

void AsyncBoxes(const garray::Team& team) {
  auto array = Ok(Array<int64_t>::Create(team, 2 * int64_t{team.size()}));
  const int owner = Next(team);
  const Box<1> box(2 * owner, (2 * owner) + 2);
  const Numbers values = {1, 2};
  garray::Request request;
  Ok(array.PutAsync(box, values));
  array.FlushAll();
  Ok(array.PutAsync(box, values, &request));
  request.Wait();
  array.FlushAll();
  Ok(array.AccumulateAsync(box, {values.data(), values.size()}));
  Ok(array.AccumulateAsync(box, values, Op::kSum, &request));
  Ok(array.AccumulateScaledAsync(box, values, 10));
  Ok(array.AccumulateScaledAsync(box, values, 100, &request));
  garray::Request moved = std::move(request);
  request = std::move(moved);
  while (!request.Test()) team.Progress();
  array.FlushAll();

  Numbers first(2);
  Numbers second(2);
  Numbers spread(3);
  Ok(array.GetAsync(box, first));
  array.FlushLocal(owner);
  REQUIRE(Holds(first, {113, 226}));
  Ok(array.GetAsync(box, garray::AsyncBuffer<int64_t, 1>(garray::Buffer<int64_t, 1>(second))));
  array.FlushLocalAll();
  REQUIRE(second == first);
  Ok(array.GetAsync(box, {spread, 2}, &request));
  request.Wait();
  REQUIRE(Holds(spread, {113, 0, 226}));
  Ok(team.Sync());
}

void Lists(const garray::Team& team) {
  auto array = Ok(Array<int64_t>::Create(team, 2 * int64_t{team.size()}));
  const int64_t first = 2 * int64_t{Next(team)};
  const Numbers indices = {first + 1, first};
  const Numbers values = {2, 3};
  Numbers results(2);
  Ok(array.Scatter(indices, values));
  Ok(array.ScatterAccumulate(indices, values));
  Ok(array.ScatterAccumulate(indices, values, Op::kProduct));
  Ok(array.ScatterAccumulate(indices, 1));
  Ok(array.ScatterAccumulate(indices, 2, Op::kProduct));
  Ok(array.FetchOp(indices, values, results, Op::kSum));
  REQUIRE(Holds(results, {18, 38}));
  Ok(array.Gather(indices, results));
  REQUIRE(Holds(results, {20, 41}));

  Ok(array.CollectiveScatter(indices, values));
  Ok(array.CollectiveScatterAccumulate(indices, values));
  Ok(array.CollectiveScatterAccumulate(indices, values, Op::kProduct));
  Ok(array.CollectiveScatterAccumulate(indices, 1));
  Ok(array.CollectiveScatterAccumulate(indices, 2, Op::kProduct));
  Ok(array.CollectiveScatterAccumulate(indices, values, std::minus<>()));
  Ok(array.CollectiveGather(indices, results));
  REQUIRE(Holds(results, {16, 35}));

  const auto plan = Ok(garray::IndexPlan<>::Create(array, indices));
  Ok(plan.CollectiveScatter(array, values));
  Ok(plan.CollectiveScatterAccumulate(array, values));
  Ok(plan.CollectiveScatterAccumulate(array, values, Op::kProduct));
  Ok(plan.CollectiveScatterAccumulate(array, values, std::plus<>()));
  Ok(plan.CollectiveGather(array, results));
  REQUIRE(plan.size() == 2 && Holds(results, {10, 21}));

  auto made = Ok(garray::UpdateBuffer<int64_t>::Create(array));
  auto updates = std::move(made);
  updates.Push(first, 4);
  updates.Flush();
  REQUIRE(array.Load(first) == 25);
  updates = Ok(garray::UpdateBuffer<int64_t, 1>::Create(array, Op::kMin));
  updates.Push(first, 4);
  updates.Flush();
  REQUIRE(array.Load(first) == 4);
  Ok(team.Sync());
}

}  // namespace

void UseArrays(const garray::Team& team) {
  ShapesAndViews(team);
  OneElement(team);
  Boxes(team);
  AsyncBoxes(team);
  Lists(team);
}

}  // namespace released

// Each row of docs/global-arrays.md, followed literally. Other tests have WithoutSyncs, Abort,
// ScaLAPACK, the traffic report and checkpoints.
#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "garray/garray.h"
#include "garray/linear/multiply.h"
#include "garray/mpi_interop.h"
#include "tests/operands.h"

namespace garray::test {
namespace {

class FromGlobalArrays : public TeamTest {
 protected:
  using Table = Array<double, 2>;
  using Values = std::vector<double>;

  // Collective. 4 x 5, with 10 i + j at (i, j).
  Table Numbered(const Table::Options& options = {}) {
    Table table = Table::Create(team(), {4, 5}, options).value();
    EXPECT_TRUE(Generate(table, [](const Index<2>& at) {
                  return static_cast<double>((10 * at[0]) + at[1]);
                }).ok());
    return table;
  }
};
ON_ALL_NODE_LAYOUTS(FromGlobalArrays);

TEST_P(FromGlobalArrays, GroupsAndTheirCollectives) {
  ASSERT_OK_AND_ASSIGN(const Team world, TeamFromCommunicator(MPI_COMM_WORLD));
  const std::vector<int> list = ranks() > 2 ? std::vector{2, 0} : std::vector{last()};
  const auto position = static_cast<int>(std::ranges::find(list, world.rank()) - list.begin());
  ASSERT_OK_AND_ASSIGN(const std::optional<Team> group,
                       world.SplitIf(position < std::ssize(list), 0, position));
  EXPECT_EQ(group.has_value(), position < std::ssize(list));
  if (group) {
    EXPECT_EQ(group->AllGather(world.rank()).value(), list);
    ASSERT_OK_AND_ASSIGN(const auto own, Array<int>::Create(*group, 5, {.fill = 2}));
    EXPECT_EQ(Sum(own).value(), 10);
  }
  EXPECT_FALSE(world.SplitIf(false).value());
  EXPECT_ERROR(world.Split(-1), kInvalidArgument, "use SplitIf");
  int value = world.rank();
  ASSERT_OK(world.Broadcast(value, last()));
  EXPECT_EQ(world.AllReduce(value, Op::kSum).value(), last() * world.size());
  ASSERT_OK(world.Close());
}

TEST_P(FromGlobalArrays, CreationAndQueries) {
  const Table ghosted = Numbered({.ghosts = {1, 2}, .periodic = {true, true}});
  ASSERT_OK_AND_ASSIGN(auto twin, Table::CreateLike(ghosted));
  EXPECT_EQ(twin.Local().ghosts(1), 2);
  Values wrapped(1, 7);
  ASSERT_OK(twin.GetPeriodic({{-1, -1}, {0, 0}}, wrapped));
  EXPECT_EQ(wrapped[0], 0);
  ASSERT_OK(twin.Free());

  ASSERT_OK_AND_ASSIGN(auto few, Table::Create(team(), Distribution<2>::Block({4, 5}, 1).value()));
  EXPECT_EQ(few.Local().size(), rank() == 0 ? 20 : 0);
  EXPECT_EQ(few.distribution().Owned(rank()).size(), rank() == 0 ? 1U : 0U);
  const int parts = std::min(ranks(), 2);
  const auto cut = Distribution<2>::Irregular(
      {parts == 1 ? std::vector<int64_t>{0, 4} : std::vector<int64_t>{0, 1, 4}, {0, 5}});
  const auto dealt = Distribution<2>::BlockCyclicOnGrid({4, 5}, {1, 2}, {parts, 1});
  for (const auto& distribution : {cut.value(), dealt.value()}) {
    ASSERT_OK_AND_ASSIGN(auto table, Table::Create(team(), distribution));
    EXPECT_EQ(table.Owner({1, 4}), parts - 1);
    EXPECT_EQ(table.distribution().Pieces({{0, 0}, {2, 1}}).value().size(),
              static_cast<size_t>(parts));
    std::ranges::fill(table.Local(), rank() + 1);
    ASSERT_OK(team().Sync());
    EXPECT_EQ(table.Get({1, 4}), parts);
  }
}

TEST_P(FromGlobalArrays, Transfers) {
  Table table = Numbered({.periodic = {true, true}});
  Values buffer(6);
  ASSERT_OK(table.Get({{1, 1}, {3, 3}}, {buffer, {3, 1}}));  // An ld of 3.
  EXPECT_EQ(buffer, (Values{11, 12, 0, 21, 22, 0}));
  ASSERT_OK(team().Sync());
  const Values two = {1, 2};
  if (rank() == last()) {
    ASSERT_OK(table.Put({{0, 0}, {1, 3}, {1, 2}}, two));
    ASSERT_OK(table.PutPeriodic({{3, 4}, {4, 6}}, two));
    ASSERT_OK(table.Scatter(std::vector<Index<2>>{{1, 0}, {2, 0}}, two));
    Request request;
    ASSERT_OK(table.PutAsync({{1, 3}, {2, 5}}, two, &request));
    request.Wait();
    team().FlushAll();
    Values found(2);
    ASSERT_OK(table.GetAsync({{1, 3}, {2, 5}}, found, &request));
    request.Wait();
    EXPECT_EQ(found, two);
  }
  ASSERT_OK(team().Sync());
  ASSERT_OK(table.AccumulateScaled({{2, 1}, {3, 3}}, two, 100));
  ASSERT_OK(table.AccumulateScaledAsync({{2, 3}, {3, 5}}, two, 100));
  ASSERT_OK(table.ScatterAccumulate(std::vector<Index<2>>{{3, 1}}, 100.0));
  ASSERT_OK(team().Sync());
  const double all = 100.0 * ranks();
  EXPECT_EQ(Snapshot(table), (Values{1,
                                     1,
                                     2,
                                     3,
                                     4,
                                     1,
                                     11,
                                     12,
                                     1,
                                     2,
                                     2,
                                     21 + all,
                                     22 + (2 * all),
                                     23 + all,
                                     24 + (2 * all),
                                     2,
                                     31 + all,
                                     32,
                                     33,
                                     1}));
  Values gathered(1);
  ASSERT_OK(table.Gather(std::vector<Index<2>>{{3, 2}}, gathered));
  EXPECT_EQ(gathered[0], 32);
  EXPECT_ERROR(Numbered().PutPeriodic({{3, 4}, {4, 6}}, two), kOutOfRange, "periodic");
}

TEST_P(FromGlobalArrays, CountersLocksAndGhosts) {
  ASSERT_OK_AND_ASSIGN(auto counts, Array<int64_t>::Create(team(), 2));
  ASSERT_OK_AND_ASSIGN(auto locks, LockArray::Create(team(), 1));
  EXPECT_EQ(team().AllReduce(counts.FetchAdd(0, 1), Op::kMax).value(), last());
  {
    const auto guard = locks.Guard(0);
    counts.Put(1, counts.Get(1) + 1);
  }
  EXPECT_EQ(Snapshot(counts), std::vector<int64_t>(2, ranks()));

  Table table = Numbered({.ghosts = {1, 1}, .periodic = {true, true}});
  ASSERT_OK_AND_ASSIGN(auto halo, Halo::Create(table));
  ASSERT_OK(team().Sync());
  ASSERT_OK(halo.Update());
  if (rank() == 0) EXPECT_EQ(table.Local()(-1, -1), 34);
}

TEST_P(FromGlobalArrays, Algorithms) {
  const Table a = Numbered();
  ASSERT_OK_AND_ASSIGN(auto b, Table::CreateLike(a));
  ASSERT_OK_AND_ASSIGN(auto c, Table::CreateLike(a));
  ASSERT_OK(Fill(b, 1));
  ASSERT_OK(Scale(b, 2));
  ASSERT_OK(Transform(a, b, c, [](double x, double y) { return (2 * x) + (3 * y); }));
  EXPECT_EQ(Dot(b, c).value(), 2 * ((2 * 340) + 120));
  EXPECT_EQ(Max(c).value().index, (Index<2>{3, 4}));
  ASSERT_OK(Copy(a.Slice({{0, 0}, {2, 2}}), c.Slice({{3, 0}, {4, 4}})));
  EXPECT_EQ(c.Get({3, 2}), 10);

  ASSERT_OK_AND_ASSIGN(auto turned, Table::Create(team(), {5, 4}));
  ASSERT_OK_AND_ASSIGN(auto square, Table::Create(team(), {4, 4}, {.fill = 1.0}));
  ASSERT_OK(Transpose(b, turned));
  ASSERT_OK(Multiply(a, turned, square, {.alpha = 2, .beta = 3}));
  EXPECT_EQ(square.Get({1, 0}), (2 * 2 * 60) + 3);

  ASSERT_OK_AND_ASSIGN(auto line, Array<double>::Create(team(), 6));
  ASSERT_OK_AND_ASSIGN(auto mask, Array<int>::CreateLike(line));
  ASSERT_OK(Generate(line, [](int64_t i) { return static_cast<double>(1 + (2 * i)); }));
  ASSERT_OK(Generate(mask, [](int64_t i) { return i % 4 == 0 ? 1 : 0; }));
  ASSERT_OK(SegmentedInclusiveScan(line, mask, line));
  EXPECT_EQ(Snapshot(line), (Values{1, 4, 9, 16, 9, 20}));
  ASSERT_OK(SegmentedInclusiveScan(line, mask, line,
                                   [](double first, double /*later*/) { return first; }));
  EXPECT_EQ(Snapshot(line), (Values{1, 1, 1, 1, 9, 9}));
  EXPECT_EQ(Pack(line, mask, c).value(), 2);
  EXPECT_EQ(Unpack(a.Slice({{1, 0}, {2, 2}}), mask, line).value(), 2);
  EXPECT_EQ(Snapshot(line), (Values{10, 1, 1, 1, 11, 9}));
  EXPECT_EQ(c.Get({0, 1}), 9);
}

}  // namespace
}  // namespace garray::test

// Which targets each form of completion really flushes, seen through MPI's profiling interface.
#include <malloc.h>
#include <mpi.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_join.h"
#include "garray/array/array.h"
#include "garray/array/update_buffer.h"
#include "garray/base/status_macros.h"
#include "garray/sync/wait.h"
#include "tests/limits.h"
#include "tests/model.h"
#include "tests/mpi_test.h"

namespace {

std::vector<std::string> calls;

// The calls since the last time, sorted.
std::string TakeCalls() {
  std::ranges::sort(calls);
  return absl::StrJoin(std::exchange(calls, {}), " ");
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
int MPI_Win_flush(int rank, MPI_Win win) {
  calls.push_back("flush" + std::to_string(rank));
  return PMPI_Win_flush(rank, win);
}
int MPI_Win_flush_local(int rank, MPI_Win win) {
  calls.push_back("local" + std::to_string(rank));
  return PMPI_Win_flush_local(rank, win);
}
int MPI_Win_flush_all(MPI_Win win) {
  calls.emplace_back("all");
  return PMPI_Win_flush_all(win);
}
int MPI_Win_flush_local_all(MPI_Win win) {
  calls.emplace_back("local-all");
  return PMPI_Win_flush_local_all(win);
}
int MPI_Win_sync(MPI_Win win) {
  calls.emplace_back("sync");
  return PMPI_Win_sync(win);
}
// NOLINTEND(readability-identifier-naming)

namespace garray::test {
namespace {

class Completion : public TeamTest {
 protected:
  // One element a rank.
  Array<int> NewArray() const {
    Array<int> array = Array<int>::Create(team(), ranks(), {.fill = 7}).value();
    TakeCalls();
    return array;
  }
  // One column a rank, which holds that rank's number.
  static constexpr int kColumnLength = 3;
  absl::StatusOr<Array<int, 2>> NewColumns() const {
    const auto columns =
        Distribution<2>::BlockOnGrid({kColumnLength, ranks()}, {1, ranks()}).value();
    GARRAY_ASSIGN_OR_RETURN(auto array, Array<int, 2>::Create(team(), columns));
    for (int row = 0; row < kColumnLength; ++row) array.Local()(row, 0) = rank();
    GARRAY_RETURN_IF_ERROR(team().Sync());
    return array;
  }
  // `text` where atomics go through MPI.
  std::string OffNode(const std::string& text) const { return one_node() ? "" : text; }
  bool Shares(int other) const { return std::ranges::count(team().node_ranks(), other) > 0; }
  static std::string Flush(int target) { return "flush" + std::to_string(target); }
};
ON_ALL_NODE_LAYOUTS(Completion);

class MpiCalls : public Completion {
 protected:
  void SetUp() override {
    Completion::SetUp();
    if (team().options().check) GTEST_SKIP() << "checked mode makes calls of its own";
    if (served()) GTEST_SKIP() << "tests/served counts its messages";
  }
};
ON_ALL_NODE_LAYOUTS(MpiCalls);

TEST_P(MpiCalls, BlockingCallsFlushWhatTheyTouch) {
  Array<int> array = NewArray();
  array.Put(next(), 1);
  EXPECT_EQ(TakeCalls(), Shares(next()) ? "" : Flush(next()));
  ASSERT_OK(array.Put({next(), next() + 1}, std::array{1}));
  EXPECT_EQ(TakeCalls(), Shares(next()) ? "" : Flush(next()));
  ASSERT_OK(team().Sync());
  TakeCalls();
  array.FetchAdd(rank(), 1);
  EXPECT_EQ(TakeCalls(), OffNode(Flush(rank())));
  ASSERT_OK(array.Accumulate(array.bounds(), std::vector(ranks(), 1)));
  EXPECT_EQ(TakeCalls(), OffNode(ranks() > 2 ? "all" : "flush0 flush1"));
  array.FlushAll();
  EXPECT_EQ(TakeCalls(), "");
}

TEST_P(MpiCalls, FlushesFollowTheDirtyTargets) {
  Array<int> array = NewArray();
  const auto dirty_both_ends = [&] {
    array.AccumulateAsync(0, 1);
    array.AccumulateAsync(last(), 1);
    EXPECT_EQ(TakeCalls(), "");
  };
  dirty_both_ends();
  array.Flush(last());
  EXPECT_EQ(TakeCalls(), OffNode(Flush(last())));
  array.Flush(last());
  EXPECT_EQ(TakeCalls(), "");
  array.FlushLocal(last());
  EXPECT_EQ(TakeCalls(), "");
  array.FlushLocal(0);
  array.FlushLocalAll();
  EXPECT_EQ(TakeCalls(), OffNode("local0 local0"));
  array.FlushAll();
  EXPECT_EQ(TakeCalls(), OffNode("flush0"));

  dirty_both_ends();
  array.FlushLocalAll();
#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5  // Its pt2pt cannot flush one of two locally.
  EXPECT_EQ(TakeCalls(), OffNode("local-all"));
#else
  EXPECT_EQ(TakeCalls(), OffNode("local0 local" + std::to_string(last())));
#endif
  array.FlushAll();
  EXPECT_EQ(TakeCalls(), OffNode("flush0 " + Flush(last())));

  for (int target = 0; target < ranks(); ++target) array.AccumulateAsync(target, 1);
  array.FlushAll();
  EXPECT_EQ(TakeCalls(), OffNode(ranks() > 2 ? "all" : "flush0 flush1"));
}

TEST_P(MpiCalls, TeamFlushAndSyncSkipCleanArrays) {
  const Array<int> clean = NewArray();
  Array<int> dirty = NewArray();
  dirty.AccumulateAsync(0, 1);
  team().FlushAll();
  EXPECT_EQ(TakeCalls(), OffNode("flush0"));
  team().FlushAll();
  EXPECT_EQ(TakeCalls(), "");
  dirty.AccumulateAsync(0, 1);
  ASSERT_OK(team().Sync());
  EXPECT_EQ(TakeCalls(), OffNode("flush0"));
  EXPECT_EQ(dirty.Get(0), 7 + (2 * ranks()));
}

TEST_P(MpiCalls, TeamFlushReachesSubTeamsButNotTheParent) {
  ASSERT_OK_AND_ASSIGN(const Team child, team().Split(0));
  ASSERT_OK_AND_ASSIGN(auto inner, Array<int>::Create(child, ranks()));
  Array<int> outer = NewArray();
  outer.AccumulateAsync(0, 1);
  child.FlushAll();
  EXPECT_EQ(TakeCalls(), "");
  inner.AccumulateAsync(0, 1);
  team().FlushAll();
  EXPECT_EQ(TakeCalls(), OffNode("flush0 flush0"));
}

TEST_P(Completion, SyncCompletesThePutsOfSubTeams) {
  ASSERT_OK_AND_ASSIGN(const Team child, team().Split(0));
  ASSERT_OK_AND_ASSIGN(const Team grandchild, child.Split(0));
  ASSERT_OK_AND_ASSIGN(auto array, Array<int>::Create(grandchild, ranks()));
  array.PutAsync(next(), 7);
  ASSERT_OK(team().Sync());
  EXPECT_EQ(array.Get(rank()), 7);
}

TEST_P(Completion, DestroyingOrReplacingAnArrayCompletesItThoughAHelperLives) {
  for (const bool replaced : {false, true}) {
    Array<int> other = NewArray();
    std::optional array = NewArray();
    ASSERT_OK_AND_ASSIGN(const auto helper, UpdateBuffer<int>::Create(*array));
    std::vector<int> got(ranks());
    ASSERT_OK(array->GetAsync(array->bounds(), got));
    replaced ? static_cast<void>(*array = std::move(other)) : array.reset();
    EXPECT_EQ(got, std::vector(ranks(), 7));
    ASSERT_OK(team().Sync());
  }
}

// The buffer is overwritten as soon as the request allows it. The gaps are in the buffer when the
// columns are divided, and in the target when the rows are.
TEST_P(Completion, RequestForABoxWithGapsFreesTheWholeBuffer) {
  for (const Index<2> shape : {Index<2>{8, 100 * ranks()}, Index<2>{800 * ranks(), 101}}) {
    ASSERT_OK_AND_ASSIGN(auto array, Array<double, 2>::Create(team(), shape));
    const Box<2> box({0, 0}, {shape[0], shape[1] - 1});
    std::vector<double> values(rank() == 0 ? box.size() : 0);
    std::iota(values.begin(), values.end(), 1);
    const std::vector<double> expected = values;
    if (Request request; rank() == 0) {
      ASSERT_OK(array.PutAsync(box, values, &request));
      request.Wait();
      std::ranges::fill(values, -1);
      array.FlushAll();
      ASSERT_OK(array.GetAsync(box, values, &request));
      request.Wait();
    }
    EXPECT_TRUE(values == expected);
    ASSERT_OK(team().Sync());
  }
}

// Each rank owns a column, so its share of the results has gaps.
TEST_P(Completion, GetsIntoGapsArriveByEveryForm) {
  ASSERT_OK_AND_ASSIGN(auto array, NewColumns());
  const std::vector<std::function<void(Request&)>> forms = {
      [](Request& request) { request.Wait(); },
      [&](Request& /*request*/) { array.Flush(next()); },
      [&](Request& /*request*/) { array.FlushAll(); },
      [&](Request& /*request*/) { array.FlushLocal(next()); },
      [&](Request& /*request*/) { array.FlushLocalAll(); },
      [&](Request& /*request*/) { team().FlushAll(); }};
  for (const auto& complete : forms) {
    std::vector<int> got(array.size());
    Request request;
    ASSERT_OK(array.GetAsync(array.bounds(), got, &complete == forms.data() ? &request : nullptr));
    complete(request);
    for (int row = 0; row < kColumnLength; ++row) EXPECT_EQ(got[(row * ranks()) + next()], next());
    array.FlushAll();
    for (size_t i = 0; i < got.size(); ++i) EXPECT_EQ(got[i], i % ranks());
  }
}

TEST_P(Completion, GetsIntoGapsKeepNoMemory) {
  if (kSanitized || team().options().check) GTEST_SKIP() << "it keeps memory of its own";
  ASSERT_OK_AND_ASSIGN(const auto array, NewColumns());
  constexpr int kGets = 500;
  std::vector<int> got(array.size() * kGets);
  const auto get_all = [&] {
    for (int i = 0; rank() == 0 && i < kGets; ++i)
      ASSERT_OK(array.GetAsync(array.bounds(), {&got[i * array.size()], array.size()}));
    ASSERT_OK(team().Sync());
  };
  get_all();  // MPI fills its pools.
  const auto allocated = [] { return static_cast<int64_t>(mallinfo2().uordblks); };
  // A pool may still grow now and then, but a leak shows in every round.
  int64_t least_growth = INT64_MAX;
  for (int round = 0; round < 3; ++round) {
    const int64_t before = allocated();
    get_all();
    least_growth = std::min(least_growth, allocated() - before);
  }
  EXPECT_LT(least_growth, 100 * kGets * ranks());  // MPICH may lose 64 bytes with each datatype.
}

TEST_P(Completion, GetsArriveByLocalFlushOrRequest) {
  const Array<int> a = NewArray();
  const Array<int> b = NewArray();
  std::vector<int> got(ranks());
  std::vector<int> more(ranks());
  ASSERT_OK(a.GetAsync(a.bounds(), got));
  a.FlushLocal(next());
  EXPECT_EQ(got[next()], 7);
  a.FlushLocalAll();
  EXPECT_EQ(got, std::vector(ranks(), 7));
  TakeCalls();

  std::ranges::fill(got, 0);
  {
    Request request;
    ASSERT_OK(a.GetAsync(a.bounds(), got, &request));
    ASSERT_OK(b.GetAsync(b.bounds(), more, &request));
    const Request moved = std::move(request);
  }
  if (!team().options().check) EXPECT_EQ(TakeCalls(), "");
  EXPECT_EQ(got, std::vector(ranks(), 7));
  EXPECT_EQ(more, got);
}

TEST_P(Completion, LongTransfersToOtherTargetsHoldUpNoForm) {
  constexpr int64_t kBlock = 20000;
  ASSERT_OK_AND_ASSIGN(auto array, Array<int>::Create(team(), kBlock * ranks()));
  const std::vector<int> ones(array.size(), 1);
  ASSERT_OK(array.AccumulateAsync(array.bounds(), ones));
  array.FlushLocal(rank());
  ASSERT_OK(array.AccumulateAsync(array.bounds(), ones));
  array.Flush(next());
  Request request;
  ASSERT_OK(array.AccumulateAsync(array.bounds(), ones, Op::kSum, &request));
  request.Wait();
  EXPECT_EQ(Snapshot(array), std::vector(array.size(), 3 * ranks()));
  ASSERT_OK(
      array.PutAsync({next() * kBlock, (next() + 1) * kBlock}, {ones.data(), kBlock}, &request));
  request.Wait();
  EXPECT_EQ(Snapshot(array), ones);
}

TEST_P(Completion, FailedTransferGivesBackBorrowedBuffers) {
  Array<int> array = NewArray();
  std::vector<int> one(1);
  std::vector<int> all(ranks());
  const std::vector<int64_t> outside = {ranks()};
  const std::vector<std::function<absl::Status()>> failures = {
      [&] { return array.GetAsync({1, all.size() + 1}, all); },
      [&] { return array.Gather(outside, one); },
      [&] { return PutWithSignal(array, {0, 1}, one, array, ranks(), 1); }};
  for (const auto& fail : failures) {
    std::vector<int> got(ranks());
    ASSERT_OK(array.GetAsync(array.bounds(), got));
    EXPECT_ERROR(fail(), kOutOfRange, "outside");
    EXPECT_EQ(got, std::vector(ranks(), 7));
  }
}

template <class Values>
concept Lendable = requires(Array<int> array, Values values) {
  array.PutAsync(Box<1>(), std::forward<Values>(values));
};
static_assert(Lendable<std::vector<int>&> && Lendable<std::span<int>> &&
              !Lendable<std::vector<int>>);

TEST_P(Completion, RequestOutlivesItsArray) {
  Request request;
  std::vector<int> got(ranks());
  Array<int> array = NewArray();
  ASSERT_OK(array.GetAsync(array.bounds(), got, &request));
  ASSERT_OK(array.Free());
  EXPECT_TRUE(request.Test());
  EXPECT_EQ(got, std::vector(ranks(), 7));
}

TEST_P(Completion, OneNodeNeedsNothingOfTheTarget) {
  if (!one_node()) GTEST_SKIP();
  Array<int> array = NewArray();
  if (rank() == 0) {
    for (int other = 1; other < ranks(); ++other) EXPECT_EQ(array.FetchAdd(other, 1), 7);
  } else {
    const std::atomic_ref own(array.Local()(0));
    while (own.load() == 7) {
    }
  }
}

}  // namespace
}  // namespace garray::test

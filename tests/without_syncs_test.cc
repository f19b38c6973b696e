// Algorithms with fewer collectives.
#include <cmath>
#include <complex>
#include <cstdint>
#include <functional>
#include <limits>
#include <new>
#include <stdexcept>
#include <utility>
#include <vector>

#include "garray/garray.h"
#include "garray/mpi_interop.h"
#include "garray/team/internal/team_state.h"
#include "tests/operands.h"

namespace garray::test {
namespace {

class FewerCollectives : public TeamTest {
 protected:
  // How many collectives `body` takes.
  template <class Body>
  int64_t Count(Body body) {
    const int64_t before = internal::StateOf(team()).agreements();
    EXPECT_TRUE(HasStatus(StatusOf(body()), Code::kOk));
    return internal::StateOf(team()).agreements() - before;
  }
};
ON_ALL_NODE_LAYOUTS(FewerCollectives);

TEST_P(FewerCollectives, LeavesOutOnlyTheSyncsThatItCan) {
  ASSERT_OK_AND_ASSIGN(auto x, Array<double>::Create(team(), 23, {.ghosts = 1}));
  ASSERT_OK_AND_ASSIGN(auto y, Array<double>::Create(team(), 23));
  ASSERT_OK_AND_ASSIGN(auto outside, Array<double>::CreateLike(y));
  if (rank() == 0) y.PutAsync(22, 100);
  ASSERT_OK(WithoutSyncs(team(), {x, y}, [&] {
    EXPECT_EQ(Count([&] { return Generate(x, [](int64_t i) { return static_cast<double>(i); }); }),
              0);
    EXPECT_EQ(Count([&] { return Axpy(2, x, y); }), 0);
    EXPECT_EQ(Count([&] { return Scale(y.Slice({0, 22}), 0.5); }), 0);
    EXPECT_EQ(Count([&] { return Copy(y, x); }), 0);
    EXPECT_EQ(Count([&] { return Dot(x, y); }), 1);
    EXPECT_EQ(Count([&] { return Max(x); }), 1);
    EXPECT_EQ(Sum(x).value(), 231 + 144);
    // These need other ranks' elements, or an array about which nothing is promised.
    EXPECT_EQ(Count([&] { return Axpy(1, x.Slice({0, 22}), y.Slice({1, 23})); }), 2);
    EXPECT_EQ(Count([&] { return Copy(y, outside); }), 2);
    EXPECT_EQ(Count([&] { return WithoutSyncs(team(), {x}, [] { return absl::OkStatus(); }); }), 2);
    EXPECT_EQ(Count([&] { return Fill(x, 5); }), 0);
    return absl::OkStatus();
  }));
  EXPECT_EQ(x.Get(0) + x.Get(22), 10);
  EXPECT_EQ(outside.Get(22), 144 + 21);
  EXPECT_EQ(Count([&] { return Fill(x, 0); }), 2);
}

TEST_P(FewerCollectives, ReportsMistakesOnEveryRank) {
  ASSERT_OK_AND_ASSIGN(auto x, Array<int>::Create(team(), 9));
  const auto within = [&](auto body) { return WithoutSyncs(team(), {x}, body); };
  EXPECT_ERROR(within([&] { return Fill(x.Slice({0, 10}), 1); }), kOutOfRange, "outside");
  EXPECT_ERROR(
      within([&] { return rank() == last() ? absl::DataLossError("mine") : absl::OkStatus(); }),
      kDataLoss, "mine");
  EXPECT_ERROR(within([]() -> absl::Status { throw std::runtime_error("thrown"); }), kInternal,
               "thrown");
  EXPECT_EQ(Count([&] { return Fill(x, 0); }), 2);
  ASSERT_OK_AND_ASSIGN(const Team other, team().Split(0));
  EXPECT_ERROR(WithoutSyncs(other, {x}, [] { return absl::OkStatus(); }), kInvalidArgument,
               "another team");
  if (ranks() == 1) return;
  EXPECT_ERROR(within([&] { return Fill(x, rank()); }), kInvalidArgument, "in WithoutSyncs");
  EXPECT_ERROR(within([&] { return Sum(x.Slice({0, rank()})).status(); }), kInvalidArgument,
               "different arguments");
  ASSERT_OK(team().Sync());
  // A call that only some ranks have refused is a mismatch, which ends their team.
  ASSERT_OK_AND_ASSIGN(auto y, Array<int>::Create(other, 9));
  const auto mistaken = [&] {
    GARRAY_RETURN_IF_ERROR(Fill(y.Slice({0, rank() == 0 ? 10 : 9}), 1));
    return Sum(y).status();
  };
  EXPECT_ERROR(WithoutSyncs(other, {y}, mistaken), kFailedPrecondition, "is outside");
}

TEST_P(FewerCollectives, AFailureOfOneRankWaitsForTheNextCollective) {
  ASSERT_OK_AND_ASSIGN(auto x, Array<int>::Create(team(), ranks()));
  ASSERT_OK(WithoutSyncs(team(), {x}, [&] {
    EXPECT_TRUE(
        Transform(x, [&](int) { return rank() == last() ? throw std::bad_alloc() : 1; }).ok());
    EXPECT_ERROR(Sum(x), kResourceExhausted, "memory");
    EXPECT_EQ(Sum(x).value(), last());
    return absl::OkStatus();
  }));
}

TEST_P(FewerCollectives, CheckedModeVerifiesThePromise) {
  ASSERT_OK_AND_ASSIGN(
      const Team checked,
      TeamFromCommunicator(MPI_COMM_WORLD, {.ranks_per_node = ranks_per_node(), .check = true}));
  ASSERT_OK_AND_ASSIGN(auto x, Array<int>::Create(checked, 9, {.name = "x"}));
  ASSERT_OK_AND_ASSIGN(auto free, Array<int>::CreateLike(x));
  std::vector<int> values(2);
  const std::vector<int64_t> indices = {1, 8};
  const auto on_last_rank = [&](const std::function<void()>& call) {
    return WithoutSyncs(checked, {x}, [&] {
      if (rank() == last()) call();
      return Fill(x, 1);
    });
  };
  ASSERT_OK(on_last_rank([&] { free.Put(0, x.Local().empty() ? 0 : x.Local()[0]); }));
  EXPECT_ERROR(on_last_rank([&] { x.Get(0); }), kAborted, "get at " __FILE__);
  EXPECT_ERROR(on_last_rank([&] { x.AccumulateAsync(0, 1); }), kAborted, "inside WithoutSyncs");
  EXPECT_ERROR(on_last_rank([&] { x.Put({0, 2}, values).IgnoreError(); }), kAborted, "array \"x\"");
  EXPECT_ERROR(on_last_rank([&] { x.Gather(indices, values).IgnoreError(); }), kAborted,
               "inside WithoutSyncs");
  x.Get(0);
  ASSERT_OK(checked.Close());
}

TEST_P(FewerCollectives, ReductionsShareOne) {
  using Number = std::complex<double>;
  ASSERT_OK_AND_ASSIGN(auto x, Array<double>::Create(team(), 16, {.fill = -2.0}));
  ASSERT_OK_AND_ASSIGN(const auto z, Array<Number>::Create(team(), 3, {.fill = Number(1, 2)}));
  ASSERT_OK_AND_ASSIGN(const auto bytes, Array<int8_t, 2>::Create(team(), {3, 5}, {.fill = 100}));
  std::vector<double> reals(4);
  std::vector<Number> numbers(2);
  int8_t wrapped = 0;
  int64_t highest = rank();
  ReductionBatch batch(team());
  batch.Dot(x, x, reals.data());
  batch.Norm1(x, &reals[1]);
  batch.Norm2(x, &reals[2]);
  batch.NormInf(x, &reals[3]);
  batch.Dot(z, z, numbers.data());
  batch.ConjugatedDot(z, z, &numbers[1]);
  batch.Sum(bytes, &wrapped);
  batch.AllReduce(&highest, Op::kMax);
  EXPECT_EQ(Count([&] { return batch.Run(); }), 2);
  EXPECT_EQ(reals, (std::vector<double>{64, 32, 8, 2}));
  EXPECT_EQ(numbers, (std::vector<Number>{{-9, 12}, 15}));
  EXPECT_EQ(wrapped, static_cast<int8_t>(1500));
  EXPECT_EQ(highest, last());
  ASSERT_OK(WithoutSyncs(team(), {x, z, bytes}, [&] {
    GARRAY_RETURN_IF_ERROR(Scale(x, 2));
    EXPECT_EQ(Count([&] { return batch.Run(); }), 1);
    return absl::OkStatus();
  }));
  EXPECT_EQ(reals[2], 16);

  ASSERT_OK(Fill(x, 1e300));
  ASSERT_OK(batch.Run());
  EXPECT_EQ(reals[2], 4e300);
  ASSERT_OK(Fill(x.Slice({15, 16}), -std::numeric_limits<double>::quiet_NaN()));
  ASSERT_OK(batch.Run());
  EXPECT_TRUE(std::isnan(reals[3]));
}

TEST_P(FewerCollectives, ABatchOfAnyLengthIsCheckedWhole) {
  ASSERT_OK_AND_ASSIGN(const auto x, Array<int>::Create(team(), 50, {.fill = 1}));
  std::vector<int> sums(40);
  ReductionBatch batch(team());
  ASSERT_OK(batch.Run());
  for (int i = 0; i < 40; ++i) batch.Dot(x.Slice({0, i}), x.Slice({10, 10 + i}), &sums[i]);
  ASSERT_OK(batch.Run());
  for (int i = 0; i < 40; ++i) EXPECT_EQ(std::exchange(sums[i], -1), i);
  ReductionBatch wrong = batch;
  wrong.Sum(x.Slice({0, rank() == last() ? 51 : 50}), sums.data());
  EXPECT_ERROR(wrong.Run(), kOutOfRange, "outside");
  double own = 1;
  wrong = batch;
  wrong.AllReduce(&own, rank() == last() ? Op::kXor : Op::kSum);
  EXPECT_ERROR(wrong.Run(), kInvalidArgument, "xor");
  if (ranks() > 1) {
    batch.AllReduce(&own, rank() == last() ? Op::kMin : Op::kSum);
    EXPECT_ERROR(batch.Run(), kInvalidArgument, "different arguments");
  }
  EXPECT_EQ(sums[3], -1);
}

TEST_P(FewerCollectives, ABatchOfOwnNumbersSyncs) {
  ASSERT_OK_AND_ASSIGN(auto x, Array<int>::Create(team(), 5));
  int64_t own = 1;
  ReductionBatch batch(team());
  batch.AllReduce(&own, Op::kSum);
  x.AccumulateAsync(4, 1);
  ASSERT_OK(batch.Run());
  EXPECT_EQ(x.Get(4), own);
}

TEST_P(FewerCollectives, AFunctionKeepsItsStateFromPlaneToPlane) {
  struct Counter {
    int operator()(int /*element*/) const { return ++count; }
    mutable int count = 0;
  };
  ASSERT_OK_AND_ASSIGN(auto x, Array<int, 3>::Create(team(), {9, 4, 4}, {.ghosts = {1, 1, 1}}));
  ASSERT_OK(Transform(x, Counter()));
  const int64_t own = x.distribution().LocalSize(rank());
  EXPECT_EQ(Max(x).value().value, team().AllReduce(own, Op::kMax).value());
}

TEST_P(FewerCollectives, EveryRankGetsTheSameRounding) {
  const double sum = team().AllReduce(std::pow(-3.3, rank() * 7), Op::kSum).value();
  EXPECT_EQ(team().AllGather(sum).value(), std::vector<double>(ranks(), sum));
}

}  // namespace
}  // namespace garray::test

#include "garray/team/team.h"

#include <mpi.h>

#include <array>
#include <complex>
#include <cstdint>
#include <limits>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "garray/array/array.h"
#include "garray/mpi_interop.h"
#include "garray/team/internal/mpi_faults.h"
#include "tests/model.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

using Teams = TeamTest;
ON_ALL_NODE_LAYOUTS(Teams);

TEST_P(Teams, BroadcastsValuesAndRanges) {
  const SmallMessages chunks(16);
  int value = rank();
  std::vector<double> values(9, rank());
  ASSERT_OK(team().Broadcast(value, last()));
  ASSERT_OK(team().Broadcast(std::span(values).first(8), last()));
  EXPECT_EQ(value, last());
  EXPECT_EQ(values[7], last());
  EXPECT_EQ(values[8], rank());
}

TEST_P(Teams, ReducesAndScans) {
  const SmallMessages chunks(16);
  const std::vector<int> own(11, rank() + 1);
  const auto triangle = [](int n) { return std::vector<int>(11, n * (n + 1) / 2); };
  for (const bool in_place : {false, true}) {
    std::vector<int> result = own;
    const std::vector<int>& source = in_place ? result : own;
    ASSERT_OK(team().AllReduce(source, result, Op::kSum));
    EXPECT_EQ(result, triangle(ranks()));
    result = own;
    ASSERT_OK(team().Reduce(source, result, Op::kSum, last()));
    EXPECT_EQ(result, rank() == last() ? triangle(ranks()) : own);
    result = own;
    ASSERT_OK(team().InclusiveScan(source, result, Op::kSum));
    EXPECT_EQ(result, triangle(rank() + 1));
    result = own;
    ASSERT_OK(team().ExclusiveScan(source, result, Op::kSum));
    EXPECT_EQ(result, triangle(rank()));
  }
}

TEST_P(Teams, ReducesSingleNumbers) {
  constexpr uint64_t kTopBit = uint64_t{1} << 63;
  EXPECT_EQ(team().AllReduce(rank() == last() ? kTopBit : 1, Op::kMax).value(), kTopBit);
  EXPECT_EQ(team().AllReduce(std::complex(1.0, -2.0), Op::kSum).value(),
            std::complex(1.0, -2.0) * static_cast<double>(ranks()));
  EXPECT_EQ(team().AllReduce(rank() == 0, Op::kAnd).value(), ranks() == 1);
  EXPECT_EQ(team().InclusiveScan(1 << rank(), Op::kOr).value(), (2 << rank()) - 1);
  EXPECT_EQ(team().ExclusiveScan(rank() + 0.5, Op::kMin).value(),
            rank() == 0 ? std::numeric_limits<double>::infinity() : 0.5);
}

TEST_P(Teams, ReducesWithAFunctionInRankOrder) {
  struct Digits {
    int64_t value;
    int64_t scale;
  };
  ASSERT_OK_AND_ASSIGN(const Digits all,
                       team().AllReduce(Digits{rank() + 1, 10}, [](Digits a, Digits b) {
                         return Digits{(a.value * b.scale) + b.value, a.scale * b.scale};
                       }));
  EXPECT_EQ(std::to_string(all.value), std::string("123456789", ranks()));
}

TEST_P(Teams, GathersAnyLengths) {
  std::vector<int> expected(ranks());
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(team().AllGather(rank()).value(), expected);
  expected.clear();
  for (int r = 0; r < ranks(); ++r) expected.insert(expected.end(), r, r);
  EXPECT_EQ(team().AllGather(std::vector<int>(rank(), rank())).value(), expected);
}

TEST_P(Teams, OneRanksBadArgumentFailsAllAndChangesNothing) {
  std::vector<int> data = {1, 2, 3, 4};
  const std::span all(data);
  EXPECT_ERROR(team().AllReduce(all.first(2), all.subspan(rank() == last() ? 1 : 2, 2), Op::kSum),
               kInvalidArgument, "overlap in part");
  EXPECT_ERROR(team().AllReduce(all.first(2), all.last(rank() == last() ? 1 : 2), Op::kSum),
               kInvalidArgument, "(rank " + std::to_string(last()) + ")");
  EXPECT_ERROR(team().AllReduce(1.0, Op::kXor), kInvalidArgument, "no operation \"xor\"");
  EXPECT_ERROR(team().AllReduce(1, Op::kReplace), kInvalidArgument, "not a reduction");
  EXPECT_ERROR(team().Broadcast(data, ranks()), kOutOfRange, "root");
  EXPECT_ERROR(team().Split(rank() == last() ? -1 : 0), kInvalidArgument, "color -1");
  EXPECT_ERROR(team().Agree(rank() == last() ? absl::NotFoundError("gone") : absl::OkStatus()),
               kNotFound, "gone");
  if (ranks() > 1) {
    EXPECT_ERROR(team().Broadcast(all.first(rank() == last() ? 1 : 2), 0), kInvalidArgument,
                 "passed 1 int32 elements");
  }
  EXPECT_EQ(data, (std::vector{1, 2, 3, 4}));
}

TEST_P(Teams, AProgramsOwnCollectivesGetTheSameChecks) {
  ASSERT_OK(team().Agree("Solve", "size 4"));
  const absl::Status own = rank() == last() ? absl::NotFoundError("no pivot") : absl::OkStatus();
  EXPECT_ERROR(team().Agree("Solve", "size 4", own), kNotFound, "no pivot");
  ASSERT_OK(team().CheckMemory("a table", 1 << 20));
  EXPECT_ERROR(team().CheckMemory("a table", rank() == last() ? int64_t{1} << 50 : 0),
               kResourceExhausted, "a table");
  if (ranks() == 1) return;
  EXPECT_ERROR(team().Agree("Solve", rank() == 0 ? "size 4" : "size 5"), kInvalidArgument,
               "size 5");
  ASSERT_OK_AND_ASSIGN(const Team doomed, team().Split(0));
  EXPECT_ERROR(doomed.Agree(rank() == 0 ? "Solve" : "Factor", ""), kFailedPrecondition, "Factor");
}

TEST_P(Teams, DifferentCollectivesEndTheTeam) {
  if (ranks() == 1) GTEST_SKIP();
  ASSERT_OK_AND_ASSIGN(const Team doomed, team().Split(0));
  const absl::Status status =
      rank() == last() ? doomed.Sync() : doomed.AllReduce(1, Op::kSum).status();
  EXPECT_ERROR(status, kFailedPrecondition, "is in Team::Sync");
  EXPECT_ERROR(status, kFailedPrecondition, "is in Team::AllReduce");
  if (rank() == 0) {
    EXPECT_EQ(doomed.Sync(), status);
  }
}

TEST_P(Teams, DestroyingATeamEarlyFreesTheOthers) {
  ASSERT_OK_AND_ASSIGN(const Team doomed, team().Split(0));
  if (rank() == last()) return;
  EXPECT_ERROR(doomed.Sync(), kFailedPrecondition, "returned early");
}

TEST_P(Teams, SiblingsCreateArraysAtOnce) {
  ASSERT_OK_AND_ASSIGN(const Team half, team().Split(rank() % 2, -rank()));
  EXPECT_EQ(half.size(), (ranks() + 1 - (rank() % 2)) / 2);
  EXPECT_EQ(half.rank(), (last() - rank()) / 2);
  for (int round = 0; round < 20; ++round) {
    ASSERT_OK_AND_ASSIGN(auto counts, Array<int>::Create(half, 7, {.fill = rank() % 2}));
    ASSERT_OK(counts.Accumulate(counts.bounds(), std::vector(7, 10)));
    EXPECT_EQ(Snapshot(counts), std::vector(7, (10 * half.size()) + (rank() % 2)));
  }
}

TEST_P(Teams, ArrayKeepsItsTeamAlive) {
  std::optional<Array<int>> counts;
  {
    ASSERT_OK_AND_ASSIGN(const Team child, team().Split(0));
    ASSERT_OK_AND_ASSIGN(const Team grandchild, child.Split(0));
    ASSERT_OK_AND_ASSIGN(counts, Array<int>::Create(grandchild, 1));
  }
  ASSERT_OK(team().Sync());
  counts->FetchAdd(0, 1);
  EXPECT_EQ(Snapshot(*counts), std::vector{ranks()});
}

TEST_P(Teams, ComeAndGoBesideTheProgramsOwnMessages) {
  int received = -1;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  for (int round = 0; round < 3; ++round) {
    ASSERT_OK_AND_ASSIGN(const Team other, TeamFromCommunicator(MPI_COMM_WORLD, Options()));
    ASSERT_OK_AND_ASSIGN(auto counts, Array<int>::Create(other, 1));
    counts.FetchAdd(0, 1);
    EXPECT_EQ(Snapshot(counts), std::vector{ranks()});
    if (round == 1) continue;  // Left for MPI_Finalize.
    ASSERT_OK(other.Close());
    EXPECT_ERROR(other.Sync(), kFailedPrecondition, "closed");
    EXPECT_ERROR(counts.Put({0, 1}, std::vector{1}), kFailedPrecondition, "closed");
  }
  const int sent = rank();
  MPI_Send(&sent, 1, MPI_INT, next(), 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(received, previous());

  ASSERT_OK_AND_ASSIGN(MPI_Comm comm, NewCommunicator(team()));
  int comparison = MPI_UNEQUAL;
  MPI_Comm_compare(comm, MPI_COMM_WORLD, &comparison);
  MPI_Comm_free(&comm);
  EXPECT_EQ(comparison, MPI_CONGRUENT);
}

TEST_P(Teams, RefusesBadCommunicatorsAndOptions) {
  EXPECT_ERROR(TeamFromCommunicator(MPI_COMM_NULL), kInvalidArgument, "MPI_COMM_NULL");
  EXPECT_ERROR(TeamFromCommunicator(MPI_COMM_WORLD, {.ranks_per_node = rank() == last() ? -1 : 1}),
               kInvalidArgument, "negative");
}

TEST(OpenMpiSetting, LiftsOnlyTheExclusionOfPt2pt) {
  using internal::AmendOneSidedSetting;
  EXPECT_EQ(AmendOneSidedSetting("^ucx,pt2pt", false), "^ucx");
  EXPECT_EQ(AmendOneSidedSetting("^pt2pt", false), "");
  EXPECT_EQ(AmendOneSidedSetting("^ucx,pt2pt", true), "^ucx,rdma");
  EXPECT_EQ(AmendOneSidedSetting("", false), std::nullopt);
  EXPECT_EQ(AmendOneSidedSetting("ucx", true), std::nullopt);
}

}  // namespace
}  // namespace garray::test

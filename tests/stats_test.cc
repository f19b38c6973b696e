// The traffic report.
#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "garray/garray.h"
#include "garray/mpi_interop.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

class StatsTest : public TeamTest {};
ON_ALL_NODE_LAYOUTS(StatsTest);

// Closes `team`, and returns what it prints, with single spaces.
std::string CloseAndReport(const Team& team) {
  testing::internal::CaptureStderr();
  const absl::Status closed = team.Close();
  std::string report;
  for (const char c : testing::internal::GetCapturedStderr()) {
    if (c != ' ' || report.back() != ' ') report += c;
  }
  EXPECT_TRUE(closed.ok()) << closed;
  return report;
}

TEST_P(StatsTest, AnIdleLockTakesThreeAtomicsOrTwoRequests) {
  ASSERT_OK_AND_ASSIGN(
      const Team counted,
      TeamFromCommunicator(MPI_COMM_WORLD, {.ranks_per_node = ranks_per_node(), .stats = true}));
  ASSERT_OK_AND_ASSIGN(auto locks,
                       LockArray::Create(counted, int64_t{2} * ranks(), {.name = "rows"}));
  if (rank() == 0) ASSERT_OK(locks.Guard(ranks() + last()));
  const std::string report = CloseAndReport(counted);
  if (rank() != 0) return;
  const int count = served() ? 2 : 3;
  for (const std::string& part :
       {std::string("lock array \"rows\":"),
        absl::StrCat(" ", count, " operations ", 8 * count, " bytes"),
        absl::StrCat(one_node() ? 0 : count, " round trips; busiest owner: rank ", last())}) {
    EXPECT_NE(report.find(part), std::string::npos) << report;
  }
}

TEST_P(StatsTest, SuggestsServingToAJobOfManyRoundTrips) {
  ASSERT_OK_AND_ASSIGN(
      const Team counted,
      TeamFromCommunicator(MPI_COMM_WORLD, {.ranks_per_node = ranks_per_node(), .stats = true}));
  ASSERT_OK_AND_ASSIGN(auto array, Array<int64_t>::Create(counted, ranks()));
  for (int i = 0; rank() == 0 && i < 1000; ++i) array.FetchAdd(last(), 1);
  const std::string report = CloseAndReport(counted);
  EXPECT_EQ(report.find("try GARRAY_TRANSPORT=served") != std::string::npos,
            rank() == 0 && !one_node() && !served())
      << report;
}

TEST_P(StatsTest, CountsByDistance) {
  ASSERT_OK_AND_ASSIGN(
      const Team counted,
      TeamFromCommunicator(MPI_COMM_WORLD, {.ranks_per_node = ranks_per_node(), .stats = true}));
  ASSERT_OK_AND_ASSIGN(auto array,
                       Array<int64_t>::Create(counted, int64_t{10} * ranks(), {.name = "hot"}));
  const std::vector<int64_t> far(5, array.size() - 1);
  if (rank() == 0) {
    array.PutAsync(0, 1);
    array.Flush(0);
    ASSERT_OK(array.ScatterAccumulate(far, 1));
    array.FetchAdd(far[0], 1);
  }
  ASSERT_OK(array.CollectiveScatterAccumulate(std::span(far).first(rank() == 0 ? 3 : 0), 1));
  const std::string report = CloseAndReport(counted);
  const bool near = std::ranges::count(counted.node_ranks(), last()) == 1;
  const std::string none = " 0 operations 0 bytes\n";
  const std::string nine = " 9 operations 72 bytes\n";
  EXPECT_EQ(report,
            rank() != 0
                ? ""
                : absl::StrCat("garray traffic in a team of ", ranks(),
                               ":\narray \"hot\":\n own 1 operations 8 bytes\n same node",
                               near ? nine : none, " remote", near ? none : nine, " 1 flushes, ",
                               near ? 0 : 2, " round trips; busiest owner: rank ", last(),
                               ", with 90% of operations\n"));
}

}  // namespace
}  // namespace garray::test

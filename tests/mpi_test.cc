#include <mpi.h>

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "garray/mpi_interop.h"
#include "garray/team/internal/members.h"
#include "garray/team/internal/mpi_faults.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

constexpr const char* kTransport = "GARRAY_TRANSPORT";

class RankFailurePrinter : public testing::EmptyTestEventListener {
 public:
  explicit RankFailurePrinter(int rank) : rank_(rank) {}

  void OnTestStart(const testing::TestInfo& test) override {
    test_ = absl::StrCat(test.test_suite_name(), ".", test.name());
  }

  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (!result.failed()) return;
    std::cerr << absl::StrCat("FAILED on rank ", rank_, ": ", test_, "\n", result.file_name(), ":",
                              result.line_number(), ": ", result.message(), "\n");
  }

 private:
  int rank_;
  std::string test_;
};

int64_t StatusBytes(const std::string& key) {
  std::ifstream file("/proc/self/status");
  for (std::string word; file >> word && word != key;) {
  }
  int64_t kib = 0;
  EXPECT_TRUE(file >> kib);
  return kib * 1024;
}

}  // namespace

void TeamTest::SetUp() {
  if (const char* usual = std::getenv(kTransport)) usual_transport_ = usual;
  if (GetParam() >= kServed) setenv(kTransport, "served", /*replace=*/1);
  static const int usual_unrouted_ranks = internal::most_unrouted_ranks;
  internal::most_unrouted_ranks = GetParam() >= kServed ? 0 : usual_unrouted_ranks;
  ASSERT_OK_AND_ASSIGN(team_, TeamFromCommunicator(MPI_COMM_WORLD, Options()));
}

void TeamTest::TearDown() {
  usual_transport_ ? setenv(kTransport, usual_transport_->c_str(), /*replace=*/1)
                   : unsetenv(kTransport);
  if (team_) ASSERT_OK(team_->Close());
}

std::vector<int> NodeLayouts() {
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  std::vector<int> layouts = {0};
  for (int per_node = 1; per_node <= 2 && per_node < ranks; ++per_node) layouts.push_back(per_node);
  if (ranks > 1) layouts.push_back(TeamTest::kServed + layouts.back());
  return layouts;
}

SmallMessages::SmallMessages(int64_t bytes)
    : usual_(std::exchange(internal::max_message_bytes, bytes)) {}

SmallMessages::~SmallMessages() { internal::max_message_bytes = usual_; }

int64_t ResidentBytes() { return StatusBytes("VmRSS:"); }

int64_t PeakBytes() { return StatusBytes("VmHWM:"); }

void ResetPeakBytes() { EXPECT_TRUE(std::ofstream("/proc/self/clear_refs") << "5" << std::flush); }

}  // namespace garray::test

int main(int argc, char** argv) {
  // Where all teams are served, so is the standby thread tested.
  const char* const transport = std::getenv(garray::test::kTransport);
  garray::internal::StartMpi(argc, argv, /*pretend_nodes=*/true,
                             /*served=*/transport != nullptr && std::string(transport) == "served");
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  testing::InitGoogleTest(&argc, argv);
  testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
  if (rank != 0) delete listeners.Release(listeners.default_result_printer());
  listeners.Append(new garray::test::RankFailurePrinter(rank));
  int failed = RUN_ALL_TESTS();
  MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  MPI_Finalize();
  return failed;
}

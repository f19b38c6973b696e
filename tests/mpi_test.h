// GoogleTest under mpirun. Linking this supplies main.
#ifndef TESTS_MPI_TEST_H_
#define TESTS_MPI_TEST_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "garray/team/team.h"
#include "garray/team/team_options.h"
#include "gtest/gtest.h"            // IWYU pragma: export
#include "tests/status_matchers.h"  // IWYU pragma: export

namespace garray::test {

// Gives each test a new team of all ranks. The parameter is its TeamOptions::ranks_per_node. A rank
// that leaves the test early frees the others from their next collective.
class TeamTest : public testing::TestWithParam<int> {
 protected:
  void SetUp() override;
  void TearDown() override;

  virtual TeamOptions Options() const { return {.ranks_per_node = GetParam()}; }

  const Team& team() const { return team_.value(); }  // NOLINT(bugprone-unchecked-optional-access)
  int rank() const { return team().rank(); }
  int ranks() const { return team().size(); }
  int last() const { return ranks() - 1; }
  int next() const { return (rank() + 1) % ranks(); }
  int previous() const { return (rank() + last()) % ranks(); }
  bool one_node() const { return std::ssize(team().node_ranks()) == ranks(); }

 private:
  std::optional<Team> team_;
};

// Those that differ at this rank count of: one node, a node per rank, and nodes of two ranks.
std::vector<int> NodeLayouts();

// Shrinks MPI's messages for a scope, so that small transfers go in chunks.
class SmallMessages {
 public:
  explicit SmallMessages(int64_t bytes);
  SmallMessages(const SmallMessages&) = delete;
  SmallMessages& operator=(const SmallMessages&) = delete;
  ~SmallMessages();

 private:
  int64_t usual_;
};

// The memory of this process that is in RAM, now and at most since ResetPeakBytes.
int64_t ResidentBytes();
int64_t PeakBytes();
void ResetPeakBytes();

}  // namespace garray::test

// Runs the TEST_Ps of `Suite`, a TeamTest, on both paths.
#define ON_ALL_NODE_LAYOUTS(Suite)                                                                \
  INSTANTIATE_TEST_SUITE_P(RanksPerNode, Suite, testing::ValuesIn(::garray::test::NodeLayouts()), \
                           testing::PrintToStringParamName())

#endif  // TESTS_MPI_TEST_H_

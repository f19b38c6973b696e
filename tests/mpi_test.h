// GoogleTest under mpirun. Linking this supplies main.
#ifndef TESTS_MPI_TEST_H_
#define TESTS_MPI_TEST_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "garray/team/team.h"
#include "garray/team/team_options.h"
#include "gtest/gtest.h"            // IWYU pragma: export
#include "tests/status_matchers.h"  // IWYU pragma: export

namespace garray::test {

// Gives each test a new team of all ranks. The parameter is one of NodeLayouts. A rank
// that leaves the test early frees the others from their next collective.
class TeamTest : public testing::TestWithParam<int> {
 protected:
  // Added to a layout whose teams are served, unless they ask for another transport, and route
  // their exchanges by node however small they are.
  static constexpr int kServed = 100;
  friend std::vector<int> NodeLayouts();

  void SetUp() override;
  void TearDown() override;

  static int ranks_per_node() { return GetParam() % kServed; }
  virtual TeamOptions Options() const { return {.ranks_per_node = ranks_per_node()}; }

  const Team& team() const { return team_.value(); }  // NOLINT(bugprone-unchecked-optional-access)
  int rank() const { return team().rank(); }
  int ranks() const { return team().size(); }
  int last() const { return ranks() - 1; }
  int next() const { return (rank() + 1) % ranks(); }
  int previous() const { return (rank() + last()) % ranks(); }
  bool one_node() const { return std::ssize(team().node_ranks()) == ranks(); }
  bool served() const { return !one_node() && team().options().transport == Transport::kServed; }

 private:
  std::optional<Team> team_;
  std::optional<std::string> usual_transport_;
};

// Those that differ at this rank count of: one node, a node per rank, and nodes of two ranks. Each
// is a TeamOptions::ranks_per_node. The last comes again on the served transport.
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

// Runs the TEST_Ps of `Suite`, a TeamTest, on every path.
#define ON_ALL_NODE_LAYOUTS(Suite)                                                                \
  INSTANTIATE_TEST_SUITE_P(RanksPerNode, Suite, testing::ValuesIn(::garray::test::NodeLayouts()), \
                           testing::PrintToStringParamName())

// The same for what is all messages: on one node, and routed through nodes of two and of three
// ranks.
#define ON_DIRECT_AND_ROUTED_LAYOUTS(Suite)                                   \
  INSTANTIATE_TEST_SUITE_P(RanksPerNode, Suite, testing::Values(0, 102, 103), \
                           testing::PrintToStringParamName())

#endif  // TESTS_MPI_TEST_H_

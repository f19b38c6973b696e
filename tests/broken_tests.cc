// Tests that must not pass. faults_test.sh shows with them that the harness notices.
#include <chrono>
#include <thread>

#include "tests/mpi_test.h"

namespace garray::test {
namespace {

using Broken = TeamTest;
INSTANTIATE_TEST_SUITE_P(OneNode, Broken, testing::Values(0));

TEST_P(Broken, FailsOnTheLastRank) { EXPECT_NE(rank(), last()); }

TEST_P(Broken, Hangs) { std::this_thread::sleep_for(std::chrono::minutes(1)); }

}  // namespace
}  // namespace garray::test

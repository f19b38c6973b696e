// Queues, with one rank at a time at each. concurrent_test.cc has their races.
#include <cstdint>
#include <optional>
#include <vector>

#include "garray/containers/queue.h"
#include "tests/containers/fixtures.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

class Queues : public TeamTest {};
ON_ALL_NODE_LAYOUTS(Queues);

TEST_P(Queues, FillWrapAndEmpty) {
  ASSERT_OK_AND_ASSIGN(auto queue, Queue<int64_t>::Create(team(), 5, {.name = "q"}));
  EXPECT_EQ(queue.Pop(next()), std::nullopt);
  EXPECT_EQ(queue.Push(next(), Range(0, 3)).value(), 3);
  EXPECT_EQ(queue.Pop(next()), 0);
  EXPECT_EQ(queue.Push(next(), Range(3, 9)).value(), 3);
  EXPECT_FALSE(queue.Push(next(), 6));
  EXPECT_EQ(queue.LocalSize(next()), 5);
  ASSERT_OK(team().Sync());
  std::vector<int64_t> results(7, -1);
  EXPECT_EQ(queue.Pop(rank(), results).value(), 5);
  EXPECT_EQ(results, (std::vector<int64_t>{1, 2, 3, 4, 5, -1, -1}));
  EXPECT_TRUE(queue.Push(rank(), 6));
  EXPECT_ERROR(queue.Pop(ranks(), results), kOutOfRange, "queue \"q\": rank");
  ASSERT_OK(queue.Free());
  EXPECT_ERROR(queue.Push(0, results), kFailedPrecondition, "freed");
  EXPECT_ERROR(Queue<int>::Create(team(), 0), kInvalidArgument, "not positive");
  EXPECT_ERROR(Queue<int>::Create(team(), int64_t{1} << 45), kResourceExhausted, "needs");
}

}  // namespace
}  // namespace garray::test

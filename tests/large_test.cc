// A block and a transfer beyond what an int counts. Needs about 7 GiB.
#include <cstdint>
#include <vector>

#include "garray/array/array.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

using Large = TeamTest;
ON_ALL_NODE_LAYOUTS(Large);

TEST_P(Large, BlockAndTransferOverTwoGibibytes) {
  constexpr int64_t kSize = (int64_t{2200} << 20) + 3;
  ASSERT_OK_AND_ASSIGN(const auto on_last, Distribution<1>::Irregular({0, 0, kSize}));
  ASSERT_OK_AND_ASSIGN(auto bytes, Array<uint8_t>::Create(team(), on_last));
  if (rank() != 0) return;
  std::vector<uint8_t> buffer(kSize);
  for (int64_t i = 0; i < kSize; i += 4093) buffer[i] = static_cast<uint8_t>(i % 101);
  buffer.back() = 9;
  ASSERT_OK(bytes.Put(bytes.bounds(), buffer));
  ASSERT_OK(bytes.Accumulate(bytes.bounds(), buffer));
  EXPECT_EQ(bytes.FetchAdd(kSize - 1, 1), 18);
  ASSERT_OK(bytes.Get(bytes.bounds(), buffer));
  EXPECT_EQ(buffer.back(), 19);
  for (int64_t i = 0; i < kSize - 1; i += 4093) ASSERT_EQ(buffer[i], 2 * (i % 101)) << i;
}

}  // namespace
}  // namespace garray::test

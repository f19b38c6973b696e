#include <cstdint>
#include <numeric>
#include <optional>
#include <vector>

#include "garray/containers/hash_map.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

class Growth : public TeamTest {};
ON_ALL_NODE_LAYOUTS(Growth);

TEST_P(Growth, FromEmptyToTenMillionEntriesIn48BytesEach) {
  constexpr int64_t kEntries = 10'000'000;
  const int64_t batch = kEntries / 20 / ranks();
  std::vector<int64_t> keys(batch);
  std::vector<std::optional<int64_t>> results(batch);
  const auto keys_of = [&](int64_t step, int owner) {
    std::iota(keys.begin(), keys.end(), ((step * ranks()) + owner) * batch);
  };
  const int64_t before = ResidentBytes();
  ASSERT_OK_AND_ASSIGN(auto map, HashMap<int64_t, int64_t>::Create(team(), {.capacity = 0}));
  for (int64_t step = 0; step < 20; ++step) {
    keys_of(step, rank());
    ASSERT_OK(map.CollectiveInsert(keys, keys));
    // Each rank's count takes in what it has touched of the others' shared memory.
    const int64_t bytes = team().AllReduce(ResidentBytes() - before, Op::kSum).value();
    if (step >= 10) EXPECT_LE(bytes, 48 * map.CollectiveSize().value());
  }
  EXPECT_EQ(map.CollectiveSize().value(), kEntries);
  for (int64_t step = 0; step < 20; ++step) {
    keys_of(step, next());
    ASSERT_OK(step % 2 == 0 ? map.Find(keys, results) : map.CollectiveFind(keys, results));
    EXPECT_TRUE(std::equal(keys.begin(), keys.end(), results.begin()));
  }
}

}  // namespace
}  // namespace garray::test

// Finding lists of keys, one-sidedly and collectively.
#include <mpi.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "garray/containers/hash_map.h"
#include "tests/containers/fixtures.h"
#include "tests/model.h"
#include "tests/mpi_test.h"

namespace {
int64_t indexed_pieces = 0;
}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
int MPI_Type_create_hindexed_block(int count, int length, const MPI_Aint displacements[],
                                   MPI_Datatype unit, MPI_Datatype* type) {
  indexed_pieces += count;
  return PMPI_Type_create_hindexed_block(count, length, displacements, unit, type);
}

namespace garray::test {
namespace {

// Across nodes, a long list reads stretches of the tables, and a short one single slots.
TEST_P(MapsWithSmallBuffers, ListsOfAnyLengthAreFound) {
  ASSERT_OK_AND_ASSIGN(Words map, Words::Create(team()));
  const std::vector<int64_t> own = Range(int64_t{2000} * rank(), 1000);
  ASSERT_OK(map.CollectiveInsert(own, Range(own[0] + 7, 1000)));
  for (const int count : {1, 30, 8000}) {
    const auto keys = Random(rank()).Values(count, 0, (int64_t{2000} * ranks()) - 1);
    std::vector<std::optional<int64_t>> expected(count);
    for (int i = 0; i < count; ++i) {
      if (keys[i] % 2000 < 1000) expected[i] = keys[i] + 7;
    }
    std::vector<std::optional<int64_t>> results(count, -1);
    ASSERT_OK(map.Find(keys, results));
    EXPECT_EQ(results, expected);
  }
}

TEST_P(Maps, ADenseListIsReadInStretches) {
  const int64_t count = int64_t{10'000} * ranks();
  ASSERT_OK_AND_ASSIGN(Words map, Words::Create(team(), {.capacity = count}));
  const std::vector<int64_t> own = Range(int64_t{10'000} * rank(), 10'000);
  ASSERT_OK(map.CollectiveAccumulate(own, 7));
  std::vector<std::optional<int64_t>> results(count);
  indexed_pieces = 0;
  ASSERT_OK(map.Find(Range(0, count), results));
  EXPECT_EQ(std::ranges::count(results, 7), count);
  EXPECT_LT(indexed_pieces, count / 10);
  if (one_node() || served()) return;
  indexed_pieces = 0;
  ASSERT_OK(
      map.Find(Range(0, 30 * int64_t{ranks()}), std::span(results).first(size_t{30} * ranks())));
  EXPECT_GT(indexed_pieces, 0);
}

// Across nodes, long answers take several swaps, and what outgrows a bucket is read one-sidedly.
TEST_P(MapsWithSmallBuffers, ShortAndLongEntriesAreFoundTogether) {
  ASSERT_OK_AND_ASSIGN(Strings map, Strings::Create(team()));
  const auto key = [](int64_t i) {
    return std::to_string(i) + std::string(i % 97 == 0 ? 7000 : i % 7 * 9, 'k');
  };
  const auto value = [](int64_t i) {
    return std::to_string(i) + std::string(i % 89 == 0 ? 9000 : i % 5 * i, 'v');
  };
  std::vector<std::string> keys;
  std::vector<std::string> values;
  for (int64_t i = rank(); i < 600; i += ranks()) {
    keys.push_back(key(i));
    values.push_back(value(i));
  }
  ASSERT_OK(map.CollectiveInsert(keys, values));
  keys.clear();
  std::vector<std::optional<std::string>> expected;
  // The ranks need different numbers of rounds.
  for (const int64_t i : Random(rank()).Values(rank() == 0 ? 3000 : 300, 0, 699)) {
    keys.push_back(key(i));
    expected.push_back(i < 600 ? std::optional(value(i)) : std::nullopt);
  }
  std::vector<std::optional<std::string>> results(keys.size(), "stale");
  ASSERT_OK(map.CollectiveFind(keys, results));
  EXPECT_TRUE(results == expected);
}

// Throws on its process, once it has been called so many more times.
struct FailingHash {
  static inline int64_t calls_left = -1;
  size_t operator()(int64_t key) const {
    if (calls_left-- == 0) throw std::runtime_error("no hash");
    return key;
  }
};

TEST_P(MapsWithSmallBuffers, AnExceptionInACollectiveFindIsEveryRanksError) {
  ASSERT_OK_AND_ASSIGN(auto map, HashMap<int64_t, int64_t, FailingHash>::Create(team()));
  const std::vector<int64_t> keys = Range(0, 4000);
  ASSERT_OK(map.CollectiveInsert(keys, keys));
  std::vector<std::optional<int64_t>> results(keys.size());
  // The last rank fails as it asks, or with no keys of its own as it answers.
  for (const bool asks : {true, false}) {
    if (!asks && one_node()) continue;
    const size_t count = asks || rank() != last() ? keys.size() : 0;
    FailingHash::calls_left = rank() == last() ? 100 : -1;
    EXPECT_ERROR(map.CollectiveFind(std::span(keys).first(count), std::span(results).first(count)),
                 kInternal, "no hash");
  }
  FailingHash::calls_left = -1;
  ASSERT_OK(map.CollectiveFind(keys, results));
  EXPECT_TRUE(std::ranges::equal(results, keys));
}

}  // namespace
}  // namespace garray::test

// The served transport under floods. Each moves far more than the buffers may take.
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "garray/garray.h"
#include "garray/mpi_interop.h"
#include "tests/limits.h"
#include "tests/mpi_test.h"
#include "tests/served/fixture.h"

namespace garray::test {
namespace {

constexpr int64_t kBufferBytes = 4 << 20;

class Floods : public ServedTest {
 protected:
  TeamOptions Options() const override {
    TeamOptions options = ServedTest::Options();
    options.buffer_bytes = kBufferBytes;
    return options;
  }

  // Runs `flood` on every rank. MPI's own buffers count too.
  void ExpectBounded(const std::function<void()>& flood) {
    ASSERT_OK(team().Sync());
    ResetPeakBytes();
    const int64_t before = ResidentBytes();
    flood();
    ASSERT_OK(team().Sync());
    if (!kSanitized && !team().options().check) EXPECT_LT(PeakBytes() - before, kBufferBytes);
  }
};
INSTANTIATE_TEST_SUITE_P(RanksPerNode, Floods, testing::Values(1),
                         testing::PrintToStringParamName());

TEST_P(Floods, AllAtOneOwnerWhoStopsServingForAWhile) {
  constexpr int64_t kCount = 1000;
  constexpr int kRounds = 1500;
  ASSERT_OK_AND_ASSIGN(auto array, Array<int64_t>::Create(team(), kCount * ranks()));
  const std::vector<int64_t> large(kCount, int64_t{1} << 40);
  std::vector<int64_t> indices(kCount);
  for (int64_t i = 0; i < kCount; ++i) indices[i] = i * 7 % kCount;
  ExpectBounded([&] {
    if (rank() == 0) {
      const MpiLock lock;  // Which keeps any standby thread out too.
      std::this_thread::sleep_for(std::chrono::milliseconds(300));
    }
    for (int round = 0; round < kRounds; ++round) {
      ASSERT_OK(array.AccumulateAsync({0, kCount}, large));
      ASSERT_OK(array.ScatterAccumulateAsync(indices, large));
    }
  });
  EXPECT_EQ(array.Get(5), large[0] * 2 * kRounds * ranks());
}

TEST_P(Floods, AllAtEachOtherWithLargeGets) {
  constexpr int64_t kCount = 1 << 20;
  ASSERT_OK_AND_ASSIGN(auto array, Array<int64_t>::Create(team(), kCount * ranks(), {.fill = 3}));
  std::vector<int64_t> whole(kCount * ranks(), 1);
  std::vector<int64_t> halves(kCount * ranks() / 2, 1);
  const std::vector<int64_t> indices(kCount, (next() * kCount) + 1);
  std::vector<int64_t> listed(kCount, 1);
  ExpectBounded([&] {
    ASSERT_OK(array.GetAsync(array.bounds(), whole));
    ASSERT_OK(array.GetAsync({0, array.size(), 2}, halves));
    ASSERT_OK(array.GatherAsync(indices, listed));
  });
  for (const auto* got : {&whole, &halves, &listed}) {
    EXPECT_EQ(std::ranges::count(*got, 3), std::ssize(*got));
  }
}

TEST_P(Floods, AllAtOneOwnerWithTheLongestEntries) {
  using Map = HashMap<int64_t, std::string>;
  ASSERT_OK_AND_ASSIGN(Map map,
                       Map::Create(team(), {.capacity = 4, .string_bytes = kBufferBytes / 4}));
  const int64_t key = KeyOf(map, 0);
  const std::string value(map.max_entry_bytes() - 8, static_cast<char>('a' + rank()));
  ASSERT_OK(map.CollectiveInsert({key}, {value}));
  ASSERT_OK(team().Sync());
  ResetPeakBytes();
  const int64_t before = ResidentBytes();
  for (int round = 0; rank() != 0 && round < 10; ++round) {
    ASSERT_OK(map.InsertOrAssign(key, value));
    const std::string found = map.Find(key).value_or("?");
    EXPECT_EQ(found, std::string(value.size(), found[0]));
  }
  ASSERT_OK(team().Sync());
  if (rank() == 0 && !kSanitized) EXPECT_LT(PeakBytes() - before, kBufferBytes);
}

TEST_P(Floods, AllAtOneOwnerWithListsOfKeys) {
  using Value = std::array<int64_t, 128>;
  using Map = HashMap<int64_t, Value>;
  ASSERT_OK_AND_ASSIGN(Map map, Map::Create(team(), {.capacity = 4}));
  const std::vector keys(20'000, KeyOf(map, 0));
  ASSERT_OK(map.CollectiveInsert({keys[0]}, {Value{7}}));
  std::vector<std::optional<Value>> found(keys.size(), Value{});
  ExpectBounded([&] { ASSERT_OK(map.Find(keys, found)); });
  EXPECT_EQ(std::ranges::count(found, Value{7}), std::ssize(keys));
}

// The others lease the key in turn, until its owner has had its hundred writes.
TEST_P(Floods, StarveNoOwner) {
  using Map = HashMap<int64_t, int64_t>;
  ASSERT_OK_AND_ASSIGN(Map map, Map::Create(team()));
  ASSERT_OK_AND_ASSIGN(auto stop, Array<int>::Create(team(), ranks()));
  const int64_t key = KeyOf(map, 0);
  int64_t writes = 0;
  for (; rank() == 0 ? writes < 100 : stop.Load(rank()) == 0; ++writes) {
    if (rank() == 0) ServeFor(std::chrono::milliseconds(1));
    ASSERT_OK(map.Accumulate(key, 1, std::plus()));
  }
  if (rank() == 0) ASSERT_OK(stop.Accumulate(stop.bounds(), std::vector(ranks(), 1)));
  ASSERT_OK(team().Sync());
  EXPECT_EQ(map.Find(key), *team().AllReduce(writes, Op::kSum));
}

// The others flood until the last rank has had its hundred answers.
TEST_P(Floods, StarveNoOrigin) {
  using Map = HashMap<int64_t, int64_t>;
  ASSERT_OK_AND_ASSIGN(Map map, Map::Create(team()));
  ASSERT_OK_AND_ASSIGN(auto array, Array<int64_t>::Create(team(), int64_t{1000} * ranks()));
  ASSERT_OK_AND_ASSIGN(auto stop, Array<int>::Create(team(), ranks()));
  const int64_t key = KeyOf(map, 0);
  const std::vector<int64_t> ones(1000, 1);
  int64_t writes = 0;
  for (; rank() == last() ? writes < 100 : stop.Load(rank()) == 0; ++writes) {
    for (int i = 0; rank() != last() && i < 20; ++i)
      ASSERT_OK(array.AccumulateAsync({0, 1000}, ones));
    ASSERT_OK(map.Accumulate(key, 1, std::plus()));
  }
  if (rank() == last()) ASSERT_OK(stop.Accumulate(stop.bounds(), std::vector(ranks(), 1)));
  ASSERT_OK(team().Sync());
  EXPECT_EQ(map.Find(key), *team().AllReduce(writes, Op::kSum));
}

}  // namespace
}  // namespace garray::test

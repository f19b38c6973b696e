// The memory model while each owner serves its origins late, and in a random order.
#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "garray/garray.h"
#include "garray/mpi_interop.h"
#include "garray/serve/internal/wire.h"
#include "tests/model.h"
#include "tests/mpi_test.h"
#include "tests/served/fixture.h"

namespace garray::test {
namespace {

// Under the MpiLock.
struct Delays {
  Random random;
  std::vector<int> polls_left;  // By source.
  int64_t held = 0;
};
Delays* delays = nullptr;

bool HoldsBack(int source) {
  int& left = delays->polls_left[source];
  if (left == 0 && delays->random.Below(4) == 0) left = delays->random.Below(40) + 1;
  if (left == 0 || --left == 0) return false;
  ++delays->held;
  return true;
}

class Delayed : public ServedTest {
 protected:
  TeamOptions Options() const override {
    TeamOptions options = ServedTest::Options();
    options.buffer_bytes = 256 << 10;
    return options;
  }
  void TearDown() override {
    ServedTest::TearDown();
    internal::holds_back_frames = nullptr;
  }

  void Run(int seed) {
    constexpr int64_t kCells = 64;
    constexpr int64_t kLong = 40'000;  // It goes straight into the block.
    constexpr int kRounds = 40;
    using Map = HashMap<int64_t, int64_t>;
    ASSERT_OK_AND_ASSIGN(auto counts, Array<int64_t>::Create(team(), kCells));
    ASSERT_OK_AND_ASSIGN(auto latest, Array<int64_t>::Create(team(), ranks()));
    ASSERT_OK_AND_ASSIGN(auto data, Array<int64_t>::Create(team(), kLong * ranks()));
    ASSERT_OK_AND_ASSIGN(auto signals, Array<int64_t>::Create(team(), int64_t{2} * ranks()));
    ASSERT_OK_AND_ASSIGN(auto guarded, Array<int64_t>::Create(team(), 1));
    ASSERT_OK_AND_ASSIGN(auto locks, LockArray::Create(team(), ranks()));
    ASSERT_OK_AND_ASSIGN(Map map, Map::Create(team()));
    Random random((int64_t{100} * seed) + rank());
    std::vector<int64_t> added(kCells);
    for (int64_t round = 1; round <= kRounds; ++round) {
      // Sums in every form.
      const std::vector<int64_t> indices = random.Values(random.Below(3000), 0, kCells - 1);
      const int64_t cell = random.Below(kCells);
      ASSERT_OK(round % 2 == 0 ? counts.ScatterAccumulateAsync(indices, 1)
                               : counts.ScatterAccumulate(indices, 1));
      for (const int64_t index : indices) ++added[index];
      counts.AccumulateAsync(cell, 2);
      counts.FetchAdd(cell, 3);
      added[cell] += 5;

      // One rank's accumulates to an element keep their order, whatever their forms.
      const std::vector<int64_t> own(random.Below(2000) + 1, next());
      ASSERT_OK(latest.ScatterAccumulateAsync(own, -1, Op::kReplace));
      latest.AccumulateAsync(next(), -2, Op::kReplace);
      ASSERT_OK(latest.ScatterAccumulateAsync(own, round, Op::kReplace));
      EXPECT_EQ(latest.Load(next()), round);

      // A signal follows its data. The reader's answer frees the writer.
      const int64_t length = round % 4 == 0 ? kLong : 3000;
      WaitUntil(signals, (int64_t{2} * next()) + 1, round - 1);
      ASSERT_OK(PutWithSignal(data, {next() * kLong, (next() * kLong) + length},
                              std::vector(length, round), signals, int64_t{2} * next(), round));
      WaitUntil(signals, int64_t{2} * rank(), round);
      EXPECT_EQ(std::ranges::count(data.Local().span().first(length), round), length);
      signals.Store((int64_t{2} * rank()) + 1, round);

      // An unlock completes the async put before it.
      ASSERT_OK(locks.Lock(last()));
      guarded.PutAsync(0, guarded.Get(0) + 1);
      ASSERT_OK(locks.Unlock(last()));

      ASSERT_OK(round % 3 == 0 ? map.Accumulate(round % 2, 1)
                               : map.Accumulate(round % 2, 1, std::plus()));
    }
    ASSERT_OK(team().AllReduce(added, added, Op::kSum));
    EXPECT_EQ(Snapshot(counts), added);
    EXPECT_EQ(guarded.Get(0), kRounds * ranks());
    EXPECT_EQ(map.Find(0), kRounds / 2 * ranks());
    EXPECT_EQ(map.Find(1), kRounds / 2 * ranks());
  }

  std::optional<Delays> delays_;
};
ON_SERVED_LAYOUTS(Delayed);

TEST_P(Delayed, EveryPromiseHolds) {
  for (int seed = 1; seed <= 2; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    {
      const MpiLock lock;
      delays = &delays_.emplace(
          Delays{Random((int64_t{1000} * seed) + rank()), std::vector<int>(ranks())});
      internal::holds_back_frames = HoldsBack;
    }
    Run(seed);
    const MpiLock lock;
    EXPECT_GT(delays->held, 0);
  }
}

}  // namespace
}  // namespace garray::test

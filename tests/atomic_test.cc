#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <complex>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <thread>
#include <vector>

#include "garray/array/array.h"
#include "garray/team/internal/mpi_faults.h"
#include "tests/model.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

using Atomics = TeamTest;
ON_ALL_NODE_LAYOUTS(Atomics);

template <class T>
struct Case {
  Op op;
  T element;
  T value;
  T result;
};

template <class T>
std::vector<Case<T>> CasesOf() {
  if constexpr (internal::Complex<T>) {
    return {{Op::kSum, {1, 2}, {3, -5}, {4, -3}},
            {Op::kProduct, {1, 2}, {3, -5}, {13, 1}},
            {Op::kReplace, {1, 2}, {3, -5}, {3, -5}}};
  } else {
    // With the top bit set, whether signed or not.
    constexpr T kLow = std::is_signed_v<T> ? std::numeric_limits<T>::lowest() : 1;
    constexpr T kHigh = std::numeric_limits<T>::max();
    std::vector<Case<T>> cases = {{Op::kSum, 6, 12, 18},          {Op::kProduct, 6, 12, 72},
                                  {Op::kMin, kHigh, kLow, kLow},  {Op::kMin, kLow, kHigh, kLow},
                                  {Op::kMax, kLow, kHigh, kHigh}, {Op::kMax, kHigh, kLow, kHigh},
                                  {Op::kReplace, 6, 12, 12}};
    if constexpr (internal::Integer<T>) {
      cases.insert(cases.end(),
                   {{Op::kAnd, 6, 12, 4}, {Op::kOr, 6, 12, 14}, {Op::kXor, 6, 12, 10}});
    }
    return cases;
  }
}

// Whether each operation gives its result, on one element and on runs long enough for vectors.
template <class T>
bool OperationsAreRight(const Team& team) {
  constexpr int64_t kSize = 1201;
  auto array = Array<T>::Create(team, kSize).value();
  bool right = true;
  for (const Case<T>& c : team.rank() == 0 ? CasesOf<T>() : std::vector<Case<T>>()) {
    const std::vector<T> values(kSize, c.value);
    std::vector<T> seen(kSize, c.element);
    // Where MPI orders unsigned integers wrongly, as MPICH does, garray refuses.
    if (absl::IsUnimplemented(array.Accumulate({0, 1}, {values.data(), 1}, c.op))) {
      right &= std::is_unsigned_v<T> && (c.op == Op::kMin || c.op == Op::kMax) &&
               !internal::MpiVersion().starts_with("Open MPI");
      continue;
    }
    // So it does where a swap may fetch the wrong value.
    if (HasStatus(array.FetchOp({0, 1}, {values.data(), 1}, {seen.data(), 1}, c.op),
                  Code::kUnimplemented, "Open MPI 4's ucx")) {
      right &= c.op == Op::kReplace && sizeof(T) < 4;
      continue;
    }
    seen[0] = c.element;
    right &= array.Put(array.bounds(), seen).ok();
    right &= array.FetchOp(kSize - 1, c.value, c.op) == c.element;
    array.Accumulate(kSize - 2, c.value, c.op);
    right &= array.Accumulate({0, kSize - 3, 2}, {values.data(), (kSize - 3) / 2}, c.op).ok();
    right &= array.Accumulate({1, 2}, {values.data(), 1}, c.op).ok();
    right &= array.Get({kSize - 2, kSize}, {seen.data(), 2}).ok() && seen[0] == c.result &&
             seen[1] == c.result && array.Load(1) == c.result &&
             array.Load(kSize - 5) == c.result && array.Load(3) == c.element;

    right &= array.Put(array.bounds(), std::vector(kSize, c.element)).ok();
    right &= array.FetchOp(array.bounds(), values, seen, c.op).ok();
    right &= seen == std::vector(kSize, c.element);
    right &= array.Get(array.bounds(), seen).ok() && seen == std::vector(kSize, c.result);
    if (c.op != Op::kProduct) continue;
    right &= array.Put(array.bounds(), std::vector(kSize, T(1))).ok();
    right &= array.AccumulateScaled(array.bounds(), values, c.element).ok();
    right &= array.Get(array.bounds(), seen).ok() && seen == std::vector(kSize, T(c.result + T(1)));
  }
  if constexpr (internal::Integer<T>) {
    if (team.rank() == 0) {
      array.Store(kSize - 1, 7);
      right &= array.CompareExchange(kSize - 1, 8, 9) == 7;
      right &= array.CompareExchange(kSize - 1, 7, 9) == 7 && array.Load(kSize - 1) == 9;
    }
  }
  return right;
}

TEST_P(Atomics, EveryTypeHasItsOperations) {
  EXPECT_TRUE(OperationsAreRight<int8_t>(team()));
  EXPECT_TRUE(OperationsAreRight<int16_t>(team()));
  EXPECT_TRUE(OperationsAreRight<int32_t>(team()));
  EXPECT_TRUE(OperationsAreRight<int64_t>(team()));
  EXPECT_TRUE(OperationsAreRight<uint8_t>(team()));
  EXPECT_TRUE(OperationsAreRight<uint16_t>(team()));
  EXPECT_TRUE(OperationsAreRight<uint32_t>(team()));
  EXPECT_TRUE(OperationsAreRight<uint64_t>(team()));
  EXPECT_TRUE(OperationsAreRight<float>(team()));
  EXPECT_TRUE(OperationsAreRight<double>(team()));
  EXPECT_TRUE(OperationsAreRight<std::complex<float>>(team()));
  EXPECT_TRUE(OperationsAreRight<std::complex<double>>(team()));
}

template <class T>
concept HasFetchAdd = requires(Array<T> array, T value) { array.FetchAdd(0, value); };
template <class T>
concept HasCompareExchange = requires(Array<T> array, T x) { array.CompareExchange(0, x, x); };
static_assert(HasFetchAdd<double> && !HasFetchAdd<bool>);
static_assert(HasCompareExchange<int> && !HasCompareExchange<double>);

TEST_P(Atomics, BulkAndSingleUpdatesLoseNothing) {
  const int rounds = one_node() ? 20000 : 150;
  for (const int64_t size : {5, 3001}) {
    ASSERT_OK_AND_ASSIGN(auto counts, Array<int64_t>::Create(team(), size));
    const std::vector<int64_t> ones(size, 1);
    std::vector<int64_t> expected(size, int64_t{rounds} * ranks());
    Random random(3);
    for (int round = 0; round < rounds; ++round) {
      ASSERT_OK(counts.AccumulateAsync(counts.bounds(), ones));
      const int64_t index = random.IndexIn<1>(size);
      counts.FetchAdd(index, 10);
      counts.AccumulateAsync(index, 100);
      expected[index] += int64_t{110} * ranks();
    }
    EXPECT_EQ(Snapshot(counts), expected);
  }
}

TEST_P(Atomics, OneRanksReplacesApplyInOrder) {
  constexpr int64_t kWidth = 3000;  // Long and short messages take different routes through MPI.
  ASSERT_OK_AND_ASSIGN(auto array, Array<int64_t>::Create(team(), kWidth * ranks()));
  const Box<1> target(next() * kWidth, (next() + 1) * kWidth);
  std::vector<std::vector<int64_t>> rows;
  for (int64_t round = 0; round < 40; ++round) {
    ASSERT_OK(array.AccumulateAsync(target, rows.emplace_back(kWidth, round), Op::kReplace));
    array.AccumulateAsync(target.lo() + round, -round, Op::kReplace);
  }
  ASSERT_OK(team().Sync());
  std::vector<int64_t> expected(kWidth, 39);
  expected[39] = -39;
  EXPECT_TRUE(std::ranges::equal(array.Local().span(), expected));
}

TEST_P(Atomics, ManyShortOnesApplyInOrder) {
  ASSERT_OK_AND_ASSIGN(auto array, Array<int64_t>::Create(team(), ranks()));
  for (int64_t round = 0; round < 20; ++round) {
    const int64_t count = 900 + round;
    for (int64_t i = 0; i <= count; ++i) array.AccumulateAsync(next(), i, Op::kReplace);
    array.AccumulateAsync(next(), 2, Op::kProduct);
    EXPECT_EQ(array.Load(next()), 2 * count);
  }
}

TEST_P(Atomics, FetchedCountsAreUnique) {
  const int each = one_node() ? 20000 : 200;
  ASSERT_OK_AND_ASSIGN(auto counters, Array<int64_t>::Create(team(), 2));
  std::vector<int64_t> added;
  std::vector<int64_t> exchanged;
  for (int i = 0; i < each; ++i) {
    added.push_back(counters.FetchAdd(0, 1));
    int64_t seen = counters.Load(1);
    for (int64_t guess = -1; guess != seen; seen = counters.CompareExchange(1, guess, guess + 1)) {
      guess = seen;
    }
    exchanged.push_back(seen);
  }
  std::vector<int64_t> expected(int64_t{each} * ranks());
  std::iota(expected.begin(), expected.end(), 0);
  for (const auto& counts : {added, exchanged}) {
    ASSERT_OK_AND_ASSIGN(auto all, team().AllGather(counts));
    std::ranges::sort(all);
    EXPECT_EQ(all, expected);
  }
}

TEST_P(Atomics, PollingOwnElementServesOthers) {
  ASSERT_OK_AND_ASSIGN(auto flags, Array<int>::Create(team(), ranks()));
  if (rank() == 0) flags.Store(0, 1);
  while (flags.Load(rank()) == 0) {
  }
  flags.Store(next(), 1);
  EXPECT_EQ(Snapshot(flags), std::vector(ranks(), 1));
}

TEST_P(Atomics, PollingAnArrayOfAOneNodeTeamServesOthers) {
  ASSERT_OK_AND_ASSIGN(const Team alone, team().Split(rank()));
  ASSERT_OK_AND_ASSIGN(const auto idle, Array<int>::Create(alone, 1));
  ASSERT_OK_AND_ASSIGN(auto flags, Array<int>::Create(team(), ranks()));
  if (rank() == last()) flags.Store(0, 1);
  while (rank() == 0 && std::atomic_ref(flags.Local()(0)).load() == 0) EXPECT_EQ(idle.Get(0), 0);
  ASSERT_OK(team().Sync());
}

// Each of these is a race, but one that must not starve the writer.
TEST_P(Atomics, PollingOwnElementWithPlainReadsServesOthers) {
  if (team().options().check) GTEST_SKIP();
  ASSERT_OK_AND_ASSIGN(auto flags, Array<int>::Create(team(), ranks()));
  std::array<int, 1> seen = {};
  const std::vector<std::function<absl::Status()>> reads = {
      [&] { return seen[0] = flags.Get(0), absl::OkStatus(); },
      [&] { return flags.Get({0, 1}, seen); },
      [&] { return flags.Gather(std::array<int64_t, 1>{0}, seen); }};
  for (int turn = 1; const auto& read : reads) {
    if (rank() == last()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      flags.Store(0, turn);
    }
    while (rank() == 0 && seen[0] != turn) ASSERT_OK(read());
    ASSERT_OK(team().Sync());
    ++turn;
  }
}

}  // namespace
}  // namespace garray::test

#include "garray/algorithms/sort.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <vector>

#include "garray/algorithms/internal/quick_sort.h"
#include "garray/base/internal/element.h"
#include "tests/operands.h"

namespace garray::test {
namespace {

using Sorts = AlgorithmTest;
ON_ALL_NODE_LAYOUTS(Sorts);

constexpr int64_t kMin = std::numeric_limits<int64_t>::min();
constexpr int64_t kMax = std::numeric_limits<int64_t>::max();

void CheckSorts(Modelled<1>& a, const Box<1>& in_a, Modelled<1>& b, const Box<1>& in_b) {
  std::vector<int64_t> keys = a.Read(in_a);
  const std::vector<int64_t> before = keys;
  ASSERT_OK(Sort(b.array.Slice(in_b)));
  std::vector<int64_t> others = b.Read(in_b);
  std::ranges::sort(others);
  b.Write(in_b, others);
  ASSERT_TRUE(b.Matches());

  // Each value names the place that its key came from.
  std::vector<int64_t> places(keys.size());
  std::iota(places.begin(), places.end(), 0);
  if (b.array.team().rank() == 0) ASSERT_OK(b.array.Put(in_b, places));
  ASSERT_OK(SortByKey(a.array.Slice(in_a), b.array.Slice(in_b), std::greater()));
  std::ranges::sort(keys, std::greater());
  a.Write(in_a, keys);
  ASSERT_TRUE(a.Matches());
  b.model = Snapshot(b.array);
  std::vector<int64_t> moved = b.Read(in_b);
  for (size_t i = 0; i < keys.size(); ++i) ASSERT_EQ(before.at(moved[i]), keys[i]);
  std::ranges::sort(moved);
  ASSERT_EQ(moved, places);
}

TEST_P(Sorts, MatchInEveryDistribution) {
  for (const int size : {0, 1, ranks() + 1, 2003}) ForEachPair<1>(team(), size, CheckSorts);
}

TEST_P(Sorts, HandleHostileKeys) {
  constexpr int64_t kSize = 200003;  // Past what the radix sort buffers.
  Random random(9);
  const std::vector<std::function<int64_t(int64_t)>> patterns = {
      [](int64_t /*i*/) { return 7; },
      [](int64_t i) { return i; },
      [](int64_t i) { return -i; },
      [&](int64_t /*i*/) { return random.Between(kMin, kMax); },
      [&](int64_t i) { return i % 3 == 0   ? kMin
                              : i % 3 == 1 ? kMax
                                           : random.Between(-5, 5); },
      [&](int64_t /*i*/) { return random.Between(0, kMax) >> random.Below(63); },
  };
  for (const auto& pattern : patterns) {
    std::vector<int64_t> keys(kSize);
    for (int64_t i = 0; i < kSize; ++i) keys[i] = pattern(i);
    Modelled<1> line(team(), Distribution<1>::Block(kSize, ranks()).value(), keys);
    ASSERT_OK(Sort(line.array));
    std::ranges::sort(line.model);
    EXPECT_TRUE(line.Matches());

    Modelled<1> by_comparing(team(), line.array.distribution(), keys);
    ASSERT_OK(Sort(by_comparing.array, [](int64_t a, int64_t b) { return a < b; }));
    EXPECT_EQ(Snapshot(by_comparing.array), line.model);
  }
}

TEST_P(Sorts, PutNansLastAndCarryOtherTypes) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const auto six = Distribution<1>::Block(6, ranks()).value();
  Modelled<1, float> keys(team(), six, {2.5F, -NAN, -kInfinity, kInfinity, -3, 0});
  Modelled<1, char> values(team(), six, {'d', 'f', 'a', 'e', 'b', 'c'});
  ASSERT_OK(SortByKey(keys.array, values.array));
  EXPECT_EQ(Snapshot(values.array), (std::vector{'a', 'b', 'c', 'd', 'e', 'f'}));
  EXPECT_ERROR(SortByKey(keys.array, values.array.Slice({0, 5})), kInvalidArgument,
               "shapes differ");
}

// Sorts `keys` by a wrong order, which must be refused with every key still beside its value.
template <class T, class Less>
void ExpectRefusal(const Team& team, const std::vector<T>& keys, const Less& less) {
  const auto blocks = Distribution<1>::Block(std::ssize(keys), team.size()).value();
  std::vector<int64_t> places(keys.size());
  std::iota(places.begin(), places.end(), 0);
  Modelled<1, T> sorted(team, blocks, keys);
  Modelled<1> values(team, blocks, places);
  EXPECT_ERROR(SortByKey(sorted.array, values.array, less), kInvalidArgument,
               "the comparator is not a strict weak order");
  const std::vector<T> after = Snapshot(sorted.array);
  std::vector<int64_t> moved = Snapshot(values.array);
  for (size_t i = 0; i < keys.size(); ++i) {
    ASSERT_EQ(internal::LoadBytes<int64_t>(&keys.at(moved[i])),
              internal::LoadBytes<int64_t>(&after[i]));
  }
  std::ranges::sort(moved);
  EXPECT_EQ(moved, places);
}

TEST_P(Sorts, RefuseAWrongOrderAndLoseNothing) {
  using Less = std::function<bool(int64_t, int64_t)>;
  Random own(rank());
  const std::vector<Less> orders = {
      std::less_equal(),
      std::greater_equal(),
      std::not_equal_to(),
      [](int64_t /*a*/, int64_t /*b*/) { return true; },
      [](int64_t a, int64_t b) { return (a + 1) % 3 == b % 3; },
      [](int64_t a, int64_t b) { return a / 30 < b / 30 || a % 30 < b % 30; },
      [](int64_t a, int64_t b) { return a / 30 < b / 30 && a % 30 < b % 30; },
      [](int64_t a, int64_t b) { return a + 5 < b; },
      [&](int64_t /*a*/, int64_t /*b*/) { return own.Below(2) == 0; },
  };
  const std::vector<int64_t> keys = Random(4).Values(3001, 0, 899);
  for (size_t i = 0; i < orders.size(); ++i) {
    SCOPED_TRACE(i);
    ExpectRefusal(team(), keys, orders[i]);
  }
  for (const int size : {1, 2, 3001}) ExpectRefusal(team(), std::vector<int64_t>(size), orders[0]);
  if (ranks() == 1) return;
  ExpectRefusal(team(), keys, rank() == 0 ? Less(std::less()) : Less(std::greater()));
}

TEST_P(Sorts, RefuseNansUnderTheProgramsOwnOrder) {
  Random random(6);
  for (const int size : {3, 40, 3001}) {
    for (const int nans : {1, size / 3}) {
      std::vector<double> keys(size);
      for (int i = 0; i < size; ++i) keys[i] = (i * 7919) % size;
      for (int i = 0; i < nans; ++i) keys[random.Below(size)] = NAN;
      ExpectRefusal(team(), keys, std::greater());
    }
  }
}

// McIlroy, "A killer adversary for quicksort", 1999: a right order, which settles the keys only as
// they are compared, so that every pivot is among the least.
TEST(QuickSorter, TakesFewComparisonsAgainstAnAdversary) {
  constexpr int kSize = 1 << 13;
  std::vector<int> keys(kSize, kSize);
  keys[0] = 1;  // So that they do not come out as sorted already.
  keys[1] = 0;
  int settled = 2;
  int likely_pivot = 0;
  int comparisons = 0;
  const auto less = [&](int a, int b) {
    ++comparisons;
    if (keys[a] == kSize && keys[b] == kSize) keys[a == likely_pivot ? a : b] = settled++;
    if (keys[a] == kSize || keys[b] == kSize) likely_pivot = keys[a] == kSize ? a : b;
    return keys[a] < keys[b];
  };
  std::vector<int> items(kSize);
  std::iota(items.begin(), items.end(), 0);
  internal::QuickSorter<int, decltype(less)>(less).Sort(items);
  EXPECT_TRUE(std::ranges::is_sorted(items, {}, [&](int item) { return keys[item]; }));
  EXPECT_LT(comparisons, 4 * 13 * kSize);
}

}  // namespace
}  // namespace garray::test

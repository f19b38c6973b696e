#include "garray/algorithms/sort.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <vector>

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

}  // namespace
}  // namespace garray::test

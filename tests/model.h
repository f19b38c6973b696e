// A serial model of an array, and random inputs that are the same on every rank.
#ifndef TESTS_MODEL_H_
#define TESTS_MODEL_H_

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

#include "garray/layout/box.h"
#include "garray/layout/distribution.h"
#include "tests/status_matchers.h"

namespace garray::test {

using internal::Coordinates;

class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  // From `least` to `most`, inclusive.
  int64_t Between(int64_t least, int64_t most) {
    return std::uniform_int_distribution(least, most)(engine_);
  }
  int Below(int limit) { return static_cast<int>(Between(0, limit - 1)); }

  template <int N>
  Index<N> IndexIn(const Index<N>& shape) {
    Index<N> index = shape;
    for (int64_t& i : Coordinates(index)) i = Between(0, i - 1);
    return index;
  }

  // Sometimes empty, sometimes whole in a dimension, sometimes with steps.
  template <int N>
  Box<N> BoxIn(const Index<N>& shape, bool steps = true) {
    Index<N> lo = {};
    Index<N> hi = shape;
    Index<N> step = internal::UniformIndex<N>(1);
    for (int d = 0; d < N; ++d) {
      const int64_t extent = Coordinates(shape)[d];
      if (Below(4) > 0 && extent > 0) {
        Coordinates(lo)[d] = Between(0, extent - 1);
        Coordinates(hi)[d] = Between(Coordinates(lo)[d] + (Below(16) > 0 ? 1 : 0), extent);
      }
      if (steps && Below(3) == 0) Coordinates(step)[d] = Between(2, 7);
    }
    return {lo, hi, step};
  }

  std::vector<int64_t> Values(int64_t count, int64_t least = -99, int64_t most = 99) {
    std::vector<int64_t> values(count);
    for (int64_t& value : values) value = Between(least, most);
    return values;
  }

 private:
  std::mt19937_64 engine_;
};

// The position of `index` in row-major order.
template <int N>
int64_t Flatten(const Index<N>& shape, const Index<N>& index) {
  int64_t position = 0;
  for (int d = 0; d < N; ++d) position = (position * Coordinates(shape)[d]) + Coordinates(index)[d];
  return position;
}

// One of each kind: blocks on the automatic grid and on a given one, irregular blocks with an empty
// one among them, blocks on fewer ranks, and unless `contiguous`, cyclic and block-cyclic.
template <int N>
std::vector<Distribution<N>> AllDistributions(const Index<N>& shape, int ranks,
                                              bool contiguous = false) {
  Random random(ranks);
  const Distribution<N> block = Distribution<N>::Block(shape, ranks).value();
  Index<N> grid = internal::UniformIndex<N>(1);
  Coordinates(grid)[N - 1] = ranks;
  const Index<N> block_grid = block.grid();
  std::vector<std::vector<int64_t>> cuts(N);
  Index<N> tile;
  for (int d = 0; d < N; ++d) {
    const int64_t parts = Coordinates(block_grid)[d];
    cuts[d] = random.Values(parts + 1, 0, block.extent(d));
    cuts[d].front() = 0;
    cuts[d].back() = block.extent(d);
    if (parts > 1) cuts[d][1] = cuts[d][2];
    std::ranges::sort(cuts[d]);
    Coordinates(tile)[d] = random.Between(2, 4);
  }
  std::vector<Distribution<N>> all = {block};
  if constexpr (N == 1) {
    all.push_back(Distribution<N>::Irregular(cuts[0]).value());
  } else {
    all.push_back(Distribution<N>::Irregular(cuts).value());
    all.push_back(Distribution<N>::BlockOnGrid(shape, grid).value());
  }
  if (ranks > 1) all.push_back(Distribution<N>::Block(shape, ranks - 1).value());
  if (!contiguous) {
    all.push_back(Distribution<N>::BlockCyclic(shape, internal::UniformIndex<N>(1), ranks).value());
    all.push_back(Distribution<N>::BlockCyclicOnGrid(shape, tile, grid).value());
  }
  return all;
}

// Collective: all elements in row-major order, once every rank's operations are done.
template <class Array>
std::vector<typename Array::value_type> Snapshot(const Array& array) {
  std::vector<typename Array::value_type> all(array.size());
  EXPECT_TRUE(HasStatus(array.team().Sync(), Code::kOk));
  EXPECT_TRUE(HasStatus(array.Get(array.bounds(), all), Code::kOk));
  EXPECT_TRUE(HasStatus(array.team().Sync(), Code::kOk));
  return all;
}

}  // namespace garray::test

#endif  // TESTS_MODEL_H_

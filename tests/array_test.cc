// Puts, gets and accumulates of boxes against a serial model, and the refusal of bad ones.
#include "garray/array/array.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "tests/model.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

using Arrays = TeamTest;
ON_ALL_NODE_LAYOUTS(Arrays);

// A buffer for a box with gaps between its rows, in row-major or column-major order.
template <int N>
struct PaddedBuffer {
  PaddedBuffer(const Box<N>& box, Random& random) {
    const bool reversed = random.Below(3) == 0;
    int64_t stride = random.Between(1, 4) / 4 + 1;
    for (int k = N - 1; k >= 0; --k) {
      const int d = reversed ? N - 1 - k : k;
      Coordinates(strides)[d] = stride;
      stride = (stride * std::max<int64_t>(box.extent(d), 1)) + random.Below(2);
    }
    memory = random.Values(stride);
    box.ForEach([&](const Index<N>& index) {
      int64_t& at = places.emplace_back(0);
      for (int d = 0; d < N; ++d) {
        at += (Coordinates(index)[d] - box.lo(d)) / box.step(d) * Coordinates(strides)[d];
      }
    });
  }

  Index<N> strides;
  std::vector<int64_t> memory;
  std::vector<int64_t> places;  // Of the box's elements in `memory`.
};

// Draws one operation, applies it to the model, and on the rank that `acts` to the array too.
template <int N>
void Step(Array<int64_t, N>& array, std::vector<int64_t>& model, Random& random, bool acts) {
  const Box<N> box = random.BoxIn<N>(array.shape());
  SCOPED_TRACE(box.ToString());
  PaddedBuffer<N> padded(box, random);
  const Buffer<const int64_t, N> strided(padded.memory, padded.strides);
  std::vector<int64_t*> elements;
  std::vector<int64_t> before;
  std::vector<int64_t> values;
  box.ForEach([&](const Index<N>& index) {
    elements.push_back(&model[Flatten<N>(array.shape(), index)]);
    before.push_back(*elements.back());
    values.push_back(padded.memory[padded.places[values.size()]]);
  });
  const auto update = [&](int64_t keep, int64_t scale) {
    for (size_t i = 0; i < values.size(); ++i)
      *elements[i] = (before[i] * keep) + (values[i] * scale);
  };
  const int kind = random.Below(9);
  if (kind <= 2) update(0, 1);
  if (kind == 3 || kind == 4) update(1, 1);
  if (kind == 5) update(1, -3);
  if (!acts) return;

  Request request;
  std::vector<int64_t> results(values.size());
  std::vector<int64_t> expected = padded.memory;
  for (size_t i = 0; i < before.size(); ++i) expected[padded.places[i]] = before[i];
  switch (kind) {
    case 0:
      ASSERT_OK(array.Put(box, values));
      break;
    case 1:
      ASSERT_OK(array.PutAsync(box, strided, &request));
      request.Wait();
      std::ranges::fill(padded.memory, -1);
      array.FlushAll();
      break;
    case 2:
      ASSERT_OK(array.FetchOp(box, values, results, Op::kReplace));
      ASSERT_EQ(results, before);
      break;
    case 3:
      ASSERT_OK(array.Accumulate(box, strided));
      break;
    case 4:
      ASSERT_OK(array.FetchOp(box, values, values, Op::kSum));
      ASSERT_EQ(values, before);
      break;
    case 5:
      ASSERT_OK(array.AccumulateScaledAsync(box, strided, -3));
      array.FlushLocalAll();
      std::ranges::fill(padded.memory, -1);
      array.team().FlushAll();
      break;
    case 6:
      ASSERT_OK(array.Get(box, results));
      ASSERT_EQ(results, before);
      break;
    case 7:
      ASSERT_OK(array.GetAsync(box, {padded.memory, padded.strides}, &request));
      while (!request.Test()) {
      }
      ASSERT_EQ(padded.memory, expected);
      break;
    default:
      ASSERT_OK(array.Load(box, {padded.memory, padded.strides}));
      ASSERT_EQ(padded.memory, expected);
  }
}

template <int N>
void CheckAgainstModel(const Team& team, const Index<N>& shape, int rounds) {
  Random random(7);
  for (const Distribution<N>& distribution : AllDistributions<N>(shape, team.size())) {
    SCOPED_TRACE(distribution.ToString());
    ASSERT_OK_AND_ASSIGN(auto array, Array<int64_t, N>::Create(team, distribution, {.fill = 5}));
    std::vector<int64_t> model(array.size(), 5);
    for (int round = 0; round < rounds; ++round) {
      const bool acts = random.Below(team.size()) == team.rank();
      for (int step = 0; step < 6; ++step) Step(array, model, random, acts);
      for (int step = 0; step < 4 && array.size() > 0; ++step) {
        const Index<N> index = random.IndexIn<N>(shape);
        int64_t& element = model[Flatten<N>(shape, index)];
        if (acts) {
          EXPECT_EQ(array.Get(index), element);
          array.Put(index, step);
        }
        element = step;
      }
      ASSERT_OK(team.Sync());
    }
    const auto local = array.Local();
    EXPECT_EQ(local.size(), array.distribution().LocalSize(team.rank()));
    local.bounds().ForEach([&](const Index<N>& index) {
      ASSERT_EQ(local[index], model[Flatten<N>(shape, local.GlobalIndex(index))]);
    });
  }
}

TEST_P(Arrays, TinyOnesMatchTheModel) {
  for (const int size : {0, 1, ranks() - 1, ranks() + 1}) CheckAgainstModel<1>(team(), size, 3);
  CheckAgainstModel<2>(team(), {3, 0}, 1);
}

TEST_P(Arrays, MatchTheModel) {
  CheckAgainstModel<1>(team(), 101, 10);
  CheckAgainstModel<1>(team(), 3001, 3);
  CheckAgainstModel<2>(team(), {17, 23}, 10);
  CheckAgainstModel<7>(team(), {3, 1, 2, 4, 2, 3, 5}, 3);
}

TEST_P(Arrays, MatchTheModelInSmallMessages) {
  const SmallMessages chunks(40);
  CheckAgainstModel<2>(team(), {9, 29}, 6);
}

TEST_P(Arrays, LocalStoresAreVisibleAfterSync) {
  ASSERT_OK_AND_ASSIGN(auto grid, Array<double, 2>::Create(team(), {5, 7}));
  EXPECT_EQ(Snapshot(grid), std::vector(35, 0.0));
  const auto block = grid.Local();
  EXPECT_EQ(reinterpret_cast<uintptr_t>(block.data()) % 64, 0U);
  for (int64_t i = 0; i < block.extent(0); ++i) {
    for (int64_t j = 0; j < block.extent(1); ++j) {
      block(i, j) = static_cast<double>((block.GlobalIndex(0, i) * 7) + block.GlobalIndex(1, j));
    }
  }
  std::vector<double> expected(35);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(Snapshot(grid), expected);
}

TEST_P(Arrays, HoldAnyTriviallyCopyableType) {
  struct Record {
    explicit Record(char letter) { text.fill(letter); }
    std::array<char, 13> text;
  };
  constexpr int64_t kSize = 5000;  // Some records straddle two stripes.
  ASSERT_OK_AND_ASSIGN(auto records, Array<Record>::Create(team(), kSize, {.fill = Record('a')}));
  if (rank() == 0) {
    std::vector all(kSize, Record('b'));
    ASSERT_OK(records.FetchOp(records.bounds(), all, all, Op::kReplace));
    EXPECT_TRUE(std::ranges::all_of(all, [](Record r) { return r.text == Record('a').text; }));
    EXPECT_EQ(records.FetchOp(kSize - 1, Record('c'), Op::kReplace).text, Record('b').text);
    EXPECT_EQ(records.Load(kSize - 1).text, Record('c').text);
    EXPECT_EQ(records.Get(kSize - 2).text, Record('b').text);
    EXPECT_ERROR(records.Accumulate(records.bounds(), all), kInvalidArgument, "opaque 13-byte");
  }
}

TEST_P(Arrays, BufferMayBePartOfTheArray) {
  const int64_t size = int64_t{10} * ranks();
  ASSERT_OK_AND_ASSIGN(auto line, Array<int64_t>::Create(team(), size));
  std::vector<int64_t> model(size);
  std::iota(model.begin(), model.end(), 0);
  if (rank() == 0) {
    const std::span own = line.Local().span();
    ASSERT_OK(line.Put(line.bounds(), model));
    ASSERT_OK(line.Put({1, 10, 2}, own.first(5)));
    ASSERT_OK(line.Accumulate({1, 4}, own.first(3)));
    ASSERT_OK(line.Get({0, 6, 2}, own.subspan(2, 3)));
  }
  std::ranges::copy(std::vector{0, 0, 0, 2, 4, 2, 6, 3, 8, 4}, model.begin());
  EXPECT_EQ(Snapshot(line), model);
}

TEST_P(Arrays, RefuseBadTransfersAndChangeNothing) {
  ASSERT_OK_AND_ASSIGN(auto grid, Array<double, 2>::Create(team(), {4, 6}, {.name = "grid"}));
  std::vector<double> four(4, 1.0);
  std::vector<double> five(5, 1.0);
  const Box<2> square({0, 0}, {2, 2});
  EXPECT_ERROR(grid.Put({{3, 0}, {5, 2}}, four), kOutOfRange,
               "array \"grid\": box [3, 5) x [0, 2) is outside shape [4, 6] (rank " +
                   std::to_string(rank()) + ")");
  EXPECT_ERROR(grid.Get({{-1, 0}, {1, 2}}, four), kOutOfRange, "outside");
  EXPECT_ERROR(grid.Put({{2, 2}, {0, 0}}, four), kInvalidArgument, "reversed");
  EXPECT_ERROR(grid.Put({{0, 0}, {2, 2}, {1, 0}}, four), kInvalidArgument, "step");
  EXPECT_ERROR(grid.PutAsync(square, five), kInvalidArgument, "4 elements, but the buffer has 5");
  EXPECT_ERROR(grid.FetchOp(square, four, five, Op::kSum), kInvalidArgument, "buffer has 5");
  EXPECT_ERROR(grid.FetchOp(square, five, four, Op::kSum), kInvalidArgument, "buffer has 5");
  EXPECT_ERROR(grid.Put(square, {four, {3, 1}}), kInvalidArgument, "spans 5 elements");
  EXPECT_ERROR(grid.Put(square, {four, {-2, 1}}), kInvalidArgument, "positive");
  EXPECT_ERROR(grid.Get(square, {four, {1, 1}}), kInvalidArgument, "overlap");
  EXPECT_ERROR(grid.Accumulate(square, four, Op::kOr), kInvalidArgument,
               "double elements have no operation \"or\"");
  ASSERT_OK(grid.Put({{9, 9}, {9, 12}}, std::vector<double>()));
  EXPECT_EQ(Snapshot(grid), std::vector(24, 0.0));

  ASSERT_OK_AND_ASSIGN(auto line, Array<double>::Create(team(), 10000));
  EXPECT_ERROR(line.Put({9997, 10001}, four), kOutOfRange, "outside");
  EXPECT_ERROR(line.Get({-1, 3}, four), kOutOfRange, "outside");
  EXPECT_ERROR(line.Get({0, 5}, four), kInvalidArgument, "buffer has 4");
}

TEST_P(Arrays, RefuseBadShapesOnEveryRank) {
  using Grid = Array<double, 2>;
  constexpr int64_t kHuge = int64_t{1} << 31;
  EXPECT_ERROR(Grid::Create(team(), {4, rank() == last() ? -4 : 4}), kInvalidArgument, "[4, -4]");
  EXPECT_ERROR(Grid::Create(team(), {kHuge * 4, kHuge}), kInvalidArgument, "overflows");
  EXPECT_ERROR(Grid::Create(team(), {kHuge, kHuge}), kInvalidArgument, "overflows");
  EXPECT_ERROR(Grid::Create(team(), {kHuge, 1 << 20}, {.name = "vast"}), kResourceExhausted,
               "of RAM");
  EXPECT_ERROR(Grid::Create(team(), Distribution<2>::Block({4, 4}, ranks() + 1).value()),
               kInvalidArgument, "but the team has");
  if (ranks() > 1) {
    const bool odd = rank() == last();
    EXPECT_ERROR(Grid::Create(team(), {4, odd ? 5 : 4}), kInvalidArgument, "shape [4, 5]");
    EXPECT_ERROR(Grid::Create(team(), {4, 4}, {.fill = odd ? 1 : 2}), kInvalidArgument, "filled");
    EXPECT_ERROR(
        odd ? Array<int>::Create(team(), 4).status() : Array<float>::Create(team(), 4).status(),
        kInvalidArgument, "of float elements");
  }
  ASSERT_OK(Grid::Create(team(), {4, 4}));
}

TEST_P(Arrays, FreeIsCollectiveAndFinal) {
  ASSERT_OK_AND_ASSIGN(auto a, Array<int>::Create(team(), 10000, {.name = "a"}));
  ASSERT_OK_AND_ASSIGN(auto b, Array<int>::Create(team(), 4, {.name = "b"}));
  if (ranks() > 1) {
    EXPECT_ERROR((rank() == 0 ? a : b).Free(), kInvalidArgument, "array \"b\"");
  }
  ASSERT_OK(a.Free());
  EXPECT_ERROR(a.Put({0, 1}, std::vector{1}), kFailedPrecondition, "freed");
  EXPECT_ERROR(a.Free(), kFailedPrecondition, "freed");
}

TEST_P(Arrays, BlockOutlivesItsOwnersHandle) {
  {
    ASSERT_OK_AND_ASSIGN(auto line, Array<int>::Create(team(), ranks(), {.fill = 3}));
    if (rank() == 0) {
      ASSERT_OK(team().Sync());
      EXPECT_EQ(line.FetchAdd(last(), 1), 3);
    }
  }
  if (rank() != 0) ASSERT_OK(team().Sync());
}

}  // namespace
}  // namespace garray::test

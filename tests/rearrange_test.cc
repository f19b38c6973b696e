// Copies that reshape or shift, packing, segmented scans, and reductions of pairs.
#include <algorithm>
#include <complex>
#include <cstdint>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include "garray/garray.h"
#include "tests/operands.h"

namespace garray::test {
namespace {

using Rearranging = AlgorithmTest;
ON_ALL_NODE_LAYOUTS(Rearranging);

TEST_P(Rearranging, ReshapesInRowMajorOrder) {
  Random random(1);
  const auto flat = AllDistributions<1>(200, ranks());
  for (size_t i = 0; const auto& distribution : AllDistributions<2>({12, 10}, ranks())) {
    Modelled<2> a(team(), distribution, random.Values(120));
    Modelled<1> b(team(), flat[i++ % flat.size()], random.Values(200));
    const Box<2> from({1, 0}, {12, 9}, {2, 1});
    const Box<1> to(3, 165, 3);
    ASSERT_OK(Copy(a.array.Slice(from), b.array.Slice(to)));
    b.Write(to, a.Read(from));
    EXPECT_TRUE(b.Matches()) << distribution.ToString();

    // Within one array, through the run-time form.
    const AnyArray any = a.array;
    ASSERT_OK(Copy(any.Slice({{0, 0}, {4, 6}}), any.Slice({{2, 1}, {10, 4}})));
    a.Write({{2, 1}, {10, 4}}, a.Read({{0, 0}, {4, 6}}));
    EXPECT_TRUE(a.Matches()) << distribution.ToString();
    EXPECT_ERROR(Copy(a.array, b.array), kInvalidArgument, "has [200], but");
  }
}

TEST_P(Rearranging, ShiftsWithinAnArray) {
  Random random(2);
  for (const auto& distribution : AllDistributions<2>({11, 9}, ranks())) {
    Modelled<2> a(team(), distribution, random.Values(99));
    const Box<2> low({0, 0}, {10, 7});
    const Box<2> high({1, 2}, {11, 9});
    for (const auto& [from, to] : {std::pair(low, high), std::pair(high, low)}) {
      ASSERT_OK(Copy(a.array.Slice(from), a.array.Slice(to)));
      a.Write(to, a.Read(from));
      EXPECT_TRUE(a.Matches()) << distribution.ToString();
    }
  }
}

template <int N>
void CheckPacking(const Team& team, const Index<N>& shape) {
  ForEachPair<N>(team, shape, [&](auto& a, const Box<N>& box, auto& mask, const Box<N>& mask_box) {
    // A flag of 256 has a zero low byte.
    const auto flag = [](int64_t x) { return x % 3 == 0 ? int64_t{256} : 0; };
    ASSERT_OK(Transform(mask.array, flag));
    std::ranges::transform(mask.model, mask.model.begin(), flag);
    const std::vector<int64_t> flags = mask.Read(mask_box);
    std::vector<int64_t> values = a.Read(box);
    Modelled<1> packed(team, Distribution<1>::Block(box.size() + 2, team.size()).value(),
                       std::vector<int64_t>(box.size() + 2, -1));
    int64_t count = 0;
    for (size_t i = 0; i < values.size(); ++i) {
      if (flags[i] != 0) packed.model[count++] = std::exchange(values[i], 2 * values[i]);
    }
    EXPECT_EQ(Pack(a.array.Slice(box), mask.array.Slice(mask_box), packed.array).value(), count);
    EXPECT_TRUE(packed.Matches());
    ASSERT_OK(Scale(packed.array, 2));
    EXPECT_EQ(Unpack(packed.array, mask.array.Slice(mask_box), a.array.Slice(box)).value(), count);
    a.Write(box, values);
    EXPECT_TRUE(a.Matches());
  });
}

TEST_P(Rearranging, PacksAndUnpacksByAMask) {
  CheckPacking<1>(team(), 41);
  CheckPacking<2>(team(), {7, 9});

  ASSERT_OK_AND_ASSIGN(auto values, Array<double>::Create(team(), 10));
  ASSERT_OK_AND_ASSIGN(auto odd, Array<bool>::CreateLike(values));
  ASSERT_OK(Generate(values, [](int64_t i) { return static_cast<double>(i); }));
  ASSERT_OK(Generate(odd, [](int64_t i) { return i % 2 == 1; }));
  EXPECT_ERROR(Pack(values, odd, values.Slice({0, 4})), kInvalidArgument, "picks 5 elements");
  EXPECT_ERROR(Pack(values, odd.Slice({0, 9}), values), kInvalidArgument, "shapes differ");
  EXPECT_ERROR(Pack(AnyArray(values), AnyArray(values), AnyArray(values)), kInvalidArgument,
               "bools or integers");
  EXPECT_EQ(Pack(values, odd, values).value(), 5);
  EXPECT_EQ(Snapshot(values), (std::vector<double>{1, 3, 5, 7, 9, 5, 6, 7, 8, 9}));
  EXPECT_EQ(Unpack(values, odd, values).value(), 5);
  EXPECT_EQ(Snapshot(values), (std::vector<double>{1, 1, 5, 3, 9, 5, 6, 7, 8, 9}));
}

TEST_P(Rearranging, ScansInSegments) {
  // The latest that is not zero, which does not commute.
  const auto append = [](int64_t a, int64_t b) { return b == 0 ? a : b; };
  for (const int64_t rarity : {2, 40}) {
    ForEachPair<2>(
        team(), {6, 11}, [&](auto& a, const Box<2>& box, auto& heads, const Box<2>& heads_box) {
          const auto flag = [=](int64_t x) { return x % rarity == 1 ? int64_t{1} : 0; };
          ASSERT_OK(Transform(heads.array, flag));
          std::ranges::transform(heads.model, heads.model.begin(), flag);
          const std::vector<int64_t> flags = heads.Read(heads_box);
          const auto expect = [&](bool exclusive, int64_t initial, auto combine) {
            std::vector<int64_t> values = a.Read(box);
            int64_t running = initial;
            for (size_t i = 0; i < values.size(); ++i) {
              if (flags[i] != 0) running = initial;
              const int64_t before = std::exchange(running, combine(running, values[i]));
              values[i] = exclusive ? before : running;
            }
            a.Write(box, values);
            EXPECT_TRUE(a.Matches());
          };
          const auto slice = a.array.Slice(box);
          ASSERT_OK(SegmentedInclusiveScan(slice, heads.array.Slice(heads_box), slice));
          expect(false, 0, std::plus());
          ASSERT_OK(SegmentedExclusiveScan(slice, heads.array.Slice(heads_box), slice, Op::kXor));
          expect(true, 0, std::bit_xor());
          ASSERT_OK(SegmentedInclusiveScan(slice, heads.array.Slice(heads_box), slice, append));
          expect(false, 0, append);
          ASSERT_OK(SegmentedExclusiveScan(slice, heads.array.Slice(heads_box), slice, 7, append));
          expect(true, 7, append);
        });
  }
}

TEST_P(Rearranging, ReducesPairs) {
  ForEachPair<2>(team(), {6, 7}, [](auto& a, const Box<2>& box, auto& b, const Box<2>& other) {
    const auto larger = [](int64_t x, int64_t y) { return std::max(x, y); };
    const std::vector<int64_t> x = a.Read(box);
    const std::vector<int64_t> y = b.Read(other);
    EXPECT_EQ(
        TransformReduce(a.array.Slice(box), b.array.Slice(other), int64_t{-999}, larger,
                        std::minus())
            .value(),
        std::inner_product(x.begin(), x.end(), y.begin(), int64_t{-999}, larger, std::minus()));
  });
  using Number = std::complex<float>;
  ASSERT_OK_AND_ASSIGN(const auto x, Array<Number>::Create(team(), 7, {.fill = Number(1, 2)}));
  ASSERT_OK_AND_ASSIGN(const auto y, Array<Number>::CreateLike(x, "y", Number(3, -1)));
  EXPECT_EQ(Dot(x, y).value(), Number(35, 35));
  EXPECT_EQ(ConjugatedDot(x, y).value(), Number(7, -49));
}

// Rows of every length up to several vectors, between arrays with different ghost cells.
TEST_P(Rearranging, ComputesOnRealRowsOfAnyLength) {
  for (const int64_t length : {1, 7, 8, 9, 31, 32, 33, 75}) {
    const auto rows = Distribution<2>::BlockOnGrid({7, length}, {ranks(), 1}).value();
    ASSERT_OK_AND_ASSIGN(auto x,
                         Array<float, 2>::Create(team(), rows, {.fill = 9.0F, .ghosts = {1, 2}}));
    ASSERT_OK_AND_ASSIGN(auto y, Array<float, 2>::Create(team(), rows, {.fill = 1.0F}));
    ASSERT_OK(Generate(x, [](const Index<2>& at) { return static_cast<float>(at[0] + at[1]); }));
    ASSERT_OK(Axpy(2, x, y));
    ASSERT_OK(Transform(x, y, y, [](float a, float b) { return b - a; }));
    float dot = 0;
    x.bounds().ForEach([&](const Index<2>& at) {
      dot += static_cast<float>((at[0] + at[1]) * (at[0] + at[1] + 1));
    });
    EXPECT_EQ(Dot(x, y).value(), dot) << length;
  }
}

}  // namespace
}  // namespace garray::test

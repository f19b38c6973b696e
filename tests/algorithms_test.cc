// Elementwise algorithms, reductions, scans and copies against the standard library.
#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "garray/algorithms/copy.h"
#include "garray/algorithms/elementwise.h"
#include "garray/algorithms/reduce.h"
#include "garray/algorithms/scan.h"
#include "tests/operands.h"

namespace garray::test {
namespace {

using Algorithms = AlgorithmTest;
ON_ALL_NODE_LAYOUTS(Algorithms);

template <int N>
void CheckElementwise(Modelled<N>& a, const Box<N>& in_a, Modelled<N>& b, const Box<N>& in_b) {
  const auto x = a.array.Slice(in_a);
  const auto y = b.array.Slice(in_b);
  std::vector<int64_t> xs = a.Read(in_a);
  std::vector<int64_t> ys = b.Read(in_b);
  const auto mix = [](int64_t p, int64_t q) { return (p * 7) - q; };
  ASSERT_OK(Transform(x, y, x, mix));
  std::ranges::transform(xs, ys, xs.begin(), mix);
  ASSERT_OK(Scale(y, 3));
  ASSERT_OK(Axpy(-2, x, y));
  std::ranges::transform(xs, ys, ys.begin(),
                         [](int64_t p, int64_t q) { return (3 * q) - (2 * p); });
  a.Write(in_a, xs);
  b.Write(in_b, ys);
  ASSERT_TRUE(a.Matches() && b.Matches());

  ASSERT_OK(Copy(y, x));
  ASSERT_OK(Fill(y, 9));
  a.Write(in_a, ys);
  b.Write(in_b, std::vector<int64_t>(ys.size(), 9));
  ASSERT_TRUE(a.Matches() && b.Matches());

  const auto number = [&](const Index<N>& index) { return Flatten<N>(a.array.shape(), index); };
  ASSERT_OK(Generate(x, number));
  in_a.ForEach([&](const Index<N>& index) { a.at(index) = number(index); });
  ASSERT_TRUE(a.Matches());
}

TEST_P(Algorithms, ElementwiseMatch) {
  ForEachPair<1>(team(), ranks() - 1, CheckElementwise<1>);
  ForEachPair<1>(team(), 9001, CheckElementwise<1>);
  ForEachPair<3>(team(), {7, 30, 41}, CheckElementwise<3>);
}

void CheckReductions(Modelled<2>& a, const Box<2>& in_a, Modelled<2>& b, const Box<2>& in_b) {
  const auto x = std::as_const(a.array).Slice(in_a);
  const std::vector<int64_t> xs = a.Read(in_a);
  const std::vector<int64_t> ys = b.Read(in_b);
  const auto dot = [&](const auto& other) {
    return std::inner_product(xs.begin(), xs.end(), other.begin(), int64_t{0});
  };
  const auto size = [](int64_t v) { return static_cast<double>(std::abs(v)); };
  EXPECT_EQ(Sum(x).value(), std::reduce(xs.begin(), xs.end()));
  EXPECT_EQ(Dot(x, b.array.Slice(in_b)).value(), dot(ys));
  EXPECT_EQ(Reduce(x, 1000, std::bit_xor()).value(),
            std::reduce(xs.begin(), xs.end(), int64_t{1000}, std::bit_xor()));
  EXPECT_EQ(Norm1(x).value(), std::transform_reduce(xs.begin(), xs.end(), 0.0, std::plus(), size));
  EXPECT_EQ(Norm2(x).value(), std::sqrt(static_cast<double>(dot(xs))));
  EXPECT_EQ(TransformReduce(x, 0, std::plus(), [](int64_t v) { return v == 3 ? 1 : 0; }).value(),
            std::ranges::count(xs, 3));
  if (xs.empty()) {
    EXPECT_ERROR(Min(x), kInvalidArgument, "is empty");
    return;
  }
  std::vector<Index<2>> indices;
  in_a.ForEach([&](const Index<2>& index) { indices.push_back(index); });
  ASSERT_OK_AND_ASSIGN(const auto least, Min(x));
  ASSERT_OK_AND_ASSIGN(const auto most, Max(x));
  EXPECT_EQ(least.value, std::ranges::min(xs));
  EXPECT_EQ(least.index, indices[std::ranges::min_element(xs) - xs.begin()]);
  EXPECT_EQ(most.index, indices[std::ranges::max_element(xs) - xs.begin()]);
  EXPECT_EQ(NormInf(x).value(), std::max(size(least.value), size(most.value)));
}

TEST_P(Algorithms, ReductionsMatch) {
  ForEachPair<2>(team(), {37, 53}, CheckReductions);
  ForEachPair<2>(team(), {2, 0}, CheckReductions);
}

TEST_P(Algorithms, FloatingPointExtremesAreRight) {
  using Limits = std::numeric_limits<double>;
  const auto with = [&](const std::vector<double>& values) {
    return Modelled<1, double>(
               team(), Distribution<1>::BlockCyclic(std::ssize(values), 1, ranks()).value(), values)
        .array;
  };
  const auto sum = [&](const std::vector<double>& values) {
    return ReproducibleSum(with(values)).value();
  };
  EXPECT_EQ(sum({1e308, 1e308, 0.1, -1e308, -1e308}), 0.1);
  EXPECT_EQ(sum(std::vector(10, -0.1)), -1.0);
  EXPECT_EQ(sum({1, 0x1p-53}), 1.0);  // A tie goes to even, unless anything at all lies below.
  EXPECT_EQ(sum({1, 0x1p-53, Limits::denorm_min()}), 1 + 0x1p-52);
  EXPECT_EQ(sum({Limits::min(), -Limits::denorm_min()}), Limits::min() - Limits::denorm_min());
  EXPECT_EQ(sum({Limits::max(), Limits::max()}), Limits::infinity());
  EXPECT_EQ(sum({1, -Limits::infinity()}), -Limits::infinity());
  EXPECT_TRUE(std::isnan(sum({Limits::infinity(), -Limits::infinity()})));
  EXPECT_EQ(sum({}), 0);
  EXPECT_DOUBLE_EQ(Norm2(with({3e200, -4e200})).value(), 5e200);
  EXPECT_DOUBLE_EQ(Norm2(with({3e-200, -4e-200})).value(), 5e-200);
  EXPECT_EQ(Max(with({1, Limits::quiet_NaN(), 5, Limits::quiet_NaN()}))->index, 1);
  EXPECT_TRUE(std::isnan(NormInf(with({1, Limits::quiet_NaN(), 5})).value()));

  ASSERT_OK_AND_ASSIGN(auto floats, Array<float>::Create(team(), 1001, {.fill = 1}));
  ASSERT_OK(Fill(floats.Slice({0, 1}), 0x1p24F));
  EXPECT_EQ(Sum(floats).value(), 0x1p24F + 1000);

  ASSERT_OK_AND_ASSIGN(auto waves, Array<std::complex<float>>::Create(team(), 4));
  ASSERT_OK(Fill(waves, {3, -4}));
  EXPECT_EQ(ReproducibleSum(waves).value(), std::complex<float>(12, -16));
  EXPECT_EQ(Norm2(waves).value(), 10);
}

template <int N>
void CheckScans(Modelled<N>& a, const Box<N>& in_a, Modelled<N>& b, const Box<N>& in_b) {
  const auto x = a.array.Slice(in_a);
  std::vector<int64_t> xs = a.Read(in_a);
  std::vector<int64_t> ys(xs.size());
  ASSERT_OK(ExclusiveScan(x, b.array.Slice(in_b)));
  std::exclusive_scan(xs.begin(), xs.end(), ys.begin(), int64_t{0});
  b.Write(in_b, ys);
  const auto last_odd = [](int64_t p, int64_t q) {
    return q % 2 != 0 ? q : p;
  };  // Not commutative.
  ASSERT_OK(ExclusiveScan(x, x, 101, last_odd));
  std::exclusive_scan(xs.begin(), xs.end(), ys.begin(), int64_t{101}, last_odd);
  ASSERT_OK(InclusiveScan(x, x, Op::kXor));
  std::inclusive_scan(ys.begin(), ys.end(), xs.begin(), std::bit_xor());
  a.Write(in_a, xs);
  ASSERT_TRUE(a.Matches() && b.Matches());
}

TEST_P(Algorithms, ScansMatch) {
  ForEachPair<1>(team(), ranks() - 1, CheckScans<1>);
  ForEachPair<1>(team(), 1001, CheckScans<1>);
  ForEachPair<3>(team(), {5, 6, 7}, CheckScans<3>);
}

TEST_P(Algorithms, LongCyclicBlocksMatch) {
  Random random(4);
  Modelled<1> a(team(), Distribution<1>::BlockCyclic(5000, 20, ranks()).value(),
                random.Values(5000));
  Modelled<1> b(team(), Distribution<1>::Block(5000, ranks()).value(), random.Values(5000));
  CheckElementwise<1>(a, {13, 4990}, b, {0, 4977});
}

TEST_P(Algorithms, EveryPermutationMatches) {
  const Index<3> shape = {9, 32, 21};
  Random random(1);
  const auto sources = AllDistributions<3>(shape, ranks());
  Index<3> axes = {0, 1, 2};
  size_t turn = 0;
  do {
    const auto permute = [&](const Index<3>& i) {
      return Index<3>{i[axes[0]], i[axes[1]], i[axes[2]]};
    };
    for (const auto& distribution : AllDistributions<3>(permute(shape), ranks())) {
      Modelled<3> from(team(), sources[turn++ / 2 % sources.size()],
                       random.Values(distribution.size()));
      Modelled<3> to(team(), distribution, random.Values(distribution.size()));
      const Box<3> box = turn % 2 == 0 ? from.array.bounds() : random.BoxIn<3>(shape);
      ASSERT_OK(Permute(from.array.Slice(box),
                        to.array.Slice({permute(box.lo()), permute(box.hi()), permute(box.step())}),
                        axes));
      box.ForEach([&](const Index<3>& index) { to.at(permute(index)) = from.at(index); });
      ASSERT_TRUE(to.Matches()) << distribution.ToString() << box.ToString();
    }
  } while (std::ranges::next_permutation(axes).found);
}

TEST_P(Algorithms, CopiesToAndFromSubTeams) {
  ASSERT_OK_AND_ASSIGN(auto whole, Array<int, 2>::Create(team(), {2, 11}));
  ASSERT_OK(Generate(whole, [](Index<2> i) { return static_cast<int>((100 * i[0]) + i[1]); }));
  const int color = rank() % 2;
  ASSERT_OK_AND_ASSIGN(const Team half, team().Split(color));
  ASSERT_OK_AND_ASSIGN(auto row, Array<int, 2>::Create(half, {1, 11}));
  const auto own_row = whole.Slice({{color, 0}, {color + 1, 11}});
  ASSERT_OK(CopyToSubTeam(own_row, row));
  EXPECT_EQ(Sum(row).value(), (1100 * color) + 55);
  ASSERT_OK(Transform(row, [](int v) { return -v; }));
  ASSERT_OK(color == 0 ? CopyFromSubTeam(row, own_row) : CopyFromSubTeam(nullptr, whole));
  EXPECT_EQ(Sum(whole).value(), 1100);

  EXPECT_ERROR(Copy(own_row, row), kInvalidArgument, "different teams");
  EXPECT_ERROR(CopyToSubTeam(whole, row), kInvalidArgument, "shapes differ");
  if (ranks() > 1) {
    EXPECT_ERROR(CopyFromSubTeam(row, whole.Slice({{0, 0}, {1, 11}})), kInvalidArgument,
                 "overlaps");
  }
  if (ranks() > 2) {
    EXPECT_ERROR(rank() == 0 ? CopyToSubTeam(own_row, row) : CopyToSubTeam(whole, nullptr),
                 kInvalidArgument, "only 1 of");
  }
  EXPECT_EQ(Sum(whole).value(), 1100);
}

TEST_P(Algorithms, RefuseMismatchesAndOverlapsOnEveryRank) {
  ASSERT_OK_AND_ASSIGN(auto a, Array<int, 2>::Create(team(), {4, 4}, {.fill = 1}));
  ASSERT_OK_AND_ASSIGN(auto b, Array<int, 2>::Create(team(), {4, 6}, {.fill = 2}));
  EXPECT_ERROR(Copy(b, a), kInvalidArgument, "has [4, 4], but");
  EXPECT_ERROR(Transpose(b, b), kInvalidArgument, "gives [6, 4]");
  EXPECT_ERROR(Transpose(a, a), kInvalidArgument, "overlaps");
  EXPECT_ERROR(Axpy(1, a.Slice({{0, 0}, {3, 4}}), a.Slice({{1, 0}, {4, 4}})), kInvalidArgument,
               "overlaps");
  EXPECT_ERROR(Permute(b.Slice({{0, 0}, {4, 4}}), a, {1, 1}), kInvalidArgument,
               "not a permutation");
  EXPECT_ERROR(Fill(a.Slice({{0, 0}, {4, rank() == last() ? 5 : 4}}), 0), kOutOfRange, "outside");
  EXPECT_ERROR(InclusiveScan(a, a, Op::kReplace), kInvalidArgument, "not a reduction");
  if (ranks() > 1) {
    EXPECT_ERROR(Fill(a, rank()), kInvalidArgument, "different arguments");
    EXPECT_ERROR(Reduce(a, rank(), std::plus()), kInvalidArgument, "different arguments");
    EXPECT_ERROR(Sum(rank() == 0 ? a : b), kInvalidArgument, "different arguments");
  }
  EXPECT_EQ(Sum(a).value(), 16);
  // Interleaved slices of one array do not overlap.
  ASSERT_OK(Axpy(5, a.Slice({{0, 0}, {4, 4}, {1, 2}}), a.Slice({{0, 1}, {4, 4}, {1, 2}})));
  EXPECT_EQ(Sum(a).value(), 56);
}

}  // namespace
}  // namespace garray::test

// Dense products against a serial model. The elements are small integers, so all sums are exact.
#include <array>
#include <complex>
#include <cstdint>
#include <limits>
#include <string>
#include <type_traits>
#include <vector>

#include "garray/garray.h"
#include "garray/linear/multiply.h"
#include "garray/linear/scalapack.h"
#include "tests/limits.h"
#include "tests/operands.h"

namespace garray::test {
namespace {

// With its small budget, a product of this size takes several tiles and panels.
using Dense = AlgorithmTest;
ON_ALL_NODE_LAYOUTS(Dense);

using Wide = std::complex<double>;

// An array in a random distribution, and a slice of it with a given shape.
template <class T, int N>
struct DenseOperand {
  static DenseOperand Make(const Team& team, const Index<N>& extents, Random& random) {
    Index<N> shape = extents;
    Index<N> lo = {};
    Index<N> hi = extents;
    Index<N> step = internal::UniformIndex<N>(1);
    const bool sliced = random.Below(2) == 0;
    for (int d = 0; sliced && d < N; ++d) {
      Coordinates(step)[d] = random.Below(4) == 0 ? random.Between(2, 3) : 1;
      Coordinates(lo)[d] = random.Between(0, 5);
      Coordinates(hi)[d] = Coordinates(lo)[d] + (Coordinates(extents)[d] * Coordinates(step)[d]);
      Coordinates(shape)[d] = Coordinates(hi)[d] + random.Between(0, 5);
    }
    auto all = AllDistributions<N>(shape, team.size());
    all.push_back(
        Distribution<N>::BlockCyclic(shape, internal::UniformIndex<N>(40), team.size()).value());
    const Distribution<N> distribution = all[random.Below(static_cast<int>(all.size()))];
    std::vector<T> values(distribution.size());
    for (T& value : values) value = Narrow(Wide(random.Below(7) - 3, random.Below(7) - 3));
    const bool ghosts =
        internal::DistributionAccess::LayoutOf(distribution).contiguous() && random.Below(2) == 0;
    return {{team, distribution, values, ghosts ? 1 : 0}, {lo, hi, step}};
  }

  static T Narrow(Wide value) {
    if constexpr (internal::Complex<T>) {
      return T(value);
    } else {
      return static_cast<T>(value.real());
    }
  }

  auto slice() { return whole.array.Slice(box); }
  std::string ToString() const {
    return box.ToString() + " of " + whole.array.distribution().ToString();
  }

  Modelled<N, T> whole;
  Box<N> box;
};

// Element (i, j) of op(matrix), which has so many rows and columns.
template <class T>
T ElementUnder(MatrixOp op, const std::vector<T>& matrix, int64_t rows, int64_t columns, int64_t i,
               int64_t j) {
  if (op == MatrixOp::kNone) return matrix[(i * columns) + j];
  const T value = matrix[(j * rows) + i];
  return op == MatrixOp::kTranspose ? value : DenseOperand<T, 1>::Narrow(std::conj(Wide(value)));
}

// A vector stands for a row of a or a column of b.
template <class T, int kA, int kB>
void CheckDense(const Team& team, int64_t m, int64_t n, int64_t k, Random& random) {
  constexpr int kC = kA + kB - 2;
  const auto pick = [&](int dims) {
    return dims == 1 ? MatrixOp::kNone : static_cast<MatrixOp>(random.Below(3));
  };
  const MatrixOp op_a = pick(kA);
  const MatrixOp op_b = pick(kB);
  const auto shape = []<int N>(std::integral_constant<int, N> /*dims*/, MatrixOp op, int64_t rows,
                               int64_t columns) {
    if constexpr (N == 1) {
      return rows * columns;
    } else {
      return op == MatrixOp::kNone ? Index<2>{rows, columns} : Index<2>{columns, rows};
    }
  };
  auto a =
      DenseOperand<T, kA>::Make(team, shape(std::integral_constant<int, kA>(), op_a, m, k), random);
  auto b =
      DenseOperand<T, kB>::Make(team, shape(std::integral_constant<int, kB>(), op_b, k, n), random);
  auto c = DenseOperand<T, kC>::Make(
      team, shape(std::integral_constant<int, kC>(), MatrixOp::kNone, m, n), random);
  const T alpha = DenseOperand<T, 1>::Narrow({2, -1});
  const T beta =
      DenseOperand<T, 1>::Narrow(std::array<Wide, 3>{0, 1, Wide(-2, 1)}[random.Below(3)]);
  SCOPED_TRACE(a.ToString() + " times " + b.ToString() + " into " + c.ToString());
  const std::vector<T> left = a.whole.Read(a.box);
  const std::vector<T> right = b.whole.Read(b.box);
  std::vector<T> result = c.whole.Read(c.box);
  for (int64_t i = 0; i < m * n; ++i) {
    T sum = 0;
    for (int64_t l = 0; l < k; ++l)
      sum += ElementUnder(op_a, left, m, k, i / n, l) * ElementUnder(op_b, right, k, n, l, i % n);
    result[i] = (alpha * sum) + (beta * result[i]);
  }
  c.whole.Write(c.box, result);
  if (beta == T(0)) ASSERT_OK(Fill(c.slice(), T(std::numeric_limits<float>::quiet_NaN())));
  ASSERT_OK(Multiply(a.slice(), b.slice(), c.slice(), {alpha, beta, op_a, op_b}));
  EXPECT_TRUE(c.whole.Matches());
}

TEST_P(Dense, MultipliesMatricesOfAnyShapeAndDistribution) {
  Random random(GetParam());
  // Square, then with each of a and b the largest, then thin and empty.
  const std::vector<std::array<int64_t, 3>> sizes = {
      {70, 61, 50}, {90, 3, 80}, {2, 75, 66}, {9, 8, 7}, {1, 1, 30},
      {20, 1, 1},   {1, 20, 1},  {5, 4, 0},   {0, 4, 5}, {4, 0, 5}};
  for (const auto [m, n, k] : sizes) {
    for (int round = 0; round < 3; ++round) CheckDense<double, 2, 2>(team(), m, n, k, random);
    CheckDense<std::complex<float>, 2, 2>(team(), m, n, k, random);
  }
}

TEST_P(Dense, MultipliesVectors) {
  Random random(GetParam());
  for (const auto [length, k] :
       std::vector<std::array<int64_t, 2>>{{90, 70}, {1, 9}, {9, 1}, {13, 11}, {3, 0}}) {
    for (int round = 0; round < 2; ++round) {
      CheckDense<float, 2, 1>(team(), length, 1, k, random);
      CheckDense<Wide, 2, 1>(team(), length, 1, k, random);
      CheckDense<Wide, 1, 2>(team(), 1, length, k, random);
    }
  }
}

TEST_P(Dense, KeepsItsBuffersWithinTheBudget) {
  if (kSanitized) GTEST_SKIP() << "a sanitizer holds on to freed memory";
  const auto dealt = Distribution<2>::BlockCyclic({600, 600}, {7, 7}, ranks()).value();
  ASSERT_OK_AND_ASSIGN(const auto a, Array<double, 2>::Create(team(), dealt, {.fill = 1.0}));
  ASSERT_OK_AND_ASSIGN(auto c, Array<double, 2>::Create(team(), {600, 600}));
  ASSERT_OK(
      Multiply(a, a, c));  // The BLAS, MPI and the other ranks' blocks take their memory once.
  ResetPeakBytes();
  const int64_t before = ResidentBytes();
  ASSERT_OK(Multiply(a, a, c, {.beta = 1}));
  EXPECT_LT(PeakBytes() - before, 1 << 20);  // A copy of a would take 2.7 MiB.
  EXPECT_EQ(Sum(c).value(), 1200.0 * 600 * 600);
}

TEST_P(Dense, RefusesMistakesOnEveryRank) {
  ASSERT_OK_AND_ASSIGN(auto a, Array<double, 2>::Create(team(), {4, 6}, {.name = "a"}));
  ASSERT_OK_AND_ASSIGN(auto c,
                       Array<double, 2>::Create(team(), {4, 4}, {.name = "c", .fill = 7.0}));
  ASSERT_OK_AND_ASSIGN(auto x, Array<double>::Create(team(), 4, {.name = "x"}));
  ASSERT_OK_AND_ASSIGN(auto y, Array<double>::CreateLike(x));
  const MultiplyOptions right = {.op_b = MatrixOp::kTranspose};
  EXPECT_ERROR(Multiply(a, a, c), kInvalidArgument,
               "array \"a\" of shape [4, 6] times array \"a\" of shape [4, 6] into");
  EXPECT_ERROR(Multiply(a, x, y), kInvalidArgument, "times array \"x\" of shape [4]");
  EXPECT_ERROR(Multiply(c, x, y, right), kInvalidArgument, "a vector takes no op");
  EXPECT_ERROR(Multiply(c, c, c), kInvalidArgument, "overlaps");
  EXPECT_ERROR(Multiply(a, a.Slice({{0, 0}, {4, rank() == last() ? 7 : 6}}), c, right), kOutOfRange,
               "outside");
  EXPECT_ERROR(Multiply(a, a, c, {.alpha = Wide(1, 1), .op_b = MatrixOp::kTranspose}),
               kInvalidArgument, "alpha");
  if (ranks() > 1)
    EXPECT_ERROR(Multiply(a, a, c, {.beta = rank(), .op_b = MatrixOp::kTranspose}),
                 kInvalidArgument, "different arguments");
  ASSERT_OK_AND_ASSIGN(const AnyArray whole, AnyArray::CreateLike(c, kElementType<int>));
  EXPECT_ERROR(Multiply(whole, whole, whole), kInvalidArgument, "real or complex");
  EXPECT_ERROR(Multiply(whole, AnyArray(a), AnyArray(c)), kInvalidArgument, "holds int32");
  EXPECT_ERROR(Multiply(AnyArray(x), AnyArray(y), AnyArray(c)), kInvalidArgument,
               "1, 1 and 2 dimensions");
  EXPECT_EQ(Sum(c).value(), 112);
}

// examples/solve shows that ScaLAPACK agrees.
TEST_P(Dense, DescribesItsBlocksForScalapack) {
  const auto dealt = Distribution<2>::BlockCyclicOnGrid({10, 30}, {3, 4}, {1, ranks()}).value();
  ASSERT_OK_AND_ASSIGN(auto a, Array<double, 2>::Create(team(), dealt));
  const auto stride = static_cast<int>(a.Local().stride(0));
  EXPECT_EQ(DescribeForScalapack(a, 5).value(),
            (ScalapackDescriptor{1, 5, 30, 10, 4, 3, 0, 0, stride}));
  ASSERT_OK_AND_ASSIGN(auto x, Array<double>::Create(team(), 4));
  EXPECT_ERROR(DescribeForScalapack(x, 0), kInvalidArgument, "shape [1, n]");
  if (ranks() == 1) return;
  ASSERT_OK_AND_ASSIGN(
      auto even,
      Array<double, 2>::Create(team(), Distribution<2>::Irregular({{0, 4, 7}, {0, 5}}).value()));
  EXPECT_EQ(DescribeForScalapack(even, 0).value()[5], 4);
  ASSERT_OK_AND_ASSIGN(
      auto uneven,
      Array<double, 2>::Create(team(), Distribution<2>::Irregular({{0, 3, 7}, {0, 5}}).value()));
  EXPECT_ERROR(DescribeForScalapack(uneven, 0), kInvalidArgument, "block-cyclic");
}

}  // namespace
}  // namespace garray::test

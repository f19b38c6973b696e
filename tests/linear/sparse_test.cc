// Sparse matrices against a serial model.
#include <algorithm>
#include <array>
#include <complex>
#include <cstdint>
#include <fstream>
#include <functional>
#include <limits>
#include <map>
#include <new>
#include <string>
#include <utility>
#include <vector>

#include "garray/garray.h"
#include "garray/graph/builder.h"
#include "garray/linear/read_matrix.h"
#include "garray/linear/sparse_multiply.h"
#include "garray/team/internal/team_state.h"
#include "tests/operands.h"

namespace garray::test {
namespace {

using Sparse = AlgorithmTest;
ON_ALL_NODE_LAYOUTS(Sparse);

template <class T>
using Entries = std::map<std::pair<int64_t, int64_t>, T>;

// Collective.
template <class T>
Entries<T> EntriesOf(const SparseMatrix<T>& matrix) {
  struct Entry {
    int64_t row;
    int64_t column;
    T value;
  };
  std::vector<Entry> own;
  EXPECT_TRUE(
      matrix.ForEachLocalEntry([&](int64_t i, int64_t j, T value) { own.push_back({i, j, value}); })
          .ok());
  const std::vector<Entry> all = matrix.team().AllGather(own).value();
  EXPECT_EQ(std::ssize(all), matrix.entry_count());
  Entries<T> entries;
  for (const Entry& entry : all) entries[{entry.row, entry.column}] = entry.value;
  return entries;
}

template <class T>
T SmallNumber(Random& random) {
  if constexpr (internal::Complex<T>) {
    return T(random.Below(7) - 3, random.Below(7) - 3);
  } else {
    return static_cast<T>(random.Below(7) - 3);
  }
}

// A band round the diagonal, so that some rows need no ghost, and a few entries anywhere.
template <class T>
SparseMatrix<T> RandomMatrix(const Team& team, const Index<2>& shape,
                             const SparseMatrixOptions& options, Random& random,
                             Entries<T>& model) {
  SparseMatrixBuilder<T> builder;
  for (int64_t k = 0; shape[0] * shape[1] > 0 && k < 3 * shape[0]; ++k) {
    const int64_t i = random.Between(0, shape[0] - 1);
    const int64_t near =
        std::clamp<int64_t>((i * shape[1] / shape[0]) + random.Between(-1, 1), 0, shape[1] - 1);
    const int64_t j = i < shape[0] / 8 ? random.Between(0, shape[1] - 1) : near;
    const T value = SmallNumber<T>(random);
    model[{i, j}] += value;
    if (random.Below(team.size()) == team.rank()) builder.Add(i, j, value);
  }
  return builder.Build(team, shape, options).value();
}

// Arrays of `rows` rows: the first lies as the matrix wants it.
template <int N>
std::vector<Distribution<N>> LayoutsFor(const Distribution<1>& rows, int64_t width, int ranks) {
  std::vector<int64_t> cuts = {0};
  for (int rank = 0; rank < ranks; ++rank) cuts.push_back(cuts.back() + rows.LocalSize(rank));
  if constexpr (N == 1) {
    auto all = AllDistributions<1>(rows.size(), ranks);
    all.insert(all.begin(), Distribution<1>::Irregular(cuts).value());
    return all;
  } else {
    auto all = AllDistributions<2>({rows.size(), width}, ranks);
    all.insert(all.begin(), Distribution<2>::Irregular({cuts, {0, width}}).value());
    return all;
  }
}

template <class T, int N>
void CheckSparse(const SparseMatrix<T>& a, const Entries<T>& model, MatrixOp op, int64_t width,
                 bool in_place, Random& random) {
  const Team& team = a.team();
  const bool plain = op == MatrixOp::kNone;
  const auto make = [&](const Distribution<1>& rows) {
    const auto all = LayoutsFor<N>(rows, width, team.size());
    std::vector<T> values(rows.size() * width);
    for (T& value : values) value = SmallNumber<T>(random);
    return Modelled<N, T>(team, all[in_place ? 0 : random.Below(static_cast<int>(all.size()))],
                          values, in_place ? random.Below(2) : 0);
  };
  auto x = make(plain ? a.column_distribution() : a.row_distribution());
  auto y = make(plain ? a.row_distribution() : a.column_distribution());
  const T alpha = SmallNumber<T>(random);
  const T beta = SmallNumber<T>(random);
  for (T& value : y.model) value *= beta;
  for (auto [at, value] : model) {
    if constexpr (internal::Complex<T>)
      value = op == MatrixOp::kConjugateTranspose ? std::conj(value) : value;
    const int64_t i = plain ? at.first : at.second;
    const int64_t j = plain ? at.second : at.first;
    for (int64_t k = 0; k < width; ++k)
      y.model[(i * width) + k] += alpha * value * x.model[(j * width) + k];
  }
  ASSERT_OK(Multiply(a, x.array, y.array, {alpha, beta, op}));
  EXPECT_TRUE(y.Matches()) << x.array.distribution().ToString() << " into "
                           << y.array.distribution().ToString();
}

template <class T>
void CheckAllProducts(const Team& team, const Index<2>& shape, const SparseMatrixOptions& options,
                      int seed) {
  Random random(seed);
  Entries<T> model;
  const SparseMatrix<T> a = RandomMatrix<T>(team, shape, options, random, model);
  EXPECT_EQ(a.shape(), shape);
  EXPECT_EQ(EntriesOf(a), model);
  for (const MatrixOp op : {MatrixOp::kNone, MatrixOp::kTranspose, MatrixOp::kConjugateTranspose}) {
    for (const bool in_place : {true, false}) {
      CheckSparse<T, 1>(a, model, op, 1, in_place, random);
      // The last takes several strips.
      CheckSparse<T, 2>(a, model, op, std::array{0, 1, 3, 70}[random.Below(4)], in_place, random);
    }
  }
}

TEST_P(Sparse, MultipliesVectorsAndTallArrays) {
  CheckAllProducts<int64_t>(team(), {1100, 1100}, {}, GetParam());
  CheckAllProducts<std::complex<double>>(team(), {40, 130}, {}, GetParam());
  for (const Index<2>& shape : {Index<2>{90, 2}, Index<2>{1, 50}, Index<2>{0, 5}, Index<2>{5, 0}})
    CheckAllProducts<int64_t>(team(), shape, {}, GetParam());
  const auto rows = AllDistributions<1>(300, ranks(), /*contiguous=*/true);
  CheckAllProducts<int64_t>(team(), {300, 300}, {.row_distribution = rows[1]}, 1);
  CheckAllProducts<int64_t>(team(), {300, 300},
                            {.row_distribution = rows.back(), .column_distribution = rows[1]}, 2);
}

TEST_P(Sparse, MultipliesSlicesAndIgnoresWhatTheResultHeld) {
  SparseMatrixBuilder<float> builder;
  if (rank() == last()) builder.Add(1, 2, 3);
  ASSERT_OK_AND_ASSIGN(const auto a, builder.Build(team(), {2, 3}));
  ASSERT_OK_AND_ASSIGN(
      auto both, Array<float>::Create(team(), 8, {.fill = std::numeric_limits<float>::infinity()}));
  ASSERT_OK(Fill(both.Slice({0, 6}), 2));
  ASSERT_OK(Multiply(a, both.Slice({0, 6, 2}), both.Slice({6, 8})));
  EXPECT_EQ(Snapshot(both), (std::vector<float>{2, 2, 2, 2, 2, 2, 0, 6}));
}

TEST_P(Sparse, SharesAGraphsArcsAndTakesASemiring) {
  constexpr double kFar = std::numeric_limits<double>::infinity();
  GraphBuilder builder;
  for (int64_t i = rank(); i < 30; i += ranks())
    builder.AddEdge(10 * i, 10 * (i + 1), static_cast<double>(i) + 0.5);
  if (rank() == 0) builder.AddEdge(0, 200, 1.0);
  ASSERT_OK_AND_ASSIGN(Graph graph, builder.Build(team(), {.name = "path"}));
  ASSERT_OK_AND_ASSIGN(const auto a, SparseMatrix<double>::FromGraph(graph));
  EXPECT_EQ((EntriesOf(a)[{3, 4}]), 3.5);
  EXPECT_EQ((EntriesOf(SparseMatrix<float>::FromGraph(graph).value())[{0, 20}]), 1);
  EXPECT_ERROR(SparseMatrix<int>::FromGraph(graph), kInvalidArgument,
               "int32 cannot hold the weight");

  ASSERT_OK_AND_ASSIGN(auto x, Array<double>::Create(team(), graph.distribution(), {.fill = kFar}));
  ASSERT_OK_AND_ASSIGN(auto y, Array<double>::CreateLike(x));
  ASSERT_OK(Fill(x.Slice({0, 1}), 0));
  const Semiring shortest = {.zero = kFar, .add = std::ranges::min, .multiply = std::plus()};
  ASSERT_OK(WithoutSyncs(team(), {x, y}, [&] {
    const int64_t before = internal::StateOf(team()).agreements();
    for (int step = 0; step < 30; ++step) {
      GARRAY_RETURN_IF_ERROR(Multiply(a, x, y, shortest, MatrixOp::kTranspose));
      GARRAY_RETURN_IF_ERROR(Transform(x, y, x, std::ranges::min));
    }
    EXPECT_EQ(internal::StateOf(team()).agreements(), before);
    return absl::OkStatus();
  }));
  EXPECT_EQ(x.Get(19), 19 * 19 / 2.0);
  EXPECT_EQ(x.Get(21), 21.5);

  // Other types for x and y: which vertices have an arc to one that is near.
  ASSERT_OK_AND_ASSIGN(auto found, Array<bool>::CreateLike(x));
  ASSERT_OK(Multiply(a, x, found, Semiring{false, std::logical_or(), [](double, double far) {
                                             return far < 1.5;
                                           }}));
  EXPECT_EQ(TransformReduce(found, 0, std::plus(), [](bool each) { return each ? 1 : 0; }).value(),
            2);
  EXPECT_ERROR(Multiply(a, x, y, shortest, MatrixOp::kConjugateTranspose), kInvalidArgument,
               "semiring");
  ASSERT_OK(graph.Free());
  EXPECT_ERROR(Multiply(a, x, y), kFailedPrecondition, "graph \"path\", which has been freed");
}

TEST_P(Sparse, AFailureWithoutSyncsReachesEveryRank) {
  const int64_t size = int64_t{2} * ranks();
  SparseMatrixBuilder<double> builder;
  for (int64_t i = 0; rank() == 0 && i < size; ++i) builder.Add(i, (i + 1) % size, 1);
  ASSERT_OK_AND_ASSIGN(const auto a, builder.Build(team(), {size, size}));
  ASSERT_OK_AND_ASSIGN(auto x, Array<double>::Create(team(), size, {.fill = 1.0}));
  ASSERT_OK_AND_ASSIGN(auto y, Array<double>::CreateLike(x));
  const Semiring failing = {0.0, std::plus(), [&](double entry, double factor) {
                              return rank() == last() ? throw std::bad_alloc() : entry * factor;
                            }};
  EXPECT_ERROR(WithoutSyncs(team(), {x, y},
                            [&] {
                              GARRAY_RETURN_IF_ERROR(Multiply(a, x, y, failing));
                              GARRAY_RETURN_IF_ERROR(Multiply(a, x, y));
                              return Sum(y).status();
                            }),
               kResourceExhausted, "memory");
  ASSERT_OK(Multiply(a, x, y));
  EXPECT_EQ(Sum(y).value(), size);
}

TEST_P(Sparse, RefusesMistakesOnEveryRank) {
  SparseMatrixBuilder<double> builder;
  if (rank() == last()) builder.Add(2, 4, 1);
  EXPECT_ERROR(builder.Build(team(), {3, 4}), kOutOfRange, "entry [2, 4] is outside shape [3, 4]");
  EXPECT_ERROR(builder.Build(team(), {-3, 5}), kInvalidArgument, "rows is -3");
  EXPECT_ERROR(builder.Build(team(), {3, int64_t{1} << 50}), kResourceExhausted, "use more ranks");
  EXPECT_ERROR(
      builder.Build(team(), {3, 5}, {.row_distribution = Distribution<1>::Block(4, 1).value()}),
      kInvalidArgument, "its 3 rows need");
  if (ranks() > 1)
    EXPECT_ERROR(builder.Build(team(), {3, 5 + rank()}), kInvalidArgument, "different arguments");
  ASSERT_OK_AND_ASSIGN(auto a, builder.Build(team(), {3, 5}, {.name = "a"}));
  EXPECT_EQ(a.entry_count(), 1);
  EXPECT_ERROR(a.As<float>(), kInvalidArgument, "holds double, not float");

  ASSERT_OK_AND_ASSIGN(auto x, Array<double>::Create(team(), 5, {.name = "x"}));
  ASSERT_OK_AND_ASSIGN(auto y, Array<double>::Create(team(), 3, {.fill = 1.0}));
  EXPECT_ERROR(Multiply(a, y, x), kInvalidArgument, "sparse matrix \"a\" of shape [3, 5] times");
  EXPECT_ERROR(Multiply(a, x, y, {.op_a = MatrixOp::kTranspose}), kInvalidArgument,
               "the transpose of");
  EXPECT_ERROR(Multiply(a, x.Slice({0, rank() == last() ? 4 : 5}), y), kInvalidArgument,
               "do not match");
  EXPECT_ERROR(Multiply(a, x, x.Slice({0, 3})), kInvalidArgument, "overlaps");
  ASSERT_OK_AND_ASSIGN(const AnyArray floats, AnyArray::CreateLike(x, kElementType<float>));
  EXPECT_ERROR(Multiply(a, floats, floats.Slice({0, 3})), kInvalidArgument,
               "but sparse matrix \"a\" holds double");
  EXPECT_EQ(Sum(y).value(), 3);
  ASSERT_OK(a.Free());
  EXPECT_ERROR(Multiply(a, x, y), kFailedPrecondition, "has been freed");
  EXPECT_ERROR(a.ForEachLocalEntry([](int64_t, int64_t, double) {}), kFailedPrecondition,
               "has been freed");
}

// Collective. `text` follows the start of a banner.
template <class T>
absl::StatusOr<Entries<T>> ReadText(const Team& team, const std::string& text,
                                    const Index<2>& shape = {3, 3}) {
  const std::string path = testing::TempDir() + "matrix.mtx";
  GARRAY_RETURN_IF_ERROR(team.Sync());
  if (team.rank() == 0) std::ofstream(path, std::ios::binary) << "%%MatrixMarket matrix " << text;
  GARRAY_RETURN_IF_ERROR(team.Sync());
  GARRAY_ASSIGN_OR_RETURN(const SparseMatrix<T> matrix, ReadMatrix<T>(team, path));
  EXPECT_EQ(matrix.shape(), shape);
  return EntriesOf(matrix);
}

TEST_P(Sparse, ReadsMatrixMarket) {
  using Number = std::complex<double>;
  EXPECT_EQ(ReadText<double>(team(),
                             "coordinate real general\r\n% 1 2 3\r\n\r\n2 4 4\r\n1 4 "
                             "1.5D1\r\n2\t1\t-2\r\n1 4 1\r\n2 2 0",
                             {2, 4})
                .value(),
            (Entries<double>{{{0, 3}, 16}, {{1, 0}, -2}, {{1, 1}, 0}}));
  EXPECT_EQ(ReadText<int64_t>(team(), "coordinate pattern symmetric\n3 3 2\n2 1\n3 3\n").value(),
            (Entries<int64_t>{{{0, 1}, 1}, {{1, 0}, 1}, {{2, 2}, 1}}));
  EXPECT_EQ(ReadText<int64_t>(team(), "Coordinate Integer Skew-Symmetric\n3 3 1\n3 1 -7\n").value(),
            (Entries<int64_t>{{{0, 2}, 7}, {{2, 0}, -7}}));
  EXPECT_EQ(ReadText<Number>(team(), "coordinate complex hermitian\n3 3 1\n2 1 1 2\n").value(),
            (Entries<Number>{{{0, 1}, {1, -2}}, {{1, 0}, {1, 2}}}));
  EXPECT_EQ(ReadText<Number>(team(), "coordinate real general\n3 3 0\n").value(),
            Entries<Number>());

  const std::map<std::string, std::string> mistakes = {
      {"array real general\n1 1\n5\n", "matrix.mtx:1: only a coordinate matrix is sparse"},
      {"coordinate complex general\n3 3 0\n", "read the matrix in a complex type"},
      {"coordinate real symmetric\n2 3 0\n", "matrix.mtx:2: the matrix is not square"},
      {"coordinate real general\n3 2 1\n1 3 1\n",
       "matrix.mtx:3: the column is 3, outside the header's 1 to 2"},
      {"coordinate real general\n3 3 1\n0 1 1\n", "the row is 0"},
      {"coordinate real general\n3 3 2\n1 1 1\n", "promises 2 entries, but the file has 1"},
      {"coordinate real general\n3 3 1\n1 1\n", "a value is missing"},
      {"coordinate real general\n3 3 1\n1 1 one\n", "a value is not a number: "},
      {"coordinate real general\n3 3 1\n1 1 1 2\n", "more numbers"},
      {"coordinate real general\n3 3 1\n1 1 1.5\n", "not a whole number"},
      {"coordinate integer general\n3 3 1\n1 1 9007199254740993\n", "to 9007199254740991"},
  };
  for (const auto& [text, message] : mistakes)
    EXPECT_ERROR(ReadText<int64_t>(team(), text), kInvalidArgument, message);
}

}  // namespace
}  // namespace garray::test

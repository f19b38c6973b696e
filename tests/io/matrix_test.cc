// Sparse matrices in checkpoints.
#include <cstdint>
#include <string>
#include <vector>

#include "garray/garray.h"
#include "garray/io/checkpoint.h"
#include "garray/linear/internal/stored_matrix.h"
#include "garray/linear/sparse_matrix.h"
#include "tests/io/fixture.h"
#include "tests/model.h"

namespace garray::test {
namespace {

using MatrixCheckpoints = FolderTest;
ON_ALL_NODE_LAYOUTS(MatrixCheckpoints);

// Collective. Each entry as its row, its column and its value.
std::vector<int64_t> Flattened(const SparseMatrix<int16_t>& matrix) {
  std::vector<int64_t> own;
  EXPECT_TRUE(matrix
                  .ForEachLocalEntry([&](int64_t i, int64_t j, int64_t value) {
                    own.insert(own.end(), {i, j, value});
                  })
                  .ok());
  return matrix.team().AllGather(own).value();
}

TEST_P(MatrixCheckpoints, LoadOnOtherRanksAsCompressedRows) {
  SparseMatrixBuilder<int16_t> builder;
  for (int j = rank(); j < 7; j += ranks()) builder.Add(j < 5 ? 1 : 3, j, static_cast<int16_t>(-j));
  ASSERT_OK_AND_ASSIGN(const auto a, builder.Build(team(), {5, 9}));
  ASSERT_OK_AND_ASSIGN(const auto empty, builder.Build(team(), {0, 3}));
  ASSERT_OK(SaveCheckpoint(team(), path_, {{"a", a}, {"empty", empty}}));
  const std::vector<int64_t> entries = Flattened(a);

  ASSERT_OK_AND_ASSIGN(const Team part, team().Split(rank() == 0 ? 0 : 1));
  ASSERT_OK_AND_ASSIGN(const auto reader, CheckpointReader::Open(part, path_));
  EXPECT_EQ(reader.SparseMatrixNames().value(), (std::vector<std::string>{"a", "empty"}));
  EXPECT_TRUE(reader.GraphNames().value().empty());
  ASSERT_OK_AND_ASSIGN(const auto loaded, reader.LoadSparseMatrix<int16_t>("a"));
  EXPECT_EQ(loaded.shape(), (Index<2>{5, 9}));
  EXPECT_EQ(Flattened(loaded), entries);
  EXPECT_EQ(reader.LoadAnySparseMatrix("empty").value().shape(), (Index<2>{0, 3}));
  EXPECT_EQ(Snapshot(reader.LoadArray<int64_t>("a/indptr").value()),
            (std::vector<int64_t>{0, 0, 5, 5, 7, 7}));
  EXPECT_ERROR(reader.LoadSparseMatrix<double>("a"), kInvalidArgument, "holds int16");
  EXPECT_ERROR(reader.LoadSparseMatrix<double>("a/data"), kInvalidArgument, "not a sparse matrix");
  EXPECT_ERROR(reader.LoadGraph("a"), kInvalidArgument, "not a graph");
}

TEST_P(MatrixCheckpoints, LoadFromTheFirstVersion) {
  ASSERT_OK_AND_ASSIGN(const auto reader, CheckpointReader::Open(team(), "tests/io/matrix1.h5"));
  ASSERT_OK_AND_ASSIGN(const auto a, reader.LoadSparseMatrix<int16_t>("a"));
  EXPECT_EQ(a.shape(), (Index<2>{3, 4}));
  EXPECT_EQ(Flattened(a), (std::vector<int64_t>{0, 3, 5, 2, 0, -6, 2, 1, 7}));
}

TEST_P(MatrixCheckpoints, RefuseArraysThatAreNoMatrix) {
  const auto restore = [&](const std::vector<int64_t>& starts,
                           const std::vector<int64_t>& columns) {
    const auto array_of = [&](const std::vector<int64_t>& values) {
      auto array = Array<int64_t>::Create(team(), std::ssize(values)).value();
      EXPECT_TRUE(Generate(array, [&](int64_t i) { return values[i]; }).ok());
      return AnyArray(array);
    };
    return internal::RestoreMatrix({array_of(starts), array_of(columns), array_of(columns)}, {2, 3},
                                   {});
  };
  ASSERT_OK(restore({0, 1, 2}, {2, 0}));
  for (const auto& starts :
       std::vector<std::vector<int64_t>>{{1, 1, 2}, {0, 3, 2}, {0, -1, 2}, {0, 1, 1}})
    EXPECT_ERROR(restore(starts, {2, 0}), kDataLoss, "do not rise");
  EXPECT_ERROR(restore({0, 2}, {2, 0}), kDataLoss, "sizes");
  EXPECT_ERROR(restore({0, 1, 2}, {3, 0}), kDataLoss, "outside");
}

}  // namespace
}  // namespace garray::test

// Lists of whole rows, and the async forms of lists, against a serial model.
#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "garray/garray.h"
#include "tests/model.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

enum class RowForm : uint8_t { kBlocking, kRequest, kFlush, kCollective };

class Rows : public TeamTest {
 protected:
  TeamOptions Options() const override {
    return {.ranks_per_node = ranks_per_node(), .buffer_bytes = 256 << 10};
  }

  // `array` is an Array or an AnyArray of int64_t.
  template <class Face>
  static absl::Status Gather(const Face& array, RowForm form, const std::vector<int64_t>& rows,
                             std::vector<int64_t>& results) {
    if (form == RowForm::kBlocking) return array.GatherRows(rows, results);
    if (form == RowForm::kCollective) return array.CollectiveGatherRows(rows, results);
    Request request;
    absl::Status status =
        array.GatherRowsAsync(rows, results, form == RowForm::kRequest ? &request : nullptr);
    form == RowForm::kRequest ? request.Wait() : array.FlushLocalAll();
    return status;
  }

  template <class Face>
  static absl::Status Write(Face& array, RowForm form, bool adds, std::vector<int64_t> rows,
                            std::vector<int64_t> values) {
    if (form == RowForm::kBlocking) {
      return adds ? array.ScatterAccumulateRows(rows, values) : array.ScatterRows(rows, values);
    }
    if (form == RowForm::kCollective) {
      return adds ? array.CollectiveScatterAccumulateRows(rows, values)
                  : array.CollectiveScatterRows(rows, values);
    }
    Request request;
    Request* const tracker = form == RowForm::kRequest ? &request : nullptr;
    absl::Status status = adds ? array.ScatterAccumulateRowsAsync(rows, values, Op::kSum, tracker)
                               : array.ScatterRowsAsync(rows, values, tracker);
    std::ranges::fill(rows, -1);  // They are not borrowed.
    std::ranges::fill(values, -1);
    return status;
  }

  // All ranks add at once, and one of them replaces.
  template <int N>
  void Compare(Array<int64_t, N>& array, int longest_list) {
    const int64_t height = array.extent(0);
    const int64_t width = array.size() / height;
    std::vector<int64_t> model(array.size());
    AnyArray any = array;
    for (const RowForm form :
         {RowForm::kBlocking, RowForm::kRequest, RowForm::kFlush, RowForm::kCollective}) {
      const bool typed = random_.Below(2) == 0;
      for (const bool adds : {false, true}) {
        const int replacer = random_.Below(ranks());
        std::vector<int64_t> own_rows;
        std::vector<int64_t> own_values;
        for (int writer = 0; writer < ranks(); ++writer) {
          const int count = adds || writer == replacer ? random_.Below(longest_list + 1) : 0;
          const std::vector<int64_t> rows = random_.Values(count, 0, height - 1);
          const std::vector<int64_t> values = random_.Values(count * width);
          for (int64_t k = 0; k < count * width; ++k) {
            int64_t& element = model[(rows[k / width] * width) + (k % width)];
            element = (adds ? element : 0) + values[k];
          }
          if (writer != rank()) continue;
          own_rows = rows;
          own_values = values;
        }
        ASSERT_OK(typed ? Write(array, form, adds, own_rows, own_values)
                        : Write(any, form, adds, own_rows, own_values));
        ASSERT_EQ(Snapshot(array), model);
        ASSERT_OK(typed ? Gather(array, form, own_rows, own_values)
                        : Gather(any, form, own_rows, own_values));
        bool right = true;
        for (int64_t k = 0; k < std::ssize(own_values); ++k) {
          right &= own_values[k] == model[(own_rows[k / width] * width) + (k % width)];
        }
        EXPECT_TRUE(right) << array.distribution().ToString();
        ASSERT_OK(team().Sync());
      }
    }
  }

  template <int N>
  void CompareInAllDistributions(const Index<N>& shape, int longest_list) {
    for (const Distribution<N>& distribution : AllDistributions<N>(shape, ranks())) {
      ASSERT_OK_AND_ASSIGN(auto array, Array<int64_t, N>::Create(team(), distribution));
      Compare(array, longest_list);
    }
  }

  Random random_ = Random(15);
};
ON_ALL_NODE_LAYOUTS(Rows);

// A list of elements travels in as few bytes as its values need. The first values here need one.
TEST_P(Rows, InStripsOfOneElementKeepAllBytesOfTheirValues) {
  constexpr int64_t kLarge = int64_t{1} << 40;
  ASSERT_OK_AND_ASSIGN(const auto columns,
                       Distribution<2>::BlockOnGrid({4, ranks()}, {1, ranks()}));
  ASSERT_OK_AND_ASSIGN(auto array, Array<int64_t, 2>::Create(team(), columns));
  std::vector<int64_t> values(size_t{4} * ranks(), 1);
  std::fill(values.end() - ranks(), values.end(), kLarge);
  ASSERT_OK(array.CollectiveScatterAccumulateRows(std::vector<int64_t>{0, 1, 2, 3}, values));
  EXPECT_EQ(array.Get({3, 0}), kLarge * ranks());
}

TEST_P(Rows, MatchTheModelInAnyDistribution) {
  CompareInAllDistributions<1>(23, 40);
  CompareInAllDistributions<2>({31, 6}, 300);
  CompareInAllDistributions<3>({4, 3, 5}, 9);
}

TEST_P(Rows, MayBeLongOrLieBetweenGhostCells) {
  ASSERT_OK_AND_ASSIGN(auto ghosted,
                       Array<int64_t, 3>::Create(team(), {9, 4, 5}, {.ghosts = {1, 1, 2}}));
  Compare(ghosted, 20);
  for (const int64_t width : {200, 40'000}) {
    ASSERT_OK_AND_ASSIGN(const auto by_rows,
                         Distribution<2>::BlockOnGrid({4, width}, {ranks(), 1}));
    ASSERT_OK_AND_ASSIGN(auto wide, Array<int64_t, 2>::Create(team(), by_rows));
    Compare(wide, 4);
  }
}

TEST_P(Rows, RefuseMistakesAndChangeNothing) {
  ASSERT_OK_AND_ASSIGN(auto table, Array<float, 2>::Create(team(), {5, 2}, {.name = "table"}));
  std::vector<float> four(4, 1);
  const std::vector<int64_t> outside = {0, 5};
  EXPECT_ERROR(table.ScatterRows(outside, four), kOutOfRange,
               "at position 1, row 5 is outside shape [5, 2]");
  EXPECT_ERROR(table.GatherRowsAsync(std::vector<int64_t>{-1, 0}, four), kOutOfRange, "row -1");
  EXPECT_ERROR(table.GatherRows(std::vector<int64_t>{1}, four), kInvalidArgument,
               "there are 1 rows of 2 elements but 4 results");
  EXPECT_ERROR(table.ScatterAccumulateRows(std::vector<int64_t>{1, 2}, four, Op::kXor),
               kInvalidArgument, "xor");
  const std::vector<int64_t> rows = {0, rank() == last() ? 5 : 4};
  EXPECT_ERROR(table.CollectiveScatterAccumulateRows(rows, four), kOutOfRange, "row 5");
  EXPECT_ERROR(table.CollectiveGatherRows(rows, four), kOutOfRange, "row 5");
  EXPECT_EQ(Snapshot(table), std::vector<float>(10));

  ASSERT_OK_AND_ASSIGN(auto thin, Array<float, 2>::Create(team(), {5, 0}));
  ASSERT_OK(thin.GatherRows(std::vector<int64_t>{4}, {}));
  ASSERT_OK(thin.CollectiveScatterRows(std::vector<int64_t>{4}, {}));
}

TEST_P(Rows, ListsOfElementsTravelWhileTheCallerWorks) {
  constexpr int64_t kSize = 5000;
  ASSERT_OK_AND_ASSIGN(auto array, Array<int64_t>::Create(team(), kSize));
  std::vector<int64_t> all(kSize);
  std::iota(all.rbegin(), all.rend(), 0);
  if (rank() == last()) ASSERT_OK(array.ScatterAsync(all, all));
  ASSERT_OK(team().Sync());
  ASSERT_OK(array.ScatterAccumulateAsync(all, all));
  ASSERT_OK(AnyArray(array).ScatterAccumulateAsync(all, 1));
  ASSERT_OK(team().Sync());

  std::array<std::vector<int64_t>, 2> batches;
  std::array<Request, 2> requests;
  for (int64_t step = 0; step <= 5; ++step) {
    if (step < 5) {
      batches[step % 2].assign(1000, -1);
      ASSERT_OK(array.GatherAsync(std::span(all).subspan(step * 1000, 1000), batches[step % 2],
                                  &requests[step % 2]));
    }
    if (step == 0) continue;
    while (!requests[(step - 1) % 2].Test()) {
    }
    for (int64_t i = 0; i < 1000; ++i) {
      ASSERT_EQ(batches[(step - 1) % 2][i],
                (all[((step - 1) * 1000) + i] * (1 + ranks())) + ranks());
    }
  }
}

}  // namespace
}  // namespace garray::test

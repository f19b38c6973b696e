// Access by index list, in every form, against a serial model.
#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "garray/array/array.h"
#include "garray/array/index_plan.h"
#include "garray/array/update_buffer.h"
#include "tests/model.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

// The smallest budget, so that short lists take many parts and rounds.
class Batches : public TeamTest {
  TeamOptions Options() const override {
    return {.ranks_per_node = ranks_per_node(), .buffer_bytes = 64 << 10};
  }
};
ON_ALL_NODE_LAYOUTS(Batches);

enum class Form : uint8_t { kOneSided, kCollective, kPlan };

template <int N>
struct Lists {
  std::vector<Index<N>> indices;
  std::vector<int64_t> values;
};

// Every rank's lists: long, short, empty, or all one index.
template <int N>
std::vector<Lists<N>> DrawLists(const Index<N>& shape, int ranks, Random& random) {
  std::vector<Lists<N>> all(ranks);
  for (auto& [indices, values] : all) {
    const int kind = random.Below(5);
    indices.resize(kind == 0 ? 0 : random.Between(1, kind == 1 ? 6 : 3000));
    for (Index<N>& index : indices) index = random.IndexIn<N>(shape);
    if (kind == 2) std::ranges::fill(indices, Index<N>(indices[0]));
    values = random.Values(std::ssize(indices));
  }
  return all;
}

template <int N>
void CheckRound(Array<int64_t, N>& array, std::vector<int64_t>& model, Form form, Random& random) {
  const Team& team = array.team();
  const auto all = DrawLists<N>(array.shape(), team.size(), random);
  const auto& [indices, values] = all[team.rank()];
  const auto at = [&](const Index<N>& index) -> int64_t& {
    return model[Flatten<N>(array.shape(), index)];
  };
  std::optional<IndexPlan<N>> plan;
  if (form == Form::kPlan) {
    ASSERT_OK_AND_ASSIGN(plan, IndexPlan<N>::Create(array, indices));
  }

  for (const Op op : {Op::kSum, Op::kMax, Op::kXor}) {
    ASSERT_OK(plan                        ? plan->CollectiveScatterAccumulate(array, values, op)
              : form == Form::kCollective ? array.CollectiveScatterAccumulate(indices, values, op)
                                          : array.ScatterAccumulate(indices, values, op));
    for (const Lists<N>& lists : all) {
      for (size_t i = 0; i < lists.indices.size(); ++i) {
        int64_t& element = at(lists.indices[i]);
        const int64_t value = lists.values[i];
        element = op == Op::kSum   ? element + value
                  : op == Op::kMax ? std::max(element, value)
                                   : element ^ value;
      }
    }
    if (form == Form::kOneSided) ASSERT_OK(team.Sync());
  }

  std::vector<int64_t> results(indices.size());
  ASSERT_OK(plan                        ? plan->CollectiveGather(array, results)
            : form == Form::kCollective ? array.CollectiveGather(indices, results)
                                        : array.Gather(indices, results));
  for (size_t i = 0; i < indices.size(); ++i) ASSERT_EQ(results[i], at(indices[i])) << i;

  // One rank scatters, since among several nothing says whose value wins.
  const int writer = random.Below(team.size());
  const size_t count = team.rank() == writer ? indices.size() : 0;
  const std::span own_indices(indices.data(), count);
  const std::span own_values(values.data(), count);
  if (plan) {
    ASSERT_OK_AND_ASSIGN(plan, IndexPlan<N>::Create(array, own_indices));
  }
  ASSERT_OK(team.Sync());
  ASSERT_OK(plan                        ? plan->CollectiveScatter(array, own_values)
            : form == Form::kCollective ? array.CollectiveScatter(own_indices, own_values)
                                        : array.Scatter(own_indices, own_values));
  for (size_t i = 0; i < all[writer].indices.size(); ++i)
    at(all[writer].indices[i]) = all[writer].values[i];
  ASSERT_EQ(Snapshot(array), model);
}

template <int N>
void CheckAgainstModel(const Team& team, const Index<N>& shape) {
  Random random(11);
  for (const Distribution<N>& distribution : AllDistributions<N>(shape, team.size())) {
    ASSERT_OK_AND_ASSIGN(auto array, Array<int64_t, N>::Create(team, distribution));
    std::vector<int64_t> model(array.size());
    for (const Form form : {Form::kOneSided, Form::kCollective, Form::kPlan}) {
      SCOPED_TRACE(distribution.ToString() + " in form " + std::to_string(static_cast<int>(form)));
      CheckRound(array, model, form, random);
    }
  }
}

TEST_P(Batches, MatchTheModel) {
  CheckAgainstModel<1>(team(), 2);
  CheckAgainstModel<1>(team(), 20011);
  CheckAgainstModel<3>(team(), {13, 5, 29});
}

TEST_P(Batches, FetchOpSeesEarlierUpdatesAndLosesNone) {
  constexpr int64_t kEach = 1500;
  ASSERT_OK_AND_ASSIGN(auto counters, Array<int64_t>::Create(team(), 9000));
  std::vector<int64_t> indices(kEach);
  for (int64_t i = 0; i < kEach; ++i) indices[i] = (i % 3) * 4000;
  std::vector<int64_t> numbers(kEach, 1);
  ASSERT_OK(counters.FetchOp(indices, numbers, numbers, Op::kSum));
  for (int64_t i = 3; i < kEach; ++i) ASSERT_LT(numbers[i - 3], numbers[i]);
  ASSERT_OK_AND_ASSIGN(auto all, team().AllGather(numbers));
  std::ranges::sort(all);
  for (int64_t i = 0; i < std::ssize(all); ++i) ASSERT_EQ(all[i], i / 3);
}

TEST_P(Batches, RaceWithOtherAtomicsAndLoseNothing) {
  constexpr int64_t kSize = 3000;
  const int rounds = one_node() ? 500 : 10;
  ASSERT_OK_AND_ASSIGN(auto counts, Array<double>::Create(team(), kSize));
  std::vector<int64_t> all(kSize);
  std::iota(all.begin(), all.end(), 0);
  for (int round = 0; round < rounds; ++round) {
    ASSERT_OK(counts.ScatterAccumulate(all, 1));
    ASSERT_OK(counts.Accumulate(counts.bounds(), std::vector(kSize, 2.0)));
  }
  EXPECT_EQ(Snapshot(counts), std::vector(kSize, 3.0 * rounds * ranks()));
}

TEST_P(Batches, GatherMayReplaceItsIndices) {
  ASSERT_OK_AND_ASSIGN(auto doubled, Array<int64_t>::Create(team(), 5000));
  const auto block = doubled.Local();
  for (int64_t i = 0; i < block.size(); ++i) block(i) = (2 * block.GlobalIndex(i)) % 5000;
  std::vector<int64_t> list(5000);
  std::iota(list.begin(), list.end(), 0);
  ASSERT_OK(doubled.CollectiveGather(list, list));
  ASSERT_OK(doubled.Gather(list, list));
  for (int64_t i = 0; i < 5000; ++i) ASSERT_EQ(list[i], (4 * i) % 5000);
}

// Offsets travel in as few bytes as a block needs, beside values of any size.
template <class T>
void CheckEndsOfBlocks(const Team& team, int64_t block) {
  ASSERT_OK_AND_ASSIGN(auto array, Array<T>::Create(team, block * team.size()));
  std::vector<int64_t> indices;
  std::vector<T> values;
  for (int owner = 0; owner < team.size(); ++owner) {
    for (const int64_t offset : {block - 1, int64_t{0}, block - 2}) {
      indices.push_back((owner * block) + offset);
      values.push_back(static_cast<T>(indices.size()));
    }
  }
  ASSERT_OK(array.CollectiveScatterAccumulate(indices, values, Op::kMax));
  std::vector<T> results(indices.size());
  ASSERT_OK(array.Gather(indices, results));
  EXPECT_EQ(results, values) << block;
  std::ranges::fill(results, 0);
  ASSERT_OK(array.CollectiveGather(indices, results));
  EXPECT_EQ(results, values) << block;
}

TEST_P(Batches, ReachTheEndsOfBlocksOfEverySize) {
  for (const int64_t block : {256, 257, 1 << 16, (1 << 16) + 1}) {
    CheckEndsOfBlocks<int16_t>(team(), block);
    CheckEndsOfBlocks<int64_t>(team(), block);
  }
  CheckEndsOfBlocks<int8_t>(team(), (1 << 24) + 1);
}

// A rank's integers travel in as few bytes as its largest needs, so ranks may differ in that.
template <class T>
void CheckEveryMagnitude(const Team& team) {
  constexpr int64_t kEach = 1000;
  const int ranks = team.size();
  ASSERT_OK_AND_ASSIGN(auto array, Array<T>::Create(team, kEach * ranks));
  std::vector<int64_t> indices(kEach);
  for (int64_t i = 0; i < kEach; ++i) indices[i] = (i * ranks) + team.rank();
  for (size_t step = 0; step < 8 * sizeof(T); ++step) {
    const uint64_t power = uint64_t{1} << ((step + (int64_t{9} * team.rank())) % (8 * sizeof(T)));
    for (const uint64_t extreme : {power, -power, ~power}) {
      std::vector<T> values(kEach, static_cast<T>(step % 2 == 0 ? 1 : -1));
      values[step % 3 == 0 ? 0 : kEach - step] = static_cast<T>(extreme);
      std::vector<T> results(kEach);
      ASSERT_OK(array.CollectiveScatter(indices, values));
      ASSERT_OK(array.CollectiveGather(indices, results));
      EXPECT_EQ(results, values) << extreme;
    }
  }
}

TEST_P(Batches, ScattersCarryIntegersOfEveryMagnitude) {
  CheckEveryMagnitude<int64_t>(team());
  CheckEveryMagnitude<uint32_t>(team());
}

// Short values go in rounds, and long ones in an exchange, where the longest travel alone. Each way
// they keep their order, and an exception from the function is every rank's error.
template <size_t kWords>
void CheckOrderAndFailure(const Team& team) {
  using Value = std::array<int64_t, kWords>;
  constexpr int64_t kEach = kWords < 100 ? 7000 : 100;
  const int ranks = team.size();
  ASSERT_OK_AND_ASSIGN(auto counts, Array<int64_t>::Create(team, int64_t{ranks} * ranks));
  std::vector<int64_t> indices;
  std::vector<Value> values;
  for (int64_t i = 0; i < kEach * ranks; ++i) {
    indices.push_back((i / kEach * ranks) + team.rank());  // All of one owner's, then the next.
    values.push_back({i % kEach});
  }
  const auto count_in_order = [](int64_t count, const Value& value) {
    if (value[0] != count) throw std::runtime_error("out of order");
    return count + 1;
  };
  ASSERT_OK(counts.CollectiveScatterAccumulate(indices, values, count_in_order));
  EXPECT_EQ(Snapshot(counts), std::vector(counts.size(), kEach));
  const size_t own = team.rank() == 0 ? 1 : 0;
  EXPECT_ERROR(counts.CollectiveScatterAccumulate(std::span(indices).last(own),
                                                  std::span(values).last(own), count_in_order),
               kInternal, "out of order");
}

TEST_P(Batches, ScattersKeepOrderAndReportExceptions) {
  CheckOrderAndFailure<1>(team());
  CheckOrderAndFailure<20>(team());
  CheckOrderAndFailure<600>(team());
}

TEST_P(Batches, OwnerAppliesAnyFunction) {
  struct Tally {
    int64_t letters;
    std::array<char, 5000> last;  // Longer than a buffer.
  };
  ASSERT_OK_AND_ASSIGN(auto tallies, Array<Tally>::Create(team(), 3));
  const std::vector<int64_t> indices = {2, 0, 2};
  ASSERT_OK(tallies.CollectiveScatterAccumulate(indices, std::string("abc"),
                                                [](Tally tally, char letter) {
                                                  ++tally.letters;
                                                  tally.last.back() = letter;
                                                  return tally;
                                                }));
  std::vector<Tally> got(3);
  ASSERT_OK(tallies.CollectiveGather(indices, got));
  EXPECT_EQ(got[0].letters, 2 * ranks());
  EXPECT_EQ(got[1].last.back(), 'b');
  EXPECT_EQ(got[2].last.back(), 'c');

  const auto add = [](Tally a, const Tally& b) {
    a.letters += b.letters;
    return a;
  };
  ASSERT_OK_AND_ASSIGN(const auto plan, IndexPlan<1>::Create(tallies, indices));
  ASSERT_OK(plan.CollectiveScatterAccumulate(tallies, got, add));
  ASSERT_OK(tallies.CollectiveScatterAccumulate(indices, got, add));
  ASSERT_OK(plan.CollectiveGather(tallies, got));
  EXPECT_EQ(got[2].letters, 2 * ranks() * (1 + (4 * ranks())));
  ASSERT_OK(tallies.FetchOp({indices.data(), rank() == 0 ? 2U : 0U},
                            {got.data(), rank() == 0 ? 2U : 0U},
                            {got.data(), rank() == 0 ? 2U : 0U}, Op::kReplace));
  EXPECT_EQ(got[1].last.back(), 'b');
}

TEST_P(Batches, APlanSendsNothingThatItFailedToMerge) {
  ASSERT_OK_AND_ASSIGN(auto array, Array<int>::Create(team(), 9, {.fill = 100}));
  ASSERT_OK_AND_ASSIGN(const auto plan, IndexPlan<1>::Create(array, std::vector<int64_t>{8, 8}));
  const auto refuse_to_merge = [](int a, int /*b*/) {
    if (a == 1) throw std::runtime_error("no merge");
    return 0;
  };
  EXPECT_ERROR(plan.CollectiveScatterAccumulate(array, std::vector{1, 1}, refuse_to_merge),
               kInternal, "no merge");
  EXPECT_EQ(Snapshot(array), std::vector(9, 100));
}

TEST_P(Batches, UpdateBufferAppliesAllByFlushOrDestruction) {
  ASSERT_OK_AND_ASSIGN(auto grid, Array<int, 2>::Create(team(), {7, 9}));
  {
    ASSERT_OK_AND_ASSIGN(auto updates, UpdateBuffer<int, 2>::Create(grid));
    for (int i = 0; i < 63 * 100; ++i) updates.Push({i % 7, i % 9}, 1);
    updates.Flush();
    EXPECT_EQ(Snapshot(grid), std::vector(63, 100 * ranks()));
    updates.Push({6, 8}, 1);
    ASSERT_OK_AND_ASSIGN(updates, UpdateBuffer<int, 2>::Create(grid));
    updates.Push({6, 8}, 1);
  }
  EXPECT_EQ(Snapshot(grid).back(), 102 * ranks());
}

TEST_P(Batches, APlanMayBeCopiedButNotUsedAfterAMove) {
  ASSERT_OK_AND_ASSIGN(auto array, Array<int>::Create(team(), 9, {.fill = 4}));
  ASSERT_OK_AND_ASSIGN(auto plan, IndexPlan<1>::Create(array, std::vector<int64_t>{8}));
  const IndexPlan<1> copy = plan;
  const IndexPlan<1> taken = std::move(plan);
  std::vector<int> results(1);
  // NOLINTNEXTLINE(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
  EXPECT_DEATH(plan.CollectiveGather(array, results).IgnoreError(), "after it was moved from");
  ASSERT_OK(copy.CollectiveGather(array, results));
  EXPECT_EQ(results[0], 4);
  EXPECT_EQ(taken.size(), 1);
}

TEST_P(Batches, BadListsChangeNothing) {
  ASSERT_OK_AND_ASSIGN(auto array, Array<double>::Create(team(), 9000, {.name = "a"}));
  std::vector<int64_t> bad(5000, 1);
  bad[4321] = 9000;
  const std::vector<int64_t> good(5000, 1);
  std::vector<double> values(5000, 1);
  const std::string where = "at position 4321, index [9000] is outside shape [9000]";
  EXPECT_ERROR(array.Scatter(bad, values), kOutOfRange, where);
  EXPECT_ERROR(array.ScatterAccumulate(bad, 1), kOutOfRange, where);
  EXPECT_ERROR(array.FetchOp(bad, values, values, Op::kSum), kOutOfRange, where);
  EXPECT_ERROR(array.Gather(bad, values), kOutOfRange, where);
  EXPECT_ERROR(array.ScatterAccumulate(std::vector<int64_t>{0, -1}, 1), kOutOfRange, "position 1");
  EXPECT_ERROR(array.ScatterAccumulate(good, 1, Op::kOr), kInvalidArgument, "no operation");
  EXPECT_ERROR(UpdateBuffer<double>::Create(array, Op::kOr), kInvalidArgument, "no operation");
  EXPECT_ERROR(array.Gather(good, std::span(values).first(2)), kInvalidArgument, "but 2 results");
  EXPECT_ERROR(array.Scatter({good.data(), 2}, array.Local().span().first(2)), kInvalidArgument,
               "in the array");
  EXPECT_ERROR(array.FetchOp({good.data(), 2}, {values.data(), 2}, {&values[1], 2}, Op::kSum),
               kInvalidArgument, "overlap");

  const auto& last_is_bad = rank() == last() ? bad : good;
  const std::string who = where + " (rank " + std::to_string(last()) + ")";
  EXPECT_ERROR(array.CollectiveScatterAccumulate(last_is_bad, values), kOutOfRange, who);
  EXPECT_ERROR(array.CollectiveGather(last_is_bad, values), kOutOfRange, who);
  EXPECT_ERROR(IndexPlan<1>::Create(array, last_is_bad), kOutOfRange, who);
  ASSERT_OK_AND_ASSIGN(const auto plan, IndexPlan<1>::Create(array, good));
  EXPECT_ERROR(plan.CollectiveScatter(array, std::span(values).first(rank() == last() ? 1 : 5000)),
               kInvalidArgument, "but 1 values");
  ASSERT_OK_AND_ASSIGN(const auto shorter, Array<double>::Create(team(), 10));
  EXPECT_ERROR(plan.CollectiveGather(shorter, values), kInvalidArgument,
               "the plan was made for shape [9000]");
  EXPECT_EQ(values, std::vector(5000, 1.0));
  EXPECT_EQ(Snapshot(array), std::vector(9000, 0.0));
}

}  // namespace
}  // namespace garray::test

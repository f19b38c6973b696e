// Calls that run out of memory on one rank, at each of their large allocations in turn.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <ranges>
#include <string>
#include <thread>
#include <vector>

#include "garray/garray.h"
#include "garray/team/internal/responder.h"
#include "tests/failing_allocator.h"
#include "tests/model.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

// Smaller ones are for names, messages and files' buffers, which garray takes for granted.
constexpr size_t kLargeBytes = 10 << 10;
constexpr int64_t kSize = 60'000;

enum class Form : uint8_t { kOneSided, kCollective };

class OutOfMemory : public TeamTest {
 protected:
  void SetUp() override {
    TeamTest::SetUp();
    if (team().options().check) GTEST_SKIP() << "checked mode throws if its log cannot grow";
  }

  // Repeats `call` with ever more memory for the last rank, until that is enough. Each failure must
  // be ResourceExhausted, on every rank if `call` is collective. Returns how many there were.
  int Starve(
      Form form, const std::function<absl::Status()>& call,
      const std::function<void()>& after_failure = [] {}) {
    int failures = 0;
    for (int64_t allowed = 0;; allowed += 1 + (allowed / 4), ++failures) {
      absl::Status status;
      bool refused = false;
      // A new thread has kept no buffers from earlier calls.
      std::thread([&] {
        if (rank() == last()) {
          // A rank that cannot receive or answer a request ends the job.
          shortage = {
              .least_bytes = kLargeBytes, .spares = internal::IsAnswering, .allowed = allowed};
        }
        status = call();
        refused = shortage.has_struck;
      }).join();
      const bool any_refused = team().AllReduce(refused, Op::kOr).value();
      const bool fails = form == Form::kCollective ? any_refused : refused;
      EXPECT_TRUE(fails ? HasStatus(status, Code::kResourceExhausted, "out of memory")
                        : HasStatus(status, Code::kOk))
          << "after " << allowed << " allocations";
      if (!any_refused) return failures;
      after_failure();
    }
  }

  // An array whose elements are their indices.
  Array<int64_t> Counting(const Distribution<1>& distribution) const {
    auto array = Array<int64_t>::Create(team(), distribution).value();
    EXPECT_TRUE(Generate(array, std::identity()).ok());
    return array;
  }
  Distribution<1> Blocks() const { return Distribution<1>::Block(kSize, ranks()).value(); }
  // Of so many blocks that a list of a rank's own is large.
  Distribution<1> Cyclic() const {
    return Distribution<1>::BlockCyclic(kSize, 16, ranks()).value();
  }

  const std::vector<int64_t> list_ = Random(3).Values(kSize, 0, kSize - 1);
  std::vector<int64_t> results_ = std::vector<int64_t>(kSize);
};
ON_ALL_NODE_LAYOUTS(OutOfMemory);

TEST_P(OutOfMemory, InBatches) {
  auto array = Counting(Blocks());
  const int least = one_node() ? 0 : 1;
  // A served list may find all that it needs in the pool of frames.
  EXPECT_GE(Starve(Form::kOneSided, [&] { return array.Gather(list_, results_); }),
            served() ? 0 : least);
  EXPECT_EQ(results_, list_);
  std::ranges::fill(results_, 0);
  EXPECT_GE(Starve(Form::kCollective, [&] { return array.CollectiveGather(list_, results_); }),
            least);
  EXPECT_EQ(results_, list_);
  EXPECT_GE(Starve(Form::kCollective, [&] { return array.CollectiveScatter(list_, list_); }), 1);
  EXPECT_GE(Starve(Form::kOneSided, [&] { return array.ScatterAccumulate(list_, 0); }),
            served() ? 0 : 1);
  EXPECT_TRUE(std::ranges::equal(Snapshot(array), std::views::iota(0, int{kSize})));
}

TEST_P(OutOfMemory, InPlans) {
  auto array = Counting(Blocks());
  std::optional<IndexPlan<>> plan;
  const auto create = [&]() -> absl::Status {
    GARRAY_ASSIGN_OR_RETURN(plan, IndexPlan<>::Create(array, list_));
    return absl::OkStatus();
  };
  EXPECT_GE(Starve(Form::kCollective, create), 3);
  ASSERT_TRUE(plan.has_value());
  EXPECT_GE(Starve(Form::kCollective, [&] { return plan->CollectiveScatter(array, list_); }), 1);
  Starve(Form::kCollective, [&] { return plan->CollectiveGather(array, results_); });
  EXPECT_EQ(results_, list_);
}

TEST_P(OutOfMemory, InAlgorithms) {
  auto blocks = Counting(Blocks());
  auto cyclic = Counting(Cyclic());
  const std::vector<std::function<absl::Status()>> calls = {
      [&] { return Generate(cyclic, std::identity()); },
      [&] { return Transform(cyclic, blocks, std::identity()); },
      [&] { return Transform(blocks, cyclic, std::identity()); },
      [&] { return Copy(blocks, cyclic); },
      [&] { return CopyToSubTeam(blocks, cyclic); },
      [&] { return Dot(blocks, cyclic).status(); },
      [&] { return Max(cyclic).status(); },
      [&] { return InclusiveScan(blocks, cyclic, Op::kMax); },
  };
  for (size_t i = 0; i < calls.size(); ++i) {
    SCOPED_TRACE(i);
    EXPECT_GE(Starve(Form::kCollective, calls[i]), ranks() > 1 ? 1 : 0);
  }
  EXPECT_EQ(Snapshot(cyclic), Snapshot(blocks));
  EXPECT_EQ(Sum(cyclic).value(), kSize * (kSize - 1) / 2);
}

TEST_P(OutOfMemory, InASortLosesNothing) {
  auto keys = Counting(Blocks());
  auto places = Counting(Blocks());
  ASSERT_OK(Generate(keys, [&](int64_t i) { return list_[i]; }));
  const auto expect_all_pairs = [&] {
    const std::vector<int64_t> now = Snapshot(keys);
    std::vector<int64_t> from = Snapshot(places);
    EXPECT_TRUE(std::ranges::equal(now, from, {}, {}, [&](int64_t i) { return list_.at(i); }));
    std::ranges::sort(from);
    EXPECT_EQ(std::ranges::adjacent_find(from), from.end());
  };
  EXPECT_GE(
      Starve(Form::kCollective, [&] { return SortByKey(keys, places); }, expect_all_pairs), 2);
  expect_all_pairs();
  EXPECT_TRUE(std::ranges::is_sorted(Snapshot(keys)));
}

TEST_P(OutOfMemory, InAMapsLists) {
  ASSERT_OK_AND_ASSIGN(auto map, (HashMap<int64_t, std::string>::Create(team())));
  const std::string longest(100'000, 'x');
  std::vector<std::string> values(kSize);
  for (int64_t i = 0; i < kSize; ++i) values[i] = list_[i] == list_[99] ? longest : "short";
  Starve(Form::kCollective, [&] { return map.CollectiveInsert(list_, values); });

  for (const Form form : {Form::kOneSided, Form::kCollective}) {
    std::vector<std::optional<std::string>> found(kSize);
    const auto find = [&] {
      return form == Form::kOneSided ? map.Find(list_, found) : map.CollectiveFind(list_, found);
    };
    EXPECT_GE(Starve(form, find), 1);
    EXPECT_TRUE(std::ranges::equal(found, values));
  }
  ASSERT_OK(map.InsertOrAssign(list_[0], "new"));  // No lock has been left taken.
}

TEST_P(OutOfMemory, RoundAmongSomeRanksFailsOnAll) {
  if (ranks() < 3) GTEST_SKIP();
  ASSERT_OK_AND_ASSIGN(
      auto pair, NeighborExchange<char>::Create(team(), std::vector(rank() == 0 ? 1 : 0, last())));
  if (rank() == last()) {
    pair.outbox(0).resize(kSize);
    shortage = {.least_bytes = kLargeBytes};
  }
  const absl::Status status = pair.CollectiveRound(1, std::plus<>()).status();
  shortage = {};
  EXPECT_ERROR(status, kResourceExhausted, "out of memory");
}

TEST_P(OutOfMemory, ShortGatherHoldsUpNoOtherRank) {
  const std::vector<char> own(kLargeBytes);
  EXPECT_EQ(Starve(Form::kOneSided, [&] { return team().AllGather(own).status(); }), 1);
}

}  // namespace
}  // namespace garray::test

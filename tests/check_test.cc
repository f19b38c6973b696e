// Checked mode, on small programs that are wrong, each with a twin that is right.
#include <sys/prctl.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "garray/garray.h"
#include "garray/mpi_interop.h"
#include "tests/model.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

class CheckTest : public TeamTest {
 protected:
  TeamOptions Options() const override {
    return {.ranks_per_node = ranks_per_node(), .buffer_bytes = 1 << 20, .check = true};
  }

  bool writer() const { return rank() == 0; }
  bool reader() const { return rank() == last(); }

  // Runs `program` as it is meant, which must be clean, and wrong, which must be reported. In
  // `report`, R stands for the last rank and # for the next of the lines that Mark has marked.
  void ExpectFinding(const std::string& report, const std::function<void(bool right)>& program) {
    for (const bool right : {true, false}) {
      ASSERT_OK_AND_ASSIGN(data_, Array<int64_t>::Create(team(), 20, {.name = "data"}));
      ASSERT_OK_AND_ASSIGN(flags_, Array<int64_t>::Create(team(), 20, {.name = "flags"}));
      program(right);
      const absl::Status status = team().Sync();
      ASSERT_OK(team().AllReduce(lines_, lines_, Op::kMax));
      std::string expected;
      for (size_t marks = 0; const char c : report) {
        expected += c == 'R'   ? absl::StrCat(last())
                    : c == '#' ? absl::StrCat(__FILE__, ":", lines_[marks++])
                               : std::string(1, c);
      }
      EXPECT_TRUE(right ? HasStatus(status, Code::kOk)
                        : HasStatus(status, Code::kAborted, expected))
          << expected;
      ASSERT_OK(team().Sync());  // It is reported once.
    }
  }

  Array<int64_t>& Mark(int number, int line = __builtin_LINE()) {
    lines_[number] = line;
    return data();
  }
  // NOLINTBEGIN(bugprone-unchecked-optional-access)
  Array<int64_t>& data() { return *data_; }
  Array<int64_t>& flags() { return *flags_; }
  // NOLINTEND(bugprone-unchecked-optional-access)

  void SyncIf(bool right) {
    if (right) ASSERT_OK(team().Sync());
  }

  std::vector<int64_t> buffer_ = std::vector<int64_t>(10, 7);

 private:
  std::optional<Array<int64_t>> data_;
  std::optional<Array<int64_t>> flags_;
  std::array<int, 2> lines_ = {};
};
ON_ALL_NODE_LAYOUTS(CheckTest);

TEST_P(CheckTest, PutsThatOverlap) {
  ExpectFinding(
      "\"data\": race in box [7, 12) between rank 0's put at # and rank R's put at #",
      [&](bool right) {
        if (writer())
          ASSERT_OK(Mark(0).Put(right ? Box<1>(0, 7) : Box<1>(5, 12), std::span(buffer_).first(7)));
        if (reader()) ASSERT_OK(Mark(1).Put(Box<1>(7, 17), buffer_));
      });
}

TEST_P(CheckTest, GetWithoutSync) {
  ExpectFinding("race on element [3] between rank 0's put at # and rank R's get at #",
                [&](bool right) {
                  if (writer()) Mark(0).Put(3, 1);
                  SyncIf(right);
                  if (reader()) Mark(1).Get(3);
                });
}

TEST_P(CheckTest, PlainReadOfACounter) {
  ExpectFinding("rank 0's atomic sum at # and rank R's get at #", [&](bool right) {
    if (writer()) Mark(0).Accumulate(19, 1);
    if (reader()) right ? data().Load(19) : Mark(1).Get(19);
  });
}

TEST_P(CheckTest, DifferentAtomics) {
  ExpectFinding("rank 0's atomic sum at # and rank R's atomic max at #", [&](bool right) {
    if (writer()) Mark(0).FetchAdd(0, 1);
    if (reader()) Mark(1).FetchOp(0, 1, right ? Op::kSum : Op::kMax);
  });
}

TEST_P(CheckTest, StoreAgainstCompareExchange) {
  ExpectFinding("rank 0's compare-exchange at # and rank R's atomic replace at #", [&](bool right) {
    if (writer()) Mark(0).CompareExchange(9, 0, 1);
    if (reader()) right ? void(data().CompareExchange(9, 1, 0)) : Mark(1).Store(9, 0);
  });
}

TEST_P(CheckTest, ScatterAgainstUpdateBuffer) {
  ExpectFinding("on element [11] between rank 0's atomic sum at # and rank R's put at #",
                [&](bool right) {
                  if (writer()) UpdateBuffer<int64_t>::Create(Mark(0))->Push(11, 1);
                  const std::vector<int64_t> indices = {2, right ? 12 : 11};
                  if (reader()) ASSERT_OK(Mark(1).Scatter(indices, indices));
                });
}

TEST_P(CheckTest, SignalWithoutFlush) {
  ExpectFinding("rank 0's async put at # and rank R's get at #", [&](bool right) {
    if (writer()) {
      Mark(0).PutAsync(15, 42);
      right ? data().FlushAll() : data().FlushLocalAll();
      flags().Store(1, 1);
    }
    if (reader()) {
      WaitUntil(flags(), 1, 1);
      EXPECT_EQ(Mark(1).Get(15), right ? 42 : 0);
      flags().Store(2, 1);
    }
    while (writer() && flags().Load(2) == 0) team().Progress();
  });
}

TEST_P(CheckTest, ASignalInTheSameArrayFlushesNothing) {
  ExpectFinding("rank 0's async atomic sum at # and rank R's get at #", [&](bool right) {
    if (writer()) {
      Mark(0).AccumulateAsync(0, 5);
      if (right) data().Flush(0);
      data().Store(1, 1);
    }
    if (reader()) {
      WaitUntil(data(), 1, 1);
      Mark(1).Get(0);
    }
    ASSERT_OK(team().Agree(absl::OkStatus()));
  });
}

TEST_P(CheckTest, WaitOnAnotherSignal) {
  ExpectFinding("rank 0's put at # and rank R's get at #", [&](bool right) {
    if (writer()) {
      flags().Store(1, 1);
      ASSERT_OK(PutWithSignal(Mark(0), Box<1>(10, 20), buffer_, flags(), 2, 1));
    }
    if (reader()) {
      WaitUntil(flags(), right ? 2 : 1, 1);
      Mark(1).Get(12);
    }
  });
}

TEST_P(CheckTest, BarrierInPlaceOfSync) {
  ExpectFinding("rank 0's async put at # and rank R's get at #", [&](bool right) {
    if (writer()) Mark(0).PutAsync(0, 1);
    if (right) team().FlushAll();
    ASSERT_OK(team().Agree(absl::OkStatus()));
    if (reader()) Mark(1).Get(0);
  });
}

TEST_P(CheckTest, FlushOfAnotherRank) {
  ExpectFinding("rank 0's async put at # and rank 0's get at #", [&](bool right) {
    if (!writer()) return;
    Mark(0).PutAsync(19, 5);
    data().Flush(right ? last() : 0);
    EXPECT_EQ(Mark(1).Get(19), right ? 5 : 0);
  });
}

TEST_P(CheckTest, BufferReusedTooSoon) {
  ExpectFinding("the buffer of rank R's async put at # changed before it was flushed",
                [&](bool right) {
                  if (!reader()) return;
                  Request request;
                  ASSERT_OK(Mark(0).PutAsync(Box<1>(5, 15), buffer_, &request));
                  if (right) request.Wait();
                  ++buffer_[9];
                });
}

TEST_P(CheckTest, ResultsUsedTooSoon) {
  ExpectFinding("the buffer of rank 0's async get at # changed", [&](bool right) {
    if (!writer()) return;
    std::ranges::fill(buffer_, 7);
    ASSERT_OK(Mark(0).GetAsync(Box<1>(0, 10), buffer_));
    if (right) data().FlushLocalAll();
    EXPECT_EQ(buffer_[0]++, right ? 0 : 7);
  });
}

TEST_P(CheckTest, GatheredRowsUsedTooSoon) {
  ExpectFinding("the buffer of rank 0's async get at # changed", [&](bool right) {
    if (!writer()) return;
    std::ranges::fill(buffer_, 7);
    Request request;
    ASSERT_OK(Mark(0).GatherRowsAsync(std::vector<int64_t>(10, 19), buffer_, &request));
    if (right) request.Wait();
    EXPECT_EQ(buffer_[0]++, right ? 0 : 7);
  });
}

TEST_P(CheckTest, DifferentLocks) {
  ASSERT_OK_AND_ASSIGN(auto locks, LockArray::Create(team(), 10));
  ExpectFinding("on element [4] between rank 0's put at #", [&](bool right) {
    ASSERT_OK_AND_ASSIGN(const LockGuard guard, locks.Guard(right ? 0 : rank()));
    Mark(0).Put(4, 1);
  });
}

TEST_P(CheckTest, WriteUnderASharedLock) {
  ASSERT_OK_AND_ASSIGN(auto locks, LockArray::Create(team(), 1));
  ExpectFinding("rank 0's async put at # and rank R's get at #", [&](bool right) {
    ASSERT_OK_AND_ASSIGN(const LockGuard guard,
                         writer() && right ? locks.Guard(0) : locks.GuardShared(0));
    if (writer()) Mark(0).PutAsync(4, 1);
    if (reader()) Mark(1).Get(4);
  });
}

TEST_P(CheckTest, TasksThatShareAnElement) {
  ASSERT_OK_AND_ASSIGN(auto tasks, TaskCounter::Create(team(), 100));
  ExpectFinding("between rank 0's put at #", [&](bool right) {
    tasks.Next();
    Mark(0).Put(right ? rank() : 0, 1);
    tasks.Next();
  });
}

TEST_P(CheckTest, ReadBeforeTheNeighborsHaveSynced) {
  ASSERT_OK_AND_ASSIGN(auto ring, NeighborSync::Create(team(), std::array{next()}));
  ExpectFinding("rank 0's async put at # and rank R's get at #", [&](bool right) {
    if (writer()) Mark(0).PutAsync(8, 1);
    ASSERT_OK(ring.Start());
    if (right) ASSERT_OK(ring.Wait());
    if (reader()) Mark(1).Get(8);
    if (!right) ASSERT_OK(ring.Wait());
  });
}

TEST_P(CheckTest, HandOverBeforeTheWrite) {
  ASSERT_OK_AND_ASSIGN(auto queue, Queue<int>::Create(team(), 4));
  ASSERT_OK_AND_ASSIGN(auto map, HashMap<int, int>::Create(team()));
  for (const bool by_map : {false, true}) {
    ExpectFinding("rank 0's put at # and rank R's get at #", [&](bool right) {
      if (writer()) {
        if (right) data().Put(6, 1);
        EXPECT_TRUE(by_map ? map.Insert(right ? 1 : 0, 1).value() : queue.Push(last(), 1));
        if (!right) Mark(0).Put(6, 1);
      }
      while (reader() && !(by_map ? map.Find(right ? 1 : 0) : queue.Pop(last()))) team().Progress();
      if (reader()) Mark(1).Get(6);
    });
  }
}

TEST_P(CheckTest, ASubTeamOrdersItsOwnRanksAlone) {
  ASSERT_OK_AND_ASSIGN(const Team ends, team().Split(writer() || reader() ? 0 : 1, -rank()));
  ASSERT_OK_AND_ASSIGN(const Team alone, team().Split(rank()));
  ExpectFinding("rank 0's put at # and rank R's get at #", [&](bool right) {
    if (writer()) Mark(0).Put(1, 1);
    ASSERT_OK((right ? ends : alone).Sync());
    if (reader()) Mark(1).Get(1);
  });
}

TEST_P(CheckTest, NamesTheOverlapOfAnyTwoBoxes) {
  const Index<3> shape = {5, 4, 6};
  Random random(3);
  for (const auto& distribution : AllDistributions<3>(shape, ranks())) {
    const Index<3> ghosts = {0, distribution.Owned(0).size() == 1 && ranks() == 2 ? 1 : 0, 0};
    auto made = Array<char, 3>::Create(team(), distribution, {.ghosts = ghosts});
    if (!made.ok()) made = Array<char, 3>::Create(team(), distribution);
    for (int trial = 0; trial < 20; ++trial) {
      const Box<3> written = random.BoxIn<3>(shape);
      const Box<3> read = random.BoxIn<3>(shape);
      std::vector<char> values((writer() ? written : read).size());
      if (writer()) ASSERT_OK(made->Put(written, values));
      if (reader()) ASSERT_OK(made->Get(read, values));
      Index<3> lo = shape;
      Index<3> hi = {};
      written.ForEach([&](const Index<3>& index) {
        for (int d = 0; d < 3 && read.Contains(index); ++d) {
          lo[d] = std::min(lo[d], index[d]);
          hi[d] = std::max(hi[d], index[d] + 1);
        }
      });
      const Box<3> overlap(lo, hi);
      EXPECT_TRUE(overlap.empty()
                      ? HasStatus(team().Sync(), Code::kOk)
                      : HasStatus(team().Sync(), Code::kAborted,
                                  overlap.size() == 1 ? internal::FormatIndex(Coordinates(lo))
                                                      : overlap.ToString() + " between"));
    }
  }
}

TEST_P(CheckTest, ReportsOnAnArrayThatIsGone) {
  Array<int>::Create(team(), 1, {.name = "brief"})->Put(0, rank());
  EXPECT_ERROR(team().Sync(), kAborted, "\"brief\": race");
}

TEST_P(CheckTest, ABusyArrayOverflowsAndLeavesRoomForOthers) {
  ASSERT_OK_AND_ASSIGN(auto busy, Array<int64_t>::Create(team(), 1 << 20, {.name = "busy"}));
  ASSERT_OK_AND_ASSIGN(auto quiet, Array<int64_t>::Create(team(), 1, {.name = "quiet"}));
  std::vector<int64_t> indices;
  for (int64_t i = int64_t{2} * rank(); i < busy.size(); i += int64_t{2} * ranks())
    indices.push_back(i);
  ASSERT_OK(busy.Scatter(indices, indices));
  quiet.Put(0, 1);
  testing::internal::CaptureStderr();
  EXPECT_ERROR(team().Sync(), kAborted, "\"quiet\": race");
  EXPECT_EQ(testing::internal::GetCapturedStderr().find(
                "\"busy\": the log of checked mode overflowed") != std::string::npos,
            writer());
}

TEST_P(CheckTest, ARequestCompletesItsOwnTransfersAlone) {
  ASSERT_OK_AND_ASSIGN(auto array, Array<int64_t>::Create(team(), 10, {.fill = 3}));
  std::array<Request, 2> requests;
  for (int64_t i = 0; i < 10; ++i) {
    ASSERT_OK(array.GetAsync(Box<1>(i, i + 1), {&buffer_[i], 1}, &requests[i % 2]));
  }
  requests[1].Wait();
  EXPECT_EQ(buffer_, (std::vector<int64_t>{7, 3, 7, 3, 7, 3, 7, 3, 7, 3}));
  array.Flush(last());
  EXPECT_EQ(buffer_[0], 7);
  requests[0].Wait();
  EXPECT_EQ(buffer_, std::vector<int64_t>(10, 3));
}

// The memory that `work` reads or writes, in whole pages, by the kernel's count.
int64_t KibTouchedBy(const std::function<void()>& work) {
  std::ofstream("/proc/self/clear_refs") << "2";  // Marks the heap's pages as untouched.
  work();
  std::ifstream summary("/proc/self/smaps_rollup");
  for (std::string word; word != "Referenced:" && summary >> word;) {
  }
  int64_t kib = 0;
  summary >> kib;
  return kib;
}

TEST_P(CheckTest, AWaitDoesNotLookAtOtherRequests) {
  constexpr int64_t kCount = 50'000;
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);  // A huge page would count as touched in full.
  const TeamOptions options = {
      .ranks_per_node = ranks_per_node(), .buffer_bytes = 64 << 20, .check = true};
  ASSERT_OK_AND_ASSIGN(const Team roomy, TeamFromCommunicator(MPI_COMM_WORLD, options));
  ASSERT_OK_AND_ASSIGN(auto array, Array<char>::Create(roomy, kCount * ranks(), {.fill = 3}));
  if (rank() == 0) {
    std::vector<char> results(kCount);
    std::vector<Request> requests(kCount);
    for (int64_t i = 0; i < kCount; ++i) {
      ASSERT_OK(array.GetAsync(Box<1>(i, i + 1), {&results[i], 1}, &requests[i]));
    }
    const int64_t by_nothing = KibTouchedBy([] {});
    const int64_t by_three = KibTouchedBy([&] {
      for (const int64_t i : {int64_t{0}, kCount / 2, kCount - 1}) requests[i].Wait();
    });
    EXPECT_EQ(std::ranges::count(results, 3), 3);
    const int64_t by_all = KibTouchedBy([&] { array.FlushLocal(0); });
    EXPECT_EQ(std::ranges::count(results, 3), kCount);
    EXPECT_LE(by_three - by_nothing, (by_all - by_nothing) / 4);
  }
  ASSERT_OK(roomy.Close());
}

}  // namespace
}  // namespace garray::test

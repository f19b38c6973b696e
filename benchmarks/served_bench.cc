// The group `served`: one-sided calls across hosts on the served transport, and as the system `rma`
// on the other. Unless both ranks work, rank 0 calls while rank 1 waits.
//
//   fetch_add, find_one, assign_one   One blocking call at a time, on rank 1's data.
//   find_1000                         One list of 1,000 keys of rank 1. The map has 2^21.
//   own_fetch_add, own_find           The same calls on rank 0's own data.
//   scatter_add, ..._buffered, gather As in the group `batch`: both ranks work.
//   rows                              4,096 random rows of 128 floats out of 2^19, all of rank 1.
//   put1M, acc1M                      1 MiB of doubles.
//
// The baseline `contiguous` is one get of as many bytes, and `one_node` the same call in a job on
// one node. The rma job also times `ping` and `alltoallv`, as ..._serialized, at its lower thread
// level.
#include <mpi.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <numeric>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "benchmarks/alltoallv.h"
#include "benchmarks/baselines.h"
#include "benchmarks/harness.h"
#include "benchmarks/huge_pages.h"
#include "benchmarks/measure.h"
#include "garray/garray.h"
#include "garray/mpi_interop.h"

namespace garray::bench {
namespace {

using Map = HashMap<uint64_t, uint64_t>;

constexpr int64_t kPerRank = AlltoallvArray::kPerRank;

std::vector<int64_t> RandomIndices(uint64_t seed, int64_t count, int64_t lo, int64_t hi) {
  std::mt19937_64 random(seed);
  std::vector<int64_t> indices(count);
  for (int64_t& index : indices) index = lo + static_cast<int64_t>(random() % (hi - lo));
  return indices;
}

class ServedGroup {
 public:
  // `system` is what garray's rows are called.
  ServedGroup(Job job, std::string system) : job_(std::move(job)), system_(std::move(system)) {}

  // On the data of `owner`, with `ping` beside them if that is the other rank.
  absl::Status SingleCalls(int owner) {
    constexpr int64_t kWords = 1024;
    constexpr int64_t kKeys = 1 << 21;
    constexpr int64_t kUsed = 1 << 16;
    constexpr int64_t kListed = 1000;
    GARRAY_ASSIGN_OR_RETURN(auto words, Array<int64_t>::Create(job_.team, kWords * kRanks));
    GARRAY_ASSIGN_OR_RETURN(Map map, Map::Create(job_.team, {.capacity = kKeys}));
    std::vector<uint64_t> keys(caller() ? kKeys : 0);
    std::ranges::generate(keys, std::mt19937_64(1));
    GARRAY_RETURN_IF_ERROR(map.CollectiveInsert(keys, keys));
    std::erase_if(keys, [&](uint64_t key) { return map.Owner(key) != owner; });
    const auto measure = [&](const std::string& name, const Contender& ours) {
      Measure(job_, {name}, owner == 0 ? std::vector{ours} : std::vector{ours, Ping()});
    };

    Contender adds = Counting([&](int64_t i) {
      return words.FetchAdd((owner * kWords) + (i % kWords), 1) >= i / kWords;
    });
    adds.reset = [&] {
      right_ = 0;
      Require(Fill(words, 0));
    };
    measure(owner == 0 ? "own_fetch_add" : "fetch_add", adds);
    measure(owner == 0 ? "own_find" : "find_one",
            Counting([&](int64_t i) { return map.Find(keys[i % kUsed]) == keys[i % kUsed]; }));
    if (owner == 0) return absl::OkStatus();
    measure("assign_one", Counting([&](int64_t i) {
              return !map.InsertOrAssign(keys[i % kUsed], keys[i % kUsed]).value_or(true);
            }));
    std::vector<std::optional<uint64_t>> found(kListed);
    int64_t lists = 0;  // Each trial goes on to keys that are not in the cache.
    measure("find_1000", Counting([&](int64_t /*i*/) {
              const auto list = std::span(keys).subspan(lists++ % 1000 * kListed, kListed);
              return map.Find(list, found).ok() && std::ranges::equal(found, list);
            }));
    return absl::OkStatus();
  }

  absl::Status Lists() {
    constexpr int kListed = 1 << 18;
    const auto indices_of = [](int rank) {
      return RandomIndices(rank, kListed, 0, kPerRank * kRanks);
    };
    const std::vector<int64_t> indices = indices_of(job_.rank());
    const std::vector<int64_t> ones(kListed, 1);
    std::vector<int64_t> results(kListed);
    GARRAY_ASSIGN_OR_RETURN(auto counts, Array<int64_t>::Create(job_.team, kPerRank * kRanks));
    GARRAY_ASSIGN_OR_RETURN(auto buffer, UpdateBuffer<int64_t>::Create(counts));
    AlltoallvArray by_hand(job_, kListed);
    const int64_t first = job_.rank() * kPerRank;
    const auto by = [&](bool ours, bool gathers, std::vector<std::string> forms,
                        const std::function<void()>& pass) {
      const std::span block(ours ? counts.Local().data() : by_hand.own_block(), kPerRank);
      const auto check = [&, block, gathers](int64_t repeats) {
        if (gathers) return results == indices;
        std::vector<int64_t> expected(kPerRank);
        std::iota(expected.begin(), expected.end(), first);
        for (int rank = 0; rank < kRanks; ++rank) {
          for (const int64_t index : indices_of(rank)) {
            if (index / kPerRank == job_.rank()) expected[index - first] += repeats;
          }
        }
        return std::ranges::equal(expected, block);
      };
      return Contender{ours ? system_ : Baseline("alltoallv"),
                       [&, block] {
                         std::iota(block.begin(), block.end(), first);
                         std::ranges::fill(results, -1);
                       },
                       [pass, ours](int64_t repeats) {
                         std::optional<MpiLock> lock;  // It keeps the standby thread out of MPI.
                         if (!ours) lock.emplace();
                         for (int64_t i = 0; i < repeats; ++i) pass();
                       },
                       check, std::move(forms)};
    };
    constexpr auto kTuned = AlltoallvArray::Prefetch::kTuned;
    const auto push_all = [&] {
      for (const int64_t index : indices) buffer.Push(index, 1);
      buffer.Flush();
    };
    Measure(job_,
            {.name = "scatter_add", .operations = int64_t{kListed} * kRanks, .long_running = true},
            {by(true, false, {""}, [&] { Require(counts.ScatterAccumulate(indices, ones)); }),
             by(true, false, {"_buffered"}, push_all), by(false, false, {"", "_buffered"}, [&] {
               by_hand.ScatterAdd(indices, ones, kTuned);
             })});
    Measure(job_, {.name = "gather", .operations = int64_t{kListed} * kRanks, .long_running = true},
            {by(true, true, {""}, [&] { Require(counts.Gather(indices, results)); }),
             by(false, true, {""}, [&] { by_hand.Gather(indices, results, kTuned); })});
    return absl::OkStatus();
  }

  absl::Status Rows() {
    constexpr int64_t kRows = 1 << 19;
    constexpr int64_t kWidth = 128;
    constexpr int64_t kListed = 4096;
    constexpr int64_t kLists = 64;  // Each trial goes on to rows that are not in the cache.
    GARRAY_ASSIGN_OR_RETURN(auto table, Array<float, 2>::Create(job_.team, {kRows, kWidth}));
    GARRAY_RETURN_IF_ERROR(
        Generate(table, [](const Index<2>& at) { return static_cast<float>(at[0] + at[1]); }));
    const std::vector<int64_t> random = RandomIndices(2, kLists * kListed, kRows / 2, kRows);
    std::vector<int64_t> adjacent(kLists * kListed);
    std::iota(adjacent.begin(), adjacent.end(), kRows / 2);
    HugeVector<float> results(kListed * kWidth);
    int64_t lists = 0;
    std::span<const int64_t> last;
    const auto by = [&](const std::string& system, const std::vector<int64_t>& rows,
                        const std::function<void(std::span<const int64_t>)>& fetch) {
      const auto run = [&, fetch](int64_t repeats) {
        for (int64_t i = 0; caller() && i < repeats; ++i) {
          fetch(last = std::span(rows).subspan(lists++ % kLists * kListed, kListed));
        }
      };
      const auto check = [&](int64_t /*repeats*/) {
        bool right = true;
        for (int64_t k = 0; caller() && k < kListed * kWidth; ++k) {
          right &= results[k] == static_cast<float>(last[k / kWidth] + (k % kWidth));
        }
        return right;
      };
      return Contender{system, [&] { std::ranges::fill(results, 0); }, run, check};
    };
    std::vector contenders = {
        by(system_, random, [&](auto rows) { Require(table.GatherRows(rows, results)); })};
    std::optional<MpiWindow> shared;
    if (job_.one_node) {
      const std::span<const float> own = table.Local().span();
      shared.emplace(job_.comm, std::ssize(own) / 2, MpiWindow::Kind::kShared);
      std::ranges::copy(own, static_cast<float*>(shared->own_block()));
      shared->Sync();
      const auto* const all = static_cast<const float*>(shared->BlockOf(0));
      contenders.push_back(by("bare", random, [&results, all](auto rows) {
        for (int64_t i = 0; i < kListed; ++i) {
          if (i + 8 < kListed) __builtin_prefetch(all + (rows[i + 8] * kWidth));
          std::memcpy(&results[i * kWidth], all + (rows[i] * kWidth), kWidth * sizeof(float));
        }
      }));
    } else if (job_.served()) {
      contenders.push_back(by("contiguous", adjacent, [&](auto rows) {
        Require(table.Get({{rows[0], 0}, {rows[0] + kListed, kWidth}}, results));
      }));
    }
    Measure(job_, {.name = "rows", .operations = kListed}, contenders);
    return absl::OkStatus();
  }

  absl::Status Bulk() {
    constexpr int kCount = 1 << 17;
    GARRAY_ASSIGN_OR_RETURN(auto reals, Array<double>::Create(job_.team, int64_t{kCount} * kRanks));
    const Box<1> far(kCount, int64_t{2} * kCount);
    const HugeVector<double> ones(kCount, 1);
    std::optional<MpiWindow> window;
    if (!job_.served()) window.emplace(job_.comm, kCount, MpiWindow::Kind::kPlain);
    for (const bool adds : {false, true}) {
      const auto by = [&](const std::string& system, double* block,
                          const std::function<void()>& move) {
        const auto run = [this, move](int64_t repeats) {
          for (int64_t i = 0; caller() && i < repeats; ++i) move();
        };
        const auto check = [this, block, adds](int64_t repeats) {
          return caller() || std::count(block, block + kCount, adds ? repeats : 1) == kCount;
        };
        return Contender{system, [block] { std::fill_n(block, kCount, 0); }, run, check};
      };
      std::vector contenders = {by(system_, reals.Local().data(), [&] {
        Require(adds ? reals.Accumulate(far, ones) : reals.Put(far, ones));
      })};
      if (window) {
        contenders.push_back(by("mpi", static_cast<double*>(window->own_block()), [&] {
          adds ? MPI_Accumulate(ones.data(), kCount, MPI_DOUBLE, 1, 0, kCount, MPI_DOUBLE, MPI_SUM,
                                window->handle())
               : MPI_Put(ones.data(), kCount, MPI_DOUBLE, 1, 0, kCount, MPI_DOUBLE,
                         window->handle());
          MPI_Win_flush(1, window->handle());
        }));
      }
      Measure(job_, {adds ? "acc1M" : "put1M"}, contenders);
    }
    return absl::OkStatus();
  }

 private:
  bool caller() const { return job_.rank() == 0; }
  std::string Baseline(const std::string& name) const {
    return job_.served() ? name : name + "_serialized";
  }

  // The contender whose i-th call is `call(i)`, which returns whether its result was right.
  template <class Call>
  Contender Counting(Call call) {
    const auto run = [this, call](int64_t calls) {
      int64_t right = 0;
      for (int64_t i = 0, end = caller() ? calls : 0; i < end; ++i) right += call(i) ? 1 : 0;
      right_ = right;
    };
    return {system_, [this] { right_ = 0; }, run,
            [this](int64_t calls) { return !caller() || right_ == calls; }};
  }

  // Rank 1 adds one to the number of rank 0, so many times.
  Contender Ping() {
    const auto run = [this](int64_t calls) {
      const MpiLock lock;
      for (int64_t i = 0; i < calls; ++i) {
        if (caller()) MPI_Send(&right_, 1, MPI_INT64_T, 1, 0, job_.comm);
        MPI_Recv(&right_, 1, MPI_INT64_T, 1 - job_.rank(), 0, job_.comm, MPI_STATUS_IGNORE);
        if (!caller()) MPI_Send(&++right_, 1, MPI_INT64_T, 0, 0, job_.comm);
      }
    };
    return {Baseline("ping"), [this] { right_ = 0; }, run,
            [this](int64_t calls) { return right_ == calls; }};
  }

  Job job_;
  std::string system_;
  int64_t right_ = 0;
};

// `part` is served, rma or one_node.
absl::Status MeasureServedGroup(Job job, const std::string& part) {
  if (part == "one_node") {
    job.one_node = false;  // Its rows stand beside those across hosts.
    return ServedGroup(job, part).SingleCalls(0);
  }
  ServedGroup group(job, part == "served" ? "garray" : part);
  if (job.one_node) return group.Rows();
  GARRAY_RETURN_IF_ERROR(group.SingleCalls(1));
  GARRAY_RETURN_IF_ERROR(group.Lists());
  GARRAY_RETURN_IF_ERROR(group.Rows());
  GARRAY_RETURN_IF_ERROR(group.Bulk());
  return group.SingleCalls(0);
}

}  // namespace
}  // namespace garray::bench

int main(int argc, char** argv) {
  const std::string part = argc > 1 ? argv[1] : "served";
  return garray::bench::RunGroup(
      argc, argv,
      [&](const garray::bench::Job& job) { return garray::bench::MeasureServedGroup(job, part); },
      part == "served" ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE);
}

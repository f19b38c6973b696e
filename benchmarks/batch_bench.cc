// The group `batch`: both ranks at once work through a list of random indices into an array of
// 8-byte integers, 32 MiB a rank. A list has 2^20 indices on a node, and 2^18 across hosts.
//
//   scatter_add, gather     One-sided: add one to each element, or read it.
//   ..._collective          garray's collective form, beside the one-sided loop of `mpi`.
//   ..._plan                Through an IndexPlan, which is made outside the timed region.
//   scatter_add_buffered    Pushed one at a time into an UpdateBuffer.
//
// The baseline `alltoallv` is collective, and stands beside every form. It prefetches as garray
// does, and `alltoallv_usual` as most programs do; see alltoallv.h.
// progress_bench.cc has the group's last workload.
#include <ga.h>
#include <mpi.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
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
#include "benchmarks/measure.h"
#include "garray/garray.h"

namespace garray::bench {
namespace {

constexpr int64_t kPerRank = AlltoallvArray::kPerRank;
constexpr int64_t kPrefetchDistance = 32;
constexpr int64_t kFarDistance = 192;  // For prefetches into the outer caches.

std::vector<int64_t> IndicesOf(const Job& job, int rank) {
  std::mt19937_64 random(rank);
  std::vector<int64_t> indices(job.one_node ? 1 << 20 : 1 << 18);
  for (int64_t& index : indices) index = static_cast<int64_t>(random() % (kPerRank * kRanks));
  return indices;
}

// What an element holds after a reset: its own value, and never zero.
int64_t Initial(int64_t index) { return (3 * index) + 1; }

// One system's array.
struct Table {
  std::string system;
  std::function<void()> sync;  // Collective. Orders its calls and the owner's loads and stores.
  int64_t* own_block;
};

class BatchGroup {
 public:
  BatchGroup(const Job& job, Array<int64_t>& counts, const std::vector<int64_t>& indices)
      : job_(job),
        first_(job.rank() * kPerRank),
        indices_(indices),
        ones_(indices.size(), 1),
        results_(indices.size()),
        counts_(counts),
        ga_counts_(C_LONG, {kPerRank * kRanks}),
        window_(job.comm, kPerRank, MpiWindow::Kind::kPlain),
        by_hand_(job, static_cast<int>(indices.size())) {
    for (int64_t& index : indices_) ga_subscripts_.push_back(&index);
    if (job.one_node) shared_.emplace(job.comm, kPerRank, MpiWindow::Kind::kShared);
  }

  void ScatterAdd(const IndexPlan<>& plan, UpdateBuffer<int64_t>& buffer) {
    const auto by = [this](const Table& table, Forms forms, std::function<void()> pass) {
      return By(table, std::move(forms), std::move(pass),
                [this, table](int64_t repeats) { return SumsAreRight(table, repeats); });
    };
    std::vector contenders = {
        by(Ours(), {""}, [&] { Require(counts_.ScatterAccumulate(indices_, ones_)); }),
        by(Ga(), {""},
           [&] {
             int64_t scale = 1;
             NGA_Scatter_acc64(ga_counts_.handle(), ones_.data(), ga_subscripts_.data(),
                               std::ssize(indices_), &scale);
             GA_Sync();
           }),
        by(In("mpi", window_), {"", "_collective"},
           [this, window = window_.handle()] {
             static constexpr int64_t kOne = 1;
             for (const int64_t index : indices_) {
               MPI_Accumulate(&kOne, 1, MPI_LONG, static_cast<int>(index / kPerRank),
                              index % kPerRank, 1, MPI_LONG, MPI_SUM, window);
             }
             MPI_Win_flush_all(window);
           }),
        by(ByHand("alltoallv"), {"", "_collective", "_buffered", "_plan"},
           [&] { by_hand_.ScatterAdd(indices_, ones_, Prefetch::kTuned); }),
        by(ByHand("alltoallv_usual"), {"_collective"},
           [&] { by_hand_.ScatterAdd(indices_, ones_, Prefetch::kUsual); }),
        by(Ours(), {"_collective"},
           [&] { Require(counts_.CollectiveScatterAccumulate(indices_, ones_)); }),
        by(Ours(), {"_buffered"},
           [&] {
             for (const int64_t index : indices_) buffer.Push(index, 1);
             buffer.Flush();
           }),
        by(Ours(), {"_plan"}, [&] { Require(plan.CollectiveScatterAccumulate(counts_, ones_)); })};
    if (shared_) {
      contenders.push_back(by(In("bare", *shared_), {""}, [this, all = WholeSharedArray()] {
        const std::span<const int64_t> indices = indices_;
        const int64_t count = std::ssize(indices);
        for (int64_t k = 0; k < count; ++k) {
          if (k + kPrefetchDistance < count) {
            __builtin_prefetch(all + indices[k + kPrefetchDistance], 1);
          }
          std::atomic_ref(all[indices[k]]).fetch_add(1, std::memory_order_relaxed);
        }
      }));
    }
    Measure(job_, Named("scatter_add"), contenders);
  }

  void Gather(const IndexPlan<>& plan) {
    const auto by = [this](const Table& table, Forms forms, std::function<void()> pass) {
      return By(table, std::move(forms), std::move(pass), [this](int64_t) {
        return std::ranges::equal(results_, indices_, {}, {}, Initial);
      });
    };
    const int64_t* const indices = indices_.data();
    int64_t* const results = results_.data();
    const int64_t count = std::ssize(indices_);
    std::vector contenders = {
        by(Ours(), {""}, [&] { Require(counts_.Gather(indices_, results_)); }),
        by(Ga(), {""},
           [&] {
             NGA_Gather64(ga_counts_.handle(), results, ga_subscripts_.data(), count);
             GA_Sync();
           }),
        by(In("mpi", window_), {"", "_collective"},
           [=, window = window_.handle()] {
             for (int64_t k = 0; k < count; ++k) {
               MPI_Get(&results[k], 1, MPI_LONG, static_cast<int>(indices[k] / kPerRank),
                       indices[k] % kPerRank, 1, MPI_LONG, window);
             }
             MPI_Win_flush_all(window);
           }),
        by(ByHand("alltoallv"), {"", "_collective", "_plan"},
           [&] { by_hand_.Gather(indices_, results_, Prefetch::kTuned); }),
        by(ByHand("alltoallv_usual"), {"_collective"},
           [&] { by_hand_.Gather(indices_, results_, Prefetch::kUsual); }),
        by(Ours(), {"_collective"}, [&] { Require(counts_.CollectiveGather(indices_, results_)); }),
        by(Ours(), {"_plan"}, [&] { Require(plan.CollectiveGather(counts_, results_)); })};
    if (shared_) {
      contenders.push_back(by(In("bare", *shared_), {""}, [=, all = WholeSharedArray()] {
        // A local bound, which the stores cannot alias.
        for (int64_t k = 0, end = count; k < end; ++k) {
          if (k + kFarDistance < end) __builtin_prefetch(all + indices[k + kFarDistance], 0, 1);
          results[k] = all[indices[k]];
        }
      }));
    }
    Measure(job_, Named("gather"), contenders);
  }

 private:
  using Prefetch = AlltoallvArray::Prefetch;
  using Forms = std::vector<std::string>;

  Workload Named(const char* name) const {
    return {.name = name, .operations = std::ssize(indices_) * kRanks, .long_running = true};
  }

  // The contender whose `pass` goes through the list once.
  Contender By(const Table& table, Forms forms, std::function<void()> pass,
               std::function<bool(int64_t)> check) {
    return {.system = table.system,
            .reset = [this, table] { Reset(table); },
            .run =
                [pass = std::move(pass)](int64_t repeats) {
                  for (int64_t i = 0; i < repeats; ++i) pass();
                },
            .check = std::move(check),
            .forms = std::move(forms)};
  }

  void Reset(const Table& table) {
    table.sync();
    for (int64_t k = 0; k < kPerRank; ++k) table.own_block[k] = Initial(first_ + k);
    std::ranges::fill(results_, 0);
    table.sync();
  }

  // Replays every rank's list on a copy of this rank's block.
  bool SumsAreRight(const Table& table, int64_t repeats) const {
    table.sync();
    std::vector<int64_t> expected(kPerRank);
    for (int64_t k = 0; k < kPerRank; ++k) expected[k] = Initial(first_ + k);
    for (int rank = 0; rank < kRanks; ++rank) {
      for (const int64_t index : IndicesOf(job_, rank)) {
        if (index / kPerRank == job_.rank()) expected[index - first_] += repeats;
      }
    }
    return std::equal(expected.begin(), expected.end(), table.own_block);
  }

  Table Ours() const {
    return {"garray", [this] { Require(job_.team.Sync()); }, counts_.Local().data()};
  }
  Table Ga() const {
    return {"ga", GA_Sync, static_cast<int64_t*>(ga_counts_.Locate({first_}).address)};
  }
  Table ByHand(const char* system) {
    return {system, [] {}, by_hand_.own_block()};
  }
  static Table In(const char* system, const MpiWindow& window) {
    return {system, [&window] { window.Sync(); }, static_cast<int64_t*>(window.own_block())};
  }
  // The blocks of a shared window are contiguous.
  int64_t* WholeSharedArray() const {
    return shared_ ? static_cast<int64_t*>(shared_->BlockOf(0)) : nullptr;
  }

  const Job& job_;
  int64_t first_;  // The first index that this rank owns.
  std::vector<int64_t> indices_;
  std::vector<int64_t> ones_;
  std::vector<int64_t> results_;

  Array<int64_t>& counts_;
  GaArray ga_counts_;
  std::vector<int64_t*> ga_subscripts_;
  MpiWindow window_;
  AlltoallvArray by_hand_;
  std::optional<MpiWindow> shared_;  // For `bare`, on one node.
};

absl::Status MeasureBatchGroup(const Job& job) {
  const std::vector<int64_t> indices = IndicesOf(job, job.rank());
  GARRAY_ASSIGN_OR_RETURN(auto counts, Array<int64_t>::Create(job.team, kPerRank * kRanks));
  GARRAY_ASSIGN_OR_RETURN(const auto plan, IndexPlan<>::Create(counts, indices));
  GARRAY_ASSIGN_OR_RETURN(auto buffer, UpdateBuffer<int64_t>::Create(counts));
  BatchGroup group(job, counts, indices);
  group.ScatterAdd(plan, buffer);
  group.Gather(plan);
  return absl::OkStatus();
}

}  // namespace
}  // namespace garray::bench

int main(int argc, char** argv) {
  return garray::bench::RunGroup(argc, argv, garray::bench::MeasureBatchGroup);
}

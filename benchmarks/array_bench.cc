// The group `array`: rank 0 makes one blocking call after another on memory that rank 1 owns, while
// rank 1 waits in a barrier.
//
//   put8, get8, fetch_add   One 8-byte element, cycling over 1,024 of them.
//   put1M, acc1M            1 MiB of doubles.
//   get64x64, acc64x64      A patch of a 2048 x 2048 array of doubles.
#include <ga.h>
#include <mpi.h>

#include <atomic>
#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "benchmarks/baselines.h"
#include "benchmarks/harness.h"
#include "benchmarks/measure.h"
#include "garray/garray.h"

namespace garray::bench {
namespace {

constexpr int kCaller = 0;
constexpr int kOwner = 1;
constexpr int64_t kPerRank = 1 << 22;  // 32 MiB. Also the owner's first index.
constexpr int64_t kSlots = 1024;
constexpr int kBulk = 1 << 17;  // 1 MiB.
constexpr int64_t kSide = 2048;
constexpr int64_t kCorner = 1500;
constexpr int64_t kPatch = 64;

// The elements that one system's calls reach, in the owner's memory.
template <class T>
struct Target {
  std::string system;
  std::function<void()> sync;  // Collective. Orders its calls and the owner's loads and stores.
  T* first;                    // Meaningful on the owner alone.
  int64_t row_length = kPerRank;
  int64_t row_stride = 0;

  T& operator[](int64_t k) const { return first[k / row_length * row_stride + k % row_length]; }
};

enum class Effect { kPut, kGet, kAccumulate, kFetchAdd };

// What a workload's calls do, between element k of the caller's buffer and element k of a target.
template <class T>
class Transfer {
 public:
  // With kSlots elements, a call moves the one in its slot; otherwise it moves all.
  Transfer(const Job& job, Effect effect, std::span<T> buffer)
      : rank_(job.rank()), effect_(effect), buffer_(buffer) {}

  // The contender that makes `call(slot)` again and again.
  template <class Call>
  Contender By(const Target<T>& target, Call call) const {
    return {.system = target.system,
            .reset = [*this, target] { Reset(target); },
            .run =
                [rank = rank_, call](int64_t repeats) {
                  if (rank != kCaller) return;
                  for (int64_t i = 0; i < repeats; ++i) {
                    call(i & (kSlots - 1));
                    ClobberMemory();
                  }
                },
            .check = [*this, target](int64_t repeats) { return Check(target, repeats); }};
  }

 private:
  struct Pair {
    T buffer;
    T target;
  };

  // Small whole numbers, so that sums are exact.
  static Pair Before(int64_t k) { return {static_cast<T>(k + 1), static_cast<T>(-3 * k - 2)}; }

  Pair After(int64_t k, int64_t repeats) const {
    const int64_t calls =
        std::ssize(buffer_) == kSlots ? (repeats + kSlots - 1 - k) / kSlots : repeats;
    const auto [buffer, target] = Before(k);
    if (calls == 0) return {buffer, target};
    const auto times = static_cast<T>(calls);
    if (effect_ == Effect::kPut) return {buffer, buffer};
    if (effect_ == Effect::kGet) return {target, target};
    if (effect_ == Effect::kAccumulate) return {buffer, target + times * buffer};
    return {target + times - 1, target + times};
  }

  void Reset(const Target<T>& target) const {
    for (int64_t k = 0; k < std::ssize(buffer_); ++k) {
      if (rank_ == kCaller) buffer_[k] = Before(k).buffer;
      if (rank_ == kOwner) target[k] = Before(k).target;
    }
    target.sync();
  }

  bool Check(const Target<T>& target, int64_t repeats) const {
    target.sync();
    for (int64_t k = 0; k < std::ssize(buffer_); ++k) {
      const Pair expected = After(k, repeats);
      if (rank_ == kCaller && buffer_[k] != expected.buffer) return false;
      if (rank_ == kOwner && target[k] != expected.target) return false;
    }
    return true;
  }

  int rank_;
  Effect effect_;
  std::span<T> buffer_;
};

class ArrayGroup {
 public:
  ArrayGroup(const Job& job, Array<double> reals, Array<int64_t> counts, Array<double, 2> square)
      : job_(job),
        reals_(std::move(reals)),
        counts_(std::move(counts)),
        square_(std::move(square)),
        ga_reals_(C_DBL, {kPerRank * kRanks}),
        ga_counts_(C_LONG, {kPerRank * kRanks}),
        ga_square_(C_DBL, {kSide, kSide}),
        window_(job.comm, kPerRank, MpiWindow::Kind::kPlain) {
    if (job.one_node) shared_.emplace(job.comm, kPerRank, MpiWindow::Kind::kShared);
  }

  void Put8() {
    double* const values = buffer_.data();
    const Transfer<double> put(job_, Effect::kPut, {values, kSlots});
    std::vector contenders = {
        put.By(In(reals_), [=, this](int64_t i) { reals_.Put(kPerRank + i, values[i]); }),
        put.By(In<double>(ga_reals_),
               [=, array = ga_reals_.handle()](int64_t i) {
                 int64_t at = kPerRank + i;
                 int64_t stride = 1;
                 NGA_Put64(array, &at, &at, &values[i], &stride);
               }),
        put.By(In<double>("mpi", window_), [=, window = window_.handle()](int64_t i) {
          MPI_Put(&values[i], 1, MPI_DOUBLE, kOwner, i, 1, MPI_DOUBLE, window);
          MPI_Win_flush(kOwner, window);
        })};
    if (shared_) {
      auto* const peer = static_cast<double*>(shared_->BlockOf(kOwner));
      contenders.push_back(put.By(In<double>("bare", *shared_),
                                  [=](int64_t i) { std::atomic_ref(peer[i]).store(values[i]); }));
    }
    Measure(job_, {"put8"}, contenders);
  }

  void Get8() {
    double* const results = buffer_.data();
    const Transfer<double> get(job_, Effect::kGet, {results, kSlots});
    const std::vector contenders = {
        get.By(In(reals_), [=, this](int64_t i) { results[i] = reals_.Get(kPerRank + i); }),
        get.By(In<double>(ga_reals_),
               [=, array = ga_reals_.handle()](int64_t i) {
                 int64_t at = kPerRank + i;
                 int64_t stride = 1;
                 NGA_Get64(array, &at, &at, &results[i], &stride);
               }),
        get.By(In<double>("mpi", window_), [=, window = window_.handle()](int64_t i) {
          MPI_Get(&results[i], 1, MPI_DOUBLE, kOwner, i, 1, MPI_DOUBLE, window);
          MPI_Win_flush(kOwner, window);
        })};
    Measure(job_, {"get8"}, contenders);
  }

  void FetchAdd() {
    std::vector<int64_t> buffer(kSlots);
    int64_t* const old = buffer.data();
    const Transfer<int64_t> add(job_, Effect::kFetchAdd, buffer);
    std::vector contenders = {
        add.By(In(counts_), [=, this](int64_t i) { old[i] = counts_.FetchAdd(kPerRank + i, 1); }),
        add.By(In<int64_t>(ga_counts_),
               [=, array = ga_counts_.handle()](int64_t i) {
                 int64_t at = kPerRank + i;
                 old[i] = NGA_Read_inc64(array, &at, 1);
               }),
        add.By(In<int64_t>("mpi", window_), [=, window = window_.handle()](int64_t i) {
          static constexpr int64_t kOne = 1;
          MPI_Fetch_and_op(&kOne, &old[i], MPI_LONG, kOwner, i, MPI_SUM, window);
          MPI_Win_flush(kOwner, window);
        })};
    if (shared_) {
      auto* const peer = static_cast<int64_t*>(shared_->BlockOf(kOwner));
      contenders.push_back(add.By(In<int64_t>("bare", *shared_), [=](int64_t i) {
        old[i] = std::atomic_ref(peer[i]).fetch_add(1);
      }));
    }
    Measure(job_, {"fetch_add"}, contenders);
  }

  void Put1M() {
    const std::span<double> values = buffer_;
    const Transfer<double> put(job_, Effect::kPut, values);
    std::vector contenders = {
        put.By(In(reals_), [=, this](int64_t) { Require(reals_.Put(range_, values)); }),
        put.By(In<double>(ga_reals_),
               [=, this](int64_t) {
                 NGA_Put64(ga_reals_.handle(), ga_range_.lo, ga_range_.hi, values.data(),
                           ga_range_.stride);
               }),
        put.By(In<double>("mpi", window_), [=, window = window_.handle()](int64_t) {
          MPI_Put(values.data(), kBulk, MPI_DOUBLE, kOwner, 0, kBulk, MPI_DOUBLE, window);
          MPI_Win_flush(kOwner, window);
        })};
    if (shared_) {
      void* const peer = shared_->BlockOf(kOwner);
      contenders.push_back(put.By(In<double>("bare", *shared_), [=](int64_t) {
        std::memcpy(peer, values.data(), values.size_bytes());
      }));
    }
    Measure(job_, {"put1M"}, contenders);
  }

  void Acc1M() {
    const std::span<double> values = buffer_;
    const Transfer<double> add(job_, Effect::kAccumulate, values);
    const std::vector contenders = {
        add.By(In(reals_), [=, this](int64_t) { Require(reals_.Accumulate(range_, values)); }),
        add.By(In<double>(ga_reals_),
               [=, this](int64_t) {
                 double scale = 1;
                 NGA_Acc64(ga_reals_.handle(), ga_range_.lo, ga_range_.hi, values.data(),
                           ga_range_.stride, &scale);
               }),
        add.By(In<double>("mpi", window_), [=, window = window_.handle()](int64_t) {
          MPI_Accumulate(values.data(), kBulk, MPI_DOUBLE, kOwner, 0, kBulk, MPI_DOUBLE, MPI_SUM,
                         window);
          MPI_Win_flush(kOwner, window);
        })};
    Measure(job_, {"acc1M"}, contenders);
  }

  void Get64x64() {
    const std::span<double> results(buffer_.data(), kPatch * kPatch);
    const Transfer<double> get(job_, Effect::kGet, results);
    std::vector contenders = {
        get.By(Patch(), [=, this](int64_t) { Require(square_.Get(patch_, results)); }),
        get.By(GaPatch(), [=, this](int64_t) {
          NGA_Get64(ga_square_.handle(), ga_patch_.lo, ga_patch_.hi, results.data(),
                    ga_patch_.stride);
        })};
    if (shared_) {
      const auto* const peer = static_cast<const double*>(shared_->BlockOf(kOwner));
      Target<double> rows = In<double>("bare", *shared_);
      rows.row_length = kPatch;
      rows.row_stride = kSide;
      contenders.push_back(get.By(rows, [peer, out = results.data()](int64_t) {
        for (int64_t row = 0; row < kPatch; ++row) {
          std::memcpy(out + row * kPatch, peer + row * kSide, kPatch * sizeof(double));
        }
      }));
    }
    Measure(job_, {"get64x64"}, contenders);
  }

  void Acc64x64() {
    const std::span<double> values(buffer_.data(), kPatch * kPatch);
    const Transfer<double> add(job_, Effect::kAccumulate, values);
    const std::vector contenders = {
        add.By(Patch(), [=, this](int64_t) { Require(square_.Accumulate(patch_, values)); }),
        add.By(GaPatch(), [=, this](int64_t) {
          double scale = 1;
          NGA_Acc64(ga_square_.handle(), ga_patch_.lo, ga_patch_.hi, values.data(),
                    ga_patch_.stride, &scale);
        })};
    Measure(job_, {"acc64x64"}, contenders);
  }

 private:
  // Global Arrays' form of a box, `hi` included, and of the buffer's row stride.
  struct GaBox {
    int64_t lo[2];
    int64_t hi[2];
    int64_t stride[1];
  };

  void SyncTeam() const { Require(job_.team.Sync()); }

  // The start of the owner's block.
  template <class T>
  Target<T> In(Array<T>& array) const {
    return {"garray", [this] { SyncTeam(); }, array.Local().data()};
  }
  template <class T>
  Target<T> In(const GaArray& array) const {
    if (job_.rank() != kOwner) return {"ga", GA_Sync, nullptr};
    return {"ga", GA_Sync, static_cast<T*>(array.Locate({kPerRank}).address)};
  }
  template <class T>
  static Target<T> In(const char* system, const MpiWindow& window) {
    return {system, [&window] { window.Sync(); }, static_cast<T*>(window.own_block())};
  }

  Target<double> Patch() {
    const auto block = square_.Local();
    double* const corner = job_.rank() == kOwner ? &block(kCorner - block.GlobalIndex(0, 0),
                                                          kCorner - block.GlobalIndex(1, 0))
                                                 : nullptr;
    return {"garray", [this] { SyncTeam(); }, corner, kPatch, block.stride(0)};
  }
  Target<double> GaPatch() const {
    if (job_.rank() != kOwner) return {"ga", GA_Sync, nullptr};
    const GaArray::Place corner = ga_square_.Locate({kCorner, kCorner});
    return {"ga", GA_Sync, static_cast<double*>(corner.address), kPatch, corner.row_stride};
  }

  const Job& job_;
  std::vector<double> buffer_ = std::vector<double>(kBulk);  // Every system's.

  Array<double> reals_;
  Array<int64_t> counts_;
  Array<double, 2> square_;
  Box<1> range_ = {kPerRank, kPerRank + kBulk};
  Box<2> patch_ = {{kCorner, kCorner}, {kCorner + kPatch, kCorner + kPatch}};

  GaArray ga_reals_;
  GaArray ga_counts_;
  GaArray ga_square_;
  GaBox ga_range_ = {{kPerRank}, {kPerRank + kBulk - 1}, {1}};
  GaBox ga_patch_ = {{kCorner, kCorner}, {kCorner + kPatch - 1, kCorner + kPatch - 1}, {kPatch}};

  MpiWindow window_;
  std::optional<MpiWindow> shared_;  // For `bare`, on one node.
};

absl::Status MeasureArrayGroup(const Job& job) {
  GARRAY_ASSIGN_OR_RETURN(auto reals, Array<double>::Create(job.team, kPerRank * kRanks));
  GARRAY_ASSIGN_OR_RETURN(auto counts, Array<int64_t>::Create(job.team, kPerRank * kRanks));
  GARRAY_ASSIGN_OR_RETURN(auto square, Array<double, 2>::Create(job.team, {kSide, kSide}));
  ArrayGroup group(job, std::move(reals), std::move(counts), std::move(square));
  group.Put8();
  group.Get8();
  group.FetchAdd();
  group.Put1M();
  group.Acc1M();
  group.Get64x64();
  group.Acc64x64();
  return absl::OkStatus();
}

}  // namespace
}  // namespace garray::bench

int main(int argc, char** argv) {
  return garray::bench::RunGroup(argc, argv, garray::bench::MeasureArrayGroup);
}

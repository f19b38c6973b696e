// The workloads of the group `rma` that need threads, which share the core of their rank.
//
//   acc_compute_acc   Every rank accumulates a message into every other and flushes all, does a
//                     fixed computation, accumulates and flushes again, and joins a barrier. The
//                     time is per round. garray runs with and without its progress thread.
//   get_threads       Four threads of rank 0 each get 16 messages, or as many as make 4 MiB, and
//                     flush all. The time is per message. Open MPI makes no window over TCP under
//                     MPI_THREAD_MULTIPLE, so the threads of `mpi` take turns under a mutex.
//
// It is a program of its own because MPI's thread support may slow the other workloads' baselines.
#include <mpi.h>

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "benchmarks/baselines.h"
#include "benchmarks/harness.h"
#include "benchmarks/measure.h"
#include "benchmarks/rma_case.h"
#include "garray/garray.h"
#include "garray/mpi_interop.h"

namespace garray::bench {
namespace {

constexpr int kThreads = 4;

// A fixed amount of work and not of time, so that what a progress thread takes from it counts.
[[gnu::noinline]] void Compute() {
  constexpr int kSteps = 200'000;
  uint64_t state = 1;
  for (int i = 0; i < kSteps; ++i) {
    state = (state * state) + 1;
    asm volatile("" : "+r"(state));
  }
}

// Does the rounds of acc_compute_acc.
template <class Accumulate, class Barrier>
void Rounds(int64_t repeats, Accumulate accumulate, Barrier barrier) {
  for (int64_t i = 0; i < repeats; ++i) {
    accumulate();
    Compute();
    accumulate();
    barrier();
  }
}

// Measures `mpi` too, if there is a `window`.
absl::Status MeasureRounds(const Job& job, const char* system, const TeamOptions& options,
                           const MpiWindow* window) {
  GARRAY_ASSIGN_OR_RETURN(const Team team, TeamFromCommunicator(job.comm, options));
  GARRAY_ASSIGN_OR_RETURN(auto array, Array<double>::Create(team, kRmaBlock * kRanks));
  const int other = 1 - job.rank();
  for (const int length : kMessageLengths) {
    RmaCase rounds(job, RmaCase::Effect::kAllAccumulateTwice, length, 1);
    const double* const values = rounds.buffer();
    const Box<1> box(other * kRmaBlock, (other * kRmaBlock) + length);
    const auto ours = [&] {
      Require(array.AccumulateAsync(box, {values, length}));
      array.FlushAll();
    };
    const auto mpi = [&] {
      MPI_Accumulate(values, length, MPI_DOUBLE, other, 0, length, MPI_DOUBLE, MPI_SUM,
                     window->handle());
      MPI_Win_flush_all(window->handle());
    };
    std::vector contenders = {rounds.By(RmaMemory::Of(array, system), [&](int64_t repeats) {
      Rounds(repeats, ours, [&] { Require(team.Sync()); });
    })};
    if (window != nullptr) {
      contenders.push_back(rounds.By(RmaMemory::Of(*window), [&](int64_t repeats) {
        Rounds(repeats, mpi, [&] { MPI_Barrier(job.comm); });
      }));
    }
    rounds.Measure("acc_compute_acc", contenders);
  }
  return team.Close();
}

// On rank 0, each thread calls `get(begin, end)` so many times for its own `share` of elements.
template <class Get>
void OnThreads(const Job& job, int64_t repeats, int64_t share, Get get) {
  if (job.rank() != 0) return;
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int thread = 0; thread < kThreads; ++thread) {
    threads.emplace_back([=] {
      for (int64_t i = 0; i < repeats; ++i) {
        get(thread * share, (thread + 1) * share);
        ClobberMemory();
      }
    });
  }
}

// The two systems' threads never run at the same time, so those of `mpi` need no MpiLock.
absl::Status MeasureThreadedGets(const Job& job, const MpiWindow& window) {
  GARRAY_ASSIGN_OR_RETURN(const Team team, TeamFromCommunicator(job.comm, {.threads = true}));
  GARRAY_ASSIGN_OR_RETURN(auto array, Array<double>::Create(team, kRmaBlock * kRanks));
  std::mutex mutex;
  for (const int length : kMessageLengths) {
    const int burst = std::min(16, static_cast<int>(kRmaBlock / kThreads / length));
    RmaCase gets(job, RmaCase::Effect::kGet, length, burst * kThreads);
    double* const results = gets.buffer();
    const auto ours = [=, &array](int64_t begin, int64_t end) {
      for (int64_t at = begin; at < end; at += length) {
        Require(array.GetAsync({kRmaBlock + at, kRmaBlock + at + length}, {results + at, length}));
      }
      array.FlushAll();
    };
    const auto mpi = [=, &mutex, handle = window.handle()](int64_t begin, int64_t end) {
      const std::scoped_lock lock(mutex);
      for (int64_t at = begin; at < end; at += length) {
        MPI_Get(results + at, length, MPI_DOUBLE, 1, at, length, MPI_DOUBLE, handle);
      }
      MPI_Win_flush_all(handle);
    };
    const auto by = [&](const RmaMemory& memory, auto get) {
      return gets.By(memory, [=, &job](int64_t repeats) {
        OnThreads(job, repeats, int64_t{burst} * length, get);
      });
    };
    gets.Measure("get_threads", {by(RmaMemory::Of(array), ours), by(RmaMemory::Of(window), mpi)});
  }
  return team.Close();
}

absl::Status MeasureThreads(const Job& job) {
  const MpiWindow window(job.comm, kRmaBlock, MpiWindow::Kind::kPlain);
  GARRAY_RETURN_IF_ERROR(MeasureRounds(job, "garray", {}, &window));
  // Apart, because the thread would serve the others' operations too.
  GARRAY_RETURN_IF_ERROR(
      MeasureRounds(job, "garray_progress_thread", {.progress_thread = true}, nullptr));
  return MeasureThreadedGets(job, window);
}

}  // namespace
}  // namespace garray::bench

int main(int argc, char** argv) {
  return garray::bench::RunGroup(argc, argv, garray::bench::MeasureThreads, MPI_THREAD_SERIALIZED);
}

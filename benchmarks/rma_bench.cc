// The group `rma`: one-sided calls from rank 0 on the doubles of rank 1, in messages of 8 B to
// 4 MiB. A burst is 64 messages to distinct places, or as many as make 8 MiB. A workload's name
// ends in the bytes of a message, and its time is per message.
//
//   put_rate          A burst of puts, then a local flush. A trial ends with a flush.
//   get_latency       One get with a request, then a wait.
//   get_bandwidth     A burst of gets with requests, then a wait for all.
//   acc_fence_each    One accumulate, then a fence: Team::Sync, or MPI_Win_fence.
//   acc_fence_many    A burst of accumulates, then a fence.
//
// rma_threads_bench.cc has the group's other workloads.
#include <mpi.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "benchmarks/baselines.h"
#include "benchmarks/harness.h"
#include "benchmarks/measure.h"
#include "benchmarks/rma_case.h"
#include "garray/garray.h"

namespace garray::bench {
namespace {

constexpr int kTarget = 1;

int Burst(int length) { return std::min(64, (1 << 20) / length); }

Box<1> AtTarget(int64_t offset, int length) {
  return {kRmaBlock + offset, kRmaBlock + offset + length};
}

void MeasurePuts(const Job& job, Array<double>& array, const MpiWindow& window, int length) {
  RmaCase puts(job, RmaCase::Effect::kPut, length, Burst(length));
  const double* const values = puts.buffer();
  const int64_t end = int64_t{length} * Burst(length);
  const auto ours = [=, &job, &array](int64_t repeats) {
    if (job.rank() == kTarget) return;
    for (int64_t i = 0; i < repeats; ++i) {
      for (int64_t at = 0; at < end; at += length) {
        Require(array.PutAsync(AtTarget(at, length), {values + at, length}));
      }
      array.FlushLocal(kTarget);
      ClobberMemory();
    }
    array.Flush(kTarget);
  };
  const auto mpi = [=, &job, handle = window.handle()](int64_t repeats) {
    if (job.rank() == kTarget) return;
    for (int64_t i = 0; i < repeats; ++i) {
      for (int64_t at = 0; at < end; at += length) {
        MPI_Put(values + at, length, MPI_DOUBLE, kTarget, at, length, MPI_DOUBLE, handle);
      }
      MPI_Win_flush_local(kTarget, handle);
    }
    MPI_Win_flush(kTarget, handle);
  };
  puts.Measure("put_rate",
               {puts.By(RmaMemory::Of(array), ours), puts.By(RmaMemory::Of(window), mpi)});
}

void MeasureGets(const Job& job, const char* name, Array<double>& array, const MpiWindow& window,
                 int length, int messages) {
  RmaCase gets(job, RmaCase::Effect::kGet, length, messages);
  double* const results = gets.buffer();
  const int64_t end = int64_t{length} * messages;
  const auto ours = [=, &job, &array](int64_t repeats) {
    if (job.rank() == kTarget) return;
    Request request;
    for (int64_t i = 0; i < repeats; ++i) {
      for (int64_t at = 0; at < end; at += length) {
        Require(array.GetAsync(AtTarget(at, length), {results + at, length}, &request));
      }
      request.Wait();
      ClobberMemory();
    }
  };
  std::vector<MPI_Request> requests(messages);
  const auto mpi = [=, &job, &requests, handle = window.handle()](int64_t repeats) {
    if (job.rank() == kTarget) return;
    for (int64_t i = 0; i < repeats; ++i) {
      MPI_Request* request = requests.data();
      for (int64_t at = 0; at < end; at += length) {
        MPI_Rget(results + at, length, MPI_DOUBLE, kTarget, at, length, MPI_DOUBLE, handle,
                 request++);
      }
      MPI_Waitall(messages, requests.data(), MPI_STATUSES_IGNORE);
    }
  };
  gets.Measure(name, {gets.By(RmaMemory::Of(array), ours), gets.By(RmaMemory::Of(window), mpi)});
}

void MeasureAccumulates(const Job& job, const char* name, Array<double>& array,
                        const MpiWindow& fenced, int length, int messages) {
  RmaCase sums(job, RmaCase::Effect::kAccumulate, length, messages);
  const double* const values = sums.buffer();
  const int64_t end = job.rank() == kTarget ? 0 : int64_t{length} * messages;
  const auto ours = [=, &job, &array](int64_t repeats) {
    for (int64_t i = 0; i < repeats; ++i) {
      for (int64_t at = 0; at < end; at += length) {
        Require(array.AccumulateAsync(AtTarget(at, length), {values + at, length}));
      }
      Require(job.team.Sync());
    }
  };
  const auto mpi = [=, handle = fenced.handle()](int64_t repeats) {
    for (int64_t i = 0; i < repeats; ++i) {
      for (int64_t at = 0; at < end; at += length) {
        MPI_Accumulate(values + at, length, MPI_DOUBLE, kTarget, at, length, MPI_DOUBLE, MPI_SUM,
                       handle);
      }
      MPI_Win_fence(MPI_MODE_NOSTORE, handle);
    }
  };
  sums.Measure(name, {sums.By(RmaMemory::Of(array), ours), sums.By(RmaMemory::Of(fenced), mpi)});
}

absl::Status MeasureRmaGroup(const Job& job) {
  GARRAY_ASSIGN_OR_RETURN(auto array, Array<double>::Create(job.team, kRmaBlock * kRanks));
  const MpiWindow window(job.comm, kRmaBlock, MpiWindow::Kind::kPlain);
  const MpiWindow fenced(job.comm, kRmaBlock, MpiWindow::Kind::kFenced);
  for (const int length : kMessageLengths) MeasurePuts(job, array, window, length);
  for (const int length : kMessageLengths) {
    MeasureGets(job, "get_latency", array, window, length, 1);
  }
  for (const int length : kMessageLengths) {
    MeasureGets(job, "get_bandwidth", array, window, length, Burst(length));
  }
  for (const int length : kMessageLengths) {
    MeasureAccumulates(job, "acc_fence_each", array, fenced, length, 1);
  }
  for (const int length : kMessageLengths) {
    MeasureAccumulates(job, "acc_fence_many", array, fenced, length, Burst(length));
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace garray::bench

int main(int argc, char** argv) {
  return garray::bench::RunGroup(argc, argv, garray::bench::MeasureRmaGroup);
}

#include "benchmarks/measure.h"

#include <ga.h>
#include <mpi.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "benchmarks/harness.h"

namespace garray::bench {
namespace {

constexpr double kTrialSeconds = 0.004;    // Of the fastest contender.
constexpr double kContenderSeconds = 0.7;  // For all of its trials, if the fewest fit.
constexpr int kFewestTrials = 5;
constexpr int kRounds = 101;

// Returns rank 0's time on every rank, so that all make the same choices from it.
double TimeTrial(const Job& job, const Workload& workload, const Contender& contender,
                 int64_t repeats) {
  if (workload.consumes_input) contender.reset();
  MPI_Barrier(job.comm);
  const double start = MPI_Wtime();
  contender.run(repeats);
  MPI_Barrier(job.comm);
  double seconds = MPI_Wtime() - start;
  GA_Sync();  // Its puts return while in flight, and would slow the next contender.
  MPI_Bcast(&seconds, 1, MPI_DOUBLE, 0, job.comm);
  return seconds;
}

// Runs ever longer trials until their time can be trusted. Returns the seconds of one repeat.
double WarmUp(const Job& job, const Workload& workload, const Contender& contender) {
  contender.reset();
  for (int64_t repeats = 1;; repeats *= 2) {
    const double first = TimeTrial(job, workload, contender, repeats);
    const double best = std::min(first, TimeTrial(job, workload, contender, repeats));
    if (best >= kTrialSeconds || workload.consumes_input) {
      return best / static_cast<double>(repeats);
    }
  }
}

// Whether a contender with trials this long runs in `round`. Its turns are spread evenly.
bool HasTurn(double trial_seconds, int round) {
  const int trials = static_cast<int>(
      std::clamp<double>(kContenderSeconds / trial_seconds, kFewestTrials, kRounds));
  return (round + 1) * trials / kRounds > round * trials / kRounds;
}

void Verify(const Job& job, const Workload& workload, const Contender& contender, int64_t repeats) {
  contender.reset();
  TimeTrial(job, workload, contender, repeats);
  if (!contender.check(repeats)) {
    Abort(
        absl::DataLossError(absl::StrCat(job.setting(), "/", workload.name, ": ", contender.system,
                                         " gave a wrong result (rank ", job.rank(), ")")));
  }
  MPI_Barrier(job.comm);
}

double Median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace

void Measure(const Job& job, const Workload& workload, const std::vector<Contender>& contenders) {
  const size_t count = contenders.size();
  std::vector<double> estimates(count);
  for (size_t i = 0; i < count; ++i) estimates[i] = WarmUp(job, workload, contenders[i]);
  const double length =
      workload.consumes_input ? 1 : std::ceil(kTrialSeconds / std::ranges::min(estimates));
  const auto repeats = static_cast<int64_t>(length);

  std::vector<std::vector<double>> seconds(count);
  for (int round = 0; round < kRounds; ++round) {
    for (size_t turn = 0; turn < count; ++turn) {
      const size_t i = (round + turn) % count;
      if (!HasTurn(estimates[i] * length, round)) continue;
      seconds[i].push_back(TimeTrial(job, workload, contenders[i], repeats));
    }
  }

  for (const Contender& contender : contenders) Verify(job, workload, contender, repeats);
  if (job.rank() != 0) return;
  const double operations = length * static_cast<double>(workload.operations);
  for (size_t i = 0; i < count; ++i) {
    std::printf("%s,%s,%s,%.2f\n", job.setting(), workload.name.c_str(),
                contenders[i].system.c_str(), Median(seconds[i]) / operations * 1e9);
  }
  std::fflush(stdout);
}

}  // namespace garray::bench

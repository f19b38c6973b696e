#include "benchmarks/measure.h"

#include <ga.h>
#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "benchmarks/harness.h"
#include "garray/mpi_interop.h"

namespace garray::bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kFewestTrials = 5;
constexpr double kSlowTrialSeconds = 1;  // Long enough to average out noise by itself.
constexpr int kSlowTrials = 2;
constexpr int kRounds = 101;

void Barrier(const Job& job) {
  if (job.served()) return Require(job.team.Sync());
  const MpiLock lock;
  MPI_Barrier(job.comm);
}

// Returns rank 0's time on every rank, so that all make the same choices from it.
double TimeTrial(const Job& job, const Workload& workload, const Contender& contender,
                 int64_t repeats) {
  if (workload.consumes_input) contender.reset();
  Barrier(job);
  const Clock::time_point start = Clock::now();
  contender.run(repeats);
  Barrier(job);
  double seconds = std::chrono::duration<double>(Clock::now() - start).count();
  const MpiLock lock;
  if (!job.served())
    GA_Sync();  // Its puts return while in flight, and would slow the next contender.
  MPI_Bcast(&seconds, 1, MPI_DOUBLE, 0, job.comm);
  return seconds;
}

// Runs ever longer trials until their time can be trusted. Returns the seconds of one repeat.
double WarmUp(const Job& job, const Workload& workload, const Contender& contender) {
  contender.reset();
  for (int64_t repeats = 1;; repeats *= 2) {
    const double first = TimeTrial(job, workload, contender, repeats);
    if (first >= workload.contender_seconds) return first / static_cast<double>(repeats);
    const double best = std::min(first, TimeTrial(job, workload, contender, repeats));
    if (best >= workload.trial_seconds || workload.consumes_input) {
      return best / static_cast<double>(repeats);
    }
  }
}

// Whether a contender with trials this long runs in `round`. Its turns are spread evenly.
bool HasTurn(const Workload& workload, double trial_seconds, int round) {
  const int fewest = trial_seconds < kSlowTrialSeconds ? kFewestTrials : kSlowTrials;
  const int trials = static_cast<int>(
      std::clamp<double>(workload.contender_seconds / trial_seconds, fewest, kRounds));
  return (round + 1) * trials / kRounds > round * trials / kRounds;
}

// One more trial, whose result is checked. Returns its seconds.
double Verify(const Job& job, const Workload& workload, const Contender& contender,
              int64_t repeats) {
  contender.reset();
  const double seconds = TimeTrial(job, workload, contender, repeats);
  if (!contender.check(repeats)) {
    Abort(
        absl::DataLossError(absl::StrCat(job.setting(), "/", workload.name, ": ", contender.system,
                                         " gave a wrong result (rank ", job.rank(), ")")));
  }
  Barrier(job);
  return seconds;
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
  const bool once = workload.consumes_input || workload.long_running;
  const double length = once ? 1 : std::ceil(workload.trial_seconds / std::ranges::min(estimates));
  const auto repeats = static_cast<int64_t>(length);

  std::vector<std::vector<double>> seconds(count);
  for (int round = 0; round < kRounds; ++round) {
    for (size_t turn = 0; turn < count; ++turn) {
      const size_t i = (round + turn) % count;
      if (!HasTurn(workload, estimates[i] * length, round)) continue;
      seconds[i].push_back(TimeTrial(job, workload, contenders[i], repeats));
    }
  }

  for (size_t i = 0; i < count; ++i) {
    seconds[i].push_back(Verify(job, workload, contenders[i], repeats));
  }
  const double operations = length * static_cast<double>(workload.operations);
  for (size_t i = 0; i < count; ++i) {
    for (const std::string& form : contenders[i].forms) {
      Report(job, workload.name + form, contenders[i].system, seconds[i], operations);
    }
  }
}

void Report(const Job& job, const std::string& workload, const std::string& system,
            const std::vector<double>& seconds, double operations) {
  if (job.rank() == 0) ReportFigure(job, workload, system, Median(seconds) / operations * 1e9);
}

void ReportFigure(const Job& job, const std::string& workload, const std::string& system,
                  double figure) {
  if (job.rank() != 0) return;
  std::printf("%s,%s,%s,%.3f\n", job.setting(), workload.c_str(), system.c_str(), figure);
  std::fflush(stdout);
}

}  // namespace garray::bench

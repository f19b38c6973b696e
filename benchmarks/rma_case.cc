#include "benchmarks/rma_case.h"

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "benchmarks/baselines.h"
#include "benchmarks/harness.h"
#include "benchmarks/measure.h"
#include "garray/garray.h"

namespace garray::bench {
namespace {

// What a block and a buffer hold after a reset: whole numbers, whose sums are exact.
double InBlock(int rank, int64_t k) { return static_cast<double>((2 * k) + rank + 1); }
double InBuffer(int rank, int64_t k) { return -InBlock(rank, k); }

}  // namespace

RmaMemory RmaMemory::Of(Array<double>& array, const std::string& system) {
  return {system, [&array] { Require(array.team().Sync()); }, array.Local().data()};
}

RmaMemory RmaMemory::Of(const MpiWindow& window) {
  return {"mpi", [&window] { window.Sync(); }, static_cast<double*>(window.own_block())};
}

RmaCase::RmaCase(const Job& job, Effect effect, int length, int messages)
    : job_(job),
      effect_(effect),
      length_(length),
      messages_(messages),
      buffer_(int64_t{length} * messages) {}

Contender RmaCase::By(const RmaMemory& memory, std::function<void(int64_t)> run) {
  return {.system = memory.system,
          .reset = [this, memory] { Reset(memory); },
          .run = std::move(run),
          .check = [this, memory](int64_t repeats) { return IsRight(memory, repeats); }};
}

void RmaCase::Measure(const std::string& name, const std::vector<Contender>& contenders) const {
  bench::Measure(job_,
                 {.name = absl::StrCat(name, "_", length_ * sizeof(double)),
                  .operations = messages_,
                  .trial_seconds = 0.002,
                  .contender_seconds = 0.1},
                 contenders);
}

void RmaCase::Reset(const RmaMemory& memory) {
  memory.sync();
  for (int64_t k = 0; k < std::ssize(buffer_); ++k) {
    memory.own_block[k] = InBlock(job_.rank(), k);
    buffer_[k] = InBuffer(job_.rank(), k);
  }
  memory.sync();
}

bool RmaCase::IsRight(const RmaMemory& memory, int64_t repeats) const {
  memory.sync();
  const int rank = job_.rank();
  const int other = 1 - rank;
  double additions = 0;
  if (effect_ == Effect::kAccumulate && rank == 1) additions = static_cast<double>(repeats);
  if (effect_ == Effect::kAllAccumulateTwice) additions = static_cast<double>(2 * repeats);
  const bool was_put = effect_ == Effect::kPut && rank == 1;
  const bool has_got = effect_ == Effect::kGet && rank == 0;
  for (int64_t k = 0; k < std::ssize(buffer_); ++k) {
    const double sent = InBuffer(other, k);
    if (memory.own_block[k] != (was_put ? sent : InBlock(rank, k) + (additions * sent)) ||
        buffer_[k] != (has_got ? InBlock(other, k) : InBuffer(rank, k))) {
      return false;
    }
  }
  return true;
}

}  // namespace garray::bench

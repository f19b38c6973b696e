#include "garray/team/internal/clock.h"

#include <mpi.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "garray/team/internal/mpi_util.h"

namespace garray::internal {

Clock& Clock::OfProcess() {
  static auto* const clock = new Clock;
  return *clock;
}

Clock::Clock()
    : process_(RankIn(MPI_COMM_WORLD)),
      others_(std::make_shared<const Times>(SizeOf(MPI_COMM_WORLD))) {}

Clock::Times Clock::Publish() {
  Times times = *others_;
  times[process_] = now_++;
  return times;
}

void Clock::Merge(std::span<const int64_t> times) {
  std::shared_ptr<Times> merged;
  for (int other = 0; other < std::ssize(times); ++other) {
    if (other == process_ || times[other] <= (*others_)[other]) continue;
    if (merged == nullptr) merged = std::make_shared<Times>(*others_);
    (*merged)[other] = times[other];
  }
  if (merged != nullptr) others_ = std::move(merged);
}

}  // namespace garray::internal

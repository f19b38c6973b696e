#ifndef GARRAY_TEAM_INTERNAL_CLOCK_H_
#define GARRAY_TEAM_INTERNAL_CLOCK_H_

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace garray::internal {

// This process's vector clock, for checked mode: its own time, and the latest time of each other
// process that is ordered before now. One clock serves all teams, so processes are numbered by
// their rank in MPI_COMM_WORLD. Every call needs the MpiLock.
class Clock {
 public:
  using Times = std::vector<int64_t>;

  static Clock& OfProcess();

  int process() const { return process_; }
  int64_t processes() const { return std::ssize(*others_); }
  int64_t now() const { return now_; }
  // With 0 for this process. A merge that changes them makes a new list.
  const std::shared_ptr<const Times>& others() const { return others_; }

  int64_t Tick() { return ++now_; }
  // Returns all the times, for another process to merge, and ticks.
  Times Publish();
  void Merge(std::span<const int64_t> times);

 private:
  Clock();

  int process_;
  int64_t now_ = 1;
  std::shared_ptr<const Times> others_;
};

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_CLOCK_H_

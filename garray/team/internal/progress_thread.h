#ifndef GARRAY_TEAM_INTERNAL_PROGRESS_THREAD_H_
#define GARRAY_TEAM_INTERNAL_PROGRESS_THREAD_H_

#include <functional>
#include <thread>

namespace garray::internal {

// Calls `poll` under the MpiLock about every 0.1 ms until it is destroyed. It never waits for the
// lock, whose holder is inside MPI anyway, so it may be destroyed under the lock.
class ProgressThread {
 public:
  explicit ProgressThread(std::function<void()> poll);

 private:
  std::jthread thread_;
};

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_PROGRESS_THREAD_H_

#include "garray/team/internal/progress_thread.h"

#include <chrono>
#include <functional>
#include <stop_token>
#include <thread>
#include <utility>

#include "garray/team/mpi_lock.h"

namespace garray::internal {

ProgressThread::ProgressThread(std::function<void()> poll)
    : thread_([poll = std::move(poll)](const std::stop_token& stop) {
        // A poll handles about one message, and an operation takes several.
        constexpr int kPollsPerWake = 8;
        while (!stop.stop_requested()) {
          for (int i = 0; i < kPollsPerWake; ++i) IfMpiLockIsFree(poll);
          std::this_thread::sleep_for(std::chrono::microseconds(100));
        }
      }) {}

}  // namespace garray::internal

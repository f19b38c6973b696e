#include "garray/team/mpi_lock.h"

#include <atomic>
#include <functional>
#include <mutex>
#include <thread>

namespace garray {
namespace {

constinit std::recursive_mutex mutex;
constinit std::atomic<int> waiting_threads = 0;

}  // namespace

MpiLock::MpiLock() {
  if (mutex.try_lock()) return;
  waiting_threads.fetch_add(1, std::memory_order_relaxed);
  mutex.lock();
  waiting_threads.fetch_sub(1, std::memory_order_relaxed);
}

MpiLock::~MpiLock() { mutex.unlock(); }

void internal::IfMpiLockIsFree(const std::function<void()>& body) {
  if (const std::unique_lock lock(mutex, std::try_to_lock); lock) body();
}

void internal::LetOthersTakeMpiLock() {
  // Bounded, since the caller itself may hold the lock.
  constexpr int kMostYields = 32;
  for (int i = 0; i < kMostYields && waiting_threads.load(std::memory_order_relaxed) > 0; ++i) {
    std::this_thread::yield();
  }
}

}  // namespace garray

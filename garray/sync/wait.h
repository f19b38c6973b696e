// Producer and consumer without a barrier.
#ifndef GARRAY_SYNC_WAIT_H_
#define GARRAY_SYNC_WAIT_H_

#include <atomic>
#include <concepts>
#include <type_traits>

#include "absl/status/status.h"
#include "garray/array/array.h"
#include "garray/array/buffer.h"
#include "garray/base/caller.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/exchange/router.h"
#include "garray/layout/box.h"
#include "garray/team/collective.h"
#include "garray/team/long_wait.h"
#include "garray/team/mpi_lock.h"
#include "garray/team/team.h"

namespace garray {

namespace internal {

// Does all that the awaited rank may itself be waiting for.
inline void ServeWhileWaiting(const Team& team) {
  FlushProcess();
  Router::PollCurrent();
  team.Progress();
}

}  // namespace internal

// Puts `values` into `box`, and once they are done there, combines `signal` into the element of
// `signals` at `index`, atomically. A rank that sees the signal sees the values. One-sided. If
// anything is wrong with either half, neither happens.
template <class T, int N, class S, int M>
absl::Status PutWithSignal(Array<T, N>& array, const std::type_identity_t<Box<N>>& box,
                           std::type_identity_t<Buffer<const T, N>> values, Array<S, M>& signals,
                           const Index<M>& index, const std::type_identity_t<S>& signal,
                           Op op = Op::kReplace, internal::Caller caller = {}) {
  if (absl::Status status = internal::ArrayAccess::CoreOf(signals)->CheckElement(
          internal::Coordinates(index).data(), op);
      !status.ok()) {
    internal::FlushProcess();
    return status;
  }
  GARRAY_RETURN_IF_ERROR(array.Put(box, values, caller));
  signals.Accumulate(index, signal, op, caller);
  return absl::OkStatus();
}

// Reads the element at `index` atomically until `ready(element)`, and returns it. One-sided; it
// serves other ranks meanwhile, and is cheapest where this rank owns the element. An index outside
// the array ends the job.
template <class T, int N, std::predicate<const T&> Ready>
T WaitUntil(const Array<T, N>& signals, const Index<N>& index, Ready ready,
            internal::Caller caller = {}) {
  internal::LongWait wait(signals.team().options().check, "WaitUntil or a lock's queue");
  for (internal::Backoff backoff;; backoff.Pause()) {
    const T element = signals.Load(index, caller);
    if (ready(element)) {
      std::atomic_thread_fence(std::memory_order_acquire);
      return element;
    }
    if (!backoff.spinning()) internal::ServeWhileWaiting(signals.team());
    wait.Note();
  }
}

// Waits until the element has reached `value`: until it is at least that.
template <std::totally_ordered T, int N>
T WaitUntil(const Array<T, N>& signals, const Index<N>& index, const std::type_identity_t<T>& value,
            internal::Caller caller = {}) {
  return WaitUntil(signals, index, [&](const T& element) { return element >= value; }, caller);
}

}  // namespace garray

#endif  // GARRAY_SYNC_WAIT_H_

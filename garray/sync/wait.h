// Producer and consumer without a barrier.
#ifndef GARRAY_SYNC_WAIT_H_
#define GARRAY_SYNC_WAIT_H_

#include <concepts>
#include <type_traits>
#include <utility>

#include "absl/status/status.h"
#include "garray/array/array.h"
#include "garray/array/buffer.h"
#include "garray/base/internal/caller.h"
#include "garray/base/internal/element.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/layout/box.h"
#include "garray/sync/internal/signal.h"
#include "garray/team/internal/deadlock.h"
#include "garray/team/internal/wait.h"
#include "garray/team/team.h"

namespace garray {

namespace internal {

// Loads the element at `index` until `ready(element)`, and returns it. A deadlock ends the job.
template <class T, int N, class Ready>
T AwaitElement(const Array<T, N>& signals, const Index<N>& index, Ready ready, bool open_ended,
               Caller caller) {
  T element = ZeroBytes<T>();
  AwaitSignal(
      *ArrayAccess::CoreOf(signals), Coordinates(index), &element, OnDeadlock::kEndJob, open_ended,
      [&] { Assign(&element, signals.Load(index, caller)); },
      [&]() -> bool { return ready(std::as_const(element)); })
      .IgnoreError();
  return element;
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
  GARRAY_RETURN_IF_ERROR(internal::CheckSignal(*internal::ArrayAccess::CoreOf(signals),
                                               internal::Coordinates(index), op));
  GARRAY_RETURN_IF_ERROR(array.Put(box, values, caller));
  signals.Accumulate(index, signal, op, caller);
  return absl::OkStatus();
}

// Reads the element at `index` atomically until `ready(element)`, and returns it. One-sided; it
// serves other ranks meanwhile, and is cheapest where this rank owns the element. An index outside
// the array ends the job. A wait that lasts is logged, but never taken for a deadlock, since
// `ready` may end it for reasons of its own.
template <class T, int N, std::predicate<const T&> Ready>
T WaitUntil(const Array<T, N>& signals, const Index<N>& index, Ready ready,
            internal::Caller caller = {}) {
  return internal::AwaitElement(signals, index, std::move(ready), /*open_ended=*/true, caller);
}

// Waits until the element has reached `value`: until it is at least that. A deadlock ends the job.
template <std::totally_ordered T, int N>
T WaitUntil(const Array<T, N>& signals, const Index<N>& index, const std::type_identity_t<T>& value,
            internal::Caller caller = {}) {
  return internal::AwaitElement(
      signals, index, [&](const T& element) { return element >= value; }, /*open_ended=*/false,
      caller);
}

}  // namespace garray

#endif  // GARRAY_SYNC_WAIT_H_

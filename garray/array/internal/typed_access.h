#ifndef GARRAY_ARRAY_INTERNAL_TYPED_ACCESS_H_
#define GARRAY_ARRAY_INTERNAL_TYPED_ACCESS_H_

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>

#include "absl/status/status.h"
#include "garray/array/buffer.h"
#include "garray/array/internal/array_core.h"
#include "garray/array/internal/element_access.h"
#include "garray/array/internal/transfer.h"
#include "garray/base/internal/caller.h"
#include "garray/base/internal/combine.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/handle.h"
#include "garray/base/internal/memory.h"
#include "garray/base/op.h"
#include "garray/layout/box.h"
#include "garray/layout/internal/layout.h"
#include "garray/layout/internal/patch.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/direct.h"
#include "garray/rma/internal/stripe_locks.h"
#include "garray/rma/internal/window.h"
#include "garray/rma/request.h"

namespace garray::internal {

// The inline half of Array. It does what loads and stores can do, and hands the rest, every mistake
// included, to the core.
template <class T, int N>
struct TypedAccess {
  using Kind = Access::Kind;

  // The element at `index` if the blocks lie end to end, and it is among the first `size`. Else
  // null.
  [[gnu::always_inline]] T* FindFlat(const Index<N>& index, uint64_t size) const {
    if constexpr (N == 1) {
      if (static_cast<uint64_t>(index) < size) [[likely]] {
        T* element = reinterpret_cast<T*>(window.flat()) + index;
        if (element == nullptr) __builtin_unreachable();
        return element;
      }
    }
    return nullptr;
  }

  // The element at `index` if it exists and is on this node, else null.
  [[gnu::always_inline]] T* Find(const Index<N>& index) const {
    if (T* element = FindFlat(index, window.flat_size())) [[likely]]
      return element;
    if constexpr (N == 1) {
      if (const uint64_t at = index - window.own_first(); at < window.own_size()) {
        return reinterpret_cast<T*>(window.own()) + at;
      }
    }
    if (!core->layout().Contains(Coordinates(index))) [[unlikely]]
      return nullptr;
    const Location location = core->layout().Locate(Coordinates(index));
    std::byte* block = window.Direct(location.rank);
    return block == nullptr ? nullptr : reinterpret_cast<T*>(block) + location.offset;
  }

  // The same, if atomics within the node are made under locks, and T has `op`.
  [[gnu::always_inline]] T* FindLocked(const Index<N>& index, Op op) const {
    return window.locks_on_node() && kElementType<T>.Has(op) ? Find(index) : nullptr;
  }

  // Runs `update` on `element` under its lock, and returns the value from before.
  template <class Update>
  [[gnu::always_inline]] T Locked(T* element, Update update) const {
    StripeLocks::Lock& lock = window.locks().For(element);
    lock.Acquire();
    const T before = *element;
    update(before);
    lock.Release();
    return before;
  }

  [[gnu::always_inline]] T CombineLocked(T* element, const T& value, Op op) const {
    return Locked(element, [&](const T& before) __attribute__((always_inline)) {
      Assign(element, Combine(op, before, value));
    });
  }

  [[gnu::always_inline]] T Get(const Index<N>& index) const {
    KeepOrder();
    if (const T* element = FindFlat(index, window.flat_read_size())) [[likely]]
      return *element;
    window.NoteRead();
    if (const T* element = Find(index)) [[likely]]
      return *element;
    return Fetch(*core, caller, Kind::kGet, index, nullptr, Op::kReplace);
  }

  [[gnu::always_inline]] void Put(const Index<N>& index, const T& value, bool blocking) const {
    T* element = FindFlat(index, window.flat_size());
    if (element == nullptr) [[unlikely]] {
      window.NoteRead();
      element = Find(index);
    }
    if (element != nullptr) [[likely]] {
      Assign(element, value);
      KeepOrder();
    } else {
      Send(*core, caller, Kind::kPut, index, value, Op::kReplace, blocking);
    }
  }

  [[gnu::always_inline]] T Load(const Index<N>& index) const {
    window.NoteRead();
    if (T* element = FindLocked(index, Op::kReplace)) [[likely]] {
      return Locked(element, [](const T& /*before*/) {});
    }
    return Fetch(*core, caller, Kind::kGetAccumulate, index, nullptr, Op::kReplace);
  }

  [[gnu::always_inline]] void Accumulate(const Index<N>& index, const T& value, Op op,
                                         bool blocking) const {
    window.NoteRead();
    if (T* element = FindLocked(index, op)) [[likely]] {
      CombineLocked(element, value, op);
    } else {
      Send(*core, caller, Kind::kAccumulate, index, value, op, blocking);
    }
  }

  [[gnu::always_inline]] T FetchOp(const Index<N>& index, const T& value, Op op) const {
    window.NoteRead();
    if (T* element = FindLocked(index, op)) [[likely]] {
      return CombineLocked(element, value, op);
    }
    const T copy = value;
    return Fetch(*core, caller, Kind::kGetAccumulate, index, &copy, op);
  }

  [[gnu::always_inline]] T CompareExchange(const Index<N>& index, T expected, T desired) const {
    window.NoteRead();
    if (T* element = FindLocked(index, Op::kReplace)) [[likely]] {
      return Locked(element, [&](T before) {
        if (before == expected) *element = desired;
      });
    }
    const Index<N> copy = index;
    const std::array<T, 2> operands = {expected, desired};
    T before = 0;
    core->Require(CompareExchangeElement(*core, Coordinates(copy).data(), operands.data(),
                                         &operands[1], &before, caller));
    return before;
  }

  absl::Status Get(const Box<N>& box, const Buffer<T, N>& results, bool blocking,
                   Request* request) const {
    if (const T* elements = FindRun(box, results)) {
      window.NoteRead();
      KeepOrder();
      std::memmove(results.data(), elements, results.size() * sizeof(T));
      return absl::OkStatus();
    }
    return Run({{.kind = Kind::kGet, .results = results.data()},
                Ref(box),
                results.size(),
                results.strides(),
                blocking,
                request});
  }

  absl::Status Put(const Box<N>& box, const Buffer<const T, N>& values, bool blocking,
                   Request* request) const {
    if (T* elements = FindRun(box, values)) {
      std::memmove(elements, values.data(), values.size() * sizeof(T));
      KeepOrder();
      return absl::OkStatus();
    }
    return Run({{.kind = Kind::kPut, .values = values.data()},
                Ref(box),
                values.size(),
                values.strides(),
                blocking,
                request});
  }

  absl::Status Accumulate(const Box<N>& box, const Buffer<const T, N>& values, Op op,
                          const T* scale, bool blocking, Request* request) const {
    const T* elements = kElementType<T>.Has(op) ? FindRun(box, values) : nullptr;
    if (const auto bytes = static_cast<int64_t>(values.size() * sizeof(T));
        elements != nullptr && !Overlap(elements, bytes, values.data(), bytes)) {
      const Patch run = Patch::Run(0, box.lo(0), values.size());
      CombineDirect({.kind = Kind::kAccumulate, .values = values.data(), .op = op, .scale = scale},
                    kElementType<T>, run, window.flat(), window.locks());
      return absl::OkStatus();
    }
    return Run({{.kind = Kind::kAccumulate, .values = values.data(), .op = op, .scale = scale},
                Ref(box),
                values.size(),
                values.strides(),
                blocking,
                request});
  }

  absl::Status FetchOp(const Box<N>& box, std::span<const T> values, std::span<T> results,
                       Op op) const {
    return RunFetchOp(*core, Ref(box), {Kind::kGetAccumulate, values.data(), results.data(), op},
                      std::ssize(values), std::ssize(results), caller);
  }

  absl::Status Load(const Box<N>& box, const Buffer<T, N>& results) const {
    return Run({{.kind = Kind::kGetAccumulate, .results = results.data()},
                Ref(box),
                results.size(),
                results.strides()});
  }

  template <class Element>
  absl::Status RunPeriodic(const Access& access, const Box<N>& box,
                           const Buffer<Element, N>& buffer) const {
    return Run({access, Ref(box), buffer.size(), buffer.strides(), /*blocking=*/true, nullptr,
                /*wraps=*/true});
  }

  absl::Status Run(Transfer transfer) const {
    transfer.caller = caller;
    return RunTransfer(*core, transfer);
  }

  // The elements of `box` if they and `buffer` are plain runs of the same length, else null.
  template <class Element>
  T* FindRun(const Box<N>& box, const Buffer<Element, N>& buffer) const {
    if constexpr (N == 1) {
      if (box.lo() >= 0 && box.lo() < box.hi() &&
          static_cast<uint64_t>(box.hi()) <= window.flat_size() && box.step() == 1 &&
          buffer.strides() == nullptr && buffer.size() == box.hi() - box.lo()) {
        return reinterpret_cast<T*>(window.flat()) + box.lo();
      }
    }
    return nullptr;
  }

  // The slow paths take their arguments by value, so that the fast ones keep them in registers.
  [[gnu::noinline]] static T Fetch(const ArrayCore& core, Caller caller, Kind kind, Index<N> index,
                                   const T* value, Op op) {
    T result = ZeroBytes<T>();
    core.Require(RunOnElement(core, {kind, value, &result, op}, Coordinates(index).data(),
                              /*blocking=*/true, caller));
    return result;
  }
  [[gnu::noinline]] static void Send(const ArrayCore& core, Caller caller, Kind kind,
                                     Index<N> index, T value, Op op, bool blocking) {
    core.Require(RunOnElement(core, {kind, &value, nullptr, op}, Coordinates(index).data(),
                              blocking, caller));
  }

  // Stops the compiler from merging, dropping or reordering accesses. It emits no instruction.
  static void KeepOrder() { std::atomic_signal_fence(std::memory_order_seq_cst); }

  // The fastest path reads only `window`. That of an array that was moved from is closed, so the
  // access goes on to `core`, which reports the mistake.
  const Handle<std::shared_ptr<ArrayCore>>& core;
  const Window& window;
  Caller caller;
};

}  // namespace garray::internal

#endif  // GARRAY_ARRAY_INTERNAL_TYPED_ACCESS_H_

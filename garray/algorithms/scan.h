// Collective running combinations, in row-major order. elementwise.h has the rules of all the
// algorithms, so `destination` may be `source`. A function is associative, and need not commute.
#ifndef GARRAY_ALGORITHMS_SCAN_H_
#define GARRAY_ALGORITHMS_SCAN_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "garray/algorithms/internal/flags.h"
#include "garray/algorithms/internal/operand.h"
#include "garray/algorithms/internal/partial.h"
#include "garray/base/internal/arguments.h"
#include "garray/base/internal/combine.h"
#include "garray/base/internal/element.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"

namespace garray {
namespace internal {

// Begins a scan, brings this rank's stretch of `source` into memory, lets `scan` change it, and
// writes it to `destination`. `heads` is null unless the scan is segmented, and then so is `flags`.
absl::Status ScanStretch(
    const Call& call, const Operand& source, const Operand* heads, const Operand& destination,
    absl::FunctionRef<absl::Status(std::byte* elements, const Flags* flags, int64_t count)> scan);

// Exclusive if `initial` has a value. Each rank scans its stretch after those before it.
template <class T, class Function>
absl::Status Scan(const Call& call, const Operand& source, const Operand* heads,
                  const Operand& destination, const Partial<T>& initial, Function&& combine) {
  // What a stretch hands on: its elements from its last head, or all if it has none.
  struct Tail {
    Partial<T> total;
    bool has_head = false;
  };
  const auto scan = [&](std::byte* first, const Flags* flags, int64_t count) -> absl::Status {
    T* const elements = reinterpret_cast<T*>(first);
    // Calls `visit(run, head)` for the runs of elements into which the heads cut the stretch.
    const auto for_each_run = [&](auto visit) {
      for (int64_t from = 0, to = 0; from < count; from = to) {
        for (to = flags != nullptr ? from + 1 : count; to < count && !(*flags)[to];) ++to;
        visit(std::span(elements + from, elements + to), flags != nullptr && (*flags)[from]);
      }
    };
    Tail own;
    for_each_run([&](std::span<T> run, bool head) {
      own.has_head |= head;
      if (run.data() + run.size() < elements + count) return;
      Partial<T> total;
      for (const T& element : run) total = Join(total, {element, true}, combine);
      own.total = total;
    });
    GARRAY_ASSIGN_OR_RETURN(const auto tails, destination.team().AllGather(own));
    Partial<T> carried = initial;
    for (const Tail& tail : std::span(tails).first(destination.team().rank()))
      carried = Join(tail.has_head ? initial : carried, tail.total, combine);
    for_each_run([&](std::span<T> run, bool head) {
      Partial<T> running = head ? initial : carried;
      for (T& element : run) {
        const Partial<T> before = std::exchange(running, Join(running, {element, true}, combine));
        Assign(&element, initial.any ? before.value : running.value);
      }
    });
    return absl::OkStatus();
  };
  return ScanStretch(call, source, heads, destination, scan);
}

template <Number T>
absl::Status ScanWithOp(const char* name, const Operand& source, const Operand* heads,
                        const Operand& destination, bool exclusive, Op op) {
  const Call call = {
      .name = name, .arguments = OpName(op), .own = CheckReduction(kElementType<T>, op)};
  if (!call.own.ok()) return Begin(call, {destination, source});
  absl::Status status;
  WithOpFunction<T>(op, [&](auto& combine) {
    status = Scan<T>(call, source, heads, destination, {Identity<T>(op), exclusive}, combine);
  });
  return status;
}

}  // namespace internal

// Element i of `destination` combines elements 0 to i of `source`, by any `op` but kReplace.
template <internal::Readable S, internal::Writable D>
  requires internal::Alike<S, D>
absl::Status InclusiveScan(const S& source, D&& destination, Op op = Op::kSum) {
  return internal::ScanWithOp<internal::ElementOf<D>>(
      "InclusiveScan", internal::Operand::Of(source), nullptr, internal::Operand::Of(destination),
      false, op);
}
template <internal::Readable S, internal::Writable D, class T = internal::ElementOf<D>,
          internal::NotOp Function>
  requires internal::Alike<S, D>
absl::Status InclusiveScan(const S& source, D&& destination, Function combine) {
  return internal::Scan<T>({"InclusiveScan"}, internal::Operand::Of(source), nullptr,
                           internal::Operand::Of(destination), {},
                           internal::CheckedCombiner<T>(combine));
}

// Element i combines elements 0 to i - 1, after the identity of `op` or after `initial`.
template <internal::Readable S, internal::Writable D>
  requires internal::Alike<S, D>
absl::Status ExclusiveScan(const S& source, D&& destination, Op op = Op::kSum) {
  return internal::ScanWithOp<internal::ElementOf<D>>("ExclusiveScan",
                                                      internal::Operand::Of(source), nullptr,
                                                      internal::Operand::Of(destination), true, op);
}
template <internal::Readable S, internal::Writable D, class T = internal::ElementOf<D>,
          internal::NotOp Function>
  requires internal::Alike<S, D>
absl::Status ExclusiveScan(const S& source, D&& destination, internal::ElementOf<D> initial,
                           Function combine) {
  return internal::Scan<T>({.name = "ExclusiveScan", .value = internal::BytesToAgreeOn(initial)},
                           internal::Operand::Of(source), nullptr,
                           internal::Operand::Of(destination), {initial, true},
                           internal::CheckedCombiner<T>(combine));
}

// The same four in segments. The scan begins anew at each element whose partner in `heads`, which
// holds bools or integers, is not zero.
template <internal::Readable S, internal::Mask H, internal::Writable D>
  requires internal::Alike<S, D> && internal::SameDimensions<H, D>
absl::Status SegmentedInclusiveScan(const S& source, const H& heads, D&& destination,
                                    Op op = Op::kSum) {
  const auto flags = internal::Operand::Of(heads);
  return internal::ScanWithOp<internal::ElementOf<D>>(
      "SegmentedInclusiveScan", internal::Operand::Of(source), &flags,
      internal::Operand::Of(destination), false, op);
}
template <internal::Readable S, internal::Mask H, internal::Writable D,
          class T = internal::ElementOf<D>, internal::NotOp Function>
  requires internal::Alike<S, D> && internal::SameDimensions<H, D>
absl::Status SegmentedInclusiveScan(const S& source, const H& heads, D&& destination,
                                    Function combine) {
  const auto flags = internal::Operand::Of(heads);
  return internal::Scan<T>({"SegmentedInclusiveScan"}, internal::Operand::Of(source), &flags,
                           internal::Operand::Of(destination), {},
                           internal::CheckedCombiner<T>(combine));
}
template <internal::Readable S, internal::Mask H, internal::Writable D>
  requires internal::Alike<S, D> && internal::SameDimensions<H, D>
absl::Status SegmentedExclusiveScan(const S& source, const H& heads, D&& destination,
                                    Op op = Op::kSum) {
  const auto flags = internal::Operand::Of(heads);
  return internal::ScanWithOp<internal::ElementOf<D>>("SegmentedExclusiveScan",
                                                      internal::Operand::Of(source), &flags,
                                                      internal::Operand::Of(destination), true, op);
}
template <internal::Readable S, internal::Mask H, internal::Writable D,
          class T = internal::ElementOf<D>, internal::NotOp Function>
  requires internal::Alike<S, D> && internal::SameDimensions<H, D>
absl::Status SegmentedExclusiveScan(const S& source, const H& heads, D&& destination,
                                    internal::ElementOf<D> initial, Function combine) {
  const auto flags = internal::Operand::Of(heads);
  return internal::Scan<T>(
      {.name = "SegmentedExclusiveScan", .value = internal::BytesToAgreeOn(initial)},
      internal::Operand::Of(source), &flags, internal::Operand::Of(destination), {initial, true},
      internal::CheckedCombiner<T>(combine));
}

}  // namespace garray

#endif  // GARRAY_ALGORITHMS_SCAN_H_

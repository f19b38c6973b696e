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
// writes it to `destination`.
absl::Status ScanStretch(const Call& call, const Operand& source, const Operand& destination,
                         absl::FunctionRef<absl::Status(std::byte* elements, int64_t count)> scan);

// Exclusive if `initial` has a value. Each rank scans its stretch after those before it.
template <class T, class Function>
absl::Status Scan(const Call& call, const Operand& source, const Operand& destination,
                  const Partial<T>& initial, Function&& combine) {
  return ScanStretch(call, source, destination, [&](std::byte* first, int64_t count) {
    const std::span elements(reinterpret_cast<T*>(first), count);
    Partial<T> total;
    for (const T& element : elements) total = Join(total, {element, true}, combine);
    GARRAY_ASSIGN_OR_RETURN(const auto totals, destination.team().AllGather(total));
    Partial<T> running = initial;
    for (int rank = 0; rank < destination.team().rank(); ++rank)
      running = Join(running, totals[rank], combine);
    for (T& element : elements) {
      const Partial<T> before = std::exchange(running, Join(running, {element, true}, combine));
      Assign(&element, initial.any ? before.value : running.value);
    }
    return absl::OkStatus();
  });
}

template <Number T>
absl::Status ScanWithOp(const char* name, const Operand& source, const Operand& destination,
                        bool exclusive, Op op) {
  const Call call = {
      .name = name, .arguments = OpName(op), .own = CheckReduction(kElementType<T>, op)};
  if (!call.own.ok()) return Begin(call, {destination, source});
  absl::Status status;
  WithOpFunction<T>(op, [&](auto& combine) {
    status = Scan<T>(call, source, destination, {Identity<T>(op), exclusive}, combine);
  });
  return status;
}

}  // namespace internal

// Element i of `destination` combines elements 0 to i of `source`, by any `op` but kReplace.
template <internal::Readable S, internal::Writable D>
  requires internal::Alike<S, D>
absl::Status InclusiveScan(const S& source, D&& destination, Op op = Op::kSum) {
  return internal::ScanWithOp<internal::ElementOf<D>>(
      "InclusiveScan", internal::Operand::Of(source), internal::Operand::Of(destination), false,
      op);
}
template <internal::Readable S, internal::Writable D, class T = internal::ElementOf<D>,
          internal::NotOp Function>
  requires internal::Alike<S, D>
absl::Status InclusiveScan(const S& source, D&& destination, Function combine) {
  return internal::Scan<T>({"InclusiveScan"}, internal::Operand::Of(source),
                           internal::Operand::Of(destination), {},
                           internal::CheckedCombiner<T>(combine));
}

// Element i combines elements 0 to i - 1, after the identity of `op` or after `initial`.
template <internal::Readable S, internal::Writable D>
  requires internal::Alike<S, D>
absl::Status ExclusiveScan(const S& source, D&& destination, Op op = Op::kSum) {
  return internal::ScanWithOp<internal::ElementOf<D>>(
      "ExclusiveScan", internal::Operand::Of(source), internal::Operand::Of(destination), true, op);
}
template <internal::Readable S, internal::Writable D, class T = internal::ElementOf<D>,
          internal::NotOp Function>
  requires internal::Alike<S, D>
absl::Status ExclusiveScan(const S& source, D&& destination, internal::ElementOf<D> initial,
                           Function combine) {
  return internal::Scan<T>({.name = "ExclusiveScan", .arguments = internal::ValueText(initial)},
                           internal::Operand::Of(source), internal::Operand::Of(destination),
                           {initial, true}, internal::CheckedCombiner<T>(combine));
}

}  // namespace garray

#endif  // GARRAY_ALGORITHMS_SCAN_H_

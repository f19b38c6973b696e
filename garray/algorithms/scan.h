// Collective running combinations, in row-major order. elementwise.h has the rules of all the
// algorithms, so `destination` may be `source`. A function is associative, and need not commute.
#ifndef GARRAY_ALGORITHMS_SCAN_H_
#define GARRAY_ALGORITHMS_SCAN_H_

#include <cstdint>
#include <span>
#include <utility>

#include "absl/status/status.h"
#include "garray/algorithms/internal/operand.h"
#include "garray/algorithms/internal/partial.h"
#include "garray/algorithms/internal/scratch.h"
#include "garray/algorithms/internal/traverse.h"
#include "garray/array/internal/batch_collective.h"
#include "garray/base/internal/combine.h"
#include "garray/base/internal/element.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/rma/internal/access.h"

namespace garray {
namespace internal {

// Exclusive if `initial` has a value. Each rank scans its stretch after those before it.
template <class T, class Function>
absl::Status Scan(const Call& call, const Operand& source, const Operand& destination,
                  const Partial<T>& initial, Function& combine) {
  GARRAY_RETURN_IF_ERROR(Begin(call, {destination, source}));
  GARRAY_ASSIGN_OR_RETURN(const Stretch own, OwnStretch(destination));
  Scratch scratch;
  GARRAY_RETURN_IF_ERROR(
      scratch.Allocate(destination.team(), call.name, own.in_place ? 0 : own.count * sizeof(T)));
  const std::span elements(reinterpret_cast<T*>(own.in_place ? own.in_place : scratch.data()),
                           own.count);
  absl::Status moved;
  if (own.in_place == nullptr || !source.SameAs(destination)) {
    moved = MoveStretch(source, own.first, own.count, elements.data(), Access::Kind::kGet);
  }
  Partial<T> total;
  if (moved.ok()) {
    for (const T& element : elements) total = Join(total, {element, true}, combine);
  }
  GARRAY_RETURN_IF_ERROR(Confirm(destination, moved));
  GARRAY_ASSIGN_OR_RETURN(const auto totals, destination.team().AllGather(total));
  Partial<T> running = initial;
  for (int rank = 0; rank < destination.team().rank(); ++rank)
    running = Join(running, totals[rank], combine);
  for (T& element : elements) {
    const Partial<T> before = std::exchange(running, Join(running, {element, true}, combine));
    Assign(&element, initial.any ? before.value : running.value);
  }
  if (own.in_place == nullptr) {
    moved = MoveStretch(destination, own.first, own.count, elements.data(), Access::Kind::kPut);
  }
  return End(destination, moved);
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
          internal::Combining<T, T> Function>
  requires internal::Alike<S, D>
absl::Status InclusiveScan(const S& source, D&& destination, Function combine) {
  return internal::Scan<T>({"InclusiveScan"}, internal::Operand::Of(source),
                           internal::Operand::Of(destination), {}, combine);
}

// Element i combines elements 0 to i - 1, after the identity of `op` or after `initial`.
template <internal::Readable S, internal::Writable D>
  requires internal::Alike<S, D>
absl::Status ExclusiveScan(const S& source, D&& destination, Op op = Op::kSum) {
  return internal::ScanWithOp<internal::ElementOf<D>>(
      "ExclusiveScan", internal::Operand::Of(source), internal::Operand::Of(destination), true, op);
}
template <internal::Readable S, internal::Writable D, class T = internal::ElementOf<D>,
          internal::Combining<T, T> Function>
  requires internal::Alike<S, D>
absl::Status ExclusiveScan(const S& source, D&& destination, internal::ElementOf<D> initial,
                           Function combine) {
  return internal::Scan<T>({.name = "ExclusiveScan", .arguments = internal::ValueText(initial)},
                           internal::Operand::Of(source), internal::Operand::Of(destination),
                           {initial, true}, combine);
}

}  // namespace garray

#endif  // GARRAY_ALGORITHMS_SCAN_H_

// AnyArray's calls on a list of indices.
#include "garray/array/internal/any_batch.h"

#include <cstdint>
#include <iterator>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/array/any_array.h"
#include "garray/array/internal/batch_collective.h"
#include "garray/base/op.h"

namespace garray {
namespace internal {

AnyBatch::AnyBatch(const ArrayCore& array, Access::Kind kind, int64_t count, Op op)
    : array_(array),
      batch_{.access = {.kind = kind, .op = op}, .size = count, .value_bytes = array.type().size} {}

AnyBatch::AnyBatch(const ArrayCore& array, Access::Kind kind, AnyArray::Indices indices, Op op)
    : AnyBatch(array, kind, std::ssize(indices) / array.layout().dims(), op) {
  batch_.indices = indices.data();
  if (const int dims = array.layout().dims(); indices.size() % dims != 0) {
    batch_.mistake = absl::InvalidArgumentError(
        absl::StrCat("the list has ", indices.size(), " coordinates, but each index has ", dims));
  }
}

AnyBatch::AnyBatch(const ArrayCore& array, Access::Kind kind, Rows rows, Op op)
    : AnyBatch(array, kind, std::ssize(rows.numbers), op) {
  batch_.indices = rows.numbers.data();
  batch_.of_rows = true;
}

AnyBatch& AnyBatch::From(const AnyArray::Values& values) {
  batch_.mistake.Update(CheckDense(array_.type(), "the values", values));
  batch_.access.values = values.data();
  batch_.value_count = values.size();
  return *this;
}

AnyBatch& AnyBatch::FromOne(const AnyValue& value) {
  absl::StatusOr<AnyValue> converted = value.ConvertTo(array_.type());
  batch_.mistake.Update(converted.status());
  one_value_ = std::move(converted).value_or(AnyValue());
  batch_.one_value = true;
  return From({array_.type(), one_value_.data(), 1});
}

AnyBatch& AnyBatch::Into(const AnyArray::Results& results) {
  batch_.mistake.Update(CheckDense(array_.type(), "the results", results));
  batch_.access.results = results.data();
  batch_.result_count = results.size();
  return *this;
}

}  // namespace internal

using internal::AnyBatch;
using Kind = internal::Access::Kind;

absl::Status AnyArray::Gather(Indices indices, const Results& results, Caller caller) const {
  return RunBatch(*core_, AnyBatch(*core_, Kind::kGet, indices).Into(results).get(), caller);
}

absl::Status AnyArray::Scatter(Indices indices, const Values& values, Caller caller) {
  return RunBatch(*core_, AnyBatch(*core_, Kind::kPut, indices).From(values).get(), caller);
}

absl::Status AnyArray::ScatterAccumulate(Indices indices, const Values& values, Op op,
                                         Caller caller) {
  return RunBatch(*core_, AnyBatch(*core_, Kind::kAccumulate, indices, op).From(values).get(),
                  caller);
}

absl::Status AnyArray::ScatterAccumulate(Indices indices, const AnyValue& value, Op op,
                                         Caller caller) {
  return RunBatch(*core_, AnyBatch(*core_, Kind::kAccumulate, indices, op).FromOne(value).get(),
                  caller);
}

absl::Status AnyArray::FetchOp(Indices indices, const Values& values, const Results& results, Op op,
                               Caller caller) {
  return RunBatch(
      *core_, AnyBatch(*core_, Kind::kGetAccumulate, indices, op).From(values).Into(results).get(),
      caller);
}

absl::Status AnyArray::CollectiveGather(Indices indices, const Results& results) const {
  return GatherCollectively(*core_, AnyBatch(*core_, Kind::kGet, indices).Into(results).get());
}

absl::Status AnyArray::CollectiveScatter(Indices indices, const Values& values) {
  return CollectiveScatterAccumulate(indices, values, Op::kReplace);
}

absl::Status AnyArray::CollectiveScatterAccumulate(Indices indices, const Values& values, Op op) {
  return ScatterWithOp(*core_, AnyBatch(*core_, Kind::kAccumulate, indices, op).From(values).get());
}

absl::Status AnyArray::CollectiveScatterAccumulate(Indices indices, const AnyValue& value, Op op) {
  return ScatterWithOp(*core_,
                       AnyBatch(*core_, Kind::kAccumulate, indices, op).FromOne(value).get());
}

absl::Status AnyArray::GatherRows(Indices rows, const Results& results, Caller caller) const {
  return RunBatch(*core_, AnyBatch(*core_, Kind::kGet, AnyBatch::Rows{rows}).Into(results).get(),
                  caller);
}

absl::Status AnyArray::ScatterRows(Indices rows, const Values& values, Caller caller) {
  return RunBatch(*core_, AnyBatch(*core_, Kind::kPut, AnyBatch::Rows{rows}).From(values).get(),
                  caller);
}

absl::Status AnyArray::ScatterAccumulateRows(Indices rows, const Values& values, Op op,
                                             Caller caller) {
  return RunBatch(*core_,
                  AnyBatch(*core_, Kind::kAccumulate, AnyBatch::Rows{rows}, op).From(values).get(),
                  caller);
}

absl::Status AnyArray::CollectiveGatherRows(Indices rows, const Results& results) const {
  return MoveRowsCollectively(
      *core_, AnyBatch(*core_, Kind::kGet, AnyBatch::Rows{rows}).Into(results).get());
}

absl::Status AnyArray::CollectiveScatterRows(Indices rows, const Values& values) {
  return CollectiveScatterAccumulateRows(rows, values, Op::kReplace);
}

absl::Status AnyArray::CollectiveScatterAccumulateRows(Indices rows, const Values& values, Op op) {
  return MoveRowsCollectively(
      *core_, AnyBatch(*core_, Kind::kAccumulate, AnyBatch::Rows{rows}, op).From(values).get());
}

absl::Status AnyArray::GatherAsync(Indices indices, const AnyAsyncBuffer<void>& results,
                                   Request* request, Caller caller) const {
  return RunBatch(*core_, AnyBatch(*core_, Kind::kGet, indices).Into(results).Async(request).get(),
                  caller);
}

absl::Status AnyArray::ScatterAsync(Indices indices, const Values& values, Request* request,
                                    Caller caller) {
  return RunBatch(*core_, AnyBatch(*core_, Kind::kPut, indices).From(values).Async(request).get(),
                  caller);
}

absl::Status AnyArray::ScatterAccumulateAsync(Indices indices, const Values& values, Op op,
                                              Request* request, Caller caller) {
  return RunBatch(
      *core_, AnyBatch(*core_, Kind::kAccumulate, indices, op).From(values).Async(request).get(),
      caller);
}

absl::Status AnyArray::ScatterAccumulateAsync(Indices indices, const AnyValue& value, Op op,
                                              Request* request, Caller caller) {
  return RunBatch(
      *core_, AnyBatch(*core_, Kind::kAccumulate, indices, op).FromOne(value).Async(request).get(),
      caller);
}

absl::Status AnyArray::GatherRowsAsync(Indices rows, const AnyAsyncBuffer<void>& results,
                                       Request* request, Caller caller) const {
  return RunBatch(
      *core_, AnyBatch(*core_, Kind::kGet, AnyBatch::Rows{rows}).Into(results).Async(request).get(),
      caller);
}

absl::Status AnyArray::ScatterRowsAsync(Indices rows, const Values& values, Request* request,
                                        Caller caller) {
  return RunBatch(
      *core_, AnyBatch(*core_, Kind::kPut, AnyBatch::Rows{rows}).From(values).Async(request).get(),
      caller);
}

absl::Status AnyArray::ScatterAccumulateRowsAsync(Indices rows, const Values& values, Op op,
                                                  Request* request, Caller caller) {
  return RunBatch(*core_,
                  AnyBatch(*core_, Kind::kAccumulate, AnyBatch::Rows{rows}, op)
                      .From(values)
                      .Async(request)
                      .get(),
                  caller);
}

}  // namespace garray

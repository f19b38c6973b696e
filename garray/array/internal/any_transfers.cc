// AnyArray's calls on one element and on a box.
#include <type_traits>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/array/any_array.h"
#include "garray/array/internal/array_core.h"
#include "garray/array/internal/element_access.h"
#include "garray/array/internal/transfer.h"
#include "garray/base/any_value.h"
#include "garray/base/element_type.h"
#include "garray/base/internal/caller.h"
#include "garray/base/internal/element.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/layout/any_box.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/request.h"

namespace garray {
namespace internal {
namespace {

// Returns the element that `kind` fetches, if it does.
absl::StatusOr<AnyValue> TryOnElement(const ArrayCore& array, Access::Kind kind,
                                      const AnyIndex& index, const AnyValue* value, Op op,
                                      bool blocking, Caller caller) {
  GARRAY_RETURN_IF_ERROR(CheckDimensions("index", index, array.layout().dims()));
  AnyValue converted;
  if (value != nullptr && value->type() != array.type()) {
    GARRAY_ASSIGN_OR_RETURN(converted, value->ConvertTo(array.type()));
    value = &converted;
  }
  const bool fetches = kind == Access::Kind::kGet || kind == Access::Kind::kGetAccumulate;
  AnyValue result = fetches ? AnyValue(array.type(), nullptr) : AnyValue();
  const Access access = {kind, value ? value->data() : nullptr, fetches ? result.data() : nullptr,
                         op};
  GARRAY_RETURN_IF_ERROR(RunOnElement(array, access, index.data(), blocking, caller));
  return result;
}

absl::StatusOr<AnyValue> OnElement(const ArrayCore& array, Access::Kind kind, const AnyIndex& index,
                                   const AnyValue* value, Op op, Caller caller,
                                   bool blocking = true) {
  absl::StatusOr<AnyValue> result = TryOnElement(array, kind, index, value, op, blocking, caller);
  if (!result.ok()) result = array.Refuse(result.status());
  return result;
}

// Completes `transfer` with `box` and `buffer`, and runs it.
template <class Void>
absl::Status OnBox(const ArrayCore& array, const AnyBox& box, const AnyBuffer<Void>& buffer,
                   Transfer transfer) {
  const int dims = array.layout().dims();
  const absl::StatusOr<BoxRef> checked = CheckedRef(box, dims);
  absl::Status status = CheckSameType(array.type(), "the buffer", buffer.type());
  status.Update(checked.status());
  if (!buffer.strides().empty()) {
    status.Update(CheckDimensions("the buffer's stride", buffer.strides(), dims));
    transfer.buffer_strides = buffer.strides().data();
  }
  if (!status.ok()) return array.Refuse(status);
  if constexpr (std::is_const_v<Void>) {
    transfer.access.values = buffer.data();
  } else {
    transfer.access.results = buffer.data();
  }
  transfer.box = *checked;
  transfer.buffer_size = buffer.size();
  return RunTransfer(array, transfer);
}

absl::Status AddScaled(const ArrayCore& array, const AnyBox& box, const AnyArray::Values& values,
                       const AnyValue& scale, Transfer transfer) {
  const absl::StatusOr<AnyValue> factor = scale.ConvertTo(array.type());
  if (!factor.ok()) return array.Refuse(factor.status());
  transfer.access = {.kind = Access::Kind::kAccumulate, .op = Op::kSum, .scale = factor->data()};
  return OnBox(array, box, values, transfer);
}

absl::StatusOr<AnyValue> TryCompareExchange(const ArrayCore& array, const AnyIndex& index,
                                            const AnyValue& expected, const AnyValue& desired,
                                            Caller caller) {
  const ElementType type = array.type();
  if (!type.is_integer()) {
    return absl::InvalidArgumentError(type.ToString() + " elements have no compare-exchange");
  }
  GARRAY_RETURN_IF_ERROR(CheckDimensions("index", index, array.layout().dims()));
  GARRAY_ASSIGN_OR_RETURN(const AnyValue old_value, expected.ConvertTo(type));
  GARRAY_ASSIGN_OR_RETURN(const AnyValue new_value, desired.ConvertTo(type));
  AnyValue before(type, nullptr);
  GARRAY_RETURN_IF_ERROR(CompareExchangeElement(array, index.data(), old_value.data(),
                                                new_value.data(), before.data(), caller));
  return before;
}

}  // namespace
}  // namespace internal

using internal::AddScaled;
using internal::OnBox;
using internal::OnElement;
using Kind = internal::Access::Kind;

absl::StatusOr<AnyValue> AnyArray::Get(const AnyIndex& index, Caller caller) const {
  return OnElement(*core_, Kind::kGet, index, nullptr, Op::kReplace, caller);
}

absl::Status AnyArray::Put(const AnyIndex& index, const AnyValue& value, Caller caller) {
  return OnElement(*core_, Kind::kPut, index, &value, Op::kReplace, caller).status();
}

absl::StatusOr<AnyValue> AnyArray::Load(const AnyIndex& index, Caller caller) const {
  return OnElement(*core_, Kind::kGetAccumulate, index, nullptr, Op::kReplace, caller);
}

absl::Status AnyArray::Store(const AnyIndex& index, const AnyValue& value, Caller caller) {
  return Accumulate(index, value, Op::kReplace, caller);
}

absl::Status AnyArray::Accumulate(const AnyIndex& index, const AnyValue& value, Op op,
                                  Caller caller) {
  return OnElement(*core_, Kind::kAccumulate, index, &value, op, caller).status();
}

absl::StatusOr<AnyValue> AnyArray::FetchOp(const AnyIndex& index, const AnyValue& value, Op op,
                                           Caller caller) {
  return OnElement(*core_, Kind::kGetAccumulate, index, &value, op, caller);
}

absl::StatusOr<AnyValue> AnyArray::FetchAdd(const AnyIndex& index, const AnyValue& value,
                                            Caller caller) {
  return FetchOp(index, value, Op::kSum, caller);
}

absl::StatusOr<AnyValue> AnyArray::CompareExchange(const AnyIndex& index, const AnyValue& expected,
                                                   const AnyValue& desired, Caller caller) {
  absl::StatusOr<AnyValue> before =
      internal::TryCompareExchange(*core_, index, expected, desired, caller);
  if (!before.ok()) before = core_->Refuse(before.status());
  return before;
}

absl::Status AnyArray::PutAsync(const AnyIndex& index, const AnyValue& value, Caller caller) {
  return OnElement(*core_, Kind::kPut, index, &value, Op::kReplace, caller, /*blocking=*/false)
      .status();
}

absl::Status AnyArray::AccumulateAsync(const AnyIndex& index, const AnyValue& value, Op op,
                                       Caller caller) {
  return OnElement(*core_, Kind::kAccumulate, index, &value, op, caller, /*blocking=*/false)
      .status();
}

absl::Status AnyArray::Get(const AnyBox& box, const Results& results, Caller caller) const {
  return OnBox(*core_, box, results, {.access = {Kind::kGet}, .caller = caller});
}

absl::Status AnyArray::Put(const AnyBox& box, const Values& values, Caller caller) {
  return OnBox(*core_, box, values, {.access = {Kind::kPut}, .caller = caller});
}

absl::Status AnyArray::Accumulate(const AnyBox& box, const Values& values, Op op, Caller caller) {
  return OnBox(*core_, box, values,
               {.access = {.kind = Kind::kAccumulate, .op = op}, .caller = caller});
}

absl::Status AnyArray::AccumulateScaled(const AnyBox& box, const Values& values,
                                        const AnyValue& scale, Caller caller) {
  return AddScaled(*core_, box, values, scale, {.caller = caller});
}

absl::Status AnyArray::FetchOp(const AnyBox& box, const Values& values, const Results& results,
                               Op op, Caller caller) {
  const absl::StatusOr<internal::BoxRef> checked = internal::CheckedRef(box, dims());
  absl::Status status = checked.status();
  status.Update(internal::CheckDense(type(), "the values", values));
  status.Update(internal::CheckDense(type(), "the results", results));
  if (!status.ok()) return core_->Refuse(status);
  return RunFetchOp(*core_, *checked, {Kind::kGetAccumulate, values.data(), results.data(), op},
                    values.size(), results.size(), caller);
}

absl::Status AnyArray::Load(const AnyBox& box, const Results& results, Caller caller) const {
  return OnBox(*core_, box, results, {.access = {Kind::kGetAccumulate}, .caller = caller});
}

absl::Status AnyArray::GetPeriodic(const AnyBox& box, const Results& results, Caller caller) const {
  return OnBox(*core_, box, results, {.access = {Kind::kGet}, .wraps = true, .caller = caller});
}

absl::Status AnyArray::PutPeriodic(const AnyBox& box, const Values& values, Caller caller) {
  return OnBox(*core_, box, values, {.access = {Kind::kPut}, .wraps = true, .caller = caller});
}

absl::Status AnyArray::AccumulatePeriodic(const AnyBox& box, const Values& values, Op op,
                                          Caller caller) {
  return OnBox(*core_, box, values,
               {.access = {.kind = Kind::kAccumulate, .op = op}, .wraps = true, .caller = caller});
}

absl::Status AnyArray::GetAsync(const AnyBox& box, const AnyAsyncBuffer<void>& results,
                                Request* request, Caller caller) const {
  return OnBox(*core_, box, results,
               {.access = {Kind::kGet}, .blocking = false, .request = request, .caller = caller});
}

absl::Status AnyArray::PutAsync(const AnyBox& box, const AnyAsyncBuffer<const void>& values,
                                Request* request, Caller caller) {
  return OnBox(*core_, box, values,
               {.access = {Kind::kPut}, .blocking = false, .request = request, .caller = caller});
}

absl::Status AnyArray::AccumulateAsync(const AnyBox& box, const AnyAsyncBuffer<const void>& values,
                                       Op op, Request* request, Caller caller) {
  return OnBox(*core_, box, values,
               {.access = {.kind = Kind::kAccumulate, .op = op},
                .blocking = false,
                .request = request,
                .caller = caller});
}

absl::Status AnyArray::AccumulateScaledAsync(const AnyBox& box,
                                             const AnyAsyncBuffer<const void>& values,
                                             const AnyValue& scale, Request* request,
                                             Caller caller) {
  return AddScaled(*core_, box, values, scale,
                   {.blocking = false, .request = request, .caller = caller});
}

}  // namespace garray

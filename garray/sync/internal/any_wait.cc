#include "garray/sync/any_wait.h"

#include <cstring>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/array/internal/array_core.h"
#include "garray/base/element_type.h"
#include "garray/base/internal/element.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/sync/internal/signal.h"
#include "garray/team/internal/wait.h"

namespace garray {

absl::Status PutWithSignal(AnyArray& array, const AnyBox& box, const AnyArray::Values& values,
                           AnyArray& signals, const AnyIndex& index, const AnyValue& signal, Op op,
                           internal::Caller caller) {
  const internal::ArrayCore& core = *internal::AnyArrayAccess::CoreOf(signals);
  absl::Status status = internal::CheckDimensions("index", index, signals.dims());
  status.Update(signal.ConvertTo(signals.type()).status());
  if (!status.ok()) return core.Refuse(status);
  GARRAY_RETURN_IF_ERROR(CheckSignal(core, index, op));
  GARRAY_RETURN_IF_ERROR(array.Put(box, values, caller));
  return signals.Accumulate(index, signal, op, caller);
}

absl::StatusOr<AnyValue> WaitUntil(const AnyArray& signals, const AnyIndex& index,
                                   const AnyValue& value, internal::Caller caller) {
  const internal::ArrayCore& core = *internal::AnyArrayAccess::CoreOf(signals);
  const ElementType type = signals.type();
  if (!type.Has(Op::kMax)) {
    return core.Refuse(absl::InvalidArgumentError(type.ToString() + " elements have no order"));
  }
  const absl::StatusOr<AnyValue> least = value.ConvertTo(type);
  if (!least.ok()) return core.Refuse(least.status());

  AnyValue element(type, nullptr);
  absl::Status loaded;
  const auto load = [&] {
    const absl::StatusOr<AnyValue> seen = signals.Load(index, caller);
    loaded = seen.status();
    if (seen.ok()) std::memcpy(element.data(), seen->data(), type.size);
  };
  const auto ready = [&] {
    if (!loaded.ok()) return true;
    bool reached = false;
    WithNumberType(type.kind, [&]<class T>(T /*zero*/) {
      if constexpr (!internal::Complex<T>) {
        reached = internal::LoadBytes<T>(element.data()) >= internal::LoadBytes<T>(least->data());
      }
    });
    return reached;
  };
  GARRAY_RETURN_IF_ERROR(AwaitSignal(core, index, element.data(), internal::OnDeadlock::kReturn,
                                     /*open_ended=*/false, load, ready));
  GARRAY_RETURN_IF_ERROR(loaded);
  return element;
}

}  // namespace garray

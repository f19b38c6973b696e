#include "garray/array/any_update_buffer.h"

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/array/internal/element_access.h"
#include "garray/base/any_value.h"
#include "garray/layout/any_box.h"

namespace garray {

absl::Status AnyUpdateBuffer::Push(const AnyIndex& index, const AnyValue& value) {
  const absl::StatusOr<AnyValue> element = value.ConvertTo(type());
  absl::Status status = internal::CheckDimensions("index", index, dims());
  if (status.ok()) status = CheckElement(updates_->array(), index.data());
  status.Update(element.status());
  if (!status.ok()) return updates_->array().Refuse(status);
  const bool full = updates_->Add(internal::CoordSpan(index), element->data(), type().size);
  return full ? Flush() : absl::OkStatus();
}

}  // namespace garray

#ifndef GARRAY_ARRAY_ANY_UPDATE_BUFFER_H_
#define GARRAY_ARRAY_ANY_UPDATE_BUFFER_H_

#include <memory>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/array/any_array.h"
#include "garray/array/internal/pending_updates.h"
#include "garray/base/any_value.h"
#include "garray/base/element_type.h"
#include "garray/base/internal/caller.h"
#include "garray/base/internal/handle.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/layout/any_box.h"

namespace garray {

// An UpdateBuffer for an AnyArray. Its calls mean the same, but return their errors. The error of a
// flush, which a push may make, says how many updates are lost. Destroying it flushes, and only
// there does an error end the job.
class AnyUpdateBuffer {
 public:
  static absl::StatusOr<AnyUpdateBuffer> Create(AnyArray& array, Op op = Op::kSum,
                                                internal::Caller caller = {}) {
    GARRAY_ASSIGN_OR_RETURN(auto updates, internal::PendingUpdates::Create(
                                              internal::AnyArrayAccess::CoreOf(array), op, caller));
    return AnyUpdateBuffer(std::move(updates));
  }

  ElementType type() const { return updates_->array().type(); }
  int dims() const { return updates_->array().layout().dims(); }

  absl::Status Push(const AnyIndex& index, const AnyValue& value);
  absl::Status Flush() { return updates_->Flush(); }

 private:
  explicit AnyUpdateBuffer(std::unique_ptr<internal::PendingUpdates> updates)
      : updates_(std::move(updates)) {}

  internal::Handle<std::unique_ptr<internal::PendingUpdates>> updates_;
};

}  // namespace garray

#endif  // GARRAY_ARRAY_ANY_UPDATE_BUFFER_H_

#ifndef GARRAY_ARRAY_UPDATE_BUFFER_H_
#define GARRAY_ARRAY_UPDATE_BUFFER_H_

#include <memory>
#include <utility>

#include "absl/status/statusor.h"
#include "garray/array/array.h"
#include "garray/array/internal/array_core.h"
#include "garray/array/internal/pending_updates.h"
#include "garray/base/internal/caller.h"
#include "garray/base/internal/handle.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/layout/box.h"

namespace garray {

// Takes atomic updates of an array one at a time, and applies them in batches:
//
//   GARRAY_ASSIGN_OR_RETURN(auto updates, garray::UpdateBuffer<int64_t>::Create(counts));
//   for (int64_t key : keys) updates.Push(key, 1);
//   updates.Flush();
//
// One-sided. One thread at a time uses it. Updates of one element apply in the order pushed. No
// flush of the array, and no Sync, reaches the updates still in here.
//
// Destroying it flushes. If the array has been freed by then, that ends the job with a message.
template <class T, int N = 1>
class UpdateBuffer {
 public:
  // Returns InvalidArgument if T lacks `op`.
  static absl::StatusOr<UpdateBuffer> Create(Array<T, N>& array, Op op = Op::kSum,
                                             internal::Caller caller = {}) {
    GARRAY_ASSIGN_OR_RETURN(auto updates, internal::PendingUpdates::Create(
                                              internal::ArrayAccess::CoreOf(array), op, caller));
    return UpdateBuffer(std::move(updates));
  }

  // An index outside the array is a bug, and ends the job.
  void Push(const Index<N>& index, const T& value) {
    internal::PendingUpdates& updates = *updates_;
    if (!updates.array().layout().Contains(internal::Coordinates(index))) [[unlikely]]
      Reject(updates.array(), index);
    if (updates.Add(internal::Coordinates(index), &value, sizeof(T))) [[unlikely]]
      updates.FlushOrEndJob();
  }

  // On return, all that was pushed is done at the owners.
  void Flush() {
    if (updates_) updates_->FlushOrEndJob();
  }

 private:
  explicit UpdateBuffer(std::unique_ptr<internal::PendingUpdates> updates)
      : updates_(std::move(updates)) {}

  [[gnu::noinline]] static void Reject(const internal::ArrayCore& core, Index<N> index) {
    core.Require(
        absl::OutOfRangeError(core.layout().DescribeOutside(internal::Coordinates(index))));
  }

  internal::Handle<std::unique_ptr<internal::PendingUpdates>> updates_;
};

}  // namespace garray

#endif  // GARRAY_ARRAY_UPDATE_BUFFER_H_

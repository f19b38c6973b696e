#include "garray/array/internal/pending_updates.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/array/internal/batch.h"
#include "garray/base/internal/catch.h"
#include "garray/base/internal/fork.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/rma/internal/access.h"

namespace garray::internal {

absl::StatusOr<std::unique_ptr<PendingUpdates>> PendingUpdates::Create(
    std::shared_ptr<const ArrayCore> array, Op op, Caller caller) {
  std::unique_ptr<PendingUpdates> updates;
  GARRAY_RETURN_IF_ERROR(array->Blame(
      CatchOutOfMemory([&] { updates.reset(new PendingUpdates(array, op, caller)); })));
  GARRAY_RETURN_IF_ERROR(updates->Apply(0));  // An empty batch checks the array and `op`.
  return updates;
}

PendingUpdates::PendingUpdates(std::shared_ptr<const ArrayCore> array, Op op, Caller caller)
    : array_(std::move(array)), op_(op), caller_(caller) {
  const int64_t dims = array_->layout().dims();
  const int64_t bytes_each = (dims * 8) + array_->type().size;
  capacity_ =
      std::clamp<int64_t>(array_->team().options().buffer_bytes / 2 / bytes_each, 1, 1 << 16);
  indices_ = std::make_unique_for_overwrite<int64_t[]>(capacity_ * dims);
  values_ = std::make_unique_for_overwrite<std::byte[]>(capacity_ * array_->type().size);
}

PendingUpdates::~PendingUpdates() {
  if (!InForkedChild()) FlushOrEndJob();
}

absl::Status PendingUpdates::Apply(int64_t count) const {
  return RunBatch(
      *array_,
      {.access = {.kind = Access::Kind::kAccumulate, .values = values_.get(), .op = op_},
       .indices = indices_.get(),
       .size = count,
       .value_count = count,
       .value_bytes = array_->type().size},
      caller_);
}

absl::Status PendingUpdates::Flush() {
  const int64_t count = std::exchange(count_, 0);
  absl::Status status = count == 0 ? absl::OkStatus() : Apply(count);
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(count, " buffered updates are lost: ", status.message())};
}

}  // namespace garray::internal

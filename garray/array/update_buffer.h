#ifndef GARRAY_ARRAY_UPDATE_BUFFER_H_
#define GARRAY_ARRAY_UPDATE_BUFFER_H_

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/array/array.h"
#include "garray/array/internal/array_core.h"
#include "garray/array/internal/batch.h"
#include "garray/base/internal/caller.h"
#include "garray/base/internal/catch.h"
#include "garray/base/internal/fork.h"
#include "garray/base/internal/handle.h"
#include "garray/base/internal/log.h"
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
    UpdateBuffer buffer(internal::ArrayAccess::CoreOf(array), op, caller);
    GARRAY_RETURN_IF_ERROR(buffer.Apply());  // An empty batch checks the array and `op`.
    GARRAY_RETURN_IF_ERROR(buffer.core_->Blame(internal::Catch([&] { return buffer.Reserve(); })));
    return buffer;
  }

  UpdateBuffer(UpdateBuffer&&) noexcept = default;
  UpdateBuffer& operator=(UpdateBuffer&& other) noexcept {
    UpdateBuffer taken(std::move(other));
    std::swap(core_, taken.core_);
    std::swap(op_, taken.op_);
    std::swap(caller_, taken.caller_);
    indices_.swap(taken.indices_);
    values_.swap(taken.values_);
    return *this;
  }
  ~UpdateBuffer() {
    if (!internal::InForkedChild()) Flush();
  }

  // An index outside the array is a bug, and ends the job.
  void Push(const Index<N>& index, const T& value) {
    if (!core_->layout().Contains(internal::Coordinates(index))) [[unlikely]]
      Reject(*core_, index);
    indices_.push_back(index);
    values_.push_back({value});
    if (indices_.size() == indices_.capacity()) [[unlikely]]
      Flush();
  }

  // On return, all that was pushed is done at the owners.
  void Flush() {
    if (indices_.empty()) return;
    if (const absl::Status status = Apply(); !status.ok()) {
      internal::Fatal(std::to_string(indices_.size()) +
                      " buffered updates are lost: " + std::string(status.message()));
    }
    indices_.clear();
    values_.clear();
  }

 private:
  UpdateBuffer(std::shared_ptr<const internal::ArrayCore> core, Op op, internal::Caller caller)
      : core_(std::move(core)), op_(op), caller_(caller) {}

  absl::Status Reserve() {
    constexpr int64_t kBytesEach = sizeof(Index<N>) + sizeof(T);
    const int64_t capacity =
        std::clamp<int64_t>(core_->team().options().buffer_bytes / 2 / kBytesEach, 1, 1 << 16);
    indices_.reserve(capacity);
    values_.reserve(capacity);
    return absl::OkStatus();
  }

  [[gnu::noinline]] static void Reject(const internal::ArrayCore& core, Index<N> index) {
    core.Require(
        absl::OutOfRangeError(core.layout().DescribeOutside(internal::Coordinates(index))));
  }

  absl::Status Apply() const {
    return internal::RunBatch(*core_,
                              internal::Batch::Of(internal::Access::Kind::kAccumulate,
                                                  std::span<const Index<N>>(indices_), op_)
                                  .From(std::span<const Value>(values_)),
                              caller_);
  }

  // Wrapped, since std::vector<bool> is not contiguous.
  struct Value {
    T value;
  };

  internal::Handle<std::shared_ptr<const internal::ArrayCore>> core_;
  Op op_;
  internal::Caller caller_;
  std::vector<Index<N>> indices_;
  std::vector<Value> values_;
};

}  // namespace garray

#endif  // GARRAY_ARRAY_UPDATE_BUFFER_H_

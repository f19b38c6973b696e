#ifndef GARRAY_ARRAY_INTERNAL_ANY_BATCH_H_
#define GARRAY_ARRAY_INTERNAL_ANY_BATCH_H_

#include <cstdint>

#include "absl/status/status.h"
#include "garray/array/any_array.h"
#include "garray/array/internal/array_core.h"
#include "garray/array/internal/batch.h"
#include "garray/base/op.h"
#include "garray/rma/internal/access.h"

namespace garray::internal {

// Makes a Batch of an AnyArray's lists. What is wrong with them becomes its `mistake`.
class AnyBatch {
 public:
  AnyBatch(const ArrayCore& array, Access::Kind kind, AnyArray::Indices indices,
           Op op = Op::kReplace);
  struct Rows {
    AnyArray::Indices numbers;
  };
  AnyBatch(const ArrayCore& array, Access::Kind kind, Rows rows, Op op = Op::kReplace);
  // For an index plan, which has the `count` indices.
  AnyBatch(const ArrayCore& array, Access::Kind kind, int64_t count, Op op = Op::kReplace);

  AnyBatch(const AnyBatch&) = delete;
  AnyBatch& operator=(const AnyBatch&) = delete;

  AnyBatch& From(const AnyArray::Values& values);
  AnyBatch& FromOne(const AnyValue& value);
  AnyBatch& Into(const AnyArray::Results& results);
  AnyBatch& Async(Request* request) {
    batch_.Async(request);
    return *this;
  }

  // It borrows this.
  const Batch& get() const { return batch_; }

 private:
  const ArrayCore& array_;
  Batch batch_;
  AnyValue one_value_;
};

}  // namespace garray::internal

#endif  // GARRAY_ARRAY_INTERNAL_ANY_BATCH_H_

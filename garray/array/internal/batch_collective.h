// The collective forms of access by index list, which the owners apply with plain loads and stores.
#ifndef GARRAY_ARRAY_INTERNAL_BATCH_COLLECTIVE_H_
#define GARRAY_ARRAY_INTERNAL_BATCH_COLLECTIVE_H_

#include <cstddef>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "garray/array/internal/array_core.h"
#include "garray/array/internal/batch.h"
#include "garray/array/internal/update_records.h"

namespace garray::internal {

absl::Status GatherCollectively(const ArrayCore& array, const Batch& batch);

// Applies records to the owner's block.
using ApplyRecords = absl::FunctionRef<void(std::byte* block, Records records)>;

// With `narrow`, the values are Narrowable.
absl::Status ScatterCollectively(const ArrayCore& array, const Batch& batch, absl::string_view how,
                                 ApplyRecords apply, bool narrow = false);

template <class T, class V, class Function>
absl::Status ScatterWithFunction(const ArrayCore& array, const Batch& batch, Function&& combine) {
  const auto apply = [&](std::byte* block, Records records) {
    CombineRecords<T, V>(block, records, combine);
  };
  return ScatterCollectively(array, batch, "a function", apply, Narrowable<V>);
}

// With the Op of `batch`, on an array of any type.
absl::Status ScatterWithOp(const ArrayCore& array, const Batch& batch);

// Any of those for a batch of rows, which is a get or an accumulate.
absl::Status MoveRowsCollectively(const ArrayCore& array, const Batch& batch);

}  // namespace garray::internal

#endif  // GARRAY_ARRAY_INTERNAL_BATCH_COLLECTIVE_H_

// The collective forms of access by index list, which the owners apply with plain loads and stores.
#ifndef GARRAY_ARRAY_INTERNAL_BATCH_COLLECTIVE_H_
#define GARRAY_ARRAY_INTERNAL_BATCH_COLLECTIVE_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "garray/array/internal/array_core.h"
#include "garray/array/internal/batch.h"
#include "garray/base/internal/combine.h"
#include "garray/base/internal/element.h"

namespace garray::internal {

// A function that returns an element with a value combined into it.
template <class Function, class T, class V>
concept Combining = requires(Function combine, const T& element, const V& value) {
  { combine(element, value) } -> std::convertible_to<T>;
};

absl::Status GatherCollectively(const ArrayCore& array, const Batch& batch);

// A run of updates, each an offset and a value with no padding.
struct Records {
  std::span<const std::byte> bytes;
  // Under 8 only where the value fills the rest of those 8 and the machine is little-endian.
  size_t offset_bytes;
};

// Applies records to the owner's block.
using ApplyRecords = absl::FunctionRef<void(std::byte* block, Records records)>;

absl::Status ScatterCollectively(const ArrayCore& array, const Batch& batch, absl::string_view how,
                                 ApplyRecords apply);

template <class T, class V, class Function>
void CombineRecords(std::byte* block, Records records, Function& combine) {
  const std::byte* const first = records.bytes.data();
  const size_t offset_bytes = records.offset_bytes;
  const size_t stride = offset_bytes + sizeof(V);
  const uint64_t mask = ~uint64_t{0} >> (64 - (8 * offset_bytes));
  ForEachPrefetched(
      static_cast<int64_t>(records.bytes.size() / stride),
      [=](int64_t i) {
        return reinterpret_cast<T*>(block) + (LoadBytes<uint64_t>(first + (i * stride)) & mask);
      },
      [=, &combine](int64_t i, T* element) {
        Assign<T>(element, combine(static_cast<const T&>(*element),
                                   LoadBytes<V>(first + (i * stride) + offset_bytes)));
      });
}

template <class T, class V, class Function>
absl::Status ScatterWithFunction(const ArrayCore& array, const Batch& batch, Function combine) {
  return ScatterCollectively(array, batch, "a function", [&](std::byte* block, Records records) {
    CombineRecords<T, V>(block, records, combine);
  });
}

template <class T>
absl::Status ScatterWithOp(const ArrayCore& array, const Batch& batch) {
  const Op op = batch.access.op;
  return ScatterCollectively(array, batch, OpName(op), [op](std::byte* block, Records records) {
    WithOpFunction<T>(op, [&](auto& combine) { CombineRecords<T, T>(block, records, combine); });
  });
}

}  // namespace garray::internal

#endif  // GARRAY_ARRAY_INTERNAL_BATCH_COLLECTIVE_H_

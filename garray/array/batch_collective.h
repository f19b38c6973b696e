// The collective forms of access by index list, which the owners apply with plain loads and stores.
#ifndef GARRAY_ARRAY_BATCH_COLLECTIVE_H_
#define GARRAY_ARRAY_BATCH_COLLECTIVE_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "garray/array/array_core.h"
#include "garray/array/batch.h"
#include "garray/base/combine.h"
#include "garray/base/element.h"
#include "garray/base/memory.h"

namespace garray::internal {

// A function that returns an element with a value combined into it.
template <class Function, class T, class V>
concept Combining = requires(Function combine, const T& element, const V& value) {
  { combine(element, value) } -> std::convertible_to<T>;
};

absl::Status GatherCollectively(const ArrayCore& array, const Batch& batch);

// Applies records, each an int64_t offset and a value with no padding, to the owner's block.
using ApplyRecords = absl::FunctionRef<void(std::byte* block, std::span<const std::byte> records)>;

absl::Status ScatterCollectively(const ArrayCore& array, const Batch& batch, absl::string_view how,
                                 ApplyRecords apply);

template <class T, class V, class Function>
void CombineRecords(std::byte* block, std::span<const std::byte> records, Function& combine) {
  constexpr size_t kRecord = sizeof(int64_t) + sizeof(V);
  constexpr size_t kAhead = 32 * kRecord;
  const auto element_of = [&](size_t at) {
    return reinterpret_cast<T*>(block) + LoadBytes<int64_t>(&records[at]);
  };
  for (size_t at = 0; at < records.size(); at += kRecord) {
    if (at + kAhead < records.size()) PrefetchToWrite(element_of(at + kAhead));
    T* element = element_of(at);
    Assign<T>(element, combine(static_cast<const T&>(*element),
                               LoadBytes<V>(&records[at + sizeof(int64_t)])));
  }
}

template <class T, class V, class Function>
absl::Status ScatterWithFunction(const ArrayCore& array, const Batch& batch, Function combine) {
  return ScatterCollectively(array, batch, "a function",
                             [&](std::byte* block, std::span<const std::byte> records) {
                               CombineRecords<T, V>(block, records, combine);
                             });
}

template <class T>
absl::Status ScatterWithOp(const ArrayCore& array, const Batch& batch) {
  const Op op = batch.access.op;
  return ScatterCollectively(
      array, batch, OpName(op), [op](std::byte* block, std::span<const std::byte> records) {
        WithOpFunction<T>(op,
                          [&](auto& combine) { CombineRecords<T, T>(block, records, combine); });
      });
}

}  // namespace garray::internal

#endif  // GARRAY_ARRAY_BATCH_COLLECTIVE_H_

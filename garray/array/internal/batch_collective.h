// The collective forms of access by index list, which the owners apply with plain loads and stores.
#ifndef GARRAY_ARRAY_INTERNAL_BATCH_COLLECTIVE_H_
#define GARRAY_ARRAY_INTERNAL_BATCH_COLLECTIVE_H_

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

// Calls `use(element, value)` with the addresses of each record's two.
template <class Size, class ValueSize, class Use>
[[gnu::always_inline]] inline void ForEachRecord(std::byte* block, Records records, Size size,
                                                 ValueSize value_size, Use use) {
  const std::byte* const first = records.bytes.data();
  const size_t offset_bytes = records.offset_bytes;
  const size_t stride = offset_bytes + value_size;
  const uint64_t mask = ~uint64_t{0} >> (64 - (8 * offset_bytes));
  ForEachPrefetched(
      static_cast<int64_t>(records.bytes.size() / stride),
      [=](int64_t i) {
        return block + ((LoadBytes<uint64_t>(first + (i * stride)) & mask) * size);
      },
      [=](int64_t i, std::byte* element) { use(element, first + (i * stride) + offset_bytes); });
}

template <class T, class V, class Function>
void CombineRecords(std::byte* block, Records records, Function& combine) {
  ForEachRecord(block, records, sizeof(T), sizeof(V), [&](std::byte* at, const std::byte* value) {
    T* const element = reinterpret_cast<T*>(at);
    Assign<T>(element, combine(std::as_const(*element), LoadBytes<V>(value)));
  });
}

template <class T, class V, class Function>
absl::Status ScatterWithFunction(const ArrayCore& array, const Batch& batch, Function&& combine) {
  return ScatterCollectively(array, batch, "a function", [&](std::byte* block, Records records) {
    CombineRecords<T, V>(block, records, combine);
  });
}

// With the Op of `batch`, on an array of any type.
absl::Status ScatterWithOp(const ArrayCore& array, const Batch& batch);

}  // namespace garray::internal

#endif  // GARRAY_ARRAY_INTERNAL_BATCH_COLLECTIVE_H_

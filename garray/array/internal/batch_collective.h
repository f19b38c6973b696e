// The collective forms of access by index list, which the owners apply with plain loads and stores.
#ifndef GARRAY_ARRAY_INTERNAL_BATCH_COLLECTIVE_H_
#define GARRAY_ARRAY_INTERNAL_BATCH_COLLECTIVE_H_

#include <bit>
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

absl::Status GatherCollectively(const ArrayCore& array, const Batch& batch);

// Whether values of type V may travel in only as many bytes as a rank's largest needs.
template <class V>
concept Narrowable = std::integral<V> && (sizeof(V) == 4 || sizeof(V) == 8) &&
                     std::endian::native == std::endian::little;

// A run of updates, each an offset and a value with no padding. A word may be read at any byte.
struct Records {
  std::span<const std::byte> bytes;
  size_t offset_bytes;  // Under 8 only on a little-endian machine.
  size_t value_bytes;   // If the values were narrowed, their sign fills the bytes that are missing.
};

// Applies records to the owner's block.
using ApplyRecords = absl::FunctionRef<void(std::byte* block, Records records)>;

// With `narrow`, the values are Narrowable.
absl::Status ScatterCollectively(const ArrayCore& array, const Batch& batch, absl::string_view how,
                                 ApplyRecords apply, bool narrow = false);

// Calls `use(element, value)` with the addresses of each record's two.
template <class Size, class Use>
[[gnu::always_inline]] inline void ForEachRecord(std::byte* block, Records records, Size size,
                                                 Use use) {
  const std::byte* const first = records.bytes.data();
  const size_t offset_bytes = records.offset_bytes;
  const size_t stride = offset_bytes + records.value_bytes;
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
  const auto load = [=](const std::byte* value) {
    if constexpr (Narrowable<V>) {
      const size_t missing_bits = 64 - (8 * records.value_bytes);
      return static_cast<V>((LoadBytes<int64_t>(value) << missing_bits) >> missing_bits);
    } else {
      return LoadBytes<V>(value);
    }
  };
  ForEachRecord(block, records, sizeof(T), [load, &combine](std::byte* at, const std::byte* value) {
    T* const element = reinterpret_cast<T*>(at);
    Assign<T>(element, combine(std::as_const(*element), load(value)));
  });
}

template <class T, class V, class Function>
absl::Status ScatterWithFunction(const ArrayCore& array, const Batch& batch, Function&& combine) {
  const auto apply = [&](std::byte* block, Records records) {
    CombineRecords<T, V>(block, records, combine);
  };
  return ScatterCollectively(array, batch, "a function", apply, Narrowable<V>);
}

// With the Op of `batch`, on an array of any type.
absl::Status ScatterWithOp(const ArrayCore& array, const Batch& batch);

}  // namespace garray::internal

#endif  // GARRAY_ARRAY_INTERNAL_BATCH_COLLECTIVE_H_

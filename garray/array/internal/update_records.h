// How a list's updates travel to their owners, in a collective or in a request.
#ifndef GARRAY_ARRAY_INTERNAL_UPDATE_RECORDS_H_
#define GARRAY_ARRAY_INTERNAL_UPDATE_RECORDS_H_

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>

#include "garray/array/internal/array_core.h"
#include "garray/array/internal/batch.h"
#include "garray/array/internal/packed_offsets.h"
#include "garray/base/internal/combine.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/memory.h"
#include "garray/base/op.h"

namespace garray::internal {

// Whether values of type V may travel in only as many bytes as a rank's largest needs.
template <class V>
concept Narrowable = std::integral<V> && (sizeof(V) == 4 || sizeof(V) == 8) &&
                     std::endian::native == std::endian::little;

inline bool IsNarrowable(ElementType type) {
  return type.is_integer() && type.size >= 4 && Narrowable<int64_t>;
}

// A run of updates, each an offset and a value with no padding. A word may be read at any byte.
struct Records {
  std::span<const std::byte> bytes;
  size_t offset_bytes;  // Under 8 only on a little-endian machine.
  size_t value_bytes;   // If the values were narrowed, their sign fills the bytes that are missing.
};

// The bytes of an offset in the records of `batch`. Values stay aligned unless they are single
// elements that are only written.
int64_t OffsetBytesFor(const ArrayCore& array, const Batch& batch);

// The fewest bytes that hold each value of `batch`, which are Narrowable, as a signed integer.
int64_t NarrowestBytes(const Batch& batch);

// Combines into `block` by `op` the records of `run` elements each.
void ApplyWithOp(ElementType type, Op op, int64_t run, std::byte* block, Records records);

// Writes `count` updates to `append(position, owner, bytes)`, in the form that Records describes.
template <class Append>
[[gnu::noinline]] void WriteUpdates(const Layout& layout, const Batch& batch, int64_t first,
                                    int64_t count, int64_t offset_bytes, int64_t value_bytes,
                                    Append append) {
  const std::byte* const values = batch.value(0);
  const int64_t stride = batch.one_value ? 0 : batch.pitch(batch.value_bytes);
  WithSize(batch.value_bytes, [=, &layout, &batch](auto size) {
    ForEachLocation(layout, batch, first, count, [=](int64_t position, Location at) {
      std::byte* const record = append(position, at.rank, offset_bytes + value_bytes);
      PackedOffsets::Write(record, at.offset);
      // The next record overwrites the bytes that a narrowed value leaves out.
      std::memcpy(record + offset_bytes, values + (position * stride), size);
    });
  });
}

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

}  // namespace garray::internal

#endif  // GARRAY_ARRAY_INTERNAL_UPDATE_RECORDS_H_

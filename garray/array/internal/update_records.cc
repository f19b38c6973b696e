#include "garray/array/internal/update_records.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "garray/array/internal/array_core.h"
#include "garray/array/internal/batch.h"
#include "garray/array/internal/packed_offsets.h"
#include "garray/base/element_type.h"
#include "garray/base/internal/combine.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/memory.h"
#include "garray/base/op.h"

namespace garray::internal {
namespace {

// Saving less than half is not worth a whole pass, so at the first sign of that this returns the
// full size.
template <class Unsigned>
int64_t NarrowestOf(const Batch& batch) {
  constexpr int64_t kBetweenTests = 256;
  constexpr int64_t kSize = sizeof(Unsigned);
  const std::byte* const values = batch.value(0);
  Unsigned changes = 1;  // The bits that differ from the next lower one, in any value.
  for (int64_t first = 0; first < batch.value_count; first += kBetweenTests) {
    const int64_t end = std::min(first + kBetweenTests, batch.value_count);
#pragma GCC unroll 8
    for (int64_t i = first; i < end; ++i) {
      const auto value = LoadBytes<Unsigned>(values + (i * kSize));
      changes |= value ^ (value << 1);
    }
    if (changes >> (4 * kSize) != 0) return kSize;
  }
  return DivideUp(std::bit_width(changes), 8);
}

}  // namespace

int64_t NarrowestBytes(const Batch& batch) {
  return batch.value_bytes == 8 ? NarrowestOf<uint64_t>(batch) : NarrowestOf<uint32_t>(batch);
}

int64_t OffsetBytesFor(const ArrayCore& array, const Batch& batch) {
  const bool aligned = batch.access.kind == Access::Kind::kGetAccumulate ||
                       (batch.access.kind == Access::Kind::kAccumulate && batch.run() > 1);
  return aligned ? PackedOffsets::kWordBytes : array.packed_offsets().bytes();
}

void ApplyWithOp(ElementType type, Op op, int64_t run, std::byte* block, Records records) {
  if (run == 1 && type.is_number()) {
    return WithNumberType(type.kind, [&]<class T>(T /*zero*/) {
      WithOpFunction<T>(op, [&](auto& combine) { CombineRecords<T, T>(block, records, combine); });
    });
  }
  const Combiner combine(type, op);
  ForEachRecord(block, records, type.size, [&](std::byte* elements, const std::byte* values) {
    combine(elements, values, run);
  });
}

}  // namespace garray::internal

#include "garray/array/batch_atomic.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <numeric>
#include <span>
#include <vector>

#include "garray/array/array_core.h"
#include "garray/array/batch.h"
#include "garray/base/combine.h"
#include "garray/base/element.h"
#include "garray/rma/stripe_locks.h"
#include "garray/rma/window.h"

namespace garray::internal {
namespace {

constexpr int64_t kAhead = 32;
constexpr int kPositionBits = 14;
constexpr int64_t kLargestChunk = int64_t{1} << kPositionBits;

// An element's distance from the first stripe, above its position in the chunk.
using Update = uint64_t;

// Applies `updates`, after which kAhead more are readable. The batch starts at the chunk.
using Apply = void (*)(const Batch& batch, std::byte* base, std::span<const Update> updates);

template <class Step>
[[gnu::always_inline]] inline void ForEachUpdate(std::byte* base, std::span<const Update> updates,
                                                 Step step) {
  for (const Update& update : updates) {
    __builtin_prefetch(base + ((&update)[kAhead] >> kPositionBits), 1);
    step(base + (update >> kPositionBits), static_cast<int64_t>(update % kLargestChunk));
  }
}

template <class T, Op kOp>
void ApplyToNumbers(const Batch& batch, std::byte* base, std::span<const Update> updates) {
  const auto* values = static_cast<const T*>(batch.access.values);
  auto* results = static_cast<T*>(batch.access.results);
  const int64_t mask = batch.one_value ? 0 : -1;
  ForEachUpdate(base, updates, [=](std::byte* address, int64_t position) {
    T& element = *reinterpret_cast<T*>(address);
    const T before = element;
    element = Combine<kOp>(before, values[position & mask]);
    if (results != nullptr) results[position] = before;
  });
}

void ReplaceBytes(const Batch& batch, std::byte* base, std::span<const Update> updates) {
  const int64_t size = batch.value_bytes;
  auto* results = static_cast<std::byte*>(batch.access.results);
  ForEachUpdate(base, updates, [&](std::byte* element, int64_t position) {
    if (results == nullptr) {
      std::memcpy(element, batch.value(position), size);
    } else {
      std::byte* result = results + (position * size);
      std::memmove(result, batch.value(position), size);
      std::swap_ranges(result, result + size, element);
    }
  });
}

Apply FindApply(ElementType type, Op op) {
  Apply apply = ReplaceBytes;
  WithNumberType(type.scalar, [&]<class T>(T /*zero*/) {
    WithOp<T>(op, [&](auto constant) { apply = ApplyToNumbers<T, constant()>; });
  });
  return apply;
}

}  // namespace

void RunUnderLocks(const ArrayCore& array, const Batch& batch) {
  const ElementType type = array.window().type();
  const StripeLocks locks = array.window().locks();
  std::byte* const base = array.window().Direct(0);
  const Apply apply = FindApply(type, batch.access.op);
  const auto encode = [base](const std::byte* element, int64_t position) {
    return static_cast<Update>(((element - base) << kPositionBits) | position);
  };
  const int64_t chunk =
      std::min({batch.size, kLargestChunk, array.team().options().buffer_bytes / 32});
  const bool sorts = chunk >= locks.count();
  const auto elements = std::make_unique_for_overwrite<std::byte*[]>(chunk);
  std::vector<Update> updates(chunk + kAhead);
  std::vector<int32_t> ends(sorts ? locks.count() : 0);

  for (int64_t first = 0; first < batch.size; first += chunk) {
    const int64_t count = std::min(chunk, batch.size - first);
    FindElements(array, batch, first, {elements.get(), static_cast<size_t>(count)});
    Batch part = batch;
    part.access.values = batch.value(first);
    if (part.access.results != nullptr) {
      part.access.results = static_cast<std::byte*>(part.access.results) + (first * type.size);
    }
    const auto apply_under = [&](StripeLocks::Lock& lock, int64_t begin, int64_t end) {
      if (begin == end) return;
      lock.Acquire();
      apply(part, base, std::span(updates).subspan(begin, end - begin));
      lock.Release();
    };
    if (!sorts) {
      for (int64_t i = 0; i < count; ++i) updates[i] = encode(elements[i], i);
      for (int64_t i = 0; i < count; ++i) apply_under(locks.For(elements[i]), i, i + 1);
      continue;
    }
    std::ranges::fill(ends, 0);
    for (int64_t i = 0; i < count; ++i) ++ends[locks.IndexOf(elements[i])];
    std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0);
    for (int64_t i = 0; i < count; ++i) {
      updates[ends[locks.IndexOf(elements[i])]++] = encode(elements[i], i);
    }
    // Ranks start at different locks, so that they do not queue behind one another.
    const int64_t start = locks.count() * array.team().rank() / array.team().size();
    for (int64_t step = 0; step < locks.count(); ++step) {
      const int64_t lock = (start + step) & (locks.count() - 1);
      apply_under(locks[lock], lock == 0 ? 0 : ends[lock - 1], ends[lock]);
    }
  }
}

}  // namespace garray::internal

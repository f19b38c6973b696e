#include "garray/rma/internal/direct.h"

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "garray/base/internal/combine.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/memory.h"
#include "garray/layout/internal/patch.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/stripe_locks.h"

namespace garray::internal {
void CopyDirect(const Access& access, ElementType type, const Patch& patch, std::byte* block) {
  const int64_t size = type.size;
  const Patch::Loop rows = patch.rows();
  const auto copy = [&](std::byte* to, int64_t to_stride, const std::byte* from,
                        int64_t from_stride) {
    WithSize(patch.run() * size, [=](auto bytes) {
      for (int64_t i = 0; i < rows.count; ++i) {
        std::memcpy(to + (i * to_stride * size), from + (i * from_stride * size), bytes);
      }
    });
  };
  patch.ForEachPlane([&](int64_t at, int64_t buffer_at) {
    if (access.kind == Access::Kind::kPut) {
      copy(block + (at * size), rows.stride,
           static_cast<const std::byte*>(access.values) + (buffer_at * size), rows.buffer_stride);
    } else {
      copy(static_cast<std::byte*>(access.results) + (buffer_at * size), rows.buffer_stride,
           block + (at * size), rows.stride);
    }
  });
}

void CombineDirect(const Access& access, ElementType type, const Patch& patch, std::byte* block,
                   const StripeLocks& locks) {
  const Combiner combine(type, access.op, access.scale);
  const int64_t size = type.size;
  const auto* values = static_cast<const std::byte*>(access.values);
  auto* results = static_cast<std::byte*>(access.results);
  // Runs in one stripe share one turn of its lock.
  StripeLocks::Lock* held = &locks.For(block + (patch.offset * size));
  held->Acquire();
  patch.ForEachRun([&](int64_t at, int64_t buffer_at) {
    for (int64_t left = patch.run(); left > 0;) {
      std::byte* elements = block + (at * size);
      if (StripeLocks::Lock* lock = &locks.For(elements); lock != held) {
        held->Release();
        held = lock;
        held->Acquire();
      }
      const int64_t room = locks.BytesLeftInStripe(elements);
      const int64_t count = left * size <= room ? left : DivideUp(room, size);
      if (results != nullptr) std::memcpy(results + (buffer_at * size), elements, count * size);
      if (values != nullptr) combine(elements, values + (buffer_at * size), count);
      at += count;
      buffer_at += count;
      left -= count;
    }
  });
  held->Release();
}

void CompareExchangeDirect(std::byte* element, int64_t size, const void* expected,
                           const void* desired, void* result, const StripeLocks& locks) {
  const StripeLocks::Guard guard(locks, element, element);
  std::memcpy(result, element, size);
  if (std::memcmp(result, expected, size) == 0) std::memcpy(element, desired, size);
}

}  // namespace garray::internal

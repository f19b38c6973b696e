#include "garray/array/internal/batch.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "garray/array/internal/array_core.h"
#include "garray/array/internal/batch_atomic.h"
#include "garray/array/internal/batch_network.h"
#include "garray/base/internal/caller.h"
#include "garray/base/internal/catch.h"
#include "garray/base/internal/memory.h"
#include "garray/base/status_macros.h"
#include "garray/check/internal/monitor.h"
#include "garray/check/internal/use.h"
#include "garray/check/internal/watch.h"
#include "garray/layout/internal/layout.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/window.h"

namespace garray::internal {
namespace {

// Only if exactly the same list, element for element, may results replace what they come from.
absl::Status CheckOverlaps(const ArrayCore& array, const Batch& batch) {
  const Access& access = batch.access;
  const int64_t index_bytes = batch.indices == nullptr ? 0 : batch.size * array.layout().dims() * 8;
  const int64_t value_bytes = batch.value_count * batch.value_bytes;
  const int64_t result_bytes = batch.result_count * array.type().size;
  const auto clashes = [&](const void* list, int64_t bytes) {
    return Overlap(list, bytes, access.results, result_bytes) &&
           (list != access.results || bytes != result_bytes);
  };
  if (clashes(batch.indices, index_bytes) || clashes(access.values, value_bytes)) {
    return absl::InvalidArgumentError("the results overlap the indices or the values in part");
  }
  if (array.InOwnBlock(access.results, result_bytes) ||
      (access.kind != Access::Kind::kGet && (array.InOwnBlock(batch.indices, index_bytes) ||
                                             array.InOwnBlock(access.values, value_bytes)))) {
    return absl::InvalidArgumentError(
        "a list lies in the array, and would change while it is read: pass a copy");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckBatch(const ArrayCore& array, const Batch& batch, bool trust_indices) {
  GARRAY_RETURN_IF_ERROR(array.CheckOpen());
  GARRAY_RETURN_IF_ERROR(batch.mistake);
  const Access::Kind kind = batch.access.kind;
  const auto mismatch = [&](int64_t count, const char* what) {
    return absl::InvalidArgumentError(
        absl::StrCat("there are ", batch.size, " indices but ", count, what));
  };
  if (kind != Access::Kind::kGet && !batch.one_value && batch.value_count != batch.size) {
    return mismatch(batch.value_count, " values");
  }
  if ((kind == Access::Kind::kGet || kind == Access::Kind::kGetAccumulate) &&
      batch.result_count != batch.size) {
    return mismatch(batch.result_count, " results");
  }
  GARRAY_RETURN_IF_ERROR(CheckOp(array.type(), batch.access.op));
  GARRAY_RETURN_IF_ERROR(CheckOverlaps(array, batch));
  return trust_indices ? absl::OkStatus() : array.layout().CheckIndices(batch.indices, batch.size);
}

absl::Status RunBatch(const ArrayCore& array, const Batch& batch, Caller caller) {
  const Window& window = array.window();
  absl::Status status = window.Check(batch.access);
  status.Update(CheckBatch(array, batch));
  if (!status.ok()) return array.Refuse(status);
  const auto perform = [&] {
    if (!window.one_node()) {
      status = RunOverNetwork(array, batch);
    } else if (batch.access.atomic()) {
      status = CatchOutOfMemory([&] { RunUnderLocks(array, batch); });
    } else {
      CopyOnNode(array, batch, 0, batch.size, [](int64_t /*position*/) {});
    }
    window.Flush({});
  };
  if (const Monitor* monitor = array.monitor(); monitor != nullptr && batch.size > 0) {
    CountBatch(array, batch);
    if (!window.one_node()) monitor->watch().CountRoundTrip();
    const auto runs = [&](Monitor::Visit visit) {
      ForEachLocation(array.layout(), batch, 0, batch.size,
                      [&](int64_t /*position*/, Location at) { visit(at.rank, at.offset, 1); });
    };
    monitor->Observe(Use::Of(batch.access), batch.access.results != nullptr, caller, runs, perform);
  } else {
    perform();
  }
  return status.ok() ? status : array.Refuse(status);
}

void CountBatch(const ArrayCore& array, const Batch& batch) {
  if (!array.team().options().stats) return;
  absl::flat_hash_map<int, int64_t> counts;
  ForEachLocation(array.layout(), batch, 0, batch.size,
                  [&](int64_t /*position*/, Location at) { ++counts[at.rank]; });
  for (const auto& [owner, count] : counts) array.Count(owner, count, count);
}

void FindElements(const ArrayCore& array, const Batch& batch, int64_t first,
                  std::span<std::byte*> elements) {
  const Window& window = array.window();
  const int64_t size = window.type().size;
  if (window.flat_size() > 0) {
    std::byte* const flat = window.flat();
    const int64_t* indices = batch.indices + first;
    for (std::byte*& element : elements) element = flat + (*indices++ * size);
    return;
  }
  ForEachLocation(
      array.layout(), batch, first, std::ssize(elements), [&](int64_t position, Location location) {
        std::byte* block = window.Direct(location.rank);
        elements[position - first] = block == nullptr ? nullptr : block + (location.offset * size);
      });
}

void CopyOnNode(const ArrayCore& array, const Batch& batch, int64_t first, int64_t count,
                absl::FunctionRef<void(int64_t position)> off_node) {
  constexpr int64_t kGroup = 512;
  constexpr int64_t kAhead = 32;
  std::array<std::byte*, kGroup + kAhead> elements = {};
  auto* const results = static_cast<std::byte*>(batch.access.results);
  WithSize(array.type().size, [&](auto size) {
    if (results != nullptr && array.window().flat_size() > 0) {
      return ForEachPrefetched(
          count,
          [size, flat = array.window().flat(), indices = batch.indices + first](int64_t i) {
            return flat + (indices[i] * size);
          },
          [size, out = results + (first * size)](int64_t i, const std::byte* element) {
            std::memcpy(out + (i * size), element, size);
          });
    }
    for (const int64_t end = first + count; first < end; first += kGroup) {
      const int64_t group = std::min(kGroup, end - first);
      FindElements(array, batch, first,
                   std::span(elements).first(std::min(kGroup + kAhead, end - first)));
      for (int64_t i = 0; i < group; ++i) {
        __builtin_prefetch(elements[i + kAhead]);
        if (elements[i] == nullptr) {
          off_node(first + i);
        } else if (results != nullptr) {
          std::memcpy(results + ((first + i) * size), elements[i], size);
        } else {
          std::memcpy(elements[i], batch.value(first + i), size);
        }
      }
    }
  });
}

}  // namespace garray::internal

#include "garray/array/internal/batch.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "garray/array/internal/array_core.h"
#include "garray/array/internal/batch_atomic.h"
#include "garray/array/internal/batch_network.h"
#include "garray/array/internal/batch_served.h"
#include "garray/array/internal/list_requests.h"
#include "garray/base/internal/caller.h"
#include "garray/base/internal/catch.h"
#include "garray/base/internal/memory.h"
#include "garray/base/status_macros.h"
#include "garray/check/internal/monitor.h"
#include "garray/check/internal/use.h"
#include "garray/check/internal/watch.h"
#include "garray/layout/internal/layout.h"
#include "garray/layout/internal/patch.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/window.h"

namespace garray::internal {
namespace {

// Only if exactly the same list, element for element, may results replace what they come from.
absl::Status CheckOverlaps(const ArrayCore& array, const Batch& batch) {
  const Access& access = batch.access;
  const int64_t index_bytes =
      batch.indices == nullptr ? 0 : batch.size * (batch.of_rows ? 1 : array.layout().dims()) * 8;
  const int64_t value_bytes = batch.value_count * batch.value_bytes;
  const int64_t result_bytes = batch.result_count * array.type().size;
  const auto clashes = [&](const void* list, int64_t bytes) {
    return Overlap(list, bytes, access.results, result_bytes) &&
           (list != access.results || bytes != result_bytes || batch.of_rows);
  };
  if (clashes(batch.indices, index_bytes) || clashes(access.values, value_bytes)) {
    return absl::InvalidArgumentError(
        batch.of_rows ? "the results overlap the list of rows"
                      : "the results overlap the indices or the values in part");
  }
  if (array.InOwnBlock(access.results, result_bytes) ||
      (access.kind != Access::Kind::kGet && (array.InOwnBlock(batch.indices, index_bytes) ||
                                             array.InOwnBlock(access.values, value_bytes)))) {
    return absl::InvalidArgumentError(
        "a list lies in the array, and would change while it is read: pass a copy");
  }
  return absl::OkStatus();
}

absl::Status CheckRows(const ArrayCore& array, const Batch& batch) {
  const Layout& layout = array.layout();
  const bool fetches = batch.access.kind == Access::Kind::kGet;
  const int64_t count = fetches ? batch.result_count : batch.value_count;
  __int128_t row = 1;
  for (const int64_t extent : layout.shape().subspan(1)) {
    row = std::min<__int128_t>(row * extent, std::numeric_limits<int64_t>::max());
  }
  if (row * batch.size != count) {
    return absl::InvalidArgumentError(absl::StrCat("there are ", batch.size, " rows of ",
                                                   static_cast<int64_t>(row), " elements but ",
                                                   count, fetches ? " results" : " values"));
  }
  GARRAY_RETURN_IF_ERROR(CheckOp(array.type(), batch.access.op));
  GARRAY_RETURN_IF_ERROR(CheckOverlaps(array, batch));
  for (int64_t i = 0; i < batch.size; ++i) {
    if (batch.indices[i] >= 0 && batch.indices[i] < layout.shape()[0]) continue;
    return absl::OutOfRangeError(absl::StrCat("at position ", i, ", row ", batch.indices[i],
                                              " is outside shape ", FormatIndex(layout.shape())));
  }
  return absl::OkStatus();
}

// For items that are long enough to be transfers of their own. Those that write keep their order.
void RunItemByItem(const ArrayCore& array, const Batch& batch, std::vector<int>& targets) {
  Window& window = array.window();
  const int64_t bytes = batch.run() * array.type().size;
  std::vector<std::byte> value;  // A copy, since its result may replace it.
  ForEachLocation(array.layout(), batch, 0, batch.size, [&](int64_t position, Location at) {
    Access access = batch.access.Skipping(position * batch.pitch(bytes));
    if (access.values != nullptr) access.values = batch.value(position);
    if (access.kind == Access::Kind::kGetAccumulate) {
      value.assign(batch.value(position), batch.value(position) + bytes);
      access.values = value.data();
    }
    window.Start(access, Patch::Run(at.rank, at.offset, batch.run()), batch.request);
    if (!window.NeedsNetwork(access, at.rank)) return;
    access.values != nullptr ? window.Flush({&at.rank, 1}) : targets.push_back(at.rank);
  });
}

// Adds the ranks that are left to flush to `targets`.
absl::Status RunItems(const ArrayCore& array, const Batch& batch, std::vector<int>& targets) {
  constexpr int64_t kLongItemBytes = 16 << 10;
  const Window& window = array.window();
  const int64_t bytes = batch.run() * array.type().size;
  if (window.one_node() && !batch.access.atomic()) {
    CopyOnNode(array, batch, 0, batch.size, [](int64_t /*position*/) {});
    return absl::OkStatus();
  }
  if (window.served() != nullptr && FitsListRequest(window, bytes)) {
    return CatchOutOfMemory([&] { RunServed(array, batch, targets); });
  }
  if (window.served() != nullptr ||
      (batch.strip != nullptr && (window.one_node() || bytes > kLongItemBytes))) {
    return CatchOutOfMemory([&] { RunItemByItem(array, batch, targets); });
  }
  if (!window.one_node()) return RunOverNetwork(array, batch);
  return CatchOutOfMemory([&] { RunUnderLocks(array, batch); });
}

// Checked mode holds an async batch back as a transfer for each item. Not a put, whose items keep
// their order.
bool HoldBack(const ArrayCore& array, const Batch& batch, Caller caller) {
  constexpr int64_t kMostItems = 4096;
  if (batch.blocking || !array.team().options().check || batch.size > kMostItems ||
      batch.access.kind == Access::Kind::kPut) {
    return false;
  }
  ForEachStrip(array, batch, [&](const Batch& items) {
    const int64_t pitch = items.one_value ? 0 : items.pitch(array.type().size) / array.type().size;
    std::vector<Patch> patches;
    ForEachLocation(array.layout(), items, 0, items.size, [&](int64_t position, Location at) {
      patches.push_back(Patch::Run(at.rank, at.offset, items.run(), position * pitch));
    });
    array.monitor()->Run(items.access, patches,
                         {caller, /*blocking=*/false, batch.request,
                          /*copy_values=*/items.access.values != nullptr});
  });
  return true;
}

}  // namespace

void LocateStrips(const Layout& layout, const Strip& strip, const int64_t* rows,
                  std::span<Location> locations) {
  for (Location& location : locations) {
    const Axis::Place place = layout.axis(0).Locate(*rows++);
    location = {strip.rank + (place.part * strip.rank_step),
                strip.offset + (place.local * strip.offset_step)};
  }
}

void ForEachStrip(const ArrayCore& array, const Batch& batch,
                  absl::FunctionRef<void(const Batch&)> visit) {
  const Layout& layout = array.layout();
  if (!batch.of_rows || layout.dims() == 1) return visit(batch);
  if (layout.size() == 0) return;
  const Coords lo = {};
  Coords hi = {};
  Coords steps = {};
  std::ranges::copy(layout.shape(), hi.begin());
  hi[0] = 1;
  steps.fill(1);
  const BoxRef row = {layout.dims(), lo.data(), hi.data(), steps.data()};
  const int rank_step = layout.grid_ranks() / layout.axis(0).parts();
  const int64_t size = array.type().size;
  layout.Split(row, DenseStrides(row).data(), [&](const Patch& patch) {
    patch.ForEachRun([&](int64_t offset, int64_t in_buffer) {
      const Strip strip = {patch.rank % rank_step,        offset,      rank_step,
                           layout.Strides(patch.rank)[0], patch.run(), row.size() * size};
      Batch items = batch;
      items.access = batch.access.Skipping(in_buffer * size);
      items.value_bytes = patch.run() * size;
      items.strip = &strip;
      visit(items);
    });
  });
}

absl::Status CheckBatch(const ArrayCore& array, const Batch& batch, bool trust_indices) {
  GARRAY_RETURN_IF_ERROR(array.CheckOpen());
  GARRAY_RETURN_IF_ERROR(batch.mistake);
  if (batch.strip != nullptr) return absl::OkStatus();  // Its rows have been checked.
  if (batch.of_rows) return CheckRows(array, batch);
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

absl::Status RunUnwatched(const ArrayCore& array, const Batch& batch) {
  absl::Status status;
  std::vector<int> targets;
  ForEachStrip(array, batch, [&](const Batch& items) {
    if (status.ok()) status = RunItems(array, items, targets);
  });
  if (!status.ok()) array.window().FlushAll();
  if (!batch.blocking && array.window().served() != nullptr) targets.clear();
  std::ranges::sort(targets);
  targets.erase(std::ranges::unique(targets).begin(), targets.end());
  array.window().Flush(targets);
  return status;
}

absl::Status RunBatch(const ArrayCore& array, const Batch& batch, Caller caller) {
  const Window& window = array.window();
  absl::Status status = window.Check(batch.access);
  status.Update(CheckBatch(array, batch));
  if (!status.ok()) return array.Refuse(status);
  const Monitor* const monitor = array.monitor();
  if (monitor == nullptr || batch.size == 0) {
    status = RunUnwatched(array, batch);
  } else if (!HoldBack(array, batch, caller)) {
    CountBatch(array, batch);
    if (!window.one_node() && batch.blocking) monitor->watch().CountRoundTrip();
    const auto runs = [&](Monitor::Visit visit) {
      ForEachStrip(array, batch, [&](const Batch& items) {
        ForEachLocation(
            array.layout(), items, 0, items.size,
            [&](int64_t /*position*/, Location at) { visit(at.rank, at.offset, items.run()); });
      });
    };
    Batch watched = batch;
    watched.blocking |= array.team().options().check;
    monitor->Observe(Use::Of(batch.access), batch.access.results != nullptr, caller, runs,
                     [&] { status = RunUnwatched(array, watched); });
  }
  return status.ok() ? status : array.Refuse(status);
}

void CountBatch(const ArrayCore& array, const Batch& batch) {
  if (!array.team().options().stats) return;
  const auto count_items = [&](const Batch& items) {
    absl::flat_hash_map<int, int64_t> counts;
    ForEachLocation(array.layout(), items, 0, items.size,
                    [&](int64_t /*position*/, Location at) { ++counts[at.rank]; });
    for (const auto& [owner, count] : counts) array.Count(owner, count, count * items.run());
  };
  batch.strip != nullptr ? count_items(batch) : ForEachStrip(array, batch, count_items);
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
  constexpr int64_t kNear = 4;
  std::array<std::byte*, kGroup + kAhead> elements = {};
  auto* const results = static_cast<std::byte*>(batch.access.results);
  const int64_t bytes = batch.run() * array.type().size;
  const int64_t pitch = batch.pitch(bytes);
  WithSize(bytes, [&](auto size) {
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
        if (size > kCacheLine) PrefetchRest(elements[i + kNear], size);
        if (elements[i] == nullptr) {
          off_node(first + i);
        } else if (results != nullptr) {
          std::memcpy(results + ((first + i) * pitch), elements[i], size);
        } else {
          std::memcpy(elements[i], batch.value(first + i), size);
        }
      }
    }
  });
}

}  // namespace garray::internal

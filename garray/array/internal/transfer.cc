#include "garray/array/internal/transfer.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "garray/array/internal/array_core.h"
#include "garray/base/element_type.h"
#include "garray/base/internal/memory.h"
#include "garray/check/internal/monitor.h"
#include "garray/layout/box.h"
#include "garray/layout/internal/layout.h"
#include "garray/layout/internal/patch.h"
#include "garray/rma/internal/access.h"
#include "garray/rma/internal/direct.h"

namespace garray::internal {
namespace {

void SplitMonitored(const ArrayCore& array, const Transfer& transfer, const int64_t* strides) {
  absl::InlinedVector<Patch, 2> patches;
  array.layout().Split(transfer.box, strides,
                       [&](const Patch& patch) { patches.push_back(patch); });
  array.monitor()->Run(transfer.access, patches,
                       {transfer.caller, transfer.blocking, transfer.request});
}

// For a box that does not wrap.
void Split(const ArrayCore& array, const Transfer& transfer, const int64_t* strides) {
  if (array.monitor()) [[unlikely]]
    return SplitMonitored(array, transfer, strides);
  const Access& access = transfer.access;
  // Off-node work starts first, and travels while the copies within the node are made.
  absl::InlinedVector<int, 8> targets;
  bool any_direct = array.window().one_node();
  if (!any_direct) {
    array.layout().Split(transfer.box, strides, [&](const Patch& patch) {
      if (array.window().NeedsNetwork(access, patch.rank)) {
        array.window().Start(access, patch, transfer.request);
        targets.push_back(patch.rank);
      } else {
        any_direct = true;
      }
    });
  }
  if (any_direct) {
    array.layout().Split(transfer.box, strides, [&](const Patch& patch) {
      if (!array.window().NeedsNetwork(access, patch.rank)) array.window().Start(access, patch);
    });
  }
  if (!transfer.blocking) return;
  if (targets.size() > 1) {
    std::ranges::sort(targets);
    targets.erase(std::ranges::unique(targets).begin(), targets.end());
  }
  array.window().Flush(targets);
}

// Cuts the box where it wraps, and moves each part to or from its place in the buffer.
void SplitWrapping(const ArrayCore& array, const Transfer& transfer, const int64_t* strides) {
  const BoxRef& box = transfer.box;
  Coords position = {};
  Coords lo = {};
  Coords hi = {};
  Coords count = {};
  do {
    int64_t skip = 0;
    for (int d = 0; d < box.dims; ++d) {
      const int64_t extent = array.layout().shape()[d];
      lo[d] = Wrap(box.lo[d] + (position[d] * box.step[d]), extent);
      count[d] = std::min(box.extent(d) - position[d], CountSteps(lo[d], extent, box.step[d]));
      hi[d] = lo[d] + ((count[d] - 1) * box.step[d]) + 1;
      skip += position[d] * strides[d] * array.type().size;
    }
    Split(array,
          {.access = transfer.access.Skipping(skip),
           .box = {box.dims, lo.data(), hi.data(), box.step},
           .blocking = array.monitor() != nullptr,  // Which would hold it back otherwise.
           .caller = transfer.caller},
          strides);
  } while (Advance(box.dims, position,
                   [&](int d) { return (position[d] += count[d]) < box.extent(d); }));
  array.window().FlushAll();
}

// Whether a buffer is part of this rank's block near elements of the box, or of the other buffer.
bool BufferOverlapsBox(const ArrayCore& array, const Transfer& transfer, const int64_t* strides) {
  const int64_t size = array.type().size;
  const int64_t bytes = Reach(transfer.box, strides) * size;
  const auto touches = [&](const void* memory, int64_t memory_bytes) {
    const auto overlaps = [&](const void* buffer) {
      return buffer != nullptr && Overlap(buffer, bytes, memory, memory_bytes);
    };
    return overlaps(transfer.access.values) || overlaps(transfer.access.results);
  };
  const Access& access = transfer.access;
  if (access.values != nullptr && access.results != nullptr &&
      Overlap(access.values, bytes, access.results, bytes)) {
    return true;
  }
  const std::byte* block = array.window().Direct(array.team().rank());
  if (!array.InOwnBlock(access.values, bytes) && !array.InOwnBlock(access.results, bytes))
    return false;
  if (transfer.wraps) return true;
  bool overlaps = false;
  array.layout().Split(transfer.box, strides, [&](const Patch& patch) {
    overlaps |= patch.rank == array.team().rank() &&
                touches(block + (patch.offset * size), (patch.end() - patch.offset) * size);
  });
  return overlaps;
}

// Reads all values before it writes any element, and writes the results last.
void RunThroughCopy(const ArrayCore& array, const Transfer& transfer, const int64_t* strides) {
  const ElementType type = array.type();
  const Access& access = transfer.access;
  const Coords dense = DenseStrides(transfer.box);
  Patch whole(array.team().rank(), 0);
  for (int d = transfer.box.dims - 1; d >= 0; --d) {
    whole.Nest({transfer.box.extent(d), dense[d], strides[d]});
  }
  std::vector<std::byte> values(access.values != nullptr ? whole.size() * type.size : 0);
  std::vector<std::byte> results(access.results != nullptr ? whole.size() * type.size : 0);
  Transfer copy = {.access = access,
                   .box = transfer.box,
                   .buffer_strides = dense.data(),
                   .wraps = transfer.wraps,
                   .caller = transfer.caller};
  if (access.values != nullptr) {
    CopyDirect({.kind = Access::Kind::kPut, .values = access.values}, type, whole, values.data());
    copy.access.values = values.data();
  }
  if (access.results != nullptr) copy.access.results = results.data();
  RunUnchecked(array, copy);
  if (access.results != nullptr) {
    CopyDirect({.kind = Access::Kind::kGet, .results = access.results}, type, whole,
               results.data());
  }
}

}  // namespace

void RunUnchecked(const ArrayCore& array, const Transfer& transfer) {
  (transfer.wraps ? SplitWrapping : Split)(array, transfer, transfer.buffer_strides);
}

absl::Status RunTransfer(const ArrayCore& array, const Transfer& transfer) {
  if (const absl::Status status = CheckTransfer(array, transfer); !status.ok()) {
    return array.Refuse(status);
  }
  if (transfer.box.size() == 0) return absl::OkStatus();
  const Coords dense = DenseStrides(transfer.box);
  const int64_t* strides = transfer.buffer_strides ? transfer.buffer_strides : dense.data();
  if (BufferOverlapsBox(array, transfer, strides)) [[unlikely]] {
    RunThroughCopy(array, transfer, strides);
  } else {
    (transfer.wraps ? SplitWrapping : Split)(array, transfer, strides);
  }
  return absl::OkStatus();
}

absl::Status RunFetchOp(const ArrayCore& array, const BoxRef& box, const Access& access,
                        int64_t value_count, int64_t result_count, Caller caller) {
  // A transfer has one size to check, so it is given one that is wrong, if either is.
  const int64_t size = value_count == box.size() ? result_count : value_count;
  return RunTransfer(array, {.access = access, .box = box, .buffer_size = size, .caller = caller});
}

}  // namespace garray::internal

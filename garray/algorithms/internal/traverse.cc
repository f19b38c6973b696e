#include "garray/algorithms/internal/traverse.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/algorithms/internal/operand.h"
#include "garray/array/internal/array_core.h"
#include "garray/array/internal/transfer.h"
#include "garray/base/internal/catch.h"
#include "garray/base/internal/memory.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/layout/internal/axis.h"
#include "garray/layout/internal/layout.h"
#include "garray/layout/internal/patch.h"
#include "garray/rma/internal/access.h"
#include "garray/team/internal/collective.h"

namespace garray::internal {
namespace {

constexpr Coords kOnes = {1, 1, 1, 1, 1, 1, 1};

// Positions of an operand that form a stepped box, and lie at even strides in this rank's block.
struct Region {
  Coords local;  // The index of the first in the block.
  Coords local_stride;
  Coords first;  // Its position.
  Coords count;
  Coords position_stride;
};

// Where a region's elements are in memory.
struct Place {
  std::byte* data = nullptr;
  Coords stride = {};
};

// `operand` is aligned with the one whose region it is, but may have other ghost cells.
Place InOwnBlock(const Operand& operand, const Region& region) {
  const Layout& layout = operand.core->layout();
  Place place = {operand.core->OwnBlock(), operand.core->own_strides()};
  for (int d = 0; d < operand.dims; ++d) {
    place.data +=
        (region.local[d] + layout.ghosts()[d]) * place.stride[d] * operand.element_bytes();
    place.stride[d] *= region.local_stride[d];
  }
  return place;
}

Coords Permute(const Coords& coords, const Axes& axes, int dims) {
  Coords permuted = {};
  for (int d = 0; d < dims; ++d) permuted[axes[d]] = coords[d];
  return permuted;
}

Operand PartnerOf(const Region& region, const Operand& other, const Axes& axes) {
  return other.Part(Permute(region.first, axes, other.dims),
                    Permute(region.count, axes, other.dims),
                    Permute(region.position_stride, axes, other.dims));
}

void StartTransfer(const Operand& part, void* buffer, const Coords& strides, Access::Kind kind) {
  RunUnchecked(*part.core, {.access = Access::Copy(kind, buffer),
                            .box = part.box(),
                            .buffer_strides = strides.data(),
                            .blocking = false});
}

bool ReachesOtherNodes(const Operand& part) {
  bool reaches = false;
  if (part.core->window().one_node()) return false;
  part.core->layout().Split(part.box(), kOnes.data(), [&](const Patch& patch) {
    reaches |= part.core->window().Direct(patch.rank) == nullptr;
  });
  return reaches;
}

// Halves `region` until no part has more than `most` elements: along its longest dimension if it is
// to be transposed, and else along the first, which keeps rows long.
void Chop(const Region& region, int dims, int64_t most, bool square,
          absl::FunctionRef<void(const Region&)> visit) {
  const auto counts = std::span(region.count).first(dims);
  int64_t size = 1;
  for (const int64_t count : counts) size *= count;
  if (size <= most) return visit(region);
  const auto d = (square ? std::ranges::max_element(counts)
                         : std::ranges::find_if(counts, [](int64_t count) { return count > 1; })) -
                 counts.begin();
  Region half = region;
  half.count[d] /= 2;
  Chop(half, dims, most, square, visit);
  half.local[d] += half.count[d] * region.local_stride[d];
  half.first[d] += half.count[d] * region.position_stride[d];
  half.count[d] = region.count[d] - half.count[d];
  Chop(half, dims, most, square, visit);
}

// Where an operand's elements for a region are.
struct Source : Place {
  const Operand* operand = nullptr;
  bool fetched = false;
  std::vector<std::byte> buffer = {};

  void Locate(const Region& region, const Axes& axes) {
    const int64_t bytes = operand->element_bytes();
    if (!fetched) {
      static_cast<Place&>(*this) = InOwnBlock(*operand, region);
      return;
    }
    // Odd numbers of cache lines between rows, so that a column does not fall in one cache set.
    const Operand part = PartnerOf(region, *operand, axes);
    Coords strides = {};
    int64_t size = 1;
    for (int d = part.dims - 1; d >= 0; --d) {
      strides[d] = size;
      size *= part.box().extent(d);
      if (axes != kSameAxes && size * bytes % (4 * kCacheLine) == 0)
        size += DivideUp(kCacheLine, bytes);
    }
    if (std::ssize(buffer) < (size * bytes) + kCacheLine)
      buffer.resize((size * bytes) + kCacheLine);
    data = buffer.data() + (-reinterpret_cast<uintptr_t>(buffer.data()) % kCacheLine);
    for (int d = 0; d < part.dims; ++d) stride[d] = strides[axes[d]];
    StartTransfer(part, data, strides, Access::Kind::kGet);
    operand->core->window().FlushAll();
  }
};

void VisitSheets(const Region& region, std::span<const Source> sources, SheetVisitor visit) {
  const Operand own = sources[0].operand->Part(region.first, region.count, region.position_stride);
  const int last = own.dims - 1;
  const int outer = std::max(last - 1, 0);  // How many dimensions lie outside a sheet.
  Sheet sheet = {{.count = region.count[last], .index = own.lo, .index_step = own.step[last]}};
  if (last > 0) {
    sheet.rows = region.count[outer];
    sheet.dimension = outer;
    sheet.index_step = own.step[outer];
  }
  Coords at = {};
  do {
    for (int d = 0; d < outer; ++d) sheet.first.index[d] = own.lo[d] + (at[d] * own.step[d]);
    for (size_t k = 0; k < sources.size(); ++k) {
      const int64_t bytes = sources[k].operand->element_bytes();
      int64_t offset = 0;
      for (int d = 0; d < outer; ++d) offset += at[d] * sources[k].stride[d];
      sheet.first.data[k] = sources[k].data + (offset * bytes);
      sheet.first.stride[k] = sources[k].stride[last];
      sheet.row_bytes[k] = sources[k].stride[outer] * bytes;
    }
    visit(sheet);
  } while (Advance(outer, at, [&](int d) { return ++at[d] < region.count[d]; }));
}

void ForEachOwnRegion(const Operand& operand, absl::FunctionRef<void(const Region&)> visit,
                      Positions positions = Positions::kNeeded) {
  if (operand.box().size() == 0) return;
  const Layout& layout = operand.core->layout();
  const int rank = operand.team().rank();
  if (rank >= layout.grid_ranks()) return;
  const auto& parts = operand.core->own_parts();
  const auto steps = std::span(operand.step).first(operand.dims);
  if (positions == Positions::kUnused && std::ranges::count(steps, 1) == operand.dims) {
    Region region = {.local_stride = kOnes, .position_stride = kOnes};
    for (int d = 0; d < operand.dims; ++d) {
      region.local[d] = layout.axis(d).CountBelow(parts[d], operand.lo[d]);
      region.count[d] = layout.axis(d).CountBelow(parts[d], operand.hi[d]) - region.local[d];
      if (region.count[d] == 0) return;
    }
    return visit(region);
  }
  std::array<std::vector<Side>, kMaxDimensions> sides;
  for (int d = 0; d < operand.dims; ++d) {
    sides[d] = SidesOf(operand, d, parts[d], positions);
    if (sides[d].empty()) return;
  }
  Coords chosen = {};
  do {
    Region region = {};
    for (int d = 0; d < operand.dims; ++d) {
      const Side& side = sides[d][chosen[d]];
      region.local[d] = side.local;
      region.local_stride[d] = side.local_stride;
      region.first[d] = side.position;
      region.count[d] = side.count;
      region.position_stride[d] = side.position_stride;
    }
    visit(region);
  } while (
      Advance(operand.dims, chosen, [&](int d) { return ++chosen[d] < std::ssize(sides[d]); }));
}

// `fetched_bytes` is the size of the elements that are fetched for one position.
void Walk(std::span<Source> sources, int64_t fetched_bytes, SheetVisitor visit, Positions positions,
          const Axes& axes) {
  const Operand& own = *sources[0].operand;
  const auto run = [&](const Region& region) {
    for (Source& source : sources) source.Locate(region, axes);
    VisitSheets(region, sources, visit);
  };
  if (fetched_bytes == 0) return ForEachOwnRegion(own, run, positions);

  // Parts from other nodes are large, to hide latency, and come first, while their owners are in
  // MPI for the same reason. Those from this node fit the cache.
  const auto most = [&](int64_t bytes) {
    return std::max<int64_t>(std::min(bytes, own.team().options().buffer_bytes / 4) / fetched_bytes,
                             1);
  };
  const bool square = axes[own.dims - 1] != own.dims - 1;
  for (const bool remote : {true, false}) {
    if (remote && own.core->window().one_node()) continue;
    ForEachOwnRegion(own, [&](const Region& region) {
      Chop(region, own.dims, most(2 << 20), square, [&](const Region& part) {
        const bool is_remote = std::ranges::any_of(sources, [&](const Source& source) {
          return source.fetched && ReachesOtherNodes(PartnerOf(part, *source.operand, axes));
        });
        if (is_remote != remote) return;
        remote ? run(part) : Chop(part, own.dims, most(128 << 10), square, run);
        own.team().Progress();
      });
    });
  }
}

// Calls `start`, and completes the transfers that it has begun on `operand`, even if it fails.
absl::Status Complete(const Operand& operand, absl::FunctionRef<void()> start) {
  absl::Status status = CatchOutOfMemory(start);
  operand.core->window().FlushAll();
  return status;
}

}  // namespace

std::vector<Side> SidesOf(const Operand& operand, int d, int part, Positions positions) {
  const Axis& axis = operand.core->layout().axis(d);
  const int64_t step = operand.step[d];
  if (positions == Positions::kUnused && step == 1) {
    const int64_t first = axis.CountBelow(part, operand.lo[d]);
    const int64_t count = axis.CountBelow(part, operand.hi[d]) - first;
    return std::vector<Side>(count > 0 ? 1 : 0, {first, 1, 0, 1, count});
  }
  Axis::Runs runs;
  axis.Split(operand.lo[d], operand.box().extent(d), step, runs);
  std::vector<Side> sides;
  for (const Axis::Run& run : runs) {
    if (run.place.part != part) continue;
    // A repeated run is a side for each repeat. If those are short, it is one across the repeats
    // for each of its indices, at the price of as many passes over the memory.
    const bool by_repeat =
        run.repeats <= run.count || run.count * operand.element_bytes() >= 2 * kCacheLine;
    for (int64_t i = 0; i < (by_repeat ? run.repeats : run.count); ++i) {
      sides.push_back(by_repeat
                          ? Side{run.place.local + (i * run.local_period), run.count > 1 ? step : 1,
                                 run.position + (i * run.position_period), 1, run.count}
                          : Side{run.place.local + (i * step), run.local_period, run.position + i,
                                 run.position_period, run.repeats});
    }
  }
  return sides;
}

absl::Status ForEachSheet(Operands operands, SheetVisitor visit, Positions positions,
                          const Axes& axes) {
  std::array<Source, Row::kMostOperands> sources;
  int64_t fetched_bytes = 0;
  for (size_t k = 0; k < operands.size(); ++k) {
    sources[k].operand = &operands[k];
    sources[k].fetched = k > 0 && (axes != kSameAxes || !operands[k].AlignedWith(operands[0]));
    if (sources[k].fetched) fetched_bytes += operands[k].element_bytes();
  }
  absl::Status status = CatchOutOfMemory([&] {
    Walk(std::span(sources).first(operands.size()), fetched_bytes, visit, positions, axes);
  });
  if (!status.ok()) FlushProcess();  // Transfers may still borrow the sources' buffers.
  return status;
}

absl::Status RunPass(const Call& call, std::initializer_list<Operand> operands, SheetVisitor visit,
                     Positions positions) {
  GARRAY_ASSIGN_OR_RETURN(const bool synced, BeginPass(call, operands));
  const absl::Status own = ForEachSheet(operands, visit, positions, call.axes);
  return synced ? End(*operands.begin(), own) : EndUnsynced(*operands.begin(), own);
}

absl::Status MoveOwn(const Operand& own, const Operand& other, Access::Kind kind,
                     std::byte* buffer) {
  return Complete(other, [&] {
    ForEachOwnRegion(own, [&](const Region& region) {
      const Operand partner = PartnerOf(region, other, kSameAxes);
      const Place place =
          buffer != nullptr ? Place{buffer, DenseStrides(partner.box())} : InOwnBlock(own, region);
      StartTransfer(partner, place.data, place.stride, kind);
      if (buffer != nullptr) buffer += partner.box().size() * own.element_bytes();
    });
  });
}

absl::Status MoveStretch(const Operand& operand, int64_t first, int64_t count, void* buffer,
                         Access::Kind kind) {
  const auto start = [&](const BoxRef& part, int64_t before) {
    StartTransfer({*operand.core, part},
                  static_cast<std::byte*>(buffer) + (before * operand.element_bytes()),
                  DenseStrides(part), kind);
  };
  return Complete(operand, [&] { ForEachBoxOfStretch(operand.box(), first, count, start); });
}

absl::StatusOr<Stretch> OwnStretch(const Operand& operand) {
  Stretch stretch = {};
  const auto add = [&](const Region& region) {
    stretch.count += operand.Part(region.first, region.count, region.position_stride).box().size();
    if (operand.dims == 1 && operand.core->layout().contiguous() && region.local_stride[0] == 1) {
      stretch.in_place = InOwnBlock(operand, region).data;
    }
  };
  GARRAY_RETURN_IF_ERROR(
      Confirm(operand, CatchOutOfMemory([&] { ForEachOwnRegion(operand, add); })));
  GARRAY_ASSIGN_OR_RETURN(stretch.first, operand.team().ExclusiveScan(stretch.count, Op::kSum));
  return stretch;
}

}  // namespace garray::internal

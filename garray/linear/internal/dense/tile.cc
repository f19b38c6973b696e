#include "garray/linear/internal/dense/tile.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "garray/algorithms/internal/operand.h"
#include "garray/algorithms/internal/traverse.h"
#include "garray/array/internal/transfer.h"
#include "garray/base/internal/memory.h"
#include "garray/base/op.h"
#include "garray/layout/internal/axis.h"
#include "garray/layout/internal/layout.h"
#include "garray/linear/internal/dense/blas.h"
#include "garray/rma/internal/access.h"

namespace garray::internal {
namespace {

// The place of the first of `lines`, if all lie in its part, in order, and a step of the slice
// apart.
std::optional<Axis::Place> FindLines(const Operand& matrix, int d, const Lines& lines) {
  const Axis& axis = matrix.core->layout().axis(d);
  std::optional<Axis::Place> first;
  for (const Lines::Run& run : lines.runs) {
    // In one range of indices, those between the ends need no look.
    const int64_t skip = axis.contiguous() ? std::max<int64_t>(run.count - 1, 1) : 1;
    for (int64_t i = 0; i < run.count; i += skip) {
      const int64_t position = run.position + (i * run.position_stride);
      Axis::Place place = axis.Locate(matrix.lo[d] + (position * matrix.step[d]));
      place.local -= (run.index + (i * run.index_stride)) * matrix.step[d];
      if (!first) first = place;
      if (place.part != first->part || place.local != first->local) return std::nullopt;
    }
  }
  return first;
}

}  // namespace

std::vector<Lines> OwnLines(const Operand& matrix, int d, int64_t most) {
  const Layout& layout = matrix.core->layout();
  const int rank = matrix.team().rank();
  if (rank >= layout.grid_ranks()) return {};
  const Axis& axis = layout.axis(d);
  const int part = layout.Parts(rank)[d];
  const int64_t step = matrix.step[d];
  const int64_t begin = axis.CountBelow(part, matrix.lo[d]);
  const int64_t end = axis.CountBelow(part, matrix.hi[d]);
  std::vector<Lines> all;
  if (begin == end) return all;
  const int64_t length = DivideUp(end - begin, DivideUp(end - begin, most));
  for (int64_t local = begin; local < end; local += length) {
    const int64_t skipped = DivideUp(axis.Global(part, local) - matrix.lo[d], step);
    Operand range = matrix;
    range.lo[d] += skipped * step;
    range.hi[d] = axis.Global(part, std::min(local + length, end) - 1) + 1;
    if (range.lo[d] >= range.hi[d]) continue;
    Lines lines;
    for (const Side& side : SidesOf(range, d, part, Positions::kNeeded)) {
      lines.runs.push_back({skipped + side.position, side.position_stride,
                            step == 1 ? side.local - local : lines.count,
                            step == 1 ? side.local_stride : 1, side.count});
      lines.count += side.count;
    }
    if (lines.count > 0) all.push_back(std::move(lines));
  }
  return all;
}

std::optional<LocalMatrix> FindTile(const Operand& matrix, const Lines& rows,
                                    const Lines& columns) {
  const Layout& layout = matrix.core->layout();
  if (matrix.dims == 2 && columns.count > 1 && matrix.step[1] > 1) return std::nullopt;
  int owner = 0;
  Coords local = {};
  for (int d = 0; d < matrix.dims; ++d) {
    const std::optional<Axis::Place> first = FindLines(matrix, d, d == 0 ? rows : columns);
    if (!first) return std::nullopt;
    owner = (owner * layout.axis(d).parts()) + first->part;
    local[d] = first->local + layout.ghosts()[d];
  }
  std::byte* const block = matrix.core->window().Direct(owner);
  const int64_t stride = layout.Strides(owner)[0];
  const int64_t step = rows.count > 1 ? matrix.step[0] : 1;
  if (block == nullptr || stride * step > std::numeric_limits<int>::max()) return std::nullopt;
  matrix.core->Count(owner, 1, rows.count * columns.count);
  return LocalMatrix{block + (((local[0] * stride) + local[1]) * matrix.element_bytes()),
                     stride * step};
}

void MoveTile(const Operand& matrix, const Lines& rows, const Lines& columns, Access::Kind kind,
              std::byte* buffer) {
  for (const Lines::Run& row : rows.runs) {
    for (const Lines::Run& column : columns.runs) {
      const Operand part = matrix.Part({row.position, column.position}, {row.count, column.count},
                                       {row.position_stride, column.position_stride});
      const Coords strides = {row.index_stride * columns.count, column.index_stride};
      Access access = Access::Copy(
          kind, buffer + (((row.index * columns.count) + column.index) * matrix.element_bytes()));
      if (access.atomic()) access.op = Op::kSum;
      RunUnchecked(*matrix.core, {.access = access,
                                  .box = part.box(),
                                  .buffer_strides = strides.data(),
                                  .blocking = false});
    }
  }
}

}  // namespace garray::internal

#ifndef GARRAY_LAYOUT_INTERNAL_PATCH_H_
#define GARRAY_LAYOUT_INTERNAL_PATCH_H_

#include <array>
#include <cstdint>

#include "garray/layout/box.h"

namespace garray::internal {

// Elements of one rank's block paired with elements of a buffer, as nested loops. Offsets and
// strides count elements.
struct Patch {
  struct Loop {
    int64_t count;
    int64_t stride;
    int64_t buffer_stride;
  };

  // One element, to which Nest adds loops.
  Patch(int owner, int64_t first, int64_t first_in_buffer = 0)
      : rank(owner), offset(first), buffer_offset(first_in_buffer) {
    loops[0] = {1, 1, 1};
  }

  // `count` elements side by side.
  static Patch Run(int owner, int64_t first, int64_t count, int64_t first_in_buffer = 0) {
    Patch run(owner, first, first_in_buffer);
    run.loops[0].count = count;
    return run;
  }

  // Repeats the patch in a new outermost loop, or lengthens the outermost one if that is the same.
  void Nest(const Loop& loop) {
    if (loop.count == 1) return;
    Loop& outer = loops[depth - 1];
    if (loop.stride == outer.count * outer.stride &&
        loop.buffer_stride == outer.count * outer.buffer_stride) {
      outer.count *= loop.count;
    } else {
      loops[depth++] = loop;
    }
  }

  int64_t size() const {
    int64_t size = 1;
    for (int d = 0; d < depth; ++d) size *= loops[d].count;
    return size;
  }

  // One past the last offset in the block.
  int64_t end() const {
    int64_t end = offset + 1;
    for (int d = 0; d < depth; ++d) end += (loops[d].count - 1) * loops[d].stride;
    return end;
  }

  // The length of a contiguous run, and the loop over such runs.
  int64_t run() const { return loops[0].count; }
  Loop rows() const { return depth > 1 ? loops[1] : Loop{1, run(), run()}; }

  // Calls `visit(offset, buffer_offset)` at the start of each set of rows().
  template <class Visit>
  void ForEachPlane(Visit visit) const {
    std::array<int64_t, kMaxDepth> done;
    for (int d = 2; d < depth; ++d) done[d] = 0;
    int64_t at = offset;
    int64_t buffer_at = buffer_offset;
    while (true) {
      visit(at, buffer_at);
      int d = 2;
      for (; d < depth && ++done[d] == loops[d].count; ++d) {
        done[d] = 0;
        at -= (loops[d].count - 1) * loops[d].stride;
        buffer_at -= (loops[d].count - 1) * loops[d].buffer_stride;
      }
      if (d >= depth) return;
      at += loops[d].stride;
      buffer_at += loops[d].buffer_stride;
    }
  }

  // Calls `visit(offset, buffer_offset)` at the start of each run.
  template <class Visit>
  void ForEachRun(Visit visit) const {
    const Loop row = rows();
    ForEachPlane([&](int64_t at, int64_t buffer_at) {
      for (int64_t i = 0; i < row.count; ++i) {
        visit(at + (i * row.stride), buffer_at + (i * row.buffer_stride));
      }
    });
  }

  // A cyclic dimension takes two loops.
  static constexpr int kMaxDepth = (2 * kMaxDimensions) + 1;

  int rank;
  int depth = 1;
  int64_t offset;
  int64_t buffer_offset;
  // Innermost first. The first is contiguous on both sides, if only by having one element.
  std::array<Loop, kMaxDepth> loops;
};

}  // namespace garray::internal

#endif  // GARRAY_LAYOUT_INTERNAL_PATCH_H_

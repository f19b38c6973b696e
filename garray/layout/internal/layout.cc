#include "garray/layout/internal/layout.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/base/internal/memory.h"
#include "garray/base/status_macros.h"
#include "garray/layout/any_box.h"
#include "garray/layout/box.h"
#include "garray/layout/internal/axis.h"
#include "garray/layout/internal/divider.h"
#include "garray/layout/internal/patch.h"

namespace garray::internal {
namespace {

constexpr int64_t kMaxRanks = std::numeric_limits<int>::max() - 1;

absl::Status CheckAtLeast(const char* what, CoordSpan values, int64_t least) {
  if (std::ranges::all_of(values, [&](int64_t value) { return value >= least; })) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      absl::StrCat(what, " ", FormatIndex(values), " has an extent below ", least));
}

std::vector<int> PrimeFactors(int number) {
  std::vector<int> factors;
  for (int factor = 2; factor <= number / factor; ++factor) {
    for (; number % factor == 0; number /= factor) factors.push_back(factor);
  }
  if (number > 1) factors.push_back(number);
  return factors;
}

}  // namespace

absl::Status CheckDimensionCount(int64_t dims) {
  if (dims >= 1 && dims <= kMaxDimensions) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("an array has 1 to ", kMaxDimensions, " dimensions, not ", dims));
}

absl::StatusOr<Layout> Layout::OnGrid(CoordSpan shape, CoordSpan block, CoordSpan grid) {
  GARRAY_RETURN_IF_ERROR(CheckDimensions("process grid", grid, static_cast<int>(shape.size())));
  GARRAY_RETURN_IF_ERROR(CheckAtLeast("shape", shape, 0));
  GARRAY_RETURN_IF_ERROR(CheckAtLeast("block", block, 1));
  GARRAY_RETURN_IF_ERROR(CheckAtLeast("process grid", grid, 1));
  std::vector<Axis> axes;
  for (size_t d = 0; d < shape.size(); ++d) {
    const auto parts = static_cast<int>(std::min(grid[d], kMaxRanks + 1));
    axes.push_back(block.empty() ? Axis::Block(shape[d], parts)
                                 : Axis::Cyclic(shape[d], parts, block[d]));
  }
  return FromAxes(axes);
}

absl::StatusOr<Layout> Layout::OnRanks(CoordSpan shape, CoordSpan block, int ranks) {
  GARRAY_RETURN_IF_ERROR(CheckDimensionCount(std::ssize(shape)));
  GARRAY_RETURN_IF_ERROR(CheckAtLeast("block", block, 1));
  if (ranks < 1) {
    return absl::InvalidArgumentError(
        absl::StrCat("a distribution needs at least one rank, not ", ranks));
  }
  // Each prime factor, largest first, cuts the dimension whose parts are then the longest.
  std::vector<int64_t> grid(shape.size(), 1);
  const auto part_length = [&](size_t d) {
    return static_cast<double>(block.empty() ? shape[d] : DivideUp(shape[d], block[d])) /
           static_cast<double>(grid[d]);
  };
  std::vector<int> factors = PrimeFactors(ranks);
  std::ranges::reverse(factors);
  for (const int factor : factors) {
    size_t longest = 0;
    for (size_t d = 1; d < shape.size(); ++d) {
      if (part_length(d) > part_length(longest)) longest = d;
    }
    grid[longest] *= factor;
  }
  return OnGrid(shape, block, grid);
}

absl::StatusOr<Layout> Layout::Irregular(int dims,
                                         std::span<const std::vector<int64_t>> boundaries) {
  if (std::ssize(boundaries) != dims) {
    return absl::InvalidArgumentError(absl::StrCat(
        "there are ", boundaries.size(), " lists of boundaries for ", dims, " dimensions"));
  }
  std::vector<Axis> axes;
  for (const std::vector<int64_t>& cuts : boundaries) {
    const std::string which = absl::StrCat("the boundaries of dimension ", axes.size());
    if (cuts.size() < 2 || cuts.front() != 0) {
      return absl::InvalidArgumentError(
          absl::StrCat(which, " must begin with 0 and end with the extent"));
    }
    if (const auto drop = std::ranges::is_sorted_until(cuts); drop != cuts.end()) {
      return absl::InvalidArgumentError(absl::StrCat(which, " fall from ", drop[-1], " to ", *drop,
                                                     " at position ", drop - cuts.begin()));
    }
    axes.push_back(Axis::Irregular(cuts));
  }
  return FromAxes(axes);
}

absl::StatusOr<Layout> Layout::FromAxes(std::span<const Axis> axes) {
  GARRAY_RETURN_IF_ERROR(CheckDimensionCount(std::ssize(axes)));
  Layout layout;
  int64_t ranks = 1;
  int64_t product = 1;  // Of the extents but zeros, so that no stride overflows either.
  bool overflows = false;
  for (const Axis& axis : axes) {
    ranks *= axis.parts();
    if (ranks > kMaxRanks) {
      return absl::InvalidArgumentError("the process grid has more ranks than an int can count");
    }
    overflows |= __builtin_mul_overflow(product, std::max<int64_t>(axis.extent(), 1), &product);
    layout.shape_[layout.dims_] = axis.extent();
    layout.axes_[layout.dims_++] = axis;
  }
  if (overflows) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the size of shape ", FormatIndex(layout.shape()), " overflows a 64-bit integer"));
  }
  layout.ranks_ = layout.grid_ranks_ = static_cast<int>(ranks);
  layout.size_ = std::ranges::count(layout.shape(), 0) > 0 ? 0 : product;
  return layout;
}

absl::StatusOr<Layout> Layout::WithGhosts(CoordSpan widths) const {
  GARRAY_RETURN_IF_ERROR(CheckAtLeast("ghosts", widths, 0));
  Layout layout = *this;
  std::ranges::copy(widths, layout.ghosts_.begin());
  if (layout.has_ghosts() && !contiguous()) {
    return absl::InvalidArgumentError("ghost cells need a block or irregular distribution");
  }
  return layout;
}

Layout Layout::WithoutGhosts() const {
  Layout layout = *this;
  layout.ghosts_ = {};
  return layout;
}

Layout Layout::OnTeam(int ranks) const {
  Layout layout = *this;
  layout.ranks_ = ranks;
  return layout;
}

bool Layout::contiguous() const { return std::ranges::all_of(axes_, &Axis::contiguous); }

void Layout::LocateAll(const int64_t* indices, std::span<Location> locations) const {
  const int dims = dims_;
  if (dims == 1 && axes_[0].even() && !has_ghosts()) {
    const int64_t length = axes_[0].Length(0);
    const Divider divider(length);
    for (Location& location : locations) {
      const int64_t index = *indices++;
      const int64_t rank = divider.Divide(index);
      location = {static_cast<int>(rank), index - (rank * length)};
    }
    return;
  }
  for (int d = 0; d < dims; ++d) {
    const Axis axis = axes_[d];  // A copy, which no store can change, stays in registers.
    const int64_t ghosts = ghosts_[d];
    const int64_t* index = indices + d;
    for (Location& location : locations) {
      Axis::Place place = axis.Locate(*index);
      place.local += ghosts;
      place.length += 2 * ghosts;
      location = d == 0 ? Location{place.part, place.local}
                        : Location{(location.rank * axis.parts()) + place.part,
                                   (location.offset * place.length) + place.local};
      index += dims;
    }
  }
}

std::array<int, kMaxDimensions> Layout::Parts(int rank) const {
  std::array<int, kMaxDimensions> parts = {};
  for (int d = dims_ - 1; d >= 0; --d) {
    parts[d] = rank % axes_[d].parts();
    rank /= axes_[d].parts();
  }
  return parts;
}

Coords Layout::LocalShape(int rank) const {
  const auto parts = Parts(rank);
  Coords shape = {};
  if (rank >= grid_ranks_) return shape;
  for (int d = 0; d < dims_; ++d) shape[d] = axes_[d].Length(parts[d]);
  return shape;
}

int64_t Layout::LocalSize(int rank) const {
  const Coords shape = LocalShape(rank);
  int64_t size = 1;
  for (int d = 0; d < dims_; ++d) size *= shape[d];
  return size;
}

Coords Layout::Strides(int rank) const {
  const Coords shape = LocalShape(rank);
  Coords strides = {};
  strides[dims_ - 1] = 1;
  for (int d = dims_ - 1; d > 0; --d) strides[d - 1] = strides[d] * (shape[d] + (2 * ghosts_[d]));
  return strides;
}

int64_t Layout::StoredSize(int rank) const {
  return Strides(rank)[0] * (LocalShape(rank)[0] + (2 * ghosts_[0]));
}

Coords Layout::GlobalIndex(const Location& location) const {
  const auto parts = Parts(location.rank);
  Coords index = {};
  int64_t offset = location.offset;
  for (int d = dims_ - 1; d >= 0; --d) {
    const int64_t length = axes_[d].Length(parts[d]);
    index[d] = axes_[d].Global(parts[d], offset % length);
    offset /= length;
  }
  return index;
}

absl::Status Layout::CheckRank(int rank) const {
  if (rank >= 0 && rank < ranks_) return absl::OkStatus();
  return absl::OutOfRangeError(
      absl::StrCat("rank ", rank, " is outside a distribution over ", ranks_, " ranks"));
}

absl::Status Layout::CheckOffset(const Location& location) const {
  GARRAY_RETURN_IF_ERROR(CheckRank(location.rank));
  const int64_t size = LocalSize(location.rank);
  if (location.offset >= 0 && location.offset < size) return absl::OkStatus();
  return absl::OutOfRangeError(absl::StrCat("offset ", location.offset, " is outside the ", size,
                                            " elements of rank ", location.rank));
}

absl::Status Layout::CheckBox(const BoxRef& box) const {
  bool empty = false;
  bool outside = false;
  for (int d = 0; d < dims_; ++d) {
    if (box.hi[d] < box.lo[d] || box.step[d] < 1) [[unlikely]] {
      return absl::InvalidArgumentError(absl::StrCat(
          "box ", FormatBox(box), box.step[d] < 1 ? " has a step below 1" : " is reversed"));
    }
    empty |= box.hi[d] == box.lo[d];
    outside |= box.lo[d] < 0 || box.hi[d] > shape_[d];
  }
  if (outside && !empty) [[unlikely]] {
    return absl::OutOfRangeError(
        absl::StrCat("box ", FormatBox(box), " is outside shape ", FormatIndex(shape())));
  }
  return absl::OkStatus();
}

std::string Layout::DescribeOutside(CoordSpan index) const {
  return absl::StrCat("index ", FormatIndex(index), " is outside shape ", FormatIndex(shape()));
}

absl::Status Layout::CheckIndices(const int64_t* indices, int64_t count) const {
  // An index is outside if it is negative, or its distance from the last one is.
  uint64_t signs = 0;
  for (int d = 0; d < dims_; ++d) {
    const auto last = static_cast<uint64_t>(shape_[d] - 1);
    const auto look = [&](int64_t stride) {
#pragma GCC unroll 8
      for (int64_t i = 0; i < count; ++i) {
        const auto index = static_cast<uint64_t>(indices[(i * stride) + d]);
        signs |= index | (last - index);
      }
    };
    dims_ == 1 ? look(1) : look(dims_);
  }
  for (int64_t i = 0; static_cast<int64_t>(signs) < 0; ++i) {
    if (const CoordSpan index(indices + (i * dims_), dims_); !Contains(index)) {
      return absl::OutOfRangeError(absl::StrCat("at position ", i, ", ", DescribeOutside(index)));
    }
  }
  return absl::OkStatus();
}

void Layout::ForEachRuns(
    const BoxRef& box,
    absl::FunctionRef<void(int rank, const Axis::Run* const* runs)> visit) const {
  if (box.size() == 0) return;
  std::array<Axis::Runs, kMaxDimensions> runs;
  std::array<const Axis::Run*, kMaxDimensions> current;
  for (int d = 0; d < dims_; ++d) {
    axes_[d].Split(box.lo[d], box.extent(d), box.step[d], runs[d]);
    current[d] = runs[d].data();
  }
  for (int d = 0; d >= 0;) {
    int rank = 0;
    for (d = 0; d < dims_; ++d) rank = (rank * axes_[d].parts()) + current[d]->place.part;
    visit(rank, current.data());
    for (d = dims_ - 1; d >= 0 && ++current[d] == runs[d].end(); --d) current[d] = runs[d].data();
  }
}

void Layout::ForEachOwned(int rank, absl::FunctionRef<void(const BoxRef&)> visit) const {
  if (LocalSize(rank) == 0) return;
  const auto parts = Parts(rank);
  const Coords shape = LocalShape(rank);
  Coords local = {};
  Coords lo;
  Coords hi;
  Coords step;
  step.fill(1);
  do {
    for (int d = 0; d < dims_; ++d) {
      lo[d] = axes_[d].Global(parts[d], local[d]);
      hi[d] = lo[d] + std::min(axes_[d].longest_block(), shape[d] - local[d]);
    }
    visit({dims_, lo.data(), hi.data(), step.data()});
  } while (Advance(dims_, local, [&](int d) {
    local[d] += hi[d] - lo[d];
    return local[d] < shape[d];
  }));
}

void Layout::ForEachPiece(const BoxRef& box, absl::FunctionRef<void(const BoxRef&)> visit) const {
  ForEachRuns(box, [&](int /*rank*/, const Axis::Run* const* runs) {
    Coords repeat = {};
    Coords lo;
    Coords hi;
    do {
      for (int d = 0; d < dims_; ++d) {
        const int64_t position = runs[d]->position + (repeat[d] * runs[d]->position_period);
        lo[d] = box.lo[d] + (position * box.step[d]);
        hi[d] = lo[d] + ((runs[d]->count - 1) * box.step[d]) + 1;
      }
      visit({dims_, lo.data(), hi.data(), box.step});
    } while (Advance(dims_, repeat, [&](int d) { return ++repeat[d] < runs[d]->repeats; }));
  });
}

void Layout::Split(const BoxRef& box, const int64_t* buffer_strides,
                   absl::FunctionRef<void(const Patch&)> visit) const {
  ForEachRuns(box, [&](int rank, const Axis::Run* const* runs) {
    Patch patch(rank, 0);
    int64_t stride = 1;
    for (int d = dims_ - 1; d >= 0; --d) {
      const Axis::Run& run = *runs[d];
      patch.offset += (run.place.local + ghosts_[d]) * stride;
      patch.buffer_offset += run.position * buffer_strides[d];
      if (run.count > 1) patch.Nest({run.count, box.step[d] * stride, buffer_strides[d]});
      if (run.repeats > 1) {
        patch.Nest(
            {run.repeats, run.local_period * stride, run.position_period * buffer_strides[d]});
      }
      stride *= run.place.length + (2 * ghosts_[d]);
    }
    visit(patch);
  });
}

std::string Layout::ToString() const {
  std::string text = absl::StrCat("shape ", FormatIndex(shape()), " (");
  for (int d = 0; d < dims_; ++d) absl::StrAppend(&text, d > 0 ? "; " : "", axes_[d].ToString());
  return text +
         (has_ghosts() ? ") and ghosts " + FormatIndex(CoordSpan(ghosts_).first(dims_)) : ")");
}

}  // namespace garray::internal

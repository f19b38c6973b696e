#ifndef GARRAY_LAYOUT_INTERNAL_LAYOUT_H_
#define GARRAY_LAYOUT_INTERNAL_LAYOUT_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/layout/box.h"
#include "garray/layout/internal/axis.h"
#include "garray/layout/internal/patch.h"
#include "garray/layout/layout.h"

namespace garray::internal {

using Coords = std::array<int64_t, kMaxDimensions>;
using CoordSpan = std::span<const int64_t>;

template <int N>
Index<N> ToIndex(CoordSpan coordinates) {
  Index<N> index;
  std::copy_n(coordinates.begin(), N, Coordinates(index).begin());
  return index;
}

// Moves an odometer on. `turn(d)` moves one wheel, and is false if that wheel must go back to zero.
template <class Turn>
bool Advance(int dims, Coords& wheels, Turn turn) {
  for (int d = dims - 1; d >= 0; --d) {
    if (turn(d)) return true;
    wheels[d] = 0;
  }
  return false;
}

// `index` modulo a positive `extent`, never negative.
inline int64_t Wrap(int64_t index, int64_t extent) {
  const int64_t rest = index % extent;
  return rest < 0 ? rest + extent : rest;
}

// Returns InvalidArgument unless an array can have so many dimensions.
absl::Status CheckDimensionCount(int64_t dims);

// The untyped core of Distribution: one Axis a dimension, with ranks row-major on their grid.
class Layout {
 public:
  // Blocks, or with a non-empty `block` block-cyclic, on `grid`.
  static absl::StatusOr<Layout> OnGrid(CoordSpan shape, CoordSpan block, CoordSpan grid);
  // The same on a grid of `ranks` that keeps each rank's share close to a cube.
  static absl::StatusOr<Layout> OnRanks(CoordSpan shape, CoordSpan block, int ranks);
  static absl::StatusOr<Layout> Irregular(int dims,
                                          std::span<const std::vector<int64_t>> boundaries);

  // The same with a border of ghost cells round each block, which its offsets then count too.
  absl::StatusOr<Layout> WithGhosts(CoordSpan widths) const;
  Layout WithoutGhosts() const;
  const Coords& ghosts() const { return ghosts_; }
  bool has_ghosts() const { return ghosts_ != Coords{}; }

  // The same for a team of `ranks`, in which those beyond the grid own nothing.
  Layout OnTeam(int ranks) const;

  int dims() const { return dims_; }
  int ranks() const { return ranks_; }
  int grid_ranks() const { return grid_ranks_; }
  int64_t size() const { return size_; }
  const Axis& axis(int d) const { return axes_[d]; }
  CoordSpan shape() const { return CoordSpan(shape_).first(dims_); }
  // Whether each rank owns one box.
  bool contiguous() const;

  // `index` has dims() coordinates. A span of fixed size unrolls the loops.
  template <size_t N>
  [[gnu::always_inline]] bool Contains(std::span<const int64_t, N> index) const {
    bool inside = true;
    for (size_t d = 0; d < index.size(); ++d) {
      inside &= static_cast<uint64_t>(index[d]) < static_cast<uint64_t>(shape_[d]);
    }
    return inside;
  }
  template <size_t N>
  [[gnu::always_inline]] Location Locate(std::span<const int64_t, N> index) const {
    Location location = {0, 0};
    const size_t dims = index.size();
#pragma GCC unroll 7
    for (size_t d = 0; d < dims; ++d) {
      const Axis::Place place = axes_[d].Locate(index[d]);
      location.rank = (location.rank * axes_[d].parts()) + place.part;
      location.offset =
          (location.offset * (place.length + (2 * ghosts_[d]))) + place.local + ghosts_[d];
    }
    return location;
  }

  // Locates as many indices, coordinate after coordinate, as `locations` has room for.
  void LocateAll(const int64_t* indices, std::span<Location> locations) const;

  // The part of each axis that `rank` holds, if it is on the grid.
  std::array<int, kMaxDimensions> Parts(int rank) const;
  Coords LocalShape(int rank) const;
  int64_t LocalSize(int rank) const;
  // Of the block as it is stored, with its ghost cells.
  Coords Strides(int rank) const;
  int64_t StoredSize(int rank) const;
  Coords GlobalIndex(const Location& location) const;

  // Return OutOfRange if the rank, or the offset in its block, does not exist.
  absl::Status CheckRank(int rank) const;
  absl::Status CheckOffset(const Location& location) const;

  // Returns InvalidArgument if `box` is reversed or a step is not positive, and OutOfRange if it is
  // not empty and reaches outside the shape.
  absl::Status CheckBox(const BoxRef& box) const;
  std::string DescribeOutside(CoordSpan index) const;
  // Returns OutOfRange, naming the position, if any of `count` indices is outside the shape.
  absl::Status CheckIndices(const int64_t* indices, int64_t count) const;

  // Call `visit` with each block that `rank` owns, or with each block's share of a checked `box`.
  void ForEachOwned(int rank, absl::FunctionRef<void(const BoxRef&)> visit) const;
  void ForEachPiece(const BoxRef& box, absl::FunctionRef<void(const BoxRef&)> visit) const;

  // Splits a checked `box` into patches of its owners, paired with a buffer that holds the box
  // with `buffer_strides`.
  void Split(const BoxRef& box, const int64_t* buffer_strides,
             absl::FunctionRef<void(const Patch&)> visit) const;

  // Whether each element has the same owner and local index in both.
  bool SameBlocks(const Layout& other) const {
    return std::equal(axes_.begin(), axes_.begin() + dims_, other.axes_.begin(),
                      other.axes_.begin() + other.dims_);
  }
  bool operator==(const Layout& other) const {
    return SameBlocks(other) && ghosts_ == other.ghosts_;
  }
  // For messages, and for ranks to agree on: equal layouts have equal texts.
  std::string ToString() const;

 private:
  static absl::StatusOr<Layout> FromAxes(std::span<const Axis> axes);

  // Calls `visit` with one run of each axis, for every combination that makes up a checked `box`.
  void ForEachRuns(const BoxRef& box,
                   absl::FunctionRef<void(int rank, const Axis::Run* const* runs)> visit) const;

  Coords shape_ = {};
  Coords ghosts_ = {};
  int dims_ = 0;
  int ranks_ = 1;
  int grid_ranks_ = 1;
  int64_t size_ = 0;
  std::array<Axis, kMaxDimensions> axes_;
};

// A *stretch* is a run of a box's elements in row-major order. This cuts the one with `count` from
// number `first` on into a few boxes, and calls `visit` with each and the number of elements before
// it.
void ForEachBoxOfStretch(const BoxRef& box, int64_t first, int64_t count,
                         absl::FunctionRef<void(const BoxRef& part, int64_t before)> visit);

// The strides of a buffer that holds a checked `box` without gaps.
inline Coords DenseStrides(const BoxRef& box) {
  Coords strides;
  int64_t stride = 1;
  for (int d = box.dims - 1; d >= 0; --d) {
    strides[d] = stride;
    stride *= box.extent(d);
  }
  return strides;
}

}  // namespace garray::internal

#endif  // GARRAY_LAYOUT_INTERNAL_LAYOUT_H_

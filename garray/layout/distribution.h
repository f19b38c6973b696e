#ifndef GARRAY_LAYOUT_DISTRIBUTION_H_
#define GARRAY_LAYOUT_DISTRIBUTION_H_

#include <cstdint>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "garray/base/internal/log.h"
#include "garray/base/status_macros.h"
#include "garray/layout/box.h"
#include "garray/layout/internal/axis.h"
#include "garray/layout/internal/layout.h"

namespace garray {

template <int N>
class Distribution;

namespace internal {

struct DistributionAccess {
  template <int N>
  static const Layout& LayoutOf(const Distribution<N>& distribution) {
    return distribution.layout_;
  }
  template <int N>
  static Distribution<N> Wrap(Layout layout) {
    return Distribution<N>(std::move(layout));
  }
};

}  // namespace internal

// A part of a box that lies in one block of one rank.
template <int N>
struct Piece {
  int rank;
  Box<N> box;      // In global indices.
  int64_t offset;  // Of box.lo(), as in Location.
};

// Which rank owns each element of an N-dimensional array. Ranks form a row-major process grid, each
// stores its elements as one row-major block, and any may own nothing. The grid may have fewer
// ranks than an array's team: its first ranks then hold the array, and the array's distribution()
// counts the others as ranks that own nothing.
//
// A plain value: no call is collective or needs MPI. The factories return InvalidArgument for a
// negative extent, a size that overflows, or a bad grid, block or boundary. A query about an index
// or a rank that does not exist is a bug, and ends the job.
template <int N>
class Distribution {
 public:
  // In one dimension, one list; in more, a list for each.
  using Boundaries =
      std::conditional_t<N == 1, std::vector<int64_t>, std::vector<std::vector<int64_t>>>;

  // A move copies too, so it leaves a usable value behind.
  Distribution(const Distribution&) = default;
  Distribution& operator=(const Distribution&) = default;

  // One block a rank, with extents that differ by at most one, on a grid that fits the shape.
  static absl::StatusOr<Distribution> Block(const Index<N>& shape, int ranks) {
    return From(internal::Layout::OnRanks(internal::Coordinates(shape), {}, ranks));
  }
  // The same with grid[d] ranks along dimension d: {ranks, 1} gives each rank whole rows.
  static absl::StatusOr<Distribution> BlockOnGrid(const Index<N>& shape, const Index<N>& grid) {
    return From(
        internal::Layout::OnGrid(internal::Coordinates(shape), {}, internal::Coordinates(grid)));
  }

  // Blocks of shape `block`, dealt round the grid in every dimension.
  static absl::StatusOr<Distribution> BlockCyclic(const Index<N>& shape, const Index<N>& block,
                                                  int ranks) {
    return From(internal::Layout::OnRanks(internal::Coordinates(shape),
                                          internal::Coordinates(block), ranks));
  }
  static absl::StatusOr<Distribution> BlockCyclicOnGrid(const Index<N>& shape,
                                                        const Index<N>& block,
                                                        const Index<N>& grid) {
    return From(internal::Layout::OnGrid(internal::Coordinates(shape), internal::Coordinates(block),
                                         internal::Coordinates(grid)));
  }

  // One block a rank, cut at the caller's boundaries. Each list runs from 0 to the extent and never
  // falls: {0, 4, 4, 10} gives three ranks 4, 0 and 6 elements.
  static absl::StatusOr<Distribution> Irregular(const Boundaries& boundaries) {
    if constexpr (N == 1) {
      return From(internal::Layout::Irregular(N, {&boundaries, 1}));
    } else {
      return From(internal::Layout::Irregular(N, boundaries));
    }
  }

  Index<N> shape() const { return internal::ToIndex<N>(layout_.shape()); }
  int64_t extent(int d) const { return layout_.shape()[d]; }
  int64_t size() const { return layout_.size(); }
  // The box of all indices.
  Box<N> bounds() const { return {Index<N>{}, shape()}; }
  int ranks() const { return layout_.ranks(); }
  Index<N> grid() const {
    Index<N> grid;
    for (int d = 0; d < N; ++d) internal::Coordinates(grid)[d] = layout_.axis(d).parts();
    return grid;
  }

  Location Locate(const Index<N>& index) const {
    const auto coordinates = internal::Coordinates(index);
    if (!layout_.Contains(coordinates)) [[unlikely]] {
      internal::Fatal(layout_.DescribeOutside(coordinates));
    }
    return layout_.Locate(coordinates);
  }
  int Owner(const Index<N>& index) const { return Locate(index).rank; }

  // The inverse of Locate.
  Index<N> GlobalIndex(const Location& location) const {
    internal::FatalIfError(layout_.CheckOffset(location));
    return internal::ToIndex<N>(layout_.GlobalIndex(location));
  }

  // The shape and the size of the block that `rank` stores.
  Index<N> LocalShape(int rank) const {
    internal::FatalIfError(layout_.CheckRank(rank));
    return internal::ToIndex<N>(layout_.LocalShape(rank));
  }
  int64_t LocalSize(int rank) const {
    internal::FatalIfError(layout_.CheckRank(rank));
    return layout_.LocalSize(rank);
  }

  // The boxes that `rank` owns: none if it owns nothing, and more than one only if block-cyclic.
  std::vector<Box<N>> Owned(int rank) const {
    internal::FatalIfError(layout_.CheckRank(rank));
    std::vector<Box<N>> boxes;
    layout_.ForEachOwned(rank, [&](const internal::BoxRef& box) { boxes.push_back(ToBox(box)); });
    return boxes;
  }

  // Splits `box` by block. Returns OutOfRange or InvalidArgument if `box` is wrong.
  absl::StatusOr<std::vector<Piece<N>>> Pieces(const Box<N>& box) const {
    GARRAY_RETURN_IF_ERROR(layout_.CheckBox(internal::Ref(box)));
    std::vector<Piece<N>> pieces;
    layout_.ForEachPiece(internal::Ref(box), [&](const internal::BoxRef& piece) {
      const Location first = layout_.Locate(std::span<const int64_t, N>(piece.lo, N));
      pieces.push_back({first.rank, ToBox(piece), first.offset});
    });
    return pieces;
  }

  std::string ToString() const { return layout_.ToString(); }

 private:
  friend struct internal::DistributionAccess;

  explicit Distribution(internal::Layout layout) : layout_(std::move(layout)) {}

  static absl::StatusOr<Distribution> From(absl::StatusOr<internal::Layout> layout) {
    if (!layout.ok()) return layout.status();
    return Distribution(*std::move(layout));
  }

  static Box<N> ToBox(const internal::BoxRef& box) {
    return {internal::ToIndex<N>({box.lo, N}), internal::ToIndex<N>({box.hi, N}),
            internal::ToIndex<N>({box.step, N})};
  }

  internal::Layout layout_;
};

}  // namespace garray

#endif  // GARRAY_LAYOUT_DISTRIBUTION_H_

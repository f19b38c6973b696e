#include "garray/layout/any_distribution.h"

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "garray/base/status_macros.h"
#include "garray/layout/any_box.h"
#include "garray/layout/box.h"
#include "garray/layout/internal/layout.h"
#include "garray/layout/layout.h"

namespace garray {
namespace {

using internal::CheckDimensions;
using internal::CoordSpan;
using internal::Layout;

AnyBox ToAnyBox(const internal::BoxRef& box) {
  return {CoordSpan(box.lo, box.dims), CoordSpan(box.hi, box.dims), CoordSpan(box.step, box.dims)};
}

}  // namespace

absl::StatusOr<AnyDistribution> AnyDistribution::From(const absl::StatusOr<Layout>& layout) {
  if (!layout.ok()) return layout.status();
  return AnyDistribution(*layout);
}

absl::StatusOr<AnyDistribution> AnyDistribution::Block(const AnyIndex& shape, int ranks) {
  return From(Layout::OnRanks(shape, {}, ranks));
}

absl::StatusOr<AnyDistribution> AnyDistribution::BlockOnGrid(const AnyIndex& shape,
                                                             const AnyIndex& grid) {
  return From(Layout::OnGrid(shape, {}, grid));
}

absl::StatusOr<AnyDistribution> AnyDistribution::BlockCyclic(const AnyIndex& shape,
                                                             const AnyIndex& block, int ranks) {
  GARRAY_RETURN_IF_ERROR(CheckDimensions("block", block, static_cast<int>(shape.size())));
  return From(Layout::OnRanks(shape, block, ranks));
}

absl::StatusOr<AnyDistribution> AnyDistribution::BlockCyclicOnGrid(const AnyIndex& shape,
                                                                   const AnyIndex& block,
                                                                   const AnyIndex& grid) {
  GARRAY_RETURN_IF_ERROR(CheckDimensions("block", block, static_cast<int>(shape.size())));
  return From(Layout::OnGrid(shape, block, grid));
}

absl::StatusOr<AnyDistribution> AnyDistribution::Irregular(
    const std::vector<std::vector<int64_t>>& boundaries) {
  return From(Layout::Irregular(static_cast<int>(boundaries.size()), boundaries));
}

AnyBox AnyDistribution::bounds() const {
  return {CoordSpan(internal::Coords().data(), dims()), layout_.shape()};
}

AnyIndex AnyDistribution::grid() const {
  AnyIndex grid;
  for (int d = 0; d < dims(); ++d) grid.push_back(layout_.axis(d).parts());
  return grid;
}

absl::StatusOr<Location> AnyDistribution::Locate(const AnyIndex& index) const {
  GARRAY_RETURN_IF_ERROR(CheckDimensions("index", index, dims()));
  if (!layout_.Contains(CoordSpan(index)))
    return absl::OutOfRangeError(layout_.DescribeOutside(index));
  return layout_.Locate(CoordSpan(index));
}

absl::StatusOr<AnyIndex> AnyDistribution::GlobalIndex(const Location& location) const {
  GARRAY_RETURN_IF_ERROR(layout_.CheckOffset(location));
  return AnyIndex(CoordSpan(layout_.GlobalIndex(location).data(), dims()));
}

absl::StatusOr<AnyIndex> AnyDistribution::LocalShape(int rank) const {
  GARRAY_RETURN_IF_ERROR(layout_.CheckRank(rank));
  return AnyIndex(CoordSpan(layout_.LocalShape(rank).data(), dims()));
}

absl::StatusOr<std::vector<AnyBox>> AnyDistribution::Owned(int rank) const {
  GARRAY_RETURN_IF_ERROR(layout_.CheckRank(rank));
  std::vector<AnyBox> boxes;
  layout_.ForEachOwned(rank, [&](const internal::BoxRef& box) { boxes.push_back(ToAnyBox(box)); });
  return boxes;
}

absl::StatusOr<std::vector<AnyPiece>> AnyDistribution::Pieces(const AnyBox& box) const {
  GARRAY_ASSIGN_OR_RETURN(const internal::BoxRef whole, internal::CheckedRef(box, dims()));
  GARRAY_RETURN_IF_ERROR(layout_.CheckBox(whole));
  std::vector<AnyPiece> pieces;
  layout_.ForEachPiece(whole, [&](const internal::BoxRef& piece) {
    const Location first = layout_.Locate(CoordSpan(piece.lo, dims()));
    pieces.push_back({first.rank, ToAnyBox(piece), first.offset});
  });
  return pieces;
}

}  // namespace garray

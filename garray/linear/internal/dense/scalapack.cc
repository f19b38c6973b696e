#include "garray/linear/scalapack.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <optional>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/array/internal/array_core.h"
#include "garray/base/status_macros.h"
#include "garray/layout/box.h"
#include "garray/layout/internal/axis.h"
#include "garray/layout/internal/layout.h"
#include "garray/team/team.h"

namespace garray::internal {
namespace {

// The length of blocks that, dealt round, give each part what it has; or 0 if there is none.
int64_t DealtBlock(const Axis& axis) {
  if (axis.dealt_block() > 0) return axis.dealt_block();
  const int64_t block = std::max<int64_t>(axis.Length(0), 1);
  for (int part = 0; part < axis.parts(); ++part) {
    if (axis.Length(part) != std::clamp<int64_t>(axis.extent() - (part * block), 0, block))
      return 0;
  }
  return block;
}

absl::Status CheckForScalapack(const Layout& layout, const Index<2>* grid) {
  if (layout.dims() != 2) {
    return absl::InvalidArgumentError(
        absl::StrCat("ScaLAPACK takes 2 dimensions, not ", layout.dims(),
                     ": make a vector of n elements an array of shape [1, n]"));
  }
  const Index<2> own = {layout.axis(0).parts(), layout.axis(1).parts()};
  if (grid != nullptr && own != *grid) {
    return absl::InvalidArgumentError(absl::StrCat("it lies on the grid ", FormatIndex(own),
                                                   ", but ScaLAPACK's is ", FormatIndex(*grid)));
  }
  int64_t largest = layout.StoredSize(0);  // No rank has more than the first.
  for (int d = 0; d < 2; ++d) {
    const int64_t block = DealtBlock(layout.axis(d));
    if (block == 0) {
      return absl::InvalidArgumentError(
          absl::StrCat("ScaLAPACK needs a block-cyclic distribution, and not ", layout.ToString(),
                       ": copy it to an array with one"));
    }
    largest = std::max({largest, block, layout.shape()[d]});
  }
  if (largest <= std::numeric_limits<int>::max()) return absl::OkStatus();
  return absl::OutOfRangeError(absl::StrCat("an extent or the size of a block is ", largest,
                                            ", and ScaLAPACK counts only to 2^31 - 1"));
}

}  // namespace

absl::StatusOr<ScalapackDescriptor> DescribeBlocks(const ArrayCore& array, int context,
                                                   const Index<2>* grid) {
  const Layout& layout = array.layout();
  GARRAY_RETURN_IF_ERROR(array.Blame(array.CheckOpen()));
  GARRAY_RETURN_IF_ERROR(array.Blame(CheckForScalapack(layout, grid)));
  constexpr int kDenseMatrix = 1;
  const auto narrow = [](int64_t value) { return static_cast<int>(value); };
  return ScalapackDescriptor{kDenseMatrix,
                             context,
                             narrow(layout.shape()[1]),
                             narrow(layout.shape()[0]),
                             narrow(DealtBlock(layout.axis(1))),
                             narrow(DealtBlock(layout.axis(0))),
                             /*the process row of the first block=*/0,
                             /*its column=*/0,
                             std::max(narrow(layout.Strides(array.team().rank())[0]), 1)};
}

absl::Status AgreeOnScalapackGrid(const Team& team, const Index<2>& grid) {
  const bool fits = grid[0] >= 1 && grid[1] >= 1 && grid[0] <= team.size() / grid[1];
  return team.Agree("ScalapackGrid::Create", FormatIndex(grid),
                    fits ? absl::OkStatus()
                         : absl::InvalidArgumentError(absl::StrCat(
                               "ScalapackGrid::Create: the grid ", FormatIndex(grid),
                               " needs 1 to ", team.size(), " ranks, which the team has")));
}

}  // namespace garray::internal

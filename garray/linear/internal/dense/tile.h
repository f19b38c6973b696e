// A *tile* is some rows and columns of a matrix, as a BLAS needs them. They need not be neighbours
// in the matrix. A vector is a matrix of one column.
#ifndef GARRAY_LINEAR_INTERNAL_DENSE_TILE_H_
#define GARRAY_LINEAR_INTERNAL_DENSE_TILE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "garray/algorithms/internal/operand.h"
#include "garray/linear/internal/dense/blas.h"
#include "garray/rma/internal/access.h"

namespace garray::internal {

// The rows or the columns of a tile.
struct Lines {
  // `count` positions in the matrix, and their indices in the tile, each at even strides.
  struct Run {
    int64_t position;
    int64_t position_stride;
    int64_t index;
    int64_t index_stride;
    int64_t count;
  };

  // The positions from `first` up to but not including `end`.
  static Lines Between(int64_t first, int64_t end) {
    return {{{first, 1, 0, 1, end - first}}, end - first};
  }

  std::vector<Run> runs;
  int64_t count = 0;
};

// This rank's positions along dimension `d` of `matrix`, at `most` so many together. If the slice
// has no step there, each set lies in the block as it does in a tile.
std::vector<Lines> OwnLines(const Operand& matrix, int d, int64_t most);

// The tile, if it lies as such in a block on this node.
std::optional<LocalMatrix> FindTile(const Operand& matrix, const Lines& rows, const Lines& columns);

// Starts a get of the tile into `buffer`, which has no gaps, or an accumulate from it. A flush of
// the array's window completes that.
void MoveTile(const Operand& matrix, const Lines& rows, const Lines& columns, Access::Kind kind,
              std::byte* buffer);

}  // namespace garray::internal

#endif  // GARRAY_LINEAR_INTERNAL_DENSE_TILE_H_

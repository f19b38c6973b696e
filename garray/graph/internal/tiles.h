#ifndef GARRAY_GRAPH_INTERNAL_TILES_H_
#define GARRAY_GRAPH_INTERNAL_TILES_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/internal/part.h"

namespace garray::graph_internal {

// A copy of rows, arranged to add up values over each row again and again. Plain rows make that
// slow twice over: most values miss the cache, and most rows end in a mispredicted branch.
//
// A *tile* is the arcs from a band of rows to a range of local vertices, small enough that
// the rows' sums and those vertices' values fit a core's cache. There a row's arcs are cut into
// short *pieces*, and pieces of one length are stored together. An arc takes two bytes, and so does
// a piece.
class Tiles {
 public:
  using Visit = absl::FunctionRef<void(Offset first_row, std::span<const double> sums)>;

  Tiles(const Rows& rows, uint32_t local_count);
  static int64_t MostBytes(const Rows& rows) { return 4 * std::ssize(rows.ends); }

  // Adds up `values`, one for each local vertex, over each row. Visits the sums band by band.
  void Sum(std::span<const double> values, Visit visit) const;

 private:
  // The pieces of one length in one tile.
  struct Run {
    LocalVertex first_column;
    uint32_t length;
    size_t pieces;
  };
  struct Band {
    uint32_t rows;
    std::vector<Run> runs;
  };

  std::vector<Band> bands_;
  // Piece after piece: the row and then the far ends, each counted from the tile's first.
  LargeVector<uint16_t> words_;
};

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_TILES_H_

#ifndef GARRAY_LINEAR_INTERNAL_SPARSE_CORE_H_
#define GARRAY_LINEAR_INTERNAL_SPARSE_CORE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/base/element_type.h"
#include "garray/graph/internal/courier.h"
#include "garray/graph/internal/large_vector.h"
#include "garray/graph/internal/part.h"
#include "garray/graph/internal/tiles.h"
#include "garray/layout/distribution.h"
#include "garray/linear/internal/sparse_rows.h"
#include "garray/linear/sparse_matrix.h"
#include "garray/team/internal/label.h"

namespace garray::internal {

// What the copies of a sparse matrix share.
//
// Its pattern is a graph's Part, whose vertices are the columns: Part::out has a list for each own
// row, and the ghosts are the other ranks' elements of x that y = A x reads here.
struct SparseCore {
  using Bytes = graph_internal::LargeVector<std::byte>;

  // Consecutive own rows. If they are `inner`, all their entries lie in own columns.
  struct Band {
    int64_t first;
    int64_t end;
    bool inner;
  };
  // Consecutive local columns.
  struct ColumnRange {
    uint32_t first;
    uint32_t count;
  };

  // Collective. Works out the rest of a core whose first six members are set.
  static absl::StatusOr<AnySparseMatrix> Complete(std::shared_ptr<SparseCore> core);

  const Team& team() const { return label.team(); }
  // Returns FailedPrecondition if it, or its graph, has been freed.
  absl::Status CheckOpen() const;
  SparseRows OwnRows() const;
  // Makes `tiles`, unless they are there. Returns ResourceExhausted if this rank lacks the memory.
  absl::Status MakeTiles();

  Label label;
  ElementType type;
  Distribution<1> rows;
  Distribution<1> columns;
  std::shared_ptr<const graph_internal::Part> part = nullptr;  // Null once it is freed.
  Bytes values = {};  // Empty if they are the part's weights.

  int64_t entry_count = 0;
  std::shared_ptr<graph_internal::Courier> courier = nullptr;
  // A copy of the entries for products with a vector, in which x and y stay in the cache.
  std::shared_ptr<const graph_internal::Tiles> tiles = nullptr;
  Bytes tiled_values = {};
  // A product with a tall array reads that in place for the inner bands. For the others it copies
  // the `bordering` own columns next to the ghosts.
  std::vector<Band> bands = {};
  std::vector<ColumnRange> bordering = {};
  Bytes workspace = {};  // Kept from one product to the next.
};

// The first index of `rank` in a block or irregular distribution, or the end if it is beyond the
// grid.
int64_t FirstIndexOf(const Distribution<1>& distribution, int rank);

}  // namespace garray::internal

#endif  // GARRAY_LINEAR_INTERNAL_SPARSE_CORE_H_

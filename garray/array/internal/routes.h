#ifndef GARRAY_ARRAY_INTERNAL_ROUTES_H_
#define GARRAY_ARRAY_INTERNAL_ROUTES_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "garray/array/internal/array_core.h"
#include "garray/array/internal/batch.h"
#include "garray/layout/internal/layout.h"
#include "garray/team/team.h"

namespace garray::internal {

// The untyped body of IndexPlan. Each rank keeps its distinct indices sorted by owner and offset,
// and each owner keeps the same offsets, so that only values travel, in that order.
class Routes {
 public:
  // Collective.
  static absl::StatusOr<Routes> Create(const ArrayCore& array, const int64_t* indices,
                                       int64_t count);

  int64_t size() const { return std::ssize(positions_); }

  // Collective. `batch` has the values or the results, and no indices.
  absl::Status Gather(const ArrayCore& array, const Batch& batch) const;

  // For each d below `starts.size() - 1`, combines the values at `positions[starts[d]]` up to
  // `positions[starts[d + 1] - 1]` into element d of `merged`.
  using Merge = absl::FunctionRef<void(std::byte* merged, std::span<const int64_t> starts,
                                       const int64_t* positions)>;
  // Combines a value into the element of `block` at each of `offsets`.
  using Apply = absl::FunctionRef<void(std::byte* block, std::span<const int64_t> offsets,
                                       const std::byte* values)>;
  absl::Status Scatter(const ArrayCore& array, const Batch& batch, absl::string_view how,
                       Merge merge, Apply apply) const;

 private:
  explicit Routes(const ArrayCore& array);

  // Fills the four tables of this rank's own list.
  void SortList(const Layout& layout, const int64_t* indices, int64_t count);

  absl::Status Begin(const ArrayCore& array, const Batch& batch, absl::string_view operation,
                     absl::string_view how) const;

  Team team_;
  Layout layout_;
  int64_t serial_;

  // This rank's distinct indices are numbered in the order of their owners and offsets.
  std::vector<int64_t> owner_starts_;     // By rank: the first number that it owns.
  std::vector<int64_t> offsets_;          // By number.
  std::vector<int64_t> position_starts_;  // By number: where its positions start in `positions_`.
  std::vector<int64_t> positions_;        // In the caller's list.

  std::vector<std::vector<int64_t>> wanted_;  // By rank: the offsets that it lists in this block.
};

}  // namespace garray::internal

#endif  // GARRAY_ARRAY_INTERNAL_ROUTES_H_

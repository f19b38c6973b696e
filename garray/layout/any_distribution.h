#ifndef GARRAY_LAYOUT_ANY_DISTRIBUTION_H_
#define GARRAY_LAYOUT_ANY_DISTRIBUTION_H_

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "garray/base/status_macros.h"
#include "garray/layout/any_box.h"
#include "garray/layout/distribution.h"
#include "garray/layout/internal/layout.h"
#include "garray/layout/layout.h"

namespace garray {

// A part of a box that lies in one block of one rank.
struct AnyPiece {
  int rank;
  AnyBox box;      // In global indices.
  int64_t offset;  // Of box.lo(), as in Location.
};

// A Distribution whose number of dimensions, 1 to 7, is a run-time value. Its calls mean the same,
// but each returns its error: OutOfRange for an index or a rank that does not exist, and
// InvalidArgument for a wrong number of dimensions.
class AnyDistribution {
 public:
  template <int N>
  AnyDistribution(const Distribution<N>& distribution)  // NOLINT(google-explicit-constructor)
      : layout_(internal::DistributionAccess::LayoutOf(distribution)) {}

  // A move copies too, so it leaves a usable value behind.
  AnyDistribution(const AnyDistribution&) = default;
  AnyDistribution& operator=(const AnyDistribution&) = default;

  static absl::StatusOr<AnyDistribution> Block(const AnyIndex& shape, int ranks);
  static absl::StatusOr<AnyDistribution> BlockOnGrid(const AnyIndex& shape, const AnyIndex& grid);
  static absl::StatusOr<AnyDistribution> BlockCyclic(const AnyIndex& shape, const AnyIndex& block,
                                                     int ranks);
  static absl::StatusOr<AnyDistribution> BlockCyclicOnGrid(const AnyIndex& shape,
                                                           const AnyIndex& block,
                                                           const AnyIndex& grid);
  // A list of boundaries for each dimension.
  static absl::StatusOr<AnyDistribution> Irregular(
      const std::vector<std::vector<int64_t>>& boundaries);

  template <int N>
  absl::StatusOr<Distribution<N>> As() const {
    GARRAY_RETURN_IF_ERROR(internal::CheckDimensions("shape", layout_.shape(), N));
    return internal::DistributionAccess::Wrap<N>(layout_);
  }

  int dims() const { return layout_.dims(); }
  AnyIndex shape() const { return layout_.shape(); }
  int64_t size() const { return layout_.size(); }
  AnyBox bounds() const;
  int ranks() const { return layout_.ranks(); }
  AnyIndex grid() const;

  absl::StatusOr<Location> Locate(const AnyIndex& index) const;
  absl::StatusOr<AnyIndex> GlobalIndex(const Location& location) const;
  absl::StatusOr<AnyIndex> LocalShape(int rank) const;
  absl::StatusOr<std::vector<AnyBox>> Owned(int rank) const;
  absl::StatusOr<std::vector<AnyPiece>> Pieces(const AnyBox& box) const;

  std::string ToString() const { return layout_.ToString(); }

  friend bool operator==(const AnyDistribution&, const AnyDistribution&) = default;

 private:
  friend class AnyArray;

  explicit AnyDistribution(internal::Layout layout) : layout_(std::move(layout)) {}

  static absl::StatusOr<AnyDistribution> From(const absl::StatusOr<internal::Layout>& layout);

  internal::Layout layout_;
};

}  // namespace garray

#endif  // GARRAY_LAYOUT_ANY_DISTRIBUTION_H_

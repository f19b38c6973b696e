#ifndef GARRAY_ARRAY_ANY_INDEX_PLAN_H_
#define GARRAY_ARRAY_ANY_INDEX_PLAN_H_

#include <cstdint>
#include <memory>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/array/any_array.h"
#include "garray/array/internal/routes.h"
#include "garray/base/internal/handle.h"
#include "garray/base/op.h"

namespace garray {

// An IndexPlan for AnyArrays. Its calls mean the same, and all but `size` are collective.
class AnyIndexPlan {
 public:
  static absl::StatusOr<AnyIndexPlan> Create(const AnyArray& array, AnyArray::Indices indices);

  // The number of this rank's indices.
  int64_t size() const { return routes_->size(); }

  absl::Status CollectiveGather(const AnyArray& array, const AnyArray::Results& results) const;
  absl::Status CollectiveScatter(AnyArray& array, const AnyArray::Values& values) const;
  absl::Status CollectiveScatterAccumulate(AnyArray& array, const AnyArray::Values& values,
                                           Op op = Op::kSum) const;

 private:
  explicit AnyIndexPlan(internal::Routes routes)
      : routes_(std::make_shared<const internal::Routes>(std::move(routes))) {}

  internal::Handle<std::shared_ptr<const internal::Routes>> routes_;
};

}  // namespace garray

#endif  // GARRAY_ARRAY_ANY_INDEX_PLAN_H_

#include "garray/array/any_index_plan.h"

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/array/any_array.h"
#include "garray/array/internal/any_batch.h"
#include "garray/array/internal/plan_scatter.h"
#include "garray/array/internal/routes.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"

namespace garray {

using internal::AnyArrayAccess;
using internal::AnyBatch;
using Kind = internal::Access::Kind;

absl::StatusOr<AnyIndexPlan> AnyIndexPlan::Create(const AnyArray& array,
                                                  AnyArray::Indices indices) {
  const internal::ArrayCore& core = *AnyArrayAccess::CoreOf(array);
  const AnyBatch list(core, Kind::kGet, indices);
  // A rank whose list is wrong joins the agreement with which the others begin.
  if (!list.get().mistake.ok()) return core.Begin("IndexPlan::Create", {}, list.get().mistake);
  GARRAY_ASSIGN_OR_RETURN(auto routes,
                          internal::Routes::Create(core, indices.data(), list.get().size));
  return AnyIndexPlan(std::move(routes));
}

absl::Status AnyIndexPlan::CollectiveGather(const AnyArray& array,
                                            const AnyArray::Results& results) const {
  const internal::ArrayCore& core = *AnyArrayAccess::CoreOf(array);
  return routes_->Gather(core, AnyBatch(core, Kind::kGet, size()).Into(results).get());
}

absl::Status AnyIndexPlan::CollectiveScatter(AnyArray& array,
                                             const AnyArray::Values& values) const {
  return CollectiveScatterAccumulate(array, values, Op::kReplace);
}

absl::Status AnyIndexPlan::CollectiveScatterAccumulate(AnyArray& array,
                                                       const AnyArray::Values& values,
                                                       Op op) const {
  const internal::ArrayCore& core = *AnyArrayAccess::CoreOf(array);
  return ScatterByPlan(*routes_, core,
                       AnyBatch(core, Kind::kAccumulate, size(), op).From(values).get());
}

}  // namespace garray

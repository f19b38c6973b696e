#ifndef GARRAY_ARRAY_INDEX_PLAN_H_
#define GARRAY_ARRAY_INDEX_PLAN_H_

#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/array/array.h"
#include "garray/array/internal/batch.h"
#include "garray/array/internal/plan_scatter.h"
#include "garray/array/internal/routes.h"
#include "garray/base/internal/arguments.h"
#include "garray/base/internal/handle.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/layout/box.h"

namespace garray {

// An index list on each rank, routed and rid of repeats once, for collective gathers and scatters
// that use it again and again. Only values then travel, one for each distinct index.
//
// It serves any array, of any type, with the team and the distribution of the one it was made for.
// All calls but `size` are collective, and mean the same as Array's collective forms. A rank keeps
// up to 24 bytes for each index of its list, and 16 for each element of its own that a rank lists.
template <int N = 1>
class IndexPlan {
  template <class Item>
  using List = internal::List<Item>;  // As std::span<Item>.

 public:
  // Returns OutOfRange on every rank, naming the position, if any index is outside `array`, and
  // ResourceExhausted if some rank lacks the memory.
  template <class T>
  static absl::StatusOr<IndexPlan> Create(const Array<T, N>& array, List<const Index<N>> indices) {
    GARRAY_ASSIGN_OR_RETURN(
        auto routes,
        internal::Routes::Create(Core(array), reinterpret_cast<const int64_t*>(indices.data()),
                                 std::ssize(indices)));
    return IndexPlan(std::move(routes));
  }

  // The length of this rank's list.
  int64_t size() const { return routes_->size(); }

  template <class T>
  absl::Status CollectiveGather(const Array<T, N>& array,
                                List<std::type_identity_t<T>> results) const {
    return routes_->Gather(Core(array), NewBatch(Kind::kGet).Into(results));
  }

  template <class T>
  absl::Status CollectiveScatter(Array<T, N>& array,
                                 List<const std::type_identity_t<T>> values) const {
    return CollectiveScatterAccumulate(array, values, Op::kReplace);
  }

  template <class T>
  absl::Status CollectiveScatterAccumulate(Array<T, N>& array,
                                           List<const std::type_identity_t<T>> values,
                                           Op op = Op::kSum) const {
    return ScatterByPlan(*routes_, Core(array), NewBatch(Kind::kAccumulate, op).From(values));
  }

  // `combine(a, b)` is associative: values for one element are combined with each other first.
  template <class T, internal::NotOp Function>
  absl::Status CollectiveScatterAccumulate(Array<T, N>& array,
                                           List<const std::type_identity_t<T>> values,
                                           Function combine) const {
    return internal::ScatterByPlan<T>(*routes_, Core(array),
                                      NewBatch(Kind::kAccumulate).From(values), "a function",
                                      internal::CheckedCombiner<T>(combine));
  }

 private:
  using Kind = internal::Access::Kind;

  explicit IndexPlan(internal::Routes routes)
      : routes_(std::make_shared<const internal::Routes>(std::move(routes))) {}

  template <class T>
  static const internal::ArrayCore& Core(const Array<T, N>& array) {
    return *internal::ArrayAccess::CoreOf(array);
  }

  internal::Batch NewBatch(Kind kind, Op op = Op::kReplace) const {
    return {{.kind = kind, .op = op}, nullptr, size()};
  }

  internal::Handle<std::shared_ptr<const internal::Routes>> routes_;
};

}  // namespace garray

#endif  // GARRAY_ARRAY_INDEX_PLAN_H_

#ifndef GARRAY_ARRAY_INDEX_PLAN_H_
#define GARRAY_ARRAY_INDEX_PLAN_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/array/array.h"
#include "garray/array/internal/batch.h"
#include "garray/array/internal/batch_collective.h"
#include "garray/array/internal/routes.h"
#include "garray/base/internal/combine.h"
#include "garray/base/internal/element.h"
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
 public:
  // Returns OutOfRange on every rank, naming the position, if any index is outside `array`, and
  // ResourceExhausted if some rank lacks the memory.
  template <class T>
  static absl::StatusOr<IndexPlan> Create(const Array<T, N>& array,
                                          std::span<const Index<N>> indices) {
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
                                std::span<std::type_identity_t<T>> results) const {
    return routes_->Gather(Core(array), NewBatch(Kind::kGet).Into(results));
  }

  template <class T>
  absl::Status CollectiveScatter(Array<T, N>& array,
                                 std::span<const std::type_identity_t<T>> values) const {
    return CollectiveScatterAccumulate(array, values, Op::kReplace);
  }

  template <class T>
  absl::Status CollectiveScatterAccumulate(Array<T, N>& array,
                                           std::span<const std::type_identity_t<T>> values,
                                           Op op = Op::kSum) const {
    return Run(array, values, op, internal::OpName(op),
               [op](auto loop) { internal::WithOpFunction<T>(op, loop); });
  }

  // `combine(a, b)` is associative: values for one element are combined with each other first.
  template <class T, internal::Combining<T, T> Function>
  absl::Status CollectiveScatterAccumulate(Array<T, N>& array,
                                           std::span<const std::type_identity_t<T>> values,
                                           Function combine) const {
    return Run(array, values, Op::kReplace, "a function", [&](auto loop) { loop(combine); });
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

  // `with_function(loop)` calls `loop` with the function that combines.
  template <class T, class WithFunction>
  absl::Status Run(Array<T, N>& array, std::span<const T> values, Op op, const char* how,
                   WithFunction with_function) const {
    const auto merge = [&](std::byte* out, std::span<const int64_t> starts,
                           const int64_t* positions) {
      with_function([&](auto& combine) {
        for (size_t d = 0; d + 1 < starts.size(); ++d) {
          T merged = values[positions[starts[d]]];
          for (int64_t p = starts[d] + 1; p < starts[d + 1]; ++p) {
            internal::Assign<T>(&merged, combine(std::as_const(merged), values[positions[p]]));
          }
          std::memcpy(out + (d * sizeof(T)), &merged, sizeof(T));
        }
      });
    };
    const auto apply = [&](std::byte* block, std::span<const int64_t> offsets,
                           const std::byte* in) {
      with_function([&](auto& combine) {
        internal::ForEachPrefetched(
            std::ssize(offsets),
            [=](int64_t d) { return reinterpret_cast<T*>(block) + offsets[d]; },
            [&](int64_t d, T* element) {
              internal::Assign<T>(element, combine(std::as_const(*element),
                                                   internal::LoadBytes<T>(in + (d * sizeof(T)))));
            });
      });
    };
    return routes_->Scatter(Core(array), NewBatch(Kind::kAccumulate, op).From(values), how, merge,
                            apply);
  }

  internal::Handle<std::shared_ptr<const internal::Routes>> routes_;
};

}  // namespace garray

#endif  // GARRAY_ARRAY_INDEX_PLAN_H_

#ifndef GARRAY_ARRAY_ANY_ARRAY_H_
#define GARRAY_ARRAY_ANY_ARRAY_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/array/any_buffer.h"
#include "garray/array/any_local_view.h"
#include "garray/array/array.h"
#include "garray/array/internal/array_core.h"
#include "garray/base/any_value.h"
#include "garray/base/element_type.h"
#include "garray/base/internal/caller.h"
#include "garray/base/internal/handle.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/layout/any_box.h"
#include "garray/layout/any_distribution.h"
#include "garray/rma/request.h"
#include "garray/team/team.h"

namespace garray {

class AnySlice;
namespace internal {
struct AnyArrayAccess;
}  // namespace internal

// As ArrayOptions. The lists are empty, or have an entry for each dimension.
struct AnyArrayOptions {
  std::string name = {};
  std::optional<AnyValue> fill = {};
  AnyIndex ghosts = {};
  std::vector<bool> periodic = {};
};

// An array whose element type and number of dimensions are run-time values: for language bindings,
// and for programs that learn the type from a file. Array<T, N> is its typed face, and each
// converts to the other with no copy:
//
//   garray::AnyArray any = grid;
//   GARRAY_ASSIGN_OR_RETURN(auto same_grid, any.As<double, 2>());
//
// Each call means what Array's does, but returns every mistake, and never ends the job. A buffer of
// another type, or an index or a box with other dimensions, is InvalidArgument, and the message
// names both. A single value is converted, as by AnyValue::ConvertTo. In a collective call, one
// rank's mistake is every rank's error.
//
// Copies refer to the same array. Destroying one completes this rank's operations.
class AnyArray {
  using Caller = internal::Caller;  // Leave it out: it tells checked mode the line of a call.

 public:
  using Options = AnyArrayOptions;
  using Values = AnyBuffer<const void>;
  using Results = AnyBuffer<void>;
  // A list of indices, end to end: dims() coordinates for each.
  using Indices = std::span<const int64_t>;

  // Collective.
  static absl::StatusOr<AnyArray> Create(const Team& team, ElementType type, const AnyIndex& shape,
                                         const Options& options = {});
  static absl::StatusOr<AnyArray> Create(const Team& team, ElementType type,
                                         const AnyDistribution& distribution,
                                         const Options& options = {});
  static absl::StatusOr<AnyArray> CreateLike(const AnyArray& other, ElementType type,
                                             std::string name = {},
                                             std::optional<AnyValue> fill = {});

  // NOLINTBEGIN(google-explicit-constructor)
  template <class T, int N>
  AnyArray(Array<T, N>& array) : core_(internal::ArrayAccess::CoreOf(array)) {}
  template <class T, int N>
  AnyArray(Array<T, N>&& array) : AnyArray(array) {}
  // NOLINTEND(google-explicit-constructor)

  // Returns InvalidArgument, naming both, unless the array holds T in N dimensions. Of a struct it
  // can check only the size.
  template <class T, int N = 1>
  absl::StatusOr<Array<T, N>> As() const {
    GARRAY_RETURN_IF_ERROR(CheckIs(kElementType<T>, N));
    return internal::ArrayAccess::Share<T, N>(core_.pointer());
  }

  AnyArray(const AnyArray&) = default;
  AnyArray(AnyArray&&) noexcept = default;
  AnyArray& operator=(AnyArray other) noexcept {
    std::swap(core_, other.core_);
    return *this;
  }
  ~AnyArray() {
    if (core_) core_->Drop();
  }

  // Collective. Frees the memory now, for every face and copy.
  absl::Status Free() { return core_->Free(); }

  const Team& team() const { return core_->team(); }
  const std::string& name() const { return core_->name(); }
  ElementType type() const { return core_->type(); }
  int dims() const { return core_->layout().dims(); }
  AnyIndex shape() const { return core_->layout().shape(); }
  int64_t size() const { return core_->layout().size(); }
  AnyBox bounds() const { return distribution().bounds(); }
  AnyDistribution distribution() const { return AnyDistribution(core_->layout().WithoutGhosts()); }

  // This rank's elements, in place.
  absl::StatusOr<AnyLocalView> Local() const;
  // While the result lives, a view from Local() stays valid even if the array is freed. That keeps
  // the blocks of the whole node in memory.
  std::shared_ptr<const void> KeepLocalMemory() const { return core_->window().KeepMemory(); }

  // A box of the array, for the algorithms of algorithms/any_algorithms.h.
  AnySlice Slice(AnyBox box) const;

  // ---- One element. Done at the owner on return. ----

  absl::StatusOr<AnyValue> Get(const AnyIndex& index, Caller caller = {}) const;
  absl::Status Put(const AnyIndex& index, const AnyValue& value, Caller caller = {});

  // Atomic.
  absl::StatusOr<AnyValue> Load(const AnyIndex& index, Caller caller = {}) const;
  absl::Status Store(const AnyIndex& index, const AnyValue& value, Caller caller = {});
  absl::Status Accumulate(const AnyIndex& index, const AnyValue& value, Op op = Op::kSum,
                          Caller caller = {});
  absl::StatusOr<AnyValue> FetchOp(const AnyIndex& index, const AnyValue& value, Op op,
                                   Caller caller = {});
  absl::StatusOr<AnyValue> FetchAdd(const AnyIndex& index, const AnyValue& value,
                                    Caller caller = {});
  absl::StatusOr<AnyValue> CompareExchange(const AnyIndex& index, const AnyValue& expected,
                                           const AnyValue& desired, Caller caller = {});

  // ---- A box. Done at the owners on return. ----

  absl::Status Get(const AnyBox& box, const Results& results, Caller caller = {}) const;
  absl::Status Put(const AnyBox& box, const Values& values, Caller caller = {});

  // Each element atomically. The buffers of FetchOp have no strides.
  absl::Status Accumulate(const AnyBox& box, const Values& values, Op op = Op::kSum,
                          Caller caller = {});
  absl::Status AccumulateScaled(const AnyBox& box, const Values& values, const AnyValue& scale,
                                Caller caller = {});
  absl::Status FetchOp(const AnyBox& box, const Values& values, const Results& results, Op op,
                       Caller caller = {});
  absl::Status Load(const AnyBox& box, const Results& results, Caller caller = {}) const;

  // The box may wrap round the periodic dimensions.
  absl::Status GetPeriodic(const AnyBox& box, const Results& results, Caller caller = {}) const;
  absl::Status PutPeriodic(const AnyBox& box, const Values& values, Caller caller = {});
  absl::Status AccumulatePeriodic(const AnyBox& box, const Values& values, Op op = Op::kSum,
                                  Caller caller = {});

  // ---- A list of indices. Done at the owners on return. One `value` serves all indices. ----

  absl::Status Gather(Indices indices, const Results& results, Caller caller = {}) const;
  absl::Status Scatter(Indices indices, const Values& values, Caller caller = {});
  absl::Status ScatterAccumulate(Indices indices, const Values& values, Op op = Op::kSum,
                                 Caller caller = {});
  absl::Status ScatterAccumulate(Indices indices, const AnyValue& value, Op op = Op::kSum,
                                 Caller caller = {});
  absl::Status FetchOp(Indices indices, const Values& values, const Results& results, Op op,
                       Caller caller = {});

  // The same for whole rows, with one number for each.
  absl::Status GatherRows(Indices rows, const Results& results, Caller caller = {}) const;
  absl::Status ScatterRows(Indices rows, const Values& values, Caller caller = {});
  absl::Status ScatterAccumulateRows(Indices rows, const Values& values, Op op = Op::kSum,
                                     Caller caller = {});

  // ---- The same as collectives, which the owners apply. Much faster on the rma transport. ----

  absl::Status CollectiveGather(Indices indices, const Results& results) const;
  absl::Status CollectiveScatter(Indices indices, const Values& values);
  absl::Status CollectiveScatterAccumulate(Indices indices, const Values& values, Op op = Op::kSum);
  absl::Status CollectiveScatterAccumulate(Indices indices, const AnyValue& value,
                                           Op op = Op::kSum);
  absl::Status CollectiveGatherRows(Indices rows, const Results& results) const;
  absl::Status CollectiveScatterRows(Indices rows, const Values& values);
  absl::Status CollectiveScatterAccumulateRows(Indices rows, const Values& values,
                                               Op op = Op::kSum);

  // ---- Started on return, and done after a flush. ----

  // The buffer stays borrowed until a flush of either kind, or until `request` is done.
  absl::Status GetAsync(const AnyBox& box, const AnyAsyncBuffer<void>& results,
                        Request* request = nullptr, Caller caller = {}) const;
  absl::Status PutAsync(const AnyBox& box, const AnyAsyncBuffer<const void>& values,
                        Request* request = nullptr, Caller caller = {});
  absl::Status AccumulateAsync(const AnyBox& box, const AnyAsyncBuffer<const void>& values,
                               Op op = Op::kSum, Request* request = nullptr, Caller caller = {});
  absl::Status AccumulateScaledAsync(const AnyBox& box, const AnyAsyncBuffer<const void>& values,
                                     const AnyValue& scale, Request* request = nullptr,
                                     Caller caller = {});

  // The forms on lists, which borrow only the results.
  absl::Status GatherAsync(Indices indices, const AnyAsyncBuffer<void>& results,
                           Request* request = nullptr, Caller caller = {}) const;
  absl::Status ScatterAsync(Indices indices, const Values& values, Request* request = nullptr,
                            Caller caller = {});
  absl::Status ScatterAccumulateAsync(Indices indices, const Values& values, Op op = Op::kSum,
                                      Request* request = nullptr, Caller caller = {});
  absl::Status ScatterAccumulateAsync(Indices indices, const AnyValue& value, Op op = Op::kSum,
                                      Request* request = nullptr, Caller caller = {});
  absl::Status GatherRowsAsync(Indices rows, const AnyAsyncBuffer<void>& results,
                               Request* request = nullptr, Caller caller = {}) const;
  absl::Status ScatterRowsAsync(Indices rows, const Values& values, Request* request = nullptr,
                                Caller caller = {});
  absl::Status ScatterAccumulateRowsAsync(Indices rows, const Values& values, Op op = Op::kSum,
                                          Request* request = nullptr, Caller caller = {});

  // These copy `value`, and borrow nothing.
  absl::Status PutAsync(const AnyIndex& index, const AnyValue& value, Caller caller = {});
  absl::Status AccumulateAsync(const AnyIndex& index, const AnyValue& value, Op op = Op::kSum,
                               Caller caller = {});

  // Completes this rank's operations on `rank`, or on all ranks, at their targets.
  absl::Status Flush(int rank) const;
  void FlushAll() const { core_->Flush(std::nullopt); }

  // Waits only until their buffers are free, and their gets have arrived.
  absl::Status FlushLocal(int rank) const;
  void FlushLocalAll() const { core_->FlushLocal(std::nullopt); }

 private:
  friend struct internal::AnyArrayAccess;

  explicit AnyArray(std::shared_ptr<internal::ArrayCore> core) : core_(std::move(core)) {}

  // Collective, also where `layout` is an error.
  static absl::StatusOr<AnyArray> Make(const Team& team, ElementType type,
                                       absl::StatusOr<internal::Layout> layout,
                                       const Options& options);

  absl::Status CheckIs(ElementType asked, int asked_dims) const;

  internal::Handle<std::shared_ptr<internal::ArrayCore>> core_;
};

// A box of an AnyArray, or all of it, as an operand of the algorithms. It borrows the array.
class AnySlice {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor)
  AnySlice(const AnyArray& array) : AnySlice(array, array.bounds()) {}

  const AnyArray& array() const { return *array_; }
  const AnyBox& box() const { return box_; }

 private:
  friend class AnyArray;

  AnySlice(const AnyArray& array, AnyBox box) : array_(&array), box_(std::move(box)) {}

  const AnyArray* array_;
  AnyBox box_;
};

inline AnySlice AnyArray::Slice(AnyBox box) const { return {*this, std::move(box)}; }

// The way in for the library's other packages.
struct internal::AnyArrayAccess {
  static const std::shared_ptr<ArrayCore>& CoreOf(const AnyArray& array) {
    return array.core_.pointer();
  }
};

}  // namespace garray

#endif  // GARRAY_ARRAY_ANY_ARRAY_H_

#ifndef GARRAY_ARRAY_ARRAY_H_
#define GARRAY_ARRAY_ARRAY_H_

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <type_traits>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/array/buffer.h"
#include "garray/array/internal/array_core.h"
#include "garray/array/internal/batch.h"
#include "garray/array/internal/batch_collective.h"
#include "garray/array/internal/typed_access.h"
#include "garray/array/local_view.h"
#include "garray/array/slice.h"
#include "garray/base/internal/arguments.h"
#include "garray/base/internal/caller.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/handle.h"
#include "garray/base/internal/memory.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/layout/box.h"
#include "garray/layout/distribution.h"
#include "garray/rma/internal/window.h"
#include "garray/rma/request.h"
#include "garray/team/team.h"

namespace garray {

// The same on every rank.
template <class T, int N = 1>
struct ArrayOptions {
  std::string name = {};       // For messages.
  std::optional<T> fill = {};  // The first value of every element. Without it, all bytes are zero.

  // How many ghost cells each block has on either side, by dimension. See Halo.
  Index<N> ghosts = {};
  // The dimensions that wrap round, for ghost cells and for the periodic transfers.
  std::array<bool, N> periodic = {};
};

// An N-dimensional array whose elements are spread over the ranks of a team. Any rank reaches any
// element by its global index. docs/memory-model.md says when others see the result.
//
// Calls are one-sided, that is, made by one rank alone, unless they say that they are collective.
// Those that return a status check everything first, and change nothing if they fail: OutOfRange
// for a box outside the array, InvalidArgument for a reversed box, a buffer of the wrong size or an
// operation that T lacks. In a call on one element the same mistakes are bugs, and end the job.
//
// The destructor completes this rank's operations and waits for no other rank's. The memory is
// freed by a later collective, once every rank has destroyed its handle.
template <class T, int N>
class Array {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T> && !std::is_array_v<T>,
                "an element must be trivially copyable, and neither const nor a built-in array");
  static_assert(alignof(T) <= internal::kCacheLine, "blocks are aligned to at most 64 bytes");

  using Caller = internal::Caller;  // Leave it out: it tells checked mode the line of a call.
  template <class Item>
  using List = internal::List<Item>;  // As std::span<Item>.
  using IndexList = List<const Index<N>>;
  using RowList = List<const int64_t>;

 public:
  using value_type = T;
  using Options = ArrayOptions<T, N>;
  using Indices = std::span<const Index<N>>;

  // Collective. Makes an array in blocks, or with the given distribution, and fills it before any
  // rank returns. Returns ResourceExhausted if some node lacks the memory.
  static absl::StatusOr<Array> Create(const Team& team, const Index<N>& shape,
                                      const Options& options = {}) {
    return Make(team, internal::Layout::OnRanks(internal::Coordinates(shape), {}, team.size()),
                options);
  }
  static absl::StatusOr<Array> Create(const Team& team, const Distribution<N>& distribution,
                                      const Options& options = {}) {
    return Make(team, internal::DistributionAccess::LayoutOf(distribution), options);
  }

  // Collective. Makes an array with the team, the distribution, the ghost cells and the periodic
  // dimensions of `other`, which may hold another type. It copies no element.
  template <class Other>
  static absl::StatusOr<Array> CreateLike(const Array<Other, N>& other, std::string name = {},
                                          std::optional<T> fill = {}) {
    const internal::ArrayCore& model = *other.core_;
    Options options = {std::move(name), fill, internal::ToIndex<N>(model.layout().ghosts())};
    for (int d = 0; d < N; ++d) options.periodic[d] = model.periodic(d);
    return Create(other.team(), other.distribution(), options);
  }

  Array(Array&& other) noexcept { Swap(other); }
  Array& operator=(Array&& other) noexcept {
    Array taken(std::move(other));
    Swap(taken);
    return *this;
  }
  ~Array() {
    if (core_) core_->Drop();
  }

  // Collective. Frees the memory now. Afterwards, reaching for an element is an error.
  absl::Status Free() { return core_->Free(); }

  const Team& team() const { return core_->team(); }
  const std::string& name() const { return core_->name(); }
  const Distribution<N>& distribution() const { return *distribution_; }
  Index<N> shape() const { return distribution_->shape(); }
  int64_t extent(int d) const { return distribution_->extent(d); }
  int64_t size() const { return distribution_->size(); }
  Box<N> bounds() const { return distribution_->bounds(); }
  int Owner(const Index<N>& index) const { return distribution_->Owner(index); }

  // This rank's elements, in place.
  LocalView<T, N> Local() { return View<T>(); }
  LocalView<const T, N> Local() const { return View<const T>(); }

  // A box of the array, for the whole-array algorithms.
  ArraySlice<T, N> Slice(const Box<N>& box) { return {*core_, box}; }
  ArraySlice<const T, N> Slice(const Box<N>& box) const { return {*core_, box}; }

  // ---- One element. Done at the owner on return. ----

  // Not atomic.
  T Get(const Index<N>& index, Caller caller = {}) const { return typed(caller).Get(index); }
  void Put(const Index<N>& index, const T& value, Caller caller = {}) {
    typed(caller).Put(index, value, kBlocking);
  }

  // Atomic. The fetching forms return the value from before.
  T Load(const Index<N>& index, Caller caller = {}) const { return typed(caller).Load(index); }
  void Store(const Index<N>& index, const T& value, Caller caller = {}) {
    Accumulate(index, value, Op::kReplace, caller);
  }
  void Accumulate(const Index<N>& index, const T& value, Op op = Op::kSum, Caller caller = {}) {
    typed(caller).Accumulate(index, value, op, kBlocking);
  }
  T FetchOp(const Index<N>& index, const T& value, Op op, Caller caller = {}) {
    return typed(caller).FetchOp(index, value, op);
  }
  T FetchAdd(const Index<N>& index, const T& value, Caller caller = {})
    requires internal::Number<T>
  {
    return FetchOp(index, value, Op::kSum, caller);
  }
  // Stores `desired` if the element equals `expected`. Returns the element from before either way.
  T CompareExchange(const Index<N>& index, T expected, T desired, Caller caller = {})
    requires internal::Integer<T>
  {
    return typed(caller).CompareExchange(index, expected, desired);
  }

  // ---- A box. Done at the owners on return. A buffer may be part of the array itself. ----

  // Not atomic.
  absl::Status Get(const Box<N>& box, Buffer<T, N> results, Caller caller = {}) const {
    return typed(caller).Get(box, results, kBlocking, nullptr);
  }
  absl::Status Put(const Box<N>& box, Buffer<const T, N> values, Caller caller = {}) {
    return typed(caller).Put(box, values, kBlocking, nullptr);
  }

  // Combines `values` into `box`, each element atomically.
  absl::Status Accumulate(const Box<N>& box, Buffer<const T, N> values, Op op = Op::kSum,
                          Caller caller = {}) {
    return typed(caller).Accumulate(box, values, op, nullptr, kBlocking, nullptr);
  }
  // Adds `scale` times `values`, each element atomically.
  absl::Status AccumulateScaled(const Box<N>& box, Buffer<const T, N> values, T scale,
                                Caller caller = {})
    requires internal::Number<T>
  {
    return typed(caller).Accumulate(box, values, Op::kSum, &scale, kBlocking, nullptr);
  }
  // Accumulate, which also sets `results` to the elements from before. The two have no gaps, and
  // may be the same.
  absl::Status FetchOp(const Box<N>& box, std::span<const T> values, std::span<T> results, Op op,
                       Caller caller = {}) {
    return typed(caller).FetchOp(box, values, results, op);
  }
  // Get, with each element read atomically.
  absl::Status Load(const Box<N>& box, Buffer<T, N> results, Caller caller = {}) const {
    return typed(caller).Load(box, results);
  }

  // Get, Put and Accumulate for a box that may leave the array along its periodic dimensions, and
  // wraps round. The box of a put is at most as long as the array.
  absl::Status GetPeriodic(const Box<N>& box, Buffer<T, N> results, Caller caller = {}) const {
    return typed(caller).RunPeriodic({.kind = Kind::kGet, .results = results.data()}, box, results);
  }
  absl::Status PutPeriodic(const Box<N>& box, Buffer<const T, N> values, Caller caller = {}) {
    return typed(caller).RunPeriodic({.kind = Kind::kPut, .values = values.data()}, box, values);
  }
  absl::Status AccumulatePeriodic(const Box<N>& box, Buffer<const T, N> values, Op op = Op::kSum,
                                  Caller caller = {}) {
    return typed(caller).RunPeriodic({.kind = Kind::kAccumulate, .values = values.data(), .op = op},
                                     box, values);
  }

  // ---- A list of indices. Done at the owners on return. ----
  //
  // Lists have one length, and results come in the order of the indices. An index outside the array
  // is OutOfRange, naming its position. Results may replace the indices or the values in place. The
  // only list that may lie in the array itself is the indices of a gather.

  // Not atomic. Of values for the same index, the last one wins.
  absl::Status Gather(IndexList indices, List<T> results, Caller caller = {}) const {
    return RunBatch(*core_, Batch::Of(Kind::kGet, indices).Into(results), caller);
  }
  absl::Status Scatter(IndexList indices, List<const T> values, Caller caller = {}) {
    return RunBatch(*core_, Batch::Of(Kind::kPut, indices).From(values), caller);
  }

  // Each update is atomic, and those of one element apply in order. One `value` serves all indices.
  absl::Status ScatterAccumulate(IndexList indices, List<const T> values, Op op = Op::kSum,
                                 Caller caller = {}) {
    return RunBatch(*core_, Batch::Of(Kind::kAccumulate, indices, op).From(values), caller);
  }
  absl::Status ScatterAccumulate(IndexList indices, T value, Op op = Op::kSum, Caller caller = {}) {
    return RunBatch(*core_, Batch::Of(Kind::kAccumulate, indices, op).FromOne(value), caller);
  }
  template <internal::MistakenFor<T> Values>
  absl::Status ScatterAccumulate(IndexList indices, const Values& values, Op op = Op::kSum,
                                 Caller caller = {}) {
    return ScatterAccumulate(indices, std::span(values), op, caller);
  }
  // The same, which also sets `results` to the element from before each update.
  absl::Status FetchOp(IndexList indices, List<const T> values, List<T> results, Op op,
                       Caller caller = {}) {
    return RunBatch(*core_, Batch::Of(Kind::kGetAccumulate, indices, op).From(values).Into(results),
                    caller);
  }

  // The same for whole rows, which are slices along the first dimension. The values or the results
  // are one row after another, each in row-major order. Atomicity is by element.
  absl::Status GatherRows(RowList rows, List<T> results, Caller caller = {}) const {
    return RunBatch(*core_, Batch::OfRows(Kind::kGet, rows).Into(results), caller);
  }
  absl::Status ScatterRows(RowList rows, List<const T> values, Caller caller = {}) {
    return RunBatch(*core_, Batch::OfRows(Kind::kPut, rows).From(values), caller);
  }
  absl::Status ScatterAccumulateRows(RowList rows, List<const T> values, Op op = Op::kSum,
                                     Caller caller = {}) {
    return RunBatch(*core_, Batch::OfRows(Kind::kAccumulate, rows, op).From(values), caller);
  }

  // ---- The same as collectives, which the owners apply. Much faster on the rma transport. ----
  //
  // Each rank passes its own lists, which may be empty. They begin and end with a Sync. If any
  // rank's lists are wrong, all get the error and nothing is applied.

  absl::Status CollectiveGather(IndexList indices, List<T> results) const {
    return GatherCollectively(*core_, Batch::Of(Kind::kGet, indices).Into(results));
  }
  absl::Status CollectiveScatter(IndexList indices, List<const T> values) {
    return CollectiveScatterAccumulate(indices, values, Op::kReplace);
  }
  absl::Status CollectiveScatterAccumulate(IndexList indices, List<const T> values,
                                           Op op = Op::kSum) {
    return ScatterWithOp(*core_, Batch::Of(Kind::kAccumulate, indices, op).From(values));
  }
  absl::Status CollectiveScatterAccumulate(IndexList indices, T value, Op op = Op::kSum) {
    return ScatterWithOp(*core_, Batch::Of(Kind::kAccumulate, indices, op).FromOne(value));
  }
  template <internal::MistakenFor<T> Values>
  absl::Status CollectiveScatterAccumulate(IndexList indices, const Values& values,
                                           Op op = Op::kSum) {
    return CollectiveScatterAccumulate(indices, std::span(values), op);
  }
  // The owner sets `element = combine(element, value)` for each value, which may be of any
  // trivially copyable type. One rank's values keep their order. `combine` does not communicate.
  template <std::ranges::range Values, class V = std::ranges::range_value_t<Values>,
            internal::NotOp Function>
    requires std::is_trivially_copyable_v<V>
  absl::Status CollectiveScatterAccumulate(IndexList indices, const Values& values,
                                           Function combine) {
    return internal::ScatterWithFunction<T, V>(
        *core_, Batch::Of(Kind::kAccumulate, indices).From(List<const V>(values)),
        internal::CheckedCombiner<T, V>(combine));
  }

  absl::Status CollectiveGatherRows(RowList rows, List<T> results) const {
    return MoveRowsCollectively(*core_, Batch::OfRows(Kind::kGet, rows).Into(results));
  }
  absl::Status CollectiveScatterRows(RowList rows, List<const T> values) {
    return CollectiveScatterAccumulateRows(rows, values, Op::kReplace);
  }
  absl::Status CollectiveScatterAccumulateRows(RowList rows, List<const T> values,
                                               Op op = Op::kSum) {
    return MoveRowsCollectively(*core_, Batch::OfRows(Kind::kAccumulate, rows, op).From(values));
  }

  // ---- Started on return, and done after a flush. ----

  // The buffer stays borrowed until a flush of either kind, or until `request` is done. A
  // transfer that fails completes all earlier ones, so returning its error frees no borrowed
  // buffer.
  absl::Status GetAsync(const Box<N>& box, AsyncBuffer<T, N> results, Request* request = nullptr,
                        Caller caller = {}) const {
    return typed(caller).Get(box, results, kAsync, request);
  }
  absl::Status PutAsync(const Box<N>& box, AsyncBuffer<const T, N> values,
                        Request* request = nullptr, Caller caller = {}) {
    return typed(caller).Put(box, values, kAsync, request);
  }
  absl::Status AccumulateAsync(const Box<N>& box, AsyncBuffer<const T, N> values, Op op = Op::kSum,
                               Request* request = nullptr, Caller caller = {}) {
    return typed(caller).Accumulate(box, values, op, nullptr, kAsync, request);
  }
  absl::Status AccumulateScaledAsync(const Box<N>& box, AsyncBuffer<const T, N> values, T scale,
                                     Request* request = nullptr, Caller caller = {})
    requires internal::Number<T>
  {
    return typed(caller).Accumulate(box, values, Op::kSum, &scale, kAsync, request);
  }

  // The forms on lists. They have read the indices and the values on return, and borrow only the
  // results. On the rma transport they are done by then too.
  absl::Status GatherAsync(IndexList indices, List<T> results, Request* request = nullptr,
                           Caller caller = {}) const {
    return RunBatch(*core_, Batch::Of(Kind::kGet, indices).Into(results).Async(request), caller);
  }
  absl::Status ScatterAsync(IndexList indices, List<const T> values, Request* request = nullptr,
                            Caller caller = {}) {
    return RunBatch(*core_, Batch::Of(Kind::kPut, indices).From(values).Async(request), caller);
  }
  absl::Status ScatterAccumulateAsync(IndexList indices, List<const T> values, Op op = Op::kSum,
                                      Request* request = nullptr, Caller caller = {}) {
    return RunBatch(*core_, Batch::Of(Kind::kAccumulate, indices, op).From(values).Async(request),
                    caller);
  }
  template <std::convertible_to<T> Value>
    requires(!std::is_array_v<Value>)
  absl::Status ScatterAccumulateAsync(IndexList indices, const Value& value, Op op = Op::kSum,
                                      Request* request = nullptr, Caller caller = {}) {
    const auto each = static_cast<T>(value);
    return RunBatch(*core_, Batch::Of(Kind::kAccumulate, indices, op).FromOne(each).Async(request),
                    caller);
  }
  absl::Status GatherRowsAsync(RowList rows, List<T> results, Request* request = nullptr,
                               Caller caller = {}) const {
    return RunBatch(*core_, Batch::OfRows(Kind::kGet, rows).Into(results).Async(request), caller);
  }
  absl::Status ScatterRowsAsync(RowList rows, List<const T> values, Request* request = nullptr,
                                Caller caller = {}) {
    return RunBatch(*core_, Batch::OfRows(Kind::kPut, rows).From(values).Async(request), caller);
  }
  absl::Status ScatterAccumulateRowsAsync(RowList rows, List<const T> values, Op op = Op::kSum,
                                          Request* request = nullptr, Caller caller = {}) {
    return RunBatch(*core_, Batch::OfRows(Kind::kAccumulate, rows, op).From(values).Async(request),
                    caller);
  }

  // These copy `value`, and borrow nothing.
  void PutAsync(const Index<N>& index, const T& value, Caller caller = {}) {
    typed(caller).Put(index, value, kAsync);
  }
  void AccumulateAsync(const Index<N>& index, const T& value, Op op = Op::kSum,
                       Caller caller = {}) {
    typed(caller).Accumulate(index, value, op, kAsync);
  }

  // Completes this rank's operations on `rank`, or on all ranks, at their targets.
  void Flush(int rank) const { core_->Flush(rank); }
  void FlushAll() const { core_->Flush(std::nullopt); }

  // Waits only until their buffers are free, and their gets have arrived.
  void FlushLocal(int rank) const { core_->FlushLocal(rank); }
  void FlushLocalAll() const { core_->FlushLocal(std::nullopt); }

 private:
  friend struct internal::ArrayAccess;
  template <class, int>
  friend class Array;

  using Batch = internal::Batch;
  using Kind = internal::Access::Kind;

  static constexpr bool kBlocking = true;
  static constexpr bool kAsync = false;

  explicit Array(std::shared_ptr<internal::ArrayCore> core)
      : core_(std::move(core)),
        window_(&core_->inline_window()),
        distribution_(std::make_unique<const Distribution<N>>(
            internal::DistributionAccess::Wrap<N>(core_->layout().WithoutGhosts()))) {}

  static absl::StatusOr<Array> Make(const Team& team,
                                    const absl::StatusOr<internal::Layout>& layout,
                                    const Options& options) {
    internal::ArrayCore::Spec spec = {.name = options.name,
                                      .type = kElementType<T>,
                                      .ghosts = internal::Coordinates(options.ghosts)};
    if (options.fill) {
      spec.fill = &*options.fill;
      spec.fill_text = internal::ValueText(*options.fill);
    }
    std::ranges::copy(options.periodic, spec.periodic.begin());
    GARRAY_ASSIGN_OR_RETURN(auto core, internal::ArrayCore::Create(team, layout, spec));
    return Array(std::move(core));
  }

  internal::TypedAccess<T, N> typed(Caller caller) const { return {core_, *window_, caller}; }

  void Swap(Array& other) noexcept {
    std::swap(core_, other.core_);
    std::swap(window_, other.window_);
    std::swap(distribution_, other.distribution_);
  }

  template <class Element>
  LocalView<Element, N> View() const {
    return {reinterpret_cast<T*>(core_->OwnBlock()), core_->layout(), team().rank(),
            team().options().check};
  }

  // Shared with any AnyArray, UpdateBuffer or Halo of it.
  internal::Handle<std::shared_ptr<internal::ArrayCore>> core_;
  // The core's inline_window(), kept here to save each access a load.
  const internal::Window* window_ = &internal::Window::Closed();
  internal::Handle<std::unique_ptr<const Distribution<N>>> distribution_;
};

// The way in for the library's other packages.
struct internal::ArrayAccess {
  template <class T, int N>
  static const std::shared_ptr<ArrayCore>& CoreOf(const Array<T, N>& array) {
    return array.core_.pointer();
  }
  template <class T, int N>
  static const ArrayCore& CoreOf(const ArraySlice<T, N>& slice) {
    return *slice.core_;
  }

  // `core` holds T in N dimensions.
  template <class T, int N>
  static Array<T, N> Share(std::shared_ptr<ArrayCore> core) {
    return Array<T, N>(std::move(core));
  }
  // `core` holds T. If it has fewer than N dimensions, the rest of `box` is ignored.
  template <class T, int N>
  static ArraySlice<T, N> Slice(const ArrayCore& core, const Box<N>& box) {
    return {core, box};
  }
};

}  // namespace garray

#endif  // GARRAY_ARRAY_ARRAY_H_

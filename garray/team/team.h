#ifndef GARRAY_TEAM_TEAM_H_
#define GARRAY_TEAM_TEAM_H_

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/base/internal/arguments.h"
#include "garray/base/internal/combine.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/handle.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/team/internal/collective.h"
#include "garray/team/team_options.h"

namespace garray {

class Team;

namespace internal {

TeamState& StateOf(const Team& team);

// Makes the handle of a new team, whose last copy leaves it. `parent`, if any, stays alive as long.
Team MakeTeam(const std::shared_ptr<TeamState>& state, const std::optional<Team>& parent);

// A contiguous range as a span, and any other value as a span of one.
template <class Values>
auto AsSpan(Values& values) {
  if constexpr (std::ranges::contiguous_range<Values>) {
    return std::span(std::ranges::data(values), std::ranges::size(values));
  } else {
    return std::span<Values>(&values, 1);
  }
}

template <class Values>
using ValueOf = typename decltype(AsSpan(std::declval<Values&>()))::value_type;

template <class Values>
Elements ToRead(const Values& values) {
  using T = ValueOf<const Values>;
  static_assert(std::is_trivially_copyable_v<T>,
                "pass one trivially copyable value, or a contiguous range of them");
  static_assert(!std::is_pointer_v<T>, "a pointer means nothing on other ranks: pass a span");
  const std::span<const T> span = AsSpan(values);
  return {kElementType<T>, const_cast<T*>(span.data()), std::ssize(span)};
}

template <class T, class Values>
Elements ToWrite(Values& values) {
  return ToRead(std::span<T>(AsSpan(values)));  // Compiles only for writable elements of type T.
}

}  // namespace internal

// A group of ranks that hold arrays together. garray::Run makes one, and so does
// TeamFromCommunicator in garray/mpi_interop.h.
//
// A collective call is made by every rank, in the same order, and returns the same status on each.
// If ranks pass different arguments, they get InvalidArgument and nothing happens. If they enter
// different collectives, or one destroys its team early, they get FailedPrecondition, then and in
// every later collective. So they do if the job is deadlocked: see docs/debugging.md.
//
// Copies refer to the same team, and its arrays keep it alive. The destructor waits for nobody: an
// unclosed team is freed, once all have destroyed it, by a collective of its parent; or if it has
// none, when its ranks next make a team, or by MPI_Finalize.
//
// Below, `values`, `source` and `destination` are each one trivially copyable value or a contiguous
// range of them, such as a vector or a span.
class Team {
 public:
  int rank() const { return rank_; }
  int size() const { return size_; }
  const TeamOptions& options() const;
  // The ranks that share memory with this one, itself included, ascending.
  std::span<const int> node_ranks() const;

  // Collective. Afterwards, every operation and local store that any rank made before on the arrays
  // of the team and its sub-teams is visible to all. In checked mode, it returns Aborted if some of
  // those raced.
  absl::Status Sync() const;

  // Completes this rank's operations on the arrays of the team and its sub-teams. Not collective.
  // An array with nothing pending costs no MPI call.
  void FlushAll() const;

  // Serves other nodes' operations on this rank. Not collective. Call it now and then in a long
  // computation, or set TeamOptions::progress_thread.
  void Progress() const;

  // Collective. Returns the `status` of the lowest rank on which it is not OK. Use it after a step
  // that may fail on some ranks only. It is a barrier, but completes no operation.
  absl::Status Agree(const absl::Status& status) const;
  // The same, to begin a collective of your own with the checks that garray's have: the ranks must
  // name one `operation`, and describe its `arguments` with the same text.
  absl::Status Agree(std::string_view operation, std::string_view arguments,
                     const absl::Status& status = absl::OkStatus()) const;

  // Collective. Returns ResourceExhausted, naming `purpose`, if some host lacks the free RAM for
  // the `bytes` that each of its ranks is about to allocate.
  absl::Status CheckMemory(std::string_view purpose, int64_t bytes) const;

  // Collective. Returns the sub-team of the ranks that pass the same `color`, which is not
  // negative. They are ordered by `key`, then by their rank here.
  absl::StatusOr<Team> Split(int color, int key = 0) const;
  // The same for the ranks that pass `joins`. The others take part in the call, and get no team.
  absl::StatusOr<std::optional<Team>> SplitIf(bool joins, int color = 0, int key = 0) const;

  // Collective. Frees the team, its arrays and its sub-teams; using any of them afterwards is an
  // error, and destroying them is harmless. Inside an exchange on any of them it is refused.
  absl::Status Close() const;

  // Collective. Copies the `values` of `root` into those of the others, which have the same size.
  template <class Values>
  absl::Status Broadcast(Values&& values, int root) const {
    static_assert(std::is_lvalue_reference_v<Values> || std::ranges::borrowed_range<Values>,
                  "a broadcast into a temporary would be lost");
    return internal::Broadcast(*state_, internal::ToWrite<internal::ValueOf<Values>>(values), root);
  }

  // Collective. Combines the ranks' `source`, element by element, with any `op` but kReplace.
  // `destination` has the same size, and is `source` itself or does not overlap it.
  //
  // Reduce sets it on `root` and ignores it elsewhere. AllReduce sets it everywhere. InclusiveScan
  // combines the ranks up to this one, and ExclusiveScan those before it, which on rank 0 leaves
  // the identity of `op`.
  template <class Source, class Destination>
  absl::Status Reduce(const Source& source, Destination&& destination, Op op, int root) const {
    return ReduceRange(internal::Reduction::kToRoot, source, destination, op, root);
  }
  template <class Source, class Destination>
  absl::Status AllReduce(const Source& source, Destination&& destination, Op op) const {
    return ReduceRange(internal::Reduction::kToAll, source, destination, op);
  }
  template <class Source, class Destination>
  absl::Status InclusiveScan(const Source& source, Destination&& destination, Op op) const {
    return ReduceRange(internal::Reduction::kInclusiveScan, source, destination, op);
  }
  template <class Source, class Destination>
  absl::Status ExclusiveScan(const Source& source, Destination&& destination, Op op) const {
    GARRAY_RETURN_IF_ERROR(
        ReduceRange(internal::Reduction::kExclusiveScan, source, destination, op));
    if (rank_ == 0) {
      std::ranges::fill(internal::AsSpan(destination),
                        internal::Identity<internal::ValueOf<const Source>>(op));
    }
    return absl::OkStatus();
  }

  // The same for one number, which is returned.
  template <internal::Number T>
  absl::StatusOr<T> AllReduce(T value, Op op) const {
    GARRAY_RETURN_IF_ERROR(AllReduce(value, value, op));
    return value;
  }
  template <internal::Number T>
  absl::StatusOr<T> InclusiveScan(T value, Op op) const {
    GARRAY_RETURN_IF_ERROR(InclusiveScan(value, value, op));
    return value;
  }
  template <internal::Number T>
  absl::StatusOr<T> ExclusiveScan(T value, Op op) const {
    GARRAY_RETURN_IF_ERROR(ExclusiveScan(value, value, op));
    return value;
  }

  // The same for a flag: kAnd asks whether it holds on all ranks, and kOr whether on any.
  template <std::same_as<bool> Flag>
  absl::StatusOr<bool> AllReduce(Flag flag, Op op) const {
    GARRAY_ASSIGN_OR_RETURN(const int result, AllReduce(flag ? 1 : 0, op));
    return result != 0;
  }

  // Collective. Combines one value from each rank, in rank order, with an associative function
  // that makes no garray or MPI call.
  template <class T, internal::NotOp Function>
  absl::StatusOr<T> AllReduce(T value, Function combine) const {
    GARRAY_RETURN_IF_ERROR(internal::AllReduceWith(
        *state_, internal::ToRead(std::span<T>(&value, 1)), [&](const void* earlier, void* later) {
          const T result = internal::CheckedCombiner<T>(combine)(internal::LoadBytes<T>(earlier),
                                                                 internal::LoadBytes<T>(later));
          std::memcpy(later, &result, sizeof(T));
        }));
    return value;
  }

  // Collective. Returns all ranks' `values`, joined in rank order. Their sizes may differ. Returns
  // InvalidArgument if the result would reach 2 GiB.
  template <class Values>
  absl::StatusOr<std::vector<internal::ValueOf<const Values>>> AllGather(
      const Values& values) const {
    using T = internal::ValueOf<const Values>;
    static_assert(!std::same_as<T, bool>, "std::vector<bool> is not contiguous: gather char");
    std::vector<T> all;
    GARRAY_RETURN_IF_ERROR(
        internal::AllGather(*state_, internal::ToRead(values), [&](int64_t count) {
          all.resize(count, internal::ZeroBytes<T>());
          return static_cast<void*>(all.data());
        }));
    return all;
  }

 private:
  friend internal::TeamState& internal::StateOf(const Team& team);
  friend Team internal::MakeTeam(const std::shared_ptr<internal::TeamState>& state,
                                 const std::optional<Team>& parent);

  explicit Team(std::shared_ptr<internal::TeamState> state);

  template <class Source, class Destination>
  absl::Status ReduceRange(internal::Reduction kind, const Source& source, Destination& destination,
                           Op op, int root = 0) const {
    using T = internal::ValueOf<const Source>;
    static_assert(internal::Number<T>, "an Op reduces numbers: pass AllReduce a function instead");
    return internal::Reduce(*state_, kind, internal::ToRead(source),
                            internal::ToWrite<T>(destination), op, root);
  }

  internal::Handle<std::shared_ptr<internal::TeamState>> state_;
  int rank_;
  int size_;
};

inline internal::TeamState& internal::StateOf(const Team& team) { return *team.state_; }

}  // namespace garray

#endif  // GARRAY_TEAM_TEAM_H_

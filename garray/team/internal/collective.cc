#include "garray/team/internal/collective.h"

#include <mpi.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "garray/base/internal/catch.h"
#include "garray/base/internal/combine.h"
#include "garray/base/internal/element.h"
#include "garray/base/internal/memory.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/team/internal/deadlock.h"
#include "garray/team/internal/lockstep.h"
#include "garray/team/internal/mpi_util.h"
#include "garray/team/internal/pending.h"
#include "garray/team/internal/team_state.h"

namespace garray::internal {
namespace {

using Fold = absl::FunctionRef<void(const void* earlier, void* later, int count)>;

// MPI passes no context to an operation. Set under the MpiLock for the length of a blocking call.
const Fold* current_fold = nullptr;

// NOLINTNEXTLINE(readability-non-const-parameter): MPI sets the signature.
void CallCurrentFold(void* earlier, void* later, int* count, MPI_Datatype* /*type*/) {
  (*current_fold)(earlier, later, *count);
}

// Reduces with garray's own arithmetic: MPI's saturates small integers and misorders unsigned ones.
void RunReduction(TeamState& team, Reduction kind, Elements source, void* destination, int root,
                  bool commutes, Fold fold) {
  const BlockingLock lock(team);
  current_fold = &fold;
  const Datatype type(MPI_Type_contiguous, static_cast<int>(source.type.size), MPI_BYTE);
  MPI_Op op = MPI_OP_NULL;
  MPI_Op_create(CallCurrentFold, commutes ? 1 : 0, &op);
  ForEachChunk(source.count, source.type.size, [&](int64_t first, int count) {
    const int64_t skip = first * source.type.size;
    void* to = destination == nullptr ? nullptr : static_cast<std::byte*>(destination) + skip;
    void* from =
        source.data == destination ? MPI_IN_PLACE : static_cast<std::byte*>(source.data) + skip;
    switch (kind) {
      case Reduction::kToRoot:
        return MPI_Reduce(from, to, count, type.get(), op, root, team.comm());
      case Reduction::kToAll:
        return MPI_Allreduce(from, to, count, type.get(), op, team.comm());
      case Reduction::kInclusiveScan:
        return MPI_Scan(from, to, count, type.get(), op, team.comm());
      case Reduction::kExclusiveScan:
        break;
    }
    return MPI_Exscan(from, to, count, type.get(), op, team.comm());
  });
  MPI_Op_free(&op);
  current_fold = nullptr;
}

// For at most kMostTotals numbers.
template <class T>
absl::Status ReduceInAgreement(TeamState& team, absl::string_view name, absl::string_view arguments,
                               Elements source, void* destination, Op op) {
  std::array<Total, kMostTotals> totals;
  for (int64_t i = 0; i < source.count; ++i)
    totals[i] = Total(LoadBytes<T>(static_cast<const T*>(source.data) + i), op);
  GARRAY_RETURN_IF_ERROR(team.Agree(name, arguments, {}, std::span(totals).first(source.count)));
  for (int64_t i = 0; i < source.count; ++i) {
    const T total = totals[i].As<T>();
    std::memcpy(static_cast<T*>(destination) + i, &total, sizeof(T));
  }
  return absl::OkStatus();
}

std::string Describe(Elements values) {
  return absl::StrCat(values.count, " ", values.type.ToString(), " elements");
}

absl::Status CheckRoot(const TeamState& team, int root) {
  if (root >= 0 && root < team.size()) return absl::OkStatus();
  return absl::OutOfRangeError(
      absl::StrCat("root ", root, " is outside a team of ", team.size(), " ranks"));
}

absl::Status CheckDestination(Elements source, Elements destination) {
  if (destination.count != source.count) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the source has ", source.count, " elements but the destination ", destination.count));
  }
  if (source.data != destination.data &&
      Overlap(source.data, source.bytes(), destination.data, destination.bytes())) {
    return absl::InvalidArgumentError(
        "the source and the destination overlap in part: make them the same or disjoint");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Agree(TeamState& team, absl::string_view operation, absl::string_view arguments,
                   const absl::Status& own) {
  return team.Agree(operation, arguments, own);
}

absl::Status SyncAndAgree(TeamState& team, absl::string_view operation, absl::string_view arguments,
                          const absl::Status& own) {
  Pending::FlushTeam(&team);
  // Windows have MPI's unified memory model, in which MPI_Win_sync is this barrier and no more. So
  // idle ones cost nothing here.
  std::atomic_thread_fence(std::memory_order_seq_cst);
  absl::Status verdict = team.Agree(operation, arguments, own);
  std::atomic_thread_fence(std::memory_order_seq_cst);
  return verdict.ok() ? team.Audit() : verdict;
}

absl::Status AgreeOnTotals(TeamState& team, absl::string_view operation,
                           absl::string_view arguments, const absl::Status& own,
                           std::span<Total> totals) {
  do {
    const size_t count = std::min<size_t>(totals.size(), kMostTotals);
    GARRAY_RETURN_IF_ERROR(team.Agree(operation, arguments, own, totals.first(count)));
    totals = totals.subspan(count);
  } while (!totals.empty());
  return absl::OkStatus();
}

void NoteUnsyncedCall(TeamState& team, const void* bytes, size_t size) {
  team.NoteUnsyncedCall(bytes, size);
}

void DeferFailure(TeamState& team, const absl::Status& own) { team.DeferFailure(own); }

void FlushProcess() {
  Pending::FlushTeam(nullptr);
  std::atomic_thread_fence(std::memory_order_release);
}

std::string Subject(absl::string_view kind, absl::string_view name) {
  return name.empty() ? absl::StrCat("unnamed ", kind) : absl::StrCat(kind, " \"", name, "\"");
}

absl::Status Blame(const TeamState& team, absl::string_view subject, const absl::Status& status) {
  if (status.ok() || IsDeadlock(status)) return status;
  return {status.code(),
          absl::StrCat(subject, ": ", status.message(), " (rank ", team.rank(), ")")};
}

int64_t NextSerial(TeamState& team) { return team.NextSerial(); }

uint64_t TeamId(const TeamState& team) { return team.nonce(); }

absl::Status Broadcast(TeamState& team, Elements values, int root) {
  constexpr absl::string_view kName = "Team::Broadcast";
  GARRAY_RETURN_IF_ERROR(team.Agree(kName, absl::StrCat(Describe(values), " and root ", root),
                                    Blame(team, kName, CheckRoot(team, root))));
  const BlockingLock lock(team);
  ForEachChunk(values.bytes(), 1, [&](int64_t first, int count) {
    MPI_Bcast(static_cast<std::byte*>(values.data) + first, count, MPI_BYTE, root, team.comm());
  });
  return absl::OkStatus();
}

absl::Status Reduce(TeamState& team, Reduction kind, Elements source, Elements destination, Op op,
                    int root) {
  static constexpr std::array kNames = {"Team::Reduce", "Team::AllReduce", "Team::InclusiveScan",
                                        "Team::ExclusiveScan"};
  const absl::string_view name = kNames[static_cast<size_t>(kind)];
  const bool receives = kind != Reduction::kToRoot || team.rank() == root;
  absl::Status own = CheckRoot(team, root);
  own.Update(CheckReduction(source.type, op));
  if (receives) own.Update(CheckDestination(source, destination));
  std::string arguments = absl::StrCat(OpName(op), " of ", Describe(source));
  if (kind == Reduction::kToRoot) absl::StrAppend(&arguments, " and root ", root);
  if (own.ok() && kind == Reduction::kToAll && source.count <= kMostTotals) {
    if (source.type == kElementType<double>)
      return ReduceInAgreement<double>(team, name, arguments, source, destination.data, op);
    if (source.type == kElementType<int64_t>)
      return ReduceInAgreement<int64_t>(team, name, arguments, source, destination.data, op);
  }
  GARRAY_RETURN_IF_ERROR(team.Agree(name, arguments, Blame(team, name, own)));

  const Combiner combine(source.type, op);
  RunReduction(
      team, kind, source, receives ? destination.data : nullptr, root, /*commutes=*/true,
      [&](const void* earlier, void* later, int count) { combine(later, earlier, count); });
  return absl::OkStatus();
}

absl::Status AllReduceWith(TeamState& team, Elements value,
                           absl::FunctionRef<void(const void* earlier, void* later)> fold) {
  GARRAY_RETURN_IF_ERROR(team.Agree("Team::AllReduce", "a function of " + Describe(value), {}));
  RunReduction(team, Reduction::kToAll, value, value.data, 0, /*commutes=*/false,
               [&](const void* earlier, void* later, int count) {
                 for (int64_t at = 0; at < count * value.type.size; at += value.type.size) {
                   fold(static_cast<const std::byte*>(earlier) + at,
                        static_cast<std::byte*>(later) + at);
                 }
               });
  return absl::OkStatus();
}

absl::Status AllGather(TeamState& team, Elements source,
                       absl::FunctionRef<void*(int64_t count)> allocate) {
  std::vector<int64_t> counts(team.size());
  std::vector<int> sizes(team.size());
  std::vector<int> starts(team.size());
  GARRAY_RETURN_IF_ERROR(team.Agree("Team::AllGather", source.type.ToString() + " elements", {}));
  {
    const BlockingLock lock(team);
    MPI_Allgather(&source.count, 1, MPI_INT64_T, counts.data(), 1, MPI_INT64_T, team.comm());
  }
  const int64_t total = std::reduce(counts.begin(), counts.end());
  constexpr int64_t kLimit = std::numeric_limits<int>::max();
  if (total * source.type.size > kLimit) {
    return absl::InvalidArgumentError(absl::StrCat(
        "Team::AllGather: the result would take ", FormatBytes(total * source.type.size),
        " on every rank, and the limit is 2 GiB: use an Array"));
  }
  if (total == 0) return absl::OkStatus();
  void* all = nullptr;
  const auto make_room = [&] {
    return Blame(team, "Team::AllGather", CatchOutOfMemory([&] { all = allocate(total); }));
  };
  // A short result is not worth another agreement, so it arrives here before its room is made.
  static std::array<std::byte, 64 << 10> inbox;  // Under the MpiLock.
  const int64_t bytes = total * source.type.size;
  const bool is_short = bytes <= std::ssize(inbox);
  if (!is_short) GARRAY_RETURN_IF_ERROR(team.Agree("Team::AllGather", {}, make_room()));
  std::ranges::transform(counts, sizes.begin(),
                         [&](int64_t count) { return static_cast<int>(count * source.type.size); });
  std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), 0);
  const BlockingLock lock(team);
  MPI_Allgatherv(source.data, sizes[team.rank()], MPI_BYTE, is_short ? inbox.data() : all,
                 sizes.data(), starts.data(), MPI_BYTE, team.comm());
  if (is_short) {
    GARRAY_RETURN_IF_ERROR(make_room());
    std::memcpy(all, inbox.data(), bytes);
  }
  return absl::OkStatus();
}

}  // namespace garray::internal

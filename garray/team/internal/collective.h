// What the other packages build their collectives from. No MPI shows here.
#ifndef GARRAY_TEAM_INTERNAL_COLLECTIVE_H_
#define GARRAY_TEAM_INTERNAL_COLLECTIVE_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "garray/base/internal/element.h"
#include "garray/base/op.h"
#include "garray/team/internal/total.h"

namespace garray::internal {

class TeamState;

// Begins a collective, and is a barrier. Every rank returns the same: FailedPrecondition if ranks
// named different operations, which ends the team; else the `own` of the lowest rank that failed;
// else InvalidArgument if their `arguments` differ. It also frees what every rank has released.
absl::Status Agree(TeamState& team, absl::string_view operation, absl::string_view arguments = {},
                   const absl::Status& own = absl::OkStatus());

// Agree, and Team::Sync in the same step.
absl::Status SyncAndAgree(TeamState& team, absl::string_view operation,
                          absl::string_view arguments = {},
                          const absl::Status& own = absl::OkStatus());

// Agree, which also combines the ranks' `totals` in place. Each rank passes as many. It takes one
// step for each kMostTotals of them.
absl::Status AgreeOnTotals(TeamState& team, absl::string_view operation,
                           absl::string_view arguments, const absl::Status& own,
                           std::span<Total> totals);

// For a collective that skips its agreement: adds `bytes` that describe the call to the arguments
// of the team's next one. Ranks that differ learn of it there.
void NoteUnsyncedCall(TeamState& team, const void* bytes, size_t size);
// For such a collective that fails on this rank. The others go on, so this one must too: the team's
// next agreement returns `own` on every rank.
void DeferFailure(TeamState& team, const absl::Status& own);

// Completes this process's operations on every array of every team, as a release fence.
void FlushProcess();

// For example `array "grid"`, or `unnamed array`.
std::string Subject(absl::string_view kind, absl::string_view name);

// `status` with "`subject`: " before its message and this rank after it. A deadlock's stays as it
// is.
absl::Status Blame(const TeamState& team, absl::string_view subject, const absl::Status& status);

// Counts up, to tell a team's objects apart. Every rank calls it after the same agreement.
int64_t NextSerial(TeamState& team);

// The same on all ranks of a team, and different for any other team.
uint64_t TeamId(const TeamState& team);

// The untyped forms of Team's collectives.
struct Elements {
  ElementType type;
  void* data;  // Never written if it is a source.
  int64_t count;

  int64_t bytes() const { return count * type.size; }
};

absl::Status Broadcast(TeamState& team, Elements values, int root);

enum class Reduction : uint8_t { kToRoot, kToAll, kInclusiveScan, kExclusiveScan };

absl::Status Reduce(TeamState& team, Reduction kind, Elements source, Elements destination, Op op,
                    int root = 0);

// Reduces values in place, in rank order. `fold` sets `later` to its combination with `earlier`.
absl::Status AllReduceWith(TeamState& team, Elements value,
                           absl::FunctionRef<void(const void* earlier, void* later)> fold);

// `allocate` returns room for so many elements.
absl::Status AllGather(TeamState& team, Elements source,
                       absl::FunctionRef<void*(int64_t count)> allocate);

}  // namespace garray::internal

#endif  // GARRAY_TEAM_INTERNAL_COLLECTIVE_H_

#include "garray/algorithms/copy.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "garray/algorithms/internal/operand.h"
#include "garray/algorithms/internal/scratch.h"
#include "garray/algorithms/internal/traverse.h"
#include "garray/base/internal/hash.h"
#include "garray/base/internal/memory.h"
#include "garray/base/status_macros.h"
#include "garray/layout/box.h"
#include "garray/layout/internal/layout.h"
#include "garray/rma/internal/access.h"
#include "garray/team/internal/collective.h"
#include "garray/team/team.h"

namespace garray::internal {
namespace {

// What one rank says of its sub-team's copy. All zero if it takes no part.
struct Claim {
  uint64_t team;
  uint64_t arguments;
  int64_t ranks;
  Coords lo;
  Coords hi;
  Coords step;
};

// Whether each sub-team is there in full, agrees with itself, and writes apart from the others.
absl::Status CheckClaims(const std::vector<Claim>& claims, const Operand& whole, bool writes) {
  std::map<uint64_t, std::vector<int>> members;
  for (int rank = 0; rank < std::ssize(claims); ++rank) {
    if (claims[rank].ranks > 0) members[claims[rank].team].push_back(rank);
  }
  std::vector<Operand> written;
  for (const auto& [team, ranks] : members) {
    const Claim& claim = claims[ranks[0]];
    const std::string who = absl::StrCat("the sub-team of rank ", ranks[0]);
    if (std::ssize(ranks) != claim.ranks) {
      return absl::InvalidArgumentError(absl::StrCat("only ", ranks.size(), " of the ", claim.ranks,
                                                     " ranks in ", who, " passed its array"));
    }
    if (std::ranges::any_of(ranks,
                            [&](int rank) { return claims[rank].arguments != claim.arguments; })) {
      return absl::InvalidArgumentError("the ranks in " + who +
                                        " passed different arrays or boxes");
    }
    const Operand slice(*whole.core,
                        {whole.dims, claim.lo.data(), claim.hi.data(), claim.step.data()});
    if (std::ranges::any_of(written,
                            [&](const Operand& other) { return other.MayOverlap(slice); })) {
      return absl::InvalidArgumentError(
          absl::StrCat(who, " writes ", slice.ToString(), ", which overlaps another's slice"));
    }
    if (writes) written.push_back(slice);
  }
  return absl::OkStatus();
}

void CopySheet(int64_t element_bytes, const Sheet& sheet) {
  WithSize(element_bytes, [&](auto size) {
    sheet.ForEachRow([size](const Row& whole_row) {
      const Row row = whole_row;  // A copy, which no store can change.
      if (row.dense(2)) {
        if (row.data[0] != row.data[1]) std::memcpy(row.data[0], row.data[1], row.count * size);
        return;
      }
      for (int64_t i = 0; i < row.count; ++i) {
        std::memmove(row.data[0] + (i * row.stride[0] * size),
                     row.data[1] + (i * row.stride[1] * size), size);
      }
    });
  });
}

// Collective. Each rank reads its share of the destination into a buffer, and writes it once all
// have read.
absl::Status CopyThroughBuffer(Call call, const Operand& source, const Operand& destination,
                               bool reshapes) {
  call.paired = false;
  if (source.box().size() != destination.box().size())
    call.own = CheckShapes(destination, source, kSameAxes);
  GARRAY_RETURN_IF_ERROR(Begin(call, {destination, source}));
  GARRAY_ASSIGN_OR_RETURN(const Stretch own, OwnStretch(destination));
  Scratch buffer;
  GARRAY_RETURN_IF_ERROR(
      buffer.Allocate(destination.team(), call.name, own.count * source.element_bytes()));
  const auto move = [&](const Operand& operand, Access::Kind kind) {
    return reshapes ? MoveStretch(operand, own.first, own.count, buffer.data(), kind)
                    : MoveOwn(destination, operand, kind, buffer.data());
  };
  GARRAY_RETURN_IF_ERROR(Confirm(destination, move(source, Access::Kind::kGet)));
  return End(destination, move(destination, Access::Kind::kPut));
}

}  // namespace

absl::Status CopyOperand(const char* name, const Operand& source, const Operand& destination,
                         CoordSpan axes) {
  Call call = {.name = name, .arguments = axes.empty() ? "" : "axes " + FormatIndex(axes)};
  if (std::ranges::is_permutation(axes, CoordSpan(kSameAxes).first(axes.size()))) {
    std::ranges::copy(axes, call.axes.begin());
  } else {
    call.own =
        absl::InvalidArgumentError(call.arguments + " are not a permutation of the dimensions");
  }
  if (axes.empty() && CheckOperand(source).ok() && CheckOperand(destination).ok()) {
    const bool reshapes = !CheckShapes(destination, source, kSameAxes).ok();
    if (reshapes || (destination.MayOverlap(source) && !destination.SameAs(source)))
      return CopyThroughBuffer(call, source, destination, reshapes);
  }
  if (call.axes != kSameAxes || destination.AlignedWith(source)) {
    return RunPass(call, {destination, source},
                   [&](const Sheet& sheet) { CopySheet(source.element_bytes(), sheet); });
  }
  GARRAY_RETURN_IF_ERROR(Begin(call, {destination, source}));
  return End(destination, MoveOwn(destination, source, Access::Kind::kGet));
}

absl::Status CopyWithSubTeam(const Operand& whole, const std::optional<Operand>& part,
                             Access::Kind kind) {
  const char* name = kind == Access::Kind::kGet ? "CopyToSubTeam" : "CopyFromSubTeam";
  TeamState& team = StateOf(whole.team());
  absl::Status own = CheckOperand(whole);
  Claim claim = {};
  if (part) {
    own.Update(CheckOperand(*part));
    own.Update(CheckShapes(*part, whole, kSameAxes));
    if (own.ok() && part->MayOverlap(whole))
      own = absl::InvalidArgumentError("the two slices overlap");
    const std::string arguments = whole.ToString() + part->ToString();
    claim = {TeamId(StateOf(part->team())),
             StableHash(arguments.data(), arguments.size()),
             part->team().size(),
             whole.lo,
             whole.hi,
             whole.step};
  }
  FlushProcess();  // With the barrier below, this syncs the sub-team's array too.
  GARRAY_RETURN_IF_ERROR(SyncAndAgree(team, name, whole.core->identity(), Blame(team, name, own)));
  GARRAY_ASSIGN_OR_RETURN(const std::vector<Claim> claims, whole.team().AllGather(claim));
  if (const absl::Status status = CheckClaims(claims, whole, kind == Access::Kind::kPut);
      !status.ok()) {
    return {status.code(), absl::StrCat(name, ": ", status.message())};
  }
  return End(whole, part ? MoveOwn(*part, whole, kind) : absl::OkStatus());
}

}  // namespace garray::internal

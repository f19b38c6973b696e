#include "garray/algorithms/internal/operand.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <numeric>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/array/internal/array_core.h"
#include "garray/base/status_macros.h"
#include "garray/layout/box.h"
#include "garray/layout/internal/layout.h"
#include "garray/team/internal/collective.h"
#include "garray/team/team.h"

namespace garray::internal {
namespace {

Coords ShapeOf(const Operand& operand, const Axes& axes) {
  Coords shape = {};
  for (int d = 0; d < operand.dims; ++d) shape[d] = operand.box().extent(static_cast<int>(axes[d]));
  return shape;
}

}  // namespace

Operand::Operand(const ArrayCore& array, const BoxRef& box)
    : core(&array), dims(array.layout().dims()) {
  std::copy_n(box.lo, dims, lo.begin());
  std::copy_n(box.hi, dims, hi.begin());
  std::copy_n(box.step, dims, step.begin());
}

bool Operand::SameAs(const Operand& other) const {
  return core == other.core && AlignedWith(other);
}

bool Operand::AlignedWith(const Operand& other) const {
  return lo == other.lo && step == other.step && core->layout().SameBlocks(other.core->layout());
}

bool Operand::MayOverlap(const Operand& other) const {
  if (core != other.core || box().size() == 0 || other.box().size() == 0) return false;
  for (int d = 0; d < dims; ++d) {
    if (hi[d] <= other.lo[d] || other.hi[d] <= lo[d] ||
        (lo[d] - other.lo[d]) % std::gcd(step[d], other.step[d]) != 0) {
      return false;
    }
  }
  return true;
}

std::string Operand::ToString() const {
  return absl::StrCat(FormatBox(box()), " of ", core->identity());
}

Operand Operand::Part(const Coords& first, const Coords& count, const Coords& stride) const {
  Operand part = *this;
  for (int d = 0; d < dims; ++d) {
    part.lo[d] = lo[d] + (first[d] * step[d]);
    part.step[d] = count[d] > 1 ? stride[d] * step[d] : 1;
    part.hi[d] = part.lo[d] + ((count[d] - 1) * part.step[d]) + 1;
  }
  return part;
}

absl::Status CheckOperand(const Operand& operand) {
  absl::Status status = operand.core->CheckOpen();
  status.Update(operand.core->layout().CheckBox(operand.box()));
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(operand.core->identity(), ": ", status.message())};
}

absl::Status CheckShapes(const Operand& first, const Operand& other, const Axes& axes) {
  const Coords wanted = ShapeOf(first, kSameAxes);
  const Coords given = ShapeOf(other, axes);
  if (first.dims == other.dims && wanted == given) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("the shapes differ: ", first.ToString(), " has ",
                                                 FormatIndex(CoordSpan(wanted).first(first.dims)),
                                                 ", but ", other.ToString(), " gives ",
                                                 FormatIndex(CoordSpan(given).first(other.dims))));
}

absl::Status CheckCall(const Call& call, Operands operands) {
  const Operand& first = operands.front();
  for (const Operand& operand : operands) GARRAY_RETURN_IF_ERROR(CheckOperand(operand));
  GARRAY_RETURN_IF_ERROR(call.own);
  for (const Operand& other : operands.subspan(1)) {
    if (&StateOf(other.team()) != &StateOf(first.team())) {
      return absl::InvalidArgumentError(
          absl::StrCat(other.ToString(), " and ", first.ToString(),
                       " belong to different teams: use CopyToSubTeam or CopyFromSubTeam first"));
    }
    if (!call.paired) continue;
    GARRAY_RETURN_IF_ERROR(CheckShapes(first, other, call.axes));
    if (call.writes_first && !(first.SameAs(other) && call.axes == kSameAxes))
      GARRAY_RETURN_IF_ERROR(CheckApart(other, first));
  }
  return absl::OkStatus();
}

absl::Status CheckApart(const Operand& source, const Operand& destination) {
  if (!destination.MayOverlap(source)) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      source.ToString(), " overlaps ", destination.ToString(), ": go through another array"));
}

std::string DescribeCall(const Call& call, Operands operands) {
  std::string text;
  for (const Operand& operand : operands) absl::StrAppend(&text, operand.ToString(), "; ");
  if (!call.value.empty())
    absl::StrAppend(&text, "bytes ", HexBytes(call.value.data(), call.value.size()));
  return text + call.arguments;
}

bool IsSyncFree(const Call& call, Operands operands) {
  return call.axes == kSameAxes && std::ranges::all_of(operands, [&](const Operand& operand) {
           return operand.core->sync_free() && operand.AlignedWith(operands.front());
         });
}

void NoteUnsynced(const Call& call, Operands operands) {
  TeamState& team = StateOf(operands.front().team());
  NoteUnsyncedCall(team, call.name.data(), call.name.size());
  if (!call.arguments.empty()) NoteUnsyncedCall(team, call.arguments.data(), call.arguments.size());
  if (!call.value.empty()) NoteUnsyncedCall(team, call.value.data(), call.value.size());
  std::array<int64_t, 1 + (3 * kMaxDimensions)> words;
  for (const Operand& operand : operands) {
    int64_t* next = words.data();
    *next++ = operand.core->label().serial();
    for (int d = 0; d < operand.dims; ++d) {
      for (const int64_t word : {operand.lo[d], operand.hi[d], operand.step[d]}) *next++ = word;
    }
    NoteUnsyncedCall(team, words.data(), (next - words.data()) * sizeof(int64_t));
  }
}

absl::Status Begin(const Call& call, std::initializer_list<Operand> operands) {
  TeamState& team = StateOf(operands.begin()->team());
  return SyncAndAgree(team, call.name, DescribeCall(call, operands),
                      Blame(team, call.name, CheckCall(call, operands)));
}

absl::StatusOr<bool> BeginPass(const Call& call, std::initializer_list<Operand> operands) {
  if (IsSyncFree(call, operands) && CheckCall(call, operands).ok()) {
    NoteUnsynced(call, operands);
    return false;
  }
  GARRAY_RETURN_IF_ERROR(Begin(call, operands));
  return true;
}

absl::Status Confirm(const Operand& operand, const absl::Status& own) {
  return SyncAndAgree(StateOf(operand.team()), "a step of an algorithm", {},
                      operand.core->Blame(own));
}

absl::Status End(const Operand& operand, const absl::Status& own) {
  return SyncAndAgree(StateOf(operand.team()), "the end of an algorithm", {},
                      operand.core->Blame(own));
}

absl::Status EndUnsynced(const Operand& operand, const absl::Status& own) {
  if (!own.ok()) DeferFailure(StateOf(operand.team()), operand.core->Blame(own));
  return absl::OkStatus();
}

}  // namespace garray::internal

#include "garray/algorithms/pack.h"

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "garray/algorithms/internal/flags.h"
#include "garray/algorithms/internal/operand.h"
#include "garray/algorithms/internal/scratch.h"
#include "garray/algorithms/internal/traverse.h"
#include "garray/base/internal/memory.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/rma/internal/access.h"

namespace garray::internal {
namespace {

// Collective. Each rank takes a stretch of `whole`, and the run of `packed` that belongs to it.
absl::StatusOr<int64_t> MovePicked(bool packs, const Operand& whole, const Operand& mask,
                                   const Operand& packed) {
  Call call = {.name = packs ? "Pack" : "Unpack", .paired = false};
  if (CheckOperand(whole).ok() && CheckOperand(mask).ok())
    call.own = CheckShapes(whole, mask, kSameAxes);
  GARRAY_RETURN_IF_ERROR(Begin(call, {whole, mask, packed}));
  const Team& team = whole.team();
  GARRAY_ASSIGN_OR_RETURN(const Stretch own, OwnStretch(whole));
  Flags flags;
  GARRAY_RETURN_IF_ERROR(flags.Read(call.name, mask, own.first, own.count));
  GARRAY_ASSIGN_OR_RETURN(const int64_t total, team.AllReduce(flags.count(), Op::kSum));
  if (total > packed.box().size()) {
    return absl::InvalidArgumentError(absl::StrCat(call.name, ": the mask picks ", total,
                                                   " elements, but ", packed.ToString(), " has ",
                                                   packed.box().size()));
  }
  GARRAY_ASSIGN_OR_RETURN(const int64_t before, team.ExclusiveScan(flags.count(), Op::kSum));

  const int64_t bytes = whole.element_bytes();
  const int64_t copied = own.in_place != nullptr ? 0 : own.count;
  Scratch scratch;
  GARRAY_RETURN_IF_ERROR(scratch.Allocate(team, call.name, (flags.count() + copied) * bytes));
  std::byte* const picked = scratch.data();
  std::byte* const all = own.in_place != nullptr ? own.in_place : picked + (flags.count() * bytes);
  const auto copy_picked = [&] {
    WithSize(bytes, [&](auto size) {
      std::byte* next = picked;
      for (int64_t i = 0; i < own.count; ++i) {
        if (!flags[i]) continue;
        std::memcpy(packs ? next : all + (i * size), packs ? all + (i * size) : next, size);
        next += size;
      }
    });
  };

  using enum Access::Kind;
  absl::Status read = MoveStretch(whole, own.first, copied, all, kGet);
  packs ? copy_picked() : read.Update(MoveStretch(packed, before, flags.count(), picked, kGet));
  GARRAY_RETURN_IF_ERROR(Confirm(whole, read));
  if (!packs) copy_picked();
  GARRAY_RETURN_IF_ERROR(End(whole, packs ? MoveStretch(packed, before, flags.count(), picked, kPut)
                                          : MoveStretch(whole, own.first, copied, all, kPut)));
  return total;
}

}  // namespace

absl::StatusOr<int64_t> PackOperand(const Operand& source, const Operand& mask,
                                    const Operand& packed) {
  return MovePicked(/*packs=*/true, source, mask, packed);
}

absl::StatusOr<int64_t> UnpackOperand(const Operand& packed, const Operand& mask,
                                      const Operand& destination) {
  return MovePicked(/*packs=*/false, destination, mask, packed);
}

}  // namespace garray::internal

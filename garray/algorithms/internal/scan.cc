#include "garray/algorithms/scan.h"

#include <cstddef>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "garray/algorithms/internal/flags.h"
#include "garray/algorithms/internal/operand.h"
#include "garray/algorithms/internal/scratch.h"
#include "garray/algorithms/internal/traverse.h"
#include "garray/base/status_macros.h"
#include "garray/rma/internal/access.h"

namespace garray::internal {

absl::Status ScanStretch(
    const Call& call, const Operand& source, const Operand* heads, const Operand& destination,
    absl::FunctionRef<absl::Status(std::byte* elements, const Flags* flags, int64_t count)> scan) {
  GARRAY_RETURN_IF_ERROR(heads != nullptr ? Begin(call, {destination, source, *heads})
                                          : Begin(call, {destination, source}));
  GARRAY_ASSIGN_OR_RETURN(const Stretch own, OwnStretch(destination));
  Flags flags;
  if (heads != nullptr) GARRAY_RETURN_IF_ERROR(flags.Read(call.name, *heads, own.first, own.count));
  Scratch scratch;
  GARRAY_RETURN_IF_ERROR(scratch.Allocate(destination.team(), call.name,
                                          own.in_place ? 0 : own.count * source.element_bytes()));
  std::byte* const elements = own.in_place ? own.in_place : scratch.data();
  absl::Status moved;
  if (own.in_place == nullptr || !source.SameAs(destination)) {
    moved = MoveStretch(source, own.first, own.count, elements, Access::Kind::kGet);
  }
  GARRAY_RETURN_IF_ERROR(Confirm(destination, moved));
  GARRAY_RETURN_IF_ERROR(scan(elements, heads != nullptr ? &flags : nullptr, own.count));
  if (own.in_place == nullptr) {
    moved = MoveStretch(destination, own.first, own.count, elements, Access::Kind::kPut);
  }
  return End(destination, moved);
}

}  // namespace garray::internal
